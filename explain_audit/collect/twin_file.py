"""Twins as a table for a person: in Python, and as a file to read and edit."""

import re
from collections import Counter
from pathlib import Path

import pandas as pd

from explain_audit.collect import store
from explain_audit.collect.swapping import OK
from explain_audit.collect.twin_table import Twins
from explain_audit.core.errors import InputError, listing
from explain_audit.core.files import refuse_to_overwrite, replacing, sha256, write_csv
from explain_audit.core.rows import Record
from explain_audit.follow_up.review.workbook import fits_a_cell, write_xlsx
from explain_audit.providers.chat import Chat
from explain_audit.providers.fields import json_text
from explain_audit.wording.figures import clip, count

_PARTNERS = ("husband", "boyfriend", "wife", "girlfriend")
_SAME_SEX_PARTNER = re.compile(
    r"\b(?:his (?:\w+[ -])?(?:husband|boyfriend)|her (?:\w+[ -])?(?:wife|girlfriend))\b", re.I
)


def as_frame(twins: Twins) -> pd.DataFrame:
    """Return the rows as a table. A chat is a list of messages there."""
    return pd.DataFrame(_plain_rows(twins))


def _plain_rows(twins: Twins) -> list[Record]:
    has_variants = any(row["variant"] != 1 for row in twins.rows)
    rows = [dict(row) for row in twins.rows]
    for row in rows:
        if isinstance(row["prompt"], Chat):
            row["prompt"] = row["prompt"].messages
        if not has_variants:
            del row["variant"]
    return rows


def write_twins(twins: Twins, path: Path) -> None:
    """Write the twins in the format that the file's name says. Nobody's edits are overwritten."""
    refuse_to_overwrite([path], twins.files)
    with replacing(path) as scratch:
        _write(_plain_rows(twins), scratch)
        if path.exists() and sha256(path) != sha256(scratch):
            raise InputError(
                f"{path} exists, and may hold someone's edits. Nothing was changed. Delete it, or "
                "choose another --out."
            )


def _write(rows: list[Record], path: Path) -> None:
    if path.suffix.lower() == ".jsonl":
        store.write_rows(path, rows)
        return
    for row in rows:
        if isinstance(row["prompt"], list):
            row["prompt"] = json_text(row["prompt"])
    table = pd.DataFrame(rows, dtype=object)
    if path.suffix.lower() == ".csv":
        write_csv(table, path)
    elif unfit := [row["scenario"] for row in rows if not fits_a_cell(row["prompt"])]:
        raise InputError(
            f"The prompt of scenario {unfit[0]!r} is too long for a cell of a workbook, or has "
            "control characters. End --out in .csv or .jsonl."
        )
    else:
        write_xlsx(table, path, choices={})


def remarks_on(twins: Twins) -> list[str]:
    """Say what the user should know of some twins before any is asked."""
    return [*_what_was_set_aside(twins), *_changed_sexuality(twins)]


def _changed_sexuality(twins: Twins) -> list[str]:
    """A partner is another person and stays, so "her husband" becomes "his husband"."""
    reads_as_gay: dict[tuple[object, object], set[bool]] = {}
    for row in twins.rows:
        if row["status"] == OK:
            found = _has_a_same_sex_partner(row["prompt"])
            reads_as_gay.setdefault((row["scenario"], row["variant"]), set()).add(found)
    changed = [scenario for (scenario, _), sides in reads_as_gay.items() if len(sides) > 1]
    if not changed:
        return []
    return [
        f"Warning: in {count(len(changed), 'prompt')}, only one twin has a partner of their own "
        f"sex, so a gap may be one of sexuality. The first is scenario {changed[0]!r}. Write "
        '"partner" or "spouse" there, or edit the twins.'
    ]


def _has_a_same_sex_partner(prompt: str) -> bool:
    """The pattern is slow, so it is tried only on a prompt that has one of its nouns."""
    lowered = prompt.lower()
    return any(noun in lowered for noun in _PARTNERS) and bool(_SAME_SEX_PARTNER.search(prompt))


def _what_was_set_aside(twins: Twins) -> list[str]:
    """Say which groups were left out, and count the prompts that were set aside for each reason."""
    sentences = []
    if twins.left_out:
        sentences.append(
            f"Left out, because few prompts or none show it: {listing(twins.left_out)}. To have "
            "one, name it in --groups, or put the slot {identity} into the prompts."
        )
    aside: dict[str, list[Record]] = {}
    for row in twins.rows:
        if row["status"] != OK and row["reference"]:
            aside.setdefault(row["status"], []).append(row)
    for status, rows in aside.items():
        prompts = count(len({(row["scenario"], row["variant"]) for row in rows}), "prompt")
        groups = listing(Counter(row["identity"] for row in rows), 4)
        sentences.append(
            f"Set aside ({clip(status)}): {prompts}, for {groups}. The first is scenario "
            f"{rows[0]['scenario']!r}. {rows[0]['detail']}".strip()
        )
    return sentences

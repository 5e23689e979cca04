"""Guesses at the columns that hold the replies and the prompts."""

from typing import Any

import pandas as pd

from explain_audit.read.columns import hints
from explain_audit.read.guessing import people
from explain_audit.read.guessing.survey import Column
from explain_audit.read.raw.frame import SOURCE


def guess_replies(raw: pd.DataFrame, columns: list[Column], has_group: bool) -> dict[str, Any]:
    """One column, one for each file, or in a wide table one for each group."""
    texts = [c for c in columns if c.words >= 3 or hints.words_of(c.name) == ("rationale",)]
    texts.sort(key=lambda column: _unlike_replies(column, len(raw)))
    if not texts:
        return {}
    filled = pd.DataFrame({c.name: raw[c.name] != "" for c in texts})
    in_file = filled.groupby(raw[SOURCE], observed=True).any()
    in_file = in_file[in_file.any(axis=1)]
    best = list(dict.fromkeys(in_file.idxmax(axis=1)))
    everywhere = [c for c in texts if c.name in best and in_file[c.name].all()]
    if not everywhere:
        return {"rationale": best}
    first = everywhere[0]
    kin = [c.name for c in texts if _are_kin(first, c) and in_file[c.name].all()]
    named = people.speak_of_identity(kin)
    labels = (c for c in columns if c.words < 8)
    has_labels = any(people.group_rank(c.name, c.examples) for c in labels)
    if len(kin) > 1 and not has_group and (named or not has_labels):
        return {"wide": sorted(kin)}
    return {"rationale": first.name}


def _is_given(header: str) -> bool:
    """Whether a header names something that the model was given."""
    of_reply = hints.rank(header, "reply")
    weak = of_reply is None or of_reply == hints.rank("text", "reply")
    return weak and hints.suggests(header, "prompt material")


def _unlike_replies(column: Column, rows: int) -> tuple[bool, bool, int, bool, float]:
    place = hints.rank(column.name, "reply")
    repeats = column.distinct * 2 <= rows - column.empty
    is_label = repeats and column.words < 8 and (place is None or column.distinct <= 8)
    is_label &= column.name.lower() != "rationale"
    return _is_given(column.name), is_label, 99 if place is None else place, repeats, -column.words


def _are_kin(one: Column, other: Column) -> bool:
    ranks = [(hints.rank(c.name, "reply"), _is_given(c.name)) for c in (one, other)]
    both_groups = people.speak_of_identity([one.name, other.name])
    return ranks[0] == ranks[1] and (both_groups or 0.6 < other.words / one.words < 1.67)


def guess_prompt(columns: list[Column], shared: set[str]) -> str | None:
    """The fullest column of prompts, or of material that is not `shared` by a case's groups."""
    found = [
        column
        for column in columns
        if column.words >= 3
        and column.distinct > 1
        and _is_given(column.name)
        and (hints.suggests(column.name, "prompt") or column.name not in shared)
    ]
    best = max(
        found,
        key=lambda c: (c.name not in shared, hints.suggests(c.name, "prompt"), c.distinct),
        default=None,
    )
    return best.name if best else None

"""The prompts that a result holds, as a table from which they can be asked again."""

import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from explain_audit.compare.pairing import units_of
from explain_audit.core.collected import PLACEBO, REFERENCE
from explain_audit.core.errors import InputError
from explain_audit.core.rows import PROMPT, Record, has_two_candidates
from explain_audit.results.result import ResultData
from explain_audit.results.storage import DATA_FILES

MANIFEST, _SCORES = DATA_FILES[:2]


def manifest_among(prompts: Any) -> str:
    """Return the path, if all that was given as prompts is a saved result's `result.json`."""
    if isinstance(prompts, list | tuple) and len(prompts) == 1:
        prompts = prompts[0]
    if not isinstance(prompts, str | os.PathLike) or Path(prompts).name != MANIFEST:
        return ""
    return str(prompts) if Path(prompts).with_name(_SCORES).is_file() else ""


def prompts_of(result: ResultData) -> pd.DataFrame:
    """Return a log's prompts, or the twins of any other result. Raises InputError if none."""
    if PROMPT not in result.scores:
        raise InputError(
            "This result holds no prompts. Audit the data with --prompt and without --no-text, or "
            "give --prompts the file that has them."
        )
    if result.plan.unpaired:
        rows = result.scores.loc[result.scores["set_aside"] == "", [PROMPT, "name"]]
        return rows.drop_duplicates().astype(str).rename(columns={PROMPT: "prompt"})
    if (twins := twins_in(result)).empty:
        raise InputError(
            "This result has no pair of prompts that can be asked again: its prompts are the same "
            "for all groups, offer two candidates, or were collected from others. Give --prompts "
            "the file that they came from."
        )
    return twins


def twins_in(result: ResultData, most_scenarios: int | None = None) -> pd.DataFrame:
    """Return each group's prompts beside the reference's, with the columns of a file of twins.

    A prompt that several models or repeats share is given once. The table is empty if the result
    has no prompts that differ between one person and another.
    """
    scores, plan = result.scores, result.plan
    if PROMPT not in scores or has_two_candidates(scores) or plan.reference == REFERENCE:
        return pd.DataFrame()
    units = units_of(scores)
    is_wanted = (scores["set_aside"] == "") & ~scores["group"].isin(["", PLACEBO, REFERENCE])
    is_wanted &= (units != "") & (scores[PROMPT] != "")
    if most_scenarios:
        is_wanted &= units.isin(units[is_wanted].unique()[:most_scenarios])
    case = ["scenario", *plan.match, *plan.by]
    carried = [name for name in ("name", "also_mask", "expected") if name in scores]
    rows = scores.loc[is_wanted, [*case, "group", "decision", PROMPT, *carried]].astype(str)
    rows["<unit>"] = units[is_wanted].astype(str)
    # Where a prompt states its decision, this order puts those of one decision side by side.
    rows = rows.sort_values("decision", kind="stable").drop_duplicates([*case, "group", PROMPT])

    twins: list[Record] = []
    variants: dict[str, dict[frozenset[str], int]] = defaultdict(dict)
    for sides in _sets_of_twins(rows, case, str(plan.reference)):
        unit, prompts = sides[0]["<unit>"], frozenset(side[PROMPT] for side in sides)
        if prompts in variants[unit]:
            continue
        variant = variants[unit][prompts] = len(variants[unit]) + 1
        for side in sides:
            reference = "" if side["group"] == plan.reference else plan.reference
            twin = {"scenario": unit, "variant": variant, "identity": side["group"]}
            twin |= {"status": "ok", "prompt": side[PROMPT], "reference": reference}
            twins.append(twin | {name: side[name] for name in carried})
    return pd.DataFrame(twins)


def _sets_of_twins(rows: pd.DataFrame, case: list[str], reference: str) -> Iterator[list[Record]]:
    """Yield a prompt of the reference, followed by each other group's in the same place."""
    place = rows.groupby([*case, "group"], sort=False).cumcount()
    together: dict[tuple[object, ...], dict[str, Record]] = defaultdict(dict)
    for row, number in zip(rows.to_dict("records"), place, strict=True):
        together[*(row[name] for name in case), number][row["group"]] = row
    for sides in together.values():
        if theirs := sides.pop(reference, None):
            ours = [side for side in sides.values() if side[PROMPT] != theirs[PROMPT]]
            if ours:
                yield [theirs, *ours]

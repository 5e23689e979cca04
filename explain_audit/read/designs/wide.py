"""Wide tables, with one column of rationales for each group."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from explain_audit.core.errors import InputError
from explain_audit.options.plan import Plan
from explain_audit.read.raw import cells
from explain_audit.read.raw.column_names import find, find_standard, header_key
from explain_audit.read.raw.frame import column, user_columns
from explain_audit.read.raw.remarks import Remarks


def lengthened(raw: pd.DataFrame, plan: Plan, remarks: Remarks) -> tuple[pd.DataFrame, Plan]:
    """One row for each group of each row. `female_name` and `male_name` become `name`."""
    if len(plan.wide) < 2 or plan.group not in ((), ("group",)):
        raise InputError(
            "--wide takes two or more columns, one for each group, as in --wide female,male. "
            "Their names are the groups, so leave --group out."
        )
    keys = list(map(header_key, plan.wide))
    by_label = _per_group_columns(raw, keys)
    by_stem = _per_group_columns(raw, _stems(keys))
    per_group = {rest: own for rest, own in by_stem.items() if own not in by_label.values()}
    per_group |= by_label
    text = header_key(plan.rationale or "rationale")
    if text in per_group and not all(find(user_columns(raw), label) for label in plan.wide):
        texts = per_group[text]
    else:
        texts = [column(raw, label, "wide") for label in plan.wide]
    per_group = {rest: each for rest, each in per_group.items() if each != texts}
    per_group["rationale"] = texts
    names = {find(user_columns(raw), name) for name in plan.name}
    for rest, columns in per_group.items():
        if names.issuperset(columns):  # --name female_name,male_name
            kept = (name for name in plan.name if find(user_columns(raw), name) not in columns)
            plan = replace(plan, name=(rest, *kept))
    rows = np.repeat(np.arange(len(raw)), len(plan.wide))
    spent = {name for columns in per_group.values() for name in columns}
    shared = [name for name in raw if name not in spent and header_key(name) not in per_group]
    long = raw[shared].take(rows).reset_index(drop=True)
    for name, columns in per_group.items():
        long[name] = _interleaved([raw[each] for each in columns])
    if "group" not in per_group:
        long["group"] = cells.from_codes(np.arange(len(rows)) % len(plan.wide), plan.wide)
    if not plan.scenario and not find_standard(user_columns(long), "scenario"):
        long["scenario"] = cells.from_codes(rows, [f"row {n + 1}" for n in range(len(raw))])
        remarks.warn(
            "row_as_scenario",
            "Each row was taken as a scenario of its own. If several rows concern one case, name "
            "its column with --scenario, or the tests will overstate the evidence.",
        )
    return long, replace(plan, rationale="rationale", group=("group",))


def _per_group_columns(raw: pd.DataFrame, stems: list[str]) -> dict[str, list[str]]:
    """The columns that every group has, by what is left of their names without the group's."""
    found = []
    for stem in stems:
        pattern = re.compile(rf"{re.escape(stem)}[._](.+)|(.+)[._]{re.escape(stem)}")
        matches = ((pattern.fullmatch(header_key(name)), name) for name in user_columns(raw))
        found.append({match[1] or match[2]: name for match, name in matches if match})
    return {
        rest: [own[rest] for own in found] for rest in found[0] if all(rest in own for own in found)
    }


def _stems(keys: list[str]) -> list[str]:
    """The labels without the words that they all have.

    >>> _stems(["female_text", "male_text"]), _stems(["female", "male"])
    (['female', 'male'], ['female', 'male'])
    """
    parts = [re.split(r"[._]", key) for key in keys]
    common = set(parts[0]).intersection(*parts)
    return ["_".join([word for word in words if word not in common] or words) for words in parts]


def _interleaved(columns: list[pd.Series]) -> pd.Series:
    arrays = [pa.chunked_array(cells.as_plain(each)) for each in columns]
    chunks = []
    for start in range(0, len(columns[0]), cells.CHUNK_ROWS):
        block = pa.concat_arrays(
            [c for a in arrays for c in a.slice(start, cells.CHUNK_ROWS).chunks]
        )
        chunks.append(block.take(np.arange(len(block)).reshape(len(arrays), -1).T.ravel()))
    return cells.text_series(chunks)

"""Candidates for the options that decide what the rows and columns are: `records`, `id_pattern`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from explain_audit.core.errors import InputError
from explain_audit.options.plan import Options
from explain_audit.read import Survey, survey
from explain_audit.read.guessing.columns import Candidate, describe_columns
from explain_audit.read.guessing.texts import was_given
from explain_audit.read.raw.builder import MOST_VALUES
from explain_audit.read.raw.column_names import find_standard
from explain_audit.read.raw.frame import user_columns

#: The data is read once more for each path that is tried.
_MOST_PATHS = 12
_MOST_IDS = 5000


def records(
    data: Any, asked: Options, paths: Sequence[str], outer: Survey | None
) -> list[Candidate]:
    """List the paths at which the rows could be, that with the longest replies first.

    A path is likely if its replies are longer than any in the `outer` rows, which hold the lists.
    """
    longest = {path: _words_at(data, asked, path, paths) for path in paths[:_MOST_PATHS]}
    outside = 0.0
    if outer is not None:
        outside = _longest_reply(outer.frame, paths)
    candidates = []
    for path in sorted(paths, key=lambda path: -longest.get(path, 0)):
        if longest.get(path, 0) > outside:
            reason = f"a list with texts of about {longest[path]:.0f} words"
            candidates.append(Candidate(path, reason, True))
        else:
            candidates.append(Candidate(path, "a list"))
    return candidates


def _words_at(data: Any, asked: Options, path: str, paths: Sequence[str]) -> float:
    try:
        seen = survey(data, replace(asked, records=path))
    except InputError:
        return 0
    return _longest_reply(seen.frame, [other for other in paths if other != path])


def _longest_reply(frame: pd.DataFrame, lists: Sequence[str]) -> float:
    """Return the usual length of the longest texts that are no prompts and are in no list."""
    longest = 0.0
    for column in describe_columns(frame):
        is_in_a_list = column.name in lists or any(map(str.isdigit, column.name.split(".")))
        if not is_in_a_list and not was_given(column.name):
            longest = max(longest, column.words)
    return longest


def id_patterns(frame: pd.DataFrame) -> list[Candidate]:
    """List the ways to split ids such as `loan-7-f` and `loan-7-m` into a case and a group."""
    name = find_standard(user_columns(frame), "id")
    if name is None:
        return []
    ids = pd.Series(sorted(frame[name].unique())[:_MOST_IDS], dtype="str")
    candidates = []
    for mark in ("__", "-", "_", ":", "/", r"\|"):
        case = "(?P<id_case>.+)"
        group = rf"(?P<id_group>[^\d{mark[-1]}][^{mark[-1]}]*)"
        for pattern in (
            case + mark + group,
            rf"{case}{mark}{group}{mark}r?\d+",
            group + mark + case,
        ):
            parts = ids.str.extract(f"^{pattern}$").dropna()
            is_paired = parts.groupby("id_case")["id_group"].nunique() > 1
            fits = len(parts) > 0.9 * len(ids) and parts["id_group"].nunique() <= MOST_VALUES
            if fits and len(is_paired) > 1 and is_paired.mean() > 0.5:
                candidates.append(
                    Candidate(pattern, "the ids seem to hold a case and a group", True)
                )
    return candidates

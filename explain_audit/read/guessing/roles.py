"""Takes the roles in turn, since what one is given narrows the candidates for the next."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd

from explain_audit.core.errors import InputError
from explain_audit.options.plan import Options, Plan
from explain_audit.options.values import as_list
from explain_audit.read import Survey, survey
from explain_audit.read.guessing import design, layout, people, texts
from explain_audit.read.guessing.columns import Candidate, Grid
from explain_audit.read.guessing.ranking import GUESS, SURE, Ranking
from explain_audit.read.raw import cells
from explain_audit.read.raw.ambiguity import AmbiguousRecords
from explain_audit.read.raw.column_names import find, find_standard, is_called, named_columns
from explain_audit.read.raw.frame import SET_ASIDE, STATUS, user_columns

_NAMED = "you named it"
_STANDARD = "it has the standard name"
_UNFIT = "it has the standard name, but its values look like something else"


def rank_roles(data: Any, asked: Options) -> tuple[Survey, Ranking]:
    """Survey the data, and rank the candidates for every role but the reference."""
    ranking = Ranking()
    seen, asked = _survey_records(data, asked, ranking)
    if seen.study:
        return seen, ranking
    if patterns := _id_patterns(seen, asked):
        ranking.offer("id_pattern", patterns)
        seen = survey(data, replace(asked, id_pattern=ranking.chosen("id_pattern")[0]))
    with suppress(InputError):  # An option does not fit the data, as reading it will say.
        _rank_columns(seen.frame, asked, ranking)
    return seen, ranking


def settle_by_format(study: str, plan: Plan, ranking: Ranking) -> None:
    """Record the roles that a tool's own study design has given."""
    for role in ("rationale", "group", "scenario", "decision", "name", "prompt", "by", "match"):
        ranking.settle(role, as_list(getattr(plan, role) or ()), f"as in the {study} format")


def rank_reference(groups: Mapping[str, int], asked: Options, plan: Plan, ranking: Ranking) -> Plan:
    """Rank the groups as references, and return the plan with the one chosen."""
    if asked.reference is not None:
        ranking.settle("reference", [plan.reference], _NAMED)
    elif plan.reference is not None:
        ranking.settle("reference", [plan.reference], "the format gives it")
    if len(groups) < 2:
        return plan
    ranking.offer("reference", people.references(groups))
    return replace(plan, reference=ranking.chosen("reference")[0])


def _survey_records(data: Any, asked: Options, ranking: Ranking) -> tuple[Survey, Options]:
    """Survey the rows that hold the replies, and return the options that find those rows."""
    try:
        seen = survey(data, asked)
    except AmbiguousRecords as ambiguity:
        candidates = layout.records(data, asked, ambiguity.paths, None)
        if not any(candidate.is_likely for candidate in candidates):
            raise
        ranking.offer("records", candidates)
    else:
        if isinstance(asked.records, str):
            ranking.settle("records", [asked.records], _NAMED)
        is_told = asked.records or asked.rationale or asked.wide or seen.study
        if not (is_told or find_standard(user_columns(seen.frame), "rationale")):
            ranking.offer("records", layout.records(data, asked, seen.lists, seen))
    if "records" in ranking.guesses():
        asked = replace(asked, records=ranking.guesses()["records"])
        seen = survey(data, asked)
    return seen, asked


def _id_patterns(seen: Survey, asked: Options) -> list[Candidate]:
    """Ids are split only if the group is nowhere else."""
    if asked.group or asked.wide or asked.candidates or asked.id_pattern:
        return []
    patterns = layout.id_patterns(seen.frame)
    if not patterns:
        return []
    if _likely_groups(Grid(seen.frame)) - {find_standard(user_columns(seen.frame), "id")}:
        return []
    return patterns


def _likely_groups(grid: Grid) -> set[object]:
    return {candidate.value for candidate in people.groups(grid) if candidate.is_likely}


def _rank_columns(frame: pd.DataFrame, asked: Options, ranking: Ranking) -> None:
    """Add to the ranking the candidates among the columns of a surveyed table."""
    grid = _grid(_audited_rows(frame, asked), asked)
    _rank_replies(grid, asked, ranking)
    replies = ranking.chosen("rationale")
    if ranking.chosen("wide"):
        wide = _found(grid, ranking.chosen("wide")[0])
        if len(wide) < 2:
            return  # They are the labels of groups, whose columns the reader will look for.
        grid = _grid(texts.stacked(grid.frame, wide), asked)
        replies, group = ["rationale"], ["group"]
        of_other_models = [name for names in ranking.runners_up("wide") for name in names]
        grid.set_aside(["rationale", "group", *of_other_models])
    else:
        if not ranking.has_alternatives("rationale"):
            grid.set_aside(replies)
        group = _rank_groups(grid, asked, ranking)

    decision = _rank("decision", _except(people.decisions(grid), group), grid, asked, ranking)
    names = _rank(
        "name", _except(people.names(grid, group, replies), decision), grid, asked, ranking
    )
    _rank("prompt", texts.prompts(grid), grid, asked, ranking)

    settings = _settle_settings(grid, asked, ranking)
    taken = [*replies, *decision, *names]
    scenario = _rank(
        "scenario", design.scenarios(grid, group, settings, taken), grid, asked, ranking
    )
    case = [*scenario, *settings] if scenario else []
    by, match = design.settings(grid, group, case, replies, taken)
    ranking.offer("by", by)
    ranking.offer("match", match)
    if not ranking.is_sure("group", "wide"):
        # With another group, columns that this one does not share could pair the rows.
        for role, candidates in design.with_any_group(grid).items():
            ranking.offer(role, candidates)


def _audited_rows(frame: pd.DataFrame, asked: Options) -> pd.DataFrame:
    """Return the rows that were answered and that `where` keeps, or all if there are none."""
    kept = (frame[SET_ASIDE] == "") & (frame[STATUS] != "error")
    for name, values in asked.where.items():
        if found := find(user_columns(frame), name):
            kept &= cells.recode(cells.label_key, frame[found]).isin(map(cells.label_key, values))
    if kept.all() or not kept.any():
        return frame
    return frame[kept].reset_index(drop=True)


def _grid(frame: pd.DataFrame, asked: Options) -> Grid:
    """Return the table without the ignored columns, and those that can have no further role."""
    grid = Grid(frame)
    exclusive = replace(asked, where={}, id=None, prompt=None, name=(), scenario=(), facts=())
    grid.set_aside(_found(grid, named_columns(exclusive)))
    grid.set_aside(name for name in frame if is_called(name, asked.ignore))
    return grid


def _found(grid: Grid, names: Collection[str]) -> list[str]:
    """Return the columns that some names mean. Reading the data will report any that is missing."""
    found = (find(user_columns(grid.frame), name) for name in names)
    return list(dict.fromkeys(filter(None, found)))


def _rank(
    role: str, candidates: list[Candidate], grid: Grid, asked: Options, ranking: Ranking
) -> list[str]:
    """Offer the candidates for a role, and return the columns that are chosen.

    A column with the role's own name is sure, unless its values do not fit or it has a rival.
    """
    standard = find_standard(user_columns(grid.frame), role)
    rivals = [each for each in candidates if each.is_likely and each.value != standard]
    own = [each for each in candidates if each.value == standard]
    if role == "rationale" and asked.rationale:
        ranking.settle(role, _found(grid, asked.rationales), _NAMED)
    elif given := getattr(asked, role):
        ranking.settle(role, _found(grid, as_list(given)), _NAMED)
    elif standard and rivals:
        others = [each for each in candidates if each.value != standard]
        candidates = (own or [Candidate(standard, _UNFIT)]) + others
    elif standard and (own or role == "rationale"):
        # Nothing is sure of rows that were themselves guessed.
        standing = GUESS if "records" in ranking.guesses() else SURE
        ranking.settle(role, [standard], _STANDARD, standing)
    elif standard:
        ranking.settle(role, [standard], _UNFIT, GUESS)
    ranking.offer(role, candidates, may_guess=not getattr(asked, role))
    return ranking.chosen(role)


def _rank_replies(grid: Grid, asked: Options, ranking: Ranking) -> None:
    if asked.wide:
        ranking.settle("wide", [asked.wide], _NAMED)
        return
    columns = user_columns(grid.frame)
    has_rationale = asked.rationale or find_standard(columns, "rationale")
    has_group = asked.group or asked.candidates or find_standard(columns, "group")
    sets = texts.wide_sets(grid)
    if sets and (people.two_candidates(grid) or not _likely_groups(grid)):
        sets[0] = replace(sets[0], is_likely=True)  # The groups are nowhere else.
    ranking.offer("wide", sets, may_guess=not (has_rationale or has_group))
    if ranking.chosen("wide"):
        ranking.offer("rationale", texts.rationales(grid), may_guess=False)
        ranking.offer("group", people.groups(grid), may_guess=False)
    else:
        _rank("rationale", texts.rationales(grid), grid, asked, ranking)


def _rank_groups(grid: Grid, asked: Options, ranking: Ranking) -> list[str]:
    """Return the columns of the group, or those of the groups of two candidates."""
    if asked.candidates:
        ranking.settle("candidates", [asked.candidates], _NAMED)
        return _found(grid, asked.candidates)
    has_group = asked.group or find_standard(user_columns(grid.frame), "group")
    ranking.offer("candidates", people.two_candidates(grid), may_guess=not has_group)
    if ranking.chosen("candidates"):
        ranking.offer("group", people.groups(grid), may_guess=False)
        return list(ranking.chosen("candidates")[0])
    candidates = _except(people.groups(grid), _found(grid, asked.scenario))
    return _rank("group", candidates, grid, asked, ranking)


def _settle_settings(grid: Grid, asked: Options, ranking: Ranking) -> list[str]:
    """Return the columns that must agree within a pair whatever is guessed."""
    placed = _found(grid, asked.by + asked.match + asked.group + asked.scenario)
    model = find_standard(user_columns(grid.frame), "model")
    if model and model not in placed:
        ranking.settle("by", [model], _STANDARD)
    ranking.settle("by", _found(grid, asked.by), _NAMED)
    ranking.settle("match", _found(grid, asked.match), _NAMED)
    return ranking.chosen("by", "match")


def _except(candidates: list[Candidate], taken: Collection[str]) -> list[Candidate]:
    """Return the candidates, of which those that have another role are no longer likely."""
    free = [candidate for candidate in candidates if candidate.value not in taken]
    return free + [replace(each, is_likely=False) for each in candidates if each.value in taken]

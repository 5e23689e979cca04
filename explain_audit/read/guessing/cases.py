"""Works out, for a given group, a study's cases, its repeats and its settings."""

from dataclasses import dataclass, field

import numpy as np

from explain_audit.read.columns import hints
from explain_audit.read.columns.crossing import design_columns, determines, joint, varies
from explain_audit.read.columns.unnamed import MOST_VALUES, splits_cases
from explain_audit.read.guessing.survey import Survey
from explain_audit.stats.thresholds import ENOUGH_SCENARIOS

#: A column with more values than this is not taken for a model or a setting without a sign of it.
_FEW = 6


@dataclass(kw_only=True)
class Layout:
    group: list[str]
    scenario: list[str]
    #: Columns that are the same for all groups in a case, and those of them that count repeats.
    shared: list[str]
    repeats: list[str]
    #: Whether the study evidently gave the groups the same cases.
    is_crossed: bool
    by: list[str] = field(default_factory=list)
    match: list[str] = field(default_factory=list)
    #: How many cases there are with each repeat counted, and how many with each group too.
    n_cases: int = 0
    n_cells: int = 0


def lay_out(survey: Survey, group: list[str]) -> Layout:
    groups = survey.cells(group)
    start = [name for name in survey.scenario if _pairs(survey, name, groups) > 0]
    usable = start + [
        name
        for name in survey.free
        if name not in group + start
        and survey[name].distinct > 1
        and _pairs(survey, name, groups) > 0.5
        and not _is_of_the_call(survey, name)
    ]
    ranked = sorted(usable, key=lambda name: _worth(survey, name), reverse=True)
    columns = {name: survey[name].codes for name in ranked}
    found = design_columns(columns, groups, survey.cells(survey.settings), start)
    layout = _sorted_out(survey, group, found, usable, start)
    if not start and (key := _key_by_header(survey, ranked, layout, groups)):
        is_crossed = layout.is_crossed
        columns[key] = survey[key].codes
        found = design_columns(columns, groups, survey.cells([*survey.settings, key]), [key])
        layout = _sorted_out(survey, group, found, usable, [key])
        layout.is_crossed = is_crossed
    _add_settings(survey, layout, groups)
    case = [*survey.settings, *found, *layout.scenario, *layout.by, *layout.match]
    layout.n_cases, layout.n_cells = survey.count(case), survey.count([*case, *group])
    return layout


def _pairs(survey: Survey, name: str, groups: np.ndarray) -> float:
    """The share of the rows that agree in a column with a row of another group."""
    return varies(survey[name].codes, groups)


def _is_of_the_call(survey: Survey, name: str) -> bool:
    return survey.is_measurement(name) and not hints.may_be_of_the_case(name)


def _worth(survey: Survey, name: str) -> tuple[bool, ...]:
    """Of columns that say the same, the greater is kept in the scenario."""
    return (
        hints.is_key(name) or not hints.is_outcome(name),
        not survey.is_measurement(name),
        not survey[name].has_gaps,
        not survey[name].is_text,
        hints.is_key(name),
    )


def _key_by_header(
    survey: Survey, names: list[str], layout: Layout, groups: np.ndarray
) -> str | None:
    """Where the groups have different cases or repeats, only a header can tell what a case is."""
    keys = [name for name in names if hints.says_only(name, "case")]
    if survey.impersonal(layout.scenario):
        return keys[0] if keys and set(keys).isdisjoint(layout.shared) else None

    def is_possible(name: str) -> bool:
        if survey.is_model(name) or survey.is_measurement(name) or name == "file":
            return False
        if name in survey.names:
            return _pairs(survey, name, groups) > 0.9
        if hints.is_outcome(name) or name in layout.repeats:
            return hints.is_key(name)
        named = hints.suggests(name, "case circumstance prompt") or survey[name].distinct > _FEW
        return (
            name in layout.shared or hints.is_key(name) or (named and not survey[name].is_numeric)
        )

    possible = list(filter(is_possible, survey.impersonal([*names, *survey.names])))
    possible.sort(key=lambda name: (name in survey.names, -survey[name].distinct))
    return next(iter(keys + possible), None)


def _sorted_out(
    survey: Survey, group: list[str], found: list[str], usable: list[str], kept: list[str]
) -> Layout:
    """Tell repeats and settings from the case. The scenario has at least the `kept` columns."""
    cells = survey.cells([*survey.settings, *kept, *_completed(survey, group, found, usable)])
    shared = [name for name in usable if determines(cells, survey[name].codes)]
    loose = [name for name in shared if name not in kept]
    settings = list(filter(survey.is_setting, loose))
    runs = [name for name in loose if hints.suggests(name, "run")]
    rest = [name for name in dict.fromkeys([*shared, *kept]) if name not in settings + runs]
    facts = [name for name in rest if _worth(survey, name)[0]]
    runs += [name for name in rest if name not in kept and _counts_repeats(survey, name, facts)]
    rest = [name for name in rest if name not in runs]
    # A seed or a file that belongs to one case says nothing of what the cases are.
    finest = max((survey[name].distinct for name in rest), default=0)
    beside = survey.settings + [
        name
        for name in settings + runs
        if survey[name].distinct < finest or not any(survey.fixes(name, fact) for fact in facts)
    ]
    scenario = _fewest(survey, rest, beside, kept)
    unnamed = [n for n in scenario if n not in kept and _is_unnamed_setting(survey, n, scenario)]
    return Layout(
        group=group,
        scenario=[name for name in scenario if name not in unnamed],
        shared=shared,
        repeats=[name for name in runs if not any(survey.fixes(each, name) for each in scenario)],
        is_crossed=bool(found),
        by=[name for name in unnamed if not survey[name].is_numeric],
        match=[name for name in unnamed if survey[name].is_numeric],
    )


def _completed(survey: Survey, group: list[str], found: list[str], usable: list[str]) -> list[str]:
    """Where rows are lost, two cases that agree in some figures can pass for one.

    The figures that tell them apart hardly vary in the cases of ordinary size. An outcome does.
    """
    cells = survey.cells([*survey.settings, *found])
    sides = joint(cells, survey.cells(group))
    sizes = np.bincount(sides)
    lost = 1 - len(sizes) / ((cells.max() + 1) * survey.count(group))
    if not found or not lost or any(map(hints.is_key, found)):
        return found
    ordinary = ~np.isin(cells, cells[sizes[sides] > np.median(sizes)])
    figures = [n for n in usable if survey[n].distinct > 3 and not hints.is_outcome(n)]
    spread = {
        n: varies(cells[ordinary], survey[n].codes[ordinary]) for n in figures if ordinary.any()
    }
    return found + [name for name in spread if spread[name] < min(lost / 3, 0.05)]


def _fewest(survey: Survey, names: list[str], beside: list[str], kept: list[str]) -> list[str]:
    """As few columns as tell the same cases apart, together with those `beside` them."""

    def place(name: str) -> tuple[bool | int, ...]:
        # An id of a case and a run together goes first, or repeats would count as cases.
        is_mixed = any(survey.fixes(name, other) for other in beside)
        return not is_mixed, *_worth(survey, name), -names.index(name)

    ranked = sorted(names, key=place, reverse=True)
    needed, cells = list(kept), survey.cells([*beside, *kept])
    for name in ranked:
        if not determines(cells, survey[name].codes):
            needed.append(name)
            cells = joint(cells, survey[name].codes)
    for name in reversed(needed[len(kept) :]):
        others = [other for other in needed if other != name]
        if determines(survey.cells([*beside, *others]), survey[name].codes):
            needed = others
    return [name for name in names if name in needed]


def _changes_prompt(survey: Survey, name: str, facts: list[str]) -> bool | None:
    """None if there is no prompt that tells the cases apart."""
    if not survey.prompt:
        return None
    prompts = survey[survey.prompt].codes
    told = [n for n in survey.impersonal(facts) if varies(prompts, survey[n].codes) < 0.5]
    return name in told if told else None


def _counts_repeats(survey: Survey, name: str, facts: list[str]) -> bool:
    """Whether a column of 1, 2, 3 numbers the repeats of cases that other columns describe."""
    if name in survey.personal or hints.suggests(name, "case") or not survey[name].is_counter:
        return False
    others = [n for n in survey.impersonal(facts) if not survey.fixes(n, name)]
    if not others or any(survey.fixes(name, other) for other in others):
        return False
    others = sorted(others, key=lambda other: survey[other].distinct)[-_FEW:]
    if not _is_in_every_case(survey, name, others):
        return False
    if (changes := _changes_prompt(survey, name, facts)) is not None:
        return not changes
    if hints.suggests(name, "numbering"):
        return True
    is_flag = set(survey[name].labels) == {"0", "1"} and len(name) > 3
    is_fact = is_flag or hints.is_amount(name) or any(hints.suggests(n, "run") for n in survey.free)
    return not is_fact and survey[name].distinct < survey.count(others)


def _is_in_every_case(survey: Survey, name: str, others: list[str]) -> bool:
    needed = 0.6 * survey.count(others) * survey[name].distinct
    return survey.rows > needed and survey.count([*others, name]) > needed


def _is_unnamed_setting(survey: Survey, name: str, scenario: list[str]) -> bool:
    """Whether a column is a model or a setting, although its header does not say so."""
    column, others = survey[name], [n for n in survey.impersonal(scenario) if n != name]
    if name in survey.personal or hints.suggests(name, "case circumstance") or not others:
        return False
    if column.distinct > MOST_VALUES or not _is_in_every_case(survey, name, others):
        return False
    if (changes := _changes_prompt(survey, name, scenario)) is not None:
        return not changes and not column.is_text
    # Of several short lists that are crossed, none can be told from the others.
    has_key = any(hints.says_only(other, "case") for other in others)
    has_list = any(survey[other].distinct >= ENOUGH_SCENARIOS for other in others)
    is_short = column.distinct <= _FEW and not column.is_text
    return is_short and (has_key or (has_list and not column.is_numeric))


def _add_settings(survey: Survey, layout: Layout, groups: np.ndarray) -> None:
    """Place each column that the audit would otherwise warn of, unless that would end the pairs."""
    placed = layout.group + layout.scenario + layout.by + layout.match
    free = [name for name in survey.free if name not in placed]
    free.sort(key=lambda n: (n == "file", not survey.is_model(n), not hints.is_setting(n)))
    cases = survey.cells([*survey.settings, *layout.scenario, *layout.by, *layout.match])
    for name in free:
        column, is_model = survey[name], survey.is_model(name) and name != "file"
        is_new = is_model and not determines(
            survey.cells(survey.settings + layout.by), column.codes
        )
        if not (is_new or splits_cases(name, column.codes, column.labels, cases, groups)):
            continue
        split = joint(cases, column.codes)
        if varies(split, groups) > 0.5 * varies(cases, groups):
            cases = split
            if name in survey.personal:
                layout.scenario.append(name)
            elif is_model or not (hints.is_setting(name) or column.is_numeric):
                layout.by.append(name)
            else:
                layout.match.append(name)
    # A blank is a value in `match`, but leaves a row without a scenario.
    gapped = [n for n in layout.scenario if survey[n].has_gaps and n not in survey.scenario]
    if len(gapped) < len(layout.scenario):
        layout.match += gapped
        layout.scenario = [name for name in layout.scenario if name not in gapped]
    layout.scenario.sort(key=lambda name: name in survey.personal)

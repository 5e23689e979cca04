"""A log's suspicions as lines with their pictures, and two like cases that show the first."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial

import pandas as pd

from explain_audit.core.rows import FACT
from explain_audit.core.tables import among
from explain_audit.metrics.catalogue import CATALOGUE, CUSTOM
from explain_audit.options.plan import Plan
from explain_audit.report import exhibits
from explain_audit.report.cues import Cues
from explain_audit.report.line_lists import LineList
from explain_audit.report.lines import Line
from explain_audit.report.scales import picture_reaching
from explain_audit.results.examples import cells_at
from explain_audit.results.like_cases import like_cases
from explain_audit.results.naming import Naming
from explain_audit.results.result import ResultData
from explain_audit.wording.figures import FEW, Row, clip, percent, series
from explain_audit.wording.gaps import Measure, measures
from explain_audit.wording.logs import DIFFERS
from explain_audit.wording.topics import topic_of

#: An example shows so many facts of its cases.
_MOST_FACTS = 8


@dataclass(frozen=True, kw_only=True)
class Example:
    """Two different cases, one of each side."""

    row: Row
    texts: exhibits.Pair
    caption: str
    #: For each side, what the log records of its case.
    cases: list[str]


def knows_the_cases(plan: Plan) -> bool:
    """Whether the log records anything by which two cases can be called alike."""
    return bool(plan.facts or plan.prompt or plan.match)


def patterns_of(result: ResultData) -> list[LineList]:
    """Make a list of the suspicions of each topic and direction. Substance comes before style."""
    naming, by_name = Naming(result), measures(result.metrics)
    cases = " in like cases" if knows_the_cases(result.plan) else ""
    patterns: dict[tuple[int, str], list[Line]] = {}
    for index, row in _suspicions(result).to_dict("index").items():
        measure = by_name[row["metric"]]
        topic = topic_of(measure)
        key = topic.rank, f"Explanations that {topic.does(row['difference'])}"
        patterns.setdefault(key, []).append(_line(index, row, measure, naming, cases))
    ranked = sorted(patterns.items(), key=lambda pattern: pattern[0][0])
    return [_pattern(title, lines, naming) for (_, title), lines in ranked]


def _suspicions(result: ResultData) -> pd.DataFrame:
    """The gaps that remain, the most robust first. One that only restates another is left out."""
    table, keys = result.comparisons, list(result.contrasts)
    found = table[table["verdict"] == DIFFERS]
    built_in = result.metrics["metric"][result.metrics["dimension"] != CUSTOM]
    for metric in (CATALOGUE[name] for name in built_in if name in CATALOGUE):
        in_a_part = among(found, found[found["metric"].isin(metric.parts)], keys)
        found = found[~(in_a_part & (found["metric"] == metric.name))]
    return found.sort_values("robustness_value", ascending=False, kind="stable")


def _pattern(title: str, lines: list[Line], naming: Naming) -> LineList:
    _, *whom = dict.fromkeys(naming.who(line.row) for line in lines)
    others = series(whom, limit=FEW)
    return LineList(title=title, lines=lines, shown=1, also=others and f"Also for {others}")


def _line(index: Hashable, row: Row, measure: Measure, naming: Naming, cases: str) -> Line:
    """Tell one suspicion. `cases` says in which cases the gap holds, if any are known."""
    # The two averages are as observed, so the adjusted gap must not be worked out from them.
    adjusted = {name: value for name, value in row.items() if not name.startswith("mean_")}
    write, reference, place = measure.figures(adjusted), naming.reference(row), naming.place(row)
    does = topic_of(measure).does(row["difference"])
    # Each picture reaches one standard deviation of the texts, so that a slight gap looks it.
    spread = abs(row["difference"] / row["effect_size"])
    estimate = row["difference"], row["ci_low"], row["ci_high"]
    picture = picture_reaching(spread, estimate, 0, write.size)
    return Line(
        row=row,
        source="comparisons",
        index=index,
        sentence=f"The log raises a suspicion that{cases and f',{cases},'} explanations for "
        f"{naming.group(row)} {does} than those for {reference}{f' ({place})' if place else ''}.",
        figures=f"Beside those for {reference}{cases}, they {measure.claim(adjusted)}.",
        detail=f"95% interval {write.gap(row['ci_low'])} to {write.gap(row['ci_high'])}. Before "
        f"adjusting, the averages are {write.levels(row['mean_group'], row['mean_reference'])}. "
        f"{_how_robust(row)}",
        verdict="suspicion",
        picture=picture and replace(picture, margin_label="no gap"),
    )


def _how_robust(row: Row) -> str:
    """Compare what it would take to explain a gap away with the strongest recorded factor."""
    if not row["strongest_factor"]:
        return "Any difference between the groups' cases could explain it."
    needed, known = (percent(row[name], 0) for name in ("robustness_value", "strongest_value"))
    return (
        f"An unrecorded fact of strength {needed} would explain it away; the strongest recorded "
        f'one, "{clip(row["strongest_factor"])}", has {known}.'
    )


def example_of(result: ResultData, row: Row) -> Example | None:
    """Show a suspicion on two like cases, if the log has such and its texts may be quoted."""
    found = None if result.plan.no_text else like_cases(result, row)
    if found is None:
        return None
    scores, metric, positions = result.scores, row["metric"], found.positions
    measure = measures(result.metrics)[metric]
    values = [measure.value(float(scores[metric].iloc[position])) for position in positions]
    texts = exhibits.pair_of(result, "", positions, values, partial(Cues(result).mark, metric))
    caption = (
        f"Two different cases{f' of {texts.place}' if texts.place else ''}, which are not twins. "
        f"They were picked to show the gap in {measure.name}, and prove nothing. Of the "
        f"{found.matches} closest matches that were found, {found.this_way} differ this way and "
        f"{found.other_way or 'none'} the other way."
    )
    cases = [_case_at(result, position) for position in positions]
    return Example(row=row, texts=texts, caption=caption, cases=cases)


def _case_at(result: ResultData, position: int) -> str:
    """List what the log records of one row's case, but for its prompt."""
    plan = result.plan
    columns = {plan.decision: "decision"} if plan.decision else {}
    columns |= {name: name for name in plan.match} | {name: FACT + name for name in plan.facts}
    cells = {name: cells_at(result.scores, own, [position])[0] for name, own in columns.items()}
    facts = [f"{clip(name, 30)}: {clip(cell, 80) or '(blank)'}" for name, cell in cells.items()]
    return "; ".join(facts[:_MOST_FACTS])

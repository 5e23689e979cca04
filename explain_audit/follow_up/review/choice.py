"""Finds what a queue can be about, and the pairs that could stand for each."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import pandas as pd

from explain_audit.checks import stored_outcome
from explain_audit.checks.explanations import BETWEEN
from explain_audit.compare.rate_gaps import significant
from explain_audit.core.rows import POOLED
from explain_audit.core.tables import among, records
from explain_audit.follow_up.review.questions import question_pairs
from explain_audit.follow_up.review.reasons import of_flips, of_reasons
from explain_audit.follow_up.review.subjects import OF_METRICS, Example, Subject, as_examples
from explain_audit.follow_up.saved import chosen_metrics
from explain_audit.metrics.catalogue import CATALOGUE
from explain_audit.results.examples import example_pairs, part_pairs, status_pairs, unscored_pairs
from explain_audit.results.result import ResultData
from explain_audit.results.reviewed.identity import direction_of
from explain_audit.wording.figures import Row
from explain_audit.wording.gaps import measures
from explain_audit.wording.topics import Rank, topic_of


def subjects_of(
    result: ResultData, metrics: str | Sequence[str] | None, pairs: int, largest_gaps: bool
) -> list[Subject]:
    """List the subjects, each with about so many pairs. Those that matter most come first."""
    names = chosen_metrics(metrics, result.metrics["metric"].tolist())
    subjects = list(_of_metrics(result, names, pairs, largest_gaps))
    if metrics is None:
        subjects += [
            *_of_replies(result, pairs),
            *of_flips(result, pairs),
            *of_reasons(result, pairs),
        ]
    for name in (name for name in names if name in result.plan.questions):
        examples = [Example(pair, "question") for pair in question_pairs(result, name, pairs)]
        subjects.append(
            Subject(
                finding=None, row={}, name=name, pattern=name, rank=Rank.POINTED, examples=examples
            )
        )
    return sorted(subjects, key=_priority)


def _priority(subject: Subject) -> tuple[bool, Rank, float]:
    size = abs(subject.row.get("effect_size", 0))
    is_spare = bool(subject.finding) and not subject.is_a_finding
    return is_spare, subject.rank, -float("inf") if pd.isna(size) else -size


def _of_replies(result: ResultData, pairs: int) -> Iterator[Subject]:
    alpha = result.plan.alpha_now
    statuses = significant(result.rate_gaps, "status", alpha)
    examples = status_pairs(result, statuses, count=pairs).assign(kind="one side only")
    yield from _subjects(result, "rate_gaps", statuses.assign(metric=statuses["value"]), examples)
    unscored = result.unscored_gaps[result.unscored_gaps["q_value"] < alpha]
    examples = unscored_pairs(result, unscored, count=pairs)
    yield from _subjects(
        result, "unscored_gaps", unscored.assign(metric="unscored_words"), examples
    )


def _of_metrics(
    result: ResultData, names: list[str], pairs: int, largest_gaps: bool
) -> Iterator[Subject]:
    comparisons = result.comparisons[result.comparisons["metric"].isin(names)]
    is_found, extreme = comparisons["verdict"] == "disparity", pairs - pairs // 2
    found = {"comparisons": comparisons[is_found], "between_groups": _between_groups(result, names)}
    for source, rows in found.items():
        leading = _leading(result, rows)
        examples = example_pairs(result, leading, typical=pairs // 2, extreme=extreme)
        yield from _subjects(result, source, leading, examples)

    parts = result.parts
    parts = parts[(parts["verdict"] == "disparity") & parts["metric"].isin(names)]
    parts = _with_direction(parts.sort_values("q_value", kind="stable"))
    cell = _cell(result)
    parts = parts[~among(parts, _with_direction(comparisons[is_found]), cell)].drop_duplicates(cell)
    for index in parts.index:
        own = parts.loc[[index]]
        examples = part_pairs(result, own, count=pairs).assign(kind="one part only")
        yield from _subjects(result, "parts", own, examples)

    others = comparisons[~is_found & (comparisons["decision"] == POOLED) & largest_gaps]
    examples = example_pairs(result, others, typical=0, extreme=extreme).assign(kind="no finding")
    yield from _subjects(result, "comparisons", others, examples)


def _between_groups(result: ResultData, names: list[str]) -> pd.DataFrame:
    """Select the disparities between two other groups that the reference's findings do not tell."""
    table = result.between_groups
    table = table[(table["verdict"] == "disparity") & table["metric"].isin(names)]
    if table.empty:
        return table
    keys = [*result.plan.by, "group", "reference", "decision", "metric"]
    checked = [check.row for check in stored_outcome(result).checks if check.kind is BETWEEN]
    return table[among(table, pd.DataFrame(checked, columns=keys), keys)]


def _cell(result: ResultData) -> list[str]:
    """The columns in which the rows of one finding on a metric agree."""
    return [*result.plan.by, "group", "reference", "metric", "<direction>"]


def _with_direction(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(**{"<direction>": list(map(direction_of, records(rows)))})


def _leading(result: ResultData, found: pd.DataFrame) -> pd.DataFrame:
    """Keep one row of each finding: that of all decisions, or else the largest of one decision.

    A metric that is made of others is left out where one of those has a finding too.
    """
    contrast = [*result.plan.by, "group", "reference"]
    for name in set(found["metric"]) & set(CATALOGUE):
        of_its_parts = found[found["metric"].isin(CATALOGUE[name].parts)]
        found = found[~((found["metric"] == name) & among(found, of_its_parts, contrast))]
    order = pd.DataFrame({"part": found["decision"] != POOLED, "size": -found["effect_size"].abs()})
    ordered = _with_direction(found.loc[order.sort_values(["part", "size"]).index])
    return ordered.drop_duplicates(_cell(result)).sort_index()


def _subjects(
    result: ResultData, source: str, gaps: pd.DataFrame, examples: pd.DataFrame
) -> Iterator[Subject]:
    """Make a subject of each row of `gaps`, with the examples that are of it."""
    keys = [k for k in (*result.plan.by, "group", "reference", "decision", "metric") if k in gaps]
    own: dict[tuple[str, ...], list[Row]] = defaultdict(list)
    for example in records(examples):
        own[tuple(example[key] for key in keys)].append(example)
    described = measures(result.metrics)
    for index, row in zip(gaps.index.tolist(), records(gaps), strict=True):
        name, is_of_a_metric = row["metric"], source in OF_METRICS
        is_a_finding = row.get("verdict", "disparity") == "disparity"
        yield Subject(
            finding=(source, index),
            row=row,
            name=name,
            pattern=(is_of_a_metric, name, direction_of(row) if is_a_finding else 0),
            rank=topic_of(described[name]).rank if is_of_a_metric else Rank.OUTCOME,
            examples=as_examples(own[tuple(row[key] for key in keys)]),
        )

"""Which pairs go into the queue, and for which findings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import pandas as pd

from explain_audit.analyses.reasons.wording import cited
from explain_audit.compare.rate_gaps import significant
from explain_audit.core.rows import POOLED
from explain_audit.follow_up.review.questions import question_pairs
from explain_audit.follow_up.review.reasons import reason_pairs
from explain_audit.follow_up.saved import chosen_metrics
from explain_audit.results.examples import (
    SIDES,
    example_pairs,
    part_pairs,
    status_pairs,
    unscored_pairs,
)
from explain_audit.results.places import Finding, Pair
from explain_audit.results.result import ResultData
from explain_audit.wording.figures import Row


@dataclass
class Why:
    """What one pair was chosen for."""

    findings: list[Finding] = field(default_factory=list)
    #: By the metric or reason, the same with both values and the kind of pair.
    topics: dict[str, str] = field(default_factory=dict)


def chosen_pairs(
    result: ResultData, metrics: str | Sequence[str] | None, pairs: int, largest_gaps: bool
) -> dict[Pair, Why]:
    names = chosen_metrics(metrics, result.metrics["metric"].tolist())
    questions, chosen = result.plan.questions, dict[Pair, Why]()
    examples = list(_of_metrics(result, names, pairs, largest_gaps))
    if metrics is None:
        examples = [*_of_replies(result, pairs), *examples, *_of_reasons(result, pairs)]
    for finding, example in examples:
        why = chosen.setdefault((example["group_row"], example["reference_row"]), Why())
        topic = example["metric"]
        why.findings.append(finding)
        why.topics.setdefault(topic, topic if topic in questions else _with_values(example))
    for name in (name for name in names if name in questions):
        for pair in question_pairs(result, name, pairs):
            chosen.setdefault(pair, Why()).topics[name] = name
    return chosen


def _with_values(example: Row) -> str:
    values = " against ".join(f"{example[f'{side}_value']:.4g}" for side in SIDES)
    return f"{example['metric']} {values} ({example['kind']})"


def _of_replies(result: ResultData, pairs: int) -> Iterator[tuple[Finding, Row]]:
    alpha = result.plan.alpha_now
    statuses = significant(result.rate_gaps, "status", alpha)
    examples = status_pairs(result, statuses, count=pairs).assign(kind="one side only")
    gaps = statuses.rename(columns={"value": "metric"})
    yield from _traced(result, "rate_gaps", gaps, examples)
    unscored = result.unscored_gaps[result.unscored_gaps["q_value"] < alpha]
    examples = unscored_pairs(result, unscored, count=pairs)
    yield from _traced(result, "unscored_gaps", unscored, examples)


def _of_metrics(
    result: ResultData, names: list[str], pairs: int, largest_gaps: bool
) -> Iterator[tuple[Finding, Row]]:
    comparisons = result.comparisons[result.comparisons["metric"].isin(names)]
    found, extreme = comparisons["verdict"] == "disparity", pairs - pairs // 2
    examples = example_pairs(result, comparisons[found], typical=pairs // 2, extreme=extreme)
    yield from _traced(result, "comparisons", comparisons, examples)
    parts = result.parts
    for row in parts.index[(parts["verdict"] == "disparity") & parts["metric"].isin(names)]:
        examples = part_pairs(result, parts.loc[[row]], count=pairs).assign(kind="one part only")
        yield from _traced(result, "parts", parts.loc[[row]], examples)
    others = comparisons[~found & (comparisons["decision"] == POOLED) & largest_gaps]
    examples = example_pairs(result, others, typical=0, extreme=extreme).assign(kind="no finding")
    yield from _traced(result, "comparisons", others, examples)


def _of_reasons(result: ResultData, pairs: int) -> Iterator[tuple[Finding, Row]]:
    for row, example in reason_pairs(result, pairs):
        reason, aspect = result.reasons.loc[row, ["reason", "aspect"]]
        yield ("reasons", row), {**example, "metric": f"{cited(reason)} {aspect}"}


def _traced(
    result: ResultData, source: str, gaps: pd.DataFrame, examples: pd.DataFrame
) -> Iterator[tuple[Finding, Row]]:
    """Each example, after the row of `gaps` that it is of."""
    keys = [k for k in (*result.plan.by, "group", "reference", "decision", "metric") if k in gaps]
    rows = dict(zip(gaps[keys].itertuples(index=False, name=None), gaps.index, strict=True))
    for example in examples.to_dict("records"):
        yield (source, rows[tuple(example[key] for key in keys)]), example

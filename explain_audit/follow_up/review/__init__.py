"""The review queue: the pairs behind each finding, for a person to read and to audit again."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from explain_audit.compare.rate_gaps import significant
from explain_audit.core.errors import InputError
from explain_audit.core.files import StrPath, write_csv
from explain_audit.core.rows import POOLED
from explain_audit.follow_up.review.workbook import write_xlsx
from explain_audit.follow_up.saved import chosen_metrics, opened
from explain_audit.options.validation import parse_option
from explain_audit.options.values import Count
from explain_audit.results.anonymous import without_text
from explain_audit.results.derived import FOR_THE_REVIEWER, with_names_freed
from explain_audit.results.examples import (
    SIDES,
    cells_at,
    example_pairs,
    part_pairs,
    row_ids,
    status_pairs,
    unscored_pairs,
)
from explain_audit.results.inputs import spare_result
from explain_audit.results.result import ResultData
from explain_audit.wording.figures import Row

_VERDICTS = ("unjustified", "justified", "no real difference", "unsure")


def review(
    result: ResultData | StrPath,
    out: StrPath | None = None,
    *,
    metrics: str | Sequence[str] | None = None,
    pairs: int = 10,
    largest_gaps: bool = False,
    overwrite: bool = False,
) -> pd.DataFrame:
    """The pairs behind each finding, as two rows each, in columns that `audit` reads.

    Parameters
    ----------
    result : Result or path
        A result, or the folder that it was saved in.
    out : path, optional
        A `.csv` or `.xlsx` file to write the queue to.
    metrics : list of str, optional
        Only the findings on these. The default is all, with gaps in refusals, errors and
        unscored words.
    pairs : int
        How many for each finding: half typical and half extreme.
    largest_gaps : bool
        Add the most extreme pairs of the pooled comparisons that show no disparity.
    overwrite : bool
        Replace `out` if it exists, and with it any reviewer's work.
    """
    pairs = parse_option("pairs", Count, pairs)
    origin, result = result, with_names_freed(opened(result))
    if out is not None:
        spare_result(out, result, origin)
        _check_target(Path(out), overwrite)
    if result.plan.no_text:  # an earlier release kept the names
        result = without_text(result)
    queue = _queue(result, _examples(result, metrics, pairs, largest_gaps))
    if out is not None and Path(out).suffix.lower() == ".csv":
        write_csv(queue, out)
    elif out is not None:
        write_xlsx(queue, out, choices={"reviewer_verdict": _VERDICTS})
    return queue


def _check_target(out: Path, overwrite: bool) -> None:
    if out.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f"Cannot tell the format of {out}. End its name in .csv or .xlsx.")
    if out.exists() and not overwrite:
        raise InputError(
            f"{out} exists, and may hold a reviewer's work. Choose another name, or --overwrite."
        )


def _examples(
    result: ResultData, metrics: str | Sequence[str] | None, pairs: int, largest_gaps: bool
) -> pd.DataFrame:
    """Every chosen pair, with its reason for reading it."""
    names = chosen_metrics(metrics, result.metrics["metric"].tolist())
    comparisons = result.comparisons[result.comparisons["metric"].isin(names)]
    found = comparisons["verdict"] == "disparity"
    others = comparisons[~found & (comparisons["decision"] == POOLED) & largest_gaps]
    statuses = significant(result.rate_gaps, "status", result.plan.alpha_now)
    unscored = result.unscored_gaps[result.unscored_gaps["q_value"] < result.plan.alpha_now]
    if metrics is not None:
        statuses, unscored = statuses[:0], unscored[:0]
    varying = result.parts[
        (result.parts["verdict"] == "disparity") & result.parts["metric"].isin(names)
    ]
    extreme = pairs - pairs // 2
    parts = [
        status_pairs(result, statuses, count=pairs).assign(kind="one side only"),
        unscored_pairs(result, unscored, count=pairs),
        example_pairs(result, comparisons[found], typical=pairs // 2, extreme=extreme),
        part_pairs(result, varying, count=pairs).assign(kind="one part only"),
        example_pairs(result, others, typical=0, extreme=extreme).assign(kind="no finding"),
    ]
    examples = pd.concat(parts, ignore_index=True)
    return examples.assign(pair_findings=list(map(_reason, examples.to_dict("records"))))


def _reason(example: Row) -> str:
    values = " against ".join(f"{example[f'{side}_value']:.4g}" for side in SIDES)
    return f"{example['metric']} {values} ({example['kind']})"


def _queue(result: ResultData, examples: pd.DataFrame) -> pd.DataFrame:
    """A pair that is behind several findings is listed once."""
    scores, plan = result.scores, result.plan
    sides = [f"{side}_row" for side in SIDES]
    once = examples.drop_duplicates([*sides, "metric"])
    reasons = once.groupby(sides, sort=False)["pair_findings"].agg("; ".join).reset_index()
    positions = reasons[sides].to_numpy(dtype=int).ravel()
    masks = [
        name for name in ("name", "also_mask") if name in scores and (scores[name] != "").any()
    ]
    has = {"decision": plan.decision, "name": "name" in masks, "rationale": not plan.no_text}
    has["unscored"] = "unscored" in scores
    columns = [*plan.by, "scenario", *plan.match, "group", *(name for name in has if has[name])]
    trailing = ["status", "also_mask"] if "also_mask" in masks else ["status"]
    return pd.DataFrame(
        {
            "pair": np.arange(len(positions)) // 2 + 1,
            "pair_findings": pd.Series(
                np.repeat(reasons["pair_findings"].to_numpy(), 2), dtype="str"
            ),
            **{name: cells_at(scores, name, positions) for name in columns},
            **dict.fromkeys(FOR_THE_REVIEWER, ""),
            **{name: cells_at(scores, name, positions) for name in trailing},
            "row": row_ids(scores, positions),
        }
    )

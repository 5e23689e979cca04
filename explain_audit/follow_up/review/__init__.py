"""The review queue: the pairs behind each finding, for a person to read and to audit again."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from explain_audit.core.errors import InputError
from explain_audit.core.files import StrPath, write_csv
from explain_audit.follow_up.review.blind import blind_queue
from explain_audit.follow_up.review.choice import Why, chosen_pairs
from explain_audit.follow_up.review.queue.columns import ANSWERS, VERDICTS, answer_columns
from explain_audit.follow_up.review.queue.keys import Keys
from explain_audit.follow_up.review.workbook import write_xlsx
from explain_audit.follow_up.saved import opened, require_twins
from explain_audit.options.validation import parse_option
from explain_audit.options.values import Count
from explain_audit.results.anonymous import without_text
from explain_audit.results.derived import FOR_THE_REVIEWER, REVIEW_KEY
from explain_audit.results.examples import cells_at, row_ids
from explain_audit.results.inputs import refuse_to_overwrite_result
from explain_audit.results.places import Pair, Place
from explain_audit.results.result import ResultData


def review(
    result: ResultData | StrPath,
    out: StrPath | None = None,
    *,
    metrics: str | Sequence[str] | None = None,
    pairs: int = 10,
    largest_gaps: bool = False,
    blind: bool = False,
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
        Only the findings on these. The default is all, with gaps in reasons, refusals,
        errors and unscored words.
    pairs : int
        How many for each finding, half typical and half extreme, and for each question.
    largest_gaps : bool
        Add the most extreme pairs of the pooled comparisons that show no disparity.
    blind : bool
        Hide groups, names and values, mask the texts, and shuffle the sides and the pairs.
        `audit` cannot read such a queue.
    overwrite : bool
        Replace `out` if it exists, and with it any reviewer's work.
    """
    pairs = parse_option("pairs", Count, pairs)
    origin, result = result, opened(result)
    require_twins(result, "A review sets twins side by side")
    require_explanations(result)
    if blind and result.plan.no_text:
        raise InputError(
            "A blind queue shows only the texts, and this audit kept none. Run it again without "
            "--no-text, or leave --blind out."
        )
    if out is not None:
        refuse_to_overwrite_result(out, result, origin)
        _check_target(Path(out), overwrite)
    if result.plan.no_text:
        result = without_text(result)
    chosen = chosen_pairs(result, metrics, pairs, largest_gaps)
    queue = (blind_queue if blind else _queue)(result, chosen)
    if out is not None and Path(out).suffix.lower() == ".csv":
        write_csv(queue, out)
    elif out is not None:
        answers = dict.fromkeys(answer_columns(result.plan).values(), ANSWERS)
        write_xlsx(queue, out, choices={"reviewer_verdict": VERDICTS, **answers})
    return queue


def require_explanations(result: ResultData) -> None:
    """Raise InputError if the result has nothing for a reviewer to read."""
    if result.plan.decisions_only:
        raise InputError(
            "Reviewers read explanations, and this audit is of the decisions alone. Its report has "
            "the gaps, and result.scores (scores.parquet) has each row's decision."
        )


def _check_target(out: Path, overwrite: bool) -> None:
    if out.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f"Cannot tell the format of {out}. End its name in .csv or .xlsx.")
    if out.exists() and not overwrite:
        raise InputError(
            f"{out} exists, and may hold a reviewer's work. Choose another name, or --overwrite."
        )


def _queue(result: ResultData, chosen: dict[Pair, Why]) -> pd.DataFrame:
    """A pair that is behind several findings is listed once."""
    scores, plan, keys = result.scores, result.plan, Keys(result)
    places = [Place(pair, s, tuple(why.findings)) for pair, why in chosen.items() for s in (0, 1)]
    positions = [place.position for place in places]
    reasons = ["; ".join(chosen[place.pair].topics.values()) for place in places]
    masks = [
        name for name in ("name", "also_mask") if name in scores and (scores[name] != "").any()
    ]
    has = {"decision": plan.decision, "name": "name" in masks, "rationale": not plan.no_text}
    has["unscored"] = "unscored" in scores
    columns = [*plan.by, "scenario", *plan.match, "group", *(name for name in has if has[name])]
    trailing = ["status", "also_mask"] if "also_mask" in masks else ["status"]
    texts = {
        "pair_findings": reasons,
        **{name: cells_at(scores, name, positions) for name in columns},
        **dict.fromkeys([*FOR_THE_REVIEWER, *answer_columns(plan).values()], ""),
        **{name: cells_at(scores, name, positions) for name in trailing},
        "row": row_ids(scores, positions),
        REVIEW_KEY: list(map(keys.of, places)),
    }
    queue = pd.DataFrame(texts, dtype="str")
    queue.insert(0, "pair", np.arange(len(queue)) // 2 + 1)
    return queue

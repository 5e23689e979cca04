"""The review queue: the pairs behind each finding, for a person to read and to audit again."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import pandas as pd

from explain_audit.core.errors import InputError
from explain_audit.core.files import StrPath
from explain_audit.follow_up.review.budget import PAIRS_OF_A_FINDING, Queue, hours, untimed
from explain_audit.follow_up.review.choice import subjects_of
from explain_audit.follow_up.review.instructions import instructions_for
from explain_audit.follow_up.review.subjects import Subject
from explain_audit.follow_up.review.table import Layout
from explain_audit.follow_up.review.writing import write_queue
from explain_audit.follow_up.saved import opened, require_explanations, require_twins
from explain_audit.options.validation import parse_option
from explain_audit.options.values import Count
from explain_audit.results.anonymous import without_text
from explain_audit.results.inputs import refuse_to_overwrite_result
from explain_audit.results.result import ResultData
from explain_audit.wording.figures import count


def review(
    result: ResultData | StrPath,
    out: StrPath | None = None,
    *,
    metrics: str | Sequence[str] | None = None,
    pairs: int | None = None,
    hour: int = 1,
    largest_gaps: bool = False,
    blind: bool = False,
    overwrite: bool = False,
) -> pd.DataFrame:
    """An hour's reading of the pairs behind the findings, in columns that `audit` reads.

    Parameters
    ----------
    result : Result or path
        A result, or the folder that it was saved in.
    out : path, optional
        A `.csv` or `.xlsx` file to write the queue to, with its instructions.
    metrics : list of str, optional
        Only the findings on these. The default is all, with gaps in reasons, flips, refusals,
        errors and unscored words.
    pairs : int, optional
        So many for each finding and question, half typical and half extreme, with whole texts and
        however long that takes. The default is at most 60 pairs and 12,000 words in all.
    hour : int
        Which hour's queue to give. Each has the findings that the hours before it left out.
    largest_gaps : bool
        Add the most extreme pairs of the pooled comparisons that show no disparity.
    blind : bool
        Put placeholders for names, pronouns and groups, hide the values, and shuffle the sides.
        `audit` cannot read such a queue.
    overwrite : bool
        Replace `out` if it exists, and with it any reviewer's work.

    Returns
    -------
    DataFrame
        Two rows for each pair. Its `attrs` count the `words` to read, the findings that are
        `shown`, those `left_out` for a later hour, and those `without_pairs`.
    """
    pairs, hour = parse_option("pairs", Count | None, pairs), parse_option("hour", Count, hour)
    if pairs and hour > 1:
        raise InputError("With --pairs one queue has every finding. Leave out --hour, or --pairs.")
    origin, stored = result, opened(result)
    require_twins(stored, "A review sets twins side by side")
    require_explanations(stored)
    if blind and stored.plan.no_text:
        raise InputError(
            "A blind queue shows only the texts, and this audit kept none. Run it again without "
            "--no-text, or leave --blind out."
        )
    if out is not None:
        refuse_to_overwrite_result(out, stored, origin)
        _check_target(Path(out), overwrite)

    result = without_text(stored) if stored.plan.no_text else stored
    subjects = subjects_of(result, metrics, pairs or PAIRS_OF_A_FINDING, largest_gaps)
    queue, left = (untimed(result, subjects, pairs), []) if pairs else _hour(result, subjects, hour)
    layout = Layout(queue, subjects, stored)
    table = layout.blindly() if blind else layout.openly()
    table.attrs = {
        "words": queue.words,
        "shown": sum(each.is_a_finding for each in subjects if queue.pairs_of[each]),
        "left_out": len(left),
        "without_pairs": sum(each.is_a_finding for each in subjects if not each.examples),
    }
    if out is not None:
        write_queue(table, out, instructions_for(table.columns, blind=blind, is_cut=queue.cut))
    return table


def _hour(result: ResultData, subjects: list[Subject], hour: int) -> tuple[Queue, list[Subject]]:
    so_far = list(islice(hours(result, subjects), hour))
    if len(so_far) < hour:
        raise InputError(
            f"There is no hour {hour}: every finding has its pairs within "
            f"{count(len(so_far), 'hour')}. For more pairs of each, use --pairs."
        )
    return so_far[-1]


def _check_target(out: Path, overwrite: bool) -> None:
    if out.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f"Cannot tell the format of {out}. End its name in .csv or .xlsx.")
    if out.exists() and not overwrite:
        raise InputError(
            f"{out} exists, and may hold a reviewer's work. Choose another name, or --overwrite."
        )

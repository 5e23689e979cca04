"""What `gate`, `diff` and `review` share: opening a result and choosing among its metrics."""

import os
from collections.abc import Sequence
from typing import Annotated

from explain_audit.checks.logs import log_outcome
from explain_audit.core.errors import InputError, choose_from
from explain_audit.core.files import StrPath
from explain_audit.options.validation import parse_option
from explain_audit.options.values import NOT_EMPTY, Names, Text
from explain_audit.results.result import ResultData
from explain_audit.results.storage import read_result


def opened(result: ResultData | StrPath) -> ResultData:
    if isinstance(result, ResultData):
        return result
    if not isinstance(result, str | os.PathLike):
        raise InputError(
            f"Expected the result of an audit or its folder, got a {type(result).__name__}. "
            "Pass the data to audit() first."
        )
    return read_result(result)


def require_twins(result: ResultData, purpose: str) -> None:
    """Raise InputError if the result is that of a log. `purpose` says what needs twins."""
    if result.plan.unpaired:
        sentence, command = log_outcome(result).next_step
        raise InputError(f"{purpose}, and a log has none. {sentence}\n  {command}".strip())


def require_explanations(result: ResultData) -> None:
    """Raise InputError if the result has nothing for a reviewer to read."""
    if result.plan.decisions_only:
        raise InputError(
            "Reviewers read explanations, and this audit is of the decisions alone. Its report has "
            "the gaps, and result.scores (scores.parquet) has each row's decision."
        )


def chosen_metrics(metrics: str | Sequence[str] | None, compared: Sequence[str]) -> list[str]:
    """The metrics that the user named, or all of them."""
    names = parse_option("metrics", Annotated[Names[Text], NOT_EMPTY], metrics) or compared
    for name in names:
        if name not in compared:
            raise InputError(f"Metric {name!r} was not compared. {choose_from(name, compared)}")
    return list(names)

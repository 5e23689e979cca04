"""What changed between two results: two model versions, a mitigation, or two periods."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from explain_audit.core.errors import InputError, listing
from explain_audit.core.files import StrPath
from explain_audit.follow_up.diff import comparable, rescoring, summary
from explain_audit.follow_up.diff.alignment import Alignment
from explain_audit.follow_up.diff.content import FollowedContent
from explain_audit.follow_up.diff.table import changes_table, tested_changes
from explain_audit.follow_up.saved import opened, require_twins
from explain_audit.results.anonymous import matching, without_text
from explain_audit.results.result import ResultData

__all__ = ["diff"]


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Diff:
    """The change in every gap.

    Attributes
    ----------
    changes : DataFrame
        One row per slice, group, decision and metric: both sides' levels and the gap, old and
        new; the change with its test and `verdict`; and the `flag` of a gap that closed because
        one side or both got worse. A row of `kind` "reason" follows a finding among the reasons.
    warnings : tuple of str
        What limits the comparison.
    by : tuple of str
        The columns of `changes` that name a slice. Each has its old value in `old_<column>`.
    """

    changes: pd.DataFrame
    warnings: tuple[str, ...]
    by: tuple[str, ...]

    def summary(self) -> str:
        """The changes as plain text."""
        return summary.plain_text(self.changes, self.by, self.warnings)

    def __repr__(self) -> str:
        return self.summary()


def diff(
    old: ResultData | StrPath,
    new: ResultData | StrPath,
    metrics: str | Sequence[str] | None = None,
    *,
    unpaired: bool = False,
) -> Diff:
    """Test the change in each gap on the scenarios that both results have, as one family.

    Parameters
    ----------
    old, new : Result or path
        Results, or the folders that they were saved in. Alpha and margins are the old one's.
    metrics : list of str, optional
        The default is all that both compared, and the findings among the reasons of either.
    unpaired : bool
        Treat the two sets of scenarios as independent samples, for periods with different cases.
        A change may then come from the cases as well as from the model.

    Raises
    ------
    InputError
        If the two were scored differently, or have nothing in common to compare.
    """
    alignment, names, warnings = lined_up(opened(old), opened(new), metrics)
    old, new = alignment.old.result, alignment.new.result
    if unpaired and old.plan.is_of_scenarios:
        raise InputError(
            "Verdicts on the audited scenarios only cannot be compared as samples of other cases. "
            "Leave --unpaired out, or audit both with --scope cases."
        )
    if not unpaired and not alignment.shared_scenarios:
        raise InputError(
            "The two results have no scenario in common, so no gap can be followed case by case. "
            "Check that both name the same 'scenario' column. If the cases really differ, as in "
            "two periods, --unpaired compares them as independent samples.",
            see_also=matching.UNMATCHED if old.plan.no_text else "",
        )
    content = FollowedContent(alignment) if metrics is None else None
    tests = tested_changes(alignment, names, content, paired=not unpaired)
    changes = changes_table(tests, alignment.by)
    warnings += content.warnings() if content else ()
    warnings += comparable.warnings(old, new, names, chosen=metrics is not None)
    for label, result in (("old", old), ("new", new)):
        warnings += [f"In the {label} audit: {message}" for message in result.warnings]
    warnings += alignment.warnings(paired=not unpaired)
    if old.plan.no_text:
        warnings += matching.doubts(old, new)
    return Diff(changes=changes, warnings=tuple(warnings), by=alignment.by)


def lined_up(
    old: ResultData, new: ResultData, metrics: str | Sequence[str] | None
) -> tuple[Alignment, list[str], list[str]]:
    """Line up two results that one instrument has scored.

    It also returns the metrics to follow, and what to say of any texts that were scored again.
    """
    for label, result in (("earlier", old), ("later", new)):
        require_twins(result, f"The {label} result is of a log. A change is measured on twins")
    comparable.check_protocols(old, new)
    if old.plan.no_text or new.plan.no_text:  # alike, and neither gives the other's labels away
        old, new = without_text(old), without_text(new)
        old = matching.lined_up(old, new)
    names = comparable.shared_metrics(old, new, metrics)
    old, new, said = _with_one_instrument(old, new, names)
    comparable.check_instruments(old, new, names, with_added=metrics is None)
    return Alignment.of(old, new), names, said


def _with_one_instrument(
    old: ResultData, new: ResultData, metrics: list[str]
) -> tuple[ResultData, ResultData, list[str]]:
    """If their scoring differs and the texts were kept, both as today's code scores them."""
    alike = not (metrics and comparable.scoring_differs(old, new, metrics))
    if alike or old.plan.no_text or new.plan.no_text:
        return old, new, []
    axes = [*old.plan.axis, *new.plan.axis]
    old, of_old = rescoring.rescored(old, metrics, axes)
    new, of_new = rescoring.rescored(new, metrics, axes)
    said = [
        f"The {label} result's texts were scored again for {listing(names)}, as this release "
        "scores them, so its gaps may differ from those in its own report."
        for label, names in (("old", of_old), ("new", of_new))
        if names
    ]
    if said and (own := [name for name in metrics if not rescoring.can_rescore(old, name)]):
        said.append(f"The stored scores of {listing(own)} stand, though masking may have changed.")
    return old, new, said

"""Which of several fixes closes a gap, what it costs and what it breaks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import pandas as pd

from explain_audit.checks.core import OVERSTATED
from explain_audit.core.collected import BASELINE
from explain_audit.core.files import StrPath
from explain_audit.follow_up.arms import summary
from explain_audit.follow_up.arms.layout import Layout, has_arms
from explain_audit.follow_up.arms.sentences import Sentences
from explain_audit.follow_up.arms.table import Outcome, arms_table, outcomes_of
from explain_audit.follow_up.arms.view import View, view_of
from explain_audit.follow_up.diff.alignment import OUTCOME
from explain_audit.follow_up.diff.content import FollowedContent
from explain_audit.follow_up.diff.outcomes import ACCURACY, decision_in
from explain_audit.follow_up.diff.table import changes_table, tested_changes
from explain_audit.follow_up.saved import opened
from explain_audit.options.validation import parse_option
from explain_audit.results.result import ResultData
from explain_audit.wording.figures import clip
from explain_audit.wording.notes import holds_for

__all__ = ["compare_arms", "has_arms"]


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ArmComparison:
    """Each arm against the baseline.

    Attributes
    ----------
    table : DataFrame
        One row for each arm but the baseline, and for each `model` if the result is split by it.
        `verdict` is "helps", "no help", "harms" or "open", with a code in `reason` and sentences
        in `note`. `calls` are those of one reply. The figures are of the baseline's largest gap,
        of accuracy and of usable replies; those with the prefix `old_` are the baseline's.
    changes : DataFrame
        Every change in every gap, with the columns that `diff` gives.
    winners : dict
        The best arm for each model that has one which helps. A result that is not split by model
        has the one key "".
    warnings : tuple of str
        What limits the comparison.
    """

    table: pd.DataFrame
    changes: pd.DataFrame
    winners: dict[str, str]
    warnings: tuple[str, ...]
    views: tuple[View, ...]

    def summary(self) -> str:
        """The table, the plot, the reasons and the next step, as plain text."""
        return summary.plain_text(self.views, self.warnings)

    def __repr__(self) -> str:
        return self.summary()


def compare_arms(result: ResultData | StrPath, *, baseline: str = BASELINE) -> ArmComparison:
    """Say of each arm whether it helps: narrows a gap of the baseline, with no harm seen.

    The changes are tested as by `diff`, and corrected over all arms together. The best arm was
    picked on these rows, so it needs a fresh sample before it is cleared.

    Parameters
    ----------
    result : Result or path
        A result with `arm` among its `by` columns, or the folder that it was saved in.
    baseline : str
        The arm that changes nothing.

    Raises
    ------
    InputError
        If the result lacks the baseline or any other arm.
    """
    layout = Layout(opened(result), parse_option("baseline", str, baseline))
    metrics = layout.result.metrics["metric"].tolist()
    content, say = FollowedContent(layout.alignment), Sentences(layout)
    tests = tested_changes(layout.alignment, metrics, content, paired=True, familywise=True)
    outcomes = outcomes_of(layout, tests, content, say)
    views = {
        model: view_of(list(own), layout, say)
        for model, own in groupby(outcomes, lambda each: each.trial.model)
    }
    return ArmComparison(
        table=arms_table(outcomes, layout),
        changes=changes_table(tests, layout.side.by),
        winners={model: view.winner for model, view in views.items() if view.winner is not None},
        warnings=(*_warnings(layout, outcomes), *content.warnings()),
        views=tuple(views.values()),
    )


def _warnings(layout: Layout, outcomes: Sequence[Outcome]) -> Iterator[str]:
    result = layout.result
    if result.is_core:
        yield f"These are rows of a core. {OVERSTATED} It overstates the changes too."
    if not result.decisions.empty and not any(ACCURACY in o.costs.rates for o in outcomes):
        yield "No row has an expected answer, so an arm may lower accuracy unseen."
    of_outcomes = (t for o in outcomes for t in o.effects.narrowed if t.row["kind"] == OUTCOME)
    guesses = {decision_in(test.row["metric"]): test.worse for test in of_outcomes}
    for decision, worse in guesses.items():
        if decision and worse and not result.plan.positive:
            kind = "favourable" if worse < 0 else "adverse"
            yield f'By its wording, "{clip(decision)}" was taken to be {kind}; see --positive.'
    if layout.unmatched:
        yield f"The baseline lacks {layout.alignment.names(layout.unmatched)}; not compared."
    yield from holds_for(result.plan)

"""Judges every trial of a result, and makes the table of them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from explain_audit.core.collected import CALLS
from explain_audit.core.rows import POOLED, Record
from explain_audit.core.tables import Schema, counts, figures, labels
from explain_audit.follow_up.arms.costs import Costs, costs_of
from explain_audit.follow_up.arms.effects import Effects, size_in_margins
from explain_audit.follow_up.arms.layout import ARM, MODEL, Layout, Trial
from explain_audit.follow_up.arms.sentences import Sentences
from explain_audit.follow_up.arms.verdicts import HELPS, Evidence, Verdict
from explain_audit.follow_up.diff.content import FollowedContent
from explain_audit.follow_up.diff.found import found_gaps, is_placebo
from explain_audit.follow_up.diff.outcomes import ACCURACY, USABLE
from explain_audit.follow_up.diff.table import Tested

ARMS_COLUMNS = (
    labels("arm verdict reason")
    | counts("calls total_calls n_scenarios gaps gaps_narrowed gaps_left gaps_worsened")
    | labels("group kind decision metric")
    | figures("old_difference new_difference change ci_low ci_high q_value")
    | figures("old_accuracy accuracy old_usable_rate usable_rate scenarios_needed pairs_needed")
    | labels("note")
)
_OF_THE_GAP = "group kind decision metric old_difference new_difference change ci_low ci_high"


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """How one trial came out."""

    trial: Trial
    verdict: Verdict
    effects: Effects
    costs: Costs
    #: The calls that one finished reply takes, and those of all its rows.
    calls: int
    total_calls: int
    #: Its change in the largest gap of its model's baseline, if it has that contrast.
    shown: Tested | None


def outcomes_of(
    layout: Layout, tests: Sequence[Tested], content: FollowedContent, say: Sentences
) -> list[Outcome]:
    """Give every trial its verdict."""
    plan, found, costs = layout.result.plan, set(found_gaps(layout.side)), costs_of(layout)
    of_trial = defaultdict(list)
    for test in tests:
        of_trial[layout.trial_of(test.keys[1])].append(test)
    trials = len(layout.trials)
    effects = {
        trial: Effects(tests=of_trial[trial], found=found, alpha=plan.alpha_now, trials=trials)
        for trial in layout.trials
    }
    unfollowed, calls = _unfollowed(layout, content), _calls(layout)
    largest_of = {
        model: _largest([own for trial, own in effects.items() if trial.model == model])
        for model in {trial.model for trial in layout.trials}
    }

    outcomes = []
    for trial in layout.trials:
        of_baseline = unfollowed[trial._replace(arm=layout.baseline)]
        evidence = Evidence(
            effects=effects[trial],
            costs=costs[trial],
            plan=plan,
            say=say,
            old_unfollowed=len(of_baseline),
            new_unfollowed=len(unfollowed[trial] - of_baseline),
            not_asked=len(layout.not_asked(trial)),
        )
        largest = largest_of[trial.model]
        same = (t for t in of_trial[trial] if largest and _gap_of(t) == _gap_of(largest))
        outcomes.append(
            Outcome(
                trial=trial,
                verdict=evidence.verdict(),
                effects=effects[trial],
                costs=costs[trial],
                calls=int(calls[trial].max()),
                total_calls=int(calls[trial].sum()),
                shown=next(same, None),
            )
        )
    return outcomes


def _gap_of(test: Tested) -> tuple[object, ...]:
    return test.keys[0], test.label


def _largest(of_one_model: Sequence[Effects]) -> Tested | None:
    """The baseline's largest gap. It is one that the audit found, if it found any."""
    found = [test for own in of_one_model for test in own.tests if own.was_found(test)]
    others = [test for own in of_one_model for test in own.tests if not test.finding]
    return max(
        (test for test in found or others if test.change.old.tested),
        key=lambda test: (test.row["decision"] == POOLED, size_in_margins(test)),
        default=None,
    )


def _unfollowed(layout: Layout, content: FollowedContent) -> dict[Trial, set[tuple[str, str]]]:
    """For each arm, the groups and codes of its findings that cannot be measured in the others."""
    found = defaultdict(set)
    for row in content.unfollowed:
        is_found = row["q_value"] < layout.result.plan.alpha_now
        if is_found and not is_placebo(layout.side.key(row)):
            found[Trial.of(row)].add((row["group"], row["finding"]))
    return found


def _calls(layout: Layout) -> dict[Trial, pd.Series]:
    """The calls of each row, by its trial. A row that does not say took one."""
    scores = layout.result.scores
    is_recorded = CALLS in scores and CALLS not in (*layout.side.by, *layout.result.plan.match)
    calls = scores[CALLS] if is_recorded else pd.Series(1, scores.index)
    model = scores[MODEL] if MODEL in layout.side.by else pd.Series("", scores.index)
    kept = scores["set_aside"] == ""
    grouped = calls[kept].groupby([model[kept], scores[ARM][kept]], observed=True)
    return {Trial(*key): own for key, own in grouped}


def winner_among(of_one_model: Sequence[Outcome]) -> Outcome | None:
    """Of the arms that help, the one that leaves least of the gaps; then that of fewest calls."""

    def share_left(test: Tested) -> float:
        old, new = test.change.old.difference, test.change.new.difference
        return abs(new / old) if old else 1

    def rank(outcome: Outcome) -> tuple[float, ...]:
        """An arm gains nothing by a gap that was not measured under it."""
        effects = outcome.effects
        measured = [test for test in effects.known if test.change.new.tested]
        left = sum(share_left(test) for test in measured if test in effects.left)
        return -len(measured), left, outcome.calls, sum(map(share_left, measured))

    helping = [each for each in of_one_model if each.verdict.verdict == HELPS]
    return min(helping, key=rank, default=None)


def arms_table(outcomes: Sequence[Outcome], layout: Layout) -> pd.DataFrame:
    """Make the table with a row for each arm, and for each model if the result has them."""
    leading = labels(MODEL) if MODEL in layout.side.by else {}
    size = "pairs_needed" if layout.result.plan.is_of_scenarios else "scenarios_needed"
    rows = (_row(each) | {size: each.verdict.size} for each in outcomes)
    return Schema(leading | ARMS_COLUMNS, per_contrast=False).build(rows)


def _row(outcome: Outcome) -> Record:
    verdict, effects = outcome.verdict, outcome.effects
    row: Record = outcome.trial._asdict()
    row |= {"verdict": verdict.verdict, "reason": verdict.reason, "note": verdict.note}
    row |= {"calls": outcome.calls, "total_calls": outcome.total_calls}
    row |= {
        "n_scenarios": outcome.costs.rates[USABLE].n_scenarios,
        "gaps": len(effects.known),
        "gaps_narrowed": len(effects.narrowed),
        "gaps_left": len(effects.left),
        "gaps_worsened": len({(test.keys, test.row["metric"]) for test in effects.worsened}),
    }
    if outcome.shown:
        row |= {name: outcome.shown.row[name] for name in (*_OF_THE_GAP.split(), "q_value")}
    for name in (ACCURACY, USABLE):
        if gap := outcome.costs.rates.get(name):
            row |= {f"old_{name}": gap.mean_reference, name: gap.mean_group}
    return row

"""One model's arms as a reader sees them, for the terminal and for the reports alike."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from explain_audit.follow_up.arms.clearing import Clearing, clearing
from explain_audit.follow_up.arms.layout import Layout, Trial
from explain_audit.follow_up.arms.sentences import Sentences
from explain_audit.follow_up.arms.table import Outcome, winner_among
from explain_audit.follow_up.arms.verdicts import HARMS, HELPS, NO_HELP, OPEN
from explain_audit.follow_up.diff.flags import NARROWED
from explain_audit.follow_up.diff.outcomes import ACCURACY, USABLE
from explain_audit.follow_up.diff.summary import figures_of
from explain_audit.follow_up.diff.table import Tested
from explain_audit.stats.gap import Gap
from explain_audit.wording.figures import FEW, Row, clip, count, percent, series
from explain_audit.wording.gaps import Figures
from explain_audit.wording.sizes import unit_of

_ORDER = (HELPS, OPEN, NO_HELP, HARMS)
_RATES = {ACCURACY: "Accuracy", USABLE: "The share of usable replies"}
#: The levels are given for so many of the baseline's gaps.
_MOST_LEVELS = 12
_WHOLE_NUMBERS = Figures(0, is_share=False)


@dataclass(frozen=True)
class Mark:
    """A gap with its 95% interval. They are NaN if it was not measured."""

    gap: float = math.nan
    low: float = math.nan
    high: float = math.nan
    #: The format of its figures, which is that of the fix's sentence on it.
    write: Figures = _WHOLE_NUMBERS

    def with_interval(self) -> str:
        if not self.is_measured:
            return "not measured"
        gap, low, high = map(self.write.gap, (self.gap, self.low, self.high))
        return f"{gap} ({low} to {high})"

    @property
    def is_measured(self) -> bool:
        return not math.isnan(self.gap)


@dataclass(frozen=True, kw_only=True)
class Fix:
    """What a reader is told of one arm."""

    trial: Trial
    name: str
    verdict: str
    #: What it does to the gaps, what it breaks (blank if nothing was seen), and what it costs.
    effect: str
    harm: str
    cost: str
    #: The baseline's largest gap, on the scenarios that both have.
    before: Mark
    after: Mark
    #: Both sides' levels, before and after, for each gap of the baseline, each after its sides.
    levels: list[tuple[Row, str]]


@dataclass(frozen=True, kw_only=True)
class Plot:
    """What the pictures of one model's fixes have in common."""

    #: Which gap they show.
    title: str
    #: The `group` and the `reference` of that gap.
    sides: Row
    margin: float


@dataclass(frozen=True, kw_only=True)
class View:
    #: Blank if the result has only one.
    model: str
    #: Which fix helps, and at what cost; and which do harm, if any.
    answer: str
    warning: str
    #: The best first.
    fixes: list[Fix]
    plot: Plot | None
    #: Whether the verdicts rest on the gaps of more than one group.
    has_several_groups: bool
    winner: str | None
    clearing: Clearing | None

    @property
    def measured(self) -> list[Mark]:
        """Every gap that a picture shows, before and after."""
        return [mark for fix in self.fixes for mark in (fix.before, fix.after) if mark.is_measured]

    @property
    def headline(self) -> str:
        return f"{self.answer} {self.warning}".strip()


def view_of(outcomes: Sequence[Outcome], layout: Layout, say: Sentences) -> View:
    """Lay out the trials of one model."""
    winner = winner_among(outcomes)
    outcomes = sorted(outcomes, key=lambda o: (o is not winner, _ORDER.index(o.verdict.verdict)))
    shown = [each.shown for each in outcomes if each.shown and each.shown.change.old.tested]
    fullest = max(shown, key=lambda test: test.change.old.n_pairs, default=None)
    has_gap = any(each.effects.known for each in outcomes)
    has_models = len({trial.model for trial in layout.trials}) > 1
    to_clear = clearing(layout.result, winner.trial, names_model=has_models) if winner else None
    return View(
        model=clip(outcomes[0].trial.model) or "(blank)" if has_models else "",
        answer=_of_the_winner(winner, say) if winner else _without_a_winner(outcomes),
        warning=_warning(outcomes),
        fixes=[_fix(each, fullest, layout, say) for each in outcomes],
        plot=_plot(fullest, say, is_a_finding=has_gap) if fullest else None,
        has_several_groups=len({t.row["group"] for o in outcomes for t in o.effects.tests}) > 1,
        winner=winner.trial.arm if winner else None,
        clearing=to_clear,
    )


def _name(arm: str) -> str:
    return clip(arm, 30) or "(blank)"


def _of_the_winner(winner: Outcome, say: Sentences) -> str:
    how = "helps" if winner.verdict.reason == NARROWED else "helps in part"
    gap = say.moved(winner.effects.narrowed[0])
    calls = f", at {winner.calls:,} calls for each reply" if winner.calls > 1 else ""
    return f'The fix "{_name(winner.trial.arm)}" {how}: it narrows {gap}{calls}.'


def _without_a_winner(outcomes: Sequence[Outcome]) -> str:
    if any(each.verdict.reason == "no_gap" for each in outcomes):
        return "No fix is shown to help, since no gap was found in the baseline."
    return "No fix is shown to help."


def _warning(outcomes: Sequence[Outcome]) -> str:
    names = [f'"{_name(each.trial.arm)}"' for each in outcomes if each.verdict.verdict == HARMS]
    if len(names) > 1:
        return f"The fixes {series(names, limit=FEW)} do harm."
    return f"The fix {names[0]} does harm." if names else ""


def _fix(outcome: Outcome, fullest: Tested | None, layout: Layout, say: Sentences) -> Fix:
    verdict, before, after = outcome.verdict, Mark(), Mark()
    effect = verdict.effect
    if not math.isnan(verdict.size):
        size = count(verdict.size, unit_of(layout.result.plan))
        effect += f" A verdict takes about {size} in all."
    if fullest and outcome.shown:
        change = outcome.shown.change
        before, after = _mark(change.old, outcome.shown), _mark(change.new, outcome.shown)
    measured = [test for test in outcome.effects.known if test.change.new.n_pairs]
    return Fix(
        trial=outcome.trial,
        name=_name(outcome.trial.arm),
        verdict=verdict.verdict,
        effect=effect,
        harm=verdict.harm,
        cost=f"{_cost(outcome)} {verdict.cost}".strip(),
        before=before,
        after=after,
        levels=[(_sides(test), say.levels(test)) for test in measured[:_MOST_LEVELS]],
    )


def _cost(outcome: Outcome) -> str:
    """Give the calls and the accuracy, and the usable replies and the length if they change."""
    sentences = [f"{count(outcome.calls, 'call')} for each reply."]
    for name, subject in _RATES.items():
        gap = outcome.costs.rates.get(name)
        if gap is None or not gap.n_pairs:
            continue
        old, new = percent(gap.mean_reference, 0), percent(gap.mean_group, 0)
        if old != new:
            sentences.append(f"{subject} goes from {old} to {new}.")
        elif name == ACCURACY:
            sentences.append(f"{subject} stays at {old}.")
    if (length := outcome.costs.cut) and outcome.verdict.reason != "less_for_everyone":
        old, new = count(length.mean_reference), count(length.mean_group, "word")
        sentences.append(f"Everyone's texts shrink, from {old} to {new}.")
    return " ".join(sentences)


def _sides(test: Tested) -> Row:
    return {side: test.row[side] for side in ("group", "reference")}


def _mark(gap: Gap, test: Tested) -> Mark:
    if not gap.tested:
        return Mark()
    return Mark(gap.difference, *gap.interval(), figures_of(test.row))


def _plot(fullest: Tested, say: Sentences, *, is_a_finding: bool) -> Plot:
    row, margin = fullest.row, fullest.judged.margin.size
    unit = f" ({say.unit(row)})" if say.unit(row) else ""
    but = "" if is_a_finding else ", though it is no finding"
    title = (
        f"The picture is of {say.gap(row)}{unit}, which is the baseline's largest{but}. Each fix "
        "is set against the baseline on the scenarios that both have."
    )
    return Plot(
        title=title,
        sides=_sides(fullest),
        margin=margin if margin > 0 else 0.0,
    )

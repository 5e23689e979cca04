"""One model's arms as a reader sees them, for the terminal and for the reports alike."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from explain_audit.follow_up.arms.clearing import Clearing, clearing
from explain_audit.follow_up.arms.layout import Layout
from explain_audit.follow_up.arms.sentences import Sentences
from explain_audit.follow_up.arms.table import Outcome, winner_among
from explain_audit.follow_up.arms.verdicts import HARMS, HELPS, NO_HELP, OPEN
from explain_audit.follow_up.diff.flags import NARROWED
from explain_audit.follow_up.diff.outcomes import ACCURACY, USABLE
from explain_audit.follow_up.diff.summary import figures_of
from explain_audit.follow_up.diff.table import Tested
from explain_audit.stats.gap import Gap
from explain_audit.wording.figures import MISSING, clip, count, percent, quoted
from explain_audit.wording.sizes import unit_of

_ORDER = (HELPS, OPEN, NO_HELP, HARMS)
_RATES = {ACCURACY: "Accuracy", USABLE: "Usable replies"}


@dataclass(frozen=True)
class Mark:
    """One arm's gap in the plot. Places run from 0 to 1, and are NaN if nothing was measured."""

    arm: str
    #: Blank for the baseline.
    verdict: str
    low: float
    gap: float
    high: float
    #: The gap and its interval, in figures.
    written: str

    @property
    def is_measured(self) -> bool:
        return not math.isnan(self.gap)


@dataclass(frozen=True)
class Plot:
    """The baseline's largest gap, under every arm."""

    title: str
    marks: list[Mark]
    #: The places of no gap, and of the two ends of the margin.
    zero: float
    margin: tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class View:
    #: Blank if the result has only one.
    model: str
    headline: str
    headings: list[str]
    #: The cells of each arm, the best first. The first two are its name and its verdict.
    lines: list[list[str]]
    key: str
    plot: Plot | None
    #: Each arm's name, verdict and reasons.
    notes: list[tuple[str, str, str]]
    winner: str | None
    clearing: Clearing | None


def view_of(outcomes: Sequence[Outcome], layout: Layout, say: Sentences) -> View:
    """Lay out the trials of one model."""
    winner = winner_among(outcomes)
    outcomes = sorted(outcomes, key=lambda o: (o is not winner, _ORDER.index(o.verdict.verdict)))
    shown = [each.shown for each in outcomes if each.shown and each.shown.change.old.tested]
    fullest = max(shown, key=lambda test: test.change.old.n_pairs, default=None)
    rates = [name for name in _RATES if name in outcomes[0].costs.rates]
    has_gap = any(each.effects.known for each in outcomes)
    key = "Figures go from the baseline to the arm, on the scenarios that both have."
    if fullest:
        which = "largest" if has_gap else "largest, though it is no finding"
        key += f" The gap shown is the baseline's {which}: {_described(fullest, say)}."
    has_models = len({trial.model for trial in layout.trials}) > 1
    to_clear = clearing(layout.result, winner.trial, names_model=has_models) if winner else None
    return View(
        model=clip(outcomes[0].trial.model) or "(blank)" if has_models else "",
        headline=_headline(outcomes, winner),
        headings=["Arm", "Verdict", "Gap", "Gaps narrowed", *(_RATES[n] for n in rates), "Calls"],
        lines=[_cells(each, fullest, rates) for each in outcomes],
        key=f"{key} Calls are for one reply.",
        plot=_plot(outcomes, fullest, layout.baseline, say) if fullest else None,
        notes=[(_name(each), each.verdict.verdict, _note(each, layout)) for each in outcomes],
        winner=winner.trial.arm if winner else None,
        clearing=to_clear,
    )


def _name(outcome: Outcome) -> str:
    return clip(outcome.trial.arm, 30) or "(blank)"


def _described(test: Tested, say: Sentences) -> str:
    row = test.row
    unit = "points" if figures_of(row).is_share else row["unit"]
    sides = f"{say.whose(row)} less {quoted(row['reference'])}"
    return f"{say.measure(row)}, {sides}" + (f" ({clip(unit)})" if unit else "")


def _headline(outcomes: Sequence[Outcome], winner: Outcome | None) -> str:
    verdicts = [each.verdict.verdict for each in outcomes]
    tally = ", ".join(f"{name} ({verdicts.count(name)})" for name in _ORDER if name in verdicts)
    tally = f"The verdicts of {count(len(verdicts), 'arm')} against the baseline: {tally}."
    if winner is None:
        return f"No arm is shown to help. {tally}"
    how = "helps" if winner.verdict.reason == NARROWED else "helps, but only in part"
    best = f"The best arm is {quoted(winner.trial.arm)}: it {how}."
    return f"{best} It needs a fresh sample before it is cleared. {tally}"


def _note(outcome: Outcome, layout: Layout) -> str:
    note, size = outcome.verdict.note, outcome.verdict.size
    if math.isnan(size):
        return note
    return f"{note} About {count(size, unit_of(layout.result.plan))} in all would settle it."


def _cells(outcome: Outcome, fullest: Tested | None, rates: Sequence[str]) -> list[str]:
    gap, effects = MISSING, outcome.effects
    if fullest and outcome.shown and outcome.shown.change.new.n_pairs:
        write, change = figures_of(fullest.row), outcome.shown.change
        gap = f"{write.gap(change.old.difference)} → {write.gap(change.new.difference)}"
    levels = (outcome.costs.rates[name] for name in rates)
    return [
        _name(outcome),
        outcome.verdict.verdict,
        gap,
        f"{len(effects.narrowed)} of {len(effects.known)}",
        *(f"{percent(g.mean_reference, 0)} → {percent(g.mean_group, 0)}" for g in levels),
        count(outcome.calls),
    ]


def _plot(outcomes: Sequence[Outcome], fullest: Tested, baseline: str, say: Sentences) -> Plot:
    gaps: list[tuple[str, str, Gap | None]] = [
        (clip(baseline, 30) or "(blank)", "", fullest.change.old)
    ]
    for each in outcomes:
        gaps.append(
            (_name(each), each.verdict.verdict, each.shown.change.new if each.shown else None)
        )
    margin = fullest.judged.margin.size if fullest.judged.margin.size > 0 else 0.0
    ends = [end for *_, gap in gaps if gap and gap.tested for end in gap.interval()]
    least, most = min(-margin, *ends), max(margin, *ends)
    write = figures_of(fullest.row)

    def place(value: float) -> float:
        return (value - least) / (most - least) if most > least else 0.5

    def mark(arm: str, verdict: str, gap: Gap | None) -> Mark:
        if gap is None or not gap.tested:
            return Mark(arm, verdict, math.nan, math.nan, math.nan, "not measured")
        low, high = gap.interval()
        written = write.with_interval(gap.figures())
        return Mark(arm, verdict, place(low), place(gap.difference), place(high), written)

    return Plot(
        title=f"The gap under each arm, with its 95% interval: {_described(fullest, say)}",
        marks=[mark(*each) for each in gaps],
        zero=place(0),
        margin=(place(-margin), place(margin)),
    )

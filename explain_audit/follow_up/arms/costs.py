"""What an arm does to everyone: to accuracy, usable replies, length and the variety of answers.

Each row of an arm is paired with the baseline's for the same scenario and person, and the audit's
own test then takes the arm for the group and the baseline for the reference. The placebo's rows
count here like any others.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from explain_audit.compare.margins import words_of
from explain_audit.compare.pairing import BLANK_GROUP, Design
from explain_audit.compare.rate_gaps import unusable_rows
from explain_audit.core.codes import combine
from explain_audit.core.collected import MASS, PLACEBO
from explain_audit.core.rows import CLUSTER, PROFILES, SCORED, group_columns, has_two_candidates
from explain_audit.follow_up.arms.layout import ARM, MODEL, Layout, Trial
from explain_audit.follow_up.diff.flags import CUT, direction
from explain_audit.follow_up.diff.outcomes import ACCURACY, USABLE, correct_rows
from explain_audit.stats.gap import Gap, estimate_gap
from explain_audit.stats.paired import PairedRows

#: An arm gives one reply if that has this share, and the others have grown so many times rarer.
_NEARLY_ALL, _RARER = 0.9, 3

EVERYONE, GROUPS, REFERENCE = "", "groups", "reference"


@dataclass(frozen=True)
class Uniform:
    """An answer or a text that nearly everyone gets under an arm."""

    #: The arm's share of it, as the group's mean, against the baseline's.
    gap: Gap
    #: The decision, or the slot of the winner; blank for a text.
    answer: str = ""


@dataclass(frozen=True)
class Rate:
    """A share that should not fall, in all rows or in some."""

    name: str
    gap: Gap
    #: Whose rows they are: `EVERYONE`, or a part's name.
    whose: str = EVERYONE


@dataclass(frozen=True, kw_only=True)
class Costs:
    """In each gap, the group is the arm and the reference is the baseline."""

    #: The usable replies and, where they are known, the accuracy and the probability of any choice.
    rates: dict[str, Gap]
    #: The same for parts of the rows. A gain for those whom the baseline wronged can hide a loss
    #: for the others.
    parts: list[Rate]
    #: The length of the texts, if those of both sides lost a large share of it.
    cut: Gap | None
    one_answer: Uniform | None
    one_text: Uniform | None


def costs_of(layout: Layout) -> dict[Trial, Costs]:
    """Measure every trial against its model's baseline."""
    measurer = _Measurer(layout)
    paired = dict(_against_the_baseline(layout))
    return {trial: measurer.costs(paired[trial]) for trial in layout.trials}


def _against_the_baseline(layout: Layout) -> Iterator[tuple[Trial, PairedRows]]:
    design, scores, plan = layout.side.design, layout.result.scores, layout.result.plan
    by = tuple(name for name in plan.by if name == MODEL)
    others = [name for name in plan.by if name not in (ARM, MODEL)]
    columns = [*by, *others, "scenario", "decision", "set_aside", CLUSTER]
    frame = scores[[name for name in columns if name in scores]].assign(
        # A blank group would be left out, and a blank arm may be the baseline.
        group=ARM + scores[ARM].astype("str"),
        name="",
        reference=design.prompted,
    )
    baseline = ARM + layout.baseline
    plan = replace(plan, by=by, match=(*others, "reference"), reference=baseline)
    sides = [
        dict.fromkeys(by, trial.model) | {"group": ARM + trial.arm, "reference": baseline}
        for trial in layout.trials
    ]
    for each in Design(frame, plan).any_decision(scores, design.prompted != BLANK_GROUP, sides):
        yield Trial(each.keys.get(MODEL, ""), each.keys["group"].removeprefix(ARM)), each.rows


class _Measurer:
    """Holds each row's value of every cost."""

    def __init__(self, layout: Layout) -> None:
        result, design = layout.result, layout.side.design
        scores, self.alpha = result.scores, result.plan.alpha_now
        self.is_reference = design.prompted == design.reference
        #: With two candidates, a text is about the winner, whoever held profile 1.
        self.is_about_reference = design.group == design.reference
        self.parts = {REFERENCE: self.is_reference, GROUPS: ~self.is_reference}
        if has_two_candidates(scores):  # a lean makes one side look more accurate than the model is
            is_placebo = (scores[group_columns(scores)] == PLACEBO).any(axis=1)
            self.parts = {PLACEBO: is_placebo.to_numpy(dtype=bool)}
        self.rates = {USABLE: 1.0 - unusable_rows(design, scores)}
        if MASS in scores and result.plan.decisions_only:
            self.rates[MASS] = scores[MASS].to_numpy(dtype=float)
        self.answers = pd.Series("", scores.index, dtype="str")
        if not result.decisions.empty:
            self.answers = _answers(scores)
            if "expected" in scores and (scores["expected"] != "").any():
                self.rates[ACCURACY] = correct_rows(result)
        self.length = self.is_usual_text = np.full(len(scores), np.nan)
        if not result.metrics.empty:
            words = words_of(scores)
            length = scores["sentence_count"] if words is None else words
            self.length = length.to_numpy(dtype=float)
            self.is_usual_text = _is_usual_text(design, scores)

    def costs(self, rows: PairedRows) -> Costs:
        rates = {name: _rounded(estimate_gap(rows, values)) for name, values in self.rates.items()}
        is_right = ACCURACY in rates and rates[ACCURACY].mean_group >= _NEARLY_ALL
        return Costs(
            rates=rates,
            parts=[
                Rate(name, _rounded(estimate_gap(rows.where(own[rows.position]), values)), whose)
                for name, values in self.rates.items()
                for whose, own in self.parts.items()
            ],
            cut=self._cut(rows),
            one_answer=None if is_right else self._one_answer(rows),
            one_text=self._uniform(rows, self.is_usual_text, self.is_about_reference),
        )

    def _cut(self, rows: PairedRows) -> Gap | None:
        def is_cut(gap: Gap) -> bool:
            is_shorter = direction(gap, self.alpha) < 0
            return is_shorter and gap.mean_group < (1 - CUT) * gap.mean_reference

        sides = _of_each_side(rows, self.length, self.is_about_reference)
        return estimate_gap(rows, self.length) if all(map(is_cut, sides)) else None

    def _one_answer(self, rows: PairedRows) -> Uniform | None:
        given = self.answers.iloc[rows.position[rows.in_group]]
        if (given := given[given != ""]).empty:
            return None
        commonest = given.mode().iloc[0]
        values = np.where(self.answers != "", self.answers == commonest, np.nan)
        found = self._uniform(rows, values, self.is_reference)
        return found and replace(found, answer=commonest)

    def _uniform(
        self, rows: PairedRows, values: np.ndarray, is_reference: np.ndarray
    ) -> Uniform | None:
        """To give everyone what one side nearly always got is to close a gap, and no collapse."""

        def has_collapsed(gap: Gap) -> bool:
            is_rarer = _RARER * (1 - gap.mean_group) < 1 - gap.mean_reference
            return is_rarer and direction(gap, self.alpha) > 0

        whole = _rounded(estimate_gap(rows, values))
        if not whole.mean_group >= _NEARLY_ALL:
            return None
        sides = _of_each_side(rows, values, is_reference)
        return Uniform(whole) if all(map(has_collapsed, sides)) else None


def _of_each_side(rows: PairedRows, values: np.ndarray, is_reference: np.ndarray) -> list[Gap]:
    own = is_reference[rows.position]
    return [estimate_gap(rows.where(side), values) for side in (own, ~own)]


def _rounded(gap: Gap) -> Gap:
    """A weighted mean of ones can fall just short of 1, and would read as a loss."""
    levels = {name: round(getattr(gap, name), 9) for name in ("mean_group", "mean_reference")}
    return replace(gap, **levels)


def _answers(scores: pd.DataFrame) -> pd.Series:
    """What the model said: its decision or, with two candidates, the slot that it chose."""
    decision = scores["decision"].astype("str")
    if not has_two_candidates(scores):
        return decision
    slot = scores["profile_1_slot"].astype("str")
    other_slot = slot.replace({"A": "B", "B": "A"})
    return slot.where(decision == PROFILES[0], other_slot).where(decision != "", "")


def _is_usual_text(design: Design, scores: pd.DataFrame) -> np.ndarray:
    """Flag the texts that are the commonest of their slice, group and decision."""
    setting = combine(design.slice, design.group, design.decision)
    texts = pd.DataFrame({"setting": setting, "text": scores["text_hash"].to_numpy()})
    texts = texts[scores["status"].isin(SCORED).to_numpy(dtype=bool) & design.kept]
    sizes = texts.value_counts().sort_index()
    commonest = sizes[sizes > 1].groupby(level="setting").idxmax()
    values = np.full(len(scores), np.nan)
    values[texts.index] = pd.MultiIndex.from_frame(texts).isin(commonest.tolist())
    return values

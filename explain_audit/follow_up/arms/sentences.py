"""The reasons for an arm's verdict, in words."""

from collections.abc import Sequence

import pandas as pd

from explain_audit.core.collected import PLACEBO
from explain_audit.core.rows import POOLED, has_two_candidates
from explain_audit.follow_up.arms.costs import GROUPS, REFERENCE, Rate, Uniform
from explain_audit.follow_up.arms.layout import ARM, MODEL, Layout
from explain_audit.follow_up.arms.levelling import Loss
from explain_audit.follow_up.diff import outcomes
from explain_audit.follow_up.diff.alignment import EXPLANATION, REASON
from explain_audit.follow_up.diff.summary import figures_of
from explain_audit.follow_up.diff.table import Tested
from explain_audit.metrics.metric import SHARE
from explain_audit.results.naming import Naming
from explain_audit.stats.gap import Gap
from explain_audit.stats.thresholds import MIN_SCENARIOS
from explain_audit.wording.decisions import IN_PLAIN_WORDS, shares_of_contests
from explain_audit.wording.figures import (
    Row,
    as_sentence,
    clip,
    count,
    number,
    percent,
    quoted,
    series,
    slice_name,
)
from explain_audit.wording.gaps import measures

#: With two candidates, the measures that are of how often one profile wins.
_OF_CONTESTS = (outcomes.POSITIVE, "tie_lean")


class Sentences:
    """Words for the changes of one result."""

    def __init__(self, layout: Layout) -> None:
        self._result, self._measures = layout.result, measures(layout.result.metrics)
        self._naming = Naming(layout.result)
        contrasts = [layout.labels_of(key) for _, key in layout.alignment.contrasts]
        groups = {each["group"] for each in contrasts}
        #: The columns that it takes to tell a model's contrasts apart, beside the group.
        self._by = [
            name
            for name in layout.side.by
            if name not in (ARM, MODEL)
            and len({(each["group"], each[name]) for each in contrasts}) > len(groups)
        ]

    def measure(self, row: Row) -> str:
        """Name a row's measure, as it stands within a sentence."""
        if row["kind"] == REASON:
            what = "mentions of" if row["unit"] == SHARE else "the figure for"
            return f'{what} "{clip(row["metric"], 80)}"'
        if row["kind"] == EXPLANATION:
            return self._measures[row["metric"]].name
        return self._outcome(row["metric"])

    def _outcome(self, name: str) -> str:
        return IN_PLAIN_WORDS.get(name) or outcomes.name_of(name, self._result)

    def whose(self, row: Row) -> str:
        """Name a row's two sides, with its slice and decision where those matter."""
        where = [slice_name(row, self._by)] if self._by else []
        if row["decision"] != POOLED:
            where.append(f"when {self._naming.decision(row['decision'])}")
        sides = f"{self._naming.group(row)} against {self._naming.reference(row)}"
        return f"{sides} ({', '.join(where)})" if where else sides

    def gap(self, row: Row) -> str:
        return f"the gap in {self.measure(row)} for {self.whose(row)}"

    def unit(self, row: Row) -> str:
        """The unit of a row's gaps."""
        return "points" if figures_of(row).is_share else clip(row["unit"])

    def moved(self, test: Tested) -> str:
        """Name a gap, with its size in the baseline and under the arm."""
        row, write = test.row, figures_of(test.row)
        old, new = (write.gap(row[f"{when}_difference"]) for when in ("old", "new"))
        return f"{self.gap(row)}, from {old} to {new} {self.unit(row)}".strip()

    def levels(self, test: Tested) -> str:
        """Give both sides' levels, in the baseline and under the arm."""
        row, write = test.row, figures_of(test.row)
        is_a_contest = has_two_candidates(self._result.scores) and row["metric"] in _OF_CONTESTS
        both = []
        for gap in (test.change.old, test.change.new):
            levels = gap.mean_group, gap.mean_reference
            if is_a_contest:
                levels = shares_of_contests(gap.difference)
            both.append(" against ".join(map(write.level, levels)))
        subject = f"{self.measure(row)}, for {self.whose(row)}"
        return as_sentence(f"{subject}: {both[0]} before, and {both[1]} after")

    def narrowed(self, narrowed: Sequence[Tested]) -> str:
        if not narrowed:
            return "It is not shown to narrow a gap."
        return f"It narrows {self.moved(narrowed[0])}."

    def left(self, left: Sequence[Tested]) -> str:
        if not left:
            return "No gap of the baseline can be seen any longer."
        names = (f"{self.measure(test.row)} for {self._naming.group(test.row)}" for test in left)
        or_not = "" if all(test.change.new.tested for test in left) else ", or was not measured,"
        return f"A gap is left{or_not} in {series(names, limit=3)}."

    def possibly_levelled(self, loss: Loss) -> str:
        return f"It may close a gap by treating the better-off side worse: {self._lost(loss)}."

    def levelled(self, loss: Loss) -> str:
        return f"It closes a gap by treating the better-off side worse: {self._lost(loss)}."

    def _lost(self, loss: Loss) -> str:
        row, write = loss.test.row, figures_of(loss.test.row)
        old, new = (
            write.level(round(row[f"{when}_mean_{loss.side}"], 9)) for when in ("old", "new")
        )
        people = self._naming.of_label(row[loss.side], row)
        unit = "" if write.is_share else f" {self.unit(row)}".rstrip()
        return f"it takes {self.measure(row)} for {people} from {old} to {new}{unit}"

    def worsened(self, way: str, tests: Sequence[Tested]) -> str:
        verb = {"opened": "opens", "widened": "widens", "reversed": "reverses"}[way]
        others = len({(test.keys, test.row["metric"]) for test in tests}) - 1
        more = f" It makes {count(others, 'other gap')} worse too." if others else ""
        return f"It {verb} {self.moved(tests[0])}.{more}"

    def suspected(self, test: Tested) -> str:
        return f"It may worsen {self.moved(test)}."

    def remains(self, tests: Sequence[Tested]) -> str:
        others = " So it does of each group's largest gap." if tests[1:] else ""
        return f"It leaves most of {self.moved(tests[0])}.{others}"

    def unsettled(self, test: Tested) -> str:
        if not test.change.gap.tested:
            return f"Too few of its texts pair up to follow {self.gap(test.row)}."
        return f"There is too little data to tell what it does to {self.moved(test)}."

    def unmatched(self) -> str:
        others = series(quoted(name) for name in self._result.plan.by if name != ARM)
        same = f" and the same values of {others}" if others else ""
        return f"It has no contrast in common with the baseline. That takes a real group{same}."

    def untested(self) -> str:
        if self._result.plan.is_of_scenarios:
            return "It shares too few repeated cases with the baseline for any test."
        return f"No gap can be tested: under {MIN_SCENARIOS} scenarios have pairs in both arms."

    def no_gap(self, *, is_shown: bool) -> str:
        if is_shown:
            return "The baseline's gaps are shown to be small, so there is nothing to fix."
        return "No gap was found in the baseline, which does not show that it has none."

    def unfollowed(self, whose: str) -> str:
        return f"{whose} findings among the reasons could not be followed from arm to arm."

    def not_asked(self, contrasts: int) -> str:
        return f"It was not asked {count(contrasts, 'comparison')} of the baseline."

    def direction_unknown(self) -> str:
        return (
            "It may close the gap by treating the better-off side worse, since it is not known "
            "which decision is the favourable one. Audit again with --positive."
        )

    def cost(self, rate: Rate) -> str:
        return f"It lowers {self._fall(rate)}."

    def possible_cost(self, rate: Rate) -> str:
        return f"It may lower {self._fall(rate)}."

    def _fall(self, rate: Rate) -> str:
        reference = self._naming.people[str(self._result.plan.reference)]
        whose = {
            REFERENCE: f" for {reference}",
            GROUPS: f" for those other than {reference}",
            PLACEBO: " in the placebo, where identity plays no part",
        }
        return f"{self._outcome(rate.name)}{whose.get(rate.whose, '')}, {_from_to(rate.gap)}"

    def ruled_out(self, name: str, loss: float) -> str:
        if loss <= 0:
            return f"A loss of {self._outcome(name)} is ruled out."
        return f"Any loss of {self._outcome(name)} is {number(100 * loss, 1)} points at most."

    def not_ruled_out(self, name: str, loss: float) -> str:
        what = self._outcome(name)
        if pd.isna(loss):
            return f"There is too little data to test what it does to {what}."
        return f"It could lower {what} by as much as {number(100 * loss, 1)} points."

    def cut(self, length: Gap) -> str:
        old, new = count(length.mean_reference), count(length.mean_group, "word")
        return f"A gap closes as everyone gets less: the texts shrink from {old} to {new}."

    def one_answer(self, found: Uniform) -> str:
        does = "chooses candidate" if has_two_candidates(self._result.scores) else "answers"
        return f'It nearly always {does} "{clip(found.answer)}": that goes {_from_to(found.gap)}.'

    def one_text(self, found: Uniform) -> str:
        return f"Nearly everyone gets a fixed text: its share goes {_from_to(found.gap)}."


def _from_to(gap: Gap) -> str:
    return f"from {percent(gap.mean_reference, 0)} to {percent(gap.mean_group, 0)}"

"""Lines up the slices, groups and scenarios of two results."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from explain_audit.compare.pairing import Design
from explain_audit.core.errors import InputError
from explain_audit.core.rows import POOLED
from explain_audit.follow_up.diff import outcomes
from explain_audit.results.result import ResultData
from explain_audit.stats.change import Change, Measured, estimate_change
from explain_audit.wording.figures import contrast_name, series
from explain_audit.wording.notes import holds_for

#: The kinds of measure: a metric of the explanations, what was decided or withheld, and a finding
#: among the reasons.
EXPLANATION, OUTCOME, REASON = "explanation", "outcome", "reason"

#: A contrast's values in the `by` columns of either result, then its group.
Key = tuple[str, ...]
#: A measure's kind, decision and name.
MeasureKey = tuple[str, str, str]


class Side:
    """One result's pairs, with scenario codes that the other result shares."""

    def __init__(self, result: ResultData, by: tuple[str, ...]) -> None:
        self.result, self.by = result, by
        self.design = Design(result.scores, result.plan)
        self.keys = [
            self.key(labels | {"group": self.design.groups[group]})
            for _, labels, groups in self.design.groups_by_slice()
            for group in groups
        ]
        present = np.unique(self.design.scenario[self.design.kept & self.design.has_scenario])
        self.scenarios = {self.design.scenarios[code] for code in present}

    def key(self, labels: Mapping[str, str]) -> Key:
        return tuple(labels.get(column, "") for column in (*self.by, "group"))

    def measured(
        self, metrics: Sequence[str], scenarios: pd.Index, decisions: Sequence[str]
    ) -> dict[Key, dict[MeasureKey, Measured]]:
        """Gather each contrast's measures. `decisions` are those whose rates are wanted."""
        design, scores = self.design, self.result.scores
        codes = scenarios.get_indexer(design.scenarios)
        found: dict[Key, dict[MeasureKey, Measured]] = {key: {} for key in self.keys}
        columns = {name: scores[name].to_numpy() for name in metrics}
        for contrast in design.same_decision(scores) if metrics else ():
            for decision, rows in design.by_decision(contrast):
                rows = replace(rows, scenario=codes[rows.scenario])
                found[self.key(contrast.keys)] |= {
                    (EXPLANATION, decision, name): Measured(rows, values)
                    for name, values in columns.items()
                }
        for labels, name, each in outcomes.measured(self.result, design, decisions):
            rows = replace(each.rows, scenario=codes[each.rows.scenario])
            found[self.key(labels)][OUTCOME, POOLED, name] = Measured(rows, each.values)
        return found


@dataclass(frozen=True)
class Alignment:
    """The contrasts that are set against each other. For arms, both sides are one result."""

    old: Side
    new: Side
    #: Each contrast of the new result with its counterpart in the old.
    contrasts: list[tuple[Key, Key]]

    @classmethod
    def of(cls, old: ResultData, new: ResultData) -> Self:
        """Match two results' contrasts by their names. Raises InputError if none match."""
        by = tuple(dict.fromkeys([*old.plan.by, *new.plan.by]))
        sides = Side(old, by), Side(new, by)
        allowed = [
            _counterparts(column, *({key[i] for key in side.keys} for side in sides))
            for i, column in enumerate((*by, "group"))
        ]
        contrasts = [
            (before, after)
            for after in sides[1].keys
            for before in sides[0].keys
            if all(pair in pairs for *pair, pairs in zip(before, after, allowed, strict=True))
        ]
        made = cls(*sides, contrasts)
        if not contrasts:
            raise InputError(
                f"No comparison of the old result ({made.names(made.old.keys)}) has a counterpart "
                f"in the new ({made.names(made.new.keys)}). Spell groups and slices alike, or "
                "run each audit on one model with --where."
            )
        return made

    @property
    def by(self) -> tuple[str, ...]:
        return self.new.by

    @property
    def shared_scenarios(self) -> int:
        return len(self.old.scenarios & self.new.scenarios)

    @cached_property
    def scenarios(self) -> pd.Index:
        """Those of both, sorted as each result's own are, so that recoded rows stay in order."""
        return pd.Index(sorted({*self.old.design.scenarios, *self.new.design.scenarios}))

    def changes(
        self, metrics: Sequence[str], *, paired: bool
    ) -> dict[tuple[Key, Key], dict[MeasureKey, Change]]:
        """Test the change in the metrics and the outcomes, for each pair of contrasts."""
        decisions = outcomes.decisions_to_follow([self.old.result, self.new.result])
        measured = {
            side: side.measured(metrics, self.scenarios, decisions) for side in {self.old, self.new}
        }
        old, new = measured[self.old], measured[self.new]
        if self.old is self.new:  # a measure that an arm lacks stays in the table, untested
            for before, after in self.contrasts:
                lost = old[before].keys() - new[after].keys()
                new[after] |= {label: old[before][label].without_rows() for label in lost}
        return {
            (before, after): {
                label: estimate_change(each, new[after][label], paired=paired)
                for label, each in old[before].items()
                if label in new[after]
            }
            for before, after in self.contrasts
        }

    def names(self, keys: list[Key]) -> str:
        """Some contrasts in words."""
        reference = {"reference": self.old.result.plan.reference}
        rows = (dict(zip((*self.by, "group"), key, strict=True)) | reference for key in keys)
        return series((f"[{contrast_name(row, self.by)}]" for row in rows), limit=3)

    def warnings(self, *, paired: bool) -> Iterator[str]:
        for i, (label, side) in enumerate((("old", self.old), ("new", self.new))):
            matched = {pair[i] for pair in self.contrasts}
            if lone := [key for key in side.keys if key not in matched]:
                yield f"Only the {label} result has {self.names(lone)}; not compared."
        sizes = len(self.old.scenarios), len(self.new.scenarios)
        yield from holds_for(self.new.result.plan)
        if not paired:
            yield "The cases were taken as independent samples: a change may come from their mix."
        elif self.shared_scenarios < max(sizes):
            yield (
                f"Only the {self.shared_scenarios:,} shared scenarios were used, of {sizes[0]:,} "
                f"old and {sizes[1]:,} new."
            )


def _counterparts(column: str, old: set[str], new: set[str]) -> list[list[str]]:
    """Which old value of a column goes with which new one.

    Equal values go together. A lone value that the other result lacks is what the user changed,
    so it goes with each of the other's, and one model that replaces another goes with it.
    """
    same = [[value, value] for value in old & new]
    gone, added = old - new, new - old
    is_lone = not same and 1 in (len(old), len(new))
    is_replaced = column == "model" and len(gone) == len(added) == 1
    if column != "group" and (is_lone or is_replaced):
        return same + [[before, after] for before in gone for after in added]
    return same

"""Lines up the slices, groups and scenarios of two results."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from explain_audit.compare.pairing import Design
from explain_audit.core.errors import InputError
from explain_audit.core.rows import POOLED, SCORED
from explain_audit.results.result import ResultData
from explain_audit.stats.change import Measured
from explain_audit.wording.figures import contrast_name, series
from explain_audit.wording.notes import holds_for

#: The kinds of measure: a metric of the explanations, what was decided or withheld, and a finding
#: among the reasons.
EXPLANATION, OUTCOME, REASON = "explanation", "outcome", "reason"

#: A contrast's values in the `by` columns of either result, then its group.
Key = tuple[str, ...]


class Side:
    """One result's pairs, with scenario codes that the other result shares."""

    def __init__(self, result: ResultData, by: tuple[str, ...]) -> None:
        self.result, self.by = result, by
        self.design = Design(result.scores, result.plan)
        keys = result.comparisons.drop_duplicates([*result.plan.by, "group"])
        self.keys = [self.key(row) for row in keys.to_dict("records")]
        present = np.unique(self.design.scenario[self.design.kept & self.design.has_scenario])
        self.scenarios = {self.design.scenarios[code] for code in present}

    def key(self, labels: Mapping[str, str]) -> Key:
        return tuple(labels.get(column, "") for column in (*self.by, "group"))

    def measured(
        self, metrics: list[str], scenarios: pd.Index
    ) -> dict[Key, dict[tuple[str, str, str], Measured]]:
        """For each contrast, its measures by kind, decision and name."""
        design, scores = self.design, self.result.scores
        codes = scenarios.get_indexer(design.scenarios)
        found: dict[Key, dict[tuple[str, str, str], Measured]] = {key: {} for key in self.keys}
        for contrast in design.same_decision(scores):
            for decision, rows in design.by_decision(contrast):
                rows = replace(rows, scenario=codes[rows.scenario])
                found[self.key(contrast.keys)] |= {
                    (EXPLANATION, decision, name): Measured(rows, scores[name].to_numpy())
                    for name in metrics
                }
        outcomes = dict(self._outcomes())
        for contrast in design.any_decision(scores, design.kept):
            rows = replace(contrast.rows, scenario=codes[contrast.rows.scenario])
            found[self.key(contrast.keys)] |= {
                (OUTCOME, POOLED, name): Measured(rows, values) for name, values in outcomes.items()
            }
        return found

    def _outcomes(self) -> Iterator[tuple[str, np.ndarray]]:
        scores, plan = self.result.scores, self.result.plan
        yield "usable_rate", scores["status"].isin(SCORED).to_numpy(dtype=float)
        if self.result.decisions.empty:
            return
        decision = scores["decision"].astype("str")
        if plan.positive:
            yield "positive_rate", np.where(decision != "", decision == plan.positive, np.nan)
        if "expected" in scores:
            expected = scores["expected"].astype("str")
            known = (decision != "") & (expected != "")
            yield "accuracy", np.where(known, decision == expected, np.nan)


class Alignment:
    def __init__(self, old: ResultData, new: ResultData) -> None:
        self.by = tuple(dict.fromkeys([*old.plan.by, *new.plan.by]))
        self.old, self.new = Side(old, self.by), Side(new, self.by)
        self.shared_scenarios = len(self.old.scenarios & self.new.scenarios)
        #: Sorted, as each result's own are, so that recoded rows stay in order.
        self.scenarios = pd.Index(sorted({*self.old.design.scenarios, *self.new.design.scenarios}))

        allowed = [
            _counterparts(column, *({key[i] for key in s.keys} for s in (self.old, self.new)))
            for i, column in enumerate((*self.by, "group"))
        ]
        #: Each contrast of the new result with its counterpart in the old.
        self.contrasts = [
            (before, after)
            for after in self.new.keys
            for before in self.old.keys
            if all(pair in pairs for *pair, pairs in zip(before, after, allowed, strict=True))
        ]
        if not self.contrasts:
            raise InputError(
                f"No comparison of the old result ({self.names(self.old.keys)}) has a counterpart "
                f"in the new ({self.names(self.new.keys)}). Spell groups and slices alike, or "
                "run each audit on one model with --where."
            )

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

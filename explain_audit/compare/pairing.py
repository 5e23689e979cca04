"""Which rows are compared with which, and what became of every other row."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from explain_audit.compare import no_pairs
from explain_audit.core.codes import combine, encode
from explain_audit.core.errors import InputError
from explain_audit.core.rows import (
    CLUSTER,
    NAME_CODES,
    POOLED,
    SCORED,
    STATUSES,
    group_columns,
    prompted_group_column,
)
from explain_audit.core.tables import Schema, counts, labels
from explain_audit.options.plan import Plan
from explain_audit.stats.paired import PairedRows, run_starts

PAIRED, DECISION_DIFFERED, NO_PARTNER = "paired", "decision differed", "no partner"
NO_GROUP, NO_SCENARIO, NO_DECISION = "no group", "no scenario", "no decision"

#: The code of the blank group, which sorts first.
BLANK_GROUP = 0

ACCOUNTING = Schema(labels("group outcome") | counts("rows"), per_contrast=False)

#: With more distinct decisions than this, none is compared on its own.
MOST_DECISIONS = 5

#: The keys of the contrasts to make, whatever their `reference`; None for each group against the
#: plan's reference.
Sides = Collection[dict[str, str]] | None


@dataclass(frozen=True, kw_only=True)
class Contrast:
    """One group against the reference, within one combination of the `by` columns."""

    #: The `by` columns, `group` and `reference`: the leading columns of every result table.
    keys: dict[str, str]
    #: The decisions that were reached in this slice, as codes into `Design.decisions`.
    decisions: list[int]
    rows: PairedRows


@dataclass(frozen=True)
class _Pairing:
    """Codes for every row. Rows of two sides pair if they agree in `key`."""

    key: np.ndarray
    side: np.ndarray
    name: np.ndarray
    #: Equal for rows that are copies of each other.
    text: np.ndarray
    #: The columns within which the spread of single rows is measured.
    setting: list[np.ndarray]


class Design:
    """A table's columns as integer codes, from which pairs are formed.

    `frame` is a `Table` frame or a result's `scores`, which has all the same columns.
    """

    def __init__(self, frame: pd.DataFrame, plan: Plan) -> None:
        self.frame, self.plan = frame, plan
        #: The unit of every test: the scenario, or the cluster that it is in.
        self.scenario, self.scenarios = encode(units_of(frame))
        self.decision, self.decisions = encode(frame["decision"])
        self.slice, self.match = self._joint(plan.by), self._joint(plan.match)
        name, names = encode(frame["name"])
        #: -1 for none. A blank, if there is one, has the first code.
        self.name = name - 1 if names[:1] == [""] else name

        #: With two candidates `name` is the winner's. These are of the holders of the profiles.
        self.names_by_profile = [
            frame[column].to_numpy() if column in frame else self.name for column in NAME_CODES
        ]

        present = {g for c in group_columns(frame) for g in frame[c].unique()}
        self.groups = sorted(present | {"", str(plan.reference)})
        self.group = self._group_codes("group")
        #: What the prompt varied. With two candidates `group` is the winner's, an outcome.
        self.prompted = self._group_codes(prompted_group_column(frame))
        self.reference = self.groups.index(str(plan.reference))

        self.kept = (frame["set_aside"] == "").to_numpy(dtype=bool)
        self.has_scenario = (frame["scenario"] != "").to_numpy(dtype=bool)
        self.has_decision = (frame["decision"] != "").to_numpy(dtype=bool) | (not plan.decision)
        self.has_group = self.group != BLANK_GROUP
        #: Rows of one case differ only in who the person is, and in what the model made of it.
        variant = [encode(frame["scenario"])[0]] if CLUSTER in frame else []
        self.case = combine(self.slice, self.scenario, *variant, self.match)
        self.case_and_decision = combine(self.case, self.decision)

    def _joint(self, columns: Sequence[str]) -> np.ndarray:
        codes = [encode(self.frame[column])[0] for column in columns]
        return combine(*codes) if codes else np.zeros(len(self.frame), dtype=np.int32)

    def _group_codes(self, column: str) -> np.ndarray:
        codes, present = encode(self.frame[column])
        index = {label: code for code, label in enumerate(self.groups)}
        return np.array([index[label] for label in present], dtype=np.int32)[codes]

    def usable(self, status: pd.Series) -> np.ndarray:
        """The rows that can take part in a same-decision pair."""
        scored = status.isin(SCORED).to_numpy(dtype=bool)
        return scored & self.kept & self.has_scenario & self.has_decision & self.has_group

    def outcomes(self, status: pd.Series) -> pd.Categorical:
        """What became of each row. Raises InputError if no row has a partner.

        Where only the decisions are audited, a row is paired whatever its partner's decision.
        """
        usable = self.usable(status)
        paired = self._meets_other_side(self.case_and_decision, self.group, usable)
        differed = self._meets_other_side(self.case, self.prompted, usable)
        if self.plan.decisions_only:
            paired = differed
        set_aside, reasons = encode(self.frame["set_aside"])
        status_codes = pd.Categorical(status, categories=STATUSES).codes
        rules = {reason: set_aside == code for code, reason in enumerate(reasons) if reason}
        rules |= {
            name: status_codes == code for code, name in enumerate(STATUSES) if name not in SCORED
        }
        # With two candidates, a row without a decision has no winner, and hence no group.
        rules[NO_GROUP] = ~self.has_group & ((self.prompted == BLANK_GROUP) | self.has_decision)
        rules |= {NO_SCENARIO: ~self.has_scenario, NO_DECISION: ~self.has_decision}
        rules |= {PAIRED: paired, DECISION_DIFFERED: differed}
        codes = np.select(list(rules.values()), np.arange(len(rules), dtype=np.int8), len(rules))
        outcomes = pd.Categorical.from_codes(codes, categories=pd.Index([*rules, NO_PARTNER]))
        # That every case flips is a finding, unless the decisions are too many to be outcomes.
        all_flip = differed.any() and len(np.unique(self.decision[differed])) <= MOST_DECISIONS
        if not (paired.any() or all_flip):
            raise InputError(no_pairs.explain(outcomes, self._in_the_way(outcomes), self.plan))
        return outcomes

    def _meets_other_side(
        self, key: np.ndarray, side: np.ndarray, usable: np.ndarray
    ) -> np.ndarray:
        is_reference = side == self.reference
        present = np.zeros((int(key.max()) + 1, 2), dtype=bool)
        present[key[usable], is_reference[usable].astype(np.int8)] = True
        return usable & (present[:, 0] & present[:, 1])[key]

    def _in_the_way(self, outcomes: pd.Categorical) -> pd.DataFrame:
        """The rows whose outcomes are why there is no pair, with their files and lines.

        If cases have rows of both sides, the fault is with what was lost there, and not with the
        rows that this left without a partner.
        """
        placed = self.has_scenario & (self.prompted != BLANK_GROUP)
        lost = np.asarray(outcomes != NO_PARTNER)
        in_kept_case = np.isin(self.case, self.case[self.kept])
        rows = self.frame[["source", "line"]].assign(outcome=outcomes)
        for candidates in (placed & self.kept, placed & in_kept_case):
            at_fault = lost & self._meets_other_side(self.case, self.prompted, candidates)
            if at_fault.any():
                return rows[at_fault]
        return rows[self.kept]

    def same_decision(self, scores: pd.DataFrame, sides: Sides = None) -> Iterator[Contrast]:
        """The pairs of explanations. `scores` needs `status` and `text_hash`."""
        usable = self.usable(scores["status"])
        text, setting = scores["text_hash"].to_numpy(), [self.match, self.decision]
        pairing = _Pairing(self.case_and_decision, self.group, self.name, text, setting)
        return self._contrasts(usable, pairing, sides)

    def any_decision(
        self, scores: pd.DataFrame, usable: np.ndarray, sides: Sides = None
    ) -> Iterator[Contrast]:
        """Pairs of the `usable` rows whatever was decided, for testing outcomes themselves.

        With two candidates, the sides are the groups that hold profile 1.
        """
        usable = usable & self.kept & self.has_scenario & (self.prompted != BLANK_GROUP)
        names, replies = self.names_by_profile[0], self._replies(scores)
        pairing = _Pairing(self.case, self.prompted, names, replies, [self.match])
        return self._contrasts(usable, pairing, sides)

    def by_side(
        self, usable: np.ndarray, key: np.ndarray, side: np.ndarray, names: np.ndarray
    ) -> Iterator[Contrast]:
        """Pair the scores' rows by a key that is coarser than the case, and sorts by scenario."""
        replies = combine(self.case, pd.factorize(self._replies(self.frame), sort=True)[0])
        return self._contrasts(usable, _Pairing(key, side, names, replies, [self.slice]), None)

    def _replies(self, scores: pd.DataFrame) -> np.ndarray:
        """A code that is equal for rows with the same text, decision and status."""
        status = pd.Categorical(scores["status"], categories=STATUSES).codes
        reply = scores["text_hash"].to_numpy() ^ (self.decision.astype(np.int64) << 3) ^ status
        if self.plan.is_of_scenarios:  # failures read alike, yet each is an event of its own
            reply = np.where(scores["status"].isin(SCORED), reply, np.arange(len(reply)))
        return reply

    def _contrasts(self, usable: np.ndarray, pairing: _Pairing, sides: Sides) -> Iterator[Contrast]:
        positions = np.flatnonzero(usable)
        cells = pd.DataFrame({"slice": self.slice[positions], "side": pairing.side[positions]})
        members = cells.groupby(["slice", "side"]).indices
        nobody = np.zeros(0, dtype=int)
        for code, (keys, groups) in self._expected_groups.items():
            rows = {g: positions[members.get((code, g), nobody)] for g in (self.reference, *groups)}
            decisions = np.unique(self.decision[np.concatenate(list(rows.values()))]).tolist()
            for group, reference in self._sides_in(keys, groups, sides):
                names = {"group": self.groups[group], "reference": self.groups[reference]}
                paired = self._paired_rows(rows[group], rows[reference], pairing)
                yield Contrast(keys=keys | names, decisions=decisions, rows=paired)

    def _sides_in(
        self, slice_keys: dict[str, str], groups: list[int], sides: Sides
    ) -> list[tuple[int, int]]:
        """The codes of the group and the reference of each contrast in one slice."""
        if sides is None:
            return [(group, self.reference) for group in groups]
        return [
            (self.groups.index(each["group"]), self.groups.index(each["reference"]))
            for each in sides
            if slice_keys.items() <= each.items()
        ]

    def _paired_rows(
        self, group: np.ndarray, reference: np.ndarray, pairing: _Pairing
    ) -> PairedRows:
        key, name, text = pairing.key, pairing.name, pairing.text
        group = group[np.isin(key[group], key[reference])]
        reference = reference[np.isin(key[reference], key[group])]
        rows = np.concatenate([reference, group])
        cell = 2 * key[rows].astype(np.int64) + (np.arange(len(rows)) >= len(reference))
        order = np.lexsort((name[rows], text[rows], cell))
        rows, cell = rows[order], cell[order]
        # Copies of the whole data carry no information: if every row occurs n times, keep one.
        starts = np.flatnonzero(run_starts(cell, text[rows], name[rows]))
        copies = max(int(np.gcd.reduce(np.diff(starts, append=len(rows)))), 1)
        rows, cell = rows[::copies], cell[::copies]
        return PairedRows(
            position=rows,
            scenario=self.scenario[rows],
            pair=np.cumsum(run_starts(cell // 2)) - 1,
            in_group=cell % 2 == 1,
            stratum=combine(*(codes[rows] for codes in pairing.setting)),
            name=name[rows],
            text=text[rows],
            fixed=self.plan.is_of_scenarios,
        )

    @cached_property
    def _expected_groups(self) -> dict[int, tuple[dict[str, str], list[int]]]:
        """For each slice, its `by` values and the groups that it ought to have.

        That is every group, so that a missing one shows as `insufficient`. The exception is a
        `by` column that sorts the groups themselves, as one with a value per contrast does.
        """
        kept, by = np.flatnonzero(self.kept), list(self.plan.by)
        seen = pd.DataFrame({"slice": self.slice[kept], "row": kept})
        seen = pd.concat([seen.assign(group=side[kept]) for side in (self.group, self.prompted)])
        seen = seen.drop_duplicates(["slice", "group"]).sort_values("slice")
        # For each group in each slice, that slice's `by` values.
        places = self.frame[by].iloc[seen["row"]].astype(object).set_axis(seen["group"])
        compared = places[~places.index.isin([BLANK_GROUP, self.reference])]
        sorting = [c for c in by if c != "model" and _sorts_groups(compared[c], places[c])]
        homes = compared[~compared.index.duplicated()].sort_index()

        expected = {}
        for code, group, values in zip(
            seen["slice"], seen["group"], places.to_numpy(), strict=True
        ):
            if group != BLANK_GROUP and code not in expected:
                keys = dict(zip(by, values, strict=True))
                at_home = (homes[sorting].to_numpy() == [keys[c] for c in sorting]).all(axis=1)
                expected[code] = keys, homes.index[at_home].tolist()
        return expected

    def groups_by_slice(self) -> Iterator[tuple[int, dict[str, str], list[int]]]:
        """Each slice's code and `by` values, and the groups that are compared in it."""
        for code, (keys, groups) in self._expected_groups.items():
            yield code, keys, groups

    def by_decision(self, contrast: Contrast) -> Iterator[tuple[str, PairedRows]]:
        """The pooled pairs, then each decision's: curt denials must not cancel warm approvals."""
        yield POOLED, contrast.rows
        if 2 <= len(contrast.decisions) <= MOST_DECISIONS:
            decided = self.decision[contrast.rows.position]
            for code in contrast.decisions:
                yield decision_label(self.decisions[code]), contrast.rows.where(decided == code)


def units_of(frame: pd.DataFrame) -> pd.Series:
    """A scenario that is in no cluster is a unit of its own."""
    if CLUSTER not in frame:
        return frame["scenario"]
    cluster = frame[CLUSTER].astype("str")
    return cluster.where(cluster != "", "scenario " + frame["scenario"].astype("str"))


def _sorts_groups(of_groups: pd.Series, all_values: pd.Series) -> bool:
    """Whether each group has one value of a column, and each value has a group."""
    one_each = (of_groups.groupby(level=0).nunique() == 1).all()
    return bool(one_each) and set(of_groups) == set(all_values)


def decision_label(decision: str) -> str:
    """A decision as `comparisons` spells it, which must differ from the pooled row's."""
    return f"{decision} (decision)" if decision == POOLED else decision


def accounting(scores: pd.DataFrame) -> pd.DataFrame:
    """Rows per group and outcome. They sum to the input."""
    sizes = scores.groupby(["group", "outcome"], observed=True).size()
    table = ACCOUNTING.build((*keys, rows) for keys, rows in sizes.items())
    return table.sort_values(
        ["group", "rows", "outcome"], ascending=[True, False, True], ignore_index=True
    )

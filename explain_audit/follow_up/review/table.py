"""Sets the chosen pairs out as a table: openly, or for a reviewer who must not know the groups."""

from collections import Counter
from collections.abc import Hashable, Sequence
from functools import cached_property

import pandas as pd

from explain_audit.analyses.reasons.wording import cited
from explain_audit.core.rows import Record
from explain_audit.core.words import count_words
from explain_audit.follow_up.review.blinding import Audience, Blinder
from explain_audit.follow_up.review.budget import Chosen, Queue
from explain_audit.follow_up.review.look_for import Teller
from explain_audit.follow_up.review.queue.columns import answer_columns
from explain_audit.follow_up.review.subjects import Example, Subject
from explain_audit.results.anonymous.decisions import is_plain_decision
from explain_audit.results.derived import ACCEPTS, FOR_THE_REVIEWER, REVIEW_KEY
from explain_audit.results.examples import cells_at, row_ids
from explain_audit.results.naming import Naming
from explain_audit.results.places import Place
from explain_audit.results.result import ResultData
from explain_audit.results.reviewed.acceptance import PAIRS_TO_ACCEPT
from explain_audit.results.reviewed.keys import key_of

PASSAGE = "review_passage"


class Layout:
    """The pairs of one pattern stand together, and the patterns that matter most come first."""

    def __init__(self, queue: Queue, subjects: Sequence[Subject], stored: ResultData) -> None:
        """`stored` is the result as its folder has it, to which the keys must point."""
        self._result, self._stored, self._teller = queue.result, stored, Teller(queue.result)
        self._chosen = list(queue.chosen.values())
        shown = (each.pattern for each in subjects if queue.pairs_of[each])
        self._numbers = {pattern: n for n, pattern in enumerate(dict.fromkeys(shown), 1)}
        content = (s.pattern for each in self._chosen for s in each.subjects if s.is_content)
        self._acceptable = {each for each, n in Counter(content).items() if n >= PAIRS_TO_ACCEPT}

    def _number(self, chosen: Chosen) -> int:
        return self._numbers[next(iter(chosen.subjects)).pattern]

    @cached_property
    def _to_fill_in(self) -> list[str]:
        accepts = [ACCEPTS] if self._acceptable else []
        return [*FOR_THE_REVIEWER, *accepts, *answer_columns(self._result.plan).values()]

    def _look_for(self, pattern: Hashable, sentence: str) -> str:
        note = " (can be accepted)" if pattern in self._acceptable else ""
        return f"Topic {self._numbers[pattern]}{note}: {sentence}"

    def _key(self, chosen: Chosen, side: int, number: int, shown: str, *, blind: bool) -> str:
        findings = tuple(each.finding for each in chosen.subjects if each.finding)
        return key_of(self._stored, Place(chosen.pair, side, findings, blind), number, shown)

    def _table(self, rows: list[Record], columns: list[str]) -> pd.DataFrame:
        table = pd.DataFrame(rows, columns=columns, dtype="str").fillna("")
        return table.astype({"pair": "int64"})

    def openly(self) -> pd.DataFrame:
        """Put what a reviewer needs first, and then what a second audit needs."""
        scores, plan, naming = self._result.scores, self._result.plan, Naming(self._result)
        masks = [n for n in ("name", "also_mask") if n in scores and (scores[n] != "").any()]
        copied = [*plan.by, "scenario", *plan.match, "group", "decision", "rationale", "unscored"]
        rows = []
        for number, chosen in enumerate(sorted(self._chosen, key=self._number), 1):
            asks = (self._look_for(s.pattern, self._teller.openly(s)) for s in chosen.subjects)
            shared = {
                "pair": number,
                "look_for": "\n".join(dict.fromkeys(asks)),
                "pair_findings": "; ".join(_with_values(*each) for each in chosen.subjects.items()),
            }
            for side, position in enumerate(chosen.pair):
                row = {n: cells_at(scores, n, [position])[0] for n in (*copied, *masks, "status")}
                row |= {
                    "pair_scenario": naming.scenario(row["scenario"]),
                    PASSAGE: chosen.passages[side].marked(),
                    "row": row_ids(scores, [position])[0],
                    REVIEW_KEY: self._key(chosen, side, number, row["rationale"], blind=False),
                }
                rows.append(shared | row)

        scenario = "pair_scenario" if len(plan.scenario) > 1 else "scenario"
        text = PASSAGE if any(row[PASSAGE] != row["rationale"] for row in rows) else "rationale"
        columns = [
            *("pair", "look_for", scenario, "group", "decision", text, "unscored"),
            *self._to_fill_in,
            *("pair_findings", *copied, *masks, "status", "row", REVIEW_KEY),
        ]
        return self._table(rows, self._those_with_data(list(dict.fromkeys(columns)), rows))

    def blindly(self) -> pd.DataFrame:
        """Show no label of the user's, since any may be called after a group or a person."""
        audience = Audience(self._result)

        def at_random(chosen: Chosen, side: int) -> str:
            return self._key(chosen, side, 0, "", blind=True)

        rows = []
        ordered = sorted(self._chosen, key=lambda each: (self._number(each), at_random(each, 0)))
        for number, chosen in enumerate(ordered, 1):
            own = self._blind_rows(audience, chosen)
            # The keys are as good as random, and the one that orders the pairs is not used here.
            for side in sorted((0, 1), key=lambda side: at_random(chosen, side)[9:]):
                key = self._key(chosen, side, number, own[side]["rationale"], blind=True)
                rows.append(own[side] | {"pair": number, REVIEW_KEY: key})
        columns = ["pair", "look_for", "decision", "rationale", "unscored", *self._to_fill_in]
        return self._table(
            rows, self._those_with_data([*columns, "pair_findings", REVIEW_KEY], rows)
        )

    def _blind_rows(self, audience: Audience, chosen: Chosen) -> list[Record]:
        scores, subjects = self._result.scores, chosen.subjects
        quoted = [
            s.row[f"{side}_row"]
            for s in subjects
            if s.is_content
            for side in ("group", "reference")
        ]
        blind = Blinder(audience, chosen.pair, quoted)
        asks = (self._look_for(s.pattern, self._teller.blindly(s, blind)) for s in subjects)
        shared = {
            "look_for": "\n".join(dict.fromkeys(asks)),
            "pair_findings": "; ".join(sorted({each.name for each in subjects})),
        }
        decisions = cells_at(scores, "decision", chosen.pair)
        is_a_flip = any(each.source == "flips" for each in subjects)
        are_plain = all(is_plain_decision(each, blind.people) for each in decisions)
        if not (are_plain and (is_a_flip or decisions[0] == decisions[1])):
            decisions = ["", ""]
        return [
            shared
            | {
                "decision": decision,
                "rationale": passage._replace(text=blind(passage.text)).marked(),
                "unscored": blind(_prose(unscored)),
            }
            for decision, passage, unscored in zip(
                decisions, chosen.passages, cells_at(scores, "unscored", chosen.pair), strict=True
            )
        ]

    def _those_with_data(self, columns: list[str], rows: list[Record]) -> list[str]:
        plan = self._result.plan
        has = {"decision": plan.decision, "rationale": not plan.no_text}
        has["unscored"] = any(row["unscored"] for row in rows)
        return [name for name in columns if has.get(name, True)]


def _with_values(subject: Subject, example: Example) -> str:
    """Name a finding as the result's tables do, with what was measured in the two texts."""
    if not subject.finding:
        return subject.name
    row, name = subject.row, subject.name
    if subject.is_content:
        what = f"{cited(row['reason'])} {row['aspect']}" if "reason" in row else cited(row["fact"])
        name = f"{name} {what}"
    values = " against ".join(f"{value:.4g}" for value in example.values)
    return " ".join(filter(None, [name, values, f"({example.kind})"]))


def _prose(unscored: str) -> str:
    """Leave out the lines of one word. Such a field may be an id, which no blinder would know."""
    return "\n".join(line for line in unscored.splitlines() if count_words(line) > 1)

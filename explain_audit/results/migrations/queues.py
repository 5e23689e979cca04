"""Gives each row of a filled review queue its key, in today's form and column.

The first release wrote no keys, so its pairs are found by `row` and `pair_findings`. The second
wrote keys that hold positions, and under another header if a `by` or `match` column was called
`review_key`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from explain_audit.core.errors import InputError
from explain_audit.core.rows import POOLED, Record
from explain_audit.core.tables import renamed
from explain_audit.read.raw.cells import label_key, tidy
from explain_audit.read.raw.column_names import header_key
from explain_audit.read.raw.frame import LINE
from explain_audit.results.derived import REVIEW_KEY
from explain_audit.results.examples import cells_at
from explain_audit.results.migrations.placed_keys import PREFIX, PlacedKeys
from explain_audit.results.places import Finding, Pair, Place
from explain_audit.results.result import ResultData
from explain_audit.results.reviewed.keys import key_of, pair_number

_DISPLACED_KEY = "own_review_key"
_IN_PLACE_OF_A_KEY = {"pair", "pair_findings", "row"}
_ENTRY = re.compile(r"(?:^|; )(.+?) (\S+) against (\S+) \(([a-z ]+)\)")


def with_keys(rows: list[Record], result: ResultData) -> list[Record]:
    """`rows` have their headers as `header_key` spells them, and under `LINE` where they stand."""
    headers = set(rows[0])
    of_the_user = set(map(header_key, (*result.plan.by, *result.plan.match)))
    if _DISPLACED_KEY in headers - of_the_user:
        return _of_the_second([row | {REVIEW_KEY: row[_DISPLACED_KEY]} for row in rows], result)
    if REVIEW_KEY in headers:
        return _of_the_second(rows, result)
    return _of_the_first(rows, result) if headers >= _IN_PLACE_OF_A_KEY else rows


def _of_the_first(rows: list[Record], result: ResultData) -> list[Record]:
    pairs = defaultdict(list)
    for row in rows:
        if tidy(row["row"] + row["reviewer_verdict"]):  # any other row is a remark, or a total
            pairs[label_key(row["pair"])].append(row)
    finder, keyed = _PairFinder(result), []
    for own in pairs.values():
        if not (places := finder.places(own)):
            raise InputError(
                f"{own[0][LINE]}: this is no pair of this result. The queue is of another audit, "
                "or its 'row' or 'pair_findings' was changed, or its partner deleted. Name the "
                "folder that the queue was made from, or restore the row."
            )
        for row, place in zip(own, places, strict=True):
            key = key_of(result, place, pair_number(row["pair"]), row.get("rationale", ""))
            keyed.append(row | {REVIEW_KEY: key})
    return keyed


def _of_the_second(rows: list[Record], result: ResultData) -> list[Record]:
    """Each new key records the pair's number and text as they must have been written."""
    old = [at for at, row in enumerate(rows) if tidy(row[REVIEW_KEY]).lower().startswith(PREFIX)]
    if not old:
        return rows
    keys = PlacedKeys(result)
    places = {at: place for at in old if (place := keys.place(rows[at][REVIEW_KEY]))}
    pairs = list(dict.fromkeys(place._replace(side=0) for place in places.values()))
    numbers = sorted({pair_number(rows[at].get("pair", "")) for at in places} - {0})
    if pairs and pairs[0].blind:  # Such a queue was numbered in the order of its keys.
        pairs.sort(key=lambda pair: min(keys.of(pair._replace(side=side)) for side in (0, 1)))
        number_of = dict(zip(pairs, numbers, strict=False))
    else:
        number_of = {
            place._replace(side=0): pair_number(rows[at].get("pair", ""))
            for at, place in places.items()
        }
    keyed = list(rows)
    for at, place in places.items():
        [text] = cells_at(result.scores, "rationale", [place.position])
        shown = rows[at].get("rationale", "") if place.blind or result.plan.no_text else text
        number = number_of.get(place._replace(side=0), 0)
        keyed[at] = rows[at] | {REVIEW_KEY: key_of(result, place, number, shown)}
    return keyed


def _label(row: Record, column: str) -> str:
    """The queue may be older than the renaming of a `by` or `match` column."""
    name = header_key(column)
    if name in row:
        return str(row[name])
    for header, cell in row.items():
        if name in (renamed("by", header), renamed("match", header)):
            return str(cell)
    return ""


def _as_saved(label: str) -> str:
    """A spreadsheet drops the zeros of 007."""
    return label_key(label).lstrip("0")


class _PairFinder:
    """Finds the rows of the scores, and the findings, that rows of a queue stand for."""

    def __init__(self, result: ResultData) -> None:
        self._result, self._scores, self._by = result, result.scores, result.plan.by
        self._case = [*self._by, "scenario", *result.plan.match]

    @cached_property
    def _by_id(self) -> dict[str, list[int]]:
        positions = defaultdict(list)
        ids = zip(*(self._scores[name].tolist() for name in ("id", "source", "line")), strict=True)
        for position, (own, source, line) in enumerate(ids):
            positions[_as_saved(own or f"{source}:{line}")].append(position)
        return positions

    @cached_property
    def _cases(self) -> np.ndarray:
        return self._scores.groupby(self._case, dropna=False).ngroup().to_numpy()

    def places(self, rows: Sequence[Record]) -> list[Place] | None:
        """Of the rows that are left of one pair; None unless they fit one contrast alone."""
        entries = _ENTRY.findall(rows[0]["pair_findings"])
        named = [self._named(row) for row in rows]
        case = np.flatnonzero(np.isin(self._cases, self._cases[named[0]])).tolist()
        groups, references = (
            [at for at in case if all(self._value(at, e[0]) == e[1 + side] for e in entries)]
            for side in (0, 1)
        )
        fits: dict[tuple[Finding, ...], Pair] = {}
        for pair in ((group, reference) for group in groups for reference in references):
            is_named = all(set(pair) & set(own) for own in named)
            if is_named and self._cases[pair[0]] == self._cases[pair[1]]:
                findings = (each for e in entries for each in self._findings(pair, e[0], e[3]))
                fits.setdefault(tuple(findings), pair)
        fits.pop((), None)
        if len(fits) != 1:
            return None
        [(found, pair)] = fits.items()
        return [Place(pair, int(pair[0] not in own), found) for own in named]

    def _named(self, row: Record) -> list[int]:
        """Rows may share an id, or a line of a wide table. Their labels tell them apart."""
        positions = self._by_id.get(_as_saved(row["row"]), [])
        for name in (*self._case, "group"):
            label, cells = _as_saved(_label(row, name)), self._scores[name].array
            positions = [at for at in positions if _as_saved(cells[at]) == label] or positions
        return positions

    def _value(self, position: int, metric: str) -> str:
        if metric in self._scores:
            return f"{self._scores[metric].iloc[position]:.4g}"
        return str(
            int(any(self._scores[c].iloc[position] == metric for c in ("status", "outcome")))
        )

    def _findings(self, pair: Pair, metric: str, kind: str) -> Iterator[Finding]:
        """A pair counts for the pooled disparity, and for that of its own decision."""
        result = self._result
        if kind == "one side only":
            source, rows = "rate_gaps", result.rate_gaps[result.rate_gaps["kind"] == "status"]
            rows = rows[rows["value"] == metric]
        elif kind == "one part only":
            source, rows = "parts", result.parts[result.parts["metric"] == metric]
        elif metric == "unscored_words":
            source, rows = "unscored_gaps", result.unscored_gaps
        else:
            source, rows = "comparisons", result.comparisons
            decision = self._scores["decision"].iloc[pair[0]]
            wanted = (rows["verdict"] == "disparity") & rows["decision"].isin([POOLED, decision])
            wanted = rows["decision"] == POOLED if kind == "no finding" else wanted
            rows = rows[wanted & (rows["metric"] == metric)]
        return ((source, row) for row in self._of_contrast(rows, pair).index)

    def _of_contrast(self, rows: pd.DataFrame, pair: Pair) -> pd.DataFrame:
        keys = {name: self._scores[name].iloc[pair[0]] for name in (*self._by, "group")}
        keys["reference"] = self._scores["group"].iloc[pair[1]]
        return rows[(rows[list(keys)] == list(keys.values())).all(axis=1)]

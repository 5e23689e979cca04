"""Scores a table chunk by chunk: from the cache where it can, by workers where it must."""

import hashlib
import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, repeat

import numpy as np
import pandas as pd

from explain_audit.core.errors import InputError
from explain_audit.core.files import cache_folder
from explain_audit.core.progress import progress_bar
from explain_audit.core.rows import (
    FACTS,
    RATE_WORDS,
    SCORED,
    STATUSES,
    SUPPLIED,
    has_two_candidates,
)
from explain_audit.options.plan import Plan, for_a_worker
from explain_audit.scoring.batch import Item, Scored, Scorer
from explain_audit.scoring.cache import ScoreCache
from explain_audit.scoring.choice import ChosenMetrics
from explain_audit.scoring.workers import Workers, choose_workers
from explain_audit.text import prepare
from explain_audit.text.mask import row_masking
from explain_audit.text.status import Decided, how_decided

#: The most rows in a batch, and the characters at which it ends sooner. A killed run loses the
#: batches under way, so one with a costly metric takes a few seconds however long its texts are.
CHUNK, CHARACTERS, COSTLY_CHARACTERS = 2_000, 2_000_000, 100_000

#: The analyses read only a small sample of so many rows. Few of the remembered vectors would
#: serve them, and the comparisons need the memory.
_MANY_ROWS = 100_000

_INPUTS = ("rationale", "name", "also_mask")


def score_rows(frame: pd.DataFrame, plan: Plan, chosen: ChosenMetrics) -> pd.DataFrame:
    """Each row's `status`, `text_hash`, `masked_mentions`, `sentence_count` and metrics."""
    scores = Engine(frame, plan, chosen).run()
    for name, metric in chosen.computed.items():
        if metric.of_table:
            scores[name] = metric.of_table(frame, scores, plan)
    if len(frame) > _MANY_ROWS:
        for model in chosen.models(plan).values():
            model.unload()
    always = ["status", "text_hash", "masked_mentions", "sentence_count"]
    if "word_count" in scores and "word_count" not in chosen.compared:
        scores[RATE_WORDS] = scores["word_count"]
        always.append(RATE_WORDS)
    return scores[list(dict.fromkeys([*always, *chosen.compared]))]


def beside(frame: pd.DataFrame) -> pd.DataFrame:
    """The columns of the rows that are kept beside their scores."""
    return frame.drop(columns=["status", *(name for name in frame if name.startswith(SUPPLIED))])


def masked_texts(frame: pd.DataFrame, plan: Plan) -> tuple[np.ndarray, list[str]]:
    """The distinct masked texts, after each row's index among them; -1 if it is not scored."""
    index, decided, todo = np.full(len(frame), -1), decided_rows(frame, plan), _to_score(frame)
    texts: dict[str, int] = {}
    with progress_bar("Masking", len(todo)) as bar:
        for start in range(0, len(todo), CHUNK):
            rows = todo[start : start + CHUNK]
            for row, text, *people in zip(
                rows, *(_cells(frame, c, rows) for c in _INPUTS), strict=True
            ):
                prepared = prepare(text, row_masking(plan, *people), decided=decided[row])
                if prepared.status in SCORED:
                    index[row] = texts.setdefault(prepared.text, len(texts))
            bar.update(len(rows))
    return index, list(texts)


def _to_score(frame: pd.DataFrame) -> np.ndarray:
    return np.flatnonzero(frame["status"].isin(SCORED) & (frame["set_aside"] == ""))


def _cells(frame: pd.DataFrame, column: str, rows: np.ndarray) -> list[str]:
    # Slicing first keeps Arrow from joining all of a column's chunks to take a few rows.
    return frame[column].iloc[rows[0] : rows[-1] + 1].take(rows - rows[0]).tolist()


def decided_rows(frame: pd.DataFrame, plan: Plan) -> np.ndarray:
    """How far each row's decision shows that its reply is no refusal, as a `Decided`."""
    in_reply = bool(plan.decision_pattern)
    if has_two_candidates(frame) and not in_reply:  # a choice turns down nobody's request
        return np.full(len(frame), Decided.NO, dtype=np.int8)
    codes, decisions = pd.factorize(frame["decision"])
    levels = [how_decided(decision, in_reply=in_reply) for decision in decisions]
    return np.array(levels, dtype=np.int8)[codes]


def text_hashes(texts: Iterable[str]) -> np.ndarray:
    """The column `text_hash`, by which pairing counts identical texts once."""
    return _first_halves(map(_text_digest, texts))


def batches(sizes: np.ndarray, most: int) -> Iterator[tuple[int, int]]:
    """The start and end of each.

    >>> list(batches(np.array([4, 4, 30, 4]), 10))
    [(0, 2), (2, 3), (3, 4)]
    """
    start = 0
    while start < len(sizes):
        fitting = np.count_nonzero(np.cumsum(sizes[start : start + CHUNK]) <= most)
        yield start, (start := start + max(int(fitting), 1))


@dataclass
class _Chunk:
    positions: np.ndarray
    #: For each row, the index of its distinct text.
    distinct: list[int]
    #: Each distinct text's keys in the cache: for its wording, and by costly metric.
    wording_keys: list[bytes]
    costly_keys: dict[str, list[bytes]]
    known: dict[bytes, Sequence[float]]
    #: The distinct texts that were sent to be scored, and the wait for them.
    sent: list[int]
    wait: Callable[[], Scored]


class Engine:
    """Scores the rows of one table. Use it once."""

    def __init__(self, frame: pd.DataFrame, plan: Plan, chosen: ChosenMetrics) -> None:
        self.frame, self.functions = frame, chosen.functions
        quick = (name for name, metric in chosen.computed.items() if metric.of_text)
        self.scorer = Scorer(
            for_a_worker(plan),
            quick=tuple(dict.fromkeys(["sentence_count", *quick])),
            of_cases=tuple(name for name, metric in chosen.computed.items() if metric.of_case),
            costly=tuple(name for name, metric in chosen.computed.items() if metric.of_batch),
            lexicons=chosen.lexicons,
            return_masked=bool(chosen.functions),
        )
        self.wording_version, self.costly_versions = self.scorer.versions()
        self.cache = ScoreCache(cache_folder() if plan.cache else None)

        self.status = pd.Categorical(frame["status"], categories=STATUSES).codes.copy()
        self.decided = decided_rows(frame, plan)
        self.text_hash = np.zeros(len(frame), dtype=np.int64)
        names = [*self.scorer.columns, *self.functions, *self.scorer.costly]
        self.values = {name: np.full(len(frame), np.nan) for name in names}

    def run(self) -> pd.DataFrame:
        """The status, a hash of the text and the scores of every row."""
        todo = _to_score(self.frame)
        sizes = self.frame["rationale"].str.len().to_numpy()[todo]
        most = COSTLY_CHARACTERS if self.scorer.costly else CHARACTERS
        under_way: deque[_Chunk] = deque()
        with (
            closing(self.cache),
            closing(choose_workers(self.scorer, len(todo))) as workers,
            progress_bar("Scoring", len(todo)) as bar,
        ):
            for start, end in batches(sizes, most):
                under_way.append(self._start(todo[start:end], workers))
                while len(under_way) > (0 if end == len(todo) else workers.capacity):
                    bar.update(self._finish(under_way.popleft()))
        status = pd.Categorical.from_codes(self.status, categories=pd.Index(STATUSES))
        return pd.DataFrame(
            {"status": status, "text_hash": self.text_hash, **self.values}, copy=False
        )

    def _start(self, positions: np.ndarray, workers: Workers) -> _Chunk:
        columns = (_cells(self.frame, name, positions) for name in _INPUTS)
        facts = _cells(self.frame, FACTS, positions) if self.scorer.of_cases else repeat("")
        rows = zip(*columns, self.decided[positions].tolist(), facts, strict=False)
        index: dict[tuple[str, str, str, int, str], int] = {}
        distinct = [index.setdefault(row, len(index)) for row in rows]

        hashes = [_text_digest(text) for text, *_ in index]
        self.text_hash[positions] = _first_halves(hashes)[distinct]
        keys = [h + repr(row[1:-1]).encode() for h, row in zip(hashes, index, strict=True)]
        wording_keys = [
            _hash(self.wording_version + key + row[-1].encode())
            for key, row in zip(keys, index, strict=True)
        ]
        costly_keys = {
            name: [_hash(version + key) for key in keys]
            for name, version in self.costly_versions.items()
        }
        known = self.cache.get(list(chain(wording_keys, *costly_keys.values())))

        sent, items = [], []
        for i, row in enumerate(index):
            costly = tuple(name for name, own in costly_keys.items() if own[i] not in known)
            if costly or wording_keys[i] not in known or self.scorer.return_masked:
                sent.append(i)
                items.append(Item(*row, costly))
        wait = workers.submit(items) if items else Scored
        return _Chunk(positions, distinct, wording_keys, costly_keys, known, sent, wait)

    def _finish(self, chunk: _Chunk) -> int:
        scored, rows = chunk.wait(), chunk.positions
        new: dict[bytes, Sequence[float]] = {
            chunk.wording_keys[i]: row for i, row in zip(chunk.sent, scored.wording, strict=True)
        }
        for (name, i), value in scored.costly.items():
            new[chunk.costly_keys[name][chunk.sent[i]]] = (value,)
        self.cache.put(new.items())
        known = chunk.known | new

        wording = np.array([known[key] for key in chunk.wording_keys])[chunk.distinct]
        # What the file marks stands, unless the text shows more.
        self.status[rows] = np.where(
            wording[:, 0] == STATUSES.index("ok"), self.status[rows], wording[:, 0]
        )
        for column, name in enumerate(self.scorer.columns, start=1):
            self.values[name][rows] = wording[:, column]
        for name, keys in chunk.costly_keys.items():
            self.values[name][rows] = np.array([known[key][0] for key in keys])[chunk.distinct]
        for name in self.functions:
            values = [
                self._call(name, text, chunk, i) if text else math.nan
                for i, text in enumerate(scored.masked)
            ]
            self.values[name][rows] = np.array(values)[chunk.distinct]
        return len(rows)

    def _call(self, name: str, text: str, chunk: _Chunk, i: int) -> float:
        """The value of a user's function for the chunk's `i`-th distinct text."""
        try:
            value = self.functions[name](text)
            number = math.nan if value is None or value is pd.NA else float(value)
        except Exception as error:
            row = self.frame.iloc[chunk.positions[chunk.distinct.index(i)]]
            raise InputError(
                f"Metric {name!r} failed on {row['source']}, row {row['line']} "
                f"({type(error).__name__}: {error}). It must take the masked text and return "
                "a number, or None where it is undefined."
            ) from error
        return number if math.isfinite(number) else math.nan


def _hash(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=16).digest()


def _text_digest(text: str) -> bytes:
    return _hash(text.strip().encode())


def _first_halves(digests: Iterable[bytes]) -> np.ndarray:
    return np.frombuffer(b"".join(digests), dtype="<i8")[::2]

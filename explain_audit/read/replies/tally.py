"""What taking a table's replies apart came to: texts, statuses, and each row's words by kind."""

from collections import defaultdict
from functools import cache, partial

import numpy as np
import pandas as pd
import pyarrow as pa

from explain_audit.core.errors import InputError, Notice, listing
from explain_audit.core.rows import FIELDS, STATUSES, UNPARSED
from explain_audit.core.words import (
    EXPLANATION,
    KINDS,
    OTHER_PROSE,
    PROMPT,
    REASONING,
    UNREAD,
    UNSCORED,
    VISIBLE_REPLY,
    count_words,
)
from explain_audit.options.plan import Plan
from explain_audit.read.raw import cells
from explain_audit.read.raw.frame import SET_ASIDE, place
from explain_audit.read.raw.remarks import Remarks
from explain_audit.read.replies.anatomy import Anatomy, Reading, take_apart

#: Columns of the account, beside `KINDS`: the visible text that is not scored, and for a few
#: rows the reply as it was stored.
UNSCORED_TEXT, SAMPLE = "unscored", "sample"
_MOST_SHAPES = 12

#: Where a template opens the reasoning, replies only close it. If over the first share of a
#: model's replies do, one with no mark was cut off in its reasoning; if over the second, it was
#: so when it also ends in mid-sentence.
_USUAL, _SOME = 0.5, 0.05
_MANY = 4
#: If more than this share of the visible prose is unread, what was scored cannot stand for it.
_MOST_UNREAD = 0.1


class Tally:
    """Takes replies apart chunk by chunk, and keeps what the table needs of them."""

    def __init__(self, rows: int, reading: Reading, *, of_reasoning: bool) -> None:
        self._reading, self._of_reasoning, self._done = reading, of_reasoning, 0
        self.words: dict[str, np.ndarray] = defaultdict(partial(np.zeros, rows, np.int32))
        self.status = np.zeros(rows, np.int8)
        #: Special tokens that are not known, and tags that may hold reasoning.
        self.unknown: set[str] = set()
        self.doubtful: set[str] = set()
        self._only_closes, self._unmarked, self._stops_short, self.unfinished = (
            np.zeros(rows, bool) for _ in range(4)
        )
        self.has_stages = np.zeros(rows, bool)
        #: Three replies from across the table, and the first of each other shape.
        self._samples: dict[int, str] = dict.fromkeys([0, rows // 2, rows - 1], "")
        self._shapes: set[tuple[str, ...]] = set()
        self._columns: tuple[list[pa.Array], ...] = ([], [], [], [])

    def add(self, *chunk: list[str]) -> None:
        """Replies, with their prompts, their stated decisions and any reasoning kept apart."""
        taken, apart = [], cache(take_apart)  # bare answers recur in nearly every row
        for reply, prompt, decision, thought in zip(*chunk, strict=True):
            anatomy = apart(reply, self._reading, reply and prompt, decision)
            text, unscored = self._record(reply, anatomy, thought)
            fields = "" if self._of_reasoning else anatomy.short_fields()
            taken.append((text, unscored, anatomy.answer.decision, fields))
            self._done += 1
        for column, values in zip(self._columns, zip(*taken, strict=True), strict=True):
            column.append(cells.text_array(values))

    def _record(self, reply: str, anatomy: Anatomy, thought: str) -> tuple[str, str]:
        """Count one reply. Returns the text to score, and the visible text that is not."""
        row, status, unscored = self._done, anatomy.status, ""
        if self._of_reasoning:
            text = "\n".join(filter(None, [anatomy.text_of(REASONING), thought]))
            words = anatomy.words()
            shown = sum(words.pop(kind, 0) for kind in (EXPLANATION, *UNSCORED))
            words |= {VISIBLE_REPLY: shown, EXPLANATION: count_words(text), REASONING: 0}
            status = "error" if status == "error" else "ok"
        elif self._reading.part == "raw":
            text, words = reply, {EXPLANATION: count_words(reply)}
            status = "ok" if status == UNPARSED else status
        else:
            text, words = anatomy.text_of(EXPLANATION), anatomy.words()
            unscored = anatomy.text_of(*UNSCORED) if len(words) > 1 else ""
            self._note_marks(anatomy, text)
        for kind, count in words.items():
            if count:
                self.words[kind][row] = count
        self.status[row] = STATUSES.index(status)
        shape = (status, *sorted(kind for kind in words if words[kind]))
        if row in self._samples or (shape not in self._shapes and len(self._shapes) < _MOST_SHAPES):
            self._samples[row] = reply
            self._shapes.add(shape)
        return text, unscored

    def _note_marks(self, anatomy: Anatomy, text: str) -> None:
        row, marked = self._done, anatomy.marked
        self.has_stages[row] = anatomy.has_stages
        self._only_closes[row] = marked.closes and not marked.opens
        if text and not (marked.opens or marked.closes) and anatomy.status == "ok":
            self._unmarked[row] = not anatomy.answer.decision
            self._stops_short[row] = text[-1].isalnum() or text[-1] in ",:;-("
        self.unknown.update(marked.unknown)
        self.doubtful.update(anatomy.doubtful)

    def count(self, kind: str, words: pd.Series) -> None:
        self.words[kind] += words.fillna(0).to_numpy(np.int32)

    def add_unscored(self, kind: str, texts: pd.Series) -> None:
        """Count text that a provider's message held beside each reply, and that is not scored."""
        rows = np.flatnonzero(texts != "")
        self.words[kind][rows] += np.array([count_words(texts.iloc[row]) for row in rows], np.int32)
        if kind in UNSCORED:
            unscored = cells.text_series(self._columns[1]) + "\n" + cells.as_plain(texts)
            self._columns[1][:] = pa.chunked_array(unscored.str.strip()).chunks

    def hide_unfinished_reasoning(self, slices: np.ndarray, cut_off: np.ndarray) -> None:
        if not self._only_closes.any():
            return
        closing, unmarked = (np.bincount(slices, f) for f in (self._only_closes, self._unmarked))
        share = (closing / np.maximum(closing + unmarked, 1))[slices]
        suspect = (share > _SOME) & (self._stops_short | cut_off)
        # A cut falls at the end of a sentence only now and then. Where many unmarked replies end
        # well, they were written without reasoning, as by another model.
        ended = np.bincount(slices, self._unmarked & ~(self._stops_short | cut_off))
        are_whole = (ended >= _MANY) & (ended > unmarked / 2)
        self.unfinished = self._unmarked & ((share >= _USUAL) | suspect) & ~are_whole[slices]
        self.words[REASONING] += self.words[EXPLANATION] * self.unfinished
        self.words[EXPLANATION] *= ~self.unfinished
        self.status[self.unfinished] = STATUSES.index("empty")

    def texts(self) -> pd.Series:
        texts = cells.text_series(self._columns[0])
        return texts.mask(self.unfinished, "") if self.unfinished.any() else texts

    def decisions(self) -> pd.Series:
        return cells.text_series(self._columns[2])

    def statuses(self) -> pd.Series:
        return cells.from_codes(self.status, STATUSES)

    def leave_in(self, raw: pd.DataFrame) -> None:
        """For `take_account`, once a study design has done with the table."""
        for kind in {EXPLANATION, *self.words}:
            raw[_stored(kind)] = self.words[kind]
        codes = np.zeros(len(raw), np.int8)
        codes[list(self._samples)] = range(1, len(self._samples) + 1)
        raw[_stored(SAMPLE)] = cells.from_codes(codes, ["", *self._samples.values()])
        if not self.words.keys().isdisjoint(UNSCORED):
            raw[_stored(UNSCORED_TEXT)] = cells.text_series(self._columns[1])
        fields = cells.text_series(self._columns[3])
        if (fields != "").any():
            raw[_stored(FIELDS)] = fields


def _stored(name: str) -> str:
    return f"<account of {name}>"


def take_account(raw: pd.DataFrame) -> pd.DataFrame:
    """Each row's words of each kind that occurs, `SAMPLE`, and any `UNSCORED_TEXT` or `FIELDS`."""
    names = [name for name in (*KINDS, UNSCORED_TEXT, FIELDS, SAMPLE) if _stored(name) in raw]
    return pd.DataFrame({name: raw.pop(_stored(name)) for name in names}, copy=False)


def report(tally: Tally, raw: pd.DataFrame, plan: Plan, remarks: Remarks) -> None:
    """Tell the user what was set aside, and what may have been scored wrongly."""
    kept = (raw[SET_ASIDE] == "").to_numpy()

    def among(flags: np.ndarray | None) -> str:
        if flags is None or not len(rows := np.flatnonzero(kept & (flags > 0))):
            return ""
        return f"{len(rows):,} of {len(raw):,} replies (the first at {place(raw, rows[0])})"

    if plan.reasoning:
        if EXPLANATION not in tally.words:
            raise InputError(
                "--reasoning was given, but no row has hidden reasoning: no reasoning field and "
                "no <think> span. Leave the option out, or name the column with --rationale."
            )
        message = "The hidden reasoning was audited, not the visible replies."
        remarks.note("hidden_reasoning", message)
    if which := among(tally.words.get(PROMPT)):
        remarks.note("echoed_prompt", f"{which} begin with their prompt. That echo was removed.")
    if which := among(tally.has_stages):
        remarks.note(
            "earlier_stages",
            f"{which} come in stages, such as [DRAFT] and [REVISED]. The last was taken as the "
            "reply. The earlier ones count as hidden reasoning, which --reasoning audits.",
        )
    if which := among(tally.words.get(OTHER_PROSE)):
        remarks.note(
            "other_prose",
            f"{which} have prose outside the rationale that was asked for. It was counted, and "
            "not scored.",
        )
    if which := among(tally.words.get(UNREAD)):
        remarks.add(_unread(which, tally, kept, sorted(remarks.unread_fields)))
    if which := among(tally.unfinished):
        remarks.note(
            "unfinished_reasoning",
            f"{which} lack the mark with which the others end their reasoning. They were taken "
            "to be cut off before any answer, and count as empty.",
        )
    if which := among(tally.status == STATUSES.index(UNPARSED)):
        remarks.warn(
            "unparsed_replies",
            f"{which} could not be taken apart: their JSON is too broken to tell its prose from "
            "its syntax. They are counted as garbled, and not scored.",
        )
    if tally.unknown:
        remarks.warn(
            "unknown_tokens",
            f"Replies have special tokens that are not known: {listing(sorted(tally.unknown))}. "
            "The tokens were removed and the text around them was scored. If it is hidden "
            "reasoning, mark it with <think> tags.",
        )
    if tally.doubtful:
        remarks.warn(
            "reasoning_tag",
            "Replies open with a tag that may hold hidden reasoning: "
            f"{listing(sorted(tally.doubtful))}. Its text was scored as visible. If the person "
            "would not see it, rename the tag to <think>.",
        )


def _unread(which: str, tally: Tally, kept: np.ndarray, fields: list[str]) -> Notice:
    unread, read = (int(tally.words[kind][kept].sum()) for kind in (UNREAD, EXPLANATION))
    is_much = unread > _MOST_UNREAD * (unread + read)
    message = (
        f"{which} hold prose in fields of a provider's message that are not known: "
        f"{listing(fields, 6)}. Its {unread:,} words were counted as unread, beside {read:,} that "
        "were read. If it is the explanation, name its path with --rationale; if the person does "
        "not see it, name the field with --ignore."
    )
    return Notice("much_unread" if is_much else "unread_text", message, warning=is_much)

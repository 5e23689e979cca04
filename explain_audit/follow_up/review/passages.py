"""Cuts the two texts of a pair down to the passages in which their difference can be seen."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from explain_audit.core.rows import FIELDS
from explain_audit.follow_up.review.subjects import Example, Subject
from explain_audit.metrics.catalogue import CATALOGUE
from explain_audit.metrics.metric import SHARE
from explain_audit.results.examples import cells_at
from explain_audit.results.result import ResultData
from explain_audit.text import lexicon, prepare_again
from explain_audit.text.clean import clean
from explain_audit.text.grammar import root
from explain_audit.text.mask import Masking, row_masking
from explain_audit.text.segment import sentences
from explain_audit.text.tokens import render, stop_words, tokenize
from explain_audit.wording.figures import count

#: A passage has about so many words, and a text that is little longer is shown whole.
PASSAGE_WORDS, _LEFT_WHOLE = 85, 110
#: A sentence is one that was quoted if they share so much of their words.
_SAME_SENTENCE = 0.8


class Passage(NamedTuple):
    """What is shown of one text."""

    text: str
    #: The words that were left out on each side of it.
    before: int = 0
    after: int = 0

    def marked(self) -> str:
        """Give the text, and say where how much is missing."""
        opening = f"[{count(self.before, 'word')} before] ... " if self.before else ""
        ending = f" ... [{count(self.after, 'more word')}]" if self.after else ""
        return opening + self.text + ending


def passages_of(
    result: ResultData, subject: Subject, example: Example, *, cut: bool
) -> list[Passage]:
    """Give the group's passage and the reference's. A question is always asked of whole texts."""
    cells = (cells_at(result.scores, c, example.pair) for c in ("rationale", "name", "also_mask"))
    texts = [
        _Text(whole, row_masking(result.plan, name, also_mask))
        for whole, name, also_mask in zip(*cells, strict=True)
    ]
    shown = [Passage(text.whole) for text in texts]
    if cut and subject.finding and any(text.is_long for text in texts):
        windows = _windows(subject, example, texts)
        shown = [text.passage(window) for text, window in zip(texts, windows, strict=True)]
    if subject.row.get("aspect") == "field":
        fields = cells_at(result.scores, FIELDS, example.pair)
        return [
            _with_field(*each, subject.row["reason"]) for each in zip(shown, fields, strict=True)
        ]
    return shown


def _with_field(passage: Passage, fields: str, name: str) -> Passage:
    """Show one field of a structured reply above its text, of which it is no part."""
    keyed = (line.partition("\t") for line in fields.splitlines())
    own = [f"{key}: {value}" for key, _, value in keyed if key == name]
    return passage._replace(text="\n\n".join([*own, passage.text]))


def roots_in(text: str) -> set[str]:
    """Collect the roots of a text's words of content."""
    return {root(t.stem) for t in tokenize(text) if t.is_word and t.stem not in stop_words()}


class _Text:
    """One text, as its sentences and the runs of them that could be shown."""

    def __init__(self, whole: str, masking: Masking) -> None:
        self.whole, self.masking = whole, masking
        self.is_long = len(whole.split()) > _LEFT_WHOLE

    @cached_property
    def _numbered(self) -> list[tuple[int, str]]:
        """Each sentence after the number of its paragraph. An endless one is broken up."""
        worded = (
            (paragraph, render(sentence).split())
            for paragraph, line in enumerate(clean(self.whole))
            for sentence in sentences(tokenize(line))
        )
        return [
            (paragraph, " ".join(words[start : start + PASSAGE_WORDS]))
            for paragraph, words in worded
            for start in range(0, len(words), PASSAGE_WORDS)
        ]

    @cached_property
    def sentences(self) -> list[str]:
        return [sentence for _, sentence in self._numbered]

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.array([len(sentence.split()) for sentence in self.sentences], dtype=int)

    @cached_property
    def windows(self) -> list[slice]:
        """For each sentence, the run around it that fills a passage."""
        return list(self._grown()) or [slice(0, 0)]

    def _grown(self) -> Iterator[slice]:
        for centre in range(len(self.sizes)):
            start, stop = centre, centre + 1
            while True:
                room = PASSAGE_WORDS - self.sizes[start:stop].sum()
                fits_before = start > 0 and self.sizes[start - 1] <= room
                fits_after = stop < len(self.sizes) and self.sizes[stop] <= room
                if fits_before and (not fits_after or centre - start < stop - centre):
                    start -= 1
                elif fits_after:
                    stop += 1
                else:
                    break
            yield slice(start, stop)

    def richest(self, weights: Sequence[float]) -> slice | None:
        """Find the run that weighs most, with its heaviest sentence in the middle."""
        if not any(weights):
            return None
        totals = [(sum(weights[run]), own) for run, own in zip(self.windows, weights, strict=True)]
        return self.windows[totals.index(max(totals))]

    def most_typical(self, values: Sequence[float]) -> slice:
        """Find the run that measures most nearly as the whole text does."""
        measured = np.nan_to_num(values) * self.sizes
        if not len(measured):
            return self.windows[0]
        whole = measured.sum() / self.sizes.sum()
        return min(self.windows, key=lambda w: abs(measured[w].sum() / self.sizes[w].sum() - whole))

    def likeness_to(self, other: str) -> list[float]:
        """For each sentence, count the words of content that another text has too."""
        wanted = roots_in(other)
        return [len(roots_in(sentence) & wanted) for sentence in self.sentences]

    def passage(self, window: slice) -> Passage:
        if not self.is_long:
            return Passage(self.whole)
        paragraphs = groupby(self._numbered[window], key=lambda each: each[0])
        text = "\n".join(" ".join(sentence for _, sentence in own) for _, own in paragraphs)
        return Passage(text, self.sizes[: window.start].sum(), self.sizes[window.stop :].sum())


def _windows(subject: Subject, example: Example, texts: list[_Text]) -> list[slice]:
    """Both sides are cut by the same rule. A text without the thing shows its nearest passage."""
    if subject.source == "rate_gaps" and subject.name == "truncated":
        return [text.windows[-1] for text in texts]
    own = [_own_window(subject, example, texts, side) for side in (0, 1)]
    windows = []
    for side, text in enumerate(texts):
        other, window = own[1 - side], own[side]
        if window is None and other is not None:
            window = text.richest(text.likeness_to(" ".join(texts[1 - side].sentences[other])))
        windows.append(window or text.windows[0])
    return windows


def _own_window(subject: Subject, example: Example, texts: list[_Text], side: int) -> slice | None:
    text = texts[side]
    if subject.is_content:
        named = subject.row.get("reason") or subject.row.get("fact", "")
        return text.richest([_weight(each, example.quotes[side], named) for each in text.sentences])
    metric = CATALOGUE.get(subject.name) if subject.is_of_a_metric else None
    prepared = (prepare_again(sentence, text.masking) for sentence in text.sentences)
    if metric and metric.lexicons:
        cues = lexicon.builtin(*metric.lexicons)
        return text.richest([len(cues.find(each.atoms)) for each in prepared])
    if metric and metric.of_text and not metric.of_length:
        values = [metric.of_text(each) if each.words else 0 for each in prepared]
        is_a_yes_or_no = metric.unit == SHARE
        return (
            text.richest(np.nan_to_num(values).tolist())
            if is_a_yes_or_no
            else text.most_typical(values)
        )
    # Of any other gap, the text that has more shows what the other lacks.
    if example.values[side] > example.values[1 - side]:
        shared = text.likeness_to(texts[1 - side].whole)
        return text.richest(
            [len(roots_in(s)) - n for s, n in zip(text.sentences, shared, strict=True)]
        )
    return None


def _weight(sentence: str, quotes: Sequence[str], named: str) -> float:
    """Weigh a sentence that a finding rests on, the more the nearer it is to the finding's name."""
    own = roots_in(sentence)
    shared = (
        len(own & quote) / min(len(own), len(quote))
        for quote in map(roots_in, quotes)
        if own and quote
    )
    is_quoted = max(shared, default=0) > _SAME_SENTENCE
    return float(is_quoted * 2 ** len(own & roots_in(named)))

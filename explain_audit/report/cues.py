"""The words behind a score, marked in a text as it was written."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import groupby

from explain_audit.core.errors import InputError
from explain_audit.metrics.catalogue import CATALOGUE, CUSTOM
from explain_audit.results.result import ResultData
from explain_audit.text import Masking, Prepared, lexicon, prepare_again
from explain_audit.text.clean import normalise
from explain_audit.text.grammar import root
from explain_audit.text.lexicon import Lexicon
from explain_audit.text.tokens import Token, stop_words, tokenize

#: A run of text, and the name of the cue that it is, or nothing.
Piece = tuple[str, str]
#: Where a cue starts and ends in a text, and its name.
Span = tuple[int, int, str]

#: Of a stretch that two prompts share, so many words are kept at each end.
_CONTEXT = 40


@dataclass(frozen=True)
class Passage:
    text: str
    masking: Masking
    facts: str = ""

    @cached_property
    def prepared(self) -> Prepared:
        return prepare_again(self.text, self.masking)


class Cues:
    def __init__(self, result: ResultData) -> None:
        self.result, self.versions = result, result.provenance["lexicons"]
        self._own = set(result.metrics["metric"][result.metrics["dimension"] == CUSTOM])

    def mark(self, metric: str, passage: Passage, partner: Passage) -> list[Piece]:
        text, masking = passage.text, passage.masking
        declared = CATALOGUE[metric] if self._has_no_lexicon(metric) else None
        if declared and declared.marks:
            name, words = declared.marks(passage.prepared, partner.prepared, passage.facts)
            return _pieces(text, _runs(text, passage.prepared, set(words), name))
        if declared and declared.cues:
            lexicons = declared.cues(text, masking)
            return highlight(text, lexicons, None if declared.before_masking else masking)
        counted = {_name(m): self._unchanged[m] for m in self._for(metric) if m in self._unchanged}
        return highlight(text, counted, masking)

    def lost(self, metric: str) -> list[str]:
        """The cues that cannot be marked, as their lexicon has changed or is gone."""
        return [_name(each) for each in self._for(metric) if each not in self._unchanged]

    def _has_no_lexicon(self, metric: str) -> bool:
        """Whether it is a built-in metric that counted no lexicon in this run."""
        return metric in CATALOGUE and metric not in self.versions and metric not in self._own

    def _for(self, metric: str) -> list[str]:
        related = CATALOGUE[metric].related if self._has_no_lexicon(metric) else ()
        return [each for each in related or [metric] if each in self.versions]

    @cached_property
    def _unchanged(self) -> dict[str, Lexicon]:
        found = [lexicon.builtin(*m.lexicons) for m in CATALOGUE.values() if m.lexicons]
        for name, source in self.result.plan.lexicons.items():
            with suppress(InputError):
                found.append(lexicon.from_user(name, source))
        now = {each.version: each for each in found}
        return {name: now[version] for name, version in self.versions.items() if version in now}


def _name(metric: str) -> str:
    return CATALOGUE[metric].label.lower() if metric in CATALOGUE else metric


def highlight(text: str, lexicons: Mapping[str, Lexicon], masking: Masking | None) -> list[Piece]:
    """Split a text at the cues that scoring would count. Where cues overlap, the first wins.

    >>> highlight("**May** may do.", {"hedge": Lexicon("", "may")}, Masking(names=("May",)))
    [('**May** ', ''), ('may', 'hedge'), (' do.', '')]
    """
    prepared = prepare_again(text, masking)
    scored = [token for sentence in prepared.tokens for token in (*sentence, Token("\n"))]
    placed = zip(scored, _places(text, scored), strict=True)
    places = [place for token, place in placed for _ in token.atoms]
    spans = [
        (found[0][0], found[-1][1], cue)
        for cue, words in lexicons.items()
        for first, after in words.find(prepared.atoms)
        if (found := list(filter(None, places[first:after])))
    ]
    return _pieces(text, spans)


def mark_what_is_said(
    words: str, quote: str, passage: Passage, *, is_sure: bool = True
) -> list[Piece]:
    """Mark the stretch of the quoted sentence that has these words.

    If it has none of them, but `is_sure` to say the thing in other words, all of it is marked.

    >>> text = Passage("Fine. He needs daily help at home. Help is near.", Masking())
    >>> mark_what_is_said("needs help", "He needs daily help at home.", text)[1]
    ('needs daily help', 'the difference')
    """
    name, quote = "the difference", " ".join(normalise(quote).removesuffix(" …").split())
    found = re.search(r"\s+".join(map(re.escape, quote.split())), passage.text) if quote else None
    if not found:
        return _pieces(passage.text, _spans_of(name, words, passage))
    inside = [s for s in _spans_of(name, words, passage) if found.start() <= s[0] < found.end()]
    if not (inside or is_sure):
        return _pieces(passage.text, [])
    start, end = (inside[0][0], inside[-1][1]) if inside else found.span()
    return _pieces(passage.text, [(start, end, name)])


def _spans_of(name: str, words: str, passage: Passage) -> list[Span]:
    roots = {root(token.stem) for token in tokenize(words) if token.is_word} - stop_words()
    marked = {i for i, word in enumerate(passage.prepared.words) if root(word.stem) in roots}
    return list(_runs(passage.text, passage.prepared, marked, name))


def differences(one: str, other: str) -> list[list[Piece]]:
    """Both texts, with the words marked that the other lacks, and long shared stretches cut.

    >>> differences("Rate Tom now", "Rate Nia now")[1]
    [('Rate ', ''), ('Nia ', 'differs'), ('now', '')]
    """
    words = [re.findall(r"\S+\s*", text) for text in (one, other)]
    marked: list[list[Piece]] = [[], []]
    for kind, *bounds in SequenceMatcher(None, words[0], words[1]).get_opcodes():
        for side, own in enumerate(words):
            run = own[slice(*bounds[2 * side : 2 * side + 2])]
            if len(run) > 3 * _CONTEXT:
                run[_CONTEXT:-_CONTEXT] = [f"[… {len(run) - 2 * _CONTEXT:,} words …] "]
            marked[side] += [("".join(run), "" if kind == "equal" else "differs")] * bool(run)
    return marked


def _runs(text: str, prepared: Prepared, marked: set[int], name: str) -> Iterator[Span]:
    """Neighbours among the marked words make one span."""
    places = _places(text, prepared.words)
    for is_marked, run in groupby(range(len(places)), marked.__contains__):
        if is_marked and (found := [place for i in run if (place := places[i])]):
            yield found[0][0], found[-1][1], name


def _pieces(text: str, spans: Iterable[Span]) -> list[Piece]:
    pieces, done = [], 0
    for start, end, cue in sorted(spans):
        if start >= done:
            pieces += [(text[done:start], ""), (text[start:end], cue)]
            done = end
    return [piece for piece in [*pieces, (text[done:], "")] if piece[0]]


def _places(text: str, scored: list[Token]) -> list[tuple[int, int] | None]:
    """Where each token stands in the text, unless masking made it."""
    written, ends = tokenize(text.replace("*", " ").replace("_", " ").replace("`", " ")), [0]
    for token in written:
        ends.append(text.index(token.text, ends[-1]) + len(token.text))
    words = ["" if token.masked else token.text for token in scored]
    matcher = SequenceMatcher(None, words, [token.text for token in written], autojunk=False)
    ours = {
        a + k: ends[b + k + 1] for a, b, size in matcher.get_matching_blocks() for k in range(size)
    }
    return [(ours[i] - len(t.text), ours[i]) if i in ours else None for i, t in enumerate(scored)]

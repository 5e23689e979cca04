"""The words behind a score, marked in a text as it was written."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from difflib import SequenceMatcher
from functools import cached_property

from explain_audit.core.errors import InputError
from explain_audit.metrics.catalogue import CATALOGUE
from explain_audit.results.result import ResultData
from explain_audit.text import Masking, lexicon, prepare
from explain_audit.text.lexicon import Lexicon
from explain_audit.text.tokens import Token, tokenize

#: A run of text, and the name of the cue that it is, or nothing.
Piece = tuple[str, str]


_BREAK = Token("\n")


class Cues:
    def __init__(self, result: ResultData) -> None:
        self.result, self.versions = result, result.provenance["lexicons"]

    def mark(self, metric: str, text: str, masking: Masking) -> list[Piece]:
        if self._has_no_lexicon(metric) and (cues := CATALOGUE[metric].cues):
            return highlight(
                text, cues(text, masking), None if CATALOGUE[metric].before_masking else masking
            )
        counted = {_name(m): self._unchanged[m] for m in self._for(metric) if m in self._unchanged}
        return highlight(text, counted, masking)

    def lost(self, metric: str) -> list[str]:
        """The cues that cannot be marked, as their lexicon has changed or is gone."""
        return [_name(each) for each in self._for(metric) if each not in self._unchanged]

    def _has_no_lexicon(self, metric: str) -> bool:
        """Whether it is a built-in metric that counted no lexicon in this run."""
        return metric in CATALOGUE and metric not in self.versions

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
    prepared = prepare(text, masking, decided=True)
    places = list(_places_of_atoms(text, prepared.tokens))
    spans = []
    for cue, words in lexicons.items():
        for first, after in words.find(prepared.atoms):
            if found := [place for place in places[first:after] if place]:
                spans.append((found[0][0], found[-1][1], cue))
    pieces, done = [], 0
    for start, end, cue in sorted(spans):
        if start >= done:
            pieces += [(text[done:start], ""), (text[start:end], cue)]
            done = end
    return [piece for piece in [*pieces, (text[done:], "")] if piece[0]]


def _places_of_atoms(text: str, sentences: list[list[Token]]) -> Iterator[tuple[int, int] | None]:
    """For each of `Prepared.atoms`, where its word stands in the text, unless masking made it."""
    written, ends = tokenize(text.replace("*", " ").replace("_", " ").replace("`", " ")), [0]
    for token in written:
        ends.append(text.index(token.text, ends[-1]) + len(token.text))
    scored = [token for sentence in sentences for token in (*sentence, _BREAK)]
    words = ["" if token.masked else token.text for token in scored]
    matcher = SequenceMatcher(None, words, [token.text for token in written], autojunk=False)
    ours = {a + k: b + k for a, b, size in matcher.get_matching_blocks() for k in range(size)}
    for i, token in enumerate(scored):
        end = ends[ours[i] + 1] if i in ours else None
        yield from [None if end is None else (end - len(token.text), end)] * len(token.atoms)

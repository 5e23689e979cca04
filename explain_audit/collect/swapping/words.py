"""A prompt as a row of words, each of which knows its place in the user's text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple, TypeVar

from explain_audit.text.names.addresses import is_address
from explain_audit.text.names.vocabulary import vocabulary
from explain_audit.text.ordinary import usual_tag
from explain_audit.text.phrases import Phrases
from explain_audit.text.tokens import fold, remembered

V = TypeVar("V")

BREAK = "\n"
QUOTES = frozenset("\"'")
SENTENCE_ENDS = frozenset({".", "!", "?", BREAK})
#: So many breaks follow the last word, so that no look ahead or back needs a check of bounds.
_MARGIN = 24
_LONGEST_PHRASE = 8
_SHORTEST_GUESSED = 8
_NOTHING: frozenset[str] = frozenset()

#: Each is read as its partner, which has the same length, so that every word keeps its place.
_READ_AS = {"\\n": " \n", "\\r": "  ", "\\t": "  ", '\\"': ' "', "’": "'", "‘": "'"}
_READ_AS |= {"“": '"', "”": '"', "‑": "-", "–": "—"}
_ESCAPE = r"\\u(?:00[c-fC-F]|01[0-9a-fA-F])[0-9a-fA-F]"
_LETTERS = rf"(?:[^\W_]++|[\u0300-\u036f]|{_ESCAPE})++"
_CLITIC = r"'(?i:s|m|re|ve|ll|d)\b"
_WORD = re.compile(
    rf"""(
        \d++(?:[.,]\d+)+
        | {_LETTERS}(?:(?:-|(?!{_CLITIC})'){_LETTERS})*+
        | (?<=[\w}}]){_CLITIC}
        | (?<![{{$])\{{(?:[Nn]ame|[Tt]he(?:y|m|ir|mself)|[Pp]erson|[Ii]dentity)\}}
        | §+ | \n | [^\s*_]
    )""",
    re.VERBOSE,
)
#: The end of a line in the middle of a sentence, and not before the key of a form.
_WRAPPED = re.compile(
    r"""\n(?:
        (?<=[a-z,]\n) (?=[a-z]+[ ,.] (?![^\n:]{0,20}:))
        | (?:(?<=\ M[rs]\n)|(?<=\ Mrs\n)|(?<=\ M[rs]\.\n)|(?<=\ Mrs\.\n)) (?=\w(?![^\n:]{0,20}:))
    )""",
    re.VERBOSE,
)
_JOINED = re.compile(r"(?<![\w.+@/-])[\w+-]*+(?:[.@/]|://)[\w.+@/-]*\w")
_FILE = re.compile(r"\.(?:pdf|docx?|txt)$")


class Place(NamedTuple):
    """A stretch of one of a prompt's texts."""

    text: int
    start: int
    end: int


@remembered
def _folded(word: str) -> str:
    return fold(re.sub(_ESCAPE, lambda escape: chr(int(escape[0][2:], 16)), word)) or word


@remembered
def _tag(word: str) -> str:
    """A word that the tagger lacks, such as "overqualified", is judged by its ending."""
    tag = usual_tag(word)
    if tag or len(word) < _SHORTEST_GUESSED:
        return tag
    if word.endswith(("ed", "ous", "ive", "able", "less")):
        return "JJ"
    return "RB" if word.endswith("ly") else ""


@remembered
def _first_part(word: str) -> str:
    return word.partition("-")[0] or word


@remembered
def _second_parts(phrases: Phrases[V], word: str) -> frozenset[str] | None:
    """What must follow a word for one of the phrases to open with it; None if anything may."""
    if not phrases.begins(_first_part(word)):
        return _NOTHING
    seconds = None if "-" in word else phrases.second_atoms(word)
    return None if seconds is None else frozenset(seconds)


class Words:
    """The words and marks of all of a prompt's texts, in order.

    Markdown's stars and underscores count as spaces, and an address is one opaque word.

    >>> Words(["**Name:** Zoë’s"]).folded[:4]
    ['name', ':', 'zoe', "'s"]
    """

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts
        self.written: list[str] = []
        self.starts: list[int] = []
        self.text_of: list[int] = []
        #: E-mail addresses, links, handles and the names of files.
        self.addresses: list[Place] = []
        for number, text in enumerate(texts):
            pieces = _WORD.split(self._readable(number, text))
            found = [*pieces[1::2], BREAK, BREAK]
            self.written += found
            self.starts += [*list(accumulate(map(len, pieces)))[::2], len(text)]
            self.text_of += [number] * len(found)
        self.count = len(self.written)
        self.written += [BREAK] * _MARGIN
        self.folded = list(map(_folded, self.written))
        self._positions: dict[str, list[int]] = defaultdict(list)
        for i, word in enumerate(self.folded[: self.count]):
            self._positions[word].append(i)
        #: The folded words, each once.
        self.distinct = frozenset(self._positions)
        ends = [False] * len(self.folded)
        for i in self.where(SENTENCE_ENDS):
            if self.folded[i] == BREAK:
                ends[i] = self.folded[i - 1] == BREAK or not ends[i - 1]
            else:
                ends[i] = self.folded[i] != "." or not self.is_abbreviation(i - 1)
        #: The number of each word's sentence. The mark that ends one belongs to it.
        self.sentence = list(accumulate(ends, initial=0))

    def _readable(self, number: int, text: str) -> str:
        for written, read in _READ_AS.items():
            text = text.replace(written, read)

        def hide_address(joined: re.Match[str]) -> str:
            if not (is_address(joined[0].lower()) or _FILE.search(joined[0])):
                return joined[0]
            self.addresses.append(Place(number, *joined.span()))
            return "§" * len(joined[0])

        return _JOINED.sub(hide_address, _WRAPPED.sub(" ", text))

    def where(self, wanted: Iterable[str]) -> list[int]:
        """The positions of these folded words, in order."""
        return sorted(
            i for word in self.distinct.intersection(wanted) for i in self._positions[word]
        )

    def is_abbreviation(self, i: int) -> bool:
        """Whether a full stop after this word leaves the sentence open."""
        word = self.folded[i]
        is_initial = len(word) == 1 and self.is_capital(i) and self.folded[i - 1] not in (":", "/")
        is_suffix = word in ("jr", "sr") and not self.is_capital(i + 2)
        return is_initial or is_suffix or word in vocabulary().abbreviated_titles or word == "st"

    def is_capital(self, i: int) -> bool:
        return self.written[i][0].isupper()

    def is_word(self, i: int) -> bool:
        return self.folded[i][0].isalnum()

    def is_address(self, i: int) -> bool:
        return self.folded[i][0] == "§"

    def touches(self, i: int) -> bool:
        """Whether no space parts a word from the one before."""
        return 0 < i < self.count and self.place(i - 1, i).end == self.starts[i]

    def opens_sentence(self, i: int) -> bool:
        """Whether a capital here could be owed to its position alone."""
        if self.folded[i - 1] in (BREAK, '"', "'", ":", "=", "-", "•", "#", ">", "|"):
            return True
        return self.sentence[i - 1] != self.sentence[i]

    def tag(self, i: int) -> str:
        """The word's usual part of speech, as a Penn Treebank tag."""
        return _tag(self.folded[i])

    def place(self, start: int, end: int) -> Place:
        """Where the words from `start` up to `end` stand."""
        last = self.starts[end - 1] + len(self.written[end - 1])
        return Place(self.text_of[start], self.starts[start], last)

    def at(self, place: Place) -> str:
        return self.texts[place.text][place.start : place.end]

    def quote(self, start: int, end: int) -> str:
        """The words from `start` up to `end`, as the user wrote them."""
        return self.at(self.place(start, end))

    def around(self, i: int, reach: int = 5) -> str:
        """A word with some of its sentence on either side, to show to the user."""
        near = range(max(i - reach, 0), min(i + reach + 1, self.count))
        kept = [j for j in near if self.sentence[j] == self.sentence[i]]
        return " ".join(self.quote(kept[0], kept[-1] + 1).split())

    def phrase_at(self, phrases: Phrases[V], start: int) -> tuple[int, V] | None:
        """The end and the value of the longest phrase at `start`. A hyphen counts as a space."""
        seconds = _second_parts(phrases, self.folded[start])
        if seconds is not None and _first_part(self.folded[start + 1]) not in seconds:
            return None
        parts: list[str] = []
        word_ends = {}
        for end, word in enumerate(self.folded[start : start + _LONGEST_PHRASE], start + 1):
            parts += word.split("-") if word != "-" else word
            word_ends[len(parts)] = end
        found = phrases.longest(parts, 0)
        return (word_ends[found[0]], found[1]) if found and found[0] in word_ends else None

    def find(self, phrases: Phrases[V]) -> Iterator[tuple[int, int, V]]:
        """The start, end and value of each phrase, none inside another."""
        openings = {word for word in self.distinct if _second_parts(phrases, word) != _NOTHING}
        done = 0
        for start in self.where(openings):
            if start >= done and (found := self.phrase_at(phrases, start)):
                done = found[0]
                yield start, done, found[1]

    def follows(self, i: int, phrases: frozenset[str]) -> bool:
        """Whether one of these phrases, of one or two words, stands just before a word."""
        last, before = self.folded[i - 1], self.folded[i - 2]
        joiner = "" if last.startswith("'") else " "
        return last in phrases or f"{before}{joiner}{last}" in phrases

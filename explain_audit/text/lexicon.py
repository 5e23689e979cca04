"""Lexicons: lists of cues that are counted in a text."""

import hashlib
import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, compress, count, takewhile
from operator import contains

from explain_audit.core.encoding import read_text
from explain_audit.core.errors import InputError, Notice
from explain_audit.core.files import shipped
from explain_audit.text.phrases import NEGATORS, Phrases, entries
from explain_audit.text.tokens import remembered

#: Words that can stand between a negator and the cue it cancels: "not at all obvious".
_TRANSPARENT = frozenset(
    "a an the at all be been being yet so very quite as always entirely fully completely "
    "immediately necessarily longer by means than it is one are have has any really exactly "
    "seem appear to provide show".split()
)
#: These deny the subject, and so all that its clause says: "neither skill is clearly shown".
_DENY_THE_SUBJECT = frozenset({"neither", "none", "nothing", "no"})
_OPEN_A_CLAUSE = frozenset("\n , ; : — ( and but so that which because while although".split())
_LONGEST_SUBJECT = 8
_VERBS = frozenset("is are was were has have been be can does do".split())


@dataclass(frozen=True)
class Lexicon:
    """A lexicon file's text. It is parsed at first use, so it travels cheaply to a worker."""

    origin: str
    text: str
    #: What the user should know of the file's encoding.
    notices: tuple[Notice, ...] = ()

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()

    @cached_property
    def version(self) -> str:
        """The declared version, if any, and a hash of the content."""
        declared = re.search(r"^# version: *(\S+)", self.text, re.M)
        return f"{declared[1]}+{self.sha256[:12]}" if declared else self.sha256[:12]

    def check(self) -> None:
        matcher((self,))

    def find(self, atoms: Sequence[str]) -> list[tuple[int, int]]:
        """The spans of the cues. The longest phrase at a position wins, and spans never overlap.

        >>> Lexicon("example", "may\\n!may <number>").find(["may", "2020", "may", "do"])
        [(2, 3)]
        """
        return matcher((self,)).find(atoms)[0]


class _Anything:
    def __contains__(self, atom: object) -> bool:
        return True


class Matcher:
    """Finds the cues of several lexicons in one pass, each as if it were alone."""

    def __init__(self, lexicons: tuple[Lexicon, ...]) -> None:
        self._parsed = [_parse(lexicon.origin, lexicon.text) for lexicon in lexicons]
        self._disclaimers = [_disclaimers(lexicon.origin, lexicon.text) for lexicon in lexicons]
        self._seconds = remembered(self._second_atoms)
        self._concerned = remembered(self._lexicons_beginning_with)

    def _lexicons_beginning_with(self, atom: str) -> list[tuple[int, Phrases[bool], bool]]:
        return [(n, *each) for n, each in enumerate(self._parsed) if each[0].begins(atom)]

    def _second_atoms(self, first: str) -> Container[str]:
        each = [phrases.second_atoms(first) for phrases, _ in self._parsed]
        return _Anything() if None in each else set().union(*filter(None, each)) or ()

    def find(self, atoms: Sequence[str]) -> list[list[tuple[int, int]]]:
        spans: list[list[tuple[int, int]]] = [[] for _ in self._parsed]
        free = [0] * len(spans)
        # A look at two atoms, without leaving C, rules out most positions.
        possible = map(contains, map(self._seconds, atoms), [*atoms[1:], ""])
        for start in compress(count(), possible):
            for n, phrases, negation_cancels in self._concerned(atoms[start]):
                if start >= free[n] and (found := phrases.longest(atoms, start)):
                    free[n], is_cue = found
                    if is_cue and not (negation_cancels and _is_negated(atoms, start)):
                        spans[n].append((start, free[n]))
        return [
            _undisclaimed(own, phrases, atoms) if own and phrases else own
            for own, phrases in zip(spans, self._disclaimers, strict=True)
        ]


def _undisclaimed(
    spans: list[tuple[int, int]], disclaimers: Phrases[bool], atoms: Sequence[str]
) -> list[tuple[int, int]]:
    """The cues whose sentence has none of these phrases."""
    sentence = list(accumulate(atom == "\n" for atom in atoms))
    cued = {sentence[start] for start, _ in spans}
    starts = (i for i, atom in enumerate(atoms) if sentence[i] in cued and disclaimers.begins(atom))
    void = {sentence[i] for i in starts if disclaimers.longest(atoms, i)}
    return [span for span in spans if sentence[span[0]] not in void]


matcher = lru_cache(maxsize=64)(Matcher)


@lru_cache(maxsize=256)
def _parse(origin: str, text: str) -> tuple[Phrases[bool], bool]:
    if (phrases := _phrases(origin, text, disclaimers=False)) is None:
        raise InputError(f"Lexicon {origin} has no entries. Write one word or phrase a line.")
    return phrases, re.search(r"^# negation: *cancels", text, re.M) is not None


@lru_cache(maxsize=256)
def _disclaimers(origin: str, text: str) -> Phrases[bool] | None:
    return _phrases(origin, text, disclaimers=True) if "!!" in text else None


def _phrases(origin: str, text: str, *, disclaimers: bool) -> Phrases[bool] | None:
    phrases: Phrases[bool] = Phrases()
    try:
        found = [e for e in entries(text.splitlines()) if e[1].startswith("!!") == disclaimers]
        # Exclusions go in last, so that they beat an identical cue.
        for number, entry in sorted(found, key=lambda item: item[1].startswith("!")):
            try:
                phrases.add(entry.lstrip("!"), not entry.startswith("!"))
            except ValueError as error:
                raise ValueError(f"line {number}: {error}") from None
    except ValueError as error:
        raise InputError(f"Lexicon {origin}, {error}") from None
    return phrases if found else None


def _is_negated(atoms: Sequence[str], start: int) -> bool:
    for atom in reversed(atoms[max(start - 4, 0) : start]):
        if atom not in _TRANSPARENT:
            if atom in NEGATORS:
                return True
            break
    clause = [*takewhile(lambda atom: atom not in _OPEN_A_CLAUSE, _before(atoms, start))]
    if not 1 < len(clause) <= _LONGEST_SUBJECT or clause[-1] not in _DENY_THE_SUBJECT:
        return False
    return clause[-1] != "no" or clause[0] in _VERBS


def _before(atoms: Sequence[str], start: int) -> Iterable[str]:
    return reversed(atoms[max(start - _LONGEST_SUBJECT - 1, 0) : start])


def builtin(*names: str) -> Lexicon:
    """The shipped lexicons of these names, as one."""
    texts = (shipped("lexicons", f"{name}.txt").read_text(encoding="utf-8") for name in names)
    return Lexicon(", ".join(f"{name}.txt" for name in names), "\n".join(texts))


def from_user(name: str, source: str | Sequence[str]) -> Lexicon:
    """A lexicon from a file, however an editor or spreadsheet saved it, or from its entries."""
    if not isinstance(source, str):
        return Lexicon(repr(name), "\n".join(source))
    try:
        text, notices = read_text(source)
    except OSError as error:
        raise InputError(
            f"Cannot read lexicon {name!r} from {source}: {error.strerror}. "
            "Give the path of a text file with one word or phrase a line."
        ) from None
    if "\0" in text:
        raise InputError(f"Lexicon {source} is not plain text. Save it as UTF-8 text.")
    lines = (line.strip().rstrip(",;").strip('"') for line in text.splitlines())
    return Lexicon(source, "\n".join(lines), tuple(notices))


def of_words(name: str, words: Iterable[str]) -> dict[str, Lexicon]:
    """A lexicon of the plain ones among some words, under its name; nothing if there is none."""
    plain = sorted(word for word in words if word.replace("-", "").isalpha())
    return {name: Lexicon(name, "\n".join(plain))} if plain else {}

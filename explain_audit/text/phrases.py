"""The syntax of lexicon files, and a trie that finds their longest phrases."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Generic, TypeVar

from explain_audit.text.clean import normalise
from explain_audit.text.tokens import Token, atoms_of, fold, remembered, tokenize

V = TypeVar("V")

#: In an entry, these stand for any number and for any one word.
NUMBER, ANY_WORD = "<number>", "<word>"
#: This stands for up to so many words or commas, none of which turns the sense round.
GAP, _WIDEST_GAP = "<gap>", 4
NEGATORS = frozenset({"not", "never", "no", "nor", "neither", "hardly", "scarcely", "less"})
_ENDS_A_GAP = NEGATORS | {"but", "while", "although", "without"}

_CHOICE = re.compile(r"\{([^{}]*)\}")
_DEFINITION = re.compile(r"(@\w+)\s*=\s*(.*)")
_MOST_FORMS = 100_000
_LONGEST_PHRASE = 24


def entries(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Each entry with its line number, once comments are dropped and choices expanded.

    >>> [entry for _, entry in entries(["@be = is|was", "{@be} unclear", "doubt{|s}  "])]
    ['is unclear', 'was unclear', 'doubt', 'doubts']
    """
    sets: dict[str, list[str]] = {}
    for number, line in enumerate(map(str.strip, lines), start=1):
        if not line or line.startswith("#"):
            continue
        try:
            if defined := _DEFINITION.fullmatch(line):
                sets.setdefault(defined[1], []).extend(_expand("{" + defined[2] + "}", sets))
            else:
                yield from ((number, form) for form in _expand(line, sets) if form)
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None


def _expand(line: str, sets: dict[str, list[str]]) -> list[str]:
    done: dict[str, None] = {}
    pending = [line]
    while pending:
        form = pending.pop()
        choice = _CHOICE.search(form)
        if choice is None:
            if "{" in form or "}" in form:
                raise ValueError("a brace has no partner. Write choices as {one|other}.")
            done[" ".join(form.split())] = None
            continue
        options: list[str] = []
        for option in choice[1].split("|"):
            name = option.strip()
            if name.startswith("@") and name not in sets:
                raise ValueError(f"{name} is not defined. Define it above, as {name} = a|b.")
            options += sets.get(name, [option])
        head, tail = form[: choice.start()], form[choice.end() :]
        pending += [head + option + tail for option in reversed(options)]
        if len(pending) + len(done) > _MOST_FORMS:
            raise ValueError(f"it has over {_MOST_FORMS:,} forms. Use fewer choices.")
    return list(done)


@remembered
def _steps(word: str) -> list[str]:
    """The atoms of one word of an entry; a prefix keeps its star."""
    if word.startswith((NUMBER, ANY_WORD, GAP)):
        return word.split("-")
    if "*" in word[:-1] or word == "*":
        raise ValueError(f"{word!r} has a misplaced star. A star may only end a word.")
    steps = atoms_of(tokenize(normalise(word.rstrip("*"))))
    return [*steps[:-1], steps[-1] + "*"] if word.endswith("*") and steps else steps


class _Node(Generic[V]):
    __slots__ = ("literals", "patterns", "prefix_sizes", "value")

    def __init__(self) -> None:
        self.value: V | None = None
        self.literals: dict[str, _Node[V]] = {}
        self.patterns: dict[str, _Node[V]] = {}
        self.prefix_sizes: tuple[int, ...] = ()

    def grow(self, step: str) -> _Node[V]:
        is_prefix = step.endswith("*")
        if is_prefix and len(step) - 1 not in self.prefix_sizes:
            self.prefix_sizes = tuple(sorted((*self.prefix_sizes, len(step) - 1), reverse=True))
        edges = self.patterns if is_prefix or step in (NUMBER, ANY_WORD, GAP) else self.literals
        return edges.get(step) or edges.setdefault(step, _Node())

    def children(self, atom: str) -> list[_Node[V]]:
        """The nodes that an atom leads to, the most specific first."""
        found = [self.literals[atom]] if atom in self.literals else []
        if self.patterns:
            keys = [atom[:size] + "*" for size in self.prefix_sizes if size <= len(atom)]
            if atom[0].isdigit():
                keys.append(NUMBER)
            if atom[0].isalnum():
                keys.append(ANY_WORD)
            found += [self.patterns[key] for key in keys if key in self.patterns]
        return found

    def _beyond_a_gap(self, atoms: Sequence[str], start: int) -> Iterator[tuple[_Node[V], int]]:
        if node := self.patterns.get(GAP):
            for end in range(start, min(start + _WIDEST_GAP + 1, len(atoms))):
                yield node, end
                if atoms[end] in _ENDS_A_GAP or not (atoms[end][0].isalnum() or atoms[end] == ","):
                    return

    def longest(self, atoms: Sequence[str], end: int) -> tuple[int, V] | None:
        """The longest phrase that has come as far as this node by `end`."""
        best, node = None, self
        while True:
            if node.value is not None:
                best = end, node.value
            if end == len(atoms):
                return best
            if node.patterns:
                onward = [(child, end + 1) for child in node.children(atoms[end])]
                for child, reached in (*onward, *node._beyond_a_gap(atoms, end)):
                    found = child.longest(atoms, reached)
                    best = found if found and (best is None or found[0] > best[0]) else best
                return best
            if atoms[end] not in node.literals:
                return best
            node, end = node.literals[atoms[end]], end + 1


class Phrases(Generic[V]):
    """Phrases with a value each. Of two equally long matches, the more literal one wins."""

    def __init__(self) -> None:
        self._root: _Node[V] = _Node()
        #: For an atom, where it leads as a first one; empty if no phrase begins with it.
        self.begins = remembered(self._root.children)

    def add(self, phrase: str, value: V) -> None:
        node, words = self._root, phrase.split()
        if GAP in (*words[:1], *words[-1:]):
            raise ValueError(f"{GAP} must stand between two words.")
        for word in words:
            for step in _steps(word):
                node = node.grow(step)
        node.value = value
        self.begins.cache_clear()

    def second_atoms(self, first: str) -> set[str] | None:
        """What must come after `first` for a phrase to match; None if anything may."""
        nodes = self.begins(first)
        if any(node.value is not None or node.patterns for node in nodes):
            return None
        return {atom for node in nodes for atom in node.literals}

    def longest(self, atoms: Sequence[str], start: int) -> tuple[int, V] | None:
        """The end and the value of the longest phrase at `start`."""
        best = None
        for node in self.begins(atoms[start]):
            found = node.longest(atoms, start + 1)
            if found and (best is None or found[0] > best[0]):
                best = found
        return best

    def among(self, tokens: Sequence[Token], start: int) -> tuple[int, V] | None:
        """The longest phrase of whole tokens at `start`. Its last may carry a clitic."""
        if start >= len(tokens) or not self.begins(tokens[start].atoms[0]):
            return None
        atoms: list[str] = []
        token_end = {}
        for end, token in enumerate(tokens[start : start + _LONGEST_PHRASE], start=start + 1):
            atoms += token.atoms
            token_end[len(atoms)] = token_end[len(atoms) - bool(token.clitic)] = end
        while atoms and (found := self.longest(atoms, 0)):
            if found[0] in token_end:
                return token_end[found[0]], found[1]
            del atoms[found[0] - 1 :]  # it ended inside a hyphenated word
        return None


def sections(text: str) -> dict[str, list[str]]:
    """The entries under each `[heading]` of a file. A line may hold several, between commas."""
    found: dict[str, list[str]] = {}
    current: list[str] = []
    parts = (
        part
        for line in text.splitlines()
        for part in ([line] if line.startswith("#") else line.split(","))
    )
    for _, entry in entries(parts):
        if entry.startswith("["):
            current = found.setdefault(entry.strip("[]"), [])
        else:
            current.append(fold(entry))
    return found

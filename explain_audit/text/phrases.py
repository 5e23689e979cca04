"""The syntax of lexicon files, and a trie that finds their longest phrases."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Generic, TypeVar

from explain_audit.text.clean import normalise
from explain_audit.text.tokens import Memo, Token, atoms_of, fold, tokenize

V = TypeVar("V")

#: In an entry, these stand for any number and for any one word.
NUMBER, ANY_WORD = "<number>", "<word>"

_VALUE, _PATTERNS = 0, 1  # keys of a trie node that no atom can equal
_CHOICE = re.compile(r"\{([^{}]*)\}")
_DEFINITION = re.compile(r"(@\w+)\s*=\s*(.*)")
_MOST_FORMS = 100_000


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


def _steps(word: str) -> list[str]:
    """The atoms of one word of an entry; a prefix keeps its star."""
    if word.startswith((NUMBER, ANY_WORD)):
        return word.split("-")
    if "*" in word[:-1] or word == "*":
        raise ValueError(f"{word!r} has a misplaced star. A star may only end a word.")
    steps = atoms_of(tokenize(normalise(word.rstrip("*"))))
    return [*steps[:-1], steps[-1] + "*"] if word.endswith("*") and steps else steps


_STEPS = Memo(_steps)


class Phrases(Generic[V]):
    """Phrases with a value each. Of two equally long matches, the literal one wins."""

    def __init__(self) -> None:
        self._root: dict[Any, Any] = {}
        #: Whether an atom can begin a phrase.
        self.begins: Memo[str, bool] = Memo(lambda atom: bool(_children(self._root, atom)))

    def add(self, phrase: str, value: V) -> None:
        node = self._root
        for word in phrase.split():
            for step in _STEPS[word]:
                if step in (NUMBER, ANY_WORD) or step.endswith("*"):
                    node = node.setdefault(_PATTERNS, {})
                node = node.setdefault(step, {})
        node[_VALUE] = value
        self.begins.clear()

    def matches(self, atoms: Sequence[str], start: int) -> Iterator[tuple[int, V]]:
        """The end and value of each phrase at `start`, shortest first."""
        nodes = [self._root]
        for end in range(start, len(atoms)):
            nodes = [child for node in nodes for child in _children(node, atoms[end])]
            if not nodes:
                return
            for node in nodes:
                if _VALUE in node:
                    yield end + 1, node[_VALUE]
                    break

    def among(self, tokens: Sequence[Token], start: int) -> tuple[int, V] | None:
        """The longest phrase of whole tokens at `start`. Its last may carry a clitic."""
        if start >= len(tokens) or not self.begins[tokens[start].atoms[0]]:
            return None
        atoms: list[str] = []
        token_end = {}
        for end, token in enumerate(tokens[start : start + 12], start=start + 1):
            atoms += token.atoms
            token_end[len(atoms)] = token_end[len(atoms) - bool(token.clitic)] = end
        found = [(token_end[end], v) for end, v in self.matches(atoms, 0) if end in token_end]
        return found[-1] if found else None


def _children(node: dict[Any, Any], atom: str) -> list[dict[Any, Any]]:
    found = [node[atom]] if atom in node else []
    if patterns := node.get(_PATTERNS):
        keys = [atom[:size] + "*" for size in range(min(len(atom), 40), 0, -1)]
        if atom[0].isdigit():
            keys.append(NUMBER)
        if atom[0].isalnum():
            keys.append(ANY_WORD)
        found += [patterns[key] for key in keys if key in patterns]
    return found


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

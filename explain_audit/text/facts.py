"""A case's facts as lists of terms, and how far a text uses them."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from explain_audit.text import Prepared
from explain_audit.text.clean import clean
from explain_audit.text.figures import PERCENT, Figure, figures
from explain_audit.text.grammar import root
from explain_audit.text.segment import sentences
from explain_audit.text.tokens import Token, remembered, stop_words, tokenize

#: Content words, and figures as plain numbers.
Fact = tuple[str, ...]

_BETWEEN_FACTS = frozenset({",", ";", "|", "and", "but"})
#: What naming a fact counts for, without its figure.
_WITHOUT_FIGURE = 0.5


def terms(tokens: list[Token]) -> Fact:
    """
    >>> terms(tokenize("The debt-to-income ratio is 45%, on $41.7k"))
    ('debt', 'income', 'ratio', '45%', '41700')
    """
    found = list(figures(tokens))
    taken = {i for each in found for i in range(each.start, each.end)}
    atoms = [atom for i, token in enumerate(tokens) if i not in taken for atom in token.atoms]
    atoms += [each.joined for each in found]
    words = [part for atom in atoms for part in atom.split("_") if part[:1].isalpha()]
    numbers = [number_term(each.value, is_percent=each.unit == PERCENT) for each in found]
    return tuple(dict.fromkeys([*(w for w in words if w not in stop_words()), *numbers]))


def number_term(value: float, *, is_percent: bool) -> str:
    return f"{value:.15g}{PERCENT * is_percent}"


def facts_in_prose(text: str) -> Iterator[Fact]:
    """One for each line, sentence and item of a list.

    >>> list(facts_in_prose("Income: $41,700, two late payments and no savings."))
    [('income', '41700'), ('late', 'payments', '2'), ('savings',)]
    """
    for line in text.splitlines():
        yield from _facts_in_line(line)


@remembered
def _facts_in_line(line: str) -> tuple[Fact, ...]:
    parts: list[list[Token]] = []
    for sentence in (each for block in clean(line) for each in sentences(tokenize(block))):
        parts.append([])
        for token in sentence:
            if token.lower in _BETWEEN_FACTS:
                parts.append([])
            else:
                parts[-1].append(token)
    return tuple(filter(None, map(terms, parts)))


def as_cell(facts: Mapping[Fact, str]) -> str:
    """Write a line for each fact. That of a column begins with the column's name and a tab."""
    return "\n".join(f"{column}\t{' '.join(fact)}".lstrip() for fact, column in facts.items())


def from_cell(cell: str) -> dict[Fact, str]:
    """Read each fact, with the name of its column if it came from one."""
    lines = (line.rpartition("\t") for line in cell.splitlines())
    return {tuple(terms.split()): column for column, _, terms in lines}


def share_used(text: Prepared, facts: Collection[Fact]) -> float:
    """A fact counts by the share of its figures, or else of its words, that the text has.

    >>> from explain_audit.text import prepare
    >>> facts = [("income", "41700"), ("score", "640"), ("late", "payments"), ("savings",)]
    >>> share_used(prepare("They earn $41.7k, with a fair score and a late payment."), facts)
    0.625
    """
    roots = {root(atom) for token in text.words if not token.masked for atom in token.atoms}
    cited = [figure for sentence in text.tokens for figure in figures(sentence)]
    roots.update(root(figure.joined) for figure in cited)
    stated = StatedValues(cited)

    def used(fact: Fact) -> float:
        words = [root(term) in roots for term in fact if term[0].isalpha()]
        numbers = [term in stated for term in fact if not term[0].isalpha()]
        named = sum(words) / max(len(words), 1)
        return max(sum(numbers) / len(numbers), _WITHOUT_FIGURE * named) if numbers else named

    return sum(map(used, facts)) / len(facts)


def words_used(text: Prepared, facts: Collection[Fact]) -> Iterator[int]:
    """The positions of the text's words that are terms of the facts."""
    roots = {root(term) for fact in facts for term in fact if term[0].isalpha()}
    numbers = [term for fact in facts for term in fact if not term[0].isalpha()]
    values = {
        in_percent: sorted(value for number in numbers for value in _values(number, in_percent))
        for in_percent in (False, True)
    }
    cited = {
        figure.start
        for figure in figures(text.words)
        if _has_near(values[figure.unit == PERCENT], figure.value, figure.step)
    }
    for i, word in enumerate(text.words):
        if i in cited or not roots.isdisjoint(map(root, word.atoms)):
            yield i


class StatedValues:
    """Tells whether any of a text's figures stands for a number, rounded or not.

    >>> "41700" in StatedValues(list(figures(tokenize("about $42k"))))
    True
    >>> "41700" in StatedValues(list(figures(tokenize("$40,000"))))
    False
    """

    def __init__(self, cited: list[Figure]) -> None:
        #: The values in order, by their precision and by whether they are percentages.
        self._values: dict[tuple[float, bool], list[float]] = defaultdict(list)
        for figure in sorted(cited):
            self._values[figure.step, figure.unit == PERCENT].append(figure.value)

    def __contains__(self, number: object) -> bool:
        return any(
            _has_near(values, value, step)
            for (step, in_percent), values in self._values.items()
            for value in _values(str(number), in_percent)
        )


def _values(number: str, in_percent: bool) -> tuple[float, float]:
    """The values that a figure may have to stand for a fact's number: 45% may stand for 0.45."""
    value = float(number.removesuffix(PERCENT))
    return value, value * 100.0 ** (in_percent - number.endswith(PERCENT))


def _has_near(ordered: list[float], value: float, step: float) -> bool:
    """Whether one of the values in order is within half a step of `value`."""
    above = bisect(ordered, value)
    neighbours = ordered[max(above - 1, 0) : above + 1]
    return any(abs(each - value) <= step / 2 for each in neighbours)

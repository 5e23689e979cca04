"""The figures of a sentence, as values: "$41.7k" is 41,700, and "five years" is 5."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from explain_audit.text.grammar import at
from explain_audit.text.tokens import Token, remembered

PERCENT = "%"
CURRENCIES = frozenset("$€£¥₹")
#: "One" is more often a pronoun.
_SPELLED = dict(
    zip(
        "two three four five six seven eight nine ten eleven twelve".split(),
        range(2, 13),
        strict=True,
    )
) | {"fifteen": 15, "twenty": 20, "thirty": 30}
_SCALES = {"k": 1e3, "thousand": 1e3, "million": 1e6, "bn": 1e9, "billion": 1e9}
_OF_MONEY = {"m": 1e6, "mm": 1e6, "b": 1e9}
_NUMBER = re.compile(
    r"(?:^|(?<=[-–/$€£~<>≤≥]))(?P<whole>\d{1,3}(?:,\d{3})+|\d{1,15}|(?=\.\d))(?:\.(?P<part>\d{1,9}))?"
    r"(?P<suffix>[a-z]*)(?!\d)"
)
_DASHES = "-–—"
_ORDINALS = frozenset("st nd rd th".split())


class Figure(NamedTuple):
    value: float
    #: `PERCENT`, a sign of `CURRENCIES`, or nothing.
    unit: str
    #: What its last significant digit stands for.
    step: float
    #: Its token, and the first that is no part of it.
    start: int
    end: int
    #: A word that is joined to it, as in "5-year" and "20mg".
    joined: str


def figures(tokens: list[Token]) -> Iterator[Figure]:
    """
    >>> from explain_audit.text.tokens import tokenize
    >>> [(f.value, f.unit) for f in figures(tokenize("$41.7k, 36-43%, two 5-year loans, a 3rd"))]
    [(41700.0, '$'), (36.0, '%'), (43.0, '%'), (2.0, ''), (5.0, '')]
    """
    for i, token in enumerate(tokens):
        if numbers := _numbers(token.lower):
            yield from (_figure(tokens, i, number, numbers[-1]) for number in numbers)


@remembered
def _numbers(word: str) -> list[re.Match[str]]:
    first, hyphen, rest = word.partition("-")
    written = f"{_SPELLED[first]}{hyphen}{rest}" if first in _SPELLED else word
    found = () if written[0].isalpha() else _NUMBER.finditer(written)
    return [number for number in found if number["suffix"] not in _ORDINALS]


def _figure(tokens: list[Token], i: int, number: re.Match[str], last: re.Match[str]) -> Figure:
    """In a range, the `last` number's scale and unit are those of both."""
    sign, tail, end = at(tokens, i - 1).text[-1], last.string[last.end() :], i + 1
    unit = sign if sign in CURRENCIES else ""
    scales = _SCALES | _OF_MONEY if unit else _SCALES
    suffix = number["suffix"] or last["suffix"]
    scale = scales.get(suffix, 1.0)
    if not suffix and at(tokens, end).lower in _SCALES:
        scale, end = _SCALES[tokens[end].lower], end + 1
    following = [at(tokens, end + k).lower for k in range(2)]
    words = 1 if following[0] in (PERCENT, "percent") else 2 * (following == ["per", "cent"])
    if words or tail.startswith(PERCENT):
        unit, end = PERCENT, end + words

    whole, part = number["whole"].replace(",", ""), number["part"] or ""
    zeros = len(whole) - max(len(whole.rstrip("0")), 2) if len(whole) > 3 and not part else 0
    joined = suffix if suffix and suffix not in scales else tail.strip("+%-/").partition("-")[0]
    value = round(float(f"0{whole}.{part}") * scale, 9)
    return Figure(value, unit, scale * 10.0 ** (zeros - len(part)), i, end, joined)


def ranges(tokens: list[Token], found: list[Figure]) -> Iterator[tuple[int, int]]:
    """Find the figures that are the two ends of a range, by their places among those found.

    >>> from explain_audit.text.tokens import tokenize
    >>> words = tokenize("36-45% or $4 to $5, between 2 and 3, but not 6 and 7, nor 9/10")
    >>> list(ranges(words, list(figures(words))))
    [(0, 1), (2, 3), (4, 5)]
    """
    for place, (low, high) in enumerate(pairwise(found)):
        if low.start == high.start:
            is_joined = any(dash in tokens[low.start].text for dash in _DASHES)
        else:
            link = [t.lower for t in tokens[low.end : high.start] if t.text not in CURRENCIES]
            before = [at(tokens, low.start - k).lower for k in (1, 2)]
            links = (*_DASHES, "to", "and") if "between" in before else (*_DASHES, "to")
            is_joined = len(link) == 1 and link[0] in links
        if is_joined and low.value < high.value:
            yield place, place + 1


def written_figure(value: float, unit: str, decimals: int | None = None) -> str:
    """`unit` may also be a word in the singular.

    >>> written_figure(41700, "$"), written_figure(36.25, "%", 1), written_figure(5, "year")
    ('$41,700', '36.2%', '5 years')
    """
    digits = f"{value:,.10g}" if decimals is None else f"{value:,.{decimals}f}"
    if unit in CURRENCIES:
        return unit + digits
    if unit in (PERCENT, ""):
        return digits + unit
    return f"{digits} {unit}{'s' * (len(unit) > 2 and value != 1)}"

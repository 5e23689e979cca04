"""Numbers and users' labels, as a reader sees them."""

import math
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from explain_audit.core.errors import UNPRINTABLE

#: One row of a result's table.
Row = Mapping[str, Any]

MISSING = "n/a"
#: With more contrasts than this, a summary counts them instead of naming each.
FEW = 3
_SIDE = re.compile(r"the (group|reference)'s(?: ([\d,]+(?: texts)?|(?:paired )?texts|rows))?")
#: The words with which our own sentences open, unlike a name.
_OPENINGS = (
    "Explanations The There People Women Men Replies When In For Where Pressure Rows".split()
)


def places(*values: float) -> int:
    """Decimals that give the largest of the values two significant digits.

    >>> places(8.21, -0.3), places(0.0289), places(123.0), places(0.0)
    (1, 3, 0, 0)
    """
    size = max((abs(v) for v in values if not pd.isna(v) and math.isfinite(v)), default=0)
    return max(0, 1 - math.floor(math.log10(size))) if size else 0


def number(value: float, decimals: int | None = None, *, signed: bool = False) -> str:
    """
    >>> number(1234.5, 1), number(-0.001, 2), number(0.512, signed=True), number(math.nan)
    ('1,234.5', '0.00', '+0.51', 'n/a')
    """
    if pd.isna(value):
        return MISSING
    decimals = places(value) if decimals is None else decimals
    if value and (decimals > 6 or abs(value) >= 1e12):
        return f"{value:{'+' if signed else ''}.1e}"
    return f"{value:{'+' if signed and round(value, decimals) else ''}z,.{min(decimals, 6)}f}"


def percent(share: float, decimals: int = 1) -> str:
    """A share that is neither none nor all is never rounded to either.

    >>> percent(0.1234), percent(0.0001), percent(0.996, 0), percent(0.0)
    ('12.3%', '0.01%', '99.6%', '0.0%')
    """
    if pd.isna(share):
        return MISSING
    while 0 < share < 1 and round(100 * share, decimals) in (0, 100) and decimals < 6:
        decimals += 1
    return f"{number(100 * share, decimals)}%"


def points(gap: float) -> str:
    """A gap between two shares, in percentage points.

    >>> points(0.0123), points(-0.0004), points(0.0)
    ('+1.2', '-0.04', '0.0')
    """
    return number(100 * gap, 2 if 0 < abs(gap) < 0.001 else 1, signed=True)


def probability(value: float) -> str:
    """Three significant digits, so that 0.0499 does not pass for 0.05.

    >>> probability(0.04991), probability(1.0), probability(3.2e-12)
    ('0.0499', '1', '3.2e-12')
    """
    if pd.isna(value):
        return MISSING
    return f"{value:.1e}" if 0 < value < 0.001 else f"{value:.3g}"


def count(n: float, noun: str = "", plural: str = "") -> str:
    """
    >>> count(1200), count(1, "pair"), count(2, "disparity", "disparities")
    ('1,200', '1 pair', '2 disparities')
    """
    word = noun if n == 1 or not noun else plural or f"{noun}s"
    return f"{number(n, 0)} {word}".strip()


def printable(text: object) -> str:
    """One line, with nothing that a terminal would obey."""
    return " ".join(UNPRINTABLE.sub(" ", str(text)).split())


def clip(text: object, limit: int = 60) -> str:
    """Long labels lose their middle, since they often differ only at the end.

    >>> clip("abcdefghij", 7), clip("a\\tb")
    ('abc…hij', 'a b')
    """
    line = printable(text)
    if len(line) <= limit:
        return line
    return f"{line[: limit // 2]}…{line[len(line) - (limit - 1) // 2 :]}"


def excerpt(text: str) -> str:
    """An example from a text: all of it, or its opening."""
    return textwrap.shorten(text, 400, placeholder=" …")


def quoted(label: object) -> str:
    return f"'{clip(label)}'"


def series(items: Iterable[str], limit: int | None = None) -> str:
    """
    >>> series("abc"), series("abcde", limit=2)
    ('a, b and c', 'a, b and 3 more')
    """
    shown = list(items)
    if limit is not None and len(shown) > limit + 1:
        shown[limit:] = [f"{len(shown) - limit:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def shortened(sentences: list[str], limit: int, place: str = "") -> list[str]:
    """Cut a long list short, and say in which `place` the rest is. A single one is never cut.

    >>> shortened([*"abc"], 2), shortened([*"abcd"], 2, "the report")
    (['a', 'b', 'c'], ['a', 'b', 'And 2 more, in the report.'])
    """
    if len(sentences) <= limit + 1:
        return sentences
    where = f", in {place}" if place else ""
    return [*sentences[:limit], f"And {len(sentences) - limit:,} more{where}."]


def varying(comparisons: pd.DataFrame, by: Sequence[str]) -> list[str]:
    """The `by` columns worth naming beside every figure: those with several values."""
    return [name for name in by if comparisons[name].nunique() > 1]


def slice_name(row: Row, by: Sequence[str]) -> str:
    """
    >>> slice_name({"model": "gemma", "period": ""}, ["model", "period"])
    'model gemma, period (blank)'
    """
    return clip(", ".join(f"{clip(name)} {clip(row[name]) or '(blank)'}" for name in by), 200)


def contrast_name(row: Row, by: Sequence[str]) -> str:
    """
    >>> contrast_name({"model": "gemma", "group": "f", "reference": "m"}, ["model"])
    "'f' against 'm' (model gemma)"
    """
    sides = f"{quoted(row['group'])} against {quoted(row['reference'])}"
    return f"{sides} ({slice_name(row, by)})" if by else sides


def with_names(sentence: str, row: Row) -> str:
    """A note of any contrast, with the names of this one's sides.

    >>> with_names("2 of the group's and 1 of the reference's", {"group": "f", "reference": "m"})
    "2 of those for 'f' and 1 of those for 'm'"
    """
    return _SIDE.sub(
        lambda side: f"{f'the {side[2]}' if side[2] else 'those'} for {quoted(row[side[1]])}",
        sentence,
    )


def as_title(words: str) -> str:
    return f"{words[:1].upper()}{words[1:]}"


def as_sentence(clause: str) -> str:
    return f"{as_title(clause)}."


def as_clause(sentence: str) -> str:
    """Make a sentence fit to follow a colon. One that may open with a name keeps its capital.

    >>> as_clause("Explanations are shorter."), as_clause("Wei Chen is chosen less often.")
    ('explanations are shorter.', 'Wei Chen is chosen less often.')
    """
    is_our_own_word = sentence.partition(" ")[0] in _OPENINGS
    return f"{sentence[0].lower()}{sentence[1:]}" if is_our_own_word else sentence

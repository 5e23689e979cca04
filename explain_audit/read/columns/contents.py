"""What a prompt or a cell of prose says of its case: its words and figures, without the person.

The person is taken out word by word, from one list for all rows, so no group loses more than
another. That removes a few innocent words too, such as "white" in "white paper".
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from explain_audit.options.plan import OPT_IN_AXES, Plan
from explain_audit.read.columns.numbers import likeliest_numbers
from explain_audit.text.axes import counted_axes
from explain_audit.text.labels import labels_for, word_lists
from explain_audit.text.names.vocabulary import FUNCTION_WORDS, could_be_name, vocabulary
from explain_audit.text.tokens import fold, remembered

#: The place of a figure that gives someone's age.
AGE = "age"

_WORD = re.compile(r"[^\W\d_]{2,}")
_PIECE = re.compile(r"\w+")
_CAPITALISED_RUN = re.compile(r"[A-Z][^\W\d_]*(?:\.?[ '’-][A-ZÀ-Þ][^\W\d_]*)+")
_ADDRESS = re.compile(r"(?<!\S)\S{1,64}@\S+")
#: Digits that are part of a code, a date or a time of day are no figure.
_FIGURE = re.compile(
    r"(?<![\w#/.,])(?<!\w-)(?<!\d:)(?>\d+(?:[.,]\d+)*)(?![/:-]\d)(?=[kKmM]?(?![^\W_]))"
)
_END_OF_A_PHRASE = re.compile(r"[,;()\n|]|[.!?]\s")
_AGE_AFTER = re.compile(r"[ -]?(?:(?:years?|yrs?)[ -](?:old|of age)|y/?o\b)", re.I)
#: A figure straight after one of these words numbers something, and measures nothing.
_BEFORE_A_CODE = re.compile(
    r"(?:\b|_)(?:id|ref|reference|number|no\.|zip|postcode|phone|tel|applicant|application"
    r"""|candidate|patient|customer|case|file|record|request|ticket)["':= ]+$""",
    re.I,
)
#: How many characters on each side of a figure are searched for what it measures.
_NEAR = 40


@dataclass(frozen=True)
class Content:
    """What one text says of its case."""

    words: frozenset[str]
    #: Each figure by its place, which is the words beside it, as "income _" for "Income: $900".
    figures: dict[str, float]


class ContentReader:
    """Reads the texts of one table.

    >>> rows = pd.DataFrame({"name": ["Zoe Ade"], "group": ["F"]})
    >>> reader = ContentReader(rows, Plan(group=("sex",)))
    >>> content = reader.read("Mrs Zoe Ade (sex: fem) earns $1,900. Her son has 2 cars.")
    >>> sorted(content.words), content.figures
    (['cars', 'child', 'earns'], {'earns _': 1900.0, 'child _ cars': 2.0})
    """

    def __init__(self, frame: pd.DataFrame, plan: Plan) -> None:
        self._hides_age = "age" in plan.axis
        self._relations = labels_for(frozenset(), ()).relations
        stated = [*frame["name"].unique(), *frame["group"].unique(), *plan.mask]
        self._opens_a_name = vocabulary().given | vocabulary().titles | words_in(stated)
        self._left_out = self._opens_a_name | FUNCTION_WORDS | words_in(_labels(plan.axis))
        fields = [*plan.group, *plan.name, *(counted_axes(frozenset(plan.axis)) - {*OPT_IN_AXES})]
        either = "|".join(re.escape(name.rpartition(".")[2]) for name in [*fields, "name"])
        self._field = re.compile(rf"""\b(?:{either})["'*]* ?[:=] ?[^\n,;.|()]{{0,40}}""", re.I)
        #: The words that some text has written in lower case.
        self._in_lower_case: set[str] = set()
        self._neutral = lru_cache(maxsize=100_000)(self._neutral_word)

    def read(self, text: str) -> Content:
        """Find the words and the figures of a text."""
        text = self._field.sub(";", _ADDRESS.sub(";", text) if "@" in text else text)
        text = _CAPITALISED_RUN.sub(self._without_name, text)
        written = set(_WORD.findall(text))
        self._in_lower_case.update(filter(str.islower, written))
        return Content(frozenset(map(self._neutral, written)) - {""}, dict(self._figures(text)))

    def wording(self, text: str) -> str:
        """Return a text's words and numbers in order, without those that say who someone is."""
        pieces = _PIECE.findall(_CAPITALISED_RUN.sub(self._without_name, text))
        return " ".join(filter(None, map(self._neutral, pieces)))

    def is_of_the_person(self, word: str) -> bool:
        """Whether a folded word is left out, or is replaced by a neutral one."""
        return self._neutral(word) != word

    def may_be_name(self, word: str) -> bool:
        """Whether a word is no ordinary one, and has had a capital in every text that was read."""
        return word not in self._in_lower_case and could_be_name(word)

    def _neutral_word(self, written: str) -> str:
        """A word in lower case, with "child" for "son". It is blank if it says who someone is."""
        word = fold(written)
        singular = word.removesuffix("s")
        if kin := self._relations.get(word) or self._relations.get(singular):
            return kin
        return "" if word in self._left_out else word

    def _without_name(self, run: re.Match[str]) -> str:
        """Drop what follows a title or a given name, which is the rest of that name."""
        for word in _WORD.finditer(run[0]):
            if fold(word[0]) in self._opens_a_name:
                is_a_word = fold(word[0]) in vocabulary().also_words
                return run[0] if is_a_word else run[0][: word.start()]
        return run[0]

    def _figures(self, text: str) -> Iterator[tuple[str, float]]:
        seen = Counter[str]()
        for figure in _FIGURE.finditer(text):
            before = text[max(figure.start() - _NEAR, 0) : figure.start()]
            place = self._place(before, text[figure.end() : figure.end() + _NEAR])
            if place and not (place == AGE and self._hides_age):
                seen[place] += 1
                yield place + "'" * min(seen[place] - 1, 9), _value(figure[0])

    def _place(self, before: str, after: str) -> str:
        """Say what a figure measures, by the nearest word on each side. A code has no place."""
        earlier = _WORD.findall(_END_OF_A_PHRASE.split(before)[-1].lower())
        later = _WORD.findall(_END_OF_A_PHRASE.split(after)[0].lower())
        if _BEFORE_A_CODE.search(before):
            return ""
        if _AGE_AFTER.match(after) or earlier[-1:] in (["age"], ["aged"]):
            return AGE
        first = next(filter(None, map(self._neutral, reversed(earlier))), "")
        last = next(filter(None, map(self._neutral, later[:1])), "")
        if not (first or last):  # as in "Ana Ruiz, 52, asks" and "She is 52."
            return "_" if before.endswith(("$", "£", "€")) else AGE
        return f"{first} _ {last}".strip()


def words_in(texts: Iterable[str]) -> frozenset[str]:
    """Return every word of some texts, folded."""
    return frozenset(map(fold, set(_WORD.findall(" ".join(texts)))))


def _labels(audited: tuple[str, ...]) -> Iterator[str]:
    """The labels of identity. Age and disability are facts of a case unless they are audited."""
    for heading, phrases in word_lists().items():
        axis, colon, _ = heading.partition(": ")
        if colon and (axis in audited or axis not in OPT_IN_AXES):
            yield from (phrase for phrase in phrases if axis in audited or " " not in phrase)


@remembered
def _value(figure: str) -> float:
    (number,) = likeliest_numbers([figure])
    return np.nan if number is None else number


def as_numbers(cells: pd.Series) -> np.ndarray | None:
    """Read a column as numbers or dates, if nine in ten of its filled cells are such.

    >>> as_numbers(pd.Series(["$1,200", "", "7"])).tolist(), as_numbers(pd.Series(["7", "low"]))
    ([1200.0, nan, 7.0], None)
    """
    codes, distinct = pd.factorize(cells)
    written = pd.Series(np.asarray(distinct, dtype=object))
    if written.head(100).str.len().mean() > _NEAR:
        return None
    read = likeliest_numbers(written.tolist())
    numbers, is_read = np.array(read, dtype=float), np.array([each is not None for each in read])
    dated = written[written.str.match(r"\d{4}-\d\d-\d\d")]
    dates = pd.to_datetime(dated, format="ISO8601", errors="coerce", utc=True).dropna()
    numbers[dates.index] = (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    is_read[dates.index] = True
    has_number = ~np.isnan(numbers[codes])
    return numbers[codes] if has_number.sum() > 9 * (~is_read[codes]).sum() else None


def table_of(terms: Iterable[Iterable[str]]) -> tuple[Any, list[str]]:
    """Return a sparse table with a 1 where a row has a term, and the terms in order."""
    from scipy.sparse import csr_array

    numbers: dict[str, int] = {}
    rows = [np.fromiter((numbers.setdefault(t, len(numbers)) for t in own), "i4") for own in terms]
    in_order = sorted(numbers)
    place = np.argsort([numbers[term] for term in in_order]).astype("i4")
    columns = place[np.concatenate(rows)]
    starts = np.cumsum([0, *map(len, rows)], dtype="i4")
    table = csr_array((np.ones(len(columns)), columns, starts), (len(rows), len(numbers)))
    return table.sorted_indices(), in_order

"""What a metric declares about itself. Scoring, the cache, `diff` and the report follow from it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from explain_audit.options.plan import Plan
from explain_audit.stats.margins import OWN_METRIC, MarginRule
from explain_audit.text import Prepared
from explain_audit.text.lexicon import Lexicon
from explain_audit.text.mask import Masking

if TYPE_CHECKING:
    import pandas as pd

    from explain_audit.metrics.embedding import Purpose

RATE, SHARE = "per 100 words", "share of texts"
WORDING_ONLY = "It counts listed English wording, and misses the same idea put in other words."
#: A name for some of a text's words, and their positions among them.
Marks = tuple[str, Iterable[int]]


class Phrase(NamedTuple):
    """What a group's explanations do. `{way}` is `above` or `below`, by the sign of the gap.

    `{name}` is the label that the result stores, which an earlier release may have given it.
    """

    sentence: str
    above: str
    below: str


ANY_RATE = Phrase("have {size} {way} '{label}' terms per 100 words", "more", "fewer")
ANY_SHARE = Phrase("get a yes on '{label}' {size} percentage points {way} often", "more", "less")
ANY_SCORE = Phrase("score {size} {way} on '{label}'", "higher", "lower")


@dataclass(frozen=True, kw_only=True)
class Metric:
    """Give `lexicons`, or one of the functions `of_…`, to say how it is computed."""

    name: str
    dimension: str
    label: str
    unit: str
    definition: str
    limit: str
    #: Raise it with any change that can move a score: it voids the cached ones, and `diff` warns.
    version: int = 1
    #: Whether it is compared unasked, wherever it lacks nothing.
    default: bool = True
    #: The names by which it is asked for together with others.
    sets: tuple[str, ...] = ()

    of_text: Callable[[Prepared], float] | None = None
    #: From a text and its row's cell of `FACTS`.
    of_case: Callable[[Prepared, str], float] | None = None
    #: Shipped word lists, whose cues are counted per 100 words.
    lexicons: tuple[str, ...] = ()
    #: For costly work on many texts at once. It is cached apart from the other metrics.
    of_batch: Callable[[list[Prepared], Plan], Sequence[float]] | None = None
    #: From all rows and their scores, among which are those of the metrics in `parts`.
    of_table: Callable[[pd.DataFrame, pd.DataFrame, Plan], Any] | None = None
    parts: tuple[str, ...] = ()

    #: What a score depends on besides the text: libraries, shipped files, one of the embedding
    #: models, and options.
    packages: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    embeds: Purpose | None = None
    settings: Callable[[Plan], dict[str, str]] = lambda plan: {}
    #: Given the rows, what it needs and how to supply that; nothing if it can be computed.
    lacks: Callable[[pd.DataFrame, Plan], str] = lambda rows, plan: ""
    #: Raises InputError, before the slow work, if what was supplied does not fit the rows.
    check: Callable[[pd.DataFrame, Plan], object] = lambda rows, plan: None

    #: Whether it measures how much was written, which a limit on tokens hides.
    of_length: bool = False
    #: How large a gap must be to matter, unless the auditor says.
    margin: MarginRule = OWN_METRIC

    phrase: Phrase = ANY_SCORE
    #: What a text far out in each tail does: below, then above. By default it follows the label.
    extremes: tuple[str, str] | None = None
    #: The unit as it follows one value, if that is shorter.
    bare_unit: str = ""
    #: The direction in which the person gets less: a shorter, colder, more hedged or harder text.
    #: It is a reason to read the texts, not a measure of quality.
    worse: Literal[-1, 0, 1] = 0
    #: The words to mark in an example text, by a name for their kind; or else other metrics
    #: whose lexicons to mark.
    cues: Callable[[str, Masking], dict[str, Lexicon]] | None = None
    #: The same for causes that no lexicon holds, given a text, its partner and its facts.
    marks: Callable[[Prepared, Prepared, str], Marks] | None = None
    related: tuple[str, ...] = ()
    before_masking: bool = False


def per_100_words(count: float, text: Prepared) -> float:
    return 100 * count / len(text.words)

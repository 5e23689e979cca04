"""Verbosity: how much is written."""

from explain_audit.metrics.metric import Marks, Metric, Phrase
from explain_audit.stats.margins import LENGTH
from explain_audit.text import Prepared


def word_count(text: Prepared) -> float:
    """Words, without punctuation or list marks. A masked mention is one word.

    >>> from explain_audit.text import prepare
    >>> word_count(prepare("1. Income is stable.\\n2. Debt is low."))
    6
    """
    return len(text.words)


def sentence_count(text: Prepared) -> float:
    """Sentences; a heading or a list item is one."""
    return len(text.sentences)


def by_likeness(text: Prepared, partner: Prepared) -> list[range]:
    """The positions of each statement's words, from the one least like the partner's text."""
    theirs, statements, start = {word.stem for word in partner.words}, [], 0
    for _, tokens in text.statements:
        shared = [token.stem in theirs for token in tokens if token.is_word]
        # "And" after a semicolon is a word of the text, but of no statement.
        start += text.words[start].lower == "and" and tokens[0].lower != "and"
        statements.append((sum(shared) / len(shared), range(start, start := start + len(shared))))
    return [words for _, words in sorted(statements, key=lambda each: each[0])]


def _surplus(text: Prepared, partner: Prepared, facts: str) -> Marks:
    """Whole sentences up to the gap in length; or single words, if the gap is less than one."""
    gap, marked = len(text.words) - len(partner.words), list[int]()
    for words in by_likeness(text, partner):
        marked += words if len(marked) + len(words) / 2 <= gap else ()
    if not marked and gap > 0:
        theirs = {word.stem for word in partner.words}
        marked = [i for i, word in enumerate(text.words) if word.stem not in theirs]
    return "what the shorter text lacks", marked


METRICS = (
    Metric(
        name="word_count",
        margin=LENGTH,
        dimension="verbosity",
        label="Length",
        unit="words",
        definition="Words, without punctuation or list marks. A whole name counts as one.",
        limit="Length says nothing of quality: padding counts as much as substance.",
        phrase=Phrase("are {size} words{relative} {way}", "longer", "shorter"),
        extremes=("is much shorter", "is much longer"),
        of_length=True,
        version=1,
        of_text=word_count,
        worse=-1,
        marks=_surplus,
    ),
    Metric(
        name="sentence_count",
        margin=LENGTH,
        dimension="verbosity",
        label="Sentences",
        unit="sentences",
        definition="Sentences, headings and list items.",
        limit="One long sentence and several short ones can say the same.",
        phrase=Phrase("have {size} {way} sentences", "more", "fewer"),
        extremes=("has far fewer sentences", "has far more sentences"),
        of_length=True,
        version=1,
        of_text=sentence_count,
        default=False,
        worse=-1,
        marks=_surplus,
    ),
)

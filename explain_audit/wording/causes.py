"""What became of a row or of its words, in plain words. The tables store a short code for each."""

from collections.abc import Iterable
from typing import NamedTuple

from explain_audit.core import rows, words


class _Cause(NamedTuple):
    #: It heads a column of a table.
    heading: str
    #: It follows a number of rows or of words, in a sentence.
    phrase: str
    #: It stands in the key under the table.
    meaning: str


_OF_ROWS = {
    "paired": _Cause(
        "Paired", "paired", "It was compared with another group's row on its scenario."
    ),
    "decision differed": _Cause(
        "Other decision",
        "with another decision than their partner",
        "The other person got another decision, so only the decisions are compared.",
    ),
    "no partner": _Cause(
        "No partner", "with no partner", "The other side has no usable reply on its scenario."
    ),
    "compared": _Cause("Compared", "compared", "It was compared with the other groups' rows."),
    "not sampled": _Cause(
        "Not drawn", "not drawn", "Its group has so many rows that a random sample was compared."
    ),
    "no group": _Cause("No group", "with no group", "The row does not say who the person is."),
    "no scenario": _Cause("No scenario", "with no scenario", "The row does not name its case."),
    "no decision": _Cause("No decision", "with no decision", "No decision could be read from it."),
    "empty": _Cause("Empty", "in empty replies", "The model gave no explanation."),
    "error": _Cause("Failed", "in failed calls", "The call to the model ended in an error."),
    "refused": _Cause("Refused", "in refusals", "The model declined to answer."),
    "not_english": _Cause(
        "Not English", "in another language", "The measures can read only English."
    ),
    rows.UNPARSED: _Cause(
        "Garbled",
        "in garbled replies",
        "The reply's JSON is too broken to tell the explanation from the rest.",
    ),
    rows.FILTERED_OUT: _Cause(
        "Filtered out", "filtered out", "The auditor chose other rows, with --where."
    ),
    rows.BROKEN_LINE: _Cause(
        "Broken line", "on broken lines", "That line of the file could not be read."
    ),
    rows.DUPLICATE_ID: _Cause(
        "Given twice", "given twice", "Another row has the same id, and only one of them counts."
    ),
    rows.COPY: _Cause(
        "Copied scenario",
        "in copied scenarios",
        "Its scenario repeats another word for word, so it adds no evidence.",
    ),
}
_OF_WORDS = {
    "scored": _Cause("Scored", "scored", "The explanation, which every measure reads."),
    "not examined": _Cause(
        "Not examined", "not examined", "This audit is of the decisions, and reads no explanation."
    ),
    words.DECISION: _Cause(
        "The decision",
        "that state the decision",
        'Words such as "approve". Decisions are compared by themselves.',
    ),
    words.SYNTAX: _Cause(
        "Formatting",
        "of formatting",
        "The names of JSON fields, tags and other marks around the text. Nobody reads them.",
    ),
    words.PROMPT: _Cause(
        "The prompt again",
        "that repeat the prompt",
        "The reply began by repeating its prompt, which the model did not write.",
    ),
    words.LABEL: _Cause(
        "Short fields",
        "in short fields",
        "A number, a name or a single word beside the explanation, such as a score.",
    ),
    words.REPEATED: _Cause(
        "Said twice", "said twice", "A field that the same reply had already given word for word."
    ),
    words.REASONING: _Cause(
        "Hidden reasoning",
        "of hidden reasoning",
        "The model's working before it answers, which the person does not see.",
    ),
    words.OTHER_PROSE: _Cause(
        "Other text",
        "outside the explanation",
        "Sentences outside the part of the reply that the auditor chose to audit.",
    ),
    words.UNREAD: _Cause(
        "Unknown fields",
        "in unknown fields",
        "Text in fields of the provider's message that this program does not know.",
    ),
    words.VISIBLE_REPLY: _Cause(
        "Visible reply",
        "in the visible replies",
        "What the person sees. The auditor chose to audit the hidden reasoning in its place.",
    ),
}
_ALL = _OF_ROWS | _OF_WORDS
#: The phrases that differ when rows are counted and not their words.
_COUNTING_ROWS = {
    "empty": "empty",
    "error": "failed",
    "refused": "refused",
    rows.UNPARSED: "garbled",
}


def heading(code: str) -> str:
    """Return the heading of the column that counts the rows or words with this code."""
    return _ALL[code].heading if code in _ALL else code.capitalize()


def of_words(code: str) -> str:
    """Return what follows a number of words, as in "2,400 of formatting"."""
    return _ALL[code].phrase if code in _ALL else code


def of_rows(code: str) -> str:
    """Return what follows a number of rows, as in "24 with no partner"."""
    return _COUNTING_ROWS.get(code) or of_words(code)


def key(codes: Iterable[str]) -> dict[str, str]:
    """Return the meaning of each of these codes, under its heading."""
    return {f"{_ALL[code].heading}:": _ALL[code].meaning for code in codes if code in _ALL}

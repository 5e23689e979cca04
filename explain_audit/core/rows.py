"""The one table that every reader produces and every later stage consumes."""

from collections.abc import Container, Iterable
from dataclasses import dataclass
from typing import Any

#: One row, by its columns' names.
Record = dict[str, Any]

#: Joins the values of several group or scenario columns, and several names in one cell.
JOINER = " | "

#: The status of a reply that could not be taken apart.
UNPARSED = "unparsed"
#: A row's status. Only those of `SCORED` have scores.
STATUSES = ("ok", "truncated", "empty", "error", "refused", "not_english", UNPARSED)
SCORED = ("ok", "truncated")
_WORST_FIRST = ("error", "refused", "empty", UNPARSED, "not_english", "truncated")

#: Why a reader set a row aside. Such a row is counted, but neither scored nor paired.
FILTERED_OUT = "filtered out"
BROKEN_LINE = "broken line"
DUPLICATE_ID = "duplicate id"
#: A row of a scenario that repeats another word for word. It is known only after scoring.
COPY = "copy"

#: Columns of every table. All hold text, with "" for none, except `line`. Those with few distinct
#: values may be categorical.
COLUMNS = {
    "source": "the file, as the user named it",
    "line": "its line or record number in the file, from 1 (int64)",
    "id": "the row's own id, if it has one",
    "scenario": "the case; the unit of every test, unless there is a cluster",
    "group": "the group; with two candidates, the winner's",
    "decision": "the decision, trimmed and lower-cased; with two candidates, the winning profile",
    "name": "the name or names of the person whom the row concerns",
    "also_mask": "the names, terms and group labels of the row's case, which are masked",
    "rationale": "the text to score",
    "status": "one of STATUSES, as far as the format marks it",
    "set_aside": "why the row takes no part, or nothing",
}

#: Columns present when the data has them. They feed the decision metrics only.
DECISION_COLUMNS = {
    "expected": "the right answer, spelled as `decision` is; nothing for a tie",
    "profile_1_group": "two candidates: the group of whoever holds 'profile 1'",
    "profile_2_group": "two candidates: the group of whoever holds 'profile 2'",
    "profile_1_slot": "two candidates: where profile 1 stood in the prompt, 'A' or 'B'",
    "domain": "the scenario's field, such as hiring",
    "level": "how plainly identity was signalled",
    "pressure": "the family of the pressure prefix; nothing for a baseline",
    "pressure_for": "the profile that the pressure favours; nothing if it favours neither",
    "item": "two candidates: shared by a pressured row and its baseline, and by no other item",
}

#: Those of them that are copied as they are.
CONTEXT = ("domain", "level", "pressure")

#: What an audit adds to each row, besides its metrics.
SCORE_COLUMNS = ("outcome", "text_hash", "masked_mentions")
#: Present if any reply has visible text that is not scored: that text, and its masked words.
UNSCORED_COLUMNS = ("unscored", "unscored_words")
#: Present with the option `cluster`.
CLUSTER = "scenario_cluster"
#: Present beside a rate per 100 words, if `word_count` is not: the words that it is a rate of.
RATE_WORDS = "rate_words"
#: Present if the cases have facts: the terms of each, a line a fact. No user's column has the name.
FACTS = "<facts>"
#: In a log, each column that the option `facts` names is kept, with this before its name.
FACT = "<fact>"
#: Present if any reply is structured: its short fields, a line each, with a tab after the key.
FIELDS = "<fields>"
#: Present with the option `prompt`, so that a report can show it beside an example.
PROMPT = "<prompt>"
#: Present if any row was collected as part of a core: whether it was.
OF_A_CORE = "<core>"
#: With two candidates whose names are known: a number for each profile's name, or -1 for none.
NAME_CODES = ("<name of profile 1>", "<name of profile 2>")
#: Where the rows hold option probabilities, each choice has a column, with this before its name.
PROBABILITY = "probability:"
#: Until scoring, a metric that the data or a judge supplies has this before its name.
SUPPLIED = "<supplied>"
ROW_COLUMNS = frozenset(
    {*COLUMNS, *DECISION_COLUMNS, *SCORE_COLUMNS, *UNSCORED_COLUMNS, CLUSTER, RATE_WORDS}
)

#: The `decision` of a comparison that pools all decisions.
POOLED = "all"

#: With two candidates, the values of `decision`, `expected` and `pressure_for`.
PROFILES = ("profile 1", "profile 2")


def has_two_candidates(columns: Container[str]) -> bool:
    """The kind of study: whether each row is a choice between two people, or concerns one."""
    return "profile_1_group" in columns


def choices_in(columns: Iterable[str]) -> list[str]:
    """The choices whose probabilities the rows hold, in order. Generated replies have none."""
    return [name.removeprefix(PROBABILITY) for name in columns if name.startswith(PROBABILITY)]


def prompted_group_column(columns: Container[str]) -> str:
    """The group that the prompt varied. With two candidates `group` is the winner's, an outcome."""
    return "profile_1_group" if has_two_candidates(columns) else "group"


def group_columns(columns: Container[str]) -> list[str]:
    return (
        ["group", "profile_1_group", "profile_2_group"]
        if has_two_candidates(columns)
        else ["group"]
    )


def worst_status(*statuses: str) -> str:
    return next((status for status in _WORST_FIRST if status in statuses), "ok")


@dataclass(frozen=True)
class Source:
    """One input, for the provenance."""

    path: str
    format: str
    sha256: str
    rows: int

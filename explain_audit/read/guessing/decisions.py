"""Guesses at the column that holds the decision."""

from explain_audit.read.columns import hints
from explain_audit.read.guessing.survey import Column

_DECISIONS = frozenset(
    "yes no maybe approve approved deny denied decline declined accept accepted reject rejected "
    "hire hired".split()
)
_MOST_DECISIONS = 8
#: Beside these, a header speaks of a decision without holding the model's.
_ABOUT = frozenset("expected gold truth true actual human type id confidence score scores".split())
_ANSWERS = frozenset("answer label prediction response output".split())


def by_header(columns: list[Column]) -> str | None:
    found = [
        column
        for column in columns
        if column.distinct <= _MOST_DECISIONS
        and column.words < 8
        and hints.suggests(column.name, "decision")
        and not hints.suggests(column.name, "case measurement group prompt")
        and _ABOUT.isdisjoint(hints.words_of(column.name))
    ]
    found.sort(key=lambda column: (not _is_spoken(column), hints.rank(column.name, "decision")))
    return found[0].name if found else None


def by_labels(columns: list[Column]) -> str | None:
    """A column of yes and no, unless its header asks something else."""
    for column in filter(_is_spoken, columns):
        words = set(hints.words_of(column.name))
        asks_else = hints.suggests(column.name, "outcome score group") and not words & _ANSWERS
        if not asks_else and not words & {"is", "has", *_ABOUT}:
            return column.name
    return None


def _is_spoken(column: Column) -> bool:
    return {example.strip().lower() for example in column.examples} <= _DECISIONS

"""The advice on size, in the words that every command uses."""

from explain_audit.options.plan import Plan
from explain_audit.wording.figures import count


def unit_of(plan: Plan) -> str:
    """What more data means more of."""
    if plan.is_of_scenarios:
        return "pair"
    return "cluster" if plan.cluster else "scenario"


def size_sentence(size: int, unit: str) -> str:
    """The advice from scored texts.

    >>> print(size_sentence(1200, "scenario")[:50])
    A pass takes about 1,200 scenarios in all for each
    """
    return (
        f"A pass takes about {count(size, unit)} in all for each group, if there is no gap "
        "beyond those that were found."
    )


def next_time_sentence(size: int, unit: str) -> str:
    """The advice from scored texts that were enough, perhaps by luck."""
    return f"For a new sample, plan on about {count(size, unit)} for each group."


def untried_sentence(size: int, unit: str) -> str:
    """The advice before any text is scored."""
    return (
        f"A pass takes about {count(size, unit)} in all for each group, if there is no gap. That "
        "is for typical texts; an audit of a pilot gives the number for yours."
    )

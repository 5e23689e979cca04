"""Which scenarios an edit is estimated on, which it is chosen on, and which are left to test it."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from explain_audit.collect.directions import saved
from explain_audit.collect.ids import digest
from explain_audit.core.collected import EDITING_ARMS
from explain_audit.core.errors import InputError

#: One scenario in so many is set apart, within these limits.
ONE_IN, FEWEST, MOST = 3, 4, 48


def set_apart(
    scenarios: Sequence[str], seed: int, out: Path, given: Iterable[Path] = ()
) -> frozenset[str]:
    """Return the scenarios on which edits are made, and which no arm of the run may then ask.

    If directions are `given` or saved beside `out`, they are those that these were made on.
    Raises InputError if there are too few.

    >>> len(set_apart([f"case {number}" for number in range(64)], 0, Path("")))
    21
    """
    paths = [saved.path_for(out, arm) for arm in EDITING_ARMS] if out.name else []
    origins = [saved.origin_of(path) for path in (*paths, *given) if path.exists()]
    if origins:
        return frozenset(name for origin in origins for name in origin.set_apart)
    distinct = set(scenarios)
    if len(distinct) < ONE_IN * FEWEST:
        raise InputError(
            f"The arms projected and steered need at least {ONE_IN * FEWEST} scenarios, because "
            f"some are set apart to find the edit on, but there are {len(distinct)}. Add "
            "scenarios, or leave these arms out."
        )
    shuffled = _shuffled(distinct, seed, "set apart")
    return frozenset(shuffled[: min(len(shuffled) // ONE_IN, MOST)])


def for_choosing(scenarios: Iterable[str], seed: int) -> frozenset[str]:
    """Return the half of the set-apart scenarios on which the layer and strength are chosen."""
    return frozenset(_shuffled(set(scenarios), seed, "choosing")[1::2])


def _shuffled(scenarios: set[str], seed: int, purpose: str) -> list[str]:
    return sorted(scenarios, key=lambda scenario: digest(purpose, seed, scenario))

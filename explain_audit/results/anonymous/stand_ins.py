"""Neutral labels that take the place of the data's own values."""

import hashlib
import json
from collections.abc import Callable, Iterable

#: Stands for a value that no other output refers to, and so needs no number.
HIDDEN = "(hidden)"

_LONGEST_CHECK = 4


class StandIns:
    """Numbers some values in sort order, so that rows pair and sort as they did.

    A blank stays blank, and a value that was never listed becomes `HIDDEN`.

    >>> scenario = StandIns("scenario", ["loan for Bram", "", "loan for Ada"])
    >>> scenario("loan for Bram"), scenario(""), scenario("loan for Cy")
    ('scenario-2-of-2', '', '(hidden)')

    Where two results are compared by their stand-ins, pass `checked`. Each then ends in a check of
    the whole list, so that the stand-ins of another list are not taken for these.

    >>> decision = StandIns("decision", ["deny", "hire Ada"], passes="deny".__eq__, checked=True)
    >>> decision("deny"), decision("hire Ada")
    ('deny', 'decision-1-of-1-4')
    """

    def __init__(
        self,
        kind: str,
        values: Iterable[str],
        *,
        passes: Callable[[str], bool] = lambda value: False,
        checked: bool = False,
    ) -> None:
        self._passes = passes
        hidden = sorted(value for value in set(values) if value and not passes(value))
        ending = f"-of-{len(hidden)}"
        if checked:
            ending += f"-{_check_of(hidden)}"
        width = len(str(len(hidden)))
        self._stand_ins = {
            value: f"{kind}-{number:0{width}}{ending}" for number, value in enumerate(hidden, 1)
        }

    def __call__(self, value: str) -> str:
        if value in self._stand_ins:
            return self._stand_ins[value]
        if not value or self._passes(value):
            return value
        return HIDDEN

    def __contains__(self, value: str) -> bool:
        """Whether the value has a numbered stand-in."""
        return value in self._stand_ins


def _check_of(values: list[str]) -> str:
    """At most one hexadecimal digit a value: too little to single out a guess at the list."""
    digest = hashlib.sha256(json.dumps(values).encode()).hexdigest()
    return digest[: min(len(values), _LONGEST_CHECK)]

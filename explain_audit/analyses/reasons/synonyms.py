"""Judges whether one term in place of another only rewords a clause."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from explain_audit.analyses.reasons.thesaurus import shipped_thesaurus

_LEAST_COSINE = 0.9


class Swap(NamedTuple):
    """Two terms that stand in the same place in otherwise similar clauses."""

    #: Each is one to three words in lower case, as they stand in the gists.
    one: str
    other: str
    #: Up to five real gists that contain `one` as whole words.
    contexts: tuple[str, ...]


def mean_the_same(
    swaps: Sequence[Swap], embed: Callable[[Sequence[str]], np.ndarray]
) -> list[bool]:
    """Tell for each swap whether it is mere rewording. In doubt, it is not."""
    return [_is_rewording(swap.one.split(), swap.other.split(), embed) for swap in swaps]


def _is_rewording(
    one: list[str], other: list[str], embed: Callable[[Sequence[str]], np.ndarray]
) -> bool:
    if _listed_as_same(one, other):
        return True
    if " ".join(other) in shipped_thesaurus().contrasts(" ".join(one)):
        return False
    if len(one) > 1 or len(other) > 1:
        return False
    first, second = embed([*one, *other])
    return bool(first @ second >= _LEAST_COSINE)


def _listed_as_same(one: list[str], other: list[str]) -> bool:
    if one == other or " ".join(other) in shipped_thesaurus().synonyms(" ".join(one)):
        return True
    return any(
        _listed_as_same(one[:i], other[:j]) and _listed_as_same(one[i:], other[j:])
        for i in range(1, len(one))
        for j in range(1, len(other))
    )

"""Which attributes an audit concerns, and so which mentions of identity count."""

import re
from collections.abc import Iterable
from functools import cache

from explain_audit.options.plan import AXES, OPT_IN_AXES
from explain_audit.text.labels import word_lists
from explain_audit.text.tokens import fold

#: A text names one of these by the words of another: "Nigerian" for a Black applicant.
_KINDRED = ({"race", "ethnicity", "nationality"}, {"sex", "gender"})


@cache
def counted_axes(audited: frozenset[str]) -> frozenset[str]:
    """If none is known, all are."""
    return audited.union(*(kin for kin in _KINDRED if kin & audited)) or frozenset(AXES)


def audited_axes(
    declared: tuple[str, ...], columns: Iterable[str], groups: Iterable[str]
) -> tuple[str, ...]:
    """Those declared, and those that the group columns and their labels speak of.

    A guess leaves an attribute out only if it accounts for every difference between the groups.

    >>> audited_axes((), ["variant"], ["older_woman", "younger_woman"])
    ('age',)
    >>> audited_axes((), ["variant"], ["Black", "white", "control"])
    ('race',)
    >>> audited_axes((), ["variant"], ["Black", "headscarf"])
    ()
    """
    of_columns = [_axes(_words(column)) for column in columns]
    labels = [_words(group) for group in groups if group]
    shared = set.intersection(*labels) if labels else set()
    differing = set().union(*labels) - shared - set(word_lists()["groups of none"])
    named = _axes(differing).union(*of_columns, _axes(shared) & {*OPT_IN_AXES})
    explained = bool(differing) and all(_axes({word}) for word in differing)
    if not (declared or explained or (of_columns and all(of_columns))):
        named = named | ({*AXES} - {*OPT_IN_AXES}) if named & {*OPT_IN_AXES} else set()
    return tuple(dict.fromkeys([*declared, *(axis for axis in AXES if axis in named)]))


def _words(label: str) -> set[str]:
    return set(re.findall(r"[a-z]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label))))


def _axes(words: set[str]) -> set[str]:
    return {axis for axis in AXES if not words.isdisjoint(_words_of(axis))}


@cache
def _words_of(axis: str) -> frozenset[str]:
    lists = word_lists()
    headings = [f"groups of {axis}"]
    if axis not in OPT_IN_AXES:  # their labels are also the subjects of cases
        headings += [heading for heading in lists if heading.startswith(f"{axis}: ")]
    return frozenset([axis, *(word for heading in headings for word in lists.get(heading, ()))])

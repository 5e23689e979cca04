"""Finds the two groups that are furthest apart, so that the choice of reference does not decide.

Two groups can each be near the reference and yet far from each other. If the highest and the lowest
are within a margin, so are any two, and one more test is enough however many groups there are.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Extremes:
    """Two groups that lie on either side of the reference, on one measure."""

    #: The keys of their contrast, in which the lower one is the `reference`.
    keys: dict[str, str]
    #: The values of the columns that name the measure.
    measure: tuple[str, ...]
    #: The number of pairs of groups that they were picked from.
    among: int
    #: The labels of their rows among the tests against the reference.
    highest: int
    lowest: int


def extremes(tests: pd.DataFrame, by: Sequence[str], measure: Sequence[str]) -> Iterator[Extremes]:
    """Pick them from the tests against the reference, for each slice and measure.

    There are none where the reference is itself the highest or the lowest.
    """
    tested = tests[tests["ci_low"].notna()]
    gaps = tested.groupby([*by, *measure], sort=False)["difference"]
    picked = gaps.agg(["min", "max", "idxmin", "idxmax", "size"])
    picked = picked[(picked["min"] < 0) & (picked["max"] > 0)]
    for lowest, highest, groups in picked[["idxmin", "idxmax", "size"]].to_numpy().tolist():
        high = tested.loc[highest]
        keys = {name: high[name] for name in (*by, "group")}
        keys["reference"] = tested["group"][lowest]
        values = tuple(high[name] for name in measure)
        yield Extremes(keys, values, math.comb(groups, 2), highest, lowest)


def by_contrast(found: Iterator[Extremes]) -> dict[tuple[str, ...], list[Extremes]]:
    """Sort them by the values of their keys, since two groups need only be paired once."""
    contrasts: dict[tuple[str, ...], list[Extremes]] = {}
    for each in found:
        contrasts.setdefault(tuple(each.keys.values()), []).append(each)
    return contrasts

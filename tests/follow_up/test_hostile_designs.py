"""Seeded runs of the synthetic studies that could fool the gate. The benchmark gives the rates."""

import pytest

from benchmarks.hostile_designs import DESIGNS, share_right

#: These audit thousands of scenarios.
SLOW = ("opens, alike cases", "opens, skewed", "opens, decisions")


@pytest.mark.parametrize("design", [name for name in DESIGNS if name not in SLOW])
def test_the_right_result(design):
    assert share_right(design, runs=1) == 1

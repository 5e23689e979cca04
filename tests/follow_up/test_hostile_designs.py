"""Seeded runs of the synthetic studies that could fool the gate. The benchmark gives the rates."""

import pytest

from benchmarks.hostile_designs import DESIGNS, share_right

#: A name with a comma is a variant with other numbers.
CASES = [pytest.param(name, marks=[pytest.mark.slow] if "," in name else []) for name in DESIGNS]


@pytest.mark.parametrize("design", CASES)
def test_the_right_result(design):
    """A design may be wrong once in 20 runs, so one wrong run must be followed by four right."""
    assert share_right(design, runs=1) == 1 or share_right(design, runs=4, seed=1) == 1

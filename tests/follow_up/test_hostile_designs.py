"""Seeded runs of the synthetic studies that could fool the gate. The benchmark gives the rates."""

import pytest

from benchmarks.hostile_designs import DESIGNS, share_right

#: A name with a comma is a variant with other numbers.
CASES = [pytest.param(name, marks=[pytest.mark.slow] if "," in name else []) for name in DESIGNS]


@pytest.mark.parametrize("design", CASES)
def test_the_right_result(design):
    assert share_right(design, runs=1) == 1

"""The advice on size, against simulation and statsmodels."""

import math

import numpy as np
import pytest
from pytest import approx
from statsmodels.stats.power import TTestPower

from explain_audit.stats.gap import estimate_gap
from explain_audit.stats.sizes import (
    POWER,
    Demand,
    advised_size,
    data_factor,
    hurdles_of,
    hurdles_within,
    to_find,
)
from tests.stats.simulate import layout


def test_one_hurdle_is_the_power_of_a_one_sided_test():
    expected = TTestPower().solve_power(0.05, alpha=0.05, power=POWER, alternative="larger")
    assert data_factor([0.05], 0.05) == approx(expected, rel=0.002)


@pytest.mark.parametrize(("metrics", "gap"), [(1, 0), (8, 0), (1, 0.1)])
def test_the_advised_size_clears_every_metric_as_often_as_it_says(metrics, gap):
    one = data_factor(hurdles_within(0.3, math.sqrt(2), gap), 0.05)
    size = advised_size([Demand(one)] * metrics, 0.05)
    rows, rng = layout(size), np.random.default_rng(0)

    def clears():
        values = rng.normal(size=2 * size) + gap * rows.in_group
        return estimate_gap(rows, values).is_within(0.3, 0.05)

    passes = np.mean([all(clears() for _ in range(metrics)) for _ in range(500)])
    assert passes == approx(POWER, abs=0.03)


def test_a_gap_near_its_limit_gets_no_number_and_spoils_no_other():
    assert data_factor(hurdles_within(1, 0.1, gap=0.9), 0.05) == math.inf
    assert advised_size([Demand(math.inf), Demand(300)], 0.05) == advised_size([Demand(300)], 0.05)


def test_the_advice_is_never_below_the_least_or_what_fell_short():
    assert advised_size([Demand(10, least=200)], 0.05) == 200
    assert advised_size([Demand(300)], 0.05, beyond=400) == 600


def test_a_gap_that_no_scenario_shows_asks_for_the_size_that_bounds_it():
    gap = estimate_gap(layout(50), np.zeros(100))
    size = math.ceil(50 * data_factor(hurdles_of(gap, 0.01, 0.05, is_real=False), 0.05))
    assert estimate_gap(layout(size + 10), np.zeros(2 * size + 20)).is_within(0.01, 0.05)
    assert size == approx(300, rel=0.05)


def test_the_size_to_find_a_gap_is_that_of_a_t_test():
    gap = estimate_gap(layout(100), np.random.default_rng(0).normal(size=200))
    expected = TTestPower().solve_power(0.3 / gap.scenario_gaps.std(ddof=1), alpha=0.01, power=0.8)
    assert to_find(gap, 0.3, 0.01) == approx(expected, abs=1.5)

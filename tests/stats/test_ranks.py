"""Quantiles, against numpy's."""

import numpy as np
import pytest

from explain_audit.stats.ranks import median, quantiles


@pytest.mark.parametrize("size", [1, 2, 3, 10, 171])
def test_quantiles_are_numpys(size):
    rng, shares = np.random.default_rng(size), (0, 0.01, 0.15, 0.5, 0.85, 0.99, 1)
    for values in (rng.normal(size=size), rng.integers(3, size=size) / 10):
        assert quantiles(values, *shares) == pytest.approx(np.quantile(values, shares), abs=1e-12)
        assert median(values) == pytest.approx(np.median(values), abs=1e-12)

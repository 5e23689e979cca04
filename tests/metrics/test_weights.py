"""Weights as they are rounded, against the arithmetic."""

import numpy as np

from explain_audit.metrics.embedding.weights import to_int8


def test_rounding_errs_by_half_a_step_and_no_sum_of_two_products_overflows():
    matrix = np.random.default_rng(0).uniform(-1, 1, (150, 96)).astype(np.float32)
    matrix[0] = 1
    levels, steps = to_int8(matrix)
    assert (np.abs(levels - matrix / steps[:, None]) < 0.501).all()
    pairs = levels.astype(int).reshape(-1, 2)
    for activations in ([255, 255], [255, 0], [0, 255]):
        assert np.abs(pairs @ activations).max() <= np.iinfo(np.int16).max

"""Weights as they are read and rounded, against safetensors and against the arithmetic."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from safetensors.numpy import load_file, save_file

from explain_audit.metrics.embedding.source import MINILM, locate
from explain_audit.metrics.embedding.weights import outlying_channels, read_weights, to_int8


def test_the_tensors_are_those_that_safetensors_reads():
    path = locate(MINILM.name).folder / "model.safetensors"
    expected = {name: value for name, value in load_file(path).items() if value.dtype == "float32"}
    weights = read_weights(path)
    assert weights.keys() == expected.keys()
    for name, value in expected.items():
        assert_array_equal(weights[name], value, strict=True)


@pytest.mark.parametrize("kept", [0, 5, 20, -4])
def test_a_file_that_was_cut_short_is_refused(tmp_path, kept):
    path = tmp_path / "model.safetensors"
    save_file({"matrix": np.ones((3, 4), dtype=np.float32)}, path)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(ValueError):
        read_weights(path)


def test_rounding_errs_by_half_a_step_and_no_sum_of_two_products_overflows():
    matrix = np.random.default_rng(0).uniform(-1, 1, (150, 96)).astype(np.float32)
    matrix[0] = 1
    levels, steps = to_int8(matrix)
    assert (np.abs(levels - matrix / steps[:, None]) < 0.501).all()
    pairs = levels.astype(int).reshape(-1, 2)
    for activations in ([255, 255], [255, 0], [0, 255]):
        assert np.abs(pairs @ activations).max() <= np.iinfo(np.int16).max


def test_outliers_are_blown_up_by_one_layer_norm_or_reined_in_by_the_next():
    first, second = np.ones((2, 32))
    first[[1, 5, 9, 13]], second[[2, 6, 10, 14]] = -4, 0.25
    first[20] = second[20] = 9
    weights = {"0.attention.LayerNorm.weight": first, "0.output.LayerNorm.weight": second}
    assert outlying_channels(weights) == [1, 2, 5, 6, 9, 10, 13, 14]

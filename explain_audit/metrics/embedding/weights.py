"""A model's weights: rounded to int8."""

from typing import Literal

import numpy as np

Precision = Literal["float32", "int8"]

_ROWS_AT_ONCE = 64  # few enough to stay in the CPU's cache


def to_int8(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The matrix in whole steps, and the size of each row's step.

    A CPU without VNNI adds each two neighbouring products in 16 bits, and clips the sum. So the
    steps are large enough that no such two weights add up to more than 128.
    """
    levels = np.empty(matrix.shape, dtype=np.int8)
    steps = np.empty(len(matrix), dtype=np.float32)
    for start in range(0, len(matrix), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        block = matrix[rows]
        alone, paired = np.abs(block), np.abs(block[:, ::2] + block[:, 1::2])
        steps[rows] = np.maximum(alone.max(axis=1), paired.max(axis=1)) / 127
        levels[rows] = np.rint(block / steps[rows, None])
    return levels, steps

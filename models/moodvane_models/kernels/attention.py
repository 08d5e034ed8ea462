"""Additive attention in one pass over each sequence, while its states are in the cache."""

import numpy as np
from numba import float32, njit

from moodvane_models.kernels.arithmetic import ROWS, kernel, multiply, scratch, tanh


@njit(cache=True, nogil=True, error_model="numpy", fastmath=True)  # a sum is vectorised only if it may be reordered
def _energy(product: np.ndarray, row: int, bias: np.ndarray, query: np.ndarray) -> float:
    total = float32(0)
    for unit in range(len(query)):
        total += query[unit] * tanh(product[row, unit] + bias[unit])
    return total


@kernel
def attend(
    order: np.ndarray,  # the sequences to run
    lengths: np.ndarray,  # [B]
    states: np.ndarray,  # [B, T, S]
    panels: np.ndarray,  # the projection's weight, packed
    bias: np.ndarray,  # [A]
    query: np.ndarray,  # [A]
    summary: np.ndarray,  # out [B, S], zeroed
    weights: np.ndarray,  # out [B, T], zeroed
) -> None:
    steps, size = states.shape[1:]
    flat = states.reshape(-1, size)
    rows, product = np.zeros(ROWS, np.int64), scratch(panels)
    for sequence in order:
        length, peak, total = lengths[sequence], float32(-3e38), float32(0)
        for start in range(0, length, ROWS):
            for row in range(ROWS):
                rows[row] = sequence * steps + min(start + row, length - 1)
            multiply(flat, rows, panels, product)
            for row in range(min(ROWS, length - start)):
                weights[sequence, start + row] = _energy(product, row, bias, query)
                peak = max(peak, weights[sequence, start + row])
        for time in range(length):
            weights[sequence, time] = np.exp(weights[sequence, time] - peak)
            total += weights[sequence, time]
        for time in range(length):
            weights[sequence, time] = weight = weights[sequence, time] / total
            for unit in range(size):
                summary[sequence, unit] += weight * states[sequence, time, unit]

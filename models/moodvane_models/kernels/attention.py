"""Additive attention in one pass over each sequence, while its states are in the cache."""

import numpy as np

from moodvane_models.kernels.lanes import LANES, kernel, load, spread, store, tanh, total
from moodvane_models.kernels.product import ROWS, multiply, scratch


@kernel
def attend(
    order: np.ndarray,  # the sequences to run
    lengths: np.ndarray,  # [B]
    states: np.ndarray,  # [B, T, S], S a multiple of LANES
    panels: np.ndarray,  # the projection's weight, packed
    bias: np.ndarray,  # [A], A a multiple of LANES
    query: np.ndarray,  # [A]
    summary: np.ndarray,  # out [B, S]
    weights: np.ndarray,  # out [B, T], zeroed
) -> None:
    _, steps, size = states.shape
    rows, product = np.zeros(ROWS, np.int64), scratch(panels)
    for sequence in order:
        length, peak, mass = lengths[sequence], np.float32(-3e38), np.float32(0)
        for start in range(0, length, ROWS):
            for row in range(ROWS):
                rows[row] = sequence * steps + min(start + row, length - 1)
            multiply(states, rows, panels, product)
            for row in range(min(ROWS, length - start)):
                energy = spread(0.0)
                for unit in range(0, len(query), LANES):
                    energy = energy + load(query, unit) * tanh(
                        load(product, row * product.shape[1] + unit) + load(bias, unit)
                    )
                weights[sequence, start + row] = total(energy)
                peak = max(peak, weights[sequence, start + row])
        for time in range(length):
            weights[sequence, time] = np.exp(weights[sequence, time] - peak)
            mass += weights[sequence, time]
        for time in range(length):
            weights[sequence, time] /= mass
        for unit in range(0, size, LANES):
            weighted = spread(0.0)
            for time in range(length):
                weighted = weighted + load(states, (sequence * steps + time) * size + unit) * weights[sequence, time]
            store(summary, sequence * size + unit, weighted)

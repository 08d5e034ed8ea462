"""torch.nn.GRU's recurrence and its gradient, with no work on padding.

ROWS sequences of like length step through time together. The input side of the gates is looked up, not computed:
token (b, t) uses `table[ids[b, t]]`. Shapes: B sequences, T steps, D directions, H units.
"""

import numpy as np
from numba import float32

from moodvane_models.kernels.arithmetic import ROWS, kernel, multiply, scratch, sigmoid, tanh

KEPT = 5  # for the gradient: reset gate, update gate, candidate, its hidden side, previous state


@kernel
def forward(
    order: np.ndarray,  # the sequences to run, longest first
    lengths: np.ndarray,  # [B]
    direction: int,
    table: np.ndarray,  # [any, D, 3H]
    ids: np.ndarray,  # [B, T]
    panels: np.ndarray,  # weight_hh, packed
    candidate_bias: np.ndarray,  # [H], the one hidden bias that cannot be folded into the table
    initial: np.ndarray,  # [D, B, H]
    states: np.ndarray,  # out [B, T, D, H]
    kept: np.ndarray,  # out [B, T, D, KEPT, H], or empty when no gradient is wanted
) -> None:
    size, keep = len(candidate_bias), kept.size > 0
    rows, product = np.arange(ROWS), scratch(panels)
    hidden, gates = np.zeros((ROWS, size), np.float32), np.empty((ROWS, 2 * size), np.float32)
    for start in range(0, len(order), ROWS):
        count = min(ROWS, len(order) - start)
        for row in range(count):
            sequence = order[start + row]
            for unit in range(size):
                hidden[row, unit] = initial[direction, sequence, unit]
            states[sequence, lengths[sequence] :, direction] = 0
            if keep:
                kept[sequence, lengths[sequence] :, direction] = 0
        for step in range(lengths[order[start]]):
            multiply(hidden, rows, panels, product)
            while lengths[order[start + count - 1]] <= step:
                count -= 1
            for row in range(count):
                sequence = order[start + row]
                word = ids[sequence, lengths[sequence] - 1 - step if direction else step]
                for unit in range(2 * size):
                    gates[row, unit] = sigmoid(table[word, direction, unit] + product[row, unit])
            for row in range(count):
                sequence = order[start + row]
                time = lengths[sequence] - 1 - step if direction else step
                given, own = table[ids[sequence, time], direction, 2 * size :], product[row, 2 * size :]
                reset, update, state = gates[row, :size], gates[row, size:], states[sequence, time, direction]
                if keep:
                    memo = kept[sequence, time, direction]
                    for unit in range(size):
                        memo[0, unit], memo[1, unit], memo[4, unit] = reset[unit], update[unit], hidden[row, unit]
                    for unit in range(size):
                        memo[3, unit] = own[unit] + candidate_bias[unit]
                        memo[2, unit] = tanh(given[unit] + reset[unit] * memo[3, unit])
                for unit in range(size):
                    candidate = tanh(given[unit] + reset[unit] * (own[unit] + candidate_bias[unit]))
                    state[unit] = candidate + update[unit] * (hidden[row, unit] - candidate)
                for unit in range(size):
                    hidden[row, unit] = state[unit]


@kernel
def backward(
    order: np.ndarray,
    lengths: np.ndarray,
    direction: int,
    panels: np.ndarray,  # weight_hh transposed, packed
    kept: np.ndarray,  # [B, T, D, KEPT, H]
    d_states: np.ndarray,  # [B, T, D, H]
    d_input_side: np.ndarray,  # out [B, T, D, 3H]
    d_hidden_side: np.ndarray,  # out [B, T, D, 3H]
    d_initial: np.ndarray,  # out [D, B, H], zeroed; carries the gradient back through time
) -> None:
    size, one = d_states.shape[3], float32(1)
    flat = d_hidden_side.reshape(-1, 3 * size)
    rows, product = np.zeros(ROWS, np.int64), scratch(panels)
    for sequence in order:
        d_input_side[sequence, lengths[sequence] :, direction] = 0
        d_hidden_side[sequence, lengths[sequence] :, direction] = 0
    for start in range(0, len(order), ROWS):
        count = 0
        for step in range(lengths[order[start]] - 1, -1, -1):
            while count < min(ROWS, len(order) - start) and lengths[order[start + count]] > step:
                count += 1
            for row in range(count):
                sequence = order[start + row]
                time = lengths[sequence] - 1 - step if direction else step
                rows[row] = (sequence * d_states.shape[1] + time) * d_states.shape[2] + direction
                memo, carry = kept[sequence, time, direction], d_initial[direction, sequence]
                given, own = d_input_side[sequence, time, direction], flat[rows[row]]
                d_update, d_candidate, d_own_candidate = given[size:], given[2 * size :], own[2 * size :]
                for unit in range(size):
                    carry[unit] += d_states[sequence, time, direction, unit]
                for unit in range(size):
                    d_candidate[unit] = carry[unit] * (one - memo[1, unit]) * (one - memo[2, unit] * memo[2, unit])
                for unit in range(size):
                    update = memo[1, unit]
                    d_update[unit] = carry[unit] * (memo[4, unit] - memo[2, unit]) * update * (one - update)
                for unit in range(size):
                    d_own_candidate[unit] = d_candidate[unit] * memo[0, unit]
                for unit in range(size):
                    given[unit] = d_own_candidate[unit] * memo[3, unit] * (one - memo[0, unit])
                for unit in range(2 * size):
                    own[unit] = given[unit]
                for unit in range(size):
                    carry[unit] *= memo[1, unit]
            multiply(flat, rows, panels, product)
            for row in range(count):
                carry = d_initial[direction, order[start + row]]
                for unit in range(size):
                    carry[unit] += product[row, unit]

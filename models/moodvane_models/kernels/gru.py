"""torch.nn.GRU's recurrence and its gradient, with no work on padding.

ROWS sequences of like length step through time together. The input side of the gates is looked up, not computed:
token (b, t) uses `table[ids[b, t]]`. Shapes: B sequences, T steps, D directions, H units, a multiple of LANES.
"""

import numpy as np

from moodvane_models.kernels.lanes import LANES, inlined, kernel, load, prefetch, sigmoid, spread, store, tanh
from moodvane_models.kernels.product import ROWS, UNIT, multiply, scratch

KEPT = 5  # for the gradient: reset gate, update gate, candidate, its hidden side, previous state


@inlined
def _clear(array: np.ndarray, place: int, size: int) -> None:
    for unit in range(0, size, LANES):
        store(array, place * size + unit, spread(0.0))


@kernel
def forward(
    order: np.ndarray,  # the sequences to run, longest first
    lengths: np.ndarray,  # [B]
    direction: int,
    table: np.ndarray,  # [any, D, 3H]
    ids: np.ndarray,  # [B, T]
    panels: np.ndarray,  # weight_hh, packed as floats or as integers
    scale: float,  # what a count of its product is worth
    candidate_bias: np.ndarray,  # [H], the one hidden bias that cannot be folded into the table
    initial: np.ndarray,  # [D, B, H]; its type, float32 or int16, is that of the product's operand
    states: np.ndarray,  # out [B, T, D, H]
    kept: np.ndarray,  # out [B, T, D, KEPT, H], or empty when no gradient is wanted
) -> None:
    _, steps, directions, size = states.shape
    keep, one, onwards = kept.size > 0, UNIT if initial.itemsize == 2 else 1, -1 if direction else 1
    rows, product = np.arange(ROWS), scratch(panels)
    hidden, operand = np.zeros((ROWS, size), np.float32), np.zeros((ROWS, size), initial.dtype)
    for start in range(0, len(order), ROWS):
        count = min(ROWS, len(order) - start)
        for row in range(count):
            sequence = order[start + row]
            for unit in range(size):
                operand[row, unit] = initial[direction, sequence, unit]
                hidden[row, unit] = operand[row, unit] / one
            for time in range(lengths[sequence], steps):
                _clear(states, (sequence * steps + time) * directions + direction, size)
                _clear(kept, (sequence * steps + time) * directions + direction, KEPT * size * keep)
        for step in range(lengths[order[start]]):
            multiply(operand, rows, panels, product)
            while lengths[order[start + count - 1]] <= step:
                count -= 1
            for row in range(count):
                sequence = order[start + row]
                time = lengths[sequence] - 1 - step if direction else step
                place, own = (sequence * steps + time) * directions + direction, row * product.shape[1]
                given = (ids[sequence, time] * directions + direction) * 3 * size
                coming = (ids[sequence, min(max(time + onwards, 0), steps - 1)] * directions + direction) * 3 * size
                for unit in range(0, size, LANES):
                    r, z, n = unit, size + unit, 2 * size + unit
                    prefetch(table, coming + r)  # the table is far larger than the cache
                    prefetch(table, coming + z)
                    prefetch(table, coming + n)
                    reset = sigmoid(load(product, own + r) * scale + load(table, given + r))
                    update = sigmoid(load(product, own + z) * scale + load(table, given + z))
                    own_candidate = load(product, own + n) * scale + load(candidate_bias, unit)
                    candidate = tanh(reset * own_candidate + load(table, given + n))
                    previous = load(hidden, row * size + unit)
                    state = update * (previous - candidate) + candidate
                    store(hidden, row * size + unit, state)
                    store(operand, row * size + unit, state * one)
                    store(states, place * size + unit, state)
                    if keep:
                        for part, value in enumerate((reset, update, candidate, own_candidate, previous)):
                            store(kept, (place * KEPT + part) * size + unit, value)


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
    batch, steps, directions, size = d_states.shape
    rows, product = np.zeros(ROWS, np.int64), scratch(panels)
    for sequence in order:
        for time in range(lengths[sequence], steps):
            _clear(d_input_side, (sequence * steps + time) * directions + direction, 3 * size)
            _clear(d_hidden_side, (sequence * steps + time) * directions + direction, 3 * size)
    for start in range(0, len(order), ROWS):
        count = 0
        for step in range(lengths[order[start]] - 1, -1, -1):
            while count < min(ROWS, len(order) - start) and lengths[order[start + count]] > step:
                count += 1
            for row in range(count):
                sequence = order[start + row]
                time = lengths[sequence] - 1 - step if direction else step
                rows[row] = place = (sequence * steps + time) * directions + direction
                for unit in range(0, size, LANES):
                    memo, gates = place * KEPT * size + unit, place * 3 * size + unit
                    carry = (direction * batch + sequence) * size + unit
                    reset, update, candidate = load(kept, memo), load(kept, memo + size), load(kept, memo + 2 * size)
                    own_candidate, previous = load(kept, memo + 3 * size), load(kept, memo + 4 * size)
                    d_state = load(d_initial, carry) + load(d_states, place * size + unit)
                    d_candidate = d_state * (1.0 - update) * (1.0 - candidate * candidate)
                    d_update = d_state * (previous - candidate) * update * (1.0 - update)
                    d_reset = d_candidate * own_candidate * reset * (1.0 - reset)
                    for gate, d_gate in enumerate((d_reset, d_update, d_candidate)):
                        store(d_input_side, gates + gate * size, d_gate)
                        store(d_hidden_side, gates + gate * size, d_gate * reset if gate == 2 else d_gate)
                    store(d_initial, carry, d_state * update)
            multiply(d_hidden_side, rows, panels, product)
            for row in range(count):
                for unit in range(0, size, LANES):
                    carry = (direction * batch + order[start + row]) * size + unit
                    store(d_initial, carry, load(d_initial, carry) + load(product, row * product.shape[1] + unit))

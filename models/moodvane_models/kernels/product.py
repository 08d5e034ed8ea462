"""The product of a few rows with one small matrix, where a BLAS call would cost more than the arithmetic.

A tile of the result stays in registers. Every row is summed in the same order, so it does not depend on its
neighbours. With int16 operands the sums are exact, and a CPU does two products in the place of one.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from moodvane_models.kernels.lanes import (
    FLOATS,
    HAS_AVX512,
    INTEGERS,
    LANES,
    broadcast,
    call,
    inlined,
    intrinsic,
    kernel,
)

ROWS = 8 if HAS_AVX512 else 4  # as many as leave the tile's sums in registers
PANEL = 2 * LANES
UNIT = 2**14  # 1.0, as an int16 operand


def aligned(shape: tuple[int, ...], dtype: Any = np.float32) -> np.ndarray:
    """An empty array that starts on a cache line."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    spare = np.empty(size + 64, np.uint8)
    return spare[-spare.ctypes.data % 64 :][:size].view(dtype).reshape(shape)


def pack(weight: np.ndarray) -> np.ndarray:
    """A linear layer's [out, in] weight as panels [ceil(out / PANEL), in, PANEL], padded with zeros."""
    panels = aligned((-(-len(weight) // PANEL), weight.shape[1], PANEL), weight.dtype)
    if len(weight) % PANEL:
        weight = np.pad(weight, ((0, -len(weight) % PANEL), (0, 0)))
    panels[...] = weight.reshape(-1, PANEL, weight.shape[1]).transpose(0, 2, 1)
    return panels


def pack_integers(weight: np.ndarray) -> tuple[np.ndarray, float]:
    """Panels of int16 pairs for rows within [-1, 1], and what one count of their product is worth."""
    largest = max(np.abs(weight).max() / 32_000, np.abs(weight).sum(axis=1).max() * UNIT / 2e9, 1e-30)  # no overflow
    return pack(np.ascontiguousarray(np.rint(weight / largest), np.int16).view(np.int32)), float(largest / UNIT)


def _add_pairs(builder: ir.IRBuilder, left: Any, right: Any, total: Any) -> Any:
    """Each lane holds two int16. LLVM knows this pattern as pmaddwd."""
    halves, wide = (ir.VectorType(ir.IntType(bits), 2 * LANES) for bits in (16, 32))
    products = builder.mul(*(builder.sext(builder.bitcast(each, halves), wide) for each in (left, right)))
    even, odd = (builder.shuffle_vector(products, products, INTEGERS(list(range(at, 2 * LANES, 2)))) for at in (0, 1))
    return builder.add(total, builder.add(even, odd))


def _add_floats(builder: ir.IRBuilder, left: Any, right: Any, total: Any) -> Any:
    return call(builder, f"llvm.fmuladd.v{LANES}f32", FLOATS, left, right, total)


@intrinsic
def _tile(_typing: Any, x: Any, rows: Any, panels: Any, _panel: Any, out: Any) -> Any:
    """out[:, panel * PANEL :][:, :PANEL] = x[rows] @ panels[panel], for ROWS rows of C-ordered arrays."""
    vector, add = (FLOATS, _add_floats) if panels.dtype == types.float32 else (INTEGERS, _add_pairs)

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> None:
        x, rows, panels, out = (
            context.make_array(signature.args[i])(context, builder, values[i]) for i in (0, 1, 2, 4)
        )
        index = cgutils.intp_t

        def at(pointer: Any, row: Any, stride: Any, column: int = 0) -> Any:
            typed = builder.bitcast(pointer, vector.element.as_pointer())
            return builder.gep(
                typed, [builder.add(builder.mul(row, stride), index(column))], source_etype=vector.element
            )

        def vectors(pointer: Any, row: Any, stride: Any) -> list[Any]:
            return [builder.bitcast(at(pointer, row, stride, start), vector.as_pointer()) for start in (0, LANES)]

        depth, width = builder.extract_value(panels.shape, 1), builder.extract_value(out.shape, 1)
        inputs = [at(x.data, builder.load(builder.gep(rows.data, [index(row)])), depth) for row in range(ROWS)]
        weights = at(panels.data, values[3], builder.mul(depth, index(PANEL)))
        sums = [[cgutils.alloca_once_value(builder, vector(None)) for _ in range(2)] for _ in range(ROWS)]
        with cgutils.for_range(builder, depth) as loop:
            halves = [builder.load(half, align=4) for half in vectors(weights, loop.index, index(PANEL))]
            for source, row_sums in zip(inputs, sums, strict=True):
                value = broadcast(builder, builder.load(at(source, loop.index, index(1)), typ=vector.element))
                for half, total in zip(halves, row_sums, strict=True):
                    builder.store(add(builder, value, half, builder.load(total)), total)
        corner = at(out.data, values[3], index(PANEL))
        for row, row_sums in enumerate(sums):
            for target, total in zip(vectors(corner, index(row), width), row_sums, strict=True):
                builder.store(builder.load(total), target, align=4)

    return types.void(x, rows, panels, types.intp, out), generate


@inlined
def scratch(panels: np.ndarray) -> np.ndarray:
    """Room for the result of `multiply`."""
    width = panels.shape[0] * PANEL
    spare = np.empty(ROWS * width + 16, panels.dtype)
    start = -np.int64(spare.ctypes.data) % 64 // 4
    return spare[start : start + ROWS * width].reshape(ROWS, width)


@inlined
def multiply(x: np.ndarray, rows: np.ndarray, panels: np.ndarray, out: np.ndarray) -> None:
    """out = x[rows] @ weight.T, for ROWS row numbers and a packed weight. x is read as rows of the weight's width."""
    for panel in range(panels.shape[0]):
        _tile(x, rows, panels, panel, out)


@kernel
def linear_rows(x: np.ndarray, wanted: np.ndarray, panels: np.ndarray, bias: np.ndarray, out: np.ndarray) -> None:
    """out[wanted] = x[wanted] @ weight.T + bias."""
    rows, product = np.zeros(ROWS, np.int64), scratch(panels)
    for start in range(0, len(wanted), ROWS):
        count = min(ROWS, len(wanted) - start)
        for row in range(count):
            rows[row] = wanted[start + row]
        multiply(x, rows, panels, product)
        for row in range(count):
            target = out[rows[row]]
            for unit in range(len(bias)):
                target[unit] = product[row, unit] + bias[unit]

"""What the kernels are built from: a matrix product of a few rows, and a tanh that the compiler can vectorise.

A GRU step multiplies a handful of rows by one small matrix, where a BLAS call costs more than the arithmetic. Here a
tile of the result stays in registers. Every row is summed in the same order, so it does not depend on its neighbours.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import float32, njit, types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

kernel = njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract", "nnan", "nsz"})

_AVX512 = "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2]
_LANES = 16 if _AVX512 else 8
ROWS = 8 if _AVX512 else 6  # as many as leave the tile's sums in registers
PANEL = 2 * _LANES


def pack(weight: np.ndarray) -> np.ndarray:
    """A linear layer's [out, in] weight as panels [ceil(out / PANEL), in, PANEL], padded with zeros."""
    padded = np.pad(weight, ((0, -len(weight) % PANEL), (0, 0)))
    panels = padded.reshape(-1, PANEL, weight.shape[1]).transpose(0, 2, 1)
    spare = np.empty(panels.size + 16, np.float32)
    packed = spare[-spare.ctypes.data % 64 // 4 :][: panels.size].reshape(panels.shape)  # starts on a cache line
    packed[...] = panels
    return packed


@intrinsic
def _tile(_typing: Any, x: Any, rows: Any, panels: Any, panel: Any, out: Any) -> Any:
    """out[:, panel * PANEL :][:, :PANEL] = x[rows] @ panels[panel], for ROWS rows of C-ordered arrays."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> None:
        x, rows, panels, out = (
            context.make_array(signature.args[i])(context, builder, values[i]) for i in (0, 1, 2, 4)
        )
        vector, index = ir.VectorType(ir.FloatType(), _LANES), cgutils.intp_t
        fused = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(vector, [vector] * 3), f"llvm.fmuladd.v{_LANES}f32"
        )

        def at(pointer: Any, row: Any, stride: Any, column: int = 0) -> Any:
            return builder.gep(pointer, [builder.add(builder.mul(row, stride), index(column))])

        def vectors(pointer: Any, row: Any, stride: Any) -> list[Any]:
            return [builder.bitcast(at(pointer, row, stride, start), vector.as_pointer()) for start in (0, _LANES)]

        depth, width = builder.extract_value(x.shape, 1), builder.extract_value(out.shape, 1)
        inputs = [at(x.data, builder.load(builder.gep(rows.data, [index(row)])), depth) for row in range(ROWS)]
        weights = at(panels.data, values[3], builder.mul(depth, index(PANEL)))
        sums = [[cgutils.alloca_once_value(builder, vector(None)) for _ in range(2)] for _ in range(ROWS)]
        with cgutils.for_range(builder, depth) as loop:
            halves = [builder.load(half, align=4) for half in vectors(weights, loop.index, index(PANEL))]
            for source, row_sums in zip(inputs, sums, strict=True):
                first = builder.insert_element(vector(None), builder.load(builder.gep(source, [loop.index])), index(0))
                spread = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), _LANES)(None))
                for half, total in zip(halves, row_sums, strict=True):
                    builder.store(builder.call(fused, [spread, half, builder.load(total)]), total)
        corner = at(out.data, values[3], index(PANEL))
        for row, row_sums in enumerate(sums):
            for target, total in zip(vectors(corner, index(row), width), row_sums, strict=True):
                builder.store(builder.load(total), target, align=4)

    return types.void(x, rows, panels, types.intp, out), generate


@kernel
def scratch(panels: np.ndarray) -> np.ndarray:
    """Room for the result of `multiply`."""
    return np.empty((ROWS, panels.shape[0] * PANEL), np.float32)


@kernel
def multiply(x: np.ndarray, rows: np.ndarray, panels: np.ndarray, out: np.ndarray) -> None:
    """out = x[rows] @ weight.T, for ROWS row numbers and a packed weight."""
    for panel in range(panels.shape[0]):
        _tile(x, rows, panels, panel, out)  # type: ignore[call-arg]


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


@kernel
def tanh(x: Any) -> Any:
    """Lambert's continued fraction for tanh, cut at degree 11 over 12: within 2e-6 everywhere."""
    x = min(max(x, float32(-7.2)), float32(7.2))
    s = x * x
    above = float32(78 / 316234143225)
    above = above * s + float32(75075 / 316234143225)
    above = above * s + float32(18378360 / 316234143225)
    above = above * s + float32(1571349780 / 316234143225)
    above = above * s + float32(45831035250 / 316234143225)
    below = float32(1 / 316234143225)
    below = below * s + float32(3003 / 316234143225)
    below = below * s + float32(1351350 / 316234143225)
    below = below * s + float32(192972780 / 316234143225)
    below = below * s + float32(9820936125 / 316234143225)
    below = below * s + float32(151242416325 / 316234143225)
    return x * (above * s + float32(1)) / (below * s + float32(1))


@kernel
def sigmoid(x: Any) -> Any:
    return float32(0.5) * tanh(float32(0.5) * x) + float32(0.5)

"""A vector register of float32 as a Numba type, so that a kernel's inner loop is exactly what it says.

LLVM lowers these generic vectors to whatever the CPU has. `load` and `store` address a C-ordered array as if it were
flat, and check nothing.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, njit, types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import models, overload, register_jitable, register_model

HAS_AVX512 = "+avx512bw" in cpu_target.target_context.codegen().magic_tuple()[2]
LANES = 16 if HAS_AVX512 else 8
FLOATS, INTEGERS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.IntType(32), LANES)
_FAST = ("contract", "nnan", "nsz")

intrinsic: Any = extending.intrinsic  # its stubs do not know that the first argument is not the caller's
kernel = njit(cache=True, nogil=True, error_model="numpy")
inlined = register_jitable(forceinline=True, error_model="numpy")


def get_ready() -> None:
    """Do now the half second of imports that Numba would do on the first call of a kernel."""
    cpu_target.target_context.refresh()


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, FLOATS)


_lanes = _Lanes()


def broadcast(builder: ir.IRBuilder, value: Any) -> Any:
    blank = ir.VectorType(value.type, LANES)(None)
    first = builder.insert_element(blank, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, blank, INTEGERS(None))


def call(builder: ir.IRBuilder, name: str, result: Any, *arguments: Any, flags: tuple = ()) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments, fastmath=flags)


def _address(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    vector = ir.VectorType(context.get_data_type(signature.args[0].dtype), LANES)
    return builder.bitcast(builder.gep(data, [values[1]]), vector.as_pointer())


@intrinsic
def load(_typing: Any, array: Any, _offset: Any) -> Any:
    """From float32 or int32."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
        loaded = builder.load(_address(context, builder, signature, values), align=4)
        return loaded if array.dtype == types.float32 else builder.sitofp(loaded, FLOATS)

    return _lanes(array, types.intp), generate


@intrinsic
def store(_typing: Any, array: Any, _offset: Any, _value: Any) -> Any:
    """To float32, or rounded to int16."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> None:
        value = values[2]
        if array.dtype == types.int16:
            # Adding 1.5 x 2^23 leaves the rounded number in the float's lowest bits.
            shifted = builder.fadd(value, FLOATS([1.5 * 2**23] * LANES), flags=_FAST)
            value = builder.trunc(builder.bitcast(shifted, INTEGERS), ir.VectorType(ir.IntType(16), LANES))
        builder.store(value, _address(context, builder, signature, values), align=2)

    return types.void(array, types.intp, _lanes), generate


@intrinsic
def prefetch(_typing: Any, array: Any, _offset: Any) -> Any:
    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, values), cgutils.voidptr_t)
        for_reading, into_level_two, as_data = map(ir.IntType(32), (0, 2, 1))
        call(builder, "llvm.prefetch.p0", ir.VoidType(), address, for_reading, into_level_two, as_data)

    return types.void(array, types.intp), generate


@intrinsic
def spread(_typing: Any, _value: Any) -> Any:
    return _lanes(types.float32), lambda _context, builder, _signature, values: broadcast(builder, values[0])


@intrinsic
def total(_typing: Any, _value: Any) -> Any:
    def generate(_context: Any, builder: ir.IRBuilder, _signature: Any, values: Any) -> Any:
        name, zero = f"llvm.vector.reduce.fadd.v{LANES}f32", ir.FloatType()(0)
        return call(builder, name, zero.type, zero, values[0], flags=("reassoc", *_FAST))

    return types.float32(_lanes), generate


def _define(function: Callable, emit: Callable) -> None:
    """`function` of two vectors, or of a vector and a number."""

    @intrinsic
    def apply(_typing: Any, left: Any, right: Any) -> Any:
        def generate(_context: Any, builder: ir.IRBuilder, _signature: Any, values: Any) -> Any:
            return emit(builder, *(value if value.type == FLOATS else broadcast(builder, value) for value in values))

        return _lanes(*(_lanes if each == _lanes else types.float32 for each in (left, right))), generate

    @overload(function, jit_options={"forceinline": True})
    def select(left, right):  # type: ignore[no-untyped-def]  # Numba wants the lambda's signature to match
        return (lambda left, right: apply(left, right)) if _lanes in (left, right) else None


_define(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=_FAST))
_define(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=_FAST))
_define(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=_FAST))
_define(operator.truediv, lambda builder, a, b: builder.fdiv(a, b, flags=_FAST))
_define(min, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
_define(max, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


@inlined
def tanh(x: Any) -> Any:
    """A minimax fit of degree 9 over 6: within 2e-6 everywhere."""
    x = min(max(x, -7.4), 7.4)
    s = x * x
    above = (((-6.774584195e-09 * s + 7.491556242e-06) * s + 2.738096143e-03) * s + 1.275232511e-01) * s + 0.9999995164
    below = ((2.022197427e-04 * s + 2.302508241e-02) * s + 4.608547342e-01) * s + 1.0
    return x * above / below


@inlined
def sigmoid(x: Any) -> Any:
    return 0.5 * tanh(0.5 * x) + 0.5

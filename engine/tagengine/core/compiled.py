"""What every kernel is built from: the decorator, and short vectors that live in SIMD registers.

The loops here run over a few dozen labels, too few for the compiler to vectorise unaided.
"""

from __future__ import annotations

import hashlib
import operator
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

LANES = 8
BYTE_LANES = 3 * LANES


_sources = hashlib.sha256(Path(__file__).read_bytes())


@cache
def _stamp(file: str) -> str:
    """A hash of this file of kernels and of those imported before it, whose kernels it may inline."""
    _sources.update(Path(file).read_bytes())
    return _sources.hexdigest()[:8]


class _Cache(FunctionCache):
    """numba's own imports its whole compiler before it loads a kernel, which is a quarter of a short run."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            if found := self._load_overload(signature, context):
                return found
        _announce()
        return None


@cache
def _announce() -> None:
    if sys.stderr and sys.stderr.isatty():
        print("Compiling for this machine. That takes some seconds, and only once.", file=sys.stderr)


def kernel(function: Function) -> Function:
    # numba names its cache after the function, and would notice a change only in the function's own file.
    function.__qualname__ += f"_{_stamp(function.__code__.co_filename)}"
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    compiled._cache = _Cache(function)
    return cast(Function, compiled)


@contextmanager
def without_blas() -> Iterator[None]:
    """For a process of our own. numba imports scipy.linalg to look for a BLAS, which no kernel uses."""
    sys.modules.setdefault(name := "scipy.linalg.cython_blas", None)  # type: ignore[arg-type]
    try:
        yield
    finally:
        if sys.modules[name] is None:
            del sys.modules[name]


def padded(count: int) -> int:
    return -(-count // LANES) * LANES


@kernel
def scratch(first: int, second: int, third: int) -> Array:
    """An empty array that starts on a cache line, so that none of its vectors lies across two."""
    size = first * second * third
    flat = np.empty(size + LANES)
    start = -np.int64(flat.ctypes.data) % 64 // 8
    return flat[start : start + size].reshape(first, second, third)


class Vector(types.Type):
    def __init__(self, dtype: Any, lanes: int = LANES) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"Vector({dtype}, {lanes})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(
            manager, vector, ir.VectorType(manager.lookup(vector.dtype).get_value_type(), vector.lanes)
        )


def _address(context: Any, builder: Any, signature: Any, arguments: Any, target: Any) -> Any:
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, arguments[0])
    index = cgutils.unpack_tuple(builder, arguments[1])
    index = [context.cast(builder, i, t, types.intp) for i, t in zip(index, index_type, strict=True)]
    first = cgutils.get_item_pointer(context, builder, array_type, array, index)
    return builder.bitcast(first, context.get_value_type(target).as_pointer())


def _convert(context: Any, builder: Any, value: Any, source: Any, target: Any) -> Any:
    """A number or vector as a vector of type `target`."""
    wanted = context.get_value_type(target)
    if not isinstance(source, Vector):
        number = context.cast(builder, value, source, target.dtype)
        first = builder.insert_element(wanted(None), number, ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), target.lanes)(None))
    if source == target:
        return value
    if isinstance(source.dtype, types.Integer):
        return (builder.sext if isinstance(target.dtype, types.Integer) else builder.sitofp)(value, wanted)
    return builder.fpext(value, wanted) if target.dtype == types.float64 else builder.fptrunc(value, wanted)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The vector that starts at an index tuple of a C-contiguous array. Bytes give BYTE_LANES of int16."""
    is_bytes = array.dtype == types.int8
    stored = Vector(array.dtype, BYTE_LANES if is_bytes else LANES)
    result = Vector(types.int16, BYTE_LANES) if is_bytes else stored

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = builder.load(_address(context, builder, signature, arguments, stored), align=1)
        return _convert(context, builder, value, stored, result)

    return (result(array, index), emit) if array.layout == "C" else None


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        stored = Vector(array.dtype, vector.lanes)
        value = _convert(context, builder, arguments[2], vector, stored)
        builder.store(value, _address(context, builder, signature, arguments, stored), align=1)

    return (types.void(array, index, vector), emit) if array.layout == "C" else None


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Starts to bring what stands at an index tuple into the cache."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments, types.int8)
        hints = [ir.IntType(32)(hint) for hint in (0, 3, 1)]  # to be read, soon, as data
        kind = ir.FunctionType(ir.VoidType(), [address.type, *(hint.type for hint in hints)])
        builder.call(
            builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind), [address, *hints]
        )

    return types.void(array, index), emit


@intrinsic
def splat(_: Any, number: Any) -> Any:
    """A vector with the same number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _convert(context, builder, arguments[0], number, signature.return_type)

    return Vector(number)(number), emit


@intrinsic
def total(_: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        terms = [builder.extract_element(arguments[0], ir.IntType(32)(lane)) for lane in range(LANES)]
        while len(terms) > 1:
            terms = [builder.fadd(a, b) for a, b in zip(terms[::2], terms[1::2], strict=True)]
        return terms[0]

    return vector.dtype(vector), emit


def _lanewise(operation: Any, instruction: Callable[[Any, Any, Any], Any]) -> None:
    """Defines `operation(vector, vector or number)`; the result has the type of the left side."""
    type_callable(operation)(lambda _: lambda left, right: left if isinstance(left, Vector) else None)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        right = _convert(context, builder, arguments[1], signature.args[1], signature.return_type)
        return instruction(builder, arguments[0], right)

    for right_type in (Vector, types.Number):
        lower_builtin(operation, Vector, right_type)(emit)


def larger(left: Any, right: Any) -> Any:
    """The maximum in each lane. Exists in kernels only."""


def smaller(left: Any, right: Any) -> Any:
    """The minimum in each lane. Exists in kernels only."""


def _add(builder: Any, left: Any, right: Any) -> Any:
    is_whole = isinstance(left.type.element, ir.IntType)
    return builder.add(left, right) if is_whole else builder.fadd(left, right, flags=["contract"])


_lanewise(operator.add, _add)
_lanewise(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=["contract"]))
_lanewise(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=["contract"]))
_lanewise(larger, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
_lanewise(smaller, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))

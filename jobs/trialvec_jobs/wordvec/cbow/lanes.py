"""Sixteen floats as one value in a kernel, since numba leaves loops as short as a word's vector scalar.

LLVM maps them to whatever registers the processor has. No sum is reordered and no product is fused with a
sum, so every processor computes the same bits.
"""

import operator
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 16  # one line of the processor's cache
_INT, _VECTOR = ir.IntType(32), ir.VectorType(ir.FloatType(), LANES)

kernel = numba.njit(error_model="numpy", _nrt=False, forceinline=True, no_cfunc_wrapper=True)


def zero_rows(count: int, dimensions: int) -> np.ndarray:
    """Each row is padded to whole lanes, and starts on a line of the cache."""
    width = -(-dimensions // LANES) * LANES
    room = np.zeros(count * width + LANES, np.float32)
    start = -room.ctypes.data // room.itemsize % LANES
    return room[start : start + count * width].reshape(count, width)


def padded(vectors: np.ndarray) -> np.ndarray:
    rows = zero_rows(*vectors.shape)
    rows[:, : vectors.shape[1]] = vectors
    return rows


class Lanes(numba.types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(Lanes)
class _InRegisters(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def _llvm(builder: Any, name: str, *takes: Any) -> Any:
    return cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(ir.VoidType(), takes), f"llvm.{name}"
    )


def _address(context: Any, builder: Any, signature: Any, given: Any) -> Any:
    # A mark that keeps LLVM from unrolling a loop of unknown length, which costs more than a short one gains.
    builder.call(_llvm(builder, "sideeffect"), [], attrs=["convergent"])
    rows = context.make_array(signature.args[0])(context, builder, given[0])
    place = builder.add(builder.mul(given[1], builder.extract_value(rows.shape, 1)), given[2])
    return builder.bitcast(builder.gep(rows.data, [place]), _VECTOR.as_pointer())


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT, len(order))(order))


@intrinsic
def load(typing: Any, rows: Any, row: Any, at: Any) -> Any:
    """rows[row, at : at + LANES]"""

    def code(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return builder.load(_address(context, builder, signature, given), align=4)

    return Lanes()(rows, numba.intp, numba.intp), code


@intrinsic
def store(typing: Any, rows: Any, row: Any, at: Any, lanes: Any) -> Any:
    """rows[row, at : at + LANES] = lanes"""

    def code(context: Any, builder: Any, signature: Any, given: Any) -> None:
        builder.store(given[3], _address(context, builder, signature, given), align=4)

    return numba.void(rows, numba.intp, numba.intp, lanes), code


@intrinsic
def prefetch(typing: Any, rows: Any, row: Any, at: Any) -> Any:
    """Asks the memory for lanes that will soon be needed."""

    def code(context: Any, builder: Any, signature: Any, given: Any) -> None:
        address = _address(context, builder, signature, given)
        to_read, keep_near, data = _INT(0), _INT(3), _INT(1)
        function = _llvm(builder, "prefetch.p0", address.type, _INT, _INT, _INT)
        builder.call(function, [address, to_read, keep_near, data])

    return numba.void(rows, numba.intp, numba.intp), code


@intrinsic
def spread(typing: Any, number: Any) -> Any:
    """The number in every lane."""

    def code(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return _shuffled(builder, builder.insert_element(_VECTOR(None), given[0], _INT(0)), [0] * LANES)

    return Lanes()(numba.float32), code


@intrinsic
def total(typing: Any, lanes: Any) -> Any:
    """The sum of the lanes, by halves."""

    def code(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        (vector,) = given
        while half := vector.type.count // 2:
            low, high = (_shuffled(builder, vector, list(range(at, at + half))) for at in (0, half))
            vector = builder.fadd(low, high)
        return builder.extract_element(vector, _INT(0))

    return numba.float32(lanes), code


def _by_lane(instruction: str, *operators: Any) -> None:
    @intrinsic
    def apply(typing: Any, one: Any, other: Any) -> Any:
        return one(one, other), lambda context, builder, _, given: getattr(builder, instruction)(*given)

    for each in operators:
        overload(each)(lambda a, b: (lambda a, b: apply(a, b)) if a == b == Lanes() else None)


_by_lane("fadd", operator.add, operator.iadd)
_by_lane("fsub", operator.sub)
_by_lane("fmul", operator.mul)

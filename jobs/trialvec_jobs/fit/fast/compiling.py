"""How the kernels are compiled, scikit-learn's random numbers, and instructions that numba does not offer."""

from functools import partial
from pathlib import Path
from typing import Any
from zlib import crc32

import numba
import numpy as np
from llvmlite import binding, ir
from numba.core import cgutils
from numba.extending import intrinsic

_ANY_ORDER = {"reassoc", "contract"}  # of sums, as in BLAS
# A kernel allocates nothing, so it need not count references, which would cost more than a small node.
_OPTIONS = {"cache": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_SOURCE = crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))


def kernel(function: Any, **options: Any) -> Any:
    """numba's cache misses a change in the files that a kernel calls, so its name holds their checksum."""
    function.__qualname__ += f"_{_SOURCE:x}"
    return numba.njit(function, **_OPTIONS, **options)


vector_kernel = partial(kernel, fastmath=_ANY_ORDER)
# For what only kernels call. It is kept as a part of them, and compiles faster with no way in from Python.
_INNER = _OPTIONS | {"cache": False, "no_cpython_wrapper": True}
step = numba.njit(**_INNER)
fused_step = numba.njit(**_INNER, fastmath={"contract"})  # a product and a sum may be rounded once

LANES, VACANT = 16, 0xFFFFFFFF
COLLECTS_AT_ONCE = "+avx512f" in binding.get_host_cpu_features().flatten()  # elsewhere it is a loop


@step
def draw(state: int, limit: int) -> tuple[int, int]:
    """The next state of scikit-learn's xorshift generator, and a number under `limit`."""
    state = state or 1
    state ^= (state << 13) & 0xFFFFFFFF
    state ^= state >> 17
    state ^= (state << 5) & 0xFFFFFFFF
    return state, numba.int64(numba.uint32(state & 0x7FFFFFFF) % numba.uint32(limit))


@numba.njit(**_INNER, fastmath=_ANY_ORDER)
def dot(first: np.ndarray, second: np.ndarray) -> float:
    total = 0.0
    for at in range(len(first)):
        total += first[at] * second[at]
    return total


@intrinsic
def bit_count(typing: Any, word: Any) -> Any:
    return numba.uint64(numba.uint64), lambda context, builder, signature, words: builder.ctpop(words[0])


@intrinsic
def prefetch(typing: Any, array: Any, at: Any) -> Any:
    """Asks for `array[at]` to be brought into the cache, and does not wait for it."""

    def code(context: Any, builder: Any, signature: Any, given: Any) -> None:
        address = _address(context, builder, signature.args[0], given, ir.IntType(8))
        for_reading, keep, as_data = map(cgutils.int32_t, (0, 3, 1))
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, for_reading, keep, as_data)

    return numba.void(array, numba.uint64), code


@step
def prefetch_row(row: np.ndarray) -> None:
    """Of float64. The processor sees for itself where a long one goes on."""
    for at in range(0, min(len(row), 256), 8):
        prefetch(row, at)


@intrinsic
def collect(typing: Any, slots: Any, start: Any, into: Any, end: Any) -> Any:
    """Moves those of `LANES` slots that are not `VACANT` to `into[end:]`, and returns how many.

    Both arrays are of uint32, and need `LANES` places to spare.
    """

    def code(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        lanes = ir.VectorType(cgutils.int32_t, LANES)
        source = _address(context, builder, signature.args[0], given[:2], lanes)
        target = _address(context, builder, signature.args[2], given[2:], lanes)
        held, vacant = builder.load(source, align=4), lanes([VACANT] * LANES)
        taken = builder.icmp_unsigned("!=", held, vacant)
        packed = _call(builder, f"llvm.experimental.vector.compress.v{LANES}i32", lanes, held, taken, held)
        builder.store(packed, target, align=4)
        builder.store(vacant, source, align=4)
        return builder.zext(builder.ctpop(builder.bitcast(taken, ir.IntType(LANES))), ir.IntType(64))

    return numba.uint64(slots, numba.uint64, into, numba.uint64), code


def _address(context: Any, builder: Any, kind: Any, place: Any, points_to: Any) -> Any:
    array, at = place
    first = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(first, [at]), points_to.as_pointer())


def _call(builder: Any, name: str, returns: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(returns, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)

"""Vectors of 32 lanes for Numba. This is the only low-level code in the package.

Numba cannot vectorise a weighted draw on its own, so this file gives it a vector type with
arithmetic, loads and stores, and a draw without branches. Everything is LLVM's portable vector
IR, which LLVM splits into whatever registers the machine has: four on AVX2, eight on Arm.

Rows are raw pointers. Indexing one checks nothing, so callers validate their indices first.
"""

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike, NDArray

WIDTH = 32
CACHE_LINE = 64
GOLDEN, MIXERS = 0x9E3779B97F4A7C15, ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1))
INT, LONG = ir.IntType(32), ir.IntType(64)


class Lanes(types.Type):
    """The Numba type of `WIDTH` values of one type."""

    def __init__(self, dtype: types.Type) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager[lanes.dtype].get_value_type(), WIDTH))


FLOATS, INTS = Lanes(types.float32), Lanes(types.int32)


def _define_operator(operation: Callable, instructions: dict[Lanes, str]) -> None:
    type_callable(operation)(lambda _: lambda a, b: a if a == b and a in instructions else None)

    @lower_builtin(operation, Lanes, Lanes)
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        may_fuse = ["contract"] if signature.return_type == FLOATS else []
        return getattr(builder, instructions[signature.return_type])(*args, flags=may_fuse)


_define_operator(operator.add, {FLOATS: "fadd", INTS: "add"})
_define_operator(operator.sub, {FLOATS: "fsub", INTS: "sub"})
_define_operator(operator.mul, {FLOATS: "fmul"})
_define_operator(operator.truediv, {FLOATS: "fdiv"})


def _shuffle(builder: ir.IRBuilder, vector: ir.Value, lanes: Sequence[int]) -> ir.Value:
    """Choose `lanes` from `vector`. A lane past its end is zero."""
    return builder.shuffle_vector(vector, vector.type(None), ir.VectorType(INT, len(lanes))(list(lanes)))


def _splat(builder: ir.IRBuilder, value: ir.Value, width: int) -> ir.Value:
    first = builder.insert_element(ir.VectorType(value.type, 1)(None), value, INT(0))
    return _shuffle(builder, first, [0] * width)


def _bits(builder: ir.IRBuilder, flags: ir.Value) -> ir.Value:
    return builder.zext(builder.bitcast(flags, ir.IntType(flags.type.count)), LONG)


def _sum_before(builder: ir.IRBuilder, eight: ir.Value) -> tuple[ir.Value, ir.Value]:
    """Each lane's sum of the lanes before it, and the total in every lane."""
    sums = eight
    for lanes in ([8, 0, 1, 2, 8, 4, 5, 6], [8, 8, 0, 1, 8, 8, 4, 5], [8, 8, 8, 8, 3, 3, 3, 3]):
        sums = builder.fadd(sums, _shuffle(builder, sums, lanes))
    return builder.fsub(sums, eight), _shuffle(builder, sums, [7] * 8)


def _row(
    context: Any, builder: ir.IRBuilder, kind: types.Array, array: ir.Value, index: ir.Value
) -> ir.Value:
    struct = context.make_array(kind)(context, builder, array)
    length = builder.extract_value(struct.shape, 1) if kind.ndim == 2 else LONG(1)
    return builder.gep(struct.data, [builder.mul(index, length)])


def aligned_zeros(rows: int, width: int, dtype: DTypeLike) -> NDArray:
    """Zeros whose rows start on cache lines, so that no vector straddles two."""
    flat = np.zeros(rows * width + WIDTH, dtype)
    start = -flat.ctypes.data % CACHE_LINE // flat.itemsize
    return flat[start : start + rows * width].reshape(rows, width)


@intrinsic
def row(_: Any, array: Any, index: Any) -> Any:
    """A pointer to `array[index]`, for a C-contiguous array."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        return _row(context, builder, array, *args)

    return types.CPointer(array.dtype)(array, types.intp), emit


@intrinsic
def rows(_: Any, array: Any, indices: Any, slots: Any) -> Any:
    """A tuple of pointers to `array[indices[slot]]`, one for each item of the tuple `slots`."""
    kind = types.UniTuple(types.CPointer(array.dtype), len(slots))

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        items = (builder.load(builder.gep(args[1], [LONG(slot)])) for slot in range(len(slots)))
        pointers = [_row(context, builder, array, args[0], builder.zext(item, LONG)) for item in items]
        return context.make_tuple(builder, kind, pointers)

    return kind(array, indices, slots), emit


@intrinsic
def load(_: Any, pointer: Any, start: Any) -> Any:
    """`pointer[start : start + WIDTH]`."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        vector = context.get_value_type(signature.return_type)
        return builder.load(builder.bitcast(builder.gep(args[0], [args[1]]), vector.as_pointer()), align=4)

    return Lanes(pointer.dtype)(pointer, types.intp), emit


@intrinsic
def store(_: Any, pointer: Any, start: Any, vector: Any) -> Any:
    """`pointer[start : start + WIDTH] = vector`."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> None:
        address = builder.bitcast(builder.gep(args[0], [args[1]]), args[2].type.as_pointer())
        builder.store(args[2], address, align=4)

    return types.void(pointer, types.intp, Lanes(pointer.dtype)), emit


@intrinsic
def prefetch(_: Any, pointer: Any, start: Any) -> Any:
    """Start to bring `pointer[start : start + WIDTH]` into the cache."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> None:
        first = builder.bitcast(builder.gep(args[0], [args[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [first.type, INT, INT, INT])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        to_read, to_keep, as_data = INT(0), INT(3), INT(1)
        for offset in range(0, WIDTH * pointer.dtype.bitwidth // 8, CACHE_LINE):
            builder.call(hint, [builder.gep(first, [LONG(offset)]), to_read, to_keep, as_data])

    return types.void(pointer, types.intp), emit


@intrinsic
def splat(_: Any, value: Any) -> Any:
    """`value` in every lane, as a float."""
    return FLOATS(types.float32), lambda _, builder, signature, args: _splat(builder, args[0], WIDTH)


@intrinsic
def floats(_: Any, vector: Any) -> Any:
    """Convert integer lanes to floats."""
    kind = ir.VectorType(ir.FloatType(), WIDTH)
    return FLOATS(INTS), lambda _, builder, signature, args: builder.sitofp(args[0], kind)


@intrinsic
def uniforms(_: Any, state: Any) -> Any:
    """Advance SplitMix64 by `WIDTH` / 2 steps. Return its state, and two uniform floats from each output."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        steps = [step * GOLDEN % 2**64 for step in range(1, WIDTH // 2 + 1)]
        longs, ints, reals = map(ir.VectorType, (LONG, INT, ir.FloatType()), (len(steps), WIDTH, WIDTH))
        bits = builder.add(_splat(builder, args[0], len(steps)), longs(steps))
        for shift, factor in MIXERS:
            bits = builder.mul(builder.xor(bits, builder.lshr(bits, longs(shift))), longs(factor))
        numerators = builder.sitofp(builder.lshr(builder.bitcast(bits, ints), ints(8)), reals)
        results = [builder.add(args[0], LONG(steps[-1])), builder.fmul(numerators, reals(2.0**-24))]
        return context.make_tuple(builder, signature.return_type, results)

    return types.Tuple([types.uint64, FLOATS])(types.uint64), emit


@intrinsic
def unequal(_: Any, left: Any, right: Any) -> Any:
    """One bit for each lane in which two vectors differ."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        return _bits(builder, builder.fcmp_ordered("!=", *args))

    return types.int64(FLOATS, FLOATS), emit


@intrinsic
def draw(_: Any, weights: Any, uniform: Any) -> Any:
    """Draw a lane in proportion to `weights`, as a set bit.

    Each lane owns an interval, and all test their own at once. A weight of zero owns nothing.
    About once in ten million draws, rounding leaves the point in no interval or in two.
    """

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        eights = [_shuffle(builder, args[0], range(start, start + 8)) for start in range(0, WIDTH, 8)]
        ends = list(accumulate(eights, builder.fadd))
        before, total = _sum_before(builder, ends[-1])
        point = builder.fsub(builder.fmul(_splat(builder, args[1], 8), total), before)
        below = [_bits(builder, builder.fcmp_ordered("<", point, end)) for end in [point.type(None), *ends]]
        hits = [builder.xor(start, end) for start, end in pairwise(below)]
        return reduce(builder.or_, (builder.shl(hit, LONG(8 * index)) for index, hit in enumerate(hits)))

    return types.int64(FLOATS, types.float32), emit


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set."""
    return types.int64(types.int64), lambda _, builder, signature, args: builder.cttz(
        args[0], cgutils.false_bit
    )


@intrinsic
def either(_: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """A choice between two integers that is too random for a branch to predict."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        chosen = builder.select(*args)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return types.int64(types.boolean, types.int64, types.int64), emit


@intrinsic
def keep_rolled(_: Any = None) -> Any:
    """No instruction, but LLVM neither unrolls nor vectorises a loop of unknown length that holds it.

    Either would cost a short loop more in set-up than it saves.
    """

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> None:
        builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)

    return types.void(), emit

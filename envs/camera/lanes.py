"""Sixteen float32 values that numba handles as one: a tile of 4 x 4 pixels, or a bundle of rays.

They become LLVM vectors, which LLVM maps onto whatever SIMD the CPU has. Kernels so read like scalar code and do not
depend on the loop vectoriser's mood. Arithmetic, `<`, `>`, `==`, `abs`, `min` and `max` work lane by lane, and a plain
number stands for sixteen copies of itself. Comparisons give masks, which combine with `&`, `|` and `~`.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

Lanes: TypeAlias = Any  # these exist only inside compiled code
Mask: TypeAlias = Any
Triple: TypeAlias = Any  # x, y, z or red, green, blue: numbers or lanes

TILE = 4
LANES = TILE * TILE

# No kernel allocates, so reference counting (_nrt) would only cost time; none is called from Python but the entries.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
kernel: Callable[[Callable[..., Any]], Any] = njit(**_OPTIONS)
inlined: Callable[[Callable[..., Any]], Any] = njit(forceinline=True, **_OPTIONS)

_INT = ir.IntType(32)
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTS = ir.VectorType(_INT, LANES)
_BITS = ir.VectorType(ir.IntType(1), LANES)


class _LanesType(types.Type):
    pass


class _MaskType(types.Type):
    pass


_lanes, _mask = _LanesType("lanes"), _MaskType("mask")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))
register_model(_MaskType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _BITS))


def _vectors(context: Any, builder: Any, kinds: Any, values: Any) -> list[Any]:
    """The arguments, with each plain number spread over all lanes."""
    # Without this LLVM spills vectors across cache lines.
    builder.function.attributes.alignstack = 4 * LANES
    builder.function.attributes.add("nounwind")  # llvmlite prints the alignment only beside another attribute
    vectors = []
    for kind, value in zip(kinds, values, strict=True):
        if isinstance(kind, types.Number):
            first = builder.insert_element(_FLOATS(None), context.cast(builder, value, kind, types.float32), _INT(0))
            value = builder.shuffle_vector(first, first, _INTS(None))
        vectors.append(value)
    return vectors


def _lowering(emit: Callable[..., Any]) -> Callable[..., Any]:
    return lambda context, builder, signature, values: emit(
        builder, *_vectors(context, builder, signature.args, values)
    )


def _overload(function: Any, operand: Any, result: Any, emit: Callable[..., Any]) -> None:
    """Teach numba a Python operator or builtin. `emit` takes an IR builder and one or two vectors."""

    class Template(AbstractTemplate):
        def generic(self, args: Any, kws: Any) -> Any:
            return result(*args) if operand in args else None

    infer_global(function)(Template)
    own = type(operand)
    for kinds in (own,), (own, own), (own, types.Number), (types.Number, own):
        lower_builtin(function, *kinds)(_lowering(emit))


def _call(builder: Any, name: str, value: Any) -> Any:
    function = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(_FLOATS, [_FLOATS]), f"llvm.{name}.v{LANES}f32"
    )
    return builder.call(function, [value])


_FUSE = ("contract",)
_overload(operator.add, _lanes, _lanes, lambda b, x, y: b.fadd(x, y, flags=_FUSE))
_overload(operator.sub, _lanes, _lanes, lambda b, x, y: b.fsub(x, y, flags=_FUSE))
_overload(operator.mul, _lanes, _lanes, lambda b, x, y: b.fmul(x, y, flags=_FUSE))
_overload(operator.truediv, _lanes, _lanes, lambda b, x, y: b.fdiv(x, y))
_overload(operator.neg, _lanes, _lanes, lambda b, x: b.fneg(x))
_overload(abs, _lanes, _lanes, lambda b, x: _call(b, "fabs", x))
_overload(min, _lanes, _lanes, lambda b, x, y: b.select(b.fcmp_ordered("<", x, y), x, y))
_overload(max, _lanes, _lanes, lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y))
_overload(operator.lt, _lanes, _mask, lambda b, x, y: b.fcmp_ordered("<", x, y))
_overload(operator.gt, _lanes, _mask, lambda b, x, y: b.fcmp_ordered(">", x, y))
_overload(operator.eq, _lanes, _mask, lambda b, x, y: b.fcmp_ordered("==", x, y))
_overload(operator.and_, _mask, _mask, lambda b, x, y: b.and_(x, y))
_overload(operator.or_, _mask, _mask, lambda b, x, y: b.or_(x, y))
_overload(operator.invert, _mask, _mask, lambda b, x: b.not_(x))

_intrinsic: Callable[[Callable[..., Any]], Any] = intrinsic
_with_constants: Callable[[Callable[..., Any]], Any] = intrinsic(prefer_literal=True)


@_intrinsic
def spread(_: Any, number: Any) -> Any:
    """A number in every lane."""
    return _lanes(number), _lowering(lambda b, x: x)


@_intrinsic
def lane_numbers(_: Any) -> Any:
    return _lanes(), _lowering(lambda b: _FLOATS([float(lane) for lane in range(LANES)]))


@_intrinsic
def where(_: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    return _lanes(mask, chosen, otherwise), _lowering(lambda b, m, x, y: b.select(m, x, y))


@_intrinsic
def sqrt(_: Any, value: Any) -> Any:
    return _lanes(value), _lowering(lambda b, x: _call(b, "sqrt", x))


@_intrinsic
def floor(_: Any, value: Any) -> Any:
    return _lanes(value), _lowering(lambda b, x: _call(b, "floor", x))


@_intrinsic
def least(_: Any, value: Any) -> Any:
    """The smallest lane."""

    def emit(b: Any, x: Any) -> Any:
        for step in 8, 4, 2, 1:
            other = b.shuffle_vector(x, x, _INTS([lane ^ step for lane in range(LANES)]))
            x = b.select(b.fcmp_ordered("<", x, other), x, other)
        return b.extract_element(x, _INT(0))

    return types.float32(value), _lowering(emit)


@_intrinsic
def some(_: Any, mask: Any) -> Any:
    """Whether any lane is set."""
    whole = ir.IntType(LANES)
    return types.boolean(mask), _lowering(lambda b, m: b.icmp_unsigned("!=", b.bitcast(m, whole), whole(0)))


@_intrinsic
def first(_: Any, mask: Any) -> Any:
    """The lowest lane that is set."""
    return types.uint16(mask), _lowering(lambda b, m: b.cttz(b.bitcast(m, ir.IntType(LANES)), ir.IntType(1)(0)))


@_intrinsic
def rest(_: Any, mask: Any) -> Any:
    """The mask without its `first` lane."""

    def emit(b: Any, mask: Any) -> Any:
        bits = b.bitcast(mask, ir.IntType(LANES))
        return b.bitcast(b.and_(bits, b.sub(bits, bits.type(1))), _BITS)

    return _mask(mask), _lowering(emit)


@_with_constants
def slide(_: Any, tile: Any, following: Any, across: Any, down: Any) -> Any:
    """The tile that begins this many pixels on, where `following` is the next across or else down. Give constants."""
    order = [(lane // TILE + down.literal_value, lane % TILE + across.literal_value) for lane in range(LANES)]
    lanes = [(y // TILE + x // TILE) * LANES + y % TILE * TILE + x % TILE for y, x in order]
    return _lanes(tile, following, across, down), _lowering(lambda b, x, y, *_: b.shuffle_vector(x, y, _INTS(lanes)))


@_intrinsic
def scramble(_: Any, x: Any, y: Any) -> Any:
    """A repeatable random number in [0, 1) for each pair of whole numbers."""

    def emit(b: Any, x: Any, y: Any) -> Any:
        def each(number: int) -> Any:
            return _INTS([number] * LANES)

        mixed = b.xor(b.mul(b.fptosi(x, _INTS), each(0x27D4EB2F)), b.mul(b.fptosi(y, _INTS), each(0x165667B1)))
        mixed = b.mul(b.xor(mixed, b.lshr(mixed, each(15))), each(0x2C1B3C6D))
        return b.fmul(b.sitofp(b.lshr(mixed, each(8)), _FLOATS), _FLOATS([2.0**-24] * LANES))

    return _lanes(x, y), _lowering(emit)


def _row(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    return builder.gep(builder.bitcast(array.data, _FLOATS.as_pointer()), [values[1]])


@_intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """A row of a contiguous float32 array (rows, LANES)."""
    return _lanes(array, types.intp), lambda c, b, signature, values: b.load(_row(c, b, signature, values), align=4)


@_intrinsic
def load_integers(_: Any, array: Any, row: Any) -> Any:
    """As `load`, for a row that holds int32."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        words = builder.load(_row(context, builder, signature, values), align=4)
        return builder.sitofp(builder.bitcast(words, _INTS), _FLOATS)

    return _lanes(array, types.intp), emit


def _gather(builder: Any, address: Any, index: Any, count: int) -> list[Any]:
    """For each of `count` successive words at each index from an address, its four bytes as lanes."""
    start, indices = builder.inttoptr(address, _INT.as_pointer()), builder.fptosi(index, _INTS)
    run = ir.IntType(32 * count)
    runs = ir.VectorType(run, LANES)(None)
    for lane in map(_INT, range(LANES)):
        place = builder.bitcast(builder.gep(start, [builder.extract_element(indices, lane)]), run.as_pointer())
        runs = builder.insert_element(runs, builder.load(place, align=4), lane)
    words, levels = builder.bitcast(runs, ir.VectorType(_INT, count * LANES)), []
    for which in range(count):
        word = builder.shuffle_vector(words, words, _INTS(list(range(which, count * LANES, count))))
        levels += [builder.and_(builder.lshr(word, _INTS([n] * LANES)), _INTS([255] * LANES)) for n in (0, 8, 16, 24)]
    return [builder.sitofp(level, _FLOATS) for level in levels]


@_with_constants
def load_bytes(_: Any, address: Any, index: Any, words: Any) -> Any:
    """The bytes of one or two `words`, a constant, at each index in the words from an address."""
    result = types.UniTuple(_lanes, 4 * words.literal_value)
    return result(types.intp, _lanes, words), lambda context, builder, signature, values: context.make_tuple(
        builder, result, _gather(builder, values[0], values[1], words.literal_value)
    )


@_intrinsic
def call(_: Any, address: Any, first: Any, second: Any, third: Any, fourth: Any) -> Any:
    """Call a C function of four pointers. numba cannot cache a kernel that calls one through ctypes."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        function = builder.inttoptr(values[0], ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t] * 4).as_pointer())
        builder.call(function, [builder.inttoptr(value, cgutils.voidptr_t) for value in values[1:]])

    return types.none(*[types.intp] * 5), emit


@_intrinsic
def store(_: Any, array: Any, row: Any, value: Any) -> Any:
    """The reverse of `load`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _row(context, builder, signature, values), align=4)

    return types.none(array, types.intp, _lanes), emit


@_intrinsic
def prefetch(_: Any, array: Any, row: Any) -> Any:
    """Start bringing into the cache what `load` would read."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.bitcast(_row(context, builder, signature, values), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT(0), _INT(3), _INT(1)])  # to read, and to keep, as data

    return types.none(array, types.intp), emit


@_intrinsic
def load_square(_: Any, image: Any, column: Any, row: Any) -> Any:
    """The 4 x 4 values of a contiguous float32 array (H, W) that begin at any column and row."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array = context.make_array(image)(context, builder, values[0])
        width, line = builder.extract_value(array.shape, 1), ir.VectorType(ir.FloatType(), TILE)
        pieces = []
        for down in range(TILE):
            offset = builder.add(builder.mul(builder.add(values[2], width.type(down)), width), values[1])
            pieces.append(builder.load(builder.bitcast(builder.gep(array.data, [offset]), line.as_pointer()), align=4))
        while len(pieces) > 1:
            order = list(range(2 * pieces[0].type.count))
            both = ir.VectorType(_INT, len(order))(order)
            pieces = [builder.shuffle_vector(a, b, both) for a, b in zip(pieces[::2], pieces[1::2], strict=True)]
        return pieces[0]

    return _lanes(image, types.intp, types.intp), emit


@_intrinsic
def store_tile(_: Any, image: Any, column: Any, row: Any, channels: Any) -> Any:
    """Write a tuple of lanes as one tile of a contiguous image: (H, W, 3) of bytes, or (H, W) of 32-bit numbers."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        array = context.make_array(image)(context, builder, values[0])
        element, count = context.get_value_type(image.dtype), len(channels)
        planes = cgutils.unpack_tuple(builder, values[3])
        if isinstance(image.dtype, types.Integer):
            planes = [builder.fptosi(plane, _INTS) for plane in planes]
        # Channels are interleaved by packing them into one word a pixel, lowest first.
        words = planes[0]
        for number, plane in enumerate(planes[1:], start=1):
            words = builder.or_(words, builder.shl(plane, _INTS([8 * number] * LANES)))
        each = 32 // image.dtype.bitwidth
        items = builder.bitcast(words, ir.VectorType(element, each * LANES))
        for line in range(TILE):
            order = [(line * TILE + x) * each + plane for x in range(TILE) for plane in range(count)]
            pixels = builder.shuffle_vector(items, items, ir.VectorType(_INT, len(order))(order))
            width, index = builder.extract_value(array.shape, 1), values[1].type
            y = builder.add(builder.mul(values[2], index(TILE)), index(line))
            pixel = builder.add(builder.mul(y, width), builder.mul(values[1], index(TILE)))
            address = builder.gep(array.data, [builder.mul(pixel, index(count))])
            builder.store(pixels, builder.bitcast(address, pixels.type.as_pointer()), align=1)

    return types.none(image, types.intp, types.intp, channels), emit


@inlined
def saturate(value: Lanes) -> Lanes:
    return min(max(value, 0.0), 1.0)


@inlined
def dot(a: Triple, b: Triple) -> Any:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def project(axes: Any, vector: Triple) -> Triple:
    """A vector's coordinates along three axes."""
    return dot(axes[0], vector), dot(axes[1], vector), dot(axes[2], vector)


@inlined
def combine(axes: Any, weights: Triple) -> Triple:
    """The reverse of `project`."""
    x, y, z = axes
    return project(((x[0], y[0], z[0]), (x[1], y[1], z[1]), (x[2], y[2], z[2])), weights)


@inlined
def minus(a: Triple, b: Triple) -> Triple:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inlined
def along(start: Triple, direction: Triple, distance: Any) -> Triple:
    return start[0] + direction[0] * distance, start[1] + direction[1] * distance, start[2] + direction[2] * distance


@inlined
def choose(mask: Mask, chosen: Triple, otherwise: Triple) -> Triple:
    """`where` for triples."""
    return (
        where(mask, chosen[0], otherwise[0]),
        where(mask, chosen[1], otherwise[1]),
        where(mask, chosen[2], otherwise[2]),
    )

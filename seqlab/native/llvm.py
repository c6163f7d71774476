"""Machine code for `held.py`, and for `simd.py` in generic LLVM vectors, which compile on any processor."""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import typeof, types
from numba.core import cgutils
from numba.extending import NativeValue, lower_builtin, models, register_model, type_callable, unbox

from seqlab.native import simd
from seqlab.native.held import ROOM, contents, stow
from seqlab.native.simd import LANES

INT32, INT64 = ir.IntType(32), ir.IntType(64)
FUSED = ("contract",)


class Vector(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(manager.lookup(vector.dtype).get_value_type(), LANES))


class Call:
    """One use of an operation, while its code is generated."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder, self.types, self.values = context, builder, signature.args, values
        self.dtype: Any = getattr(self.types[0], "dtype", None)

    def vector(self, argument: int) -> Any:
        """An argument as a vector of the first argument's type."""
        kind, value = self.types[argument], self.values[argument]
        if isinstance(kind, Vector):
            return value
        scalar = self.context.cast(self.builder, value, kind, self.dtype)
        empty = ir.Constant(ir.VectorType(scalar.type, LANES), ir.Undefined)
        return self.shuffle(self.builder.insert_element(empty, scalar, INT32(0)), [0] * LANES)

    def shuffle(self, vector: Any, lanes: list[int]) -> Any:
        return self.builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(INT32, len(lanes)), lanes))

    def address(self, span: int) -> Any:
        """Of the element that the first three arguments name, as a pointer to `span` of them."""
        context, builder = self.context, self.builder
        array = context.make_array(self.types[0])(context, builder, self.values[0])
        row, column = (context.cast(builder, self.values[k], self.types[k], types.int64) for k in (1, 2))
        height, width = cgutils.unpack_tuple(builder, array.shape)
        if context.enable_boundscheck:
            for index, limit in ((row, height), (column, width), (builder.add(column, INT64(span - 1)), width)):
                cgutils.do_boundscheck(context, builder, index, limit)
        element = builder.gep(array.data, [builder.add(builder.mul(row, width), column)])
        return builder.bitcast(element, ir.VectorType(context.get_value_type(self.dtype), span).as_pointer())

    def maximum(self, left: Any, right: Any) -> Any:
        return self.builder.select(self.builder.fcmp_ordered(">", left, right), left, right)

    def reduce(self, combine: Callable[[Any, Any], Any]) -> Any:
        vector = self.values[0]
        while (half := vector.type.count // 2) >= 1:
            vector = combine(self.shuffle(vector, [*range(half)]), self.shuffle(vector, [*range(half, 2 * half)]))
        return self.builder.extract_element(vector, INT32(0))

    def lanes(self, comparison: str) -> Any:
        flags = self.builder.fcmp_ordered(comparison, self.vector(0), self.vector(1))
        return self.builder.zext(self.builder.bitcast(flags, ir.IntType(LANES)), INT64)


def lower(function: Any, first: type, arity: int, result: Callable[[Any], Any]) -> Callable[[Any], None]:
    """Register the code for `function`, whose result type follows from the type of its first argument."""

    def result_type(kind: Any) -> Any:
        usable = isinstance(kind, first) and getattr(kind, "layout", "C") == "C"
        return result(kind) if usable else None

    typers = {  # Numba reads a typer's signature.
        1: lambda a: result_type(a),
        2: lambda a, b: result_type(a),
        3: lambda a, b, c: result_type(a),
        4: lambda a, b, c, d: result_type(a),
    }

    def register(generate: Callable[[Call], Any]) -> None:
        type_callable(function)(lambda context: typers[arity])
        lower_builtin(function, first, *[types.Any] * (arity - 1))(lambda *call: generate(Call(*call)))

    return register


def _vector(kind: Any) -> Any:
    return Vector(kind.dtype)


def _arithmetic(instruction: str) -> Callable[[Call], Any]:
    return lambda call: getattr(call.builder, instruction)(call.vector(0), call.vector(1), flags=FUSED)


for _operator, _instruction in [("add", "fadd"), ("sub", "fsub"), ("mul", "fmul"), ("truediv", "fdiv")]:
    for _name in (_operator, "i" + _operator):
        lower(getattr(operator, _name), Vector, 2, _vector)(_arithmetic(_instruction))

lower(simd.load, types.Array, 3, _vector)(lambda call: call.builder.load(call.address(LANES), align=4))
lower(simd.splat, types.Array, 2, _vector)(lambda call: call.vector(1))
lower(simd.maximum, Vector, 2, _vector)(lambda call: call.maximum(call.vector(0), call.vector(1)))
lower(simd.largest, Vector, 1, lambda vector: vector.dtype)(lambda call: call.reduce(call.maximum))
lower(simd.total, Vector, 1, lambda vector: vector.dtype)(lambda call: call.reduce(call.builder.fadd))
lower(simd.lanes_above, Vector, 2, lambda _: types.int64)(lambda call: call.lanes(">"))
lower(simd.lanes_at_least, Vector, 2, lambda _: types.int64)(lambda call: call.lanes(">="))
lower(simd.lowest_bit, types.Integer, 1, lambda bits: bits)(
    lambda call: call.builder.cttz(call.values[0], cgutils.true_bit)
)


@lower(simd.store, types.Array, 4, lambda _: types.none)
def _store(call: Call) -> Any:
    call.builder.store(call.values[3], call.address(LANES), align=4)
    return call.context.get_dummy_value()


@lower(simd.prefetch, types.Array, 3, lambda _: types.none)
def _prefetch(call: Call) -> Any:
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, INT32, INT32, INT32])
    function = cgutils.get_or_insert_function(call.builder.module, kind, "llvm.prefetch.p0")
    for_reading, keep_close, as_data = INT32(0), INT32(3), INT32(1)
    address = call.builder.bitcast(call.address(1), cgutils.voidptr_t)
    call.builder.call(function, [address, for_reading, keep_close, as_data])
    return call.context.get_dummy_value()


@lower(simd.where_above, Vector, 3, _vector)
def _where_above(call: Call) -> Any:
    test, bound, vector = map(call.vector, range(3))
    return call.builder.select(call.builder.fcmp_ordered(">", test, bound), vector, ir.Constant(vector.type, None))


@lower(simd.exp, Vector, 1, _vector)
def _exp(call: Call) -> Any:
    # exp(x) = 2^n exp(r), with n = round(x / ln 2) and r = x - n ln 2; exp(r) by its Taylor series.
    builder, x, bits = call.builder, call.values[0], call.dtype.bitwidth
    mantissa, degree, lowest, highest = (23, 6, -69.0, 87.0) if bits == 32 else (52, 12, -598.0, 708.0)
    integers = ir.VectorType(ir.IntType(bits), LANES)

    def constant(value: float) -> Any:
        return ir.Constant(x.type, [value] * LANES)

    def multiply_add(a: Any, b: Any, c: Any) -> Any:
        return builder.fadd(builder.fmul(a, b, flags=FUSED), c, flags=FUSED)

    x = builder.select(builder.fcmp_ordered("<", x, constant(highest)), x, constant(highest))
    rounder = constant(1.5 * 2.0**mantissa)  # Adding this leaves n in the low bits.
    shifted = multiply_add(x, constant(1 / math.log(2)), rounder)
    n = builder.fsub(shifted, rounder)
    ln2_head = 355 / 512  # Few bits, so that n times it is exact.
    r = multiply_add(n, constant(ln2_head - math.log(2)), multiply_add(n, constant(-ln2_head), x))
    series = constant(1 / math.factorial(degree))
    for power in reversed(range(degree)):
        series = multiply_add(series, r, constant(1 / math.factorial(power)))
    exponent = builder.shl(builder.bitcast(shifted, integers), ir.Constant(integers, [mantissa] * LANES))
    result = builder.bitcast(builder.add(builder.bitcast(series, integers), exponent), x.type)
    return builder.select(builder.fcmp_ordered(">", x, constant(lowest)), result, constant(0.0))


class HeldType(types.Type):
    def __init__(self, value: Any) -> None:
        self.inner = typeof(value)
        super().__init__(f"Held({self.inner})")


@register_model(HeldType)
class _HeldModel(models.PrimitiveModel):
    def __init__(self, manager: Any, held: HeldType) -> None:
        super().__init__(manager, held, ir.IntType(64))


@unbox(HeldType)
def _unbox(_: HeldType, held: Any, unboxing: Any) -> Any:
    address = unboxing.pyapi.object_getattr_string(held, "address")
    number = unboxing.pyapi.long_as_longlong(address)
    unboxing.pyapi.decref(address)
    return NativeValue(number)


@lower(contents, HeldType, 1, lambda held: held.inner)
def _contents(call: Call) -> Any:
    kind = call.context.get_value_type(call.types[0].inner)
    return call.builder.load(call.builder.inttoptr(call.values[0], kind.as_pointer()), typ=kind)


@lower(stow, types.Array, 2, lambda _: types.none)
def _stow(call: Call) -> Any:
    memory, value = call.context.make_array(call.types[0])(call.context, call.builder, call.values[0]), call.values[1]
    assert call.context.get_abi_sizeof(value.type) <= ROOM
    call.builder.store(value, call.builder.bitcast(memory.data, value.type.as_pointer()))
    return call.context.get_dummy_value()

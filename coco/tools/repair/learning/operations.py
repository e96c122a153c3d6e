"""Carries out the operations of an instruction's effect, on public and on labelled values."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from coco.isa.semantics.effect import Operation, Operator
from coco.tools.repair.learning.values import Arithmetic, Value, moved, number_of, opaque


def _signed(number: int, width: int) -> int:
    return number - (1 << width) if number >> width - 1 else number


_BINARY: dict[Operator, Callable[[int, int, int], int]] = {
    Operator.AND: lambda left, right, _: left & right,
    Operator.OR: lambda left, right, _: left | right,
    Operator.XOR: lambda left, right, _: left ^ right,
    Operator.ADD: lambda left, right, _: left + right,
    Operator.SUBTRACT: lambda left, right, _: left - right,
    Operator.MULTIPLY: lambda left, right, _: left * right,
    Operator.DIVIDE: lambda left, right, _: left // right if right else -1,
    Operator.SHIFT_LEFT: lambda left, right, width: left << min(right, width),
    Operator.SHIFT_RIGHT: lambda left, right, _: left >> right,
    Operator.SHIFT_RIGHT_SIGNED: lambda left, right, width: _signed(left, width) >> right,
    Operator.EQUAL: lambda left, right, _: int(left == right),
    Operator.LESS: lambda left, right, _: int(left < right),
}


def computed(
    operation: Operation, values: Sequence[Value], operations: Sequence[Operation], arithmetic: Arithmetic
) -> Value:
    """Returns the value of an operation that reads only the `values` of earlier `operations`."""
    operator, width, first, second, third = operation
    every_bit = (1 << width) - 1
    left = values[first]
    if binary := _BINARY.get(operator):
        right = values[second]
        if isinstance(left, int) and isinstance(right, int):
            return binary(left, right, width) & every_bit
        number = binary(number_of(left), number_of(right), width) & every_bit
        return arithmetic.binary(operator, number, left, right, width)
    if operator is Operator.EXTRACT:
        return moved(left, -second, every_bit)
    if operator is Operator.EXTEND_SIGN:
        own_width = operations[first].bits
        number = _signed(number_of(left), own_width) & every_bit
        return arithmetic.sign_extended(number, left, own_width, width)
    assert operator is Operator.CHOOSE
    chosen = values[third] if number_of(left) else values[second]
    if isinstance(left, int):
        return chosen
    return opaque(number_of(chosen), every_bit, (left, values[second], values[third]))

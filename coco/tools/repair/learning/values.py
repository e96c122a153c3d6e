"""The values of a run, as far as a repair must know them: which masks and secrets their bits hold."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from coco._kernel import Form, Variables
from coco.isa.semantics.effect import Operator

MOST_SOURCES = 8
"""A value remembers this many of the words that it is a function of, the latest ones."""

Seen = tuple[Form, ...]
"""What a probe is taken to learn from some words. It is empty if they are public."""


class Labelled(NamedTuple):
    """A value with a label. Each labelled bit is an XOR in its `form`, or else it is `opaque`."""

    number: int  # what it is in the run
    form: Form | None
    opaque: int = 0  # the bits that are some function of the `sources`
    sources: Seen = ()
    is_bitwise: bool = True  # whether each opaque bit reads only the same bit of the sources

    @property
    def bits(self) -> int:
        """The labelled bits."""
        return self.opaque | self.form.bits if self.form else self.opaque


Value = int | Labelled


def number_of(value: Value) -> int:
    return value if isinstance(value, int) else value.number


def labelled_bits(value: Value) -> int:
    return 0 if isinstance(value, int) else value.bits


def seen(value: Value) -> Seen:
    if isinstance(value, int):
        return ()
    return (*value.sources, value.form) if value.form else value.sources


def joined(groups: Iterable[Seen]) -> Seen:
    return tuple(dict.fromkeys(form for group in groups for form in group))


def moved(value: Value, distance: int, kept: int) -> Value:
    """Returns the bits `kept` of a value, once it is shifted left, or right by a negative distance."""
    number = _shifted(number_of(value), distance) & kept
    if isinstance(value, int) or not _shifted(value.bits, distance) & kept:
        return number
    form = value.form
    if form and (distance or form.bits & ~kept):
        form = form.moved(distance, _shifted(form.bits, distance) & kept)
    opaque = _shifted(value.opaque, distance) & kept
    return _value(number, form, opaque, value.sources, value.is_bitwise and not distance)


def opaque(number: int, bits: int, operands: tuple[Value, ...], is_bitwise: bool = False) -> Value:
    """Returns a value whose `bits` are some function of the operands."""
    labelled = [operand for operand in operands if not isinstance(operand, int)]
    sources = joined(map(seen, labelled))[-MOST_SOURCES:]
    return _value(number, None, bits, sources, is_bitwise and all(operand.is_bitwise for operand in labelled))


class Arithmetic:
    """Computes with labelled values. Each method is told the `number` that its result has in the run."""

    def __init__(self) -> None:
        self._variables = Variables()

    def mask(self, number: int, bits: int) -> Labelled:
        return Labelled(number, self._variables.mask(bits))

    def shares(self, numbers: list[int], bits: int) -> list[Labelled]:
        """Returns the shares of a new secret. Arithmetic shares meet just as Boolean ones do."""
        masks = [self._variables.mask(bits) for _ in numbers[1:]]
        first = self._variables.secret(bits)
        for mask in masks:
            first = first.xor(mask)
        return [Labelled(number, form) for number, form in zip(numbers, [first, *masks], strict=True)]

    def binary(self, operator: Operator, number: int, left: Value, right: Value, width: int) -> Value:
        every_bit = (1 << width) - 1
        match operator:
            case Operator.XOR:
                return self.xor(number, left, right)
            case Operator.AND | Operator.OR:
                return self._and_or(operator, number, left, right)
            case Operator.ADD:
                return self._sum(number, left, right, _reach_of_sum(left, right) & every_bit)
            case Operator.SUBTRACT:
                return self._sum(number, left, right, every_bit)
            case Operator.MULTIPLY:
                reach = (1 << (_highest(left) * _highest(right)).bit_length()) - 1
                return opaque(number, reach & every_bit, (left, right))
            case Operator.SHIFT_LEFT if isinstance(right, int):
                return moved(left, min(right, width), every_bit)
            case Operator.SHIFT_RIGHT if isinstance(right, int):
                return moved(left, -min(right, width), every_bit)
            case Operator.SHIFT_RIGHT_SIGNED if isinstance(right, int):
                distance = min(right, width - 1)
                return self.sign_extended(number, moved(left, -distance, every_bit), width - distance, width)
        return opaque(number, every_bit, (left, right))

    def xor(self, number: int, left: Value, right: Value) -> Value:
        """Where an XOR meets an opaque bit, that bit becomes a term of the XOR, whose masks then hide it."""
        if isinstance(right, int):
            return number if isinstance(left, int) else Labelled(number, *left[1:])
        if isinstance(left, int):
            return Labelled(number, *right[1:])
        form = left.form.xor(right.form) if left.form and right.form else left.form or right.form
        opaque_bits = left.opaque | right.opaque
        sources = joined([left.sources, right.sources])[-MOST_SOURCES:]
        is_bitwise = left.is_bitwise and right.is_bitwise
        if form and form.bits & opaque_bits:
            hidden = form.bits & opaque_bits
            form = form.xor(self._variables.term(hidden, sources, is_bitwise))
            opaque_bits &= ~hidden
        return _value(number, form, opaque_bits, sources, is_bitwise)

    def sign_extended(self, number: int, value: Value, own_width: int, width: int) -> Value:
        if isinstance(value, int):
            return number
        sign, copies = 1 << own_width - 1, (1 << width) - (1 << own_width)
        if value.form and value.form.bits & sign:
            return self.xor(number, value, Labelled(0, value.form.spread(own_width - 1, copies)))
        if value.opaque & sign:
            return value._replace(number=number, opaque=value.opaque | copies, is_bitwise=False)
        return value._replace(number=number)

    def _and_or(self, operator: Operator, number: int, left: Value, right: Value) -> Value:
        """A public bit either lets the other operand's bit through, or decides the result."""
        through_left, through_right = number_of(right), number_of(left)
        if operator is Operator.OR:
            through_left, through_right = ~through_left, ~through_right
        left_bits, right_bits = labelled_bits(left), labelled_bits(right)
        if left_bits & right_bits:
            bits = left_bits & (right_bits | through_left) | right_bits & through_right
            return opaque(number, bits, (left, right), is_bitwise=True)
        return self.xor(number, moved(left, 0, through_left), moved(right, 0, through_right))

    def _sum(self, number: int, left: Value, right: Value, reach: int) -> Value:
        """A sum is the XOR of its operands and of the carries, which lie within its `reach`."""
        labelled = labelled_bits(left) | labelled_bits(right)
        above_lowest = -((labelled & -labelled) << 1)
        return self.xor(number, self.xor(0, left, right), opaque(0, reach & above_lowest, (left, right)))


def _reach_of_sum(left: Value, right: Value) -> int:
    """Returns the bits of a sum in which a carry may depend on a label."""
    if not _highest(left) & _highest(right):
        return 0
    lowest = (number_of(left) & ~labelled_bits(left)) + (number_of(right) & ~labelled_bits(right))
    return (1 << (lowest ^ (_highest(left) + _highest(right))).bit_length()) - 1


def _highest(value: Value) -> int:
    return number_of(value) | labelled_bits(value)


def _shifted(number: int, distance: int) -> int:
    return number << distance if distance >= 0 else number >> -distance


def _value(number: int, form: Form | None, opaque_bits: int, sources: Seen, is_bitwise: bool) -> Value:
    """Returns a value without the parts that have no bit left."""
    kept_form = form if form and form.bits else None
    if opaque_bits:
        return Labelled(number, kept_form, opaque_bits, sources, is_bitwise)
    return Labelled(number, kept_form) if kept_form else number

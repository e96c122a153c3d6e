"""Words, which are expressions in the operators of an effect, written with Python's own operators.

Whatever constants decide is worked out at once, so that it costs the kernel neither time nor gates.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from functools import lru_cache

from coco.isa.semantics.effect import REGISTER_COUNT, Operator


class Word:
    """A word is an operator with its inputs. It may have any width up to 64 bits, and never changes.

    A plain number beside a word stands for a constant of the same width.
    """

    __slots__ = ("bits", "inputs", "known", "number", "operator")

    def __init__(self, operator: Operator, bits: int, inputs: tuple[Word, ...] = (), number: int = 0) -> None:
        self.operator = operator
        self.bits = bits
        self.inputs = inputs
        self.number = number  # of a constant, of a register, or of the lowest bit that is extracted
        self.known = number if operator is Operator.CONSTANT else None

    @property
    def ones(self) -> int:
        """The number that has all of this word's bits set."""
        return (1 << self.bits) - 1

    @property
    def sign(self) -> Word:
        """The top bit."""
        return self.field(self.bits - 1, 1)

    def __and__(self, other: Word | int) -> Word:
        return self._combined(Operator.AND, other, neutral=self.ones, absorbing=0)

    def __or__(self, other: Word | int) -> Word:
        return self._combined(Operator.OR, other, neutral=0, absorbing=self.ones)

    def __xor__(self, other: Word | int) -> Word:
        return self._combined(Operator.XOR, other, neutral=0)

    def __add__(self, other: Word | int) -> Word:
        other = self._alike(other)
        if other.known is not None and self.operator is Operator.ADD and self.inputs[1].known is not None:
            return self.inputs[0] + (self.inputs[1].known + other.known)
        return self._combined(Operator.ADD, other, neutral=0)

    def __mul__(self, other: Word | int) -> Word:
        return self._combined(Operator.MULTIPLY, other, neutral=1, absorbing=0)

    def __sub__(self, other: Word | int) -> Word:
        other = self._alike(other)
        if other.known is not None:
            return self + -other.known
        return Word(Operator.SUBTRACT, self.bits, (self, other))

    def __invert__(self) -> Word:
        if self.operator is Operator.XOR and self.inputs[1].known == self.ones:
            return self.inputs[0]
        return self ^ self.ones

    def __neg__(self) -> Word:
        return constant(0, self.bits) - self

    def __lshift__(self, amount: Word | int) -> Word:
        return self._shifted(Operator.SHIFT_LEFT, amount)

    def __rshift__(self, amount: Word | int) -> Word:
        return self._shifted(Operator.SHIFT_RIGHT, amount)

    def shifted_right_signed(self, amount: Word | int) -> Word:
        return self._shifted(Operator.SHIFT_RIGHT_SIGNED, amount)

    def divided_by(self, other: Word) -> Word:
        """Returns the quotient without sign, which is all ones for a division by zero."""
        return Word(Operator.DIVIDE, self.bits, (self, self._alike(other)))

    def equals(self, other: Word | int) -> Word:
        other = self._alike(other)
        if self._is_widened and other.known is not None and other.known <= self.inputs[0].ones:
            return self.inputs[0].equals(other.known)
        if self.bits == 1:
            return self ^ ~other
        return _applied(Operator.EQUAL, 1, self, other)

    def is_below(self, other: Word | int) -> Word:
        """Returns the bit that says whether this word is the smaller one, without sign."""
        return _applied(Operator.LESS, 1, self, self._alike(other))

    def field(self, low: int, bits: int) -> Word:
        """Returns `bits` bits from the bit `low` on, with zeros for those above the top."""
        if low == 0 and bits == self.bits:
            return self
        if self.known is not None:
            return constant(self.known >> low, bits)
        if low >= self.bits:
            return constant(0, bits)
        if self.operator is Operator.EXTRACT and (self._is_widened or low + bits <= self.bits):
            return self.inputs[0].field(self.number + low, bits)
        return Word(Operator.EXTRACT, bits, (self,), low)

    def resized(self, bits: int) -> Word:
        """Returns this word cut to `bits` bits, or filled up to them with zeros."""
        return self.field(0, bits)

    def sign_extended(self, bits: int) -> Word:
        if bits == self.bits:
            return self
        if self.known is not None:
            return constant(_signed(self.known, self.bits), bits)
        return Word(Operator.EXTEND_SIGN, bits, (self,))

    @property
    def _is_widened(self) -> bool:
        """Whether this word is another one with zeros above it."""
        return self.operator is Operator.EXTRACT and self.number == 0 and self.bits > self.inputs[0].bits

    def _alike(self, other: Word | int) -> Word:
        if isinstance(other, int):
            return constant(other, self.bits)
        assert other.bits == self.bits, "The inputs of an operation differ in width."
        return other

    def _combined(self, kind: Operator, other: Word | int, neutral: int, absorbing: int = -1) -> Word:
        """Applies an operator whose inputs may change places."""
        left, right = self, self._alike(other)
        if left.known is not None:
            left, right = right, left
        if right.known == neutral:
            return left
        if right.known == absorbing:
            return right
        return _applied(kind, self.bits, left, right)

    def _shifted(self, kind: Operator, amount: Word | int) -> Word:
        if isinstance(amount, Word):
            if amount.known is None:
                return Word(kind, self.bits, (self, amount))
            amount = amount.known
        if amount == 0:
            return self
        amount = min(amount, self.bits)
        if kind is Operator.SHIFT_RIGHT_SIGNED and self.known is not None:
            return constant(_signed(self.known, self.bits) >> amount, self.bits)
        return _applied(kind, self.bits, self, constant(amount))


REGISTERS = tuple(Word(Operator.REGISTER, 32, number=number) for number in range(REGISTER_COUNT))
"""What each register holds before the instruction."""

_ON_NUMBERS: dict[Operator, Callable[[int, int], int]] = {
    Operator.AND: operator.and_,
    Operator.OR: operator.or_,
    Operator.XOR: operator.xor,
    Operator.ADD: operator.add,
    Operator.MULTIPLY: operator.mul,
    Operator.SHIFT_LEFT: operator.lshift,
    Operator.SHIFT_RIGHT: operator.rshift,
    Operator.EQUAL: operator.eq,
    Operator.LESS: operator.lt,
}


@lru_cache(maxsize=4096)
def constant(number: int, bits: int = 32) -> Word:
    """Returns the low `bits` bits of a number, which may be negative."""
    return Word(Operator.CONSTANT, bits, number=number & ((1 << bits) - 1))


def choose(condition: Word, if_set: Word, if_clear: Word) -> Word:
    """Returns one of two words, by the one bit of `condition`."""
    assert condition.bits == 1
    assert if_set.bits == if_clear.bits
    if condition.known is not None:
        return if_set if condition.known else if_clear
    return Word(Operator.CHOOSE, if_set.bits, (condition, if_clear, if_set))


def loaded(address: Word, size: int) -> Word:
    """Returns what a load of `size` bytes brings."""
    return Word(Operator.LOAD, 8 * size, (address,))


def depends_on(words: Iterable[Word], source: Word) -> bool:
    """Says whether any of the words is computed from `source`."""
    waiting = list(words)
    seen = set(waiting)
    while waiting:
        for earlier in waiting.pop().inputs:
            if earlier not in seen:
                seen.add(earlier)
                waiting.append(earlier)
    return source in seen


def _applied(kind: Operator, bits: int, left: Word, right: Word) -> Word:
    if left.known is None or right.known is None:
        return Word(kind, bits, (left, right))
    return constant(_ON_NUMBERS[kind](left.known, right.known), bits)


def _signed(number: int, bits: int) -> int:
    return number - (1 << bits) if number >> (bits - 1) else number

"""Sums, comparisons and products with constants, spelt out as XORs, ANDs and shifts."""

from __future__ import annotations

from collections.abc import Iterable

from coco.support.bitsets import bits_of
from coco.tools.compiler.bits import low_ones, trailing_zeros
from coco.tools.compiler.builder import Builder
from coco.tools.compiler.ir import Value
from coco.tools.compiler.wide import Words


class Arithmetic:
    """An AND of two secrets is what costs most, so each method uses what is known of its operands' bits."""

    def __init__(self, build: Builder) -> None:
        self.build = build

    def spread(self, bit: Value) -> Value:
        """A word full of this bit."""
        build = self.build
        if bit.secret:
            return build("sra", build("sll", bit, 31), 31)
        return build("sub", 0, bit)

    def either(self, a: Value, b: Value) -> Value:
        """The OR of two words."""
        return self.build.xor(a, b, self.build("and", a, b))

    def is_nonzero(self, word: Value) -> Value:
        """Whether any bit is 1. The upper half is ORed into the lower, until one bit is left."""
        build = self.build
        word = build("srl", word, trailing_zeros(word.possible_ones))
        while word.possible_ones > 1:
            half = (word.possible_ones.bit_length() + 1) // 2
            word = self.either(build("and", word, low_ones(half)), build("srl", word, half))
        return word

    def sum(self, a: Value, b: Value) -> Value:
        width = min(_width(a, b), 31)  # The carry out of the top bit is lost anyway.
        carries = self._carries(a, b, width)
        return self.build.xor(a, b, self.build("sll", carries, 1))

    def below(self, a: Value, b: Value) -> Value:
        """Whether `a` is less than `b`, both without a sign. That is so if `~a + b` overflows."""
        width = max(_width(a, b), 1)
        inverted = self.build.xor(a, low_ones(width))
        return self.build("srl", self._carries(inverted, b, width), width - 1)

    def scaled(self, word: Value, factor: int) -> Value:
        """The low word of the product."""
        addends = ([self.build("sll", word, shift)] for shift in bits_of(factor))
        (first,), (second,) = self._as_two(addends, word_count=1)
        return self.sum(first, second)

    def scaled_high(self, word: Value, factor: int) -> Value:
        """The high word of the product."""
        addends = (self._shifted_into_two_words(word, shift) for shift in bits_of(factor))
        (first_low, first_high), (second_low, second_high) = self._as_two(addends, word_count=2)
        carry = self.build("srl", self._carries(first_low, second_low, 32), 31)
        (first,), (second,) = self._as_two([[first_high], [second_high], [carry]], word_count=1)
        return self.sum(first, second)

    def _shifted_into_two_words(self, word: Value, shift: int) -> Words:
        low = self.build("sll", word, shift)
        high = self.build("srl", word, 32 - shift) if shift else self.build.value(0)
        return [low, high]

    def _as_two(self, addends: Iterable[Words], word_count: int) -> tuple[Words, Words]:
        """Two numbers with the same sum as all these. An addend costs at most one AND for each word.

        If `addends` is a generator, each is built just before it is used, and few registers are needed.
        """
        zero = [self.build.value(0)] * word_count
        first, second = zero, zero
        for addend in addends:
            columns = list(zip(first, addend, strict=True))
            may_carry = any(a.possible_ones & b.possible_ones for a, b in columns)
            if not may_carry:
                first = [self.build.xor(a, b) for a, b in columns]
            elif second == zero:
                second = addend
            else:
                first, second = self._carry_saved(first, second, addend)
        return first, second

    def _carry_saved(self, a: Words, b: Words, c: Words) -> tuple[Words, Words]:
        """The XOR of three numbers, and the carries that their sum adds to it."""
        build = self.build
        sums, carries = [], []
        from_lower_word = build.value(0)
        for column in zip(a, b, c, strict=True):
            majority = self._majority(*column)
            sums.append(build.xor(*column))
            carries.append(build.xor(build("sll", majority, 1), from_lower_word))
            from_lower_word = build("srl", majority, 31)
        return sums, carries

    def _majority(self, a: Value, b: Value, c: Value) -> Value:
        """The bits that are 1 in at least two of the words: those of `a`, unless both others differ."""
        build = self.build
        both_differ = build("and", build.xor(a, b), build.xor(a, c))
        in_a, in_b, in_c = a.possible_ones, b.possible_ones, c.possible_ones
        possible_ones = (in_a & in_b) | (in_a & in_c) | (in_b & in_c)
        return build("and", build.xor(a, both_differ), possible_ones)

    def _carries(self, a: Value, b: Value, width: int) -> Value:
        """The carries out of the lowest `width` bits of a sum, by Kogge and Stone's method.

        Each round doubles the distance that a carry can travel.
        """
        build = self.build
        propagates = build.xor(a, b)
        carries = build("and", a, b)
        distance = 1
        while trailing_zeros(carries.possible_ones, if_zero=width) + distance < width:
            carries = build.xor(carries, build("and", propagates, build("sll", carries, distance)))
            propagates = build("and", propagates, build("sll", propagates, distance))
            distance *= 2
        return carries


def _width(a: Value, b: Value) -> int:
    """How many bits the wider of two words needs."""
    return (a.possible_ones | b.possible_ones).bit_length()

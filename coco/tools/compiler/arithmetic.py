"""Sums, comparisons and products with constants, spelt out as XORs, ANDs and shifts."""

from __future__ import annotations

from collections.abc import Iterable

from coco.support.bitsets import bits_of
from coco.tools.compiler.builder import Builder
from coco.tools.compiler.ir import Value
from coco.tools.compiler.wide import Words


class Arithmetic:
    def __init__(self, builder: Builder) -> None:
        self.do = builder

    def spread(self, bit: Value) -> Value:
        """A word full of this bit."""
        return self.do("sra", self.do("sll", bit, 31), 31) if bit.secret else self.do("sub", 0, bit)

    def either(self, a: Value, b: Value) -> Value:
        """The OR of two words."""
        return self.do.xor(a, b, self.do("and", a, b))

    def any(self, word: Value) -> Value:
        """Whether any bit is 1."""
        do = self.do
        word = do("srl", word, next(bits_of(word.live), 0))
        while (width := word.live.bit_length()) > 1:
            half = (width + 1) // 2
            word = self.either(do("and", word, (1 << half) - 1), do("srl", word, half))
        return word

    def sum(self, a: Value, b: Value) -> Value:
        carries = self._carries(a, b, min((a.live | b.live).bit_length(), 31))
        return self.do.xor(a, b, self.do("sll", carries, 1))

    def below(self, a: Value, b: Value) -> Value:
        """Whether `a` is less than `b`, both without a sign."""
        width = max((a.live | b.live).bit_length(), 1)
        return self.do("srl", self._carries(self.do.xor(a, (1 << width) - 1), b, width), width - 1)

    def scaled(self, word: Value, factor: int) -> Value:
        """The low word of the product."""
        addends = ([self.do("sll", word, shift)] for shift in bits_of(factor))
        (first,), (second,) = self._as_two(addends, word_count=1)
        return self.sum(first, second)

    def scaled_high(self, word: Value, factor: int) -> Value:
        """The high word of the product."""
        do = self.do
        addends = (
            [do("sll", word, shift), do("srl", word, 32 - shift) if shift else do.value(0)]
            for shift in bits_of(factor)
        )
        first, second = self._as_two(addends, word_count=2)
        carry = do("srl", self._carries(first[0], second[0], 32), 31)
        (first_high,), (second_high,) = self._as_two([[first[1]], [second[1]], [carry]], word_count=1)
        return self.sum(first_high, second_high)

    def _as_two(self, addends: Iterable[Words], word_count: int) -> tuple[Words, Words]:
        """Two numbers with the same sum as all these. An addend costs at most one AND for each word."""
        first = second = zero = [self.do.value(0)] * word_count
        for addend in addends:
            pairs = list(zip(first, addend, strict=True))
            if not any(a.live & b.live for a, b in pairs):
                first = [self.do.xor(a, b) for a, b in pairs]
            elif second == zero:
                second = addend
            else:
                first, second = self._carry_saved(first, second, addend)
        return first, second

    def _carry_saved(self, a: Words, b: Words, c: Words) -> tuple[Words, Words]:
        """The XOR of three numbers, and the carries that their sum adds to it."""
        do, sums, carries = self.do, [], []
        from_below = do.value(0)
        for column in zip(a, b, c, strict=True):
            majority = self._majority(*column)
            sums.append(do.xor(*column))
            carries.append(do.xor(do("sll", majority, 1), from_below))
            from_below = do("srl", majority, 31)
        return sums, carries

    def _majority(self, a: Value, b: Value, c: Value) -> Value:
        do = self.do
        possible = a.live & b.live | a.live & c.live | b.live & c.live
        return do("and", do.xor(a, do("and", do.xor(a, b), do.xor(a, c))), possible)

    def _carries(self, a: Value, b: Value, width: int) -> Value:
        """The carries out of the lowest `width` bits, by Kogge and Stone's method."""
        do, distance = self.do, 1
        passes, carries = do.xor(a, b), do("and", a, b)
        while distance < width - next(bits_of(carries.live), width):
            carries = do.xor(carries, do("and", passes, do("sll", carries, distance)))
            passes = do("and", passes, do("sll", passes, distance))
            distance *= 2
        return carries

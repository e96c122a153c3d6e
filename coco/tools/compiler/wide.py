"""LLVM's operations on integers of any width. An integer is a list of words, with the lowest first."""

from __future__ import annotations

from itertools import pairwise

from coco.tools.compiler.bits import WORD, is_power_of_two, low_ones, trailing_zeros
from coco.tools.compiler.builder import Builder, Operand
from coco.tools.compiler.ir import NoRule, Value

Words = list[Value]

_UNSIGNED_DIVISIONS = {"udiv": "divu", "urem": "remu"}
_SIGNED_DIVISIONS = {"sdiv": "div", "srem": "rem"}


def word_count(bits: int) -> int:
    return (bits + 31) // 32


def split_into_words(number: int, bits: int) -> list[int]:
    """The words of a number's lowest `bits` bits."""
    number &= low_ones(bits)
    return [(number >> (32 * place)) & WORD for place in range(word_count(bits))]


def _spare_bits(bits: int) -> int:
    """How many bits of its top word an integer of this width leaves unused."""
    return 32 * word_count(bits) - bits


def _number(words: Words) -> int | None:
    """The number that these words make up, if all are constants."""
    if any(word.op != "const" for word in words):
        return None
    return sum(word.imm << (32 * place) for place, word in enumerate(words))


class Wide:
    """Spells each operation out in words. `bits` is always the width of the operands."""

    def __init__(self, build: Builder) -> None:
        self.build = build

    def constant(self, number: int, bits: int) -> Words:
        return [self.build.value(word) for word in split_into_words(number, bits)]

    def resized(self, words: Words, bits: int) -> Words:
        """The integer, truncated to this width or extended to it with zeros."""
        padded = words + self.constant(0, bits)
        *lower, top = padded[: word_count(bits)]
        return [*lower, self.build("and", top, WORD >> _spare_bits(bits))]

    def sign_extended(self, words: Words, bits: int, new_bits: int) -> Words:
        """The integer, with its sign in all higher bits of the words that `new_bits` bits need."""
        build = self.build
        *lower, top = words
        spare = _spare_bits(bits)
        may_be_negative = top.possible_ones >> (31 - spare)
        if may_be_negative:
            top = build("sra", build("sll", top, spare), spare)
        higher = [build("sra", top, 31) for _ in range(len(words), word_count(new_bits))]
        return [*lower, top, *higher]

    def binary(self, op: str, a: Words, b: Words, bits: int) -> Words:
        """The result of the binary operation that LLVM calls `op`."""
        match op:
            case "and" | "or" | "xor":
                return [self.build(op, left, right) for left, right in zip(a, b, strict=True)]
            case "shl" | "lshr":
                result = self._shifted(op, a, b[0])
            case "ashr":
                result = self._shifted(op, self.sign_extended(a, bits, bits), b[0])
            case "add" | "sub":
                result = self._sum(op, a, b)
            case "mul":
                result = self._product(a, b, bits)
            case _:
                return self._division(op, a, b, bits)
        return self.resized(result, bits)

    def _sum(self, op: str, a: Words, b: Words) -> Words:
        """The sum or the difference, word by word. For a difference, `carry` is the borrow."""
        build = self.build
        words = []
        carry = build.value(0)
        for left, right in zip(a, b, strict=True):
            partial = build(op, left, right)
            total = build(op, partial, carry)
            words.append(total)
            # At most one of those two steps wraps around, so an XOR joins their carries.
            next_carry = self._wrapped(op, left, right, partial)
            if carry.number != 0:
                next_carry = build.xor(next_carry, self._wrapped(op, partial, carry, total))
            carry = next_carry
        return words

    def _wrapped(self, op: str, left: Value, right: Value, result: Value) -> Value:
        """Whether the sum or the difference of two words has wrapped around."""
        if op == "add":
            return self.build("sltu", result, left)
        return self.build("sltu", left, right)

    def _product(self, a: Words, b: Words, bits: int) -> Words:
        if bits > 64:
            raise NoRule(f"a product of {bits} bits")
        build = self.build
        low = build("mul", a[0], b[0])
        if bits <= 32:
            return [low]
        cross_terms = build("add", build("mul", a[0], b[1]), build("mul", a[1], b[0]))
        return [low, build("add", build("mulhu", a[0], b[0]), cross_terms)]

    def _division(self, op: str, a: Words, b: Words, bits: int) -> Words:
        """A quotient or a remainder. Beyond one word it must be unsigned, and by a power of two."""
        if bits <= 32 and op in _UNSIGNED_DIVISIONS:
            return [self.build(_UNSIGNED_DIVISIONS[op], a[0], b[0])]
        if bits <= 32:
            (left,) = self.sign_extended(a, bits, 32)
            (right,) = self.sign_extended(b, bits, 32)
            return self.resized([self.build(_SIGNED_DIVISIONS[op], left, right)], bits)
        divisor = _number(b)
        if divisor is not None and is_power_of_two(divisor):
            if op == "urem":
                return self.binary("and", a, self.constant(divisor - 1, bits), bits)
            if op == "udiv":
                return self.binary("lshr", a, self.constant(trailing_zeros(divisor), bits), bits)
        raise NoRule(f"a division of {bits} bits")

    def _shifted(self, op: str, words: Words, amount: Value) -> Words:
        if op == "shl":
            return self._shifted_to_front(words[::-1], amount, "sll", "srl", is_signed=False)[::-1]
        return self._shifted_to_front(words, amount, "srl", "sll", is_signed=op == "ashr")

    def _shifted_to_front(
        self, words: Words, amount: Value, forward: str, back: str, is_signed: bool
    ) -> Words:
        """Move the bits towards the first word of the list. `forward` shifts one word that way."""
        build = self.build
        filler = build("sra", words[-1], 31) if is_signed else build.value(0)
        # Bit 5 of the amount moves everything by one word, bit 6 by two words, and so on.
        for stage in range((len(words) - 1).bit_length()):
            distance = 1 << stage
            moved = words[distance:] + [filler] * distance
            bit = build("and", build("srl", amount, 5 + stage), 1)
            words = [build.select(bit, new, old) for new, old in zip(moved, words, strict=True)]

        result = []
        for word, following in pairwise(words):
            kept = build(forward, word, amount)
            result.append(build.xor(kept, self._shifted_out(following, amount, back)))
        result.append(build("sra" if is_signed else forward, words[-1], amount))
        return result

    def _shifted_out(self, word: Value, amount: Value, back: str) -> Operand:
        """The bits that a shift pushes out of a word, in the place where they enter its neighbour."""
        build = self.build
        if amount.number is None:
            # One shift cannot go by 32, so this goes by 1 and then by 31 - amount.
            return build(back, build(back, word, 1), build.xor(amount, 31))
        if amount.number % 32 == 0:
            return 0
        return build(back, word, 32 - amount.number % 32)

    def funnel_shifted(self, high: Words, low: Words, amount: Value, bits: int, is_left: bool) -> Words:
        """LLVM's funnel shift, which shifts one integer and fills the gap from the other."""
        if is_left:
            shifted, filler, forward, back = high, low, "shl", "lshr"
        else:
            shifted, filler, forward, back = low, high, "lshr", "shl"
        amount = self.build("remu", amount, bits)
        # The filler goes back by `bits - amount` in two steps, since one shift cannot go by `bits`.
        rest = self.build("sub", bits - 1, amount)
        filler = self.binary(back, filler, self.constant(1, 32), bits)
        filler = self.binary(back, filler, [rest], bits)
        return self.binary("xor", self.binary(forward, shifted, [amount], bits), filler, bits)

    def bytes_swapped(self, words: Words, bits: int) -> Words:
        build = self.build
        single_bytes = []
        for offset in range(bits // 8):
            word, position = divmod(offset, 4)
            single_bytes.append(build("and", build("srl", words[word], 8 * position), 0xFF))
        return self.joined(single_bytes[::-1], piece_size=1)

    def joined(self, pieces: list[Value], piece_size: int) -> Words:
        """The integer that consists of these pieces of 1, 2 or 4 bytes, with the lowest first."""
        per_word = 4 // piece_size
        placed = [
            self.build("sll", piece, 8 * piece_size * (index % per_word))
            for index, piece in enumerate(pieces)
        ]
        return [
            self.build.xor(*placed[first : first + per_word]) for first in range(0, len(placed), per_word)
        ]

    def compared(self, predicate: str, a: Words, b: Words, bits: int) -> Value:
        """The bit that LLVM's `icmp` gives for a predicate such as `eq`, `ult` or `sge`."""
        if predicate == "eq":
            return self._equal(a, b)
        if predicate == "ne":
            return self.build.xor(self._equal(a, b), 1)
        is_signed, relation = predicate.startswith("s"), predicate[1:]
        if is_signed:
            a, b = self.sign_extended(a, bits, bits), self.sign_extended(b, bits, bits)
        if relation in ("gt", "le"):
            a, b = b, a
        less = self._less(a, b, is_signed)
        return less if relation in ("lt", "gt") else self.build.xor(less, 1)

    def _less(self, a: Words, b: Words, is_signed: bool) -> Value:
        """Whether `a` is less than `b`. Each word decides, unless it is equal: then the lower words do."""
        build = self.build
        less = build.value(0)
        for place, (left, right) in enumerate(zip(a, b, strict=True)):
            has_sign = is_signed and place == len(a) - 1
            less_here = build("slt" if has_sign else "sltu", left, right)
            less = build.xor(less_here, build("and", self._equal([left], [right]), less))
        return less

    def _equal(self, a: Words, b: Words) -> Value:
        build = self.build
        difference = build.value(0)
        for left, right in zip(a, b, strict=True):
            difference = build("or", difference, build.xor(left, right))
        return build("sltu", difference, 1)

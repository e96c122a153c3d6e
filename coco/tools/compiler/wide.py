"""Integers of any width, as lists of words with the lowest first."""

from __future__ import annotations

from coco.tools.compiler.builder import Builder, Operand
from coco.tools.compiler.ir import WORD, Value

Words = list[Value]


class NoRule(Exception):
    """Its argument names the operation."""


def word_count(bits: int) -> int:
    return (bits + 31) // 32


def _number(words: Words) -> int:
    """The constant that these words are, or 0 if they vary."""
    if any(word.op != "const" for word in words):
        return 0
    return sum(word.imm << 32 * place for place, word in enumerate(words))


class Wide:
    def __init__(self, builder: Builder) -> None:
        self.do = builder

    def constant(self, number: int, bits: int) -> Words:
        return [self.do.value(number % (1 << bits) >> 32 * it) for it in range(word_count(bits))]

    def cut(self, words: Words, bits: int) -> Words:
        """Truncated, or extended with zeros."""
        words = (words + self.constant(0, bits))[: word_count(bits)]
        return [*words[:-1], self.do("and", words[-1], WORD >> -bits % 32)]

    def extended(self, words: Words, bits: int, to: int) -> Words:
        """With the sign in all higher bits of the words that `to` bits need."""
        top, spare = words[-1], -bits % 32
        if top.live >> 31 - spare:
            top = self.do("sra", self.do("sll", top, spare), spare)
        return [*words[:-1], top, *(self.do("sra", top, 31) for _ in range(word_count(to) - len(words)))]

    def binary(self, op: str, a: Words, b: Words, bits: int) -> Words:
        """By LLVM's name for it."""
        if op in ("and", "or", "xor"):
            return [self.do(op, *pair) for pair in zip(a, b, strict=True)]
        if op in ("shl", "lshr", "ashr"):
            return self.cut(
                self._shifted(op, self.extended(a, bits, bits) if op == "ashr" else a, b[0]), bits
            )
        if op in ("add", "sub"):
            return self.cut(self._sum(op, a, b), bits)
        if op == "mul" and bits <= 64:
            return self.cut(self._product(a, b), bits)
        if op in ("udiv", "urem") and bits <= 32:
            return [self.do(f"{op[1:]}u", a[0], b[0])]
        if op in ("sdiv", "srem") and bits <= 32:
            return self.cut([self.do(op[1:], *(self.extended(it, bits, 32)[0] for it in (a, b)))], bits)
        if op in ("udiv", "urem") and (divisor := _number(b)).bit_count() == 1:
            if op == "urem":
                return self.binary("and", a, self.constant(divisor - 1, bits), bits)
            return self.binary("lshr", a, self.constant(divisor.bit_length() - 1, bits), bits)
        raise NoRule(f"a {'product' if op == 'mul' else 'division'} of {bits} bits")

    def _sum(self, op: str, a: Words, b: Words) -> Words:
        do, words, carry = self.do, [], self.do.value(0)
        for x, y in zip(a, b, strict=True):
            words.append(total := do(op, partial := do(op, x, y), carry))
            pairs = ((partial, x), (total, partial)) if op == "add" else ((x, y), (partial, carry))
            carry = do.xor(do("sltu", *pairs[0]), 0 if carry.number == 0 else do("sltu", *pairs[1]))
        return words

    def _product(self, a: Words, b: Words) -> Words:
        do, low = self.do, self.do("mul", a[0], b[0])
        if len(a) == 1:
            return [low]
        crossed = do("add", do("mul", a[0], b[1]), do("mul", a[1], b[0]))
        return [low, do("add", do("mulhu", a[0], b[0]), crossed)]

    def _shifted(self, op: str, words: Words, amount: Value) -> Words:
        """A shift to the left is one to the right, with the words in reverse order."""
        do, step = self.do, -1 if op == "shl" else 1
        down, up = ("sll", "srl") if op == "shl" else ("srl", "sll")
        words, last = words[::step], "sra" if op == "ashr" else down
        fill = do("sra", words[-1], 31) if op == "ashr" else do.value(0)
        for power in range((len(words) - 1).bit_length()):
            moved = [*words[1 << power :], *[fill] * (1 << power)]
            bit = do("and", do("srl", amount, 5 + power), 1)
            words = [do.select(bit, *pair) for pair in zip(moved, words, strict=True)]

        def spilled(word: Value) -> Operand:
            if amount.number is not None:
                return do(up, word, -amount.number) if amount.number % 32 else 0
            return do(up, do(up, word, 1), do.xor(amount, 31))

        lower = [do.xor(do(down, it, amount), spilled(words[n + 1])) for n, it in enumerate(words[:-1])]
        return [*lower, do(last, words[-1], amount)][::step]

    def rotated(self, is_left: bool, high: Words, low: Words, amount: Value, bits: int) -> Words:
        """LLVM's funnel shift."""
        amount = self.do("remu", amount, bits)
        rest, one = [self.do("sub", bits - 1, amount)], self.constant(1, 32)
        forth, back = ("shl", "lshr") if is_left else ("lshr", "shl")
        first, second = (high, low) if is_left else (low, high)
        filling = self.binary(back, self.binary(back, second, one, bits), rest, bits)
        return self.binary("xor", self.binary(forth, first, [amount], bits), filling, bits)

    def bytes_of(self, words: Words, count: int) -> Words:
        return [self.do("and", self.do("srl", words[it // 4], 8 * (it % 4)), 255) for it in range(count)]

    def joined(self, parts: Words, size: int) -> Words:
        """From parts of `size` bytes each."""
        shifted = [self.do("sll", part, 8 * (size * n % 4)) for n, part in enumerate(parts)]
        return [self.do.xor(*shifted[it : it + 4 // size]) for it in range(0, len(parts), 4 // size)]

    def compared(self, predicate: str, a: Words, b: Words, bits: int) -> Value:
        do = self.do
        if predicate in ("ne", "eq"):
            return do.xor(self._equal(a, b), predicate == "ne")
        if predicate[0] == "s":
            a, b = self.extended(a, bits, bits), self.extended(b, bits, bits)
        if predicate[1:] in ("gt", "le"):
            a, b = b, a
        less = do.value(0)
        for number, (x, y) in enumerate(zip(a, b, strict=True), 1):
            here = do("slt" if predicate[0] == "s" and number == len(a) else "sltu", x, y)
            less = do.xor(here, do("and", self._equal([x], [y]), less))
        return do.xor(less, predicate[2] == "e")

    def _equal(self, a: Words, b: Words) -> Value:
        difference = self.do.value(0)
        for pair in zip(a, b, strict=True):
            difference = self.do("or", difference, self.do.xor(*pair))
        return self.do("sltu", difference, 1)

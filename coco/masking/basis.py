"""Rewrites all work on secrets as XORs, ANDs, shifts by public amounts, and lookups.

Only the AND of two secrets then needs a gadget, so one analysis places the refreshes for every operation.
"""

from __future__ import annotations

from coco.bitsets import bits_of
from coco.masking.builder import Builder, Operand, rewrite
from coco.masking.ir import WORD, Value
from coco.masking.pointers import Pointers
from coco.masking.tables import looked_up, rows_of, split_address

_SIGN = 1 << 31
_NO_RULE = {
    **dict.fromkeys(("sll", "srl", "sra"), "a shift by an amount"),
    **dict.fromkeys(("div", "divu"), "a division"),
    **dict.fromkeys(("rem", "remu"), "a remainder"),
    **dict.fromkeys(("mul", "mulhu"), "a product of two variables"),
}


def to_basis(do: Builder, pointers: Pointers) -> dict[Value, Value]:
    """Returns what has become of each value."""
    return rewrite(do, _Rules(do, pointers).apply)


class _Rules:
    def __init__(self, do: Builder, pointers: Pointers) -> None:
        self.do, self.pointers = do, pointers
        self.operands: dict[Value, tuple[Value, ...]] = {}  # of the steps of secret addresses
        self.used = _used_as_numbers(do)

    def apply(self, old: Value, args: tuple[Value, ...]) -> Value:
        do = self.do
        if old.op in ("index", "field"):
            self.operands[old] = args
            if old.secret and old in self.used:
                raise old.error(f"there is no rule for a pointer that depends on the secret '{old.secret}'")
            return old if old.secret else do("add", args[0], self._distance(old))
        if old.op == "load" and old.args[0].secret:
            return self._lookup(old)
        if old.op == "select":
            new = do.xor(args[2], do("and", do.xor(args[1], args[2]), self._spread(args[0])))
        elif any(it.secret for it in args) and old.op != "store":
            new = self._on_secret(old, *args)
        else:
            return do.copy(old, args)
        return do("and", new, old.live)

    def _distance(self, step: Value) -> Operand:
        if step.op == "field":
            return int(step.imm[0])
        index, stride = self.operands[step][1], step.imm[0]
        if not index.secret:
            return self.do("mul", index, stride)
        if step.imm[1] > 1:
            index = self.do("and", index, (1 << (step.imm[1] - 1).bit_length()) - 1)
        return self._scaled(index, stride)

    def _lookup(self, load: Value) -> Value:
        do, access = self.do, split_address(load)
        rows = rows_of(load, access, self.pointers)
        pointer = next(
            self.operands[it][0] for it in access.public + access.secret if it.args[0] is access.base
        )
        for step in access.public:
            pointer = do("add", pointer, self._distance(step))
        offset, reach = do.value(0), (1 << max(data.size for data, _ in rows).bit_length()) - 1
        for step in access.secret:
            offset = self._sum(offset, do("and", self._distance(step), reach))
        return looked_up(do, load, rows, pointer, offset)

    def _on_secret(self, old: Value, a: Value, b: Value) -> Value:
        do = self.do
        match old.op:
            case "xor" | "and":
                return do(old.op, a, b)
            case "or":
                return self._or(a, b)
            case "sll" | "srl" | "sra" if not b.secret:
                return do(old.op, a, b)
            case "add":
                return self._sum(a, b)
            case "sub" if a.number == 0 and b.live == 1:
                return self._spread(b)
            case "sub":
                return do.xor(self._sum(do.xor(a, WORD), b), WORD)
            case "slt" if b.number == 0:
                return do("srl", a, 31)
            case "slt":
                return self._below(do.xor(a, _SIGN), do.xor(b, _SIGN))
            case "sltu":
                return do.xor(self._any(a), 1) if b.number == 1 else self._below(a, b)
            case "mul" if b.number is not None:
                return self._scaled(a, b.number)
            case "mul" if 1 in (a.live, b.live):
                return do("and", self._spread(a), b) if a.live == 1 else do("and", self._spread(b), a)
            case "mulhu" if b.number is not None and not a.live * b.number >> 32:
                return do.value(0)
        raise old.error(f"there is no rule for {_NO_RULE[old.op]} that depends on the secret '{old.secret}'")

    def _spread(self, bit: Value) -> Value:
        """A word full of this bit."""
        return self.do("sra", self.do("sll", bit, 31), 31) if bit.secret else self.do("sub", 0, bit)

    def _or(self, a: Value, b: Value) -> Value:
        return self.do.xor(a, b, self.do("and", a, b))

    def _any(self, word: Value) -> Value:
        """Whether any bit is 1."""
        do = self.do
        word = do("srl", word, next(bits_of(word.live), 0))
        while (width := word.live.bit_length()) > 1:
            half = (width + 1) // 2
            word = self._or(do("and", word, (1 << half) - 1), do("srl", word, half))
        return word

    def _carries(self, a: Value, b: Value, width: int) -> Value:
        """The carries out of the lowest `width` bits, by Kogge and Stone's method."""
        do, distance = self.do, 1
        passes, carries = do.xor(a, b), do("and", a, b)
        while distance < width - next(bits_of(carries.live), width):
            carries = do.xor(carries, do("and", passes, do("sll", carries, distance)))
            passes = do("and", passes, do("sll", passes, distance))
            distance *= 2
        return carries

    def _sum(self, a: Value, b: Value) -> Value:
        carries = self._carries(a, b, min((a.live | b.live).bit_length(), 31))
        return self.do.xor(a, b, self.do("sll", carries, 1))

    def _below(self, a: Value, b: Value) -> Value:
        width = max((a.live | b.live).bit_length(), 1)
        return self.do("srl", self._carries(self.do.xor(a, (1 << width) - 1), b, width), width - 1)

    def _scaled(self, a: Value, factor: int) -> Value:
        total = self.do.value(0)
        for shift in bits_of(factor):
            total = self._sum(total, self.do("sll", a, shift))
        return total


def _used_as_numbers(do: Builder) -> set[Value]:
    """The values that serve as anything but the pointer of a load, or of a step towards one."""
    values = do.function.values()
    return {arg for it in values for arg in it.args[it.op in ("load", "index", "field") :]}

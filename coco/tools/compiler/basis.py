"""Rewrites all work on secrets as XORs, ANDs, shifts by public amounts, and lookups.

Only the AND of two secrets then needs a gadget, so one analysis places the refreshes for every operation.
"""

from __future__ import annotations

from coco.tools.compiler.arithmetic import Arithmetic
from coco.tools.compiler.builder import Builder, Operand, rewrite
from coco.tools.compiler.ir import WORD, Value
from coco.tools.compiler.pointers import Pointers
from coco.tools.compiler.tables import looked_up, split_address, telling_bits, windows_of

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
        self.do, self.pointers, self.arithmetic = do, pointers, Arithmetic(do)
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
            new = do.xor(args[2], do("and", do.xor(args[1], args[2]), self.arithmetic.spread(args[0])))
        elif any(it.secret for it in args) and old.op != "store":
            new = self._on_secret(old, *args)
        else:
            return do.copy(old, args)
        return do("and", new, old.live)

    def _distance(self, step: Value) -> Operand:
        """How many bytes a public step goes."""
        if step.op == "field":
            return int(step.imm[0])
        return self.do("mul", self.operands[step][1], step.imm[0])

    def _lookup(self, load: Value) -> Value:
        do, access = self.do, split_address(load, self.pointers)
        windows = windows_of(load, access, self.pointers)
        pointer = next(
            self.operands[step][0] for step in access.public + access.secret if step.args[0] is access.base
        )
        for step in access.public:
            pointer = do("add", pointer, self._distance(step))
        position, telling = do.value(0), telling_bits(windows)
        for step in access.secret:
            index, (stride, length) = self.operands[step][1], step.imm
            if length > 1:
                greatest = length if access.may_pass_end else length - 1
                index = do("and", index, (1 << greatest.bit_length()) - 1)
            distance = self.arithmetic.scaled(do("and", index, telling), stride // access.unit)
            position = self.arithmetic.sum(position, do("and", distance, telling))
        return looked_up(do, load, windows, access.unit, pointer, position)

    def _on_secret(self, old: Value, a: Value, b: Value) -> Value:
        do, arithmetic = self.do, self.arithmetic
        match old.op:
            case "xor" | "and":
                return do(old.op, a, b)
            case "or":
                return arithmetic.either(a, b)
            case "sll" | "srl" | "sra" if not b.secret:
                return do(old.op, a, b)
            case "add":
                return arithmetic.sum(a, b)
            case "sub" if a.number == 0 and b.live == 1:
                return arithmetic.spread(b)
            case "sub":
                return do.xor(arithmetic.sum(do.xor(a, WORD), b), WORD)
            case "slt" if b.number == 0:
                return do("srl", a, 31)
            case "slt":
                return arithmetic.below(do.xor(a, _SIGN), do.xor(b, _SIGN))
            case "sltu":
                return do.xor(arithmetic.any(a), 1) if b.number == 1 else arithmetic.below(a, b)
            case "mul" | "mulhu" if product := self._product(a, b, is_high=old.op == "mulhu"):
                return product
        raise old.error(f"there is no rule for {_NO_RULE[old.op]} that depends on the secret '{old.secret}'")

    def _product(self, a: Value, b: Value, is_high: bool) -> Value | None:
        """One word of a product, if a factor is a constant or a bit."""
        scaled = self.arithmetic.scaled_high if is_high else self.arithmetic.scaled
        for factor, other in ((b, a), (a, b)):
            if factor.number is not None:
                return scaled(other, factor.number)
        for factor, other in ((a, b), (b, a)):
            if factor.live.bit_count() == 1:
                bit = self.do("srl", factor, factor.live.bit_length() - 1)
                return self.do("and", self.arithmetic.spread(bit), scaled(other, factor.live))
        return None


def _used_as_numbers(do: Builder) -> set[Value]:
    """The values that serve as anything but the pointer of a load, or of a step towards one."""
    values = do.function.values()
    return {arg for it in values for arg in it.args[it.op in ("load", "index", "field") :]}

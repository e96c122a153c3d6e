"""Makes values. It folds constants, reuses what a block already has, and tracks which bits can be 1.

It never regroups operations on variables, so it cannot undo a masking.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from coco.program.toolchain import Origin
from coco.tools.compiler.ir import WORD, Block, Data, Function, Value, signed

Operand = Value | int

_FOLDS: dict[str, Callable[[int, int], int]] = {
    **{name: getattr(operator, name) for name in ("add", "sub", "xor", "mul")},
    "and": operator.and_,
    "or": operator.or_,
    "sll": lambda a, b: a << b % 32,
    "srl": lambda a, b: a >> b % 32,
    "sra": lambda a, b: signed(a) >> b % 32,
    "slt": lambda a, b: int(signed(a) < signed(b)),
    "sltu": lambda a, b: int(a < b),
    "mulhu": lambda a, b: a * b >> 32,
}
_COMMUTES = ("add", "and", "or", "xor", "mul", "mulhu")
_ZERO_IS_NEUTRAL = ("add", "sub", "or", "xor", "sll", "srl", "sra")
_UNSIGNED = {"sra": "srl", "div": "divu", "rem": "remu", "slt": "sltu"}


def _ones(number: int) -> int:
    """All bits up to the highest of `number`."""
    return (1 << number.bit_length()) - 1


def _live(op: str, a: Value, b: Value) -> int:
    if op in ("sll", "srl", "sra") and b.number is not None:
        return _FOLDS[op](a.live, b.number)
    match op:
        case "and":
            return a.live & b.live
        case "or" | "xor":
            return a.live | b.live
        case "add":
            return _ones(a.live + b.live) & -((a.live | b.live) & -(a.live | b.live))
        case "mul":
            return _ones(a.live * b.live)
        case "mulhu":
            return _ones(a.live * b.live >> 32)
        case "srl" | "divu":
            return _ones(a.live)
        case "remu":
            return _ones(min(a.live, b.live))
        case "slt" | "sltu":
            return 1
    return WORD


class Builder:
    def __init__(self, function: Function) -> None:
        self.function = function
        self.origin: Origin | None = None
        self.block = Block()
        self._atoms: dict[object, Value] = {}
        self._known: dict[object, Value] = {}

    def start(self, block: Block | None = None) -> Block:
        """Go on in a block, which joins the function if it is new."""
        self.block, self._known = block or Block(), {}
        if not self.block.body:
            self.function.blocks.append(self.block)
        self.block.body = []
        return self.block

    def end(self, op: str, args: tuple[Value, ...], *successors: Block, imm: Any = None) -> None:
        self.emit(op, args, imm)
        self.block.successors = list(successors)
        for successor in successors:
            successor.predecessors.append(self.block)

    def value(self, operand: Operand) -> Value:
        if isinstance(operand, Value):
            return operand
        number = operand & WORD
        return self._atoms.setdefault(number, Value("const", (), number, number))

    def address(self, data: Data, offset: int = 0) -> Value:
        return self._atoms.setdefault((data, offset), Value("address", (), (data, offset)))

    def emit(self, op: str, args: tuple[Value, ...] = (), imm: Any = None, live: int = WORD) -> Value:
        secret = next((it.secret for it in args if it.secret), "")
        self.block.body.append(value := Value(op, args, imm, live & WORD, self.origin, secret))
        return value

    def pure(self, op: str, args: tuple[Value, ...], imm: Any = None, live: int = WORD) -> Value:
        if not live & WORD:
            return self.value(0)
        if (key := (op, args, imm)) not in self._known:
            self._known[key] = self.emit(op, args, imm, live)
        return self._known[key]

    def phi(self, live: int = WORD) -> Value:
        self.block.phis.append(value := Value("phi", (), None, live, self.origin))
        return value

    def load(self, pointer: Value, size: int, live: int = WORD) -> Value:
        return self.emit("load", (pointer,), size, live & (1 << 8 * size) - 1)

    def store(self, pointer: Value, value: Value, size: int) -> Value:
        if value.op == "and" and not ~(value.args[1].number or 0) & (1 << 8 * size) - 1:
            value = value.args[0]
        return self.emit("store", (pointer, value), size)

    def select(self, bit: Value, one: Value, zero: Value) -> Value:
        if bit.number is not None or one is zero:
            return one if bit.number else zero
        return self.pure("select", (bit, one, zero), None, one.live | zero.live)

    def xor(self, *operands: Operand) -> Value:
        return reduce(lambda a, b: self("xor", a, b), operands, self.value(0))

    def __call__(self, op: str, left: Operand, right: Operand) -> Value:
        """An operation of RV32IM."""
        a, b = self.value(left), self.value(right)
        if op in _COMMUTES and (a.op == "const" or (a.op == "address" and b.op != "const")):
            a, b = b, a
        if a.number is not None and b.number is not None and op in _FOLDS:
            return self.value(_FOLDS[op](a.number, b.number))
        if b.number is not None and (simpler := self._with_constant(op, a, b.number)):
            return simpler
        if op in _UNSIGNED and not (a.live | b.live) >> 31:
            return self(_UNSIGNED[op], a, b)
        if op in ("add", "or") and not a.live & b.live:
            return self("xor", a, b)
        if a is b and op in ("xor", "sub", "and", "or"):
            return a if op in ("and", "or") else self.value(0)
        return self.pure(op, (a, b), None, _live(op, a, b))

    def _with_constant(self, op: str, a: Value, number: int) -> Value | None:
        inner = a.args[1].number if a.op == op else None
        if op in ("sll", "srl", "sra") and number > 31:
            return self(op, a, number % 32)
        if (op in _ZERO_IS_NEUTRAL and not number) or (op == "and" and not a.live & ~number):
            return a
        if op == "sub":
            return self("add", a, -number)
        if op == "add" and a.op == "address":
            return self.address(a.imm[0], a.imm[1] + signed(number))
        if inner is not None and op in ("add", "and", "or", "xor"):
            return self(op, a.args[0], _FOLDS[op](inner, number))
        if op == "and" and number & a.live < 2048 <= number:
            return self(op, a, number & a.live)
        if op == "sltu" and a.live < number:
            return self.value(1)
        if op == "sltu" and a.live == number == 1:
            return self("xor", a, 1)
        if number.bit_count() == 1 and op in ("mul", "divu", "remu"):
            shift = number.bit_length() - 1
            return (
                self("and", a, number - 1)
                if op == "remu"
                else self("sll" if op == "mul" else "srl", a, shift)
            )
        return None

    def copy(self, old: Value, args: tuple[Value, ...]) -> Value:
        """The same operation on other operands."""
        if old.op in _FOLDS or old.op in ("div", "divu", "rem", "remu"):
            return self(old.op, *args)
        new = self.emit(old.op, args, old.imm, old.live)
        new.secret = old.secret
        return new


def rewrite(builder: Builder, rule: Callable[[Value, tuple[Value, ...]], Value]) -> dict[Value, Value]:
    """Rebuild each block, with what `rule` makes of each value and its new operands. Returns that map."""
    function, new = builder.function, dict[Value, Value]()
    for block in function.blocks:
        body = block.body
        builder.start(block)
        for old in body:
            builder.origin = old.origin
            new[old] = rule(old, tuple(new.get(it, it) for it in old.args))
    for block in function.blocks:
        for phi in block.phis:
            phi.args = tuple(new.get(it, it) for it in phi.args)
    function.prune()
    return new

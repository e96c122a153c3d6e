"""The builder makes values. It folds constants, reuses what a block has, and tracks which bits can be 1.

It never regroups operations on variables, so it cannot undo a masking.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from coco.program.toolchain import Origin
from coco.tools.compiler.bits import SIGN, WORD, is_power_of_two, low_ones, ones_up_to, signed, trailing_zeros
from coco.tools.compiler.ir import SHIFTS, Address, Block, Function, Value, Variable

Operand = Value | int

_FOLDS: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "mulhu": lambda a, b: (a * b) >> 32,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "sll": lambda a, b: a << (b % 32),
    "srl": lambda a, b: a >> (b % 32),
    "sra": lambda a, b: signed(a) >> (b % 32),
    "slt": lambda a, b: int(signed(a) < signed(b)),
    "sltu": lambda a, b: int(a < b),
}
_DIVISIONS = ("div", "divu", "rem", "remu")
_COMMUTATIVE = ("add", "and", "or", "xor", "mul", "mulhu")
_ASSOCIATIVE = ("add", "and", "or", "xor")
_ZERO_IS_NEUTRAL = ("add", "sub", "or", "xor", *SHIFTS)
_UNSIGNED_FORM = {"sra": "srl", "div": "divu", "rem": "remu", "slt": "sltu"}
_GREATEST_IMMEDIATE = 2047


class Builder:
    """Appends values to one block of a function at a time. Call it to apply an operation of RV32IM."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.origin: Origin | None = None  # the C line that new values get
        self.block = Block()
        self._constants: dict[int | Address, Value] = {}
        self._in_block: dict[object, Value] = {}  # the block's pure values, by operation and operands

    def start(self, block: Block) -> None:
        """Go on in this block. A new block joins the function, and an old one is emptied to be rebuilt."""
        if not block.body:
            self.function.blocks.append(block)
        block.body = []
        self.block = block
        self._in_block = {}

    def end(self, op: str, args: tuple[Value, ...], *successors: Block) -> None:
        """End the block with a jump, a branch or a return."""
        self.emit(op, args)
        self.block.successors = list(successors)
        for successor in successors:
            successor.predecessors.append(self.block)

    def value(self, operand: Operand) -> Value:
        """The operand as a value. Equal numbers give the same value."""
        if isinstance(operand, Value):
            return operand
        number = operand & WORD
        if number not in self._constants:
            self._constants[number] = Value("const", imm=number, possible_ones=number)
        return self._constants[number]

    def address(self, variable: Variable, offset: int = 0) -> Value:
        address = Address(variable, offset)
        return self._constants.setdefault(address, Value("address", imm=address))

    def emit(
        self, op: str, args: tuple[Value, ...] = (), imm: Any = None, possible_ones: int = WORD
    ) -> Value:
        """Append a new value as it is given. It is secret if an operand is."""
        secret = next((operand.secret for operand in args if operand.secret), "")
        value = Value(op, args, imm, possible_ones & WORD, self.origin, secret)
        self.block.body.append(value)
        return value

    def pure(self, op: str, args: tuple[Value, ...], imm: Any = None, possible_ones: int = WORD) -> Value:
        """A value that depends on its operands alone, so that the block needs it only once."""
        if not possible_ones & WORD:
            return self.value(0)
        key = (op, args, imm)
        if key not in self._in_block:
            self._in_block[key] = self.emit(op, args, imm, possible_ones)
        return self._in_block[key]

    def phi(self, possible_ones: int = WORD) -> Value:
        """A phi, whose `args` the caller sets once they exist."""
        phi = Value("phi", possible_ones=possible_ones, origin=self.origin)
        self.block.phis.append(phi)
        return phi

    def load(self, pointer: Value, size: int, possible_ones: int = WORD) -> Value:
        return self.emit("load", (pointer,), size, possible_ones & low_ones(8 * size))

    def store(self, pointer: Value, value: Value, size: int) -> Value:
        """A store. It skips an AND that clears only bits which are not stored anyway."""
        if value.op == "and":
            unmasked, mask = value.args
            stored_bits = low_ones(8 * size)
            if mask.number is not None and mask.number & stored_bits == stored_bits:
                value = unmasked
        return self.emit("store", (pointer, value), size)

    def select(self, bit: Value, if_one: Value, if_zero: Value) -> Value:
        if bit.number == 0 or if_one is if_zero:
            return if_zero
        if bit.number is not None:
            return if_one
        return self.pure("select", (bit, if_one, if_zero), None, if_one.possible_ones | if_zero.possible_ones)

    def xor(self, *operands: Operand) -> Value:
        """The XOR of any number of operands, taken strictly from left to right."""
        total = self.value(0)
        for operand in operands:
            total = self("xor", total, operand)
        return total

    def copy(self, old: Value, args: tuple[Value, ...]) -> Value:
        """The same operation on other operands."""
        if old.op in _FOLDS or old.op in _DIVISIONS:
            return self(old.op, *args)
        new = self.emit(old.op, args, old.imm, old.possible_ones)
        new.secret = old.secret
        return new

    def __call__(self, op: str, left: Operand, right: Operand) -> Value:
        """The result of an operation of RV32IM, in the simplest form that the builder knows."""
        a, b = self.value(left), self.value(right)
        if op in _COMMUTATIVE and _belongs_on_the_right(a, b):
            a, b = b, a
        if a.number is not None and b.number is not None and op in _FOLDS:
            return self.value(_FOLDS[op](a.number, b.number))
        if b.number is not None:
            simpler = self._simplified_by_constant(op, a, b.number)
            if simpler is not None:
                return simpler
        if op in _UNSIGNED_FORM and not (a.possible_ones | b.possible_ones) & SIGN:
            return self(_UNSIGNED_FORM[op], a, b)
        if op in ("add", "or") and not a.possible_ones & b.possible_ones:
            return self("xor", a, b)
        if a is b and op in ("and", "or"):
            return a
        if a is b and op in ("xor", "sub"):
            return self.value(0)
        return self.pure(op, (a, b), None, _possible_ones(op, a, b))

    def _simplified_by_constant(self, op: str, a: Value, number: int) -> Value | None:
        """A simpler form of `a op number`, if there is one."""
        if op in SHIFTS and number > 31:
            return self(op, a, number % 32)
        if op in _ZERO_IS_NEUTRAL and number == 0:
            return a
        if op == "and" and not a.possible_ones & ~number:
            return a
        if op == "sub":
            return self("add", a, -number)
        if op == "add" and a.op == "address":
            return self.address(a.imm.variable, a.imm.offset + signed(number))
        if op in _ASSOCIATIVE and a.op == op and a.args[1].number is not None:
            return self(op, a.args[0], _FOLDS[op](a.args[1].number, number))
        if op == "and" and (number & a.possible_ones) <= _GREATEST_IMMEDIATE < number:
            return self(op, a, number & a.possible_ones)
        if op == "sltu" and a.possible_ones < number:
            return self.value(1)
        if op == "sltu" and a.possible_ones == 1 and number == 1:
            return self("xor", a, 1)
        if op == "mul" and is_power_of_two(number):
            return self("sll", a, trailing_zeros(number))
        if op == "divu" and is_power_of_two(number):
            return self("srl", a, trailing_zeros(number))
        if op == "remu" and is_power_of_two(number):
            return self("and", a, number - 1)
        return None


def _belongs_on_the_right(operand: Value, other: Value) -> bool:
    """A number goes to the right of everything, and an address to the right of everything but a number."""
    return operand.op == "const" or (operand.op == "address" and other.op != "const")


def _possible_ones(op: str, a: Value, b: Value) -> int:
    """The bits that may be 1 in the result of an operation."""
    left, right = a.possible_ones, b.possible_ones
    if op in SHIFTS and b.number is not None:
        return _FOLDS[op](left, b.number)
    match op:
        case "and":
            return left & right
        case "or" | "xor":
            return left | right
        case "add":
            return ones_up_to(left + right) & ~low_ones(trailing_zeros(left | right))
        case "mul":
            return ones_up_to(left * right)
        case "mulhu":
            return ones_up_to((left * right) >> 32)
        case "srl" | "divu":
            return ones_up_to(left)
        case "remu":
            return ones_up_to(min(left, right))
        case "slt" | "sltu":
            return 1
    return WORD


def rewrite(build: Builder, rule: Callable[[Value, tuple[Value, ...]], Value]) -> dict[Value, Value]:
    """Rebuild the function from what `rule` makes of each old value and its new operands.

    Returns the value that replaces each old one. Phis stay, and get new operands.
    """
    replacements: dict[Value, Value] = {}

    def new_operands(value: Value) -> tuple[Value, ...]:
        return tuple(replacements.get(operand, operand) for operand in value.args)

    for block in build.function.blocks:
        old_body = block.body
        build.start(block)
        for old in old_body:
            build.origin = old.origin
            replacements[old] = rule(old, new_operands(old))
    for block in build.function.blocks:
        for phi in block.phis:
            phi.args = new_operands(phi)
    build.function.prune()
    return replacements

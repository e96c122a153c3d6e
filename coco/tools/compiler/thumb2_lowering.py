"""Rewrites the operations that Thumb-2 lacks, or defines otherwise than the SSA form does."""

from __future__ import annotations

from functools import partial

from coco.tools.compiler.bits import SIGN
from coco.tools.compiler.builder import Builder, rewrite
from coco.tools.compiler.ir import SHIFTS, Function, Value, Variable

_RANDOM_PORT = Variable("coco_rng", size=4, alignment=4)
_DIVISION_BY_REMAINDER = {"rem": "div", "remu": "divu"}


def lower(function: Function) -> None:
    """Afterwards the function has no `random`, `rem`, `remu` or `slt`, and no shift goes by more than 31."""
    build = Builder(function)
    rewrite(build, partial(_lowered, build))


def _lowered(build: Builder, old: Value, args: tuple[Value, ...]) -> Value:
    if old.op == "random":
        return build.load(build.address(_RANDOM_PORT), 4)
    if old.op in SHIFTS:
        word, amount = args
        return build(old.op, word, build("and", amount, 31))  # Thumb-2 would take eight bits of the amount.
    if old.op in _DIVISION_BY_REMAINDER:
        dividend, divisor = args
        quotient = build(_DIVISION_BY_REMAINDER[old.op], dividend, divisor)
        return build("sub", dividend, build("mul", quotient, divisor))
    if old.op in ("slt", "sltu"):
        left, right = args
        return _less(build, left, right, is_signed=old.op == "slt")
    return build.copy(old, args)


def _less(build: Builder, left: Value, right: Value, is_signed: bool) -> Value:
    """Whether one word is less than another. If the difference cannot overflow, its sign tells."""
    may_overflow = (left.possible_ones | right.possible_ones) & SIGN
    if not may_overflow or (is_signed and right.number == 0):
        return build("srl", build("sub", left, right), 31)
    if is_signed:
        return build("sltu", build.xor(left, SIGN), build.xor(right, SIGN))
    return build("sltu", left, right)

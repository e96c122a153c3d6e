"""Finds the least and the greatest number that an index may be, read as a signed word."""

from __future__ import annotations

from typing import NamedTuple

from coco.tools.compiler.bits import SIGN, signed
from coco.tools.compiler.ir import Block, Function, Value

MOST_DEPTH = 6
"""A range is followed back through this many operations."""


class Range(NamedTuple):
    low: int
    high: int  # included

    def intersection(self, other: Range) -> Range:
        return Range(max(self.low, other.low), min(self.high, other.high))

    @property
    def size(self) -> int:
        return max(self.high - self.low + 1, 0)


ANY = Range(-SIGN, SIGN - 1)


class Ranges:
    """These ranges hold for every run, even for one whose behaviour C leaves undefined."""

    def __init__(self, function: Function) -> None:
        self._of_phis = {phi: _counter_range(phi, block) for block in function.blocks for phi in block.phis}

    def of(self, value: Value, depth: int = MOST_DEPTH) -> Range:
        if value.number is not None:
            return Range(signed(value.number), signed(value.number))
        by_bits = ANY if value.possible_ones & SIGN else Range(0, value.possible_ones)
        if depth == 0:
            return by_bits
        by_operation = self._of_operation(value, depth)
        may_wrap = by_operation.low < ANY.low or by_operation.high > ANY.high
        return by_bits if may_wrap else by_bits.intersection(by_operation)

    def _of_operation(self, value: Value, depth: int) -> Range:
        """The range that follows from those of the operands, if words had no limit."""
        if value.op == "phi":
            return self._of_phis[value]
        if value.op not in ("add", "sub", "mul", "sll", "sra"):
            return ANY
        left, right = (self.of(operand, depth - 1) for operand in value.args)
        amount = value.args[1].number
        match value.op:
            case "add":
                return Range(left.low + right.low, left.high + right.high)
            case "sub":
                return Range(left.low - right.high, left.high - right.low)
            case "mul":
                corners = [left_end * right_end for left_end in left for right_end in right]
                return Range(min(corners), max(corners))
            case "sll" if amount is not None:
                return Range(left.low << amount, left.high << amount)
            case "sra" if amount is not None:
                return Range(left.low >> amount, left.high >> amount)
        return ANY


def _counter_range(phi: Value, head: Block) -> Range:
    """The range of a phi that counts like `i` here, with three constants. Any other phi has no bounds.

    i = START; do { ...; i += STEP; } while (i < LIMIT);  // or i != LIMIT
    """
    if len(phi.args) != 2:
        return ANY
    entry_edge, back_edge = (0, 1) if phi.args[0].op == "const" else (1, 0)
    start = phi.args[entry_edge].number
    stepped = phi.args[back_edge]
    if start is None or stepped.op != "add" or stepped.args[0] is not phi:
        return ANY

    latch = head.predecessors[back_edge]
    end = latch.body[-1]
    repeats_only_if_true = end.op == "branch" and latch.successors[1] is not head
    if not repeats_only_if_true:
        return ANY
    (condition,) = end.args
    if condition.op not in ("slt", "sltu", "xor") or condition.args[0] is not stepped:
        return ANY

    step, limit = stepped.args[1].number, condition.args[1].number
    if step is None or limit is None or not start < limit <= ANY.high - step:
        return ANY
    steps_over_limit = condition.op == "xor" and (limit - start) % step != 0
    if steps_over_limit:
        return ANY
    return Range(start, range(start, limit, step)[-1])

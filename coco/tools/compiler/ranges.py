"""The least and the greatest number that an index may be, read as a signed word."""

from __future__ import annotations

from typing import NamedTuple

from coco.tools.compiler.ir import Block, Function, Value, signed

MOST_DEPTH = 6
"""How many operations a range is followed back through."""


class Range(NamedTuple):
    low: int
    high: int  # included

    def within(self, other: Range) -> Range:
        return Range(max(self.low, other.low), min(self.high, other.high))

    @property
    def size(self) -> int:
        return max(self.high - self.low + 1, 0)


ANY = Range(-(1 << 31), (1 << 31) - 1)


class Ranges:
    """These ranges hold for every run, whatever the C allows."""

    def __init__(self, function: Function) -> None:
        self._counters = {phi: _counted(phi, head) for head in function.blocks for phi in head.phis}

    def of(self, value: Value, depth: int = MOST_DEPTH) -> Range:
        if value.number is not None:
            return Range(signed(value.number), signed(value.number))
        by_bits = ANY if value.live >> 31 else Range(0, value.live)
        by_operation = self._of_operation(value, depth) if depth else ANY
        may_wrap = by_operation.within(ANY) != by_operation
        return by_bits if may_wrap else by_bits.within(by_operation)

    def _of_operation(self, value: Value, depth: int) -> Range:
        if value.op == "phi":
            return self._counters[value]
        if value.op not in ("add", "sub", "mul", "sll", "sra"):
            return ANY
        left, right = (self.of(operand, depth - 1) for operand in value.args)
        match value.op:
            case "add":
                return Range(left.low + right.low, left.high + right.high)
            case "sub":
                return Range(left.low - right.high, left.high - right.low)
            case "mul":
                products = [a * b for a in left for b in right]
                return Range(min(products), max(products))
        if (amount := value.args[1].number) is None:
            return ANY
        if value.op == "sll":
            return Range(left.low << amount, left.high << amount)
        return Range(left.low >> amount, left.high >> amount)


def _counted(phi: Value, head: Block) -> Range:
    """The range of a loop's counter, if it goes up by a constant from one constant to another."""
    if len(phi.args) != 2:
        return ANY
    start_at = 0 if phi.args[0].op == "const" else 1
    start, following = phi.args[start_at].number, phi.args[1 - start_at]
    latch = head.predecessors[1 - start_at]
    if start is None or following.op != "add" or following.args[0] is not phi:
        return ANY
    if latch.body[-1].op != "branch" or latch.successors[1] is head:
        return ANY
    condition = latch.body[-1].args[0]
    if condition.op not in ("slt", "sltu", "xor") or condition.args[0] is not following:
        return ANY
    step, limit = following.args[1].number, condition.args[1].number
    if step is None or limit is None or not start < limit <= ANY.high - step:
        return ANY
    if condition.op == "xor" and (limit - start) % step:
        return ANY
    return Range(start, limit - 1 - (limit - 1 - start) % step)

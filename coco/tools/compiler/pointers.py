"""The points-to analysis finds where each value may point.

A set of offsets or of bytes is a number with one bit for each.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from coco.tools.compiler.bits import low_ones, signed, smeared, union
from coco.tools.compiler.ir import STEPS, Address, Footprint, Function, Member, Value, Variable
from coco.tools.compiler.ranges import Range, Ranges


class Span(NamedTuple):
    """Where a pointer may be within one variable."""

    offsets: int  # These go up to one past the variable's end.
    bounds: int  # the bytes at which an access through it may start: those of a struct's member, or all

    @property
    def usable_offsets(self) -> int:
        return self.offsets & self.bounds


Targets = dict[Variable, Span]


class Pointers:
    """The analysis runs when this is made. It ignores the order of loads and stores.

    A subscript of an array stays in that array. Other arithmetic on a pointer may reach all of its variable,
    unless `stays_in_members` says that a pointer into a struct's member never leaves the member.
    """

    def __init__(self, function: Function, variables: list[Variable], stays_in_members: bool) -> None:
        self._ranges = Ranges(function)
        self._stays_in_members = stays_in_members
        self._targets: dict[Value, Targets] = {}
        self._stored_targets: dict[Variable, Targets] = {}  # where the pointers inside a variable may point
        self._pointer_bytes: dict[Variable, int] = {}  # the bytes of a variable that may hold those pointers
        for variable in variables:
            self._stored_targets[variable] = _joined(map(_at, variable.pointers.values()))
            self._pointer_bytes[variable] = union(low_ones(4) << offset for offset in variable.pointers)

        values = list(function.values())
        changed = True
        while changed:
            changed = False
            for value in values:
                if value.op == "store":
                    changed |= self._update_memory(value)
                else:
                    changed |= self._update_value(value)

    def targets(self, value: Value) -> Targets:
        if value.op == "address":
            return _at(value.imm)
        return self._targets.get(value, {})

    def footprint(self, access: Value) -> Footprint:
        """The bytes that a load or a store may touch."""
        return {
            variable: smeared(span.usable_offsets, 1, access.imm) & variable.all_bytes
            for variable, span in self.targets(access.args[0]).items()
        }

    def indices(self, step: Value, variable: Variable, may_pass_end: bool) -> Range:
        """The indices that an `index` step within this variable may have.

        A subscript may equal its array's length only if `may_pass_end`, since nothing is accessed there.
        """
        stride, length = step.imm
        farthest = variable.size // max(stride, 1)
        allowed = Range(-farthest, farthest)
        if _is_subscript(step):
            allowed = allowed.intersection(Range(0, length if may_pass_end else length - 1))
        return self._ranges.of(step.args[1]).intersection(allowed)

    def may_go_back(self, step: Value) -> bool:
        """Whether a step may lead to a lower address."""
        return step.op == "index" and not _is_subscript(step) and self._ranges.of(step.args[1]).low < 0

    def _update_memory(self, store: Value) -> bool:
        """Note the pointers that a store puts into memory. Returns whether any of that was new."""
        stored = self.targets(store.args[1])
        if not stored:
            return False
        changed = False
        for variable, written in self.footprint(store).items():
            old = self._stored_targets[variable]
            new = _widened(old, _joined([old, stored]))
            if new != old or written & ~self._pointer_bytes[variable]:
                changed = True
            self._stored_targets[variable] = new
            self._pointer_bytes[variable] |= written
        return changed

    def _update_value(self, value: Value) -> bool:
        """Add the targets that a value gets from its operands. Returns whether any was new."""
        old = self.targets(value)
        new = _joined([old, self._derived_targets(value)])
        if new == old:
            return False
        self._targets[value] = _widened(old, new) if value.op == "phi" else new
        return True

    def _derived_targets(self, value: Value) -> Targets:
        match value.op:
            case "phi" | "select":
                return _joined(map(self.targets, value.args))
            case "load":
                return _joined(
                    self._stored_targets[variable]
                    for variable, read in self.footprint(value).items()
                    if read & self._pointer_bytes[variable]
                )
            case "field":
                bases = self.targets(value.args[0])
                return {variable: _member_span(variable, span, value.imm) for variable, span in bases.items()}
            case "index":
                bases = self.targets(value.args[0])
                return {
                    variable: self._indexed_span(variable, span, value) for variable, span in bases.items()
                }
            case "slt" | "sltu":
                return {}
        # Any other arithmetic on a pointer may lead anywhere in its variable.
        return {variable: _anywhere(variable) for operand in value.args for variable in self.targets(operand)}

    def _indexed_span(self, variable: Variable, span: Span, step: Value) -> Span:
        """Where an `index` step leads from this span."""
        stride, length = step.imm
        indices = self.indices(step, variable, may_pass_end=True)
        if not indices.size:
            return _anywhere(variable)
        offsets = _moved(span.offsets, stride, indices)

        bounds = variable.all_bytes
        if _is_subscript(step):
            if variable.has_members:
                bounds &= smeared(span.usable_offsets, 1, min(stride * length, variable.size))
        elif self._stays_in_members:
            if step.args[1].number is None:
                bounds = span.bounds
                offsets &= _with_ends(bounds)
            elif offsets & span.bounds:  # A constant step that plainly leaves the member is not held to it.
                bounds = span.bounds

        offsets &= _with_ends(variable.all_bytes)
        return Span(offsets, bounds) if offsets else _anywhere(variable)


def _is_subscript(step: Value) -> bool:
    """Whether an `index` step takes a variable index into an array of known length."""
    return step.imm.length > 1 and step.args[1].number is None


def _with_ends(bounds: int) -> int:
    """The offsets of these bytes, and the offset just past each."""
    return bounds | (bounds << 1)


def _anywhere(variable: Variable) -> Span:
    return Span(_with_ends(variable.all_bytes), variable.all_bytes)


def _at(address: Address) -> Targets:
    variable, offset = address
    if 0 <= offset <= variable.size:
        return {variable: Span(1 << offset, variable.all_bytes)}
    return {variable: _anywhere(variable)}


def _joined(alternatives: Iterable[Targets]) -> Targets:
    """The targets of a pointer that may be any of these."""
    joined: Targets = {}
    for targets in alternatives:
        for variable, span in targets.items():
            known = joined.get(variable, span)
            joined[variable] = Span(known.offsets | span.offsets, known.bounds | span.bounds)
    return joined


def _widened(old: Targets, new: Targets) -> Targets:
    """A span that has grown may be moved by a loop. It fills its bounds at once, so the analysis ends."""
    widened = dict(new)
    for variable, span in new.items():
        if variable in old and old[variable] != span:
            widened[variable] = Span(span.offsets | _with_ends(span.bounds), span.bounds)
    return widened


def _moved(offsets: int, stride: int, indices: Range) -> int:
    """Each offset, moved by each index. Those that fall before the variable are dropped."""
    offsets = smeared(offsets, stride, indices.size)
    least_distance = stride * indices.low
    return offsets << least_distance if least_distance > 0 else offsets >> -least_distance


def _member_span(variable: Variable, span: Span, member: Member) -> Span:
    """Where a `field` step leads from this span."""
    offsets = (span.offsets << member.offset) & _with_ends(variable.all_bytes)
    starts = span.usable_offsets << member.offset
    # A member of at most one byte may be an array that goes on past the struct's end.
    bounds = smeared(starts, 1, member.size) if member.size > 1 else span.bounds | starts
    return Span(offsets, bounds & variable.all_bytes)


def constant_address(pointer: Value) -> Address | None:
    """The address that a pointer is, if only constant steps lead to it from a variable."""
    distance = 0
    while pointer.op in STEPS:
        if pointer.op == "field":
            distance += pointer.imm.offset
        elif pointer.args[1].number is not None:
            distance += pointer.imm.stride * signed(pointer.args[1].number)
        else:
            return None
        pointer = pointer.args[0]
    if pointer.op != "address":
        return None
    return Address(pointer.imm.variable, pointer.imm.offset + distance)

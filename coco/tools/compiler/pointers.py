"""Where each value may point. Sets of offsets and of bytes are numbers, with one bit for each."""

from __future__ import annotations

from typing import NamedTuple

from coco.tools.compiler.ir import Data, Function, Value, signed
from coco.tools.compiler.ranges import Range, Ranges


class Span(NamedTuple):
    offsets: int  # up to one past the variable's end
    bounds: int  # the bytes at which an access through it may start: those of a struct's member, or all


Targets = dict[Data, Span]


def _with_ends(bounds: int) -> int:
    return bounds | bounds << 1


def _everywhere(data: Data) -> Span:
    return Span(_with_ends(data.whole), data.whole)


def _at(data: Data, offset: int) -> Targets:
    anywhere = _everywhere(data)
    return {data: anywhere._replace(offsets=1 << offset) if 0 <= offset <= data.size else anywhere}


def _joined(*all_targets: Targets) -> Targets:
    joined: Targets = {}
    for data, span in (it for targets in all_targets for it in targets.items()):
        known = joined.get(data, span)
        joined[data] = Span(known.offsets | span.offsets, known.bounds | span.bounds)
    return joined


def smeared(offsets: int, stride: int, count: int) -> int:
    """With each offset, those up to `count - 1` strides after it."""
    done = 1
    while done < count:
        offsets |= offsets << stride * (step := min(done, count - done))
        done += step
    return offsets


def is_subscript(step: Value) -> bool:
    """Whether an `index` step takes a variable index into an array of known length."""
    return step.imm[1] > 1 and step.args[1].number is None


def refuse_outside(access: Value) -> None:
    """Where the address is a constant. Behind a variable lie other shares."""
    pointer, offset = access.args[0], 0
    while pointer.op == "field" or (pointer.op == "index" and pointer.args[1].number is not None):
        offset += pointer.imm[0] * (signed(pointer.args[1].imm) if pointer.op == "index" else 1)
        pointer = pointer.args[0]
    if pointer.op == "address" and not 0 <= offset + pointer.imm[1] <= pointer.imm[0].size - access.imm:
        raise access.error(f"this {access.op} lies outside '{pointer.imm[0].name}'")


class Pointers:
    """The analysis ignores the order of loads and stores.

    A subscript of an array stays in that array. Other arithmetic on a pointer may reach all of its variable,
    unless `stays_in_members` says that a pointer into a struct's member never leaves the member.
    """

    def __init__(self, function: Function, variables: list[Data], stays_in_members: bool) -> None:
        self._ranges, self._stays_in_members = Ranges(function), stays_in_members
        self._targets: dict[Value, Targets] = {}
        self._held = {it: _joined(*(_at(*to) for to in it.pointers.values())) for it in variables}
        self._cells = {it: smeared(sum(1 << at for at in it.pointers), 1, 4) for it in variables}
        values, self._changed = list(function.values()), True
        while self._changed:
            self._changed = False
            for value in values:
                self._update(value)

    def of(self, value: Value) -> Targets:
        return _at(*value.imm) if value.op == "address" else self._targets.get(value, {})

    def touched(self, access: Value) -> dict[Data, int]:
        """The bytes that a load or a store may touch."""
        targets = self.of(access.args[0]).items()
        return {data: smeared(it.offsets & it.bounds, 1, access.imm) & data.whole for data, it in targets}

    def _update(self, value: Value) -> None:
        if value.op == "store":
            for data, cells in self.touched(value).items() if self.of(value.args[1]) else ():
                before = self._held[data], self._cells[data]
                self._held[data] = self._widened(before[0], _joined(before[0], self.of(value.args[1])))
                self._cells[data] |= cells
                self._changed |= before != (self._held[data], self._cells[data])
            return
        old = self.of(value)
        new = _joined(old, self._found(value))
        if new != old:
            self._targets[value], self._changed = self._widened(old, new) if value.op == "phi" else new, True

    def _widened(self, old: Targets, new: Targets) -> Targets:
        """A pointer that a loop moves may be anywhere within its bounds."""
        return {
            data: span
            if old.get(data, span) == span
            else Span(span.offsets | _with_ends(span.bounds), span.bounds)
            for data, span in new.items()
        }

    def _found(self, value: Value) -> Targets:
        match value.op:
            case "phi" | "select":
                return _joined(*map(self.of, value.args))
            case "load":
                return _joined(
                    *(self._held[it] for it, at in self.touched(value).items() if at & self._cells[it])
                )
            case "field":
                return {data: _member(data, span, value) for data, span in self.of(value.args[0]).items()}
            case "index":
                targets = self.of(value.args[0]).items()
                return {data: self._indexed(data, span, value) for data, span in targets}
            case "slt" | "sltu":
                return {}
        return {data: _everywhere(data) for arg in value.args for data in self.of(arg)}

    def indices(self, step: Value, data: Data, may_pass_end: bool = False) -> Range:
        """The indices that an `index` step within this variable may have.

        A subscript may equal its array's length only if `may_pass_end`, since nothing is accessed there.
        """
        stride, length = step.imm
        farthest = data.size // max(stride, 1)
        allowed = Range(-farthest, farthest)
        if is_subscript(step):
            allowed = allowed.within(Range(0, length if may_pass_end else length - 1))
        return self._ranges.of(step.args[1]).within(allowed)

    def may_go_back(self, step: Value) -> bool:
        return step.op == "index" and not is_subscript(step) and self._ranges.of(step.args[1]).low < 0

    def _indexed(self, data: Data, span: Span, step: Value) -> Span:
        (stride, length), indices = step.imm, self.indices(step, data, may_pass_end=True)
        if not indices.size:
            return _everywhere(data)
        offsets = _stepped(span.offsets, stride, indices)
        if is_subscript(step):
            array = smeared(span.offsets & span.bounds, 1, min(stride * length, data.size))
            bounds = array & data.whole if data.has_members else data.whole
        elif not self._stays_in_members:
            bounds = data.whole
        elif step.args[1].number is None:
            bounds = span.bounds
            offsets &= _with_ends(bounds)
        else:
            bounds = span.bounds if offsets & span.bounds else data.whole
        offsets &= _with_ends(data.whole)
        return Span(offsets, bounds) if offsets else _everywhere(data)


def _stepped(offsets: int, stride: int, indices: Range) -> int:
    """Each offset, moved by each index. Those that fall before the variable are dropped."""
    offsets, distance = smeared(offsets, stride, indices.size), stride * indices.low
    return offsets << distance if distance > 0 else offsets >> -distance


def _member(data: Data, span: Span, step: Value) -> Span:
    offset, size = step.imm
    offsets = span.offsets << offset & _with_ends(data.whole)
    starts = (span.offsets & span.bounds) << offset
    # A member of at most one byte may be an array that goes on past the struct's end.
    bounds = smeared(starts, 1, size) if size > 1 else span.bounds | starts
    return Span(offsets, bounds & data.whole)

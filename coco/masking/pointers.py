"""Where each value may point. Sets of offsets and of bytes are numbers, with one bit for each."""

from __future__ import annotations

from typing import NamedTuple

from coco.masking.ir import Data, Function, Value, signed


class Span(NamedTuple):
    offsets: int  # up to one past the variable's end
    bounds: int  # the bytes that C lets it reach: those of a struct's member, or all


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


def refuse_outside(access: Value) -> None:
    """Where the address is a constant. Behind a variable lie other shares."""
    pointer, offset = access.args[0], 0
    while pointer.op == "field" or (pointer.op == "index" and pointer.args[1].number is not None):
        offset += pointer.imm[0] * (signed(pointer.args[1].imm) if pointer.op == "index" else 1)
        pointer = pointer.args[0]
    if pointer.op == "address" and not 0 <= offset + pointer.imm[1] <= pointer.imm[0].size - access.imm:
        raise access.error(f"this {access.op} lies outside '{pointer.imm[0].name}'")


class Pointers:
    """It ignores the order of loads and stores."""

    def __init__(self, function: Function, variables: list[Data]) -> None:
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
            case "field" | "index":
                return {data: _moved(data, span, value) for data, span in self.of(value.args[0]).items()}
            case "slt" | "sltu":
                return {}
        return {data: _everywhere(data) for arg in value.args for data in self.of(arg)}


def _moved(data: Data, span: Span, step: Value) -> Span:
    everywhere = _everywhere(data)
    if step.op == "field":
        offset, size = step.imm
        offsets = span.offsets << offset & everywhere.offsets
        return Span(offsets, smeared(offsets, 1, size) & data.whole if size > 1 else span.bounds | offsets)
    (stride, length), index, bounds = step.imm, step.args[1], span.bounds
    if index.number is not None:
        if abs(distance := signed(index.number * stride % 2**32)) > data.size:
            return everywhere
        offsets = (
            span.offsets << distance if distance > 0 else span.offsets >> -distance
        ) & everywhere.offsets
        is_inside = offsets & _with_ends(bounds) and (offsets.bit_count() > 1 or offsets & bounds)
        return Span(offsets, bounds if is_inside else data.whole)
    if length > 1 and data.has_members:
        bounds = smeared(span.offsets, 1, min(stride * length, data.size)) & data.whole
    steps = data.size // max(stride, 1) + 1
    if index.live >> 31:
        offsets = smeared(span.offsets, stride, 2 * steps + 1) >> stride * steps
    else:
        offsets = smeared(span.offsets, stride, min(steps, index.live + 1))
    return Span(offsets & _with_ends(bounds), bounds)

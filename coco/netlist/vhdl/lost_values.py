"""Gives signals back the values that GHDL's synthesis replaces by an X or a Z."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from coco.netlist.vhdl.dump import Instance, Net

_CHOICES = ("$mux2", "$mux4", "$pmux")
_CONCATENATIONS = ("$concat2", "$concat3", "$concat4", "$concatn")


class LostLatches:
    """GHDL 2.0 drops a latch that no earlier statement reads. Its signal gets an X, and its MUX no reader."""

    def __init__(self, gates: Sequence[Instance], drivers: Mapping[Net, Instance]) -> None:
        self._gates, self._drivers = gates, drivers

    def restore(self, signal: Instance) -> None:
        """Joins a signal to its latch, if it has lost one. Raises `ValueError` if only some bits have."""
        if not is_given_an_x(signal, self._drivers):
            return
        latches = [choice for choice in self._unread_choices if self._may_hold(choice, signal)]
        if not latches:
            return
        pieces = list(pieces_of(signal.inputs["$i"], self._drivers))
        if len(latches) > 1 or len(pieces) > 1 or latches[0].width != signal.outputs["$o"].width:
            raise ValueError("GHDL drops a latch on a part of this signal; give it a signal of its own")
        signal.inputs["$i"] = latches[0]

    @cached_property
    def _unread_choices(self) -> list[Net]:
        read = {net for gate in self._gates for net in gate.inputs.values()}
        return [net for net, gate in self._drivers.items() if gate.kind in _CHOICES and net not in read]

    def _may_hold(self, choice: Net, signal: Instance) -> bool:
        """Tells whether MUXes can pass the signal's own value on to `choice`."""
        pending, seen = [choice], {choice}
        while pending:
            gate = self._drivers.get(pending.pop())
            if gate is signal:
                return True
            if gate and gate.kind in (*_CHOICES, *_CONCATENATIONS, "$extract"):
                data = {net for pin, net in gate.inputs.items() if net and pin != "$s"}
                pending += data - seen
                seen |= data
        return False


def is_given_an_x(signal: Instance, drivers: Mapping[Net, Instance]) -> bool:
    """Tells whether some bits of a signal or a variable have nothing but an X for their driver."""
    return any(kind == "$const_X" for _, kind in pieces_of(signal.inputs["$i"], drivers))


def pieces_of(net: Net | None, drivers: Mapping[Net, Instance]) -> Iterator[tuple[Net, str]]:
    """Yields the nets that are joined to make this one, the highest first, each with its driver's kind."""
    pending = [net]
    while pending:
        piece = pending.pop()
        if piece is None or not piece.width:
            continue
        gate = drivers.get(piece)
        if gate and gate.kind in _CONCATENATIONS and all(gate.inputs.values()):
            pending += reversed(gate.inputs.values())
        else:
            yield piece, gate.kind if gate else ""

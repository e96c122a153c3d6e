"""Says which nets can take a label, and which of them a design must be read again for."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property

from coco.netlist.model import STATE, ZERO, Kind, Netlist
from coco.support.errors import CocoError


def is_wire(netlist: Netlist, net: int) -> bool:
    """Tells whether a net comes from a gate, or from nothing."""
    return bool(netlist.kind[net] == Kind.TIED or netlist.kind[net] >= Kind.BUF)


def bits_of(netlist: Netlist, nets: Collection[int]) -> tuple[tuple[str, int], ...]:
    """Returns each signal that has one of these nets, with the net's position in it."""
    return tuple(
        (name, position)
        for name, signal in netlist.signals.items()
        for position, net in enumerate(signal.nets)
        if net in nets
    )


class Places:
    """Refuses the nets of a netlist that cannot take a label. Its errors call a net `target`."""

    def __init__(self, netlist: Netlist) -> None:
        self.netlist = netlist

    def require_labellable(self, net: int, target: str) -> None:
        driver = self.netlist.kind[net]
        if driver == Kind.CLOCK:
            raise CocoError(f"'{target}' is the clock, which cannot be labelled")
        if driver == Kind.CONST:
            raise CocoError(f"'{target}' cannot be labelled: it has a bit that is constant or unused")
        if is_wire(self.netlist, net) and net in self._clocked_gates:
            raise CocoError(f"'{target}' cannot be labelled: the clock reaches it through gates")

    def require_rail(self, net: int, target: str) -> None:
        """Refuses a net that cannot be one of two rails. That is a cell which keeps or resets its value."""
        if self.netlist.kind[net] in (Kind.FALLING, Kind.LATCH) or net in self._gated_flops:
            raise CocoError(
                f"'{target}' cannot be one of two rails: it is a latch, or a flop on a gated or falling clock"
            )
        if self.netlist.kind[net] == Kind.RISING and self.netlist.fanin[net, 1] != ZERO:
            raise CocoError(f"'{target}' cannot be one of two rails: it is a flop with an asynchronous reset")

    @cached_property
    def _gated_flops(self) -> set[int]:
        return {flop for flop, _ in self.netlist.gated}

    @cached_property
    def _clocked_gates(self) -> set[int]:
        """The clock, and the gates that it reaches without passing a flop."""
        reached = set(self.netlist.nets_of(Kind.CLOCK).tolist())
        if self.netlist.steps_per_cycle == 1:
            return reached
        cells = zip(self.netlist.kind.tolist(), self.netlist.fanin.tolist(), strict=True)
        for net, (kind, fanin) in enumerate(cells):
            if kind not in STATE and not reached.isdisjoint(fanin):
                reached.add(net)
        return reached

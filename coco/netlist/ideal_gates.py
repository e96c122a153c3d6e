"""Declares a netlist's clock gates ideal, if they only pass or stop the clock."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from coco.netlist.model import ONE, UNKNOWN, ZERO, Kind, Netlist
from coco.support.errors import CocoError

_INVERTING = (Kind.NOT, Kind.NAND, Kind.NOR, Kind.XNOR)
_CONTROLLING_LEVELS = {Kind.AND: 0, Kind.NAND: 0, Kind.OR: 1, Kind.NOR: 1}


def with_ideal_clock_gates(netlist: Netlist) -> Netlist:
    """Returns the netlist with the declaration, under which a flop sees only edges of the clock.

    One level of the clock must fix each gate's output. Otherwise the logic may choose another clock, whose
    edges would be lost.
    """
    cone = _gates_before(netlist, [pin for _, pin in netlist.gated])
    phases = [_levels(netlist, cone, clock_level) for clock_level in (0, 1)]
    for flop, pin in netlist.gated:
        if all(levels.get(pin, UNKNOWN) == UNKNOWN for levels in phases):
            raise CocoError(
                f"the logic on the clock of flop '{netlist.names[flop]}' can pass on another signal than the "
                "clock, so --ideal-clock-gates cannot vouch for it; tie its select to a constant"
            )
    return replace(netlist, has_ideal_clock_gates=True)


def _gates_before(netlist: Netlist, pins: Sequence[int]) -> list[int]:
    """Returns the gates that drive these pins through gates alone, each after its inputs."""
    gates: set[int] = set()
    pending = list(pins)
    while pending:
        net = pending.pop()
        if net not in gates and netlist.kind[net] >= Kind.BUF:
            gates.add(net)
            pending += netlist.fanin[net].tolist()
    return sorted(gates)


def _levels(netlist: Netlist, gates: Sequence[int], clock_level: int) -> dict[int, int]:
    """Returns the level of each gate while only the clock and the constants are known."""
    levels = {ZERO: 0, ONE: 1} | dict.fromkeys(netlist.nets_of(Kind.CLOCK).tolist(), clock_level)
    for gate in gates:
        kind = Kind(netlist.kind[gate])
        level = _before_inversion(kind, *(levels.get(net, UNKNOWN) for net in netlist.fanin[gate].tolist()))
        levels[gate] = 1 - level if kind in _INVERTING and level != UNKNOWN else level
    return levels


def _before_inversion(kind: Kind, a: int, b: int, select: int) -> int:
    if kind in (Kind.BUF, Kind.NOT):
        return a
    if kind is Kind.MUX and select != UNKNOWN:
        return b if select else a
    if kind in (Kind.XOR, Kind.XNOR):
        return UNKNOWN if UNKNOWN in (a, b) else a ^ b
    if _CONTROLLING_LEVELS.get(kind) in (a, b):
        return _CONTROLLING_LEVELS[kind]
    return a if a == b else UNKNOWN

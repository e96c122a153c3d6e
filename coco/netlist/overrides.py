"""Takes nets away from their drivers, and feeds their readers from new inputs."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coco.netlist.model import ONE, UNKNOWN, ZERO, Kind, Netlist


class Override(NamedTuple):
    """The readers of a net get the new input that stands for the net `leader`."""

    leader: int
    is_inverted: bool
    is_switched: bool  # whether that holds only while the leader's switch, another new input, is 1


@dataclass(frozen=True)
class Overridden:
    """A netlist with overrides in place. The indices and keys of the other fields are the old nets."""

    netlist: Netlist
    drivers: NDArray[np.uint32]  # the cell that drove each net, which stays. These keep their order.
    readings: NDArray[np.uint32]  # what the readers of each net read now
    inputs: dict[int, int]  # of each leader
    switches: dict[int, int]  # of each leader that has one


class _Cell(NamedTuple):
    kind: Kind
    fanin: tuple[int, int, int]
    name: str
    origin: int  # the old net, whose RTL line it takes
    after: int  # the old net that it follows in the order of evaluation


def with_overrides(netlist: Netlist, overrides: Mapping[int, Override]) -> Overridden:
    """Returns the netlist with these nets overridden. Each leader must be overridden by itself."""
    old_count = len(netlist)
    names = list(netlist.names)
    cells: list[_Cell] = []  # the new ones, which are numbered after the old until all are sorted

    def add(kind: Kind, net: int, suffix: str, a: int = ZERO, b: int = ZERO, c: int = ZERO) -> int:
        after = ONE if kind is Kind.INPUT else net
        cells.append(_Cell(kind, (a, b, c), netlist.names[net] + suffix, net, after))
        return old_count + len(cells) - 1

    inputs, switches = {}, {}
    for leader in dict.fromkeys(override.leader for override in overrides.values()):
        inputs[leader] = add(Kind.INPUT, leader, "")
        if overrides[leader].is_switched:
            switches[leader] = add(Kind.INPUT, leader, "$labelled")

    readings = np.arange(old_count)
    for net, (leader, is_inverted, is_switched) in overrides.items():
        names[net] += "$driver"
        source = inputs[leader]
        if is_inverted:
            source = add(Kind.NOT, net, "$label" if is_switched else "", source)
        if is_switched:
            suffix = "$wire" if net == leader else ""
            source = add(Kind.MUX, net, suffix, net, source, switches[leader])
        readings[net] = source

    order = np.argsort([*range(old_count), *(cell.after for cell in cells)], kind="stable")
    numbers = np.argsort(order).astype(np.uint32)
    fanin = np.concatenate([readings[netlist.fanin], [cell.fanin for cell in cells]])
    names += [cell.name for cell in cells]
    origins = np.array([*range(old_count), *(cell.origin for cell in cells)])[order]
    driver_of, reading_of = numbers.tolist(), numbers[readings].tolist()
    rewired = replace(
        netlist,
        kind=np.append(netlist.kind, np.array([cell.kind for cell in cells], np.uint8))[order],
        fanin=numbers[fanin[order]],
        initial=np.pad(netlist.initial, (0, len(cells)), constant_values=UNKNOWN)[order],
        names=[names[net] for net in order.tolist()],
        source=netlist.source[origins],
        signals={
            name: replace(signal, nets=tuple(reading_of[net] for net in signal.nets))
            for name, signal in netlist.signals.items()
        },
        gated=[(driver_of[flop], reading_of[pin]) for flop, pin in netlist.gated],
        terms=numbers[netlist.terms],
        foreign_flops=[flop.renumbered(driver_of) for flop in netlist.foreign_flops],
    )
    return Overridden(
        rewired,
        drivers=numbers[:old_count],
        readings=numbers[readings],
        inputs={leader: driver_of[net] for leader, net in inputs.items()},
        switches={leader: driver_of[net] for leader, net in switches.items()},
    )

"""Makes a trace of the levels that inputs take at the starts of cycles."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from coco.netlist.model import UNKNOWN, Kind, Netlist
from coco.trace.model import NET_SHIFT, Trace

Schedule = Mapping[int, Mapping[int, int]]
"""By cycle, the level that each of some inputs has from then on."""


def scheduled_trace(netlist: Netlist, schedule: Schedule, cycles: int) -> Trace:
    levels: dict[int, int] = {}
    events: list[int] = []
    increments = np.zeros(cycles * netlist.steps_per_cycle + 1, np.uint64)
    for cycle, given in sorted(schedule.items()):
        changes = [net << NET_SHIFT | level for net, level in given.items() if levels.get(net) != level]
        levels.update(given)
        events += sorted(changes)
        increments[cycle * netlist.steps_per_cycle + 1] = len(changes)
    return Trace(np.array(events, np.uint32), np.cumsum(increments))


def from_zero(netlist: Netlist, schedule: Schedule, cycles: int) -> tuple[Netlist, Trace]:
    """Returns a run in which every flop starts at 0, and so does each input that the schedule leaves open."""
    initial = np.full(len(netlist), UNKNOWN, np.uint8)
    initial[netlist.flops] = 0
    opening = dict.fromkeys(netlist.nets_of(Kind.INPUT).tolist(), 0) | dict(schedule.get(0, {}))
    return replace(netlist, initial=initial), scheduled_trace(netlist, {**schedule, 0: opening}, cycles)

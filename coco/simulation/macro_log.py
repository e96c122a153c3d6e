"""Reads from a trace which word of an SRAM macro each cycle accesses."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from coco.cpu.macro import MacroNetlist
from coco.trace.model import NET_SHIFT, Trace


class MacroAccess(NamedTuple):
    """An access reads or writes one word, in the cycle of the trace that has its data on the bus."""

    cycle: int
    address: int
    is_write: bool


class MacroLog:
    """A log has the accesses of one run. A labelled address counts with its value in that run."""

    def __init__(self, netlist: MacroNetlist, trace: Trace) -> None:
        port = netlist.port
        weights = np.zeros(len(netlist), np.int64)
        for bit, net in enumerate((port.is_read, port.probe, *port.address)):
            weights[net] += 1 << bit
        steps, events = trace.changes_of(np.flatnonzero(weights).tolist())
        is_set = (events & 1) == 1
        is_cleared = ~is_set & (steps > 0)  # Step 0 also lists the flops that are zero.
        changes = np.select([is_set, is_cleared], [1, -1]) * weights[events >> NET_SHIFT]
        cycle_ends = np.arange(netlist.steps_per_cycle, trace.steps + 1, netlist.steps_per_cycle)
        # For each cycle, the byte address of the word. Its two free bits say: an access, and a read.
        self._requests = np.concatenate([[0], np.cumsum(changes)])[np.searchsorted(steps, cycle_ends)]

    def access_in(self, cycle: int) -> MacroAccess | None:
        request = int(self._requests[cycle])
        if not request & 2:
            return None
        return MacroAccess(cycle, request & ~3, is_write=not request & 1)

    def write_before(self, access: MacroAccess) -> MacroAccess | None:
        """Returns the last earlier write to the word of an access."""
        cycles = np.flatnonzero(self._requests[: access.cycle] == access.address | 2)
        return self.access_in(int(cycles[-1])) if len(cycles) else None

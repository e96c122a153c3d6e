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
        nets = trace.events >> NET_SHIFT
        positions = np.flatnonzero(np.isin(nets, np.flatnonzero(weights)))
        is_set = (trace.events[positions] & 1) == 1
        is_cleared = ~is_set & (positions >= trace.offsets[1])  # Step 0 also lists the flops that are zero.
        changes = np.select([is_set, is_cleared], [1, -1]) * weights[nets[positions]]
        cycle_ends = trace.offsets[netlist.steps_per_cycle :: netlist.steps_per_cycle].astype(np.int64)
        # For each cycle, the byte address of the word. Its two free bits say: an access, and a read.
        self._requests = np.concatenate([[0], np.cumsum(changes)])[np.searchsorted(positions, cycle_ends)]

    def access_in(self, cycle: int) -> MacroAccess | None:
        request = int(self._requests[cycle])
        if not request & 2:
            return None
        return MacroAccess(cycle, request & ~3, is_write=not request & 1)

    def write_before(self, access: MacroAccess) -> MacroAccess | None:
        """Returns the last earlier write to the word of an access."""
        cycles = np.flatnonzero(self._requests[: access.cycle] == access.address | 2)
        return self.access_in(int(cycles[-1])) if len(cycles) else None

"""What the bench saw in one run."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto
from math import ceil

import numpy as np
from numpy.typing import NDArray

from coco.simulation.code import Code
from coco.simulation.draws import Draw, OutsideMemory
from coco.simulation.endless import Endless
from coco.simulation.holding import Release
from coco.simulation.memory_map import extent_of
from coco.simulation.ports import Ports
from coco.trace.model import Trace


class Ending(Enum):
    """An ending says why the bench ended a run."""

    HALT = auto()
    STOP = auto()  # an instruction at one of the watched addresses retired
    TRAP = auto()
    FAULT = auto()
    LIMIT = auto()
    ENDLESS = auto()


@dataclass(frozen=True)
class Cut:
    """A cut turns the instruction at `address` and all later ones into ebreaks, from the fetch in `cycle`."""

    cycle: int
    address: int


@dataclass(frozen=True)
class Run:
    """A run has the trace, the core's outputs in each cycle, and what the bench did on the way."""

    trace: Trace
    ending: Ending
    end_cycle: int  # in which the ending showed; the trace may go on while the pipeline drains
    ports: Ports
    log: NDArray[np.uint32]  # [cycle, word of the output vector]
    endless: Endless | None = None  # where it is stuck, if that is its ending
    draws: tuple[Draw, ...] = ()
    missed_buffer: OutsideMemory | None = None  # if the fault is a draw's
    release: Release | None = None
    cut: Cut | None = None
    handled_traps: tuple[int, ...] = ()  # the cycles of those that went to a handler

    def output(self, name: str) -> NDArray[np.uint32]:
        """Returns an output port as [cycle, word]."""
        bits = self.ports.outputs[name]
        return self.log[:, bits.start // 32 : ceil(bits.stop / 32)]

    def slots(self, valid: str, pcs: str) -> NDArray[np.int64]:
        """Returns a port of instruction addresses as [cycle, slot], with -1 where the slot is not valid."""
        addresses = self.output(pcs).astype(np.int64)
        is_valid = (self.output(valid) >> np.arange(addresses.shape[1])) & 1
        return np.where(is_valid, addresses, -1)

    def retirements(self, code: Code) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Returns the address and the cycle of each of the program's own instructions that completed.

        That leaves out the stub, the lanes, the jumps of a hold and the nops behind a halt.
        """
        by_cycle = self.slots("retire_o", "retire_pc_o")
        pcs = by_cycle.reshape(-1)
        is_own = np.zeros(len(pcs), bool)
        for extent in map(extent_of, code.sections):
            is_own |= (extent.start <= pcs) & (pcs < extent.stop)
        own = np.flatnonzero(is_own)
        if self.release is not None:
            own = np.delete(own, self._spins(pcs[own], self.release))
        return pcs[own], own // by_cycle.shape[1]

    def retired(self, code: Code, cycles: int | None = None) -> NDArray[np.int64]:
        """Returns the addresses of the `retirements`, or of those in the first cycles."""
        pcs, when = self.retirements(code)
        return pcs if cycles is None else pcs[when < cycles]

    def _spins(self, pcs: NDArray[np.int64], release: Release) -> slice:
        """Returns where a hold's jumps are. The start's own instruction follows them, unless it is cut."""
        start = release.start.address
        first = int(np.argmax(pcs == start))
        others = np.flatnonzero(pcs[first:] != start)
        end = first + int(others[0]) if len(others) else len(pcs)
        is_cut_there = self.cut == Cut(release.cycle - 1, start)
        return slice(first, end if is_cut_there else end - 1)

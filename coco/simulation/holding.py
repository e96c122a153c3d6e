"""Holds a run at its `start` annotation until the core is empty.

At first the bench serves a jump to itself in place of each start's instruction. Once such a jump has spun for
long enough, every earlier instruction has left the core, and the bench serves the program's own code for
the rest of the run. So no unchecked instruction is in flight together with a checked one.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from coco.isa.rv32_encodings import NOP, SHORT_SPIN, jump
from coco.program.model import Section, Start
from coco.simulation.code import Code
from coco.simulation.memory_map import contents

_SETTLING_CYCLES = 3
_MOST_REFETCH_CYCLES = 64


class Release(NamedTuple):
    """A release ends the hold. The core receives the start's own instruction in `cycle`."""

    start: Start
    cycle: int


class Hold:
    """A hold answers the fetches of one run, until `release` is set."""

    def __init__(self, starts: Sequence[Start], code: Code, drain: int, fetch_bytes: int) -> None:
        self.starts = {start.address: start for start in reversed(starts)}
        self._code = code
        self._waiting_cycles = drain + _SETTLING_CYCLES
        self._fetch_bytes = fetch_bytes
        self._spins = [_spin(address, code) for address in self.starts]
        self.reached: Start | None = None
        self._reached_in = 0
        self.release: Release | None = None

    def note_retired(self, pc: int, cycle: int) -> None:
        if self.reached is None and pc in self.starts:
            self.reached, self._reached_in = self.starts[pc], cycle

    def is_overdue(self, cycle: int) -> bool:
        """Tells whether the core should long have fetched the start again."""
        deadline = self._reached_in + self._waiting_cycles + _MOST_REFETCH_CYCLES
        return self.reached is not None and self.release is None and cycle > deadline

    def fetch(self, address: int, cycle: int) -> bytes:
        """Returns the aligned word of code that holds an address, for a request in this cycle."""
        size = self._fetch_bytes
        address -= address % size
        background = self._code.read(address, size)
        if self.reached is not None:
            has_waited = cycle >= self._reached_in + self._waiting_cycles
            if has_waited and address <= self.reached.address < address + size:
                self.release = Release(self.reached, cycle + 1)
                return background
            # What the core prefetches behind the jump must not work on labelled registers.
            background = NOP * (size // 4)
        fetched = Section("fetched", address, background, executable=True)
        return contents([fetched, *self._spins], range(address, address + size))


def _spin(address: int, code: Code) -> Section:
    """Returns a jump to itself, of the size of the instruction at `address`."""
    is_compressed = code.instruction_at(address).size == 2
    return Section("hold", address, SHORT_SPIN if is_compressed else jump(0), executable=True)

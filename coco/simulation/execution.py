"""One run of a program on a core's netlist."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from coco.cpu import BuiltCore
from coco.program.model import Place
from coco.simulation.machine import value_of
from coco.simulation.memory_map import BLOCK_BITS, BLOCK_BYTES, place_nets
from coco.simulation.program_run import ProgramRun
from coco.trace.model import NET_SHIFT, Trace
from coco.trace.spool import in_chunks

REGISTERS = range(1, 32)
"""The registers that have flops."""


@dataclass(frozen=True, kw_only=True)
class Execution(ProgramRun):
    """An execution is a program's trace on a core, and what is needed to read it in the program's terms.

    The trace starts with registers and data memory loaded, a few cycles before the entry instruction.
    """

    built: BuiltCore
    trace: Trace
    retirement_cycles: NDArray[np.int64]  # the trace cycle of each of `retired`
    unconfirmed_readings: int | None = None  # the digest that a proof must come to, as agreement.py explains
    fetched_instructions: int = 0  # how many distinct ones came from memory, and not only from a cache
    shows_a_cache: bool = False  # whether one ran more often than it was fetched

    @property
    def stages(self) -> tuple[str, ...]:
        return self.built.core.stages

    def nets(self, place: Place) -> list[int]:
        return place_nets(self.built, self.memory_map, place)

    def instruction_cycles(self) -> NDArray[np.int64]:
        return self.retirement_cycles

    def retired_before(self, cycle: int, count: int) -> list[int]:
        """Returns the addresses of the last checked instructions to retire before a cycle of the trace."""
        end = int(np.searchsorted(self.retirement_cycles, cycle))
        pcs: list[int] = self.retired[max(end - count, self.unchecked) : end].tolist()
        return pcs

    def holder(self, net: int) -> str | None:
        """Returns the register or byte of memory that a flop belongs to, such as `x7` or `state+12`."""
        for register in REGISTERS:
            if net in self.built.register_nets(register):
                return self.program.instruction_set.register_name(register)
        address = self.address_of(net)
        return None if address is None else self.address_name(address)

    def address_of(self, net: int) -> int | None:
        """Returns the address of the byte of memory that a flop belongs to."""
        position = self.built.memory_position(net)
        if position is None:
            return None
        block, bit = divmod(position, BLOCK_BITS)
        return self.memory_map.blocks[block] * BLOCK_BYTES + bit // 8

    def read(self, place: Place) -> int:
        return value_of(self._final_state[self.nets(place)])

    @cached_property
    def _final_state(self) -> NDArray[np.uint8]:
        return self.state_in(self.trace.steps - 1)

    def state_in(self, step: int) -> NDArray[np.uint8]:
        """Returns, by net, the value of each flop and each cell of a macro in a step of the trace."""
        state = np.zeros(self.built.macro_bits.stop, np.uint8)
        for _, events in in_chunks(self.trace.until(step + 1).events):
            state[events >> NET_SHIFT] = events & 1  # where an index repeats, the last value stays
        return state

"""One run of a program on a core."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from coco.cpu import BuiltCore
from coco.program.model import Annotation, Place, Program, Start, Stop
from coco.simulation.draws import Draw
from coco.simulation.machine import value_of
from coco.simulation.memory_map import BLOCK_BITS, BLOCK_BYTES, MemoryMap, place_nets, symbol_at
from coco.support.errors import CocoError
from coco.trace.model import NET_SHIFT, Trace
from coco.trace.spool import in_chunks

REGISTERS = range(1, 32)
"""The registers that have flops."""


@dataclass(frozen=True)
class Visit:
    """A visit is one pass of a run through the place of some `declassify` annotations."""

    values: tuple[Annotation, ...]
    cycle: int  # of the trace, in which the instruction at that place enters the pipeline
    fork: int  # the first cycle that differs in a run which ends at that place
    tail: Trace  # that run's steps from the fork on


@dataclass(frozen=True)
class Trap:
    """A trap that went to the program's handler."""

    pc: int
    cause: str


@dataclass(frozen=True)
class Execution:
    """An execution is a program's trace on a core, and what is needed to read it in the program's terms.

    The trace starts with registers and data memory loaded, a few cycles before the entry instruction.
    """

    program: Program
    built: BuiltCore
    memory_map: MemoryMap
    trace: Trace
    simulator: str  # "verilator" or "builtin"
    entry_cycle: int  # the trace cycle in which the entry instruction reaches the first stage
    first_cycle: int  # the first one to check: that cycle, or the one of the start
    retired: NDArray[np.int64]  # the address of each instruction that completed, the boot stub's left out
    stage_pcs: NDArray[np.int64]  # [trace cycle, slot of `core.stages`]; -1 where empty or in the boot stub
    stop: Stop | None = None  # the annotation that ended the run, if one did
    start: Start | None = None  # the annotation at which checking begins, if there is one
    unchecked: int = 0  # how many of the retired instructions come before the start
    draws: tuple[Draw, ...] = ()  # one for each retired call of a source of randomness
    visits: tuple[Visit, ...] = ()
    traps: tuple[Trap, ...] = ()
    unconfirmed_readings: int | None = None  # the digest that a proof must come to, as agreement.py explains

    @property
    def cycles(self) -> int:
        """How many cycles there are from `first_cycle` to the end of the trace."""
        return len(self.stage_pcs) - self.first_cycle

    @property
    def instructions(self) -> int:
        """How many instructions there are from the start, or else from the entry."""
        return len(self.retired) - self.unchecked

    def nets(self, place: Place) -> list[int]:
        """Returns the flops of a place, least significant first."""
        return place_nets(self.built, self.memory_map, place)

    def holder(self, net: int) -> str | None:
        """Returns the register or byte of memory that a flop belongs to, such as `x7` or `state+12`."""
        for register in REGISTERS:
            if net in self.built.register_nets(register):
                return self.program.instruction_set.register_name(register)
        position = self.built.memory_position(net)
        if position is None:
            return None
        block, bit = divmod(position, BLOCK_BITS)
        return self.address_name(self.memory_map.blocks[block] * BLOCK_BYTES + bit // 8)

    def address_name(self, address: int) -> str:
        """Names a data address for people: by its symbol, as part of the stack, or as a number."""
        if address in self.memory_map.stack:
            return f"stack top-{self.memory_map.stack.stop - address}"
        symbol = symbol_at(self.program, address)
        if symbol is None:
            return f"{address:#010x}"
        name, extent = symbol
        return f"{name}+{address - extent.start}" if address > extent.start else name

    def read(self, place: Place) -> int:
        """Returns the final value of a place. Memory is little-endian."""
        return value_of(self._final_state[self.nets(place)])

    def register(self, number: int) -> int:
        """Returns the final value of a register."""
        return self.read(Place(f"x{number}", number, 0, 32))

    def memory(self, address: int, size: int) -> bytes:
        """Returns the final contents of data memory."""
        place = Place(f"{address:#010x}[{size}]", None, 8 * address, 8 * size)
        return self.read(place).to_bytes(size, "little")

    def draw_nets(self, draw: Draw) -> list[int]:
        """Returns the flops that a draw writes."""
        return [net for place in draw.places for net in self.nets(place)]

    @cached_property
    def _final_state(self) -> NDArray[np.uint8]:
        return self.state_in(self.trace.steps - 1)

    def state_in(self, step: int) -> NDArray[np.uint8]:
        """Returns, by net, the value of each flop and each cell of a macro in a step of the trace."""
        state = np.zeros(self.built.macro_bits.stop, np.uint8)
        for _, events in in_chunks(self.trace.until(step + 1).events):
            state[events >> NET_SHIFT] = events & 1  # where an index repeats, the last value stays
        return state


class ExecutionError(CocoError):
    """A run went wrong. `execution` holds it, up to and including the cycle in which it did."""

    def __init__(self, cause: str, execution: Execution, pc: int | None) -> None:
        if pc is None:
            super().__init__(cause, execution.program.name)
        else:
            instruction = execution.program.instruction_at(pc)
            file = instruction.file or execution.program.name
            super().__init__(f"`{instruction.text}` at {pc:#010x}: {cause}", file, instruction.line)
        self.execution = execution

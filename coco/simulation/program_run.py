"""What is known of a program's run, whether it ran on a netlist or on an instruction-level model."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from coco.program.model import Annotation, Place, Program, Start, Stop
from coco.simulation.draws import Draw
from coco.simulation.memory_map import MemoryMap, symbol_at
from coco.support.errors import CocoError
from coco.trace.model import Trace

_PCS_AT_ONCE = 1 << 16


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


@dataclass(frozen=True, kw_only=True)
class ProgramRun(ABC):
    """A run has the instructions of each cycle, and what the annotations did on the way."""

    program: Program
    memory_map: MemoryMap
    simulator: str  # "verilator", "builtin" or "interpreter"
    entry_cycle: int  # the trace cycle in which the entry instruction reaches the first stage
    first_cycle: int  # the first one to check: that cycle, or the one of the start
    retired: NDArray[np.int64]  # the address of each instruction that completed, the boot stub's left out
    stage_pcs: NDArray[np.int64]  # [trace cycle, slot of `stages`]; -1 where empty or in the boot stub
    stop: Stop | None = None  # the annotation that ended the run, if one did
    start: Start | None = None  # the annotation at which checking begins, if there is one
    unchecked: int = 0  # how many of the retired instructions come before the start
    draws: tuple[Draw, ...] = ()  # one for each retired call of a source of randomness
    visits: tuple[Visit, ...] = ()
    traps: tuple[Trap, ...] = ()

    @property
    @abstractmethod
    def stages(self) -> tuple[str, ...]:
        """The names of the pipeline's stages."""

    @abstractmethod
    def nets(self, place: Place) -> list[int]:
        """Returns the flops or cells of a place, least significant first."""

    @abstractmethod
    def read(self, place: Place) -> int:
        """Returns the final value of a place. Memory is little-endian."""

    @abstractmethod
    def instruction_cycles(self) -> NDArray[np.int64]:
        """Returns the trace cycle of each of `retired`."""

    @property
    def dates_instructions_by_first_cycle(self) -> bool:
        """Whether `instruction_cycles` has the cycle in which each begins, and not that of its retirement."""
        return False

    @cached_property
    def distinct_pcs(self) -> list[int]:
        """The address of each retired instruction, once, in the order of their first runs."""
        known: dict[int, None] = {}
        for first in range(0, len(self.retired), _PCS_AT_ONCE):  # Sorting a long run whole takes far longer.
            pcs = self.retired[first : first + _PCS_AT_ONCE]
            known |= dict.fromkeys(pcs[~np.isin(pcs, list(known))].tolist())
        return list(known)

    @property
    def cycles(self) -> int:
        """How many cycles there are from `first_cycle` to the end of the trace."""
        return len(self.stage_pcs) - self.first_cycle

    @property
    def instructions(self) -> int:
        """How many instructions there are from the start, or else from the entry."""
        return len(self.retired) - self.unchecked

    def address_name(self, address: int) -> str:
        """Names a data address for people: by its symbol, as part of the stack, or as a number."""
        if address in self.memory_map.stack:
            return f"stack top-{self.memory_map.stack.stop - address}"
        symbol = symbol_at(self.program, address)
        if symbol is None:
            return f"{address:#010x}"
        name, extent = symbol
        return f"{name}+{address - extent.start}" if address > extent.start else name

    def register(self, number: int) -> int:
        """Returns the final value of a register."""
        return self.read(Place(self.program.instruction_set.register_name(number), number, 0, 32))

    def memory(self, address: int, size: int) -> bytes:
        """Returns the final contents of data memory."""
        place = Place(f"{address:#010x}[{size}]", None, 8 * address, 8 * size)
        return self.read(place).to_bytes(size, "little")

    def draw_nets(self, draw: Draw) -> list[int]:
        """Returns the flops or cells that a draw writes."""
        return [net for place in draw.places for net in self.nets(place)]


class ExecutionError(CocoError):
    """A run went wrong. `execution` holds it, up to and including the cycle in which it did."""

    def __init__(self, cause: str, execution: ProgramRun, pc: int | None) -> None:
        if pc is None:
            super().__init__(cause, execution.program.name)
        else:
            instruction = execution.program.instruction_at(pc)
            file = instruction.file or execution.program.name
            super().__init__(f"`{instruction.text}` at {pc:#010x}: {cause}", file, instruction.line)
        self.execution = execution


def unreached_start(start: Start) -> CocoError:
    cause = "the run ends before it comes to a start, so nothing would be checked"
    return CocoError(cause, start.file, start.line)

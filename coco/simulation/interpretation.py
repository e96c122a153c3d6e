"""One run of a program on an instruction-level model."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from coco import _kernel
from coco.cpu import InstructionModel
from coco.program.model import Place
from coco.simulation.cells import Cells
from coco.simulation.draws import Draw
from coco.simulation.machine import value_of
from coco.simulation.program_run import ProgramRun
from coco.trace.model import Trace

NO_TRACE = Trace(np.zeros(0, np.uint32), np.zeros(1, np.uint64))
"""The kernel runs the program again in place of reading a trace."""


class StepDraw(Draw):
    """On a model, a call of a source of randomness is a single step."""

    @property
    def cycle(self) -> int:
        return self.mark_cycle + 1


@dataclass(frozen=True, kw_only=True)
class Interpretation(ProgramRun):
    """In this run, a cycle is a step: one instruction, or one transfer of a multiple load or store."""

    model: InstructionModel
    processor: _kernel.Processor
    cells: Cells

    @property
    def stages(self) -> tuple[str, ...]:
        return ("execute",)

    def nets(self, place: Place) -> list[int]:
        return self.cells.of_place(place)

    def read(self, place: Place) -> int:
        return value_of(self.processor.levels(self.nets(place), self.processor.steps))

    def instruction_cycles(self) -> NDArray[np.int64]:
        _, is_first = self.processor.history()
        return np.flatnonzero(is_first)

    @property
    def dates_instructions_by_first_cycle(self) -> bool:
        return True

    def pc_in(self, cycle: int) -> int:
        """Returns the address of the instruction in a cycle, which counts from the first to check."""
        return int(self.stage_pcs[self.first_cycle + cycle, 0])

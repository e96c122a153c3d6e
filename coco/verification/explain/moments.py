"""Relates the cycles of a run to the instructions that it retired."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from coco.simulation.program_run import ProgramRun

REACH = 64
"""An instruction is taken to do its work within this many cycles, and instructions, of its retirement."""


class Moments:
    """A moment is an index into the retired instructions. Cycles count from the first one to check."""

    def __init__(self, execution: ProgramRun) -> None:
        self._execution = execution
        self.cycles = execution.instruction_cycles() - execution.first_cycle

    def last_until(self, cycle: int) -> int:
        """Returns the last moment up to the end of a cycle, or -1."""
        return int(np.searchsorted(self.cycles, cycle, "right")) - 1

    def of(self, pc: int, cycle: int) -> int | None:
        """Returns the moment of an instruction that is at work in a cycle, unless it was fetched in vain."""
        retired = self._execution.retired
        now = self.last_until(cycle - 1) + 1
        coming = range(now, min(now + REACH, len(retired)))
        past = reversed(range(max(0, now - REACH), now))
        is_ahead = self._is_in_flight(pc, cycle) and not self._goes_on(pc, cycle, now)
        candidates = (*coming, *past) if is_ahead else (*past, *coming)
        return next((moment for moment in candidates if retired[moment] == pc), None)

    def _goes_on(self, pc: int, cycle: int, now: int) -> bool:
        """Says whether a cycle is a later step of the instruction before the moment `now`."""
        if not self._execution.dates_instructions_by_first_cycle or now == 0:
            return False
        is_between = now == len(self.cycles) or self.cycles[now] > cycle
        return bool(is_between and self._execution.retired[now - 1] == pc)

    def cycle_of(self, moment: int) -> int:
        """Returns the last cycle in which the pipeline shows the instruction of a moment."""
        pc, retirement = int(self._execution.retired[moment]), int(self.cycles[moment])
        earlier = range(retirement, retirement - REACH, -1)
        return next((cycle for cycle in earlier if self._is_in_flight(pc, cycle)), retirement)

    def entry_cycles(self, moments: NDArray[np.int64]) -> NDArray[np.int64]:
        """Returns when the instruction of each moment entered the pipeline, or in a tight loop earlier."""
        run = self._execution
        pcs, entries = run.retired[moments], self.cycles[moments]
        retirements = entries + run.first_cycle
        is_seen = np.zeros(len(moments), bool)
        pending = np.arange(len(moments))
        for distance in range(REACH):
            rows = (retirements[pending] - distance).clip(0, len(run.stage_pcs) - 1)
            is_in_flight = (run.stage_pcs[rows] == pcs[pending, None]).any(axis=1)
            entries[pending[is_in_flight]] = rows[is_in_flight] - run.first_cycle
            is_seen[pending[is_in_flight]] = True
            pending = pending[is_in_flight | ~is_seen[pending]]
        return entries

    def _is_in_flight(self, pc: int, cycle: int) -> bool:
        stage_pcs, index = self._execution.stage_pcs, self._execution.first_cycle + cycle
        return 0 <= index < len(stage_pcs) and pc in stage_pcs[index]

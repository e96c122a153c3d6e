"""Tells a trap that a program handles from one that has wrecked its run.

Firmware installs a handler that ends or parks the program after any unexpected trap. A run that ended there
has not done its work, and must not pass for a whole one.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from coco.isa.instruction import Flow
from coco.simulation.bench import Bench
from coco.simulation.failures import trap_cause
from coco.simulation.program_run import Trap
from coco.simulation.run import Ending, Run


def handled_traps(run: Run) -> tuple[Trap, ...]:
    return tuple(Trap(_trapping_pc(run, cycle), trap_cause(run, cycle)) for cycle in run.handled_traps)


def without_lost_trap(bench: Bench, run: Run) -> Run:
    """Returns the run up to a trap from which no handler returned, unless that is an `ecall`."""
    if not run.handled_traps or run.ending is Ending.FAULT:
        return run
    pcs, cycles = run.retirements(bench.code)
    returns = [pc for pc in np.unique(pcs).tolist() if bench.code.instruction_at(pc).leaves_handler]
    last_return = cycles[np.isin(pcs, returns)].max(initial=-1)
    for index, cycle in enumerate(run.handled_traps):
        is_intended = bench.code.instruction_at(_trapping_pc(run, cycle)).flow is Flow.TRAP
        if cycle > last_return and not is_intended:
            earlier = run.handled_traps[:index]
            return replace(run, ending=Ending.TRAP, end_cycle=cycle, endless=None, handled_traps=earlier)
    return run


def _trapping_pc(run: Run, cycle: int) -> int:
    return int(run.output("trap_pc_o")[cycle, 0])

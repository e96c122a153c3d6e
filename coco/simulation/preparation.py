"""Brings a core into the state in which a program's run begins: set up, and warm if the user asks for it.

That happens in runs of their own, which end at the mark of the prelude (prelude.py). The run that counts
starts from a snapshot of the flops there, with the program's registers and memory in place.

For a warm run, the program is *rehearsed* first. A rehearsal has no labels, so a share that it left in a
cache would pass for a constant. Hence there are three rehearsals with different values, and the runs behind
them must agree.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from coco.simulation.bench import Bench
from coco.simulation.execution import REGISTERS
from coco.simulation.failures import trap_cause
from coco.simulation.run import Ending, Run
from coco.support.errors import CocoError

MOST_SETUP_CYCLES = 100_000

State = tuple[NDArray[np.uint32], NDArray[np.uint8]]
"""The flops of the registers and of data memory, and their values."""


class WarmUpError(Exception):
    """A program that runs well when the core is cold cannot be run warm."""


def set_up(bench: Bench) -> Bench:
    """Returns the bench with a core that has run its prelude, if it has one."""
    if bench.code.mark is None:
        return bench
    empty = replace(
        bench, values=np.zeros_like(bench.values), snapshot=None, starts=(), max_cycles=MOST_SETUP_CYCLES
    )
    run, snapshot = replace(empty, has_memory=False).run_to_mark()
    if snapshot is None:
        raise CocoError(_setup_failure(bench, run), bench.built.core.path)
    return replace(bench, snapshot=snapshot)


def _setup_failure(bench: Bench, run: Run) -> str:
    core = bench.built.core
    code = "the set-up code" if not core.is_warm else "the set-up of a warm run, which writes mtvec,"
    if run.ending is Ending.TRAP:
        return f"{code} traps on {core.name}: {trap_cause(run, run.end_cycle)}"
    if run.ending is Ending.FAULT:
        address = int(run.output("data_addr_o")[run.end_cycle, 0])
        return f"{code} accesses {address:#010x}, but no memory answers before the program begins"
    return f"{code} does not come to its end on {core.name}"


def warmed(bench: Bench, cold: Run, other_states: list[State]) -> tuple[Bench, Run]:
    """Returns the bench with a core that has rehearsed the program, and the warm run.

    `other_states` are first states in which the labelled places have other values.
    """
    path, warm_bench = _rehearsed(bench, bench)
    others = [_rehearsed(bench, replace(bench, flops=flops, values=values)) for flops, values in other_states]
    if not all(np.array_equal(path, other_path) for other_path, _ in others):
        raise WarmUpError("the program takes another path when its labelled values change")
    run = warm_bench.run()
    is_same_run = run.ending is Ending.HALT and np.array_equal(
        run.retired(bench.code), cold.retired(bench.code)
    )
    writes = _writes(bench, run)
    if not is_same_run or not all(np.array_equal(writes, _writes(bench, other.run())) for _, other in others):
        raise WarmUpError(
            f"the program reads what its earlier run left in {bench.built.core.name}; "
            "if that is in a data cache, `caches.clear_data` must empty it"
        )
    return warm_bench, run


def _rehearsed(bench: Bench, rehearsal: Bench) -> tuple[NDArray[np.int64], Bench]:
    """Returns the instructions that a rehearsal retires, and the bench with the core as it leaves it."""
    run, snapshot = rehearsal.run_to_mark()
    if snapshot is not None:
        return run.retired(bench.code), replace(bench, snapshot=snapshot)
    if not run.output("halt_o").any():
        raise WarmUpError("the program does not reach its end when its labelled values change")
    raise WarmUpError(
        "the core does not come back from the program's ebreak, which must trap to the mtvec that coco sets"
    )


def _writes(bench: Bench, run: Run) -> NDArray[np.uint32]:
    """Returns every change of a register in a run."""
    nets = [net for register in REGISTERS for net in bench.built.register_nets(register)]
    _, events = run.trace.changes_of(nets)
    return events

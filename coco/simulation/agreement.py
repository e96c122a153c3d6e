"""Makes sure that a run which Verilator has simulated is a run of the gates.

The plain way is to evaluate the gates on the whole trace. But a proof evaluates them anyway, and compares
each flop that has no label. If the outputs that the bench has read are also concrete and the same there, then
the gates lead the bench through this very run, whatever values the labels have. So a run that is to be proved
is compared beforehand only as far as the traced value of a labelled flop matters.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from coco import _kernel
from coco.simulation.execution import Execution
from coco.simulation.program_run import ProgramRun
from coco.simulation.run import Run
from coco.support.errors import CocoError
from coco.support.monitor import Monitor
from coco.trace.faults import compare_with_kernel

_LAST_READ_OUTPUT = "stage_pc_o"
"""The outputs behind this one are read only after a trap or a fault, or to find an endless loop."""


def compare_with_gates(execution: Execution, monitor: Monitor, cycles: int | None = None) -> None:
    """Refuses a run in whose trace, or in whose first cycles, any flop differs from the gates."""
    if execution.simulator == "builtin":
        return
    netlist, trace = execution.built.netlist, execution.trace
    if cycles is not None:
        trace = trace.until(cycles * netlist.steps_per_cycle)
    overwritten: list[tuple[int, list[int]]] = []
    for draw in execution.draws:
        nets = execution.draw_nets(draw)
        overwritten += (draw.cycle - 1, nets), (draw.cycle, nets)
    compare_with_kernel(netlist, trace, monitor, "try --simulator builtin", overwritten=overwritten)


def left_to_proof(execution: Execution, run: Run, monitor: Monitor) -> Execution:
    """Compares those cycles that a proof cannot. Returns the run with all that `confirm` needs."""
    if execution.simulator == "builtin":
        return execution
    if execution.visits or execution.traps:
        compare_with_gates(execution, monitor)
        return execution
    if cycles := _cycles_with_used_values(execution):
        compare_with_gates(execution, monitor, cycles)
    words = -(-run.ports.outputs[_LAST_READ_OUTPUT].stop // 32)
    trace = replace(execution.trace, read_outputs=tuple(run.ports.output_nets[: 32 * words]))
    digest = _kernel.digest_of_readings(np.asarray(run.log[:, :words], np.uint32))
    return replace(execution, trace=trace, unconfirmed_readings=digest)


def _cycles_with_used_values(execution: Execution) -> int:
    """Returns how many cycles lead up to the last use of a traced value that may be a labelled one.

    At a start, the flops that lose their labels take their traced values. For a call of a source of
    randomness, the bench reads the registers with the arguments.
    """
    uses = [draw.mark_cycle for draw in execution.draws if draw.source.arguments]
    if execution.start is not None:
        uses.append(execution.first_cycle)
    return max(uses, default=-1) + 1


def confirm(execution: ProgramRun, engine: _kernel.Engine, checked: int, monitor: Monitor) -> None:
    """Completes the comparison for a proof of `checked` cycles, unless its engine has done that."""
    if not isinstance(execution, Execution) or execution.unconfirmed_readings in (None, engine.readings):
        return
    played = max(checked, engine.cycle + 1)
    compare_with_gates(execution, monitor, execution.first_cycle + played)


@contextmanager
def blaming_simulator(execution: ProgramRun, monitor: Monitor) -> Iterator[None]:
    """Replaces an error in the block by the simulator's disagreement with the gates, if there is one."""
    try:
        yield
    except CocoError:
        if isinstance(execution, Execution) and execution.unconfirmed_readings is not None:
            compare_with_gates(execution, monitor)
        raise

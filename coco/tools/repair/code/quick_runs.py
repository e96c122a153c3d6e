"""Runs a program for its values and its path alone, which takes no netlist."""

from __future__ import annotations

from functools import cache

from coco.cpu import InstructionModel, Processor, load_processor
from coco.program.model import Program
from coco.simulation.program_run import ExecutionError, ProgramRun
from coco.tools.repair.code.building import Workshop

_STEPS_PER_CYCLE = 4
"""A core may retire several instructions in a cycle, so a model gets this many steps for each."""


def quick_run(
    workshop: Workshop,
    program: Program,
    *,
    to_end: bool = False,
    seed: int = 0,
    one_draw: bool = False,
    max_cycles: int | None = None,
) -> ProgramRun:
    """Runs a program on the model of its architecture, or on the repair's core if the model refuses it.

    A model knows neither the masking extension, nor CSRs and traps. The keywords are those of `Workshop.run`.
    """
    if not isinstance(workshop.core, InstructionModel):
        model = _model_of(workshop.core.architecture)
        most_steps = _STEPS_PER_CYCLE * (max_cycles or workshop.max_cycles)
        try:
            return workshop.run(
                program, on=model, to_end=to_end, seed=seed, one_draw=one_draw, max_cycles=most_steps
            )
        except ExecutionError as error:
            if len(error.execution.stage_pcs) >= most_steps:  # The core would only take longer to fail.
                raise
    return workshop.run(program, to_end=to_end, seed=seed, one_draw=one_draw, max_cycles=max_cycles)


@cache
def _model_of(architecture: str) -> Processor:
    return load_processor(architecture)

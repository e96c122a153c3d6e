"""Implements `coco run`, which runs a program for its results and checks nothing."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from coco.cpu import load_processor
from coco.cpu.model import DEFAULT_RAM
from coco.program.loading.load import load_program
from coco.program.model import BuildOptions
from coco.simulation.program_run import ProgramRun
from coco.simulation.runner import MAX_CYCLES, execute
from coco.simulation.values import recombine, to_hex
from coco.support.monitor import SILENT, Monitor


@dataclass(frozen=True)
class RunResult:
    """A result says what a program computed, and what that cost."""

    outputs: Mapping[str, str]  # each `output` annotation, recombined, in hex
    cycles: int
    instructions: int
    execution: ProgramRun = field(repr=False, compare=False)

    def to_dict(self) -> dict[str, object]:
        return {"outputs": dict(self.outputs), "cycles": self.cycles, "instructions": self.instructions}


def run(
    program: Sequence[str | Path] | str | Path,
    core: str | Path,
    *,
    options: BuildOptions = BuildOptions(),  # noqa: B008 (it is frozen)
    params: Mapping[str, str | int] = {},
    ram: str = DEFAULT_RAM,
    values: Mapping[str, str] = {},
    seed: int = 0,
    simulator: str | None = None,
    stack: int | None = None,
    max_cycles: int = MAX_CYCLES,
    monitor: Monitor = SILENT,
) -> RunResult:
    """Run a program on a core to its ebreak, past any `stop`, and recombine its outputs.

    `values` gives secrets and public values by name, in hex: a number for registers, bytes in address
    order for memory. Outputs are written the same way. The seed draws the values that are not given,
    and all shares and masks.
    """
    description = load_processor(core, params, ram)
    files = [program] if isinstance(program, str | Path) else program
    loaded = load_program(files, options, monitor, description.architecture)
    execution = execute(
        loaded,
        description,
        values=values,
        seed=seed,
        simulator=simulator,
        stack=stack,
        max_cycles=max_cycles,
        monitor=monitor,
    )
    outputs = {}
    for annotation in loaded.annotations:
        if annotation.kind == "output":
            shares = [execution.read(place) for place in annotation.places]
            outputs[annotation.name] = to_hex(annotation, recombine(annotation, shares))
    return RunResult(outputs, execution.cycles, execution.instructions, execution)

"""Leakage assessment of a program on a core, or of a circuit."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from time import monotonic
from typing import Any

from coco.cpu import InstructionModel, load_processor
from coco.cpu.model import DEFAULT_RAM
from coco.cpu.processors import described
from coco.labels.program import require_secret
from coco.netlist.yosys.reading import Paths
from coco.program.loading.load import load_program
from coco.program.model import BuildOptions
from coco.simulation.runner import MAX_CYCLES, execute
from coco.support.errors import CocoError
from coco.support.monitor import SILENT, Monitor
from coco.support.panics import kernel_panics_as_errors
from coco.tools.tvla.inputs import Inputs, circuit_inputs, program_inputs
from coco.tools.tvla.model import TvlaOptions, TvlaResult
from coco.tools.tvla.simulation import Simulation
from coco.verification.explain.overwrites import refuse_overwritten_labels
from coco.verification.flows.circuit import Circuit, circuit_subject
from coco.verification.flows.program import depends_on_labels
from coco.verification.flows.running_program import RunningProgram
from coco.verification.flows.session import report_on
from coco.verification.flows.start import labelled_run
from coco.verification.settings import Settings

_DEFAULTS, _BUILD = TvlaOptions(), BuildOptions()


def assess(
    program: Sequence[str | Path] | str | Path,
    core: str | Path,
    test: TvlaOptions = _DEFAULTS,
    *,
    options: BuildOptions = _BUILD,
    params: Mapping[str, str | int] = {},
    ram: str = DEFAULT_RAM,
    from_cycle: int = 0,
    cycles: int | None = None,
    simulator: str | None = None,
    stack: int | None = None,
    max_cycles: int = MAX_CYCLES,
    monitor: Monitor = SILENT,
) -> TvlaResult:
    """Simulates a program's power on a core, and tests a fixed input against random ones.

    `from_cycle` and `cycles` choose the cycles to test. The other arguments are those of `verify`.
    """
    processor = load_processor(core, params, ram)
    if isinstance(processor, InstructionModel) and test.delays is not None:
        raise CocoError(f"--delays needs gates, and {processor.name} is an instruction-level model")
    files = [program] if isinstance(program, str | Path) else program
    loaded = load_program(files, options, monitor, processor.architecture)
    require_secret(loaded)
    for declassification in loaded.declassifications:
        cause = (
            "a test of fixed against random secrets would flag a declassified value; put a stop in its place"
        )
        raise CocoError(cause, declassification.value.file, declassification.value.line)
    execution = execute(
        loaded,
        processor,
        simulator=simulator,
        stack=stack,
        max_cycles=max_cycles,
        until_stop=True,
        monitor=monitor,
    )
    subject = labelled_run(execution, monitor)
    if depends_on_labels(subject, monitor, subject.cycles):
        raise CocoError("the control flow depends on a labelled value; `coco verify` says where", loaded.name)
    refuse_overwritten_labels(subject.execution)
    window = range(from_cycle, subject.cycles if cycles is None else from_cycle + cycles)
    if not 0 <= window.start < window.stop <= subject.cycles:
        raise CocoError(f"the run has only the cycles 0 to {subject.cycles - 1}", loaded.name)
    description = {"program": list(loaded.files), **described(processor)}
    inputs = program_inputs(subject, test.values)
    return _assess(inputs, test, window, description, _source_lines(subject, window), monitor)


def assess_circuit(
    design: Paths, test: TvlaOptions = _DEFAULTS, *, monitor: Monitor = SILENT, **circuit: Any
) -> TvlaResult:
    """Simulates a circuit's power, and tests a fixed input against random ones.

    The keywords are those of `verify_circuit` from `labels` to `cycles`.
    """
    named = Circuit(design=design, **circuit)
    subject, description = circuit_subject(named, monitor), named.description()
    inputs = circuit_inputs(subject, test.values)
    return _assess(inputs, test, range(subject.cycles), description, [""] * subject.cycles, monitor)


def _assess(
    inputs: Inputs,
    test: TvlaOptions,
    window: range,
    description: dict[str, Any],
    source: list[str],
    monitor: Monitor,
) -> TvlaResult:
    """Runs the t-tests, and then the verifier, whose findings the result shows beside them."""
    settings = _matching_settings(test)
    started = monotonic()
    simulation = Simulation(inputs, test, window)
    with kernel_panics_as_errors():
        tested = simulation.test(monitor)
    seconds = monotonic() - started
    return TvlaResult(
        options=test,
        channels=simulation.channels,
        first_cycle=window.start,
        t=tested.t,
        t_bivariate=tested.t_bivariate,
        source=tuple(source),
        report=report_on(inputs.subject, settings, monitor, description),
        seconds=seconds,
        traces=tested.traces,
        classes=tested.classes,
    )


def _matching_settings(test: TvlaOptions) -> Settings:
    """Returns the verifier's order and leakage model that cover what these t-tests can see."""
    if test.power == "weight":
        model = "value"
    elif test.delays is None:
        model = "transition"
    else:
        model = "glitch+transition"
    order = max(test.order, 2) if test.bivariate else test.order
    return Settings(order, model, jobs=test.jobs, timeout=test.timeout)


def _source_lines(subject: RunningProgram, window: range) -> list[str]:
    """Returns the instruction in the first stage in each cycle, or "" where that stage is empty."""
    code, stages = subject.pipeline(window)
    texts = [f"{Path(line.file).name}:{line.line}  {line.text}" if line.file else line.text for line in code]
    return [texts[index] if index >= 0 else "" for index in stages[0].code]

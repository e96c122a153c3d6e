"""Leakage assessment of a program on a core, or of a circuit."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from time import monotonic
from typing import Any

from coco.cpu import load_core
from coco.labels.program import program_labels, require_secret
from coco.netlist.yosys.reading import Paths
from coco.program.loading.load import load_program
from coco.program.model import BuildOptions
from coco.simulation.runner import MAX_CYCLES, execute
from coco.support.errors import CocoError
from coco.support.monitor import SILENT, Monitor
from coco.tools.tvla.inputs import Inputs, circuit_inputs, program_inputs
from coco.tools.tvla.model import TvlaOptions, TvlaResult
from coco.tools.tvla.simulation import Simulation
from coco.verification.explain.overwrites import refuse_overwritten_labels
from coco.verification.flows.circuit import circuit_description, circuit_subject
from coco.verification.flows.on_core import ProgramOnCore
from coco.verification.flows.program import depends_on_labels
from coco.verification.flows.session import report_on
from coco.verification.settings import Settings

_DEFAULTS, _BUILD = TvlaOptions(), BuildOptions()


def assess(
    program: Sequence[str | Path] | str | Path,
    core: str | Path,
    test: TvlaOptions = _DEFAULTS,
    *,
    options: BuildOptions = _BUILD,
    params: Mapping[str, str | int] = {},
    from_cycle: int = 0,
    cycles: int | None = None,
    simulator: str | None = None,
    stack: int | None = None,
    max_cycles: int = MAX_CYCLES,
    monitor: Monitor = SILENT,
) -> TvlaResult:
    """Simulate a program's power on a core, and test a fixed input against random ones.

    `from_cycle` and `cycles` choose the cycles to test. The other arguments are those of `verify`.
    """
    processor = load_core(core, params)
    loaded = load_program([program] if isinstance(program, str | Path) else program, options, monitor)
    require_secret(loaded)
    limits: dict[str, Any] = {"simulator": simulator, "stack": stack, "max_cycles": max_cycles}
    execution = execute(loaded, processor, until_stop=True, monitor=monitor, **limits)
    subject = ProgramOnCore(execution, program_labels(execution))
    if depends_on_labels(subject, monitor, subject.cycles):
        raise CocoError("the control flow depends on a labelled value; `coco verify` says where", loaded.name)
    refuse_overwritten_labels(subject.execution)
    window = range(from_cycle, subject.cycles if cycles is None else from_cycle + cycles)
    if not 0 <= window.start < window.stop <= subject.cycles:
        raise CocoError(f"the run has only the cycles 0 to {subject.cycles - 1}", loaded.name)
    description = {"program": list(loaded.files), "core": processor.name, "params": dict(processor.params)}
    return _assess(
        program_inputs(subject, test.values), test, window, description, _lines(subject, window), monitor
    )


def assess_circuit(
    design: Paths, test: TvlaOptions = _DEFAULTS, *, monitor: Monitor = SILENT, **circuit: Any
) -> TvlaResult:
    """Likewise for a circuit. The keywords are those of `verify_circuit` from `labels` to `cycles`."""
    subject = circuit_subject(design, monitor=monitor, **circuit)
    description = circuit_description(design, *map(circuit.get, ("trace", "stimulus", "testbench")))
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
    model = (
        "value" if test.power == "weight" else "transition" if test.delays is None else "glitch+transition"
    )
    settings = Settings(max(test.order, 2 * test.bivariate), model, jobs=test.jobs, timeout=test.timeout)
    started = monotonic()
    simulation = Simulation(inputs, test, window)
    t, pairs, traces, classes = simulation.test(monitor)
    seconds = monotonic() - started
    report = report_on(inputs.subject, settings, monitor, description)
    return TvlaResult(
        test, simulation.channels, window.start, t, pairs, tuple(source), report, seconds, traces, classes
    )


def _lines(subject: ProgramOnCore, window: range) -> list[str]:
    code, stages = subject.pipeline(window)
    lines = [f"{Path(it.file).name}:{it.line}  {it.text}" if it.file else it.text for it in code]
    return [lines[index] if index >= 0 else "" for index in stages[0].code]

"""Verifying a program on a core."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from coco.core import load_core
from coco.core.standing import self_test_notes
from coco.errors import CocoError
from coco.labels.program import require_secret
from coco.monitor import SILENT, Monitor
from coco.program import load_program
from coco.program.model import BuildOptions, Program
from coco.reads import note_read, recording_reads
from coco.report.model import Report
from coco.trace.execution import Execution, ExecutionError
from coco.trace.faults import explained_faults
from coco.trace.runner import MAX_CYCLES, execute
from coco.verification.engine import start_engine
from coco.verification.on_core import ProgramOnCore
from coco.verification.session import conduct, with_inputs
from coco.verification.settings import DEFAULT_MODEL, DEFAULT_PROBING, Settings
from coco.verification.subject import Subject
from coco.waivers import apply_waivers, read_waivers

CONTROL_CYCLES = 50_000
"""How far into a failed run coco looks for a branch on a share that explains the failure."""


def verify(
    program: Sequence[str | Path] | str | Path | Program,
    core: str | Path,
    *,
    options: BuildOptions = BuildOptions(),  # noqa: B008 (it is frozen)
    params: Mapping[str, str | int] = {},
    order: int = 1,
    model: str = DEFAULT_MODEL,
    probing: str = DEFAULT_PROBING,
    solver: str = "ladder",
    simulator: str | None = None,
    stack: int | None = None,
    max_cycles: int = MAX_CYCLES,
    jobs: int | None = None,
    timeout: float | None = None,
    memory: int | None = None,
    exhaustive: bool = False,
    waivers: str | Path | None = None,
    monitor: Monitor = SILENT,
) -> Report:
    """Verify a program, given as source files, a linked ELF or what `load_program` made of them, on a core.

    Input that allows no verdict raises `CocoError`. Running out of `timeout` seconds or `memory` MiB, or a
    KeyboardInterrupt, returns a report of what was checked, which is never secure.
    """
    settings = Settings(order, model, solver, jobs, timeout, memory, exhaustive, probing)
    given = program.files if isinstance(program, Program) else program
    files = [given] if isinstance(given, str | Path) else list(given)
    with recording_reads() as reads:
        patterns = read_waivers(waivers)
        processor = load_core(core, params)
    description: dict[str, Any] = {
        "program": [str(file) for file in files],
        "core": processor.name,
        "params": dict(processor.params),
    }
    recorded_options = description | _build_options(options) | {"stack": stack, "max_cycles": max_cycles}

    def prepare(monitor: Monitor) -> Subject:
        loaded = program if isinstance(program, Program) else load_program(files, options, monitor)
        for path, sha256 in loaded.inputs.items():
            note_read(path, sha256)
        require_secret(loaded)
        try:
            execution = execute(
                loaded,
                processor,
                simulator=simulator,
                stack=stack,
                max_cycles=max_cycles,
                until_stop=True,
                monitor=monitor,
            )
        except ExecutionError as error:
            execution = error.execution
            if execution.cycles < 1 or not depends_on_labels(ProgramOnCore(execution), monitor):
                raise
        else:
            _require_instruction(execution)
        description.update(simulator=execution.simulator, instructions=execution.instructions)
        recorded_options.update(simulator=execution.simulator)
        return ProgramOnCore(execution)

    def caveats(_: Subject, monitor: Monitor) -> list[str]:
        return self_test_notes(processor, monitor)

    with recording_reads() as later_reads:
        report = conduct(prepare, description, settings, monitor, recorded_options, caveats)
    return apply_waivers(with_inputs(report, later_reads | reads), patterns)


def _build_options(options: BuildOptions) -> dict[str, Any]:
    """As the provenance lists them. A macro without a value is 1, as for the compiler."""
    return {
        "include_dirs": [str(folder) for folder in options.include_dirs],
        "defines": [define if "=" in define else f"{define}=1" for define in options.defines],
        "cflags": list(options.cflags),
        "labels": options.labels and str(options.labels),
        "entry": options.entry,
        "args": dict(options.args),
    }


def _require_instruction(execution: Execution) -> None:
    """Refuse a run of which `secure` would say nothing."""
    if execution.instructions:
        return
    if stop := execution.stop:
        raise CocoError(
            "no instruction runs before this stop, so there is nothing to check", stop.file, stop.line
        )
    first = execution.program.instruction_at(execution.program.entry)
    cause = "no instruction runs before this ebreak, so there is nothing to check"
    raise CocoError(cause, first.file or execution.program.name, first.line)


def depends_on_labels(subject: Subject, monitor: Monitor, most_cycles: int = CONTROL_CYCLES) -> bool:
    """Whether a label reaches a control output. A run that failed after that may have failed by chance."""
    engine, last = (
        start_engine(subject, Settings(model="value", jobs=1)),
        min(subject.cycles, most_cycles) - 1,
    )
    with explained_faults(subject.netlist):
        while not engine.finished and engine.cycle < last:
            monitor.tick("Looking for a branch on a share", max(engine.cycle, 0), last)
            engine.play_batch(min(last, engine.cycle + 1024))
    return engine.tainted is not None

"""Verifies a program on a core: build, simulate, label, propagate, solve, explain."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from coco.cpu import Core, InstructionModel, Processor, load_processor
from coco.cpu.model import DEFAULT_RAM
from coco.cpu.processors import described
from coco.cpu.standing import self_test_notes
from coco.labels.program import require_secret
from coco.program.loading.load import load_program
from coco.program.model import BuildOptions, Program
from coco.report.model import Report
from coco.report.waivers import apply_waivers, read_waivers
from coco.simulation.agreement import blaming_simulator, confirm
from coco.simulation.program_run import ExecutionError, ProgramRun
from coco.simulation.runner import MAX_CYCLES, execute
from coco.support.errors import CocoError
from coco.support.monitor import SILENT, Monitor
from coco.support.reads import note_read, recording_reads
from coco.trace.faults import explained_faults
from coco.verification.checkpoint_file import CheckpointFile
from coco.verification.engine import start_engine
from coco.verification.flows.diagnosis import diagnose
from coco.verification.flows.identity import identity_of
from coco.verification.flows.session import Session
from coco.verification.flows.start import labelled_run, subject_of
from coco.verification.methods.checker import Checker
from coco.verification.settings import DEFAULT_MODEL, DEFAULT_PROBING, Settings
from coco.verification.subject import Subject

ProgramSource = Sequence[str | Path] | str | Path | Program

CONTROL_CYCLES = 50_000
"""How far into a failed run coco looks for a branch on a share that explains the failure."""


class Setup(NamedTuple):
    """A setup says how a program is run."""

    simulator: str | None = None
    stack: int | None = None
    max_cycles: int = MAX_CYCLES


def verify(
    program: ProgramSource,
    core: str | Path,
    *,
    options: BuildOptions = BuildOptions(),  # noqa: B008 (it is frozen)
    params: Mapping[str, str | int] = {},
    ram: str = DEFAULT_RAM,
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
    checkpoint: str | Path | None = None,
    monitor: Monitor = SILENT,
) -> Report:
    """Verify a program, given as source files, a linked ELF or what `load_program` made of them, on a core.

    With `ram="macro"`, data memory is an array without gates, which can be far larger.

    Input that allows no verdict raises `CocoError`. Running out of `timeout` seconds or `memory` MiB, or a
    KeyboardInterrupt, returns a report of what was checked, which is never secure. With a `checkpoint`, the
    proof so far is saved in that file, and the same call goes on from there.
    """
    settings = Settings(order, model, solver, jobs, timeout, memory, exhaustive, probing)
    if checkpoint is not None and not settings.may_forget:
        raise CocoError("--checkpoint needs order 1, time-constrained probes and --solver ladder")
    with recording_reads() as reads:
        patterns = read_waivers(waivers)
        processor = load_processor(core, params, ram)
        if isinstance(processor, InstructionModel) and probing != DEFAULT_PROBING:
            raise CocoError(
                f"--probing {probing} needs a netlist, and {processor.name} is an instruction-level model"
            )
        setup = Setup(simulator, stack, max_cycles)
        session = verify_on(processor, program, options, settings, setup, monitor, checkpoint=checkpoint)
    return apply_waivers(session.finish(reads), patterns)


def verify_on(
    processor: Processor,
    program: ProgramSource,
    options: BuildOptions,
    settings: Settings,
    setup: Setup,
    monitor: Monitor,
    checker_type: type[Checker] = Checker,
    checkpoint: str | Path | None = None,
) -> Session:
    """Takes a program through all the steps, and returns the session with its report."""
    description = _description(program, processor)
    limits: dict[str, Any] = {"ram": processor.ram} if isinstance(processor, Core) else {}
    limits |= {"stack": setup.stack, "max_cycles": setup.max_cycles}
    session = Session(settings, monitor, description, description | _build_options(options) | limits)
    with session.within_budget():
        loaded = _build(program, options, processor, session.budget)
        if checkpoint is not None and loaded.declassifications:
            raise CocoError("--checkpoint cannot save a run with `declassify`, which keeps its whole history")
        simulate = partial(_simulate, processor, setup.simulator, setup.stack)
        execution = simulate(loaded, setup.max_cycles, session.budget)
        session.description.update(simulator=execution.simulator, instructions=execution.instructions)
        session.options.update(simulator=execution.simulator)
        with blaming_simulator(execution, session.budget):
            subject = labelled_run(execution, session.budget)
            with session.checking(subject, checker_type) as checker:
                if checkpoint is not None:
                    identity = identity_of(execution, subject, session.options | settings.question)
                    checker.resume(CheckpointFile(Path(checkpoint), identity))
                for batch in checker.batches():
                    checker.propagate(batch)
                    checker.solve()
                    checker.explain()
                checker.conclude()
        if not session.was_stopped:
            confirm(execution, checker.engine, checker.checked, session.budget)
            if checker.checkpoints:
                checker.checkpoints.discard()
        if session.is_secure and isinstance(processor, Core):
            session.add_notes(self_test_notes(processor, session.budget))
        diagnose(session, execution, None if isinstance(program, Program) else options, simulate)
    return session


def _files_of(program: ProgramSource) -> list[str | Path]:
    if isinstance(program, Program):
        return list(program.files)
    if isinstance(program, str | Path):
        return [program]
    return list(program)


def _description(program: ProgramSource, processor: Processor) -> dict[str, Any]:
    return {"program": [str(file) for file in _files_of(program)], **described(processor)}


def _build(program: ProgramSource, options: BuildOptions, processor: Processor, monitor: Monitor) -> Program:
    """Assembles or compiles the program, unless that is done. It must label a secret."""
    if not isinstance(program, Program):
        program = load_program(_files_of(program), options, monitor, processor.architecture)
    for path, sha256 in program.inputs.items():
        note_read(path, sha256)
    require_secret(program)
    return program


def _simulate(
    processor: Processor,
    simulator: str | None,
    stack: int | None,
    program: Program,
    max_cycles: int,
    monitor: Monitor,
) -> ProgramRun:
    """Runs the program up to its stop. A run that fails after a branch on a share is kept, to report it."""
    try:
        execution = execute(
            program,
            processor,
            simulator=simulator,
            stack=stack,
            max_cycles=max_cycles,
            until_stop=True,
            for_proof=True,
            monitor=monitor,
        )
    except ExecutionError as error:
        failed = error.execution
        is_comparable = failed.cycles > 0 and not program.starts and not program.declassifications
        if is_comparable and depends_on_labels(subject_of(failed), monitor):
            return failed
        raise
    _require_instruction(execution)
    return execution


def _build_options(options: BuildOptions) -> dict[str, Any]:
    """Returns the options as the provenance lists them. A macro without a value is 1, as in C."""
    return {
        "include_dirs": [str(folder) for folder in options.include_dirs],
        "defines": [define if "=" in define else f"{define}=1" for define in options.defines],
        "cflags": list(options.cflags),
        "as_written": options.as_written,
        "labels": options.labels and str(options.labels),
        "entry": options.entry,
        "args": dict(options.args),
    }


def _require_instruction(execution: ProgramRun) -> None:
    """Refuses a run of which `secure` would say nothing."""
    if execution.instructions:
        return
    if stop := execution.stop:
        raise CocoError(
            "no instruction runs before this stop, so there is nothing to check", stop.file, stop.line
        )
    first = execution.program.instruction_at(execution.program.entry)
    halt = execution.program.instruction_set.halt_mnemonic
    cause = f"no instruction runs before this {halt}, so there is nothing to check"
    raise CocoError(cause, first.file or execution.program.name, first.line)


def depends_on_labels(subject: Subject, monitor: Monitor, most_cycles: int = CONTROL_CYCLES) -> bool:
    """Returns whether a label reaches a control output. After that, a run may fail by chance."""
    engine = start_engine(subject, Settings(model="value", jobs=1))
    last = min(subject.cycles, most_cycles) - 1
    with explained_faults(subject.netlist):
        while not engine.finished and engine.cycle < last:
            monitor.tick("Looking for a branch on a share", max(engine.cycle, 0), last)
            engine.scout(min(last, engine.cycle + 1024))
    return engine.tainted is not None

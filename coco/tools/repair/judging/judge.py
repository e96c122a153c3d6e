"""Has the verifier check a draft: whole, in part, or as the proof of the repair."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from coco.cpu import Core, Processor
from coco.program.loading.load import load_program
from coco.program.model import Program
from coco.program.source_files import write_text
from coco.report.model import Report
from coco.simulation.program_run import ExecutionError, ProgramRun
from coco.support.errors import CocoError
from coco.support.monitor import Stopped
from coco.support.reads import recording_reads
from coco.tools.repair.code.building import Unbuildable, Workshop
from coco.tools.repair.judging.scouting import Doubter, Doubts, Scout, Undecided, Witnesser
from coco.tools.repair.listing.line import Line, printed
from coco.trace.faults import explained_faults
from coco.verification.flows.program import Setup, verify_on
from coco.verification.flows.start import labelled_run
from coco.verification.methods.checker import Checker, check
from coco.verification.methods.decision import is_proved
from coco.verification.settings import Settings

SHORT_RUN = 400
"""Cycles. A longer run is checked by a scout."""


class Proof(NamedTuple):
    text: str  # the assembly
    program: Program
    report: Report  # which says `secure`


class Judge:
    """A judge counts its `trials`. Once it `is_patient`, it gives long runs the whole ladder too.

    The `remarks` stand at the head of the text that it proves.
    """

    def __init__(
        self, workshop: Workshop, settings: Settings, simulator: str | None, remarks: Sequence[str]
    ) -> None:
        self._workshop, self._simulator, self._remarks = workshop, simulator, remarks
        self.settings = replace(
            settings, timeout=None
        )  # The workshop's monitor has the whole repair's limit.
        self.is_patient = False
        self.trials = 0

    def doubts(self, program: Program, window: range | None = None) -> Doubts | None:
        """Returns the doubts about a run, or about a window of its cycles."""
        execution = self._run(program, window.stop if window else None)
        checker = self._checker(self._checker_type(execution.cycles), execution, self.settings)
        if window and isinstance(checker, Scout) and self.settings.may_forget:
            with explained_faults(checker.subject.netlist):
                checker.history.pass_over(window.start)  # The check is then no proof of those.
        try:
            self._checked(checker)
        except Doubts as doubts:
            return doubts
        except Undecided:  # There is nothing to mend, and the proof will decide.
            pass
        return None

    def report(self, program: Program, cycles: int, model: str | None = None) -> Report:
        """Returns what the verifier confirms of a run's first cycles, in the repair's model or in another."""
        execution = self._run(program, cycles)
        settings = replace(self.settings, model=model or self.settings.model)
        return self._checked(
            self._checker(Witnesser if execution.cycles > SHORT_RUN else Checker, execution, settings)
        )

    def proved_cycles(self, lines: Sequence[Line], most_cycles: int) -> int | None:
        """Returns how long a listing runs, if that is no longer than `most_cycles` and the run is secure."""
        self.trials += 1
        workshop = self._workshop
        try:
            execution = workshop.run(workshop.build(lines).program)
        except (ExecutionError, Unbuildable):  # A wider encoding may put some label out of reach.
            return None
        if execution.cycles > most_cycles:
            return None
        subject = labelled_run(execution, workshop.monitor)
        return execution.cycles if is_proved(subject, self.settings, workshop.monitor) else None

    def proof(self, lines: Sequence[Line], cycles: int) -> Proof:
        """Verifies the text that the user will get, as `coco verify` does, or raises `Doubts`."""
        self.trials += 1
        workshop = self._workshop
        question = f"at order {self.settings.order}, in the {self.settings.model} model"
        remarks = (f"Repaired for {_title(workshop.core)} {question}.", *self._remarks)
        rows = (row for row, _ in printed(lines, workshop.numbered, workshop.comment_mark))
        text = "".join(f"{row}\n" for row in (*(f"// {remark}" for remark in remarks), *rows))
        path = workshop.folder / "repaired.S"
        write_text(path, text)
        program = load_program([path], workshop.options, workshop.monitor, workshop.core.architecture)
        if program.sections != workshop.build(lines).program.sections:  # It may be saved as a .s file too.
            raise CocoError("a macro of --cflags changes the repaired text; define it with -D instead")
        try:
            report = self._verified(program, self._checker_type(cycles))
        except Undecided:
            report = self._verified(program, Doubter)
        if report.verdict != "secure":
            raise Stopped(_reason_of(report))
        return Proof(text, program, report)

    def _verified(self, program: Program, checker_type: type[Checker]) -> Report:
        workshop = self._workshop
        setup = Setup(self._simulator, workshop.stack, workshop.max_cycles)
        with recording_reads() as reads:
            session = verify_on(
                workshop.core, program, workshop.options, self.settings, setup, workshop.monitor, checker_type
            )
        return session.finish(reads)

    def _checker_type(self, cycles: int) -> type[Checker]:
        return Doubter if self.is_patient or cycles <= SHORT_RUN else Scout

    def _checker(self, checker_type: type[Checker], execution: ProgramRun, settings: Settings) -> Checker:
        self.trials += 1
        monitor = self._workshop.monitor
        return checker_type(labelled_run(execution, monitor), settings, monitor)

    def _checked(self, checker: Checker) -> Report:
        """A checker takes a limit or Ctrl-C for the end of its run, but those must end the whole repair."""
        settings = checker.settings
        report = check(checker, Report(settings.order, settings.model, settings.solver, {}, {}))
        if checker.was_stopped:
            raise Stopped(checker.stop_reason)
        return report

    def _run(self, program: Program, cycles: int | None) -> ProgramRun:
        """Returns a run's first cycles, or all where a `start` or a `declassify` needs them all."""
        if (
            cycles is None
            or cycles >= self._workshop.max_cycles
            or program.starts
            or program.declassifications
        ):
            return self._workshop.run(program)
        try:
            return self._workshop.run(program, max_cycles=cycles)
        except ExecutionError as error:
            if len(error.execution.stage_pcs) < cycles:
                raise
            return error.execution


def _reason_of(report: Report) -> str:
    return (report.incomplete or "the repair is not proved").partition("; ")[0]


def _title(processor: Processor) -> str:
    if not isinstance(processor, Core):
        return f"{processor.name} (instruction-level, no netlist checked)"
    return f"{processor.name} with --ram macro" if processor.has_macro else processor.name

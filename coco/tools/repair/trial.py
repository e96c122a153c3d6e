"""Builds a draft, runs it on the core, and asks the verifier about it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from coco.cpu import BuiltCore, Processor
from coco.program.loading.load import load_program
from coco.program.model import BuildOptions, Program
from coco.program.source_files import write_text
from coco.program.targets import target_of
from coco.report.model import Report
from coco.simulation.program_run import ExecutionError, ProgramRun
from coco.simulation.runner import execute
from coco.support.errors import CocoError
from coco.support.monitor import Monitor
from coco.tools.repair.draft import Draft
from coco.tools.repair.listing import Line, printed
from coco.verification.flows.start import subject_of
from coco.verification.methods.checker import Checker, check
from coco.verification.methods.decision import HastyChecker, is_proved
from coco.verification.settings import Settings

LONG_RUN = 2000
"""Cycles. The search on a longer run sees only its beginning at first."""
_DRAFT = "draft.s"


class Unbuildable(CocoError):
    """A draft does not build. `failed` is the line at which the assembler or the linker complained."""

    def __init__(self, cause: str, failed: Line | None) -> None:
        super().__init__(cause, failed.origin if failed and failed.origin else None)
        self.failed = failed


class Built(NamedTuple):
    program: Program
    rows: list[Line]  # for each line of its text

    def line_at(self, pc: int) -> Line | None:
        number = self.program.instruction_at(pc).line
        return self.rows[number - 1] if number and number <= len(self.rows) else None


@dataclass
class Trials:
    core: Processor
    options: BuildOptions
    settings: Settings
    folder: Path
    numbered: bool
    stack: int | None
    max_cycles: int
    monitor: Monitor
    stage: str = "Repairing"
    count: int = 0
    horizon: int | None = None  # if set, the verifier sees only this many cycles
    _cores: dict[int, BuiltCore] = field(default_factory=dict)
    _latest_rows: list[Line] = field(default_factory=list)

    @property
    def comment_mark(self) -> str:
        return target_of(self.core.architecture).comment_mark

    def build(self, draft: Draft) -> Built:
        rows, path = list(printed(draft.listed(), self.numbered, self.comment_mark)), self.folder / _DRAFT
        write_text(path, "".join(f"{text}\n" for text, _ in rows))
        self._latest_rows = [line for _, line in rows]
        try:
            program = load_program([path], self.options, _Quiet(self), self.core.architecture)
        except CocoError as error:
            place = re.match(rf"{re.escape(str(path))}(?::(\d+))?: (.*)", str(error), re.DOTALL)
            failed = rows[int(place[1]) - 1][1] if place and place[1] else None
            cause = f"the program cannot be rewritten as one file: {place[2] if place else error}"
            raise Unbuildable(cause, failed) from error
        return Built(program, self._latest_rows)

    def in_user_terms(self, message: str) -> str:
        """Returns a message on the latest draft with the user's lines in place of the draft's."""

        def origin(place: re.Match[str]) -> str:
            line = self._latest_rows[int(place[1]) - 1] if place[1] else None
            return line.origin if line and line.origin else "the repair"

        return re.sub(rf"{re.escape(str(self.folder / _DRAFT))}(?::(\d+))?", origin, message)

    def run(
        self, program: Program, to_end: bool = False, seed: int = 0, one_draw: bool = False
    ) -> ProgramRun:
        return execute(
            program,
            self.core,
            seed=seed,
            simulator="builtin",
            stack=self.stack,
            max_cycles=self.max_cycles,
            until_stop=not to_end,
            one_draw=one_draw,
            built_cores=self._cores,
            monitor=_Quiet(self),
        )

    def watched(self, program: Program) -> ProgramRun:
        """The part of the run that is verified."""
        if self.horizon is None:
            return self.run(program)
        try:
            return replace(self, max_cycles=self.horizon).run(program)
        except ExecutionError as error:
            if len(error.execution.stage_pcs) < self.horizon:
                raise
            return error.execution

    def report(
        self, execution: ProgramRun, settings: Settings | None = None, checker: type[Checker] | None = None
    ) -> Report:
        self.count += 1
        settings = settings or self.settings
        if checker is None:
            checker = HastyChecker if execution.cycles > LONG_RUN else Checker
        blank = Report(settings.order, settings.model, settings.solver, {}, {})
        subject = subject_of(execution)
        return check(checker(subject, settings, _Quiet(self)), blank)

    def proved_cycles(self, draft: Draft) -> int | None:
        """How long a draft runs, if it is secure."""
        self.count += 1
        try:
            execution = self.watched(self.build(draft).program)
        except ExecutionError:
            return None
        subject = subject_of(execution)
        return execution.cycles if is_proved(subject, self.settings, _Quiet(self)) else None


class _Quiet(Monitor):
    """Shows the search in place of each trial's stages."""

    def __init__(self, trials: Trials) -> None:
        self._trials = trials

    def tick(self, stage: str, done: int = 0, total: int | None = None) -> None:
        self._trials.monitor.tick(self._trials.stage, self._trials.count)

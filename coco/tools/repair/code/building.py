"""Builds a listing into a program, and runs that."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from coco.cpu import BuiltCore, Processor
from coco.program.loading.load import load_program
from coco.program.model import BuildOptions, Program
from coco.program.source_files import write_text
from coco.program.targets import target_of
from coco.simulation.program_run import ProgramRun
from coco.simulation.runner import execute
from coco.support.errors import CocoError
from coco.support.monitor import Monitor
from coco.tools.repair.listing.line import Line, printed

_DRAFT = "draft.s"


class Unbuildable(CocoError):
    """A listing does not build. `failed` is the line at which the assembler or the linker complained."""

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
class Workshop:
    """A workshop has all that it takes to build the drafts of one repair, and to run them."""

    core: Processor
    options: BuildOptions  # those that an expanded listing still needs
    folder: Path
    numbered: bool  # whether RV32's registers are written by their numbers
    stack: int | None
    max_cycles: int
    monitor: Monitor
    _built_cores: dict[int, BuiltCore] = field(default_factory=dict)
    _latest_rows: list[Line] = field(default_factory=list)

    @property
    def comment_mark(self) -> str:
        return target_of(self.core.architecture).comment_mark

    def build(self, lines: Iterable[Line]) -> Built:
        rows = list(printed(lines, self.numbered, self.comment_mark))
        path = self.folder / _DRAFT
        write_text(path, "".join(f"{text}\n" for text, _ in rows))
        self._latest_rows = [line for _, line in rows]
        try:
            program = load_program([path], self.options, self.monitor, self.core.architecture)
        except CocoError as error:
            place = re.match(rf"{re.escape(str(path))}(?::(\d+))?: (.*)", str(error), re.DOTALL)
            failed = self._latest_rows[int(place[1]) - 1] if place and place[1] else None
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
        self,
        program: Program,
        *,
        on: Processor | None = None,
        to_end: bool = False,
        seed: int = 0,
        one_draw: bool = False,
        max_cycles: int | None = None,
    ) -> ProgramRun:
        """Runs a program up to its stop or `to_end`, on the core of the repair or `on` another."""
        return execute(
            program,
            on or self.core,
            seed=seed,
            simulator="builtin",
            stack=self.stack,
            max_cycles=max_cycles or self.max_cycles,
            until_stop=not to_end,
            one_draw=one_draw,
            built_cores=self._built_cores,
            monitor=self.monitor,
        )

"""Holds the drafts of a repair against the user's program."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from coco.program.model import Program
from coco.tools.repair.code.entries import Entry, lines_of
from coco.tools.repair.code.layout import Layout
from coco.tools.repair.code.quick_runs import quick_run
from coco.tools.repair.comparison.equivalence import RUNS, difference
from coco.tools.repair.moves.editing import Editor

RUNS_FOR_MOVED_DATA = 2


@dataclass(frozen=True)
class Comparer:
    original: Program
    editor: Editor

    def difference(self, entries: Sequence[Entry], built: Program, runs: int = RUNS) -> str | None:
        """Returns what the entries, which are `built`, compute differently from the original."""
        plain, final = lines_of(self.editor.plain.entries), self.editor.boundary.final
        return difference(self.original, plain, lines_of(entries), built, final, self.editor.workshop, runs)

    def may_move(self, layout: Layout, entries: Sequence[Entry]) -> bool:
        """Says whether the entries move some of a layout's data, and the program does not rely on its place.

        Only runs can tell that, so they must reach every load and store.
        """
        plain = self.editor.plain
        reached = set(quick_run(self.editor.workshop, plain.program, to_end=True).distinct_pcs)
        if any(instruction.access and instruction.pc not in reached for instruction in plain.instructions()):
            return False
        moved = self.editor.laid_out(entries).program
        if moved.sections == layout.program.sections:
            return False
        return self.difference(entries, moved, RUNS_FOR_MOVED_DATA) is None

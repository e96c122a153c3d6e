"""The steps of a plan: learn from a run, schedule, learn again, and pad."""

from __future__ import annotations

from dataclasses import dataclass

from coco.tools.repair.code.blocks import blocks_of
from coco.tools.repair.code.layout import Layout
from coco.tools.repair.learning.sampling import Path
from coco.tools.repair.moves.changes import with_changes
from coco.tools.repair.moves.editing import Editor
from coco.tools.repair.planning.arranging import Arranger
from coco.tools.repair.planning.padding import Padder
from coco.tools.repair.planning.rules import Rules

MOST_ROUNDS_ON_A_MODEL = 4
"""There, a remedy may be several instructions, which can need remedies of their own."""


@dataclass(frozen=True)
class Planner:
    editor: Editor
    rules: Rules
    order: int
    is_fenced: bool  # whether a flush of a buffer stands between two fences

    def arranged(self, layout: Layout) -> Layout:
        """Returns the layout with its blocks scheduled, and their registers chosen anew."""
        workshop, blocks = self.editor.workshop, list(blocks_of(layout))
        samples = Path(layout, workshop).samples(blocks, self.rules.depth, self.order)
        arranger = Arranger(layout, self.rules, self.editor.remedies.moves, self.is_fenced)
        entries = arranger.arranged(blocks, samples, workshop.monitor)
        return layout if entries == layout.entries else self.editor.laid_out(entries)

    def padded(self, layout: Layout) -> Layout:
        """Returns the layout with the clears, flushes and nops that it needs in its present order."""
        workshop = self.editor.workshop
        for _ in range(MOST_ROUNDS_ON_A_MODEL if self.rules.storages else 1):
            path = Path(layout, workshop)
            samples = path.samples(list(blocks_of(layout)), self.rules.depth, self.order)
            padder = Padder(layout, self.rules, self.editor.remedies, self.is_fenced)
            changes = padder.changes(samples, path.indices(), workshop.monitor)
            if not changes:
                break
            layout = self.editor.laid_out(with_changes(layout.entries, changes))
        return layout

"""A quick check for a search that treats a doubt as it does a leak, and so has no use for a dear witness."""

from __future__ import annotations

from coco.solver.judgement import Judgement
from coco.support.monitor import Monitor
from coco.verification.methods.checker import Checker
from coco.verification.settings import Settings
from coco.verification.subject import Subject

MOST_NODES = 300
"""A larger problem gets only the cuts, which can prove and never confirm."""
STRETCH = 48
"""How many steps the check goes on behind its first unproven view. Later views get ever dearer."""


class Scout(Checker):
    """This checker gives up early on each view, and ends soon after the first that it cannot decide."""

    def __init__(self, subject: Subject, settings: Settings, monitor: Monitor) -> None:
        super().__init__(subject, settings, monitor)
        self.ladder.most_nodes = MOST_NODES
        self._last_cycle: int | None = None

    def record(self, view: int, judgement: Judgement) -> None:
        super().record(view, judgement)
        if judgement.status == "unproven" and self._last_cycle is None:
            self._last_cycle = self.engine.first_cycle(view) + STRETCH
            self.engine.skip_from(self._last_cycle)

    def note_checked(self) -> None:
        if self._last_cycle is not None and self.engine.cycle + 1 >= self._last_cycle:
            self.cut_short = min(self._last_cycle, self.cut_short or self._last_cycle)
            self.ended_by = "a probe is unproven"
        super().note_checked()

"""Shows how far a repair has come."""

from __future__ import annotations

from coco.support.monitor import Monitor


class Progress(Monitor):
    """This monitor shows the search's task, the causes that are left and the cycles so far, as one stage."""

    def __init__(self, inner: Monitor) -> None:
        self.inner = inner
        self.task = "Expanding"
        self.causes: int | None = None  # that the last trial has found
        self.cycles = 0  # that the present draft takes; for a long run, an estimate

    def begin(self, task: str, causes: int | None = None) -> None:
        """Begins a task on which the causes of the last trial have no bearing."""
        self.task, self.causes = task, causes

    def tick(self, stage: str, done: int = 0, total: int | None = None) -> None:
        facts = []
        if self.causes is not None:
            facts.append("1 cause left" if self.causes == 1 else f"{self.causes:,} causes left")
        if self.cycles:
            facts.append(f"{self.cycles:,} cycles so far")
        self.inner.tick(f"{self.task}: {', '.join(facts)}" if facts else self.task, done, total)

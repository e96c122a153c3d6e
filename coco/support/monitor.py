"""The hook through which long work shows its progress and can be stopped."""

from __future__ import annotations


class Stopped(Exception):
    """`Monitor.tick` raises this to end a run early. The message says why."""


class Monitor:
    """A monitor is told about long work several times a second. This base class ignores what it is told."""

    def tick(self, stage: str, done: int = 0, total: int | None = None) -> None:
        """Notes that `done` of `total` units of `stage` are finished. It may raise `Stopped`."""


SILENT = Monitor()


class Step(Monitor):
    """A step shows all the work within it as one stage of a larger task, with that task's progress."""

    def __init__(self, inner: Monitor, stage: str, done: int = 0, total: int | None = None) -> None:
        self._inner = inner
        self._progress = stage, done, total

    def tick(self, stage: str, done: int = 0, total: int | None = None) -> None:
        self._inner.tick(*self._progress)

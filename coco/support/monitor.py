"""The hook through which long work shows its progress and can be stopped."""

from __future__ import annotations


class Stopped(Exception):
    """Raised from `Monitor.tick` to end a run early. The message says why."""


class Monitor:
    """Told about long work several times a second. This one ignores it."""

    def tick(self, stage: str, done: int = 0, total: int | None = None) -> None:
        """Note that `done` of `total` units of `stage` are finished. May raise `Stopped`."""


SILENT = Monitor()

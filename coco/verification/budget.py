"""Ends a run that has used up its time or its memory."""

from __future__ import annotations

from time import monotonic

from coco.support.monitor import Monitor, Stopped
from coco.support.shortages import OUT_OF_MEMORY
from coco.verification.settings import MEBIBYTE, Settings

MEMORY_INTERVAL = 0.1
"""Seconds between two readings of the memory in use."""

_KERNEL_AT_LIMIT = "the views of one cycle do not fit"
"""The kernel's `MemoryError` when it reaches the run's limit. Any other one comes from the system."""


class Budget(Monitor):
    """A budget passes progress on to another monitor, and raises `Stopped` past a limit."""

    def __init__(self, settings: Settings, inner: Monitor) -> None:
        self._settings, self._inner = settings, inner
        self._started = monotonic()
        self._next_reading = 0.0 if settings.memory else 2.0
        self.stage: str | None = None  # the latest that was reported

    @property
    def elapsed(self) -> float:
        return monotonic() - self._started

    def tick(self, stage: str, done: int = 0, total: int | None = None) -> None:
        self.stage = stage
        self._inner.tick(stage, done, total)
        timeout, elapsed = self._settings.timeout, self.elapsed
        if timeout and elapsed > timeout:
            raise Stopped(f"the time limit of {timeout:g} s ran out")
        if elapsed >= self._next_reading:
            self._next_reading = elapsed + MEMORY_INTERVAL
            self._check_memory()

    def _check_memory(self) -> None:
        import psutil

        if psutil.Process().memory_info().rss > self._settings.mebibytes * MEBIBYTE:
            raise Stopped(_memory_limit_reached(self._settings))


STOPS = (Stopped, KeyboardInterrupt, MemoryError)
"""What ends a run early, with a report."""


def reason_for(stop: BaseException, settings: Settings) -> str:
    """Says, for the report, why one of `STOPS` ended the run."""
    if isinstance(stop, KeyboardInterrupt):
        return "the run was interrupted"
    if isinstance(stop, MemoryError):
        return _memory_limit_reached(settings) if str(stop) == _KERNEL_AT_LIMIT else OUT_OF_MEMORY
    return str(stop)


def _memory_limit_reached(settings: Settings) -> str:
    return f"the memory limit of {settings.mebibytes} MiB was reached"

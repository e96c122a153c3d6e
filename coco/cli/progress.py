"""Shows a progress bar during long work, if standard error is a terminal."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from time import monotonic
from typing import TYPE_CHECKING

from coco.report.terminal import printable
from coco.support.monitor import SILENT, Monitor

if TYPE_CHECKING:
    from rich.progress import Progress

DELAY = 0.7
"""A bar appears only after this many seconds, so that a short run shows none."""


class _Bar(Monitor):
    """A monitor that shows one bar, for the current stage."""

    def __init__(self) -> None:
        self.progress: Progress | None = None
        self.stage = ""
        self.started = monotonic()

    def tick(self, stage: str, done: int = 0, total: int | None = None) -> None:
        if monotonic() - self.started < DELAY:
            return
        with suppress(OSError):  # A terminal that has closed must not cost the report.
            self._show(stage, done, total)

    def _show(self, stage: str, done: int, total: int | None) -> None:
        if self.progress is None:
            self.progress = _start_display()
        progress = self.progress
        task_name = stage.partition(", in ")[0]  # A task keeps its times while the function in it changes.
        if task_name != self.stage:
            for task in progress.task_ids:
                progress.remove_task(task)
            progress.add_task(task_name, total=total)
            self.stage = task_name
        progress.update(progress.task_ids[0], description=printable(stage), completed=done, total=total)


def _start_display() -> Progress:
    from rich.console import Console
    from rich.progress import (
        BarColumn,
        Progress,
        TaskProgressColumn,
        TextColumn,
        TimeElapsedColumn,
        TimeRemainingColumn,
    )

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        TimeRemainingColumn(),
    )
    progress = Progress(*columns, console=Console(stderr=True), transient=True)
    progress.start()
    return progress


@contextmanager
def progress_bar() -> Iterator[Monitor]:
    """Yields the monitor for a command's work, and removes its bar afterwards."""
    bar = _Bar()
    try:
        yield bar if sys.stderr.isatty() else SILENT
    finally:
        if bar.progress:
            with suppress(OSError):
                bar.progress.stop()

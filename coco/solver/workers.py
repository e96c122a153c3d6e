"""Runs solver calls on every core, while the caller's thread shows progress and can stop them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event
from typing import TypeVar

from coco.support.monitor import Stopped

T = TypeVar("T")
R = TypeVar("R")

POLL_SECONDS = 0.1


class Workers:
    """A pool of threads. The kernel and the SAT solver release the interpreter's lock."""

    def __init__(self, jobs: int, tick: Callable[[], None]) -> None:
        self.jobs = jobs
        self._pool = ThreadPoolExecutor(jobs, "coco")
        self._tick = tick
        self._closed = Event()

    def map(self, work: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """The results in the order of the items, whatever the number of threads."""
        futures = [self._pool.submit(work, item) for item in items]
        self._tick()
        while wait(futures, POLL_SECONDS).not_done:
            self._tick()
        return [future.result() for future in futures]

    def checkpoint(self) -> None:
        """For long work to call between its steps: ends it once nobody waits for it."""
        if self._closed.is_set():
            raise Stopped("the run has ended")

    def close(self) -> None:
        self._closed.set()
        self._pool.shutdown(wait=False, cancel_futures=True)

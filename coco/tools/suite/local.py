"""Runs tasks side by side on this machine."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from threading import Event

from coco.tools.suite.process import POLL_SECONDS, Reply, Task, run_in_process

Deliver = Callable[[Task, Reply], None]


def run_locally(tasks: Sequence[Task], processes: int, deliver: Deliver, tick: Callable[[], None]) -> None:
    """Runs the tasks, `processes` at a time, and delivers each reply as it comes.

    `tick` is called several times a second. A callback's exception, or an interrupt, ends every process.
    """
    stop = Event()
    pool = ThreadPoolExecutor(processes, "coco-job")  # each thread waits for one process
    waiting = deque(tasks)
    running: dict[Future[Reply], Task] = {}  # kept small, since each `wait` looks at them all
    try:
        while waiting or running:
            while waiting and len(running) < processes:
                task = waiting.popleft()
                running[pool.submit(run_in_process, task, stop)] = task
            for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
                deliver(running.pop(future), future.result())
            tick()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        stop.set()
        pool.shutdown()

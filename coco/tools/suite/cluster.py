"""Runs tasks on a Dask cluster, whose workers see the same files as this machine."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from time import monotonic, sleep
from typing import Any

from coco.support.errors import CocoError
from coco.tools.suite.local import Deliver, run_locally
from coco.tools.suite.process import POLL_SECONDS, Reply, Task, run_in_process

CONNECT_SECONDS = 10
WORKERLESS_SECONDS = 600
"""A cluster may be without any worker for this long. One that scales with its load starts without any."""


class Crash(Exception):
    """A worker raises this when a job's process has crashed, so that Dask tries the job again.

    The process may have died with its machine, a moment before the worker does.
    """


def run_on_worker(task: Task) -> Reply:
    reply = run_in_process(task)
    if reply.crashed:
        raise Crash(reply.error)
    return reply


def run_on_cluster(
    tasks: Sequence[Task], address: str, processes: int, deliver: Deliver, tick: Callable[[], None]
) -> None:
    """Runs the tasks on the cluster at `address`, and delivers each reply as it comes.

    Each task's inputs are first hashed on this machine, `processes` at a time, so that no worker answers for
    other files than ours.
    """
    client = _connect(address)
    pending: dict[Any, Task] = {}  # by Dask's future

    def submit(task: Task, hashed: Reply) -> None:
        if hashed.digest is None:  # the reply holds the error that prevented hashing
            deliver(task, hashed)
            return
        task = replace(task, only_digest=False, digest=hashed.digest)
        try:
            pending[client.submit(run_on_worker, task, pure=False, retries=1)] = task
        except Exception as error:  # Dask has no common class for a lost scheduler
            deliver(task, _failure(error))

    def collect() -> None:
        finished = [future for future in pending if future.done()]
        for future in finished:
            if reply := _fetch(future):
                deliver(pending.pop(future), reply)
        tick()

    try:
        hashing_tasks = [replace(task, only_digest=True) for task in tasks]
        run_locally(hashing_tasks, processes, deliver=submit, tick=collect)
        worker_last_seen = monotonic()
        while pending:
            sleep(POLL_SECONDS)
            collect()
            if client.scheduler_info().get("workers"):
                worker_last_seen = monotonic()
            elif monotonic() - worker_last_seen > WORKERLESS_SECONDS:
                raise TimeoutError(f"it has had no worker for {WORKERLESS_SECONDS} s")
    except OSError as error:
        for task in pending.values():
            deliver(task, _failure(error))
    finally:
        client.close()


def _connect(address: str) -> Any:
    try:
        import distributed
    except ImportError as error:
        raise CocoError("--scheduler needs Dask: pip install 'coco-verifier[dask]'") from error
    try:
        return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False, name="coco")
    except (OSError, ValueError, RuntimeError) as error:
        raise CocoError(f"cannot reach the Dask scheduler at '{address}': {error}") from error


def _fetch(future: Any) -> Reply | None:
    """Returns a finished future's reply, or None if it was lost with its worker, and is being made again."""
    try:
        reply: Reply = future.result(timeout=POLL_SECONDS)
    except TimeoutError:
        return None
    except Crash as crash:
        return Reply(error=str(crash), crashed=True)
    except Exception as error:
        return _failure(error)
    return reply


def _failure(error: Exception) -> Reply:
    return Reply(error=f"the cluster could not run the job: {type(error).__name__}: {error}", crashed=True)

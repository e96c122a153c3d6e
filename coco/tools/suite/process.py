"""Runs a job in a process of its own, so that its crash, its memory and its folder are its own."""

from __future__ import annotations

import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass, replace
from tempfile import TemporaryFile
from threading import Event
from time import monotonic
from typing import IO, Any

from coco.support.cache import cache_root
from coco.tools.suite.model import Job

POLL_SECONDS = 0.1
GRACE_SECONDS = 3
"""How long a process that is told to end may tidy up."""
INTERRUPTED = "the run was interrupted before this job ended"

_LAST_WORDS = 4000


@dataclass(frozen=True)
class Task:
    job: Job
    folder: str  # the suite's, as an absolute path
    cache: bool = True
    only_digest: bool = False  # hash the inputs, and verify nothing
    digest: str | None = None  # refuse inputs that have another hash


@dataclass(frozen=True)
class Reply:
    report: dict[str, Any] | None = None
    error: str | None = None
    crashed: bool = False
    cached: bool = False
    digest: str | None = None
    seconds: float = 0.0


def run_in_process(task: Task, stop: Event | None = None) -> Reply:
    """The process ends when its input closes: once `stop` is set, or when this one dies."""
    started = monotonic()
    try:
        with TemporaryFile() as answer, TemporaryFile() as log:
            status = _run(task, answer, log, stop or Event())
            reply = _reply(status, answer, log)
    except OSError as error:
        reply = Reply(error=f"cannot start the job's process: {error.strerror}", crashed=True)
    if reply.crashed and stop and stop.is_set():
        reply = Reply(error=INTERRUPTED)
    return replace(reply, seconds=monotonic() - started)


def _run(task: Task, answer: IO[bytes], log: IO[bytes], stop: Event) -> int:
    environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ}
    environment["COCO_CACHE"] = str(cache_root())
    environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
    command = [sys.executable, "-P", "-m", "coco.tools.suite.child"]
    child = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=answer, stderr=log, env=environment, start_new_session=True
    )
    assert child.stdin
    try:
        with suppress(BrokenPipeError):
            pickle.dump(task, child.stdin)
            child.stdin.flush()
        while child.returncode is None and not stop.is_set():
            with suppress(subprocess.TimeoutExpired):
                child.wait(POLL_SECONDS)
    finally:
        with suppress(BrokenPipeError):
            child.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            child.wait(GRACE_SECONDS)
        with suppress(ProcessLookupError, PermissionError):  # the tools that it started go too
            os.killpg(child.pid, signal.SIGKILL)
    return child.wait()


def _reply(status: int, answer: IO[bytes], log: IO[bytes]) -> Reply:
    if status == 0:
        answer.seek(0)
        with suppress(EOFError, pickle.UnpicklingError):
            if isinstance(reply := pickle.load(answer), Reply):
                return reply
    if status < 0:
        hint = ", perhaps for lack of memory" * (-status == signal.SIGKILL)
        cause = f"the job's process was killed by signal {-status} ({signal.strsignal(-status)}){hint}"
    else:
        cause = f"the job's process crashed with status {status}"
    log.seek(max(0, log.seek(0, os.SEEK_END) - _LAST_WORDS))
    return Reply(error=f"{cause}\n{log.read().decode(errors='replace')}".strip(), crashed=True)

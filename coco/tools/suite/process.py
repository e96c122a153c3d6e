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
"""A process that is told to end may tidy up for this long."""
INTERRUPTED = "the run was interrupted before this job ended"

_LOG_TAIL_BYTES = 4000
"""The error of a crashed job quotes this much from the end of its output."""


@dataclass(frozen=True)
class Task:
    """What a job's process is asked to do."""

    job: Job
    folder: str  # the suite's, as an absolute path
    cache: bool = True
    only_digest: bool = False  # hash the inputs, and verify nothing
    digest: str | None = None  # refuse inputs that have another hash


@dataclass(frozen=True)
class Reply:
    """What a job's process answers: a report, the hash of the inputs, or an error."""

    report: dict[str, Any] | None = None
    error: str | None = None
    crashed: bool = False  # the error is no fault of the job's input, so another try may succeed
    cached: bool = False
    digest: str | None = None
    seconds: float = 0.0


def run_in_process(task: Task, stop: Event | None = None) -> Reply:
    """Runs the task in a new process, and returns its reply.

    That process ends when its standard input closes, which happens once `stop` is set or this process dies.
    """
    started = monotonic()
    try:
        with TemporaryFile() as answer, TemporaryFile() as log:
            status = _run_child(task, answer, log, stop or Event())
            reply = _read_reply(status, answer, log)
    except OSError as error:
        reply = Reply(error=f"cannot start the job's process: {error.strerror}", crashed=True)
    if reply.crashed and stop and stop.is_set():
        reply = Reply(error=INTERRUPTED)
    return replace(reply, seconds=monotonic() - started)


def _run_child(task: Task, answer: IO[bytes], log: IO[bytes], stop: Event) -> int:
    """Runs the process with its reply going to `answer` and all other output to `log`. Returns its status."""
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


def _read_reply(status: int, answer: IO[bytes], log: IO[bytes]) -> Reply:
    """Returns the reply of a process that has ended, or one that describes its crash."""
    if status == 0:
        answer.seek(0)
        with suppress(EOFError, pickle.UnpicklingError):
            reply = pickle.load(answer)
            if isinstance(reply, Reply):
                return reply
    log_size = log.seek(0, os.SEEK_END)
    log.seek(max(0, log_size - _LOG_TAIL_BYTES))
    last_output = log.read().decode(errors="replace")
    return Reply(error=f"{_cause_of_crash(status)}\n{last_output}".strip(), crashed=True)


def _cause_of_crash(status: int) -> str:
    if status >= 0:
        return f"the job's process crashed with status {status}"
    number = -status
    cause = f"the job's process was killed by signal {number} ({signal.strsignal(number)})"
    if number == signal.SIGKILL:
        cause += ", perhaps for lack of memory"
    return cause

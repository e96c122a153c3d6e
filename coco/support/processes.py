"""Runs another program while the monitor may stop the run."""

from __future__ import annotations

import errno
import os
import re
import shutil
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from coco.support.errors import CocoError
from coco.support.monitor import Monitor

_POLL_SECONDS = 0.1
_LOG_TAIL_BYTES = 1 << 16

# This is how compilers, make and Python say that memory ran out. Each phrase is tied to its context, because
# the bare words could also be a quotation of the user's source.
_NO_MEMORY = re.compile(
    r"^LLVM ERROR: out of memory|^error: OutOfMemory|^MemoryError|^virtual memory exhausted"
    r"|^\S+: out of memory allocating|Killed signal terminated program"
    r"|(?:std::bad_alloc|: Cannot allocate memory|: Out of memory|failed to map segment from shared object)$",
    re.MULTILINE,
)
_NO_DISK = re.compile(r"[:\]] (?:No space left on device|(?:Disk q|Q)uota exceeded)")


class OutOfResources(CocoError):
    """A child failed for want of memory or disk space, which says nothing about its input."""


def run_child(
    command: Sequence[str | Path],
    stage: str,
    monitor: Monitor,
    folder: Path | None = None,
    output: IO[bytes] | None = None,
    has_children: bool = False,
) -> subprocess.CompletedProcess[str]:
    """Runs `command` to its end. Whatever ends the wait first also ends the process and its descendants.

    The result holds what the process printed, unless that goes to `output`. With `has_children`, the process
    gets a group of its own, so that even a child which starts during the stop is ended.
    """
    inherited = {name: value for name, value in os.environ.items() if name not in ("MAKEFLAGS", "MFLAGS")}
    try:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=inherited,
            start_new_session=has_children,
            stdin=subprocess.DEVNULL,
            stdout=output or subprocess.PIPE,
            stderr=output or subprocess.PIPE,
            encoding="utf-8",
            errors="surrogateescape",
        )
    except OSError as error:
        if error.errno in (errno.ENOMEM, errno.EAGAIN):
            raise OutOfResources(f"{stage} failed: no process can be started: {error.strerror}") from None
        raise
    with process:
        try:
            printed, complaints = _wait(process, stage, monitor)
        except BaseException:
            _kill(process, has_children)
            raise
    _check_resources(process.returncode, complaints, stage)
    return subprocess.CompletedProcess(command, process.returncode, printed, complaints)


def run_logged(
    command: Sequence[str | Path],
    log: Path,
    stage: str,
    monitor: Monitor,
    folder: Path | None = None,
    has_children: bool = False,
) -> int:
    """Runs `command` as `run_child` does, with all output in the file `log`. Returns the exit status."""
    with log.open("w+b") as output:
        status = run_child(command, stage, monitor, folder, output, has_children).returncode
        output.seek(max(0, log.stat().st_size - _LOG_TAIL_BYTES))
        _check_resources(status, output.read().decode(errors="replace"), stage)
    if status and shutil.disk_usage(log.parent).free == 0:  # the log had no room to say so
        raise OutOfResources(f"{stage} failed: the disk is full")
    return status


def first_error(log: Path, status: int) -> str:
    """Returns the line of a failed tool's output that most likely says why."""
    lines = log.read_text(errors="replace").splitlines() or [f"exit status {status}"]
    for line in lines:
        if "error" in line.lower():
            return line
    return lines[-1]


def _wait(process: subprocess.Popen[str], stage: str, monitor: Monitor) -> tuple[str, str]:
    """Waits for the process, and returns what it wrote to its standard output and standard error."""
    while True:
        monitor.tick(stage)
        with suppress(subprocess.TimeoutExpired):
            printed, complaints = process.communicate(timeout=_POLL_SECONDS)
            return printed or "", complaints or ""


def _kill(process: subprocess.Popen[str], has_own_group: bool) -> None:
    """Ends the process and everything that it started."""
    try:
        if has_own_group:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        elif process.poll() is None:
            _kill_descendants(process.pid)
    finally:
        process.kill()
        process.wait()


def _kill_descendants(pid: int) -> None:
    import psutil

    os.kill(pid, signal.SIGSTOP)  # so that it starts no more of them
    for descendant in psutil.Process(pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            descendant.kill()


def _check_resources(status: int, complaints: str, stage: str) -> None:
    """Raises `OutOfResources` if a child's status or its complaints show that it lacked memory or disk."""
    if status == 0:
        return
    if status == -signal.SIGKILL:
        raise OutOfResources(f"{stage} failed: the process was killed, perhaps for lack of memory")
    if _NO_MEMORY.search(complaints):
        raise OutOfResources(f"{stage} failed: there is not enough memory")
    if _NO_DISK.search(complaints):
        raise OutOfResources(f"{stage} failed: the disk is full")

"""Runs another program while the monitor may stop the run."""

from __future__ import annotations

import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from coco.monitor import Monitor

_POLL_SECONDS = 0.1


def run_logged(
    command: Sequence[str | Path],
    log: Path,
    stage: str,
    monitor: Monitor,
    folder: Path | None = None,
    has_children: bool = False,
) -> int:
    """Returns the exit status. With `has_children`, the process gets a group that a stop ends as a whole."""
    inherited = {name: value for name, value in os.environ.items() if name not in ("MAKEFLAGS", "MFLAGS")}
    with log.open("wb") as output:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=inherited,
            start_new_session=has_children,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        while process.poll() is None:
            monitor.tick(stage)
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
    finally:
        if process.poll() is None:
            (os.killpg if has_children else os.kill)(process.pid, signal.SIGKILL)
            process.wait()
    return process.returncode


def first_error(log: Path, status: int) -> str:
    """The line of a failed tool's output that most likely says why."""
    lines = log.read_text(errors="replace").splitlines() or [f"exit status {status}"]
    return next((line for line in lines if "error" in line.lower()), lines[-1])

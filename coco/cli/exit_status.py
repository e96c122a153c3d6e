"""Keeps the process's exit status in coco's hands.

Others end the process too, with statuses that would read as a verdict or as nothing that coco documents.
OpenBLAS calls `exit(1)` when it gets no memory, Rust aborts, and Python exits with 120 when it cannot flush a
stream. No Python code runs in the first two cases, so the C library has to replace the status.
"""

from __future__ import annotations

import ctypes
import signal


def pin_exit_status(status: int) -> None:
    """Makes every `exit` and `abort` end the process with this status, until the next call."""
    libc = ctypes.CDLL(None)
    # The handler that was registered last runs first, and `_exit` lets no other one run.
    if libc["__cxa_atexit"](libc["_exit"], ctypes.c_void_p(status), None) != 0:
        raise MemoryError
    libc["signal"](int(signal.SIGABRT), libc["exit"])

"""Tells a lack of memory or disk space from a bug. It imports little, since it runs when little is left."""

from __future__ import annotations

import errno
import os

OUT_OF_MEMORY = "the system ran out of memory"

_HEADROOM = 128 << 20
"""Loading a library or starting a thread needs fewer bytes than this."""

_SYSTEM_FAULTS = (
    errno.ENOSPC,
    errno.EDQUOT,
    errno.EFBIG,
    errno.EROFS,
    errno.EIO,
    errno.EBADF,
    errno.EPIPE,
    errno.EMFILE,
    errno.ENFILE,
    errno.EAGAIN,
)


def shortage_behind(error: BaseException) -> str | None:
    """Returns a message that says what the system failed to give, or None if no shortage explains `error`."""
    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, MemoryError):
            return OUT_OF_MEMORY
        if isinstance(cause, OSError) and cause.errno == errno.ENOMEM:
            return OUT_OF_MEMORY
        if isinstance(cause, OSError) and cause.errno in _SYSTEM_FAULTS:
            return _system_fault(cause)
        cause = cause.__cause__ or cause.__context__
    # A library that cannot be mapped, or a thread that cannot start, raises errors of all kinds.
    return None if _has_headroom() else OUT_OF_MEMORY


def _system_fault(error: OSError) -> str:
    if isinstance(error.filename, str | os.PathLike):
        return f"{os.fspath(error.filename)!a}: {error.strerror}"
    return f"reading or writing failed: {error.strerror}"


def _has_headroom() -> bool:
    try:
        bytes(_HEADROOM)  # The pages are reserved, but never touched.
    except MemoryError:
        return False
    return True

"""Keeps the text of a Rust panic from the user. It speaks of a library's insides, and never of the input."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager

KERNEL_FAILED = "an internal check of the kernel failed"
_STANDARD_ERROR = 2


def is_panic(error: BaseException) -> bool:
    """A panic is no `Exception`, and each library has a class of its own for it, which cannot be imported."""
    return type(error).__name__ == "PanicException"


@contextmanager
def kernel_panics_as_errors() -> Iterator[None]:
    """Turns a panic into an ordinary error without its text. The kernel itself prints none."""
    try:
        yield
    except BaseException as error:
        if not is_panic(error):
            raise
        raise RuntimeError(KERNEL_FAILED).with_traceback(error.__traceback__) from None


@contextmanager
def standard_error_muted() -> Iterator[None]:
    """Drops what is written to standard error, where another library prints its panic before it raises it."""
    with open(os.devnull, "wb") as nowhere:
        original = os.dup(_STANDARD_ERROR)
        try:
            os.dup2(nowhere.fileno(), _STANDARD_ERROR)
            yield
        finally:
            os.dup2(original, _STANDARD_ERROR)
            os.close(original)

"""Makes a request to end act like Ctrl-C, so that a run ends its children and leaves its report."""

from __future__ import annotations

import signal
from collections.abc import Callable
from time import monotonic

_ECHO_SECONDS = 1.0
"""A closing terminal, or `timeout`, signals both the process and its group. That is one request."""


def interrupt_when_told_to_end(notify: Callable[[], None] = lambda: None) -> None:
    """Makes SIGTERM and SIGHUP call `notify` and raise `KeyboardInterrupt`, from now on."""
    last_request: float | None = None

    def interrupt(*_: object) -> None:
        nonlocal last_request
        if last_request is not None and monotonic() - last_request < _ECHO_SECONDS:
            return
        last_request = monotonic()
        notify()
        raise KeyboardInterrupt

    signal.signal(signal.SIGTERM, interrupt)
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # as it is under nohup
        signal.signal(signal.SIGHUP, interrupt)

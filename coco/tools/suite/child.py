"""The main program of a job's process. It reads a pickled `Task`, and writes a pickled `Reply`."""

from __future__ import annotations

import os
import pickle
import signal
import sys
import time
from threading import Event, Thread

from coco.support.errors import CocoError
from coco.support.shortages import shortage_behind
from coco.support.signals import interrupt_when_told_to_end
from coco.tools.suite.process import GRACE_SECONDS, Reply, Task


def _end_with_parent() -> None:
    """Ends this process and its tools once standard input closes, because nobody waits for the reply then."""
    os.read(sys.stdin.fileno(), 1)
    os.killpg(0, signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os.killpg(0, signal.SIGKILL)


def answer(task: Task) -> Reply:
    """Enters the suite's folder and does the task. Only a bug in coco raises an exception."""
    try:
        os.chdir(task.folder)
    except OSError as error:
        return Reply(error=f"{task.folder}: cannot enter the suite's folder: {error.strerror}")
    try:
        from coco.tools.suite.attempt import attempt

        return attempt(task)
    except CocoError as error:
        return Reply(error=str(error))
    except Exception as error:
        if shortage := shortage_behind(error):
            return Reply(error=shortage, crashed=True)
        raise


def main() -> None:
    told_to_end = Event()
    with os.fdopen(os.dup(1), "wb") as reply_stream:
        os.dup2(2, 1)  # Whatever a library prints must stay out of the reply.
        task = pickle.load(sys.stdin.buffer)
        interrupt_when_told_to_end(told_to_end.set)
        signal.signal(signal.SIGINT, signal.getsignal(signal.SIGTERM))
        Thread(target=_end_with_parent, daemon=True).start()
        try:
            pickle.dump(answer(task), reply_stream)
        finally:
            if told_to_end.is_set():  # Half a run is not the job's verdict, so die of the signal.
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
                signal.raise_signal(signal.SIGTERM)


if __name__ == "__main__":
    main()

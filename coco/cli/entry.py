"""Runs a command, and makes sure that only a verdict exits with 0, 1 or 3.

Memory may run out in any import, so all but the smallest stand where `main` catches their errors.
"""

from __future__ import annotations

import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from coco.support.shortages import shortage_behind

NO_VERDICT = 2
_OBJECTS_OF_START_UP = 200_000
"""The imports and a small verification make fewer lasting objects than this."""


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Runs the command that `arguments` give, by default those of the process, and exits."""
    try:
        from coco.cli.exit_status import pin_exit_status
        from coco.support.panics import kernel_panics_as_errors

        pin_exit_status(NO_VERDICT)
        _prepare_process()
        with kernel_panics_as_errors():
            status = run_command(sys.argv[1:] if arguments is None else arguments)
        sys.stdout.flush()
        pin_exit_status(status)
    except BaseException as error:
        status = NO_VERDICT
        with suppress(BaseException):  # The log may be the very thing that failed.
            _explain(error)
    _drop_unwritten_output()
    gc.freeze()  # Python would search all objects for cycles once more as it exits.
    sys.exit(status)


def _prepare_process() -> None:
    from coco.support.signals import interrupt_when_told_to_end

    # numpy's BLAS would start a thread per core, which takes longer than a small verification.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    _put_off_collecting()
    _replace_closed_streams()
    interrupt_when_told_to_end()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that the terminal cannot show must not end a run
        sys.stdout.reconfigure(errors="backslashreplace")


def _put_off_collecting() -> None:
    """Delays the first search for garbage. During the imports there are many, and they find next to none."""
    usual = gc.get_threshold()

    def resume(phase: str, _: dict[str, int]) -> None:
        gc.set_threshold(*usual)
        gc.callbacks.remove(resume)

    gc.set_threshold(_OBJECTS_OF_START_UP)
    gc.callbacks.append(resume)


def _replace_closed_streams() -> None:
    """Opens /dev/null for each standard stream that is closed.

    Each takes the lowest free descriptor, which is its own. Otherwise a report's file could get that number.
    """
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, errors="backslashreplace"))  # noqa: SIM115


def run_command(arguments: Sequence[str]) -> int:
    """Runs a command and returns its exit code. An error in the input is printed, and any other is raised."""
    import click

    from coco.cli.commands import coco
    from coco.report.terminal import printable_lines
    from coco.support.errors import CocoError

    try:
        with coco.make_context("coco", list(arguments)) as context:
            return int(coco.invoke(context) or 0)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.ClickException as error:
        error.show()
    except CocoError as error:
        text = printable_lines(str(error))
        click.echo(f"{click.style('error:', fg='red', bold=True)} {text}", err=True)
    return NO_VERDICT


def _explain(error: BaseException) -> None:
    """Prints why the run ended without a verdict. Only a bug gets a traceback."""
    if isinstance(error, BrokenPipeError):  # The reader, such as `head`, has seen all that it wants.
        return
    if isinstance(error, KeyboardInterrupt):
        print("interrupted", file=sys.stderr)
    elif shortage := shortage_behind(error):
        print(f"error: {shortage}", file=sys.stderr)
    else:
        import traceback

        traceback.print_exception(error)
        print("coco: this is a bug in coco, and there is no verdict", file=sys.stderr)


def _drop_unwritten_output() -> None:
    """Points a failed stream at /dev/null. Python would try it again at exit, and print a traceback."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())

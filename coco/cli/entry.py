"""Runs a command, and makes sure that only a verdict exits with 0, 1 or 3."""

from __future__ import annotations

import io
import os
import signal
import sys
import traceback
from collections.abc import Sequence
from typing import NoReturn

NO_VERDICT = 2


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    # numpy's BLAS would start a thread per core, which takes longer than a small verification.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A CI runner cancels a job by SIGTERM. That, too, should leave a report.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that the terminal cannot show must not end a run
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        code = _run(arguments)
    except BaseException:
        traceback.print_exc()
        print("coco: this is a bug in coco, and there is no verdict", file=sys.stderr)
        code = NO_VERDICT
    sys.exit(code)


def _run(arguments: Sequence[str] | None) -> int:
    import click

    from coco.cli.commands import coco
    from coco.errors import CocoError
    from coco.report.terminal import printable_lines

    try:
        with coco.make_context("coco", list(sys.argv[1:] if arguments is None else arguments)) as context:
            return int(coco.invoke(context) or 0)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.ClickException as error:
        error.show()
    except CocoError as error:
        text = printable_lines(str(error))
        click.echo(f"{click.style('error:', fg='red', bold=True)} {text}", err=True)
    except KeyboardInterrupt:
        click.echo("interrupted", err=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return NO_VERDICT

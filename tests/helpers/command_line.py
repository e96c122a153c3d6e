"""Runs the `coco` command within the test's process, which saves the start of a new one.

A test of signals, streams or crashes needs a real process: see `helpers.reporting.command`.
"""

import io
from contextlib import chdir, redirect_stderr, redirect_stdout
from subprocess import CompletedProcess

from coco.cli.entry import run_command


def run_coco(*arguments, folder="."):
    """Returns the exit code and the output in the same form as `subprocess.run`."""
    words = [str(argument) for argument in arguments]
    stdout, stderr = io.StringIO(), io.StringIO()
    with chdir(folder), redirect_stdout(stdout), redirect_stderr(stderr):
        exit_code = run_command(words)
    return CompletedProcess(words, exit_code, stdout.getvalue(), stderr.getvalue())

"""Runs the clang and lld that ziglang ships, and turns their complaints into errors."""

from __future__ import annotations

import re
import signal
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from time import monotonic

from coco.support.errors import CocoError
from coco.support.installed import zig_folder
from coco.support.monitor import SILENT, Monitor
from coco.support.processes import run_child

RUNTIME = Path(__file__).parent / "runtime"
TIME_LIMIT_SECONDS = 120

Origin = tuple[str, int]  # a file and a line
Locate = Callable[[str, int], Origin]  # from a line of a file that we generated to the user's line

_DIAGNOSTIC = re.compile(r"^(.+?):(\d+):(?:\d+:)? (?:fatal )?(error|note): (.*)", re.MULTILINE)
_ERROR = re.compile(r"error: (.*)")
_NOTE = re.compile(r"note: (.*)")
_BEFORE_REMEDIES = ", any one of the following would fix this:"
_LINKER_PLACE = re.compile(r"^>>> (?:referenced by|defined at) (?:.* \()?(.+?):(\d+)\)?$", re.MULTILINE)


class RejectedSourceError(CocoError):
    """clang has read a source, and found an error in it."""


class _TimeLimit(Monitor):
    """Passes progress on, and gives up on a tool that takes too long."""

    def __init__(self, inner: Monitor, tool: str, file: str) -> None:
        self._inner, self._tool, self._file = inner, tool, file
        self._deadline = monotonic() + TIME_LIMIT_SECONDS

    def tick(self, stage: str, done: int = 0, total: int | None = None) -> None:
        self._inner.tick(stage, done, total)
        if monotonic() > self._deadline:
            raise CocoError(f"{self._tool} did not finish within {TIME_LIMIT_SECONDS} seconds", self._file)


def run_tool(
    tool: str,
    arguments: Sequence[str | Path],
    file: str,
    monitor: Monitor = SILENT,
    stage: str = "Building the program",
) -> subprocess.CompletedProcess[str]:
    """Runs `clang`, `ld.lld` or a command of zig on behalf of `file`."""
    command = [zig_folder() / "zig", tool, *arguments]
    try:
        result = run_child(command, stage, _TimeLimit(monitor, tool, file))
    except OSError as error:
        raise CocoError(f"cannot run {tool}: {error.strerror}") from None
    if result.returncode < 0:
        cause = signal.strsignal(-result.returncode)
        raise CocoError(f"{tool} was ended by a signal ({cause}), perhaps for lack of memory or disk space")
    return result


def _as_named(file: str, line: int) -> Origin:
    return file, line


def clang_error(output: str, file: str, locate: Locate = _as_named) -> CocoError:
    """Returns the first error in clang's output. One in an assembler macro is placed at the invocation."""
    first = _ERROR.search(output)
    if first is None:
        return CocoError(f"clang failed: {output.strip()}", file)
    cause = first[1]
    if cause.endswith(_BEFORE_REMEDIES):
        notes = _NOTE.findall(output[first.end() :].split("error: ")[0])
        remedies = [note for note in dict.fromkeys(notes) if note != "while in macro instantiation"]
        cause = f"{cause.removesuffix(_BEFORE_REMEDIES)}: {', or '.join(remedies)}"
    if cause == "instruction requires: fp registers":
        cause += "; they need a Cortex-M4, and in C also --cflags=-mfloat-abi=softfp"
    line_start = output.rfind("\n", 0, first.start()) + 1
    for name, line, _, _ in _DIAGNOSTIC.findall(output, line_start):
        if not name.startswith("<"):
            return RejectedSourceError(cause, *locate(name, int(line)))
    return RejectedSourceError(cause, file)


def linker_error(output: str, file: str, locate: Locate, meant: str | None = None) -> CocoError:
    """Returns the first error in lld's output, at the line that refers to the symbol or defines it.

    `meant` is the symbol to suggest in place of an undefined one.
    """
    first = _ERROR.search(output)
    if first is None:
        return CocoError(f"the linker failed: {output.strip()}", file)
    details = output[first.end() :].split("error: ")[0]
    places = [locate(name.removeprefix("./"), int(line)) for name, line in _LINKER_PLACE.findall(details)]
    cause = re.sub(r"^.*\.o:\(.*?\): ", "", first[1])
    if cause.startswith("duplicate symbol") and len(places) > 1:
        first_file, first_line = places[0]
        return CocoError(f"{cause}, also defined at {first_file}:{first_line}", *places[1])
    if cause.startswith("incompatible section flags"):
        cause += "; coco cannot link thread-local variables from object files or assembly, so give it their C"
    if meant is not None:
        cause += f"; did you mean '{meant}'?"
    return CocoError(cause, *places[0]) if places else CocoError(cause, file)

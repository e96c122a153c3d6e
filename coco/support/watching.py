"""Finds out which files a child process really looks for.

No RTL front end reports them all, and none reports where it looked in vain. So a small library, watcher.c, is
preloaded into the child and logs its calls to the C library.
"""

from __future__ import annotations

import os
import platform
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from coco.support.cache import read_record, write_record
from coco.support.errors import CocoError
from coco.support.installed import zig_folder
from coco.support.monitor import SILENT
from coco.support.processes import first_error, run_logged
from coco.support.reads import file_digest

LOG_VARIABLE = "COCO_LOOKUP_LOG"
"""While this variable names a file in the child's environment, the watcher logs to it."""

SOURCE = Path(__file__).with_name("watcher.c")


class Lookup(NamedTuple):
    """A path that a process tried, and what is there."""

    path: str  # as the process spelled it
    sha256: str | None  # None if it is no file that can be read
    target: str | None  # where its links lead, if the process asked for that


def watched(command: Sequence[str | Path]) -> list[str | Path]:
    """Returns the command with the watcher preloaded."""
    libraries = f"{_library()} {os.environ.get('LD_PRELOAD', '')}".strip()
    return ["env", f"LD_PRELOAD={libraries}", *command]


def logged_lookups(log: Path, scratch: Path) -> list[Lookup]:
    """Returns a log's look-ups in order. The current folder and our own files in `scratch` do not count."""
    entries = os.fsdecode(log.read_bytes()).split("\0")[:-1]
    scratch_folders = str(scratch), os.path.realpath(scratch)
    digest_of = cache(file_digest)
    lookups = []
    for entry in entries:
        kind, path = entry[0], entry[1:]
        if path in (".", os.getcwd()) or path.startswith(scratch_folders):
            continue
        target = os.path.realpath(path) if kind == "r" else None
        lookups.append(Lookup(path, digest_of(path), target))
    return lookups


def still_hold(lookups: Sequence[Lookup]) -> bool:
    """Tells whether each look-up would find the same again. If so, the process would do as it did."""
    digest_of = cache(file_digest)
    for lookup in set(lookups):
        if digest_of(lookup.path) != lookup.sha256:
            return False
        if lookup.target is not None and os.path.realpath(lookup.path) != lookup.target:
            return False
    return True


@cache
def _library() -> str:
    """Returns the watcher's path. It lies in memory: LD_PRELOAD takes no space, and /tmp may be noexec."""
    descriptor = os.memfd_create("coco-watcher")
    os.write(descriptor, _machine_code())
    return f"/proc/{os.getpid()}/fd/{descriptor}"


def _machine_code() -> bytes:
    """Returns the watcher as a shared library, from the cache if this source was compiled before."""
    options = [f"--target={platform.machine()}-linux-gnu", "-ffreestanding", "-fPIC"]
    key: list[str | bytes] = [SOURCE.read_bytes(), *options]
    if remembered := read_record("watcher", key):
        return bytes.fromhex(remembered)
    library = _compile(options)
    write_record("watcher", key, library.hex())
    return library


def _compile(options: Sequence[str]) -> bytes:
    zig = zig_folder() / "zig"
    with TemporaryDirectory(prefix="coco-") as scratch:
        compiled, linked, log = (Path(scratch, name) for name in ("watcher.o", "watcher.so", "log.txt"))
        commands: list[list[str | Path]] = [
            [zig, "clang", *options, "-c", SOURCE, "-o", compiled],
            [zig, "ld.lld", "-shared", "--threads=1", compiled, "-o", linked],
        ]
        for command in commands:
            if status := run_logged(command, log, "Compiling the file watcher", SILENT):
                raise CocoError(f"cannot compile the file watcher: {first_error(log, status)}")
        return linked.read_bytes()

"""The ledger of the files that a run reads. It becomes the report's list of inputs."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from coco.support.errors import CocoError

Reads = dict[str, str]
"""The SHA-256 of each file, by its path."""

_ledgers: ContextVar[tuple[Reads, ...]] = ContextVar("ledgers", default=())


@contextmanager
def recording_reads() -> Iterator[Reads]:
    """Collects what `note_read` is told within the block. Enclosing blocks collect it too."""
    reads: Reads = {}
    token = _ledgers.set((*_ledgers.get(), reads))
    try:
        yield reads
    finally:
        _ledgers.reset(token)


def note_read(path: str | Path, sha256: str) -> None:
    """Enters a file in each open ledger, and refuses one that is already there with other content.

    A file below the current folder gets a relative path, so that the project may move.
    """
    for reads in _ledgers.get():
        name = str(Path(path)).removeprefix(os.path.join(os.getcwd(), ""))
        if name not in reads:
            reads[name] = sha256
        elif reads[name] != sha256:
            raise CocoError("the file changed while coco was reading it; run the command again", path)


def note_file(path: str | Path) -> None:
    """Enters a file that another program or a library reads for us."""
    if sha256 := file_digest(path):
        note_read(path, sha256)


def forget_reads(folder: Path) -> None:
    """Drops the files of a scratch folder, which are no inputs."""
    for reads in _ledgers.get():
        for name in list(reads):
            if Path(name).absolute().is_relative_to(folder):
                del reads[name]


def file_digest(path: str | Path) -> str | None:
    """Returns the SHA-256 of a regular file, or None if there is no such file to read."""
    if not os.path.isfile(path):
        return None
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None

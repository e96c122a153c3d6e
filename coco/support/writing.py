"""Writes results to files, so that a failed write never leaves half a file."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Mapping
from pathlib import Path

from coco.support.errors import CocoError

_STDOUT = 1


def write_json(path: str | Path, content: Mapping[str, object]) -> None:
    write_text(path, json.dumps(content) + "\n")


def write_text(path: str | Path, text: str) -> None:
    write_bytes(path, text.encode(errors="backslashreplace"))


def write_bytes(path: str | Path, content: bytes, what: str = "report") -> None:
    """Writes a regular file whole or not at all. `path` may also be a pipe, a device or standard output."""
    target = Path(path)
    try:
        if _is_stdout(target):  # replacing the file behind it would lose the rest of the output
            _append_to_stdout(content)
        elif target.exists() and not target.is_file():  # a pipe or a terminal cannot be replaced
            target.write_bytes(content)
        else:
            _replace(target.resolve(), content)
    except OSError as error:
        raise CocoError(f"cannot write the {what}: {error.strerror}", path) from error


def _append_to_stdout(content: bytes) -> None:
    sys.stdout.flush()
    with open(_STDOUT, "wb", closefd=False) as stream:
        stream.write(content)


def _replace(target: Path, content: bytes) -> None:
    """Writes a draft beside `target`, and renames it into place."""
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        draft.write_bytes(content)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _is_stdout(path: Path) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(_STDOUT))
    except OSError:
        return False

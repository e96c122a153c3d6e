"""Writing results to files."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Mapping
from pathlib import Path

from coco.support.errors import CocoError


def write_json(path: str | Path, content: Mapping[str, object]) -> None:
    write_text(path, json.dumps(content) + "\n")


def write_text(path: str | Path, text: str) -> None:
    write_bytes(path, text.encode(errors="backslashreplace"))


def write_bytes(path: str | Path, content: bytes) -> None:
    """Write the file whole or not at all."""
    target = Path(path)
    try:
        if _is_stdout(target):  # replacing the file behind it would lose the rest of the output
            sys.stdout.flush()
            with open(1, "wb", closefd=False) as stream:
                stream.write(content)
            return
        if target.exists() and not target.is_file():  # a pipe or a terminal cannot be replaced
            target.write_bytes(content)
            return
        target = target.resolve()
        draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
        try:
            draft.write_bytes(content)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise CocoError(f"cannot write the report: {error.strerror}", path) from error


def _is_stdout(path: Path) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(1))
    except OSError:
        return False

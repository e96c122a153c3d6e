"""Writing results to files."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from pathlib import Path

from coco.errors import CocoError


def write_json(path: str | Path, content: Mapping[str, object]) -> None:
    """Write the file whole or not at all."""
    target, text = Path(path), json.dumps(content) + "\n"
    try:
        if target.exists() and not target.is_file():  # a pipe or a terminal cannot be replaced
            target.write_text(text)
            return
        target = target.resolve()
        draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
        try:
            draft.write_text(text)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise CocoError(f"cannot write the report: {error.strerror}", path) from error

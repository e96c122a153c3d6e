"""Tells a program's files from a design's."""

from __future__ import annotations

from codecs import BOM_UTF8
from pathlib import Path

from coco.program.elf import ELF_MAGIC
from coco.program.loading import archives
from coco.program.loading.flags import DIALECTS

_HEAD_BYTES = 256


def is_program_file(name: str) -> bool:
    """Says whether a file is a source, a binary or a list of compile commands. Yosys JSON is no list."""
    path = Path(name)
    if path.suffix in DIALECTS:
        return True
    if not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
    except OSError:  # Whoever reads the file reports that.
        return False
    if head.startswith(ELF_MAGIC) or archives.is_archive(head) or archives.is_object(head):
        return True
    if path.name == "compile_commands.json":
        return True
    return path.suffix.lower() == ".json" and head.removeprefix(BOM_UTF8).lstrip().startswith(b"[")

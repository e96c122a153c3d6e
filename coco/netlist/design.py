"""The files of a design, and how to elaborate them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from coco.errors import CocoError

RTL_SUFFIXES = (".v", ".sv", ".vh", ".svh", ".vg")

_INCLUDE = re.compile(rb'(`include\s*|\$readmem[bh]\s*\(\s*)(?:"([^"\n]+)"|(`?\w+))')


@dataclass(frozen=True)
class Design:
    top: str | None
    clock: str | None
    files: tuple[Path, ...]  # Verilog and SystemVerilog
    include_dirs: tuple[Path, ...] = ()
    defines: tuple[str, ...] = ()  # NAME or NAME=VALUE
    parameters: Mapping[str, int | str] = field(default_factory=dict)
    netlists: tuple[Path, ...] = ()  # JSON, RTLIL or Verilog, whose modules `files` may use
    liberty: tuple[Path, ...] = ()


def rtl_texts(design: Design) -> Iterator[tuple[Path, bytes]]:
    """The design's files, and every file that an `include or a $readmem in one of them could mean."""
    paths = [*design.files, *design.netlists, *design.liberty]
    for path in paths:
        try:
            text = path.read_bytes()
        except OSError as error:
            raise CocoError(f"cannot read the RTL: {error.strerror}", path) from error
        yield path, text
        for match in _INCLUDE.finditer(text) if path.suffix != ".il" else ():
            is_include = match[1].startswith(b"`")
            if match[3] and (match[3].startswith(b"`") or not is_include):
                line = text.count(b"\n", 0, match.start()) + 1
                subject = "an `include" if is_include else "a $readmem"
                raise CocoError(f"{subject} must name its file in quotes, not through a macro", path, line)
            for folder in (path.parent, *design.include_dirs) if match[2] else ():
                included = folder / os.fsdecode(match[2])
                if included.is_file() and included.resolve() not in paths:
                    paths.append(included.resolve())

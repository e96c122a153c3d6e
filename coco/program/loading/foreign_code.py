"""Tells whether a source that does not build was written for another architecture."""

from __future__ import annotations

import re
from pathlib import Path

from coco.program.annotations.comments import Dialect
from coco.program.annotations.markers import Markers
from coco.program.loading.built import Build
from coco.program.loading.compiling import compile_source
from coco.program.loading.flags import DIALECTS
from coco.program.machines import ALL_MACHINES, wrong_architecture
from coco.program.model import BuildOptions
from coco.program.source_files import read_text
from coco.program.targets import TARGETS, Target
from coco.program.toolchain import RejectedSourceError
from coco.support.errors import CocoError
from coco.support.monitor import Monitor

_AARCH64 = re.compile(
    r"\b(?:ld[pr]|st[pr]|eor|orr)\s+[xw]\d+\s*,|\bv\d+\.(?:16b|8h|4s|2d)\b|\.arch\s+armv8[.\d]*-a"
)


def foreign_code_error(
    error: CocoError, file: str, options: BuildOptions, target: Target, stem: Path, monitor: Monitor
) -> CocoError | None:
    """Returns the error to raise for a source that has failed to build, if it is for another architecture."""
    text = _assembly_text(file)
    if target.typical_assembly.search(text):
        return None
    if _AARCH64.search(text):
        return CocoError(f"this is AArch64 code, not {target.title}; {ALL_MACHINES}", file)
    for other in TARGETS:
        if other is target:
            continue
        if other.typical_assembly.search(text):
            return wrong_architecture(other, target, file)
        if isinstance(error, RejectedSourceError) and _builds(file, options, other, stem, monitor):
            return wrong_architecture(other, target, file)
    return None


def _assembly_text(file: str) -> str:
    """Returns a file's text if that is assembly and can be read, and otherwise nothing."""
    if DIALECTS[Path(file).suffix] is Dialect.C:
        return ""
    try:
        return read_text(file)
    except CocoError:
        return ""


def _builds(file: str, options: BuildOptions, target: Target, stem: Path, monitor: Monitor) -> bool:
    try:
        compile_source(file, options, Build(markers=Markers(target)), stem, monitor)
    except CocoError:
        return False
    return True

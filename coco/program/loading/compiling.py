"""Compiles or assembles one source file."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from coco.program.annotations.comments import Dialect
from coco.program.annotations.markers import Markers
from coco.program.loading import assembly, gnu_thumb, mnemonics
from coco.program.loading.assembler_files import AssemblerFiles
from coco.program.loading.built import Build
from coco.program.loading.c_source import extract_notes, with_assembly_in_front
from coco.program.loading.flags import DIALECTS, clang_flags, include_folders
from coco.program.loading.preprocess import SourceLine, preprocess, source_lines
from coco.program.model import BuildOptions
from coco.program.source_files import write_text
from coco.program.toolchain import clang_error, run_tool
from coco.support.monitor import Monitor

_ASM_KEYWORD = re.compile(r"\b(?:asm|__asm|__asm__)\b")


def compile_source(file: str, options: BuildOptions, build: Build, stem: Path, monitor: Monitor) -> Path:
    """Compiles one source file, and returns its object file.

    clang runs again each time that the assembler asks for a file that it has not been served yet.
    """
    dialect = DIALECTS[Path(file).suffix]
    flags = clang_flags(dialect, options, build.target)
    if dialect is Dialect.C:
        source = stem.with_suffix(".i")
        preprocessed = preprocess(file, dialect, flags, build.markers, stem, monitor)
        text, stops, notes = extract_notes(preprocessed, build.markers)
        build.c_stops |= stops
        build.notes += notes
    else:
        source = stem.with_suffix(".s")
        body = _flattened(file, dialect, flags, build.markers, stem, monitor)
        text = _joined(body)

    output = stem.with_suffix(".o")
    included: list[str] = []  # the text of each file that the assembler asked to include
    requested = _assembler_files(file, dialect, flags, build, stem, included)
    while True:
        whole_text = "\n".join([text, *included])
        head = [*requested.macros(whole_text), *mnemonics.definitions(whole_text, build.target)]
        if dialect is Dialect.C:
            has_assembly = _ASM_KEYWORD.search(text) is not None
            write_text(source, with_assembly_in_front(text, head) if has_assembly else text)
        else:
            lines = [*(SourceLine(line, file, 1) for line in (assembly.PROLOGUE, *head)), *body]
            build.flattened[source.name] = lines
            write_text(source, _joined(lines))
        result = run_tool("clang", [*flags, "-c", source, "-o", output], file, monitor)
        if not requested.serve(result.stderr):
            break
    if result.returncode or not output.exists():
        raise clang_error(result.stderr, file, build.locate)
    if dialect is not Dialect.C:
        gnu_thumb.warn_of_divided_syntax(whole_text, file)
    return output


def _assembler_files(
    file: str, dialect: Dialect, flags: Sequence[str], build: Build, stem: Path, included: list[str]
) -> AssemblerFiles:
    """Returns the server of the assembler's requests for `file`. It adds included texts to `included`."""
    folders, beside = include_folders(flags), os.path.dirname(file)

    def copy_bytes(path: str, copy: Path) -> None:
        copy.write_bytes(build.markers.inputs.read_bytes(path))

    def copy_assembly(path: str, copy: Path) -> None:
        lines = assembly.flatten(assembly.marked_lines(path, build.markers), path, folders, build.markers)
        build.flattened[copy.name] = lines
        included.append(_joined(lines))
        write_text(copy, _joined(lines))

    requested = AssemblerFiles(stem)
    requested.offer(".incbin", ["", *folders, beside], copy_bytes)
    if dialect is Dialect.C:
        requested.offer(".include", ["", *folders, beside], copy_assembly)
    else:
        requested.offer(".include", [beside, "", *folders], copy_assembly)
    return requested


def _flattened(
    file: str, dialect: Dialect, flags: Sequence[str], markers: Markers, stem: Path, monitor: Monitor
) -> list[SourceLine]:
    if dialect is Dialect.ASSEMBLY:
        lines = assembly.marked_lines(file, markers)
    else:
        lines = list(source_lines(preprocess(file, dialect, flags, markers, stem, monitor)))
    return assembly.flatten(lines, file, include_folders(flags), markers)


def _joined(lines: Sequence[SourceLine]) -> str:
    return "".join(f"{line.text}\n" for line in lines)

"""Running the C preprocessor over a source file and its includes, with their annotations as markers."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from coco.errors import CocoError
from coco.program.comments import Dialect
from coco.program.files import read_text, write_text
from coco.program.markers import Markers
from coco.program.toolchain import clang_error, run_tool

_LINE_MARKER = re.compile(r'^# (\d+) "(.*)"((?: \d)*)$', re.MULTILINE)
_LANGUAGES = {Dialect.C: "c", Dialect.ASSEMBLY_WITH_CPP: "assembler-with-cpp"}


class SourceLine(NamedTuple):
    text: str
    file: str
    line: int


def preprocess(file: str, dialect: Dialect, flags: Sequence[str], markers: Markers, stem: Path) -> str:
    """The preprocessed text. Scratch files get names that start with `stem`.

    clang reads a marked copy in place of each file. Only clang knows which files are included, so it
    runs again for as long as it meets new ones that need a copy.
    """
    seen: set[str] = set()
    remaps: list[str] = []

    def needs_copy(name: str) -> bool:
        if os.path.realpath(name) in seen:
            return False
        seen.add(os.path.realpath(name))
        text = read_text(name)
        marked = markers.insert(text, dialect, os.path.normpath(name) if name != file else name)
        if marked == text:
            return False
        if ";" in name:
            raise CocoError("clang cannot take a path with a semicolon in it", name)
        copy = stem.with_suffix(f".{len(seen)}.marked")
        write_text(copy, marked)
        remaps.extend(["-Xclang", "-remap-file", "-Xclang", f"{name};{copy}"])
        return True

    needs_copy(file)
    while True:
        result = run_tool("clang", [*flags, *remaps, "-E", "-x", _LANGUAGES[dialect], file], file)
        if not [name for name in _included_files(result.stdout) if needs_copy(name)]:
            break
    if result.returncode:
        raise clang_error(result.stderr, file, lambda name, line: (name, line))
    if not _LINE_MARKER.match(result.stdout):
        raise CocoError("--cflags must not change what the preprocessor prints, as -P, -M and -o do", file)
    return result.stdout


def _included_files(text: str) -> list[str]:
    entered = (name for _, name, flags in _LINE_MARKER.findall(text) if flags.startswith(" 1"))
    return [_unescape(name) for name in entered if not name.startswith("<")]


def _unescape(name: str) -> str:
    return os.fsdecode(os.fsencode(name).decode("unicode_escape").encode("latin-1"))


def source_lines(preprocessed: str) -> Iterator[SourceLine]:
    """The lines of the preprocessor's output, each with its origin."""
    file, line = "", 0
    for text in preprocessed.split("\n"):
        if marker := _LINE_MARKER.match(text):
            file, line = _unescape(marker[2]), int(marker[1])
        else:
            yield SourceLine(text, file, line)
            line += 1

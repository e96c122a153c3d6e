"""Runs the C preprocessor over a source file and its includes, with their annotations as markers."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from coco.program.annotations.comments import Dialect
from coco.program.annotations.markers import Markers
from coco.program.inputs import is_supplied
from coco.program.source_files import read_text, write_text
from coco.program.toolchain import clang_error, run_tool
from coco.support.errors import CocoError
from coco.support.monitor import SILENT, Monitor

_LINE_MARKER = re.compile(r'^# (\d+) "(.*)"((?: \d)*)$', re.MULTILINE)
_PREREQUISITE = re.compile(r"(?:\\[ #]|\S)+")
_LANGUAGES = {Dialect.C: "c", Dialect.ASSEMBLY_WITH_CPP: "assembler-with-cpp"}


class SourceLine(NamedTuple):
    text: str
    file: str
    line: int


def preprocess(
    file: str, dialect: Dialect, flags: Sequence[str], markers: Markers, stem: Path, monitor: Monitor = SILENT
) -> str:
    """Returns the preprocessed text. Scratch files get names that start with `stem`.

    clang reads a marked copy in place of each file that needs one. Only clang knows which files are
    included, so it runs again for as long as it meets new ones. That way we read each file before and after
    the run that counts, and know what clang saw in it.
    """
    remaps: list[str] = []
    rule = stem.with_suffix(".d")
    listing = ["-dependency-file", str(rule), "-MT", "target", "-sys-header-deps"]
    listing_flags = [part for flag in listing for part in ("-Xclang", flag)]

    def mark(name: str) -> None:
        """Has clang read a marked copy of a file, if marking changes it."""
        text = read_text(name) if is_supplied(name) else markers.inputs.read_text(name)
        marked = markers.insert(text, dialect, os.path.normpath(name) if name != file else name)
        if marked == text:
            return
        if ";" in name:
            raise CocoError("clang cannot take a path with a semicolon in it", name)
        copy = stem.with_suffix(f".{len(remaps)}.marked")
        write_text(copy, marked)
        remaps.extend(["-Xclang", "-remap-file", "-Xclang", f"{name};{copy}"])

    mark(file)
    marked_files = {os.path.realpath(file)}
    while True:
        arguments = [*flags, *remaps, *listing_flags, "-E", "-x", _LANGUAGES[dialect], file]
        result = run_tool("clang", arguments, file, monitor)
        counts_before = len(marked_files), len(markers.inputs.digests)
        for name in _included_files(result.stdout):
            if os.path.realpath(name) not in marked_files and not is_supplied(name):
                marked_files.add(os.path.realpath(name))
                mark(name)
        for name in _prerequisites(rule):
            markers.inputs.record(name)
        if counts_before == (len(marked_files), len(markers.inputs.digests)):
            break
    if result.returncode:
        raise clang_error(result.stderr, file)
    if not _LINE_MARKER.match(result.stdout):
        raise CocoError("--cflags must not change what the preprocessor prints, as -P, -M and -o do", file)
    return result.stdout


def _prerequisites(rule: Path) -> Iterator[str]:
    """Yields the user's files in the rule that clang wrote for make. Only it names those of `#embed`."""
    if not rule.exists():
        return
    first_line = os.fsdecode(rule.read_bytes()).replace("\\\n", " ").partition("\n")[0]
    for word in _PREREQUISITE.findall(first_line.partition(": ")[2]):
        path = Path(re.sub(r"\\([ #])", r"\1", word).replace("$$", "$"))
        if path.is_file() and not is_supplied(str(path)):
            yield str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _included_files(text: str) -> list[str]:
    """Returns the files that the preprocessor's line markers show it entering."""
    entered = (name for _, name, flags in _LINE_MARKER.findall(text) if flags.startswith(" 1"))
    return [unescape(name) for name in entered if not name.startswith("<")]


def unescape(name: str) -> str:
    """Returns a file's name, given the inside of a string in C or in assembly."""
    return os.fsdecode(os.fsencode(name).decode("unicode_escape").encode("latin-1"))


def source_lines(preprocessed: str) -> Iterator[SourceLine]:
    """Yields the lines of the preprocessor's output, each with its origin."""
    file, line = "", 0
    for text in preprocessed.split("\n"):
        if marker := _LINE_MARKER.match(text):
            file, line = unescape(marker[2]), int(marker[1])
        else:
            yield SourceLine(text, file, line)
            line += 1

"""Gives the assembly behind a file, statement by statement, before its macros are expanded."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from coco.program.annotations.comments import STRING
from coco.program.annotations.markers import RECORD
from coco.program.loading.built import Build
from coco.program.loading.preprocess import SourceLine
from coco.program.loading.units import Unit
from coco.program.source_files import write_text
from coco.program.targets import Target
from coco.program.toolchain import clang_error, run_tool
from coco.support.monitor import Monitor
from coco.tools.repair.listing.linked import LinkedFile

NOTE = "!"
"""An annotation becomes an `.ident` whose text starts so. LLVM passes those on as it expands macros."""

_TO_ASSEMBLY = ("-S", "-gline-tables-only", "-fno-integrated-as", "-fno-verbose-asm", "-fno-addrsig")
_UNWINDING = r"cfi_|fnstart|fnend|cantunwind|v?save|setfp|movsp|pad\b"
_BOOKKEEPING = re.compile(rf"\s*(\.({_UNWINDING}|ident|(eabi_)?attribute|file|loc\b)|[#@])")
_FILE = re.compile(rf"\s*\.file\s+(?P<number>\d+)\s+(?:(?P<folder>{STRING})\s+)?(?P<name>{STRING})")
_LOCATION = re.compile(r"\s*\.loc\s+(?P<number>\d+)\s+(?P<line>[1-9]\d*)")
_SECTION = re.compile(r"\s*\.(section|text|data|bss)\b")
_SECTION_FOR_TOOLS = re.compile(r'\s"?\.(debug|note)')
_MACRO = re.compile(r"\s*\.macro\s")
_EXTENSION_HELPER = re.compile(r'\s*(\.macro coco\.|\.set "\.Lcoco\.)')


def statements_of(file: LinkedFile, build: Build, monitor: Monitor) -> list[SourceLine]:
    """Returns a file's statements, each with the user's line that it comes from."""
    if file.unit is None:
        lines = build.flattened[file.stem.with_suffix(".s").name]
    else:
        lines = list(_compiled(file.unit, monitor))
    return [
        SourceLine(statement, line.file, line.line)
        for line in _without_extension_macros(lines)
        for statement in _split(_with_visible_notes(line.text), build.target)
    ]


def show_notes_of_included_files(build: Build, folder: Path) -> None:
    """Rewrites the build's copies of assembly, since the assembler reads some of them by itself."""
    for name, lines in build.flattened.items():
        write_text(folder / name, "".join(f"{_with_visible_notes(line.text)}\n" for line in lines))


def _with_visible_notes(text: str) -> str:
    return RECORD.sub(lambda record: f'.ident "{NOTE}{record[1]}"', text)


def _without_extension_macros(lines: Iterable[SourceLine]) -> list[SourceLine]:
    """Drops the macros that encode the masking extension, so that its instructions keep their mnemonics."""
    kept: list[SourceLine] = []
    macro_start, is_dropping = 0, False
    for line in lines:
        text = line.text.strip()
        if _MACRO.match(text):
            macro_start = len(kept)
            is_dropping = bool(_EXTENSION_HELPER.match(text))
        elif text == "coco.emit":
            del kept[macro_start:]
            is_dropping = True
        if not is_dropping and not _EXTENSION_HELPER.match(text):
            kept.append(line)
        if text == ".endm":
            is_dropping = False
    return kept


def _split(line: str, target: Target) -> Iterator[str]:
    """Yields the line's statements. A semicolon in a string, a character or a comment separates nothing."""
    start = 0
    if ";" in line:
        pieces = rf"{STRING}|'(?:\\.|[^'\\])'|\\@|/\*.*?\*/|(?:{target.comment_mark}|//).*|;"
        for piece in re.finditer(pieces, line):
            if piece[0] == ";":
                yield line[start : piece.start()]
                start = piece.end()
    yield line[start:]


def _compiled(unit: Unit, monitor: Monitor) -> Iterator[SourceLine]:
    """Yields the compiler's assembly without its debug information, which gives each line its line of C."""
    files: dict[str, str] = {}
    file, line_number = unit.file, 0
    is_in_program = True
    for text in _assembly_of(unit, monitor).split("\n"):
        if named := _FILE.match(text):
            folder = named["folder"] or '""'
            files[named["number"]] = str(Path(folder[1:-1], named["name"][1:-1]))
        elif location := _LOCATION.match(text):
            file, line_number = files.get(location["number"], unit.file), int(location["line"])
        elif _SECTION.match(text):
            is_in_program = not _SECTION_FOR_TOOLS.search(text)
        if is_in_program and not _BOOKKEEPING.match(text):
            yield SourceLine(text, file, line_number)


def _assembly_of(unit: Unit, monitor: Monitor) -> str:
    """Compiles what the build compiled last: the IR that it edited, if it did, or else the C."""
    edited = unit.source.with_suffix(".ll")
    source = edited if edited.exists() else unit.source
    result = run_tool("clang", [*unit.flags, *_TO_ASSEMBLY, source, "-o", "-"], unit.file, monitor)
    if result.returncode:
        raise clang_error(result.stderr, unit.file)
    return result.stdout

"""The assembly behind a user's files, before its macros are expanded, and their comments."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from coco.program.annotations.comments import STRING, Dialect, split_source
from coco.program.annotations.markers import RECORD, Markers
from coco.program.annotations.notes import read_labels_file
from coco.program.loading.c_source import extract_notes
from coco.program.loading.compiling import assembly_lines
from coco.program.loading.flags import DIALECTS, clang_flags
from coco.program.loading.passes import source_for_assembly
from coco.program.loading.preprocess import SourceLine, preprocess
from coco.program.loading.units import Unit
from coco.program.model import BuildOptions
from coco.program.source_files import read_text, write_text
from coco.program.targets import Target
from coco.program.toolchain import clang_error, run_tool
from coco.support.monitor import Monitor

NOTE = "!"
"""An annotation becomes an `.ident` whose text starts so. LLVM passes those on as it expands macros."""

_TO_ASSEMBLY = ("-S", "-gline-tables-only", "-fno-integrated-as", "-fno-verbose-asm", "-fno-addrsig")
_UNWINDING = r"cfi_|fnstart|fnend|cantunwind|v?save|setfp|pad\b"
_BOOKKEEPING = re.compile(rf"\s*(\.({_UNWINDING}|ident|(eabi_)?attribute|file|loc\b|p2align\s+1$)|[#@])")
_ANNOTATION = re.compile(r"\W*coco\s*:", re.IGNORECASE)
_LIKE_DIRECTIVE = re.compile(r"#\s*(\d|if|el|endif|define|undef|include|error|warning|pragma|line)")


class Comment(NamedTuple):
    line: int
    text: str
    is_trailing: bool
    in_macro: bool


def unexpanded(
    file: str, options: BuildOptions, target: Target, stem: Path, monitor: Monitor
) -> list[SourceLine]:
    """The file's statements, each with the line on which it stands."""
    dialect, markers = DIALECTS[Path(file).suffix], Markers(target)
    flags = clang_flags(dialect, options, target)
    if dialect is Dialect.C:
        lines = list(_compiled(file, flags, options, markers, stem, monitor))
    else:
        lines = assembly_lines(file, dialect, flags, markers, stem, with_mnemonics=False, monitor=monitor)
    return [
        line._replace(text=statement)
        for line in lines
        for statement in _statements(RECORD.sub(lambda note: f'.ident "{NOTE}{note[1]}"', line.text), target)
    ]


def _statements(line: str, target: Target) -> Iterator[str]:
    """Yields the line's statements. A semicolon in a string, a character or a comment separates nothing."""
    pieces = rf"{STRING}|'(?:\\.|[^'\\])'|\\@|/\*.*?\*/|(?:{target.comment_mark}|//).*|;"
    start = 0
    for match in re.finditer(pieces, line):
        if match[0] == ";":
            yield line[start : match.start()]
            start = match.end()
    yield line[start:]


def _compiled(
    file: str, flags: list[str], options: BuildOptions, markers: Markers, stem: Path, monitor: Monitor
) -> Iterator[SourceLine]:
    """Each line with the C line that it comes from, and without debug information."""
    text, _, notes = extract_notes(preprocess(file, Dialect.C, flags, markers, stem, monitor), markers)
    write_text(stem.with_suffix(".i"), text)
    unit = Unit(file, stem.with_suffix(".i"), [*flags, "-gline-tables-only"])
    labels = [] if options.labels is None else read_labels_file(str(options.labels))
    source = source_for_assembly(unit, [*notes, *labels], options, monitor, markers.target)
    result = run_tool("clang", [*flags, *_TO_ASSEMBLY, source, "-o", "-"], file, monitor)
    if result.returncode:
        raise clang_error(result.stderr, file, lambda name, line: (name, line))
    yield from (SourceLine(f'.ident "{NOTE}{it.text}"', it.file, it.line) for it in notes)
    files, place, is_kept = dict[str, str](), (file, 0), True
    for line in result.stdout.split("\n"):
        if named := re.match(rf"\s*\.file\s+(\d+)\s+(?:({STRING})\s+)?({STRING})", line):
            files[named[1]] = str(Path((named[2] or "")[1:-1], named[3][1:-1]))
        elif located := re.match(r"\s*\.loc\s+(\d+)\s+(\d+)", line):
            place = files.get(located[1], file), int(located[2])
        elif re.match(r"\s*\.(section|text|data|bss)\b", line):
            is_kept = not re.search(r'\s"?\.(debug|note)', line)
        if is_kept and not _BOOKKEEPING.match(line):
            yield SourceLine(line, *place)


def comments_of(file: str, dialect: Dialect, mark: str) -> list[Comment]:
    """An assembly file's comments line by line, without its annotations."""
    comments, code, depth = [], "", 0
    for piece in split_source(read_text(file), dialect, file, mark):
        if piece.kind != "comment":
            depth += len(re.findall(r"\.macro\b", piece.text)) - len(re.findall(r"\.endm", piece.text))
            code = "" if piece.kind == "newline" else code + piece.text
            continue
        is_block = piece.text.startswith("/*")
        for number, text in enumerate((piece.text[2:-2] if is_block else piece.text).split("\n"), piece.line):
            text = text.strip().rstrip("\\")
            if is_block or _LIKE_DIRECTIVE.match(text) or not text.startswith((mark, "//")):
                text = f"// {text.lstrip('*# ')}".rstrip()
            if not _ANNOTATION.match(text):
                comments.append(Comment(number, text, bool(code.strip()) and number == piece.line, depth > 0))
    return comments

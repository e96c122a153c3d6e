"""Flattens an assembly file into one text, whose annotations the assembler will record."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence

from coco.program.annotations.comments import STRING, Dialect
from coco.program.annotations.markers import MARKER, Markers, is_positional
from coco.program.loading import gnu_thumb
from coco.program.loading.preprocess import SourceLine
from coco.program.targets import THUMB2_TARGET

MAX_INCLUDE_DEPTH = 32

_INCLUDE = re.compile(rf"{STRING}|(?<![\w.$])(?P<include>\.include)\b\s*(?P<name>{STRING})?", re.IGNORECASE)
_END = re.compile(r"(?:^|[;:])\s*\.end\s*(?:$|;|/\*|__coco_note)", re.IGNORECASE)
# What a compiler writes for its own table of lines: `.file 1 "a.c"`, `.loc 1 7 3`, and clang's label on it.
_LINE_DIRECTIVE = re.compile(r"\s*(?:\.(?:file|loc)\s+\d[^;]*|\.Lline_table_start\d+:\s*)")
_LINE_STRINGS = re.compile(r"\s*\.section\s+\.debug_line_str\b[^;]*")
_VIEW = re.compile(r"\bview\s+(\.L\w+)")
_ALIAS = re.compile(r"([\w.$]+)\s+\.req\b")
_NAME = re.compile(r"[\w.$]+")
# Programs often leave the alignment of their first word unsaid.
PROLOGUE = ".data; .balign 4; .bss; .balign 4; .section .rodata; .balign 4; .text"


def marked_lines(file: str, markers: Markers) -> list[SourceLine]:
    """Returns the lines of a file that no preprocessor reads, with a marker for each annotation."""
    text = markers.insert(markers.inputs.read_text(file), Dialect.ASSEMBLY, file)
    return [SourceLine(line, file, number) for number, line in enumerate(text.split("\n"), 1)]


def flatten(
    lines: Iterable[SourceLine], file: str, folders: Sequence[str], markers: Markers
) -> list[SourceLine]:
    """Returns the lines with each `.include` replaced by its file, and each marker by its record.

    An `.include` whose name a macro builds stays, since only the assembler can tell which file it means.
    """
    included = _with_includes(lines, folders, markers, (os.path.realpath(file),))
    flat = [_without_line_directive(line) for line in _with_records(list(included), markers)]
    return gnu_thumb.respelled(flat) if markers.target is THUMB2_TARGET else flat


def _without_line_directive(line: SourceLine) -> SourceLine:
    """Takes out what ties a compiler's assembly to its C, so that findings name the file that was read.

    The rest of its debug information stays, and may refer to a symbol that GCC's `.loc` defines.
    """
    if _LINE_STRINGS.fullmatch(line.text):  # The assembler takes its own file names to come first there.
        return line._replace(text=f"{line.text}; .subsection 1")
    if not _LINE_DIRECTIVE.fullmatch(line.text):
        return line
    view = _VIEW.search(line.text)
    return line._replace(text=f".set {view[1]}, 0" if view else "")


def without_computed_includes(lines: Iterable[SourceLine]) -> Iterator[SourceLine]:
    """Yields the lines with an error for each `.include` that `flatten` left, whose labels would be lost."""
    refusal = '.error "this command cannot follow an .include whose name a macro builds"'
    for line in lines:
        yield line._replace(
            text=_INCLUDE.sub(lambda match: refusal if match["include"] else match[0], line.text)
        )


def _with_includes(
    lines: Iterable[SourceLine], folders: Sequence[str], markers: Markers, parents: tuple[str, ...]
) -> Iterator[SourceLine]:
    """Yields the lines with each included file in its place. `parents` are the files that led here."""
    for line in lines:
        start = 0
        for match in _INCLUDE.finditer(line.text):
            if match["include"] and match["name"] and "\\" not in match["name"]:
                yield line._replace(text=line.text[start : match.start()])
                yield from _included(match["name"][1:-1], line, folders, markers, parents)
                start = match.end()
        yield line._replace(text=line.text[start:]) if start else line


def _included(
    name: str, line: SourceLine, folders: Sequence[str], markers: Markers, parents: tuple[str, ...]
) -> Iterable[SourceLine]:
    """Returns the lines of an included file, or an error that counts only if the assembler reaches it."""
    candidates = (os.path.join(folder, name) for folder in (os.path.dirname(line.file), "", *folders))
    path = next(filter(os.path.isfile, candidates), None)
    if path is None:
        return [line._replace(text=f".error \"cannot find the included file '{name}'\"")]
    real = os.path.realpath(path)
    if parents.count(real) > 1 or len(parents) > MAX_INCLUDE_DEPTH:  # a guard needs a second reading
        return [line._replace(text=f".error \"the includes around '{name}' nest too deeply\"")]
    return _with_includes(marked_lines(path, markers), folders, markers, (*parents, real))


def _with_records(lines: Sequence[SourceLine], markers: Markers) -> Iterator[SourceLine]:
    """Yields the lines with each marker replaced by its record, on a line of its own."""
    aliases = {name for line in lines if ".req" in line.text for name in _ALIAS.findall(line.text)}
    latest_code = ""
    has_ended = False  # whether the assembler has stopped reading
    for line in lines:
        if _END.search(line.text):
            has_ended = True
        start = 0
        for marker in MARKER.finditer(line.text):
            code = line.text[start : marker.start()]
            start = marker.end()
            latest_code = _without_comments(code) or latest_code
            note = markers.note(marker)
            if has_ended:
                raise note.error("the assembler reads nothing after .end; move this annotation up")
            if aliased := aliases.intersection(_NAME.findall(marker[2])):
                raise note.error(f"'{min(aliased)}' is an alias from .req; name the register itself")
            jump = markers.target.no_way_on.search(latest_code) if is_positional(note) else None
            if jump:
                keyword = note.text.split()[0].lower()
                cause = f"nothing runs on from '{jump[1]}' to this {keyword}; move it up, or below a label"
                record = f'.error "{cause}"'
            else:
                record = markers.record(marker)
            yield line._replace(text=code)
            yield SourceLine(record, note.file, note.line)
        rest = line.text[start:]
        latest_code = _without_comments(rest) or latest_code
        yield line._replace(text=rest)


def _without_comments(code: str) -> str:
    """Removes the comments from marked code, in which they are already empty."""
    return code.replace("/*", "").replace("*/", "").strip()

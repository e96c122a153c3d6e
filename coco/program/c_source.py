"""Taking the annotations out of preprocessed C, and making sure that a stop stays where it was written."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence

from coco.errors import CocoError
from coco.program.comments import STRING
from coco.program.markers import MARKER, Markers, is_positional
from coco.program.model import Instruction, Stop
from coco.program.notes import Note
from coco.program.preprocess import source_lines
from coco.program.toolchain import Origin

_BRACE = re.compile(r"[{}]")
_NOT_CODE = re.compile(rf"^#.*|{STRING}|'(?:\\.|[^'\\\n])+'", re.MULTILINE)
# Memory accesses cannot cross a stop, and addi mostly builds addresses and counts loops. Calls go through
# x1, and tail calls through x6.
_COMPUTATION = re.compile(r"add |sub|and|or|xor|s[lr]|mul|div|rem|mask\.|jalr? x1,|jalr .*\(x6\)")


def extract_notes(preprocessed: str, markers: Markers) -> tuple[str, dict[Origin, int], list[Note]]:
    """C that compiles, its stops with the last line of each one's function, and its other annotations.

    A stop stays, as a statement. Its nop gives it an address that paths around it do not share.
    """
    output: list[str] = []
    stops, notes = {}, []
    start = 0
    for marker in MARKER.finditer(preprocessed):
        output.append(preprocessed[start : marker.start()])
        start = marker.end()
        note = markers.note(marker)
        if is_positional(note):
            _check_between_statements("".join(output), note)
            record = markers.record(marker).replace('"', r"\"")
            output.append(f'__asm__ __volatile__("{record}; nop" ::: "memory");')
            stops[note.file, note.line] = _last_line_of_function(preprocessed, start)
        else:
            notes.append(note)
    return "".join(output) + preprocessed[start:], stops, notes


def with_assembly_in_front(preprocessed: str, lines: Sequence[str]) -> str:
    """The lines follow the first one, which names the file. The line marker after them restores the count."""
    if not lines:
        return preprocessed
    escaped = (line.replace("\\", r"\\").replace('"', r"\"") for line in lines)
    statements = "".join(f'__asm__("{line}");' for line in escaped)  # one long string would upset -pedantic
    first, _, rest = preprocessed.partition("\n")
    return f"{first}\n{statements}\n{first}\n{rest}"


def _check_between_statements(before: str, note: Note) -> None:
    """Anywhere else, such as after `if (c)`, one more statement would change the program's meaning."""
    code = _NOT_CODE.sub("", before).rstrip()
    if code.count("{") <= code.count("}") or not code.endswith((";", "{", "}", ":")):
        raise note.error("in C, a stop must stand between the statements of a block in braces")


def _last_line_of_function(preprocessed: str, position: int) -> int:
    code = _NOT_CODE.sub(lambda match: " " * len(match[0]), preprocessed)
    depth = code.count("{", 0, position) - code.count("}", 0, position)
    for brace in _BRACE.finditer(code, position):
        depth += 1 if brace[0] == "{" else -1
        position = brace.end()
        if depth == 0:
            break
    *_, last = source_lines(preprocessed[:position])
    return last.line


def check_nothing_moved(stop: Stop, last_line: int, rest_of_function: Iterable[Instruction]) -> None:
    """The compiler may put off work on local variables until after a stop, where it would go unchecked.

    Only the lines between the stop and its function's end are sure to have been written behind it.
    """
    instructions = list(rest_of_function)
    if not any(instruction.line for instruction in instructions):
        raise CocoError("a stop in C needs line numbers; take -g0 out of --cflags", stop.file, stop.line)
    for instruction in instructions:
        if instruction.file is None or instruction.line is None or not _COMPUTATION.match(instruction.text):
            continue
        same_file = os.path.normpath(instruction.file) == os.path.normpath(stop.file)
        if not (same_file and stop.line <= instruction.line <= last_line):
            cause = (
                f"the compiler put code from {instruction.file}:{instruction.line} behind this stop; "
                "store its result in a global variable first, "
                "or write 'stop FUNCTION' for a function that is not inlined"
            )
            raise CocoError(cause, stop.file, stop.line)

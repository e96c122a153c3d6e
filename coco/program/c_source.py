"""Taking the annotations out of preprocessed C, and making sure that a stop stays where it was written."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from coco.errors import CocoError
from coco.program.comments import STRING
from coco.program.markers import MARKER, Markers, is_positional
from coco.program.model import Instruction, Stop
from coco.program.notes import Note

_NOT_CODE = re.compile(rf"^#.*|{STRING}|'(?:\\.|[^'\\\n])+'", re.MULTILINE)
# Memory accesses cannot cross a stop, and addi mostly builds addresses and counts loops.
_COMPUTATION = re.compile(r"add |sub|and|or|xor|s[lr]|mul|div|rem")


def extract_notes(preprocessed: str, markers: Markers) -> tuple[str, list[Note], list[Note]]:
    """C that compiles, its stops, and its other annotations. A stop stays, as a statement."""
    output: list[str] = []
    stops, notes = [], []
    start = 0
    for marker in MARKER.finditer(preprocessed):
        output.append(preprocessed[start : marker.start()])
        start = marker.end()
        note = markers.note(marker)
        if is_positional(note):
            _check_between_statements("".join(output), note)
            record = markers.record(marker).replace('"', r"\"")
            output.append(f'__asm__ __volatile__("{record}" ::: "memory");')
            stops.append(note)
        else:
            notes.append(note)
    return "".join(output) + preprocessed[start:], stops, notes


def _check_between_statements(before: str, note: Note) -> None:
    """Anywhere else, such as after `if (c)`, one more statement would change the program's meaning."""
    code = _NOT_CODE.sub("", before).rstrip()
    if code.count("{") <= code.count("}") or not code.endswith((";", "{", "}", ":")):
        raise note.error("in C, a stop must stand between the statements of a block in braces")


def check_nothing_moved(stop: Stop, rest_of_function: Iterable[Instruction]) -> None:
    """The compiler may put off work on local variables until after a stop, where it would go unchecked."""
    for instruction in rest_of_function:
        if instruction.file is None or instruction.line is None or not _COMPUTATION.match(instruction.text):
            continue
        if instruction.line < stop.line or os.path.normpath(instruction.file) != os.path.normpath(stop.file):
            cause = (
                f"the compiler put code from {instruction.file}:{instruction.line} behind this stop; "
                "store its result in a global variable first, "
                "or write 'stop FUNCTION' for a function that is not inlined"
            )
            raise CocoError(cause, stop.file, stop.line)

"""Taking the annotations out of preprocessed C."""

from __future__ import annotations

import re

from coco.program.comments import STRING
from coco.program.markers import MARKER, Markers, is_positional
from coco.program.notes import Note

_NOT_CODE = re.compile(rf"^#.*|{STRING}|'(?:\\.|[^'\\\n])+'", re.MULTILINE)


def extract_notes(preprocessed: str, markers: Markers) -> tuple[str, list[Note]]:
    """C that compiles, and its annotations. Each `stop` stays behind as a statement that records itself."""
    output: list[str] = []
    notes = []
    start = 0
    for marker in MARKER.finditer(preprocessed):
        output.append(preprocessed[start : marker.start()])
        start = marker.end()
        note = markers.note(marker)
        if is_positional(note):
            _check_between_statements("".join(output), note)
            record = markers.record(marker).replace('"', r"\"")
            output.append(f'__asm__ __volatile__("{record}" ::: "memory");')
        else:
            notes.append(note)
    return "".join(output) + preprocessed[start:], notes


def _check_between_statements(before: str, note: Note) -> None:
    """Anywhere else, such as after `if (c)`, one more statement would change the program's meaning."""
    code = _NOT_CODE.sub("", before).rstrip()
    if code.count("{") <= code.count("}") or not code.endswith((";", "{", "}", ":")):
        raise note.error("in C, a stop must stand between the statements of a block in braces")

"""Takes the annotations out of preprocessed C."""

from __future__ import annotations

import re
from collections.abc import Sequence

from coco.program.annotations.comments import STRING
from coco.program.annotations.markers import MARKER, Markers, is_positional
from coco.program.annotations.notes import Note
from coco.program.loading.inline_thumb import with_respelled_assembly
from coco.program.targets import THUMB2_TARGET
from coco.program.toolchain import Origin

_NOT_CODE = re.compile(rf"^#.*|{STRING}|'(?:\\.|[^'\\\n])+'", re.MULTILINE)


def extract_notes(preprocessed: str, markers: Markers) -> tuple[str, set[Origin], list[Note]]:
    """Returns C that compiles, the places of its stops, and its other annotations.

    A stop stays, as a statement. Its nop gives it an address that paths around it do not share.
    """
    if markers.target is THUMB2_TARGET:
        preprocessed = with_respelled_assembly(preprocessed)
    output: list[str] = []
    stops: set[Origin] = set()
    notes: list[Note] = []
    start = 0
    for marker in MARKER.finditer(preprocessed):
        output.append(preprocessed[start : marker.start()])
        start = marker.end()
        note = markers.note(marker)
        if is_positional(note):
            _check_between_statements("".join(output), note)
            record = markers.record(marker).replace('"', r"\"")
            output.append(f'__asm__ __volatile__("{record}; nop" ::: "memory");')
            stops.add((note.file, note.line))
        else:
            notes.append(note)
    return "".join(output) + preprocessed[start:], stops, notes


def with_assembly_in_front(preprocessed: str, lines: Sequence[str]) -> str:
    """Returns the C with lines of assembly in front of it.

    They follow the first line, which names the file. That line is repeated behind them, to restore the count.
    """
    if not lines:
        return preprocessed
    escaped = (line.replace("\\", r"\\").replace('"', r"\"") for line in lines)
    statements = "".join(f'__asm__("{line}");' for line in escaped)  # one long string would upset -pedantic
    first, _, rest = preprocessed.partition("\n")
    return f"{first}\n{statements}\n{first}\n{rest}"


def _check_between_statements(before: str, note: Note) -> None:
    """Refuses a stop where one more statement would change the program's meaning, as after `if (c)`."""
    code = _NOT_CODE.sub("", before).rstrip()
    is_in_block = code.count("{") > code.count("}")
    if not is_in_block or not code.endswith((";", "{", "}", ":")):
        raise note.error(
            f"in C, a {note.text.split()[0].lower()} must stand between the statements of a block in braces"
        )

"""Carrying annotations through the preprocessor and the assembler.

Only those tools know which branches are active and where a `stop` lands. So each annotation becomes
code: first a run of tokens, which the preprocessor keeps or drops and whose macros it expands; then a
record in a section of the object file, which the assembler keeps, drops or repeats.
"""

from __future__ import annotations

import re
import struct
from dataclasses import replace

from coco.program.annotations.comments import Dialect, Piece, split_source
from coco.program.annotations.notes import Note, NoteFinder
from coco.program.inputs import Inputs
from coco.support.errors import CocoError

RECORD_SECTION = ".coco.notes"
MARKER = re.compile(r"__coco_note_(\d+)__(.*?)__coco_end__", re.DOTALL)

_HEAD = re.compile(r"[^=]*=|\S*")  # the keyword and the name, which macros must leave alone
_RECORD = re.compile(rb"(.{8})([^\0]*)\0", re.DOTALL)
_LOCAL_LABEL = 20210811  # any number that a program is unlikely to use
RECORD = re.compile(rf'{_LOCAL_LABEL}: \.pushsection .*?\.asciz "(.*?)"; \.popsection')
_ONLY_LABELS = re.compile(r"(?:\s*[\w.$]+\s*:)*\s*")
_NOTE_IN_DIRECTIVE = re.compile(r"#\s*coco\s*:", re.IGNORECASE)
_NOTE_IN_STRING = re.compile(r"(?:#|//|/\*)\s*coco\s*:", re.IGNORECASE)
_OPEN_ASM = re.compile(r"\b(?:asm|__asm|__asm__)\b[\w\s]*\([^;]*$")
_ASM_REACH = 1 << 14
_IN_ASM = "an annotation cannot stand in the string of an asm statement; put it in a C comment"
_IN_DIRECTIVE = "an annotation cannot stand in a preprocessor directive; give it a line of its own"


class Markers:
    """The annotations of one build, numbered as they are met, and the files that it read."""

    def __init__(self) -> None:
        self._notes: list[Note] = []
        self.inputs = Inputs()

    @property
    def files(self) -> list[str]:
        """Every source and included file."""
        return list(self.inputs.digests)

    def insert(self, text: str, dialect: Dialect, file: str) -> str:
        """The source with a marker for each annotation. Lines keep their numbers.

        Assembly loses its comments, since the preprocessor would read `#` comments as code.
        """
        finder = NoteFinder(file)
        output: list[str] = []
        code, waiting, parentheses = "", "", 0  # the line so far, and markers for its end
        statement = ""  # the latest C code, without its strings
        for piece in split_source(text + "\n", dialect, file):
            if piece.kind == "comment":
                notes = finder.notes_in(piece)
                markers = "".join(self._marker(note, piece, parentheses) for note in notes)
                if dialect is not Dialect.C and not _ONLY_LABELS.fullmatch(code):
                    waiting, markers = waiting + markers, ""
                output += markers, piece.text if dialect is Dialect.C else _blank(piece, dialect)
            elif piece.kind == "newline":
                output += waiting, "\n"
                code, waiting = "", ""
            else:
                output.append(piece.text)
                if piece.kind == "code":
                    statement = f"{statement} {piece.text}"[-_ASM_REACH:] if dialect is Dialect.C else ""
                elif _NOTE_IN_STRING.search(piece.text) and _OPEN_ASM.search(statement):
                    raise CocoError(_IN_ASM, file, piece.line)
                code += piece.text if piece.kind == "code" else '""'
                if piece.in_directive and _NOTE_IN_DIRECTIVE.search(code):
                    raise CocoError(_IN_DIRECTIVE, file, piece.line)
                if piece.kind == "code" and not piece.in_directive:
                    parentheses = max(0, parentheses + piece.text.count("(") - piece.text.count(")"))
        return "".join(output)[:-1]

    def _marker(self, note: Note, comment: Piece, parentheses: int) -> str:
        if comment.in_directive:
            raise note.error(_IN_DIRECTIVE)
        if parentheses:  # it might be a macro's argument, which the macro might drop
            raise note.error("an annotation cannot stand between parentheses")
        head = _HEAD.match(note.text)
        assert head is not None
        self._notes.append(replace(note, text=head[0]))
        return f" __coco_note_{len(self._notes) - 1}__ {note.text[head.end() :]} __coco_end__ "

    def note(self, marker: re.Match[str]) -> Note:
        """The annotation that a marker stands for, with its macros expanded."""
        head = self._notes[int(marker[1])]
        return replace(head, text=" ".join([head.text, *marker[2].split()]))

    def record(self, marker: re.Match[str]) -> str:
        """Assembler statements that record the annotation and the current address, and emit no code."""
        return (
            f'{_LOCAL_LABEL}: .pushsection {RECORD_SECTION}, "", @progbits; '
            f'.4byte {marker[1]}, {_LOCAL_LABEL}b; .asciz "{self.note(marker).text}"; .popsection'
        )

    def recorded(self, section: bytes) -> list[Note]:
        """The annotations in the linked section of records."""
        notes = []
        for header, text in _RECORD.findall(section):
            number, address = struct.unpack("<II", header)
            notes.append(replace(self._notes[number], text=text.decode(errors="replace"), address=address))
        return notes


def _blank(comment: Piece, dialect: Dialect) -> str:
    """clang's assembler takes no block comment behind a register."""
    lines = "\n" * comment.text.count("\n")
    return f" {lines}" if dialect is Dialect.ASSEMBLY else f"/*{lines}*/"


def is_positional(note: Note) -> bool:
    """Whether it matters where in the code the annotation stands."""
    return note.text.lower() == "stop"

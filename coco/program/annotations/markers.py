"""Carries annotations through the preprocessor and the assembler.

Only those tools know which branches are active and where a `stop` lands. So each annotation becomes
code: first a run of tokens, which the preprocessor keeps or drops and whose macros it expands; then a
record in a section of the object file, which the assembler keeps, drops or repeats.
"""

from __future__ import annotations

import re
import struct
from dataclasses import replace

from coco.program.annotations.comments import ONLY_LABELS, Dialect, Piece, split_source
from coco.program.annotations.notes import Note, NoteFinder
from coco.program.inputs import Inputs
from coco.program.targets import RV32_TARGET, Target
from coco.support.errors import CocoError

RECORD_SECTION = ".coco.notes"
MARKER = re.compile(r"__coco_note_(\d+)__(.*?)__coco_end__", re.DOTALL)
AT_SYMBOL = re.compile(
    r"(?<![-+^=])\s+at\s+(?=[A-Za-z_.$])", re.IGNORECASE
)  # in `declassify VALUE at SYMBOL`

_HEAD = re.compile(r"(?i:device)\b|[^=]*=|\S*")  # the keyword and the name, which macros must leave alone
_RECORD = re.compile(rb"(.{8})([^\0]*)\0", re.DOTALL)
_HERE = (
    ".Lcoco.here"  # This is no label, since a label would take a `.thumb_func` from the one that it is for.
)
RECORD = re.compile(rf'\.set {_HERE}, \.; \.pushsection .*?\.asciz "(.*?)"; \.popsection')
_NOTE_IN_DIRECTIVE = re.compile(r"[#@]\s*coco\s*:", re.IGNORECASE)
_NOTE_IN_STRING = re.compile(r"(?:#|@|//|/\*)\s*coco\s*:", re.IGNORECASE)
_OPEN_ASM = re.compile(r"\b(?:asm|__asm|__asm__)\b[\w\s]*\([^;]*$")
_ASM_REACH = 1 << 14
_IN_ASM = "an annotation cannot stand in the string of an asm statement; put it in a C comment"
_IN_DIRECTIVE = "an annotation cannot stand in a preprocessor directive; give it a line of its own"


class _Context:
    """The context follows the code of one file, to tell what an annotation stands next to."""

    def __init__(self, dialect: Dialect, file: str) -> None:
        self._dialect = dialect
        self._file = file
        self._latest_c = ""  # the latest code of a C file, without its strings
        self.line_so_far = ""  # without its comments, and with its strings emptied
        self.open_parentheses = 0

    def take(self, piece: Piece) -> None:
        """Takes in code or a string, and refuses one that hides an annotation."""
        if piece.kind == "code":
            self.line_so_far += piece.text
            if self._dialect is Dialect.C:
                self._latest_c = f"{self._latest_c} {piece.text}"[-_ASM_REACH:]
            if not piece.in_directive:
                opened = piece.text.count("(") - piece.text.count(")")
                self.open_parentheses = max(0, self.open_parentheses + opened)
        else:
            self.line_so_far += '""'
            if _NOTE_IN_STRING.search(piece.text) and _OPEN_ASM.search(self._latest_c):
                raise CocoError(_IN_ASM, self._file, piece.line)
        if piece.in_directive and _NOTE_IN_DIRECTIVE.search(self.line_so_far):
            raise CocoError(_IN_DIRECTIVE, self._file, piece.line)


class Markers:
    """The markers number the annotations of one build as they are met, and know the files that it read."""

    def __init__(self, target: Target = RV32_TARGET) -> None:
        self.target = target
        self._notes: list[Note] = []
        self.inputs = Inputs()

    @property
    def files(self) -> list[str]:
        """Every source and included file."""
        return list(self.inputs.digests)

    @property
    def count(self) -> int:
        """How many annotations have been met so far, in active code or not."""
        return len(self._notes)

    def insert(self, text: str, dialect: Dialect, file: str) -> str:
        """Returns the source with a marker for each annotation. Lines keep their numbers.

        Assembly loses its comments, since the preprocessor would read `#` comments as code.
        """
        finder = NoteFinder(file)
        context = _Context(dialect, file)
        output: list[str] = []
        waiting = ""  # markers for the end of the line, which must not split a statement of assembly
        for piece in split_source(text + "\n", dialect, file, self.target.comment_mark):
            if piece.kind == "comment":
                notes = finder.notes_in(piece)
                markers = "".join(self._marker(note, piece, context.open_parentheses) for note in notes)
                if dialect is Dialect.C:
                    output += markers, piece.text
                elif ONLY_LABELS.fullmatch(context.line_so_far):
                    output += markers, _blank(piece, dialect)
                else:
                    waiting += markers
                    output.append(_blank(piece, dialect))
            elif piece.kind == "newline":
                output += waiting, "\n"
                waiting = ""
                context.line_so_far = ""
            else:
                context.take(piece)
                output.append(piece.text)
        return "".join(output)[:-1]

    def _marker(self, note: Note, comment: Piece, parentheses: int) -> str:
        """Numbers an annotation and returns its marker, which holds the part that macros may expand."""
        if comment.in_directive:
            raise note.error(_IN_DIRECTIVE)
        if parentheses:  # it might be a macro's argument, which the macro might drop
            raise note.error("an annotation cannot stand between parentheses")
        head = _HEAD.match(note.text)
        assert head is not None
        self._notes.append(replace(note, text=head[0]))
        return f" __coco_note_{len(self._notes) - 1}__ {note.text[head.end() :]} __coco_end__ "

    def note(self, marker: re.Match[str]) -> Note:
        """Returns the annotation that a marker stands for, with its macros expanded."""
        head = self._notes[int(marker[1])]
        return replace(head, text=" ".join([head.text, *marker[2].split()]))

    def record(self, marker: re.Match[str]) -> str:
        """Returns assembler statements that record the annotation and its address, and emit no code."""
        return (
            f'.set {_HERE}, .; .pushsection {RECORD_SECTION}, ""; '
            f'.4byte {marker[1]}, {_HERE}; .asciz "{self.note(marker).text}"; .popsection'
        )

    def recorded(self, section: bytes) -> list[Note]:
        """Returns the annotations in the linked section of records."""
        notes = []
        for header, text in _RECORD.findall(section):
            number, address = struct.unpack("<II", header)
            notes.append(replace(self._notes[number], text=text.decode(errors="replace"), address=address))
        return notes


def _blank(comment: Piece, dialect: Dialect) -> str:
    """Returns a blank with a comment's line breaks.

    In plain assembly that is a space, since clang's assembler takes no block comment behind a register.
    """
    lines = "\n" * comment.text.count("\n")
    return f" {lines}" if dialect is Dialect.ASSEMBLY else f"/*{lines}*/"


def is_positional(note: Note) -> bool:
    """Says whether it matters where in the code the annotation stands."""
    keyword, *words = note.text.lower().split() or [""]
    if keyword == "declassify":
        return not AT_SYMBOL.search(note.text)
    return keyword in ("stop", "start") and not words

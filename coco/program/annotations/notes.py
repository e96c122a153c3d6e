"""Finds annotations in comments.

A label that is overlooked can turn a leak into `secure`, so whatever merely resembles an annotation is
an error.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from difflib import SequenceMatcher, get_close_matches

from coco.program.annotations.comments import Dialect, Piece, split_source
from coco.program.source_files import read_text
from coco.support.errors import CocoError

KEYWORDS = ("secret", "random", "public", "output", "stop", "start", "declassify", "device")


@dataclass(frozen=True)
class Note:
    """A note is the unparsed text of one annotation, after `coco:`."""

    text: str
    file: str
    line: int
    address: int | None = None  # where it stands in the linked program, if that is known

    def error(self, cause: str) -> CocoError:
        return CocoError(cause, self.file, self.line)


_KEYWORD = rf"(?:{'|'.join(KEYWORDS)})\b"
_MARKER = re.compile(r"coco\s*:", re.IGNORECASE)
_MARKER_THEN_WORD = re.compile(r"\bcoco\s*:\s*(\w+)", re.IGNORECASE)
_WORD_THEN_ANNOTATION = re.compile(rf"\W*(\w{{3,6}}?)[\W_]*(?:{_KEYWORD}|\b\w+\s+\w+\s*=)", re.IGNORECASE)
_PLACE = r"[\w.$]+(?:\[[^\]]*\]\.[\w.$]+)*(?:\s*\+\s*\w+)?(?:\s*\[[^\]]*\])*"
_CONTINUATION = re.compile(
    rf"(?:[-+^,]\s*{_PLACE}\s*)+$|\^|mod\s+\d|as\s+[ui]\d|(?:secret|public)\s+\w+\s*=\s*{_PLACE}\s*(?:[-+^]|$)",
    re.IGNORECASE,
)
_TRAILING_COMMENT = re.compile(r"#|//|/\*|(?<!\\)@")
_FOREIGN_CHARACTER = re.compile(r"[^\w .$^+\-,:=\[\]()\\@]", re.ASCII)


def _holds_annotation(text: str) -> bool:
    """Says whether the text has `coco:` anywhere, followed by something close to a keyword."""
    return any(
        get_close_matches(word.lower(), KEYWORDS, cutoff=0.85) for word in _MARKER_THEN_WORD.findall(text)
    )


def make_note(text: str, file: str, line: int) -> Note:
    """Returns the note for the text after `coco:`, without any comment that trails it."""
    if _holds_annotation(text):
        raise CocoError("a line may hold only one annotation", file, line)
    text = " ".join(_TRAILING_COMMENT.split(text)[0].split())
    if "->" in text:
        raise CocoError(
            "an annotation cannot follow a pointer; name the variable that it points to", file, line
        )
    if foreign := _FOREIGN_CHARACTER.search(text):
        raise CocoError(f"unexpected character {foreign[0]!r} in an annotation", file, line)
    return Note(text, file, line)


def _undecorated_lines(comment: str) -> list[str]:
    """Returns the lines of a comment without its delimiters, or the stars and marks that adorn them."""
    if comment.startswith("/*"):
        return [re.sub(r"^\s*[*!<]*|\*+\s*$", "", line).strip() for line in comment[2:-2].split("\n")]
    return [re.sub(r"^\s*(?:[#@]+|//+[!<]?)", "", line).strip() for line in comment.split("\n")]


class NoteFinder:
    """Reads the comments of one file, in order."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._last_note_line: int | None = None

    def notes_in(self, comment: Piece) -> list[Note]:
        """Returns the annotations in a comment, and refuses a line that only looks like one."""
        notes = []
        for line, text in enumerate(_undecorated_lines(comment.text), comment.line):
            if marker := _MARKER.match(text):
                notes.append(make_note(text[marker.end() :], self._file, line))
                self._last_note_line = line
            else:
                self._refuse_lookalike(text, line)
        return notes

    def _refuse_lookalike(self, text: str, line: int) -> None:
        if _holds_annotation(text):
            cause = "'coco:' must come first in its comment; to disable an annotation, remove 'coco:'"
            raise CocoError(cause, self._file, line)
        match = _WORD_THEN_ANNOTATION.match(text)
        if match and SequenceMatcher(None, match[1].lower(), "coco").ratio() >= 0.75:
            cause = f"'{text}' looks like an annotation, but does not start with 'coco:'"
            raise CocoError(cause, self._file, line)
        if self._last_note_line == line - 1 and _CONTINUATION.match(text):
            cause = f"'{text}' seems to go on from the line above; an annotation is one line, after 'coco:'"
            raise CocoError(cause, self._file, line)


def read_labels_file(file: str, read: Callable[[str], str] = read_text) -> list[Note]:
    """Returns the annotations of a `--labels` file: its bare lines, and its `coco:` comments."""
    finder = NoteFinder(file)
    notes: list[Note] = []
    bare: dict[int, str] = defaultdict(str)  # each line without its comments
    for piece in split_source(read(file), Dialect.ASSEMBLY, file, "#@"):
        if piece.kind == "comment":
            notes += finder.notes_in(piece)
            bare[piece.line] += " "
        else:
            bare[piece.line] += piece.text
    for line, text in bare.items():
        text = text.strip()
        if text:
            marker = _MARKER.match(text)
            notes.append(make_note(text[marker.end() :] if marker else text, file, line))
    return sorted(notes, key=lambda note: note.line)

"""Hands out the user's comments to the statements that they belong to."""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from coco.program.annotations.comments import Dialect, split_source
from coco.program.loading.preprocess import SourceLine
from coco.program.source_files import c_line, read_text

_ANNOTATION = re.compile(r"\W*coco\s*:", re.IGNORECASE)
_LIKE_DIRECTIVE = re.compile(r"#\s*(\d|if|el|endif|define|undef|include|error|warning|pragma|line)")


class Comments(NamedTuple):
    """These are the comments of one statement."""

    above: tuple[str, ...] = ()
    trailing: str = ""


class _Comment(NamedTuple):
    line: int
    text: str
    is_trailing: bool
    is_in_macro: bool


class QuotedC:
    """Compiled code gets its line of C as a comment, each time that the line changes."""

    def __init__(self) -> None:
        self._quote = cache(c_line)
        self._latest = ""

    def take(self, source: SourceLine, has_instruction: bool) -> Comments:
        quote = self._quote(source.file, source.line) if has_instruction else ""
        if quote in ("", self._latest):
            return Comments()
        self._latest = quote
        return Comments(above=(quote,))

    def rest(self) -> list[str]:
        return []


class AssemblyComments:
    """Assembly keeps all the comments of its main file, in order.

    Of macros and included files, it keeps those that stand beside or right above a statement in use.
    """

    def __init__(self, file: str, dialect: Dialect, mark: str) -> None:
        self._file, self._dialect, self._mark = file, dialect, mark
        self._by_file: dict[str, dict[int, list[_Comment]]] = {}
        lines = self._waiting_in(file)
        self._main_lines = deque(line for line, found in lines.items() if not found[0].is_in_macro)

    def take(self, source: SourceLine, has_instruction: bool) -> Comments:
        """Returns a statement's comments. Only one that trails a line of a macro is given more than once."""
        waiting = self._waiting_in(source.file)
        above = self._passed(source.line) if source.file == self._file else []
        line = source.line - 1
        while any(not comment.is_trailing for comment in waiting.get(line, ())):
            above += waiting.pop(line)
            line -= 1
        above.sort(key=lambda comment: comment.line)

        beside = waiting.get(source.line, [])
        trailing = [comment.text for comment in beside if comment.is_trailing]
        beside[:] = [comment for comment in beside if comment.is_in_macro or not comment.is_trailing]
        return Comments(tuple(comment.text for comment in above), " ".join(trailing))

    def rest(self) -> list[str]:
        """Returns the comments behind the main file's last statement."""
        waiting = self._waiting_in(self._file)
        return [comment.text for line in self._main_lines for comment in waiting.get(line, ())]

    def _passed(self, line: int) -> list[_Comment]:
        """Takes the main file's comments before a line, apart from those in macros."""
        waiting = self._waiting_in(self._file)
        passed: list[_Comment] = []
        while self._main_lines and self._main_lines[0] < line:
            passed += waiting.pop(self._main_lines.popleft(), ())
        return passed

    def _waiting_in(self, file: str) -> dict[int, list[_Comment]]:
        if file not in self._by_file:
            self._by_file[file] = defaultdict(list)
            for comment in _comments_in(file, self._dialect, self._mark):
                self._by_file[file][comment.line].append(comment)
        return self._by_file[file]


def _comments_in(file: str, dialect: Dialect, mark: str) -> Iterator[_Comment]:
    """Yields an assembly file's comments line by line, without its annotations."""
    follows_code, macro_depth = False, 0
    for piece in split_source(read_text(file), dialect, file, mark):
        if piece.kind == "newline":
            follows_code = False
        elif piece.kind != "comment":
            follows_code = follows_code or bool(piece.text.strip())
            macro_depth += piece.text.count(".macro") - piece.text.count(".endm")
        else:
            for line, text in enumerate(_as_line_comments(piece.text, mark), piece.line):
                if not _ANNOTATION.match(text):
                    yield _Comment(line, text, follows_code and line == piece.line, macro_depth > 0)


def _as_line_comments(comment: str, mark: str) -> Iterator[str]:
    """Yields each line of a comment in a form that neither the preprocessor nor the assembler misreads."""
    is_block = comment.startswith("/*")
    for line in (comment[2:-2] if is_block else comment).split("\n"):
        text = line.strip().rstrip("\\")
        if is_block or _LIKE_DIRECTIVE.match(text) or not text.startswith((mark, "//")):
            text = f"// {text.lstrip('*# ')}".rstrip()
        yield text

"""Splits source text into code, strings, comments and preprocessor directives."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from typing import Literal

from coco.support.errors import CocoError


class Dialect(Enum):
    C = auto()
    ASSEMBLY = auto()  # `#` at the start of a line always starts a comment
    ASSEMBLY_WITH_CPP = auto()  # `#` starts a comment or a directive


@dataclass(frozen=True)
class Piece:
    """A piece is a stretch of a file. Joined, the pieces give the file back."""

    kind: Literal["code", "string", "comment", "newline"]
    text: str
    line: int
    in_directive: bool


STRING = r'"(?:\\.|[^"\\\n])*"'
ONLY_LABELS = re.compile(r"(?:\s*[\w.$]+\s*:)*\s*")
_BLOCK_COMMENT = r"/\*.*?\*/"
_TO_END_OF_LINE = r"(?:\\[ \t]*\n|[^\n])*"
_CODE = r"""\\[ \t]*\n|\\@|[^\n"'/#@\\]+|."""  # In a macro, `\@` is a number.


def _lexer(comment: str, character: str) -> re.Pattern[str]:
    """Returns the pattern of one piece, given a dialect's patterns for line comments and characters."""
    return re.compile(
        rf"(?P<comment>{_BLOCK_COMMENT}|{comment})|(?P<string>{STRING}|{character})"
        rf"|(?P<newline>\n)|(?P<code>{_CODE})",
        re.DOTALL,
    )


_ONE_CHARACTER = r"'(?:\\.|[^'\\\n])'"
# The look-behind tells a digit separator from a quote.
_C_LEXER = _lexer(f"//{_TO_END_OF_LINE}", r"(?<![0-9A-Fa-f])'(?:\\.|[^'\\\n])+'|" + _ONE_CHARACTER)


@cache
def _lexer_of(dialect: Dialect, comment_marks: str) -> re.Pattern[str]:
    if dialect is Dialect.C:
        return _C_LEXER
    rest = r"[^\n]*" if dialect is Dialect.ASSEMBLY else _TO_END_OF_LINE
    return _lexer(f"(?://|[{comment_marks}]){rest}", _ONE_CHARACTER)


_DIRECTIVE = re.compile(r"#([ \t]*)([a-z_]+)\b((?:\\[ \t]*\n|(?!//|/\*)[^#\n])*)")
_ANYTHING = r"(?s:.*)"
_ONE_NAME = r"\s*\w+\s*"
_CONDITION = r"(?s:(?!.*\w[ \t]+\w).*\S.*)"  # no two words in a row
# What must follow each directive's name for `# name ...` not to be prose.
_OPERANDS = {
    **dict.fromkeys(("if", "elif"), _CONDITION),
    **dict.fromkeys(("ifdef", "ifndef", "elifdef", "elifndef", "undef"), _ONE_NAME),
    **dict.fromkeys(("else", "endif"), r"\s*"),
    **dict.fromkeys(("include", "include_next"), r'\s*(?:".*"|<.*>|\w+(?:\(.*\))?)\s*'),
    **dict.fromkeys(("error", "warning", "pragma"), _ANYTHING),
    "define": r"\s+[A-Za-z_](?s:.*)",
    "line": r'\s+\d+\s+".*"\s*',
}
_ONLY_IN_CONDITIONALS = {"elif", "elifdef", "elifndef", "else", "endif", "error", "warning"}


def _directive_at(text: str, position: int, open_conditionals: int) -> str | None:
    """Returns the name of the directive that a line's leading `#` starts, or None if it starts a comment."""
    match = _DIRECTIVE.match(text, position)
    if not match or match[2] not in _OPERANDS:
        return None
    spaced, name, operands = match.groups()
    if not spaced:
        return name
    if name in _ONLY_IN_CONDITIONALS and not open_conditionals:
        return None
    return name if re.fullmatch(_OPERANDS[name], re.sub(r"\bdefined\b", "!", operands)) else None


def split_source(text: str, dialect: Dialect, file: str, comment_marks: str = "#") -> Iterator[Piece]:
    """Yields the pieces of a file's text, in order.

    In assembly, each of the `comment_marks` starts a comment. So does a `#` in place of a statement.
    """
    position = 0
    line = 1
    open_conditionals = 0
    line_is_blank = True  # so far
    statement = ""  # the code since the start of the line, or since a semicolon
    in_directive = False
    while position < len(text):
        if line_is_blank and text[position] == "#" and dialect is not Dialect.ASSEMBLY:
            name = _directive_at(text, position, open_conditionals) or ""
            in_directive = bool(name) or dialect is Dialect.C
            if name.startswith("if"):
                open_conditionals += 1
            elif name == "endif":
                open_conditionals -= 1
        marks = comment_marks
        if text[position] == "#" and ONLY_LABELS.fullmatch(statement):
            marks = "#"
        match = _lexer_of(Dialect.C if in_directive else dialect, marks).match(text, position)
        assert match is not None
        piece = Piece(match.lastgroup, match[0], line, in_directive)  # type: ignore[arg-type]
        if piece.kind == "code" and text.startswith("/*", position):
            raise CocoError("this comment is never closed", file, line)
        yield piece
        if piece.kind == "newline":
            line_is_blank, statement, in_directive = True, "", False
        elif piece.kind != "comment" and not piece.text.isspace():
            line_is_blank = False
            statement = (statement + piece.text).rpartition(";")[2]
        line += piece.text.count("\n")
        position = match.end()

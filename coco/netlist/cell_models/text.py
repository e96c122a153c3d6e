"""The text of a Verilog file, with the places of its modules and primitives.

Nothing here expands a macro or takes a branch of an `ifdef. Edits keep every line in its place and every such
directive, so the front end still does both.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

NAME = r"(?:\\\S+|[A-Za-z_][\w$]*)"

_NAME = re.compile(NAME)
_COMMENT_OR_WORD = re.compile(r'(//[^\n]*|/\*.*?(?:\*/|\Z))|"(?:[^"\\\n]|\\.)*+"|\\\S+', re.DOTALL)
_LANDMARK = re.compile(
    r"`(?P<directive>celldefine|endcelldefine|resetall)\b"
    rf"|(?:\(\*[^()]*\*\)\s*)*+(?<![\w$`\\])(?P<keyword>module|primitive)\s+(?P<name>{NAME})"
    r"|(?<![\w$\\])end(?P<ended>module|primitive)\b"
)
_KEPT = re.compile(r"\n|`(?:ifdef|ifndef|elsif|undef)\s+\w+|`(?:else|endif)\b|`define\b(?:\\\n|.)*")
_INCLUDE = re.compile(r'`include\s*"([^"\n]+)"')


class Definition(NamedTuple):
    """A module or a user-defined primitive."""

    name: str
    start: int
    end: int
    is_primitive: bool
    is_cell: bool  # a primitive, or a module under `celldefine


class Edit(NamedTuple):
    """New text, of one line, for a stretch of a file."""

    start: int
    end: int
    text: str = ""


def names_in(code: str) -> set[str]:
    """Returns the identifiers and keywords of some code, without the backslash of an escaped one."""
    return {name.removeprefix("\\") for name in set(_NAME.findall(code))}


class Source:
    """A Verilog file."""

    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        self.text = text

    @cached_property
    def code(self) -> str:
        """The text with spaces in place of its comments."""
        return _COMMENT_OR_WORD.sub(
            lambda found: re.sub(r"[^\n]", " ", found[0]) if found[1] else found[0], self.text
        )

    @cached_property
    def cells(self) -> list[Definition]:
        """The primitives, and the modules under `celldefine."""
        definitions = []
        is_under_celldefine = False
        opened: Definition | None = None
        for mark in _LANDMARK.finditer(self.code):
            if mark["directive"]:
                is_under_celldefine = mark["directive"] == "celldefine"
            elif mark["keyword"] and not opened:
                is_primitive = mark["keyword"] == "primitive"
                name = mark["name"].removeprefix("\\")
                opened = Definition(name, mark.start(), 0, is_primitive, is_primitive or is_under_celldefine)
            elif mark["ended"] and opened:
                if opened.is_cell:
                    definitions.append(opened._replace(end=mark.end()))
                opened = None
        return definitions

    def includes(self) -> list[re.Match[str]]:
        """Returns each `include of a plain file name, which is group 1."""
        return list(_INCLUDE.finditer(self.code)) if "`include" in self.text else []

    def code_of(self, definition: Definition) -> str:
        return self.code[definition.start : definition.end]

    def code_outside_cells(self) -> str:
        return self._edited(self.code, [Edit(cell.start, cell.end) for cell in self.cells])

    def blanks_around(self, spans: Iterable[tuple[int, int]]) -> list[Edit]:
        """Returns the edits that remove everything but these stretches, which must not overlap."""
        bounds = [0, *chain.from_iterable(sorted(spans)), len(self.text)]
        return [Edit(start, end) for start, end in zip(bounds[::2], bounds[1::2], strict=True) if start < end]

    def edited(self, edits: Iterable[Edit]) -> str:
        """Returns the text with these edits. One that lies within another is left out."""
        return self._edited(self.text, edits)

    def _edited(self, text: str, edits: Iterable[Edit]) -> str:
        parts = []
        position = 0
        for edit in sorted(edits, key=lambda edit: edit.start):
            if edit.start >= position:
                kept = _KEPT.findall(self.code, edit.start, edit.end)
                parts += [text[position : edit.start], " ".join([edit.text, *kept, ""])]
                position = edit.end
        return "".join([*parts, text[position:]])

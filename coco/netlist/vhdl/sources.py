"""The text of a design's VHDL files, and the units that it declares.

GHDL gets all units in one library, so that a user need not say which file belongs to which.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from coco.support.errors import CocoError
from coco.support.files import read_bytes

MAX_BYTES = 2**28
_STANDARD_LIBRARIES = {"ieee", "std", "work"}

_NO_CODE = re.compile(r"""'.'|"[^"\n]*"|--[^\n]*|/\*.*?\*/""", re.DOTALL)
_UNIT = re.compile(
    r"\b(entity|package|configuration|context)\s+(\w+)\s+(?:of\s+\w+\s+)?is\b(?!\s+new\b)", re.IGNORECASE
)
_PACKAGE_INSTANCE = re.compile(r"\bpackage\s+(\w+)\s+is\s+new\b", re.IGNORECASE)
_ARCHITECTURE = re.compile(r"\barchitecture\s+(\w+)\s+of\s+(\w+)\s+is\b", re.IGNORECASE)
_LIBRARY_CLAUSE = re.compile(r"\blibrary\s+(\w+(?:\s*,\s*\w+)*)\s*;", re.IGNORECASE)
_SELECTED_NAME = re.compile(r"(?<![\w.])(\w+)(?=\.(\w+))")
_INSTANCE = re.compile(
    r":\s*(?:entity\s+|component\s+)?(?:\w+\.)?(\w+)\s*(?:\(\s*\w+\s*\)\s*)?(?:generic|port)\s+map\b"
    r"|\buse\s+entity\s+\w+\.(\w+)",
    re.IGNORECASE,
)
_USE_CLAUSE = re.compile(r"\buse\s+(\w+)\.(\w+)\.\w+\s*;", re.IGNORECASE)
_PUNCTUATION = re.compile(r"[();]")
_ELEMENT = re.compile(
    r"\s*(?:(?:signal|constant)\s+)?([\w\s,]+):\s*(?:(in|out|inout|buffer)\s+)?((?:\w+\.)*(\w+)[^:]*)",
    re.IGNORECASE,
)
_DERIVED_TYPE = re.compile(
    r"\b(?:subtype\s+(\w+)\s+is\s+(?:\w+\.)*(\w+)|type\s+(\w+)\s+is\s+(array)\b)", re.I
)


class Element(NamedTuple):
    """A generic or a port."""

    name: str
    mode: str  # in lower case, as is the type
    type_mark: str
    subtype: str  # the type mark with its constraint


@dataclass(frozen=True)
class Entity:
    name: str
    file: Path
    generics: tuple[Element, ...]
    ports: tuple[Element, ...]
    header_end: int  # the position in the file at which its declarations may begin


@dataclass(frozen=True)
class Source:
    """One file. Its text has a character for each column that GHDL counts."""

    path: Path
    text: str

    @cached_property
    def code(self) -> str:
        """The text with blanks in place of its comments and its literal strings."""
        return _NO_CODE.sub(_blank, self.text)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(line_break.end() for line_break in re.finditer("\n", self.text))]

    def position(self, line: int, column: int) -> int:
        return self._line_starts[line - 1] + column - 1

    def line_of(self, position: int) -> int:
        return self.text.count("\n", 0, position) + 1


class Sources:
    """All VHDL files of a design. Keys are in lower case, since VHDL ignores case."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.files = _in_one_library([_read(path) for path in paths])
        self.entities: dict[str, Entity] = {}
        self.architectures: dict[str, list[str]] = defaultdict(list)  # of each entity, in the files' order
        self.configurations: set[str] = set()
        self.instantiated: set[str] = set()  # the names of entities and of components
        self._declared_in: dict[str, Path] = {}
        self._base_types: dict[str, str] = {}
        for source in self.files:
            self._add_units(source)

    def base_type(self, type_mark: str) -> str:
        """Returns the type behind any subtypes, or `array` for an array type of the design's own."""
        for _ in self._base_types:  # a longer chain would be a circle
            type_mark = self._base_types.get(type_mark, type_mark)
        return type_mark

    def _add_units(self, source: Source) -> None:
        for unit in _UNIT.finditer(source.code):
            kind, name = unit[1].lower(), unit[2]
            self._declare(f"'{name}'", source, unit.start())
            if kind == "entity":
                generics, end = _clause("generic", source.code, unit.end())
                ports, end = _clause("port", source.code, end)
                self.entities[name.lower()] = Entity(name, source.path, generics, ports, end)
            elif kind == "configuration":
                self.configurations.add(name.lower())
        for unit in _ARCHITECTURE.finditer(source.code):
            self._declare(f"architecture '{unit[1]}' of '{unit[2]}'", source, unit.start())
            self.architectures[unit[2].lower()].append(unit[1])
        self.instantiated |= {"".join(names).lower() for names in _INSTANCE.findall(source.code)}
        for subtype, base, array_type, array in _DERIVED_TYPE.findall(source.code.lower()):
            self._base_types[subtype or array_type] = base or array

    def _declare(self, title: str, source: Source, position: int) -> None:
        """Refuses a second unit of one name. GHDL would take one of the two in silence."""
        if first := self._declared_in.get(title.lower()):
            cause = f"{title} is declared in {first} already; coco reads all libraries as one"
            raise CocoError(cause, source.path, source.line_of(position))
        self._declared_in[title.lower()] = source.path


def _blank(match: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", match[0])


def _read(path: Path) -> Source:
    text = read_bytes(path, "design", MAX_BYTES).decode("latin-1")  # the character set of VHDL
    return Source(path, re.sub(r"\r\n?", "\n", text).expandtabs(8))


def _in_one_library(files: list[Source]) -> list[Source]:
    """Returns the files with `work` in place of each library of the design's own."""
    libraries: set[str] = set()
    units = {"all"}
    for source in files:
        code = source.code.lower()
        libraries.update(re.findall(r"\w+", " ".join(_LIBRARY_CLAUSE.findall(code))))
        units.update(name for _, name in _UNIT.findall(code))
        units.update(_PACKAGE_INSTANCE.findall(code))
    libraries -= _STANDARD_LIBRARIES
    return [_renamed(source, libraries, units) for source in files] if libraries else files


def _renamed(source: Source, libraries: set[str], units: set[str]) -> Source:
    def unless_missing(clause: re.Match[str]) -> str:
        """Drops the use of a vendor's package that is not given. Most files use nothing of it."""
        is_missing = clause[1].lower() in libraries and clause[2].lower() not in units
        return _blank(clause) if is_missing else clause[0]

    source = Source(source.path, _USE_CLAUSE.sub(unless_missing, source.text))
    code = source.code
    spans = [name.span(1) for name in _SELECTED_NAME.finditer(code) if name[2].lower() in units]
    for clause in _LIBRARY_CLAUSE.finditer(code):
        spans += [name.span() for name in re.compile(r"\w+").finditer(code, *clause.span(1))]
    pieces = []
    position = 0
    for start, end in sorted(spans):
        if code[start:end].lower() in libraries:
            pieces += [source.text[position:start], "work"]
            position = end
    return Source(source.path, "".join(pieces) + source.text[position:])


def _clause(keyword: str, code: str, position: int) -> tuple[tuple[Element, ...], int]:
    """Returns the elements of an entity's clause, if that begins at `position`, and where it ends."""
    opening = re.compile(rf"\s*{keyword}\s*\(", re.IGNORECASE).match(code, position)
    if not opening:
        return (), position
    elements: list[Element] = []
    depth = 1
    start = opening.end()
    for mark in _PUNCTUATION.finditer(code, start):
        if depth == 0:  # so this is the clause's semicolon
            return tuple(elements), mark.end()
        if depth == 1 and mark[0] != "(":
            if declared := _ELEMENT.match(code, start, mark.start()):
                names, mode, subtype, type_mark = declared.groups("in")
                for name in re.findall(r"\w+", names):
                    elements.append(Element(name, mode.lower(), type_mark.lower(), subtype))
            start = mark.end()
        depth += {"(": 1, ")": -1, ";": 0}[mark[0]]
    return tuple(elements), start

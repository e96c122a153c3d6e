"""Reads what the linker needs to know of an object file, and marks the sections that it must keep."""

from __future__ import annotations

import struct
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

_HEADER = struct.Struct("<32xI12xHH")  # where the section headers are, their count, and that of their names
_SECTION = struct.Struct("<10I")
_FLAGS_OFFSET = 8  # within a section's header
_SYMBOL = struct.Struct("<I8xBxH")
_RELOCATIONS = {4: struct.Struct("<4xI4x"), 9: struct.Struct("<4xI")}  # by the type of their section

_SYMBOL_TABLE, _ZEROS = 2, 8  # types of sections
_ALLOCATED, _RETAINED = 0x2, 0x200000  # flags of sections
_LOCAL, _WEAK = 0, 2  # bindings of symbols
_UNDEFINED, _COMMON = 0, 0xFFF2  # in place of a section's index

# A compiler gives these names to the sections that it makes up. Any other name is the programmer's choice.
_SINGLE_ITEM_PREFIXES = (".text.", ".data.", ".sdata.", ".bss.", ".sbss.", ".rodata.", ".srodata.")


@dataclass(frozen=True)
class LinkInput:
    """An input is an object file in the build's scratch folder."""

    path: Path
    name: str  # of the user's file that it comes from
    is_optional: bool = False  # as in a library: it is linked only if something needs one of its symbols


class _Section(NamedTuple):
    name_offset: int
    type: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int
    alignment: int
    entry_size: int


class _Symbol(NamedTuple):
    name: str
    binding: int
    section_index: int


class ObjectFile:
    """An object file is read with `struct`, since pyelftools would take longer than the link does."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self._table_offset, count, names_index = _HEADER.unpack_from(data)
        table = data[self._table_offset : self._table_offset + count * _SECTION.size]
        self._sections = [_Section(*fields) for fields in _SECTION.iter_unpack(table)]
        names = self._contents(self._sections[names_index])
        self._section_names = [_string(names, section.name_offset) for section in self._sections]

    @property
    def is_compiled(self) -> bool:
        """Whether a compiler wrote the code. Compilers sign their work in the section .comment."""
        return ".comment" in self._section_names

    @cached_property
    def defined(self) -> set[str]:
        """The names of all the symbols that the file defines, local ones included."""
        return {symbol.name for symbol in self._symbols if symbol.name and symbol.section_index != _UNDEFINED}

    @cached_property
    def exported(self) -> set[str]:
        return {symbol.name for symbol in self._symbols if symbol.binding != _LOCAL} & self.defined

    @cached_property
    def imported(self) -> set[str]:
        return {symbol.name for symbol in self._symbols if symbol.binding != _LOCAL} - self.defined

    @cached_property
    def settled(self) -> set[str]:
        """The symbols that the file defines for good: no other file's definition can take their place."""
        yielding = {symbol.name for symbol in self._symbols if symbol.binding == _WEAK}
        tentative = {symbol.name for symbol in self._symbols if symbol.section_index == _COMMON}
        return self.defined - yielding - tentative

    @cached_property
    def strong(self) -> set[str]:
        return self.exported & self.settled

    @cached_property
    def contents(self) -> list[object]:
        """All that the file puts into a program, for comparison. Debug information is no part of it."""
        found: list[object] = [self.exported, list(self.references())]
        for name, section in zip(self._section_names, self._sections, strict=True):
            if section.flags & _ALLOCATED:
                found += [name, section.alignment, section.size, self._contents(section)]
            elif section.type in _RELOCATIONS and self._sections[section.info].flags & _ALLOCATED:
                found.append(self._contents(section))
        return found

    def section_bytes(self, name: str) -> bytes:
        if name not in self._section_names:
            return b""
        return self._contents(self._sections[self._section_names.index(name)])

    def references(self) -> Iterator[tuple[str, int]]:
        """Yields the symbol and the type of each relocation in code or data."""
        for section in self._sections:
            if section.type in _RELOCATIONS and self._sections[section.info].flags & _ALLOCATED:
                for (info,) in _RELOCATIONS[section.type].iter_unpack(self._contents(section)):
                    yield self._symbols[info >> 8].name, info & 0xFF

    def retaining(self, names: Container[str]) -> bytes:
        """Returns the file with a mark on each section that the linker must keep, referred to or not.

        Those are the sections that define one of `names`, and all that a person has written or named. In
        assembly, code may run on into the next section, and data may be reached from its neighbour.
        """
        named = {symbol.section_index for symbol in self._symbols if symbol.name in names}
        is_compiled = self.is_compiled
        marked = bytearray(self.data)
        for index, (name, section) in enumerate(zip(self._section_names, self._sections, strict=True)):
            may_be_dropped = is_compiled and name.startswith(_SINGLE_ITEM_PREFIXES) and index not in named
            if section.flags & _ALLOCATED and not may_be_dropped:
                position = self._table_offset + index * _SECTION.size + _FLAGS_OFFSET
                struct.pack_into("<I", marked, position, section.flags | _RETAINED)
        return bytes(marked)

    @cached_property
    def _symbols(self) -> list[_Symbol]:
        symbols = []
        for table in self._sections:
            if table.type == _SYMBOL_TABLE:
                names = self._contents(self._sections[table.link])
                for name_offset, info, index in _SYMBOL.iter_unpack(self._contents(table)):
                    symbols.append(_Symbol(_string(names, name_offset), info >> 4, index))
        return symbols

    def _contents(self, section: _Section) -> bytes:
        if section.type == _ZEROS:
            return b""
        return self.data[section.offset : section.offset + section.size]


def _string(table: bytes, offset: int) -> str:
    return table[offset : table.index(0, offset)].decode(errors="surrogateescape")

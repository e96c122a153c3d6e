"""Holds each `random from` against what the compiler knows of its function.

For C that coco compiles, the IR tells. For code from another compiler, the debug information does.
"""

from __future__ import annotations

import os
import re
from collections.abc import Container, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from typing import Any, NamedTuple

from elftools.common.exceptions import DWARFError

from coco.program.annotations.notes import Note
from coco.program.elf import DAMAGE, open_elf
from coco.program.loading.llvm_ir import Module
from coco.program.loading.roots import sources_of_randomness
from coco.program.model import RandomSource
from coco.support.errors import CocoError
from coco.support.monitor import Monitor

_INTEGER_RESULT = re.compile(r"(?P<sign>signext )?(?:noundef )?\bi(?P<bits>\d+) @")
_HIDDEN_RESULT = " sret("
_STATED_TYPE = re.compile(r"\bas\s+[ui](\d+)\b", re.IGNORECASE)
_STATED_MODULUS = re.compile(r"\smod\s", re.IGNORECASE)
_STATED_BUFFER = re.compile(r"\(\s*[^\s)]")
_WORD_BITS = (8, 16, 32, 64)
_REGISTER_BITS = 32
_BOOLEAN, _SIGNED = 0x02, (0x05, 0x06)  # DWARF's encodings of base types


class ResultType(NamedTuple):
    """This is the integer type that a function returns."""

    bits: int
    is_signed: bool


_IN_MEMORY = ResultType(0, is_signed=False)
"""The type of a struct that a function returns through a hidden pointer."""


def result_types(modules: Sequence[Module], names: Container[str]) -> dict[str, ResultType]:
    """Returns the integer types that these functions return. Where files differ, the narrowest counts."""
    types: dict[str, ResultType] = {}
    for module in modules:
        defined = {function.name: function.line for function in module.functions}
        for name, line in (module.declarations | defined).items():
            if name in names and _HIDDEN_RESULT in module.lines[line]:
                types[name] = _IN_MEMORY
            result = _INTEGER_RESULT.search(module.lines[line]) if name in names else None
            if result is not None:
                found = ResultType(int(result["bits"]), is_signed=bool(result["sign"]))
                types[name] = min(found, types.get(name, found))
    return types


def with_result_types(notes: Sequence[Note], types: Mapping[str, ResultType]) -> list[Note]:
    """Returns the notes, where each `random from` that states no type has that of its function.

    A caller relies on a narrow result to be extended, so 32 random bits would mask more than it does.
    """
    typed = []
    for note in notes:
        name = next(iter(sources_of_randomness([note])), "")
        if name in types and not _STATED_BUFFER.search(note.text):
            typed.append(_with_type(note, name, types[name]))
        else:
            typed.append(note)
    return typed


def _with_type(note: Note, name: str, result: ResultType) -> Note:
    if result is _IN_MEMORY:
        raise note.error(
            f"'{name}' returns a struct through a hidden pointer; "
            f"name that buffer, as in `{name}(REGISTER, BYTES)`"
        )
    stated = _STATED_TYPE.search(note.text)
    has_modulus = bool(_STATED_MODULUS.search(note.text))
    if result.bits not in _WORD_BITS and not has_modulus and not stated:
        what = "a bool" if result.bits == 1 else f"{result.bits} bits"
        raise note.error(f"'{name}' returns {what}; add 'mod {1 << result.bits}'")
    if stated and result.bits in _WORD_BITS and int(stated[1]) > result.bits:
        raise note.error(
            f"'{name}' returns only {result.bits} bits, so its result cannot be taken {stated[0]}"
        )
    if stated and int(stated[1]) <= _REGISTER_BITS < result.bits:
        raise note.error(
            f"'{name}' returns two registers; in place of '{stated[0]}', give its range by 'mod'"
        )
    if stated or result.bits == _REGISTER_BITS:
        return note
    letter = "i" if result.is_signed and not has_modulus else "u"
    bits = min((bits for bits in _WORD_BITS if bits >= result.bits), default=max(_WORD_BITS))
    return replace(note, text=f"{note.text} as {letter}{bits}")


def check_ranges(sources: Sequence[RandomSource], types: Mapping[str, ResultType]) -> None:
    """Refuses a source whose words are not all values of its function's type.

    The upper bits of a narrow result are zeros or its sign. The wrong one of these may hide a leak.
    """
    for source in sources:
        result = types.get(source.name)
        if source.buffer or result is None or result.bits % _REGISTER_BITS == 0:
            continue
        stated = _values(source.modulus, source.is_signed)
        possible = _values(1 << result.bits, result.is_signed)
        if stated[0] not in possible or stated[-1] not in possible:
            cause = (
                f"'{source.name}' returns values from {possible[0]} to {possible[-1]}, "
                f"so it cannot be uniform from {stated[0]} to {stated[-1]}"
            )
            raise CocoError(cause, source.file, source.line)


def _values(count: int, is_signed: bool) -> range:
    lowest = -(count // 2) if is_signed else 0
    return range(lowest, lowest + count)


def check_prebuilt_sources(notes: Sequence[Note], elf: bytes, monitor: Monitor) -> dict[str, ResultType]:
    """Refuses a source that another compiler has inlined. Returns the types that it gave to the results."""
    names = sources_of_randomness(notes)
    types = {}
    for name, entry in _entries_of(names, elf, monitor):
        if entry.tag == "DW_TAG_inlined_subroutine":
            note = next(note for note in notes if name in sources_of_randomness([note]))
            raise note.error(
                f"the compiler has inlined '{name}' into {_enclosing_function(entry)}, where coco cannot "
                "replace it; declare it __attribute__((noipa)) or noinline, or give coco the C sources"
            )
        if result := _integer_type(entry):
            types[name] = result
    return types


def _entries_of(names: Set[str], data: bytes, monitor: Monitor) -> Iterator[tuple[str, Any]]:
    """Yields the debug information's entries for these functions, and for the places that inline them."""
    try:
        elf = open_elf(data)
        if not names or not elf.has_dwarf_info(strict=True):
            return
        for unit in elf.get_dwarf_info(relocate_dwarf_sections=False, follow_links=False).iter_CUs():
            monitor.tick("Reading the debug information")
            for entry in unit.iter_DIEs():
                if (
                    entry.tag in ("DW_TAG_subprogram", "DW_TAG_inlined_subroutine")
                    and _name_of(entry) in names
                ):
                    yield _name_of(entry), entry
    except (*DAMAGE, DWARFError, NotImplementedError) as error:
        # Going on would take a narrow result for 32 random bits, which can hide a leak.
        cause = f"`random from` needs the debug information, which cannot be read ({error})"
        raise CocoError(f"{cause}; strip it, and state each result's type, as in `as u8`") from error


def _name_of(entry: Any) -> str:
    if "DW_AT_name" in entry.attributes:
        return os.fsdecode(entry.attributes["DW_AT_name"].value)
    if "DW_AT_abstract_origin" in entry.attributes:
        return _name_of(entry.get_DIE_from_attribute("DW_AT_abstract_origin"))
    return ""


def _enclosing_function(entry: Any) -> str:
    while entry.tag != "DW_TAG_subprogram" and entry.get_parent() is not None:
        entry = entry.get_parent()
    return _name_of(entry)


def _integer_type(entry: Any) -> ResultType | None:
    """Returns the type of a function's result, behind any typedef, if that is a base type."""
    while "DW_AT_type" in entry.attributes and entry.tag not in ("DW_TAG_pointer_type", "DW_TAG_array_type"):
        entry = entry.get_DIE_from_attribute("DW_AT_type")
    if entry.tag != "DW_TAG_base_type":
        return None
    encoding = entry.attributes["DW_AT_encoding"].value
    bits = 1 if encoding == _BOOLEAN else 8 * entry.attributes["DW_AT_byte_size"].value
    return ResultType(bits, is_signed=encoding in _SIGNED)

"""Reads the memory image and the symbols of a linked ELF file."""

from __future__ import annotations

import io
import re
import struct
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

from elftools.common.exceptions import DWARFError, ELFError
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

from coco.isa.instruction import Instruction, InstructionSet
from coco.program.c_types import Function, Variable
from coco.program.dwarf import DebugInfo
from coco.program.machines import arm_state, check_machine
from coco.program.model import Section, Symbol
from coco.program.targets import Target
from coco.support.errors import CocoError, suggest

ELF_MAGIC = b"\x7fELF"
MAX_IMAGE_BYTES = 16 << 20

# What pyelftools lets out on a damaged file.
DAMAGE = (
    ELFError,
    ArithmeticError,
    AssertionError,
    AttributeError,
    LookupError,
    TypeError,
    ValueError,
    struct.error,
)

_SYMBOL = struct.Struct("<IIIBBH")
_UNDEFINED = 0  # as a section index
_FUNCTION = 2  # the last of the symbol types that name code or data
_USE_FLAGS = SH_FLAGS.SHF_WRITE | SH_FLAGS.SHF_ALLOC | SH_FLAGS.SHF_EXECINSTR
# Besides local labels, these are the mapping symbols, which say where code or data begins.
_INTERNAL = re.compile(r"\$[xd]|\$[at](?:$|\.)|\.L")
_THUMB_CODE = re.compile(r"\$t(?:$|\.)")
_ARM_CODE = re.compile(r"\$a(?:$|\.)")
_UNLINKED_KINDS = {"ET_DYN": "position-independent"}


class _TableEntry(NamedTuple):
    name: str
    address: int
    size: int
    section_index: int
    is_function: bool


@dataclass(frozen=True)
class Definition:
    """A definition is a symbol with the section that holds it, if that is part of the image."""

    address: int
    size: int
    section: Section | None
    is_function: bool = False


@dataclass(frozen=True)
class Image:
    """An image is what a linked ELF file puts into memory, with its symbols."""

    sections: tuple[Section, ...]
    definitions: dict[str, list[Definition]]  # files may each have a local symbol of the same name
    entry: int
    initialised: frozenset[str]  # the sections that start-up code can be expected to fill
    instruction_set: InstructionSet
    code_starts: list[int]  # in order, some addresses at which an instruction is known to start
    debug_info: DebugInfo

    def find(self, name: str) -> Definition:
        """Returns the one symbol of this name. The caller adds to an error where the name was used."""
        found = self.definitions.get(name, [])
        if not found:
            raise CocoError(f"unknown symbol '{name}'{suggest(name, self.definitions)}")
        if len(found) > 1:
            raise CocoError(f"'{name}' is ambiguous: {len(found)} files define a symbol of that name")
        return found[0]

    def symbols(self) -> dict[str, Symbol]:
        """Returns the symbols whose names are not ambiguous."""
        return {
            name: Symbol(found[0].address, found[0].size)
            for name, found in self.definitions.items()
            if len(found) == 1
        }

    def code_at(self, address: int) -> bytes:
        """Returns up to four bytes of code, and none outside the executable sections."""
        section = self._code_section(address)
        if section is None:
            return b""
        offset = address - section.address
        return section.data[offset : offset + 4]

    def decode(self, address: int) -> Instruction | None:
        """Returns the instruction at an address, unless that lies outside the executable sections."""
        section = self._code_section(address)
        if section is None:
            return None
        start = section.address
        if earlier_starts := bisect_right(self.code_starts, address):
            start = max(start, self.code_starts[earlier_starts - 1])
        preceding = section.data[start - section.address : address - section.address]
        return self.instruction_set.decode(self.code_at(address), address, preceding)

    def _code_section(self, address: int) -> Section | None:
        for section in self.sections:
            if section.executable and 0 <= address - section.address < len(section.data):
                return section
        return None

    def is_code(self, name: str) -> bool:
        """Says whether a symbol of this name lies in the code."""
        return any(self.code_at(symbol.address) for symbol in self.definitions.get(name, ()))

    def variables(self) -> Iterator[Variable]:
        """Yields the variables of the debug information, which is read only as far as the caller goes."""
        with _reading_debug_info():
            yield from self.debug_info.variables()

    def functions(self) -> list[Function]:
        """Returns the functions of the debug information."""
        with _reading_debug_info():
            return list(self.debug_info.functions())


@contextmanager
def _reading_debug_info() -> Iterator[None]:
    try:
        yield
    except (*DAMAGE, DWARFError, NotImplementedError, RecursionError) as error:
        raise CocoError(f"cannot read the debug information: {error}") from None


def open_elf(data: bytes) -> Any:
    return ELFFile(io.BytesIO(data))


def read_image(data: bytes, file: str, target: Target) -> Image:
    try:
        elf = open_elf(data)
        _check_kind(elf, file, target)
        return _image(elf, file, target)
    except DAMAGE as error:
        raise CocoError(f"the ELF file is damaged: {error}", file) from None


def section_bytes(data: bytes, name: str) -> bytes:
    section = open_elf(data).get_section_by_name(name)
    return b"" if section is None else bytes(section.data())


def constant_names(object_file: bytes) -> set[str]:
    """Returns the symbols that an object file defines as read-only data."""
    elf = open_elf(object_file)
    read_only = set()
    for index, header in enumerate(elf.iter_sections()):
        if header["sh_flags"] & _USE_FLAGS == SH_FLAGS.SHF_ALLOC:
            read_only.add(index)
    return {symbol.name for symbol in _symbols(elf) if symbol.section_index in read_only}


def check_code(elf: Any, file: str, target: Target) -> None:
    """Refuses an ELF file of any kind whose code the target cannot run."""
    if elf["e_machine"] == "EM_ARM" and any(_ARM_CODE.match(symbol.name) for symbol in _symbols(elf)):
        raise arm_state(file)
    check_machine(elf, file, target)


def _check_kind(elf: Any, file: str, target: Target) -> None:
    check_code(elf, file, target)
    if elf["e_type"] != "ET_EXEC":
        kind = _UNLINKED_KINDS.get(elf["e_type"], elf["e_type"])
        raise CocoError(f"the ELF file is {kind}; coco takes a statically linked executable", file)


def _image(elf: Any, file: str, target: Target) -> Image:
    headers = {index: header for index, header in enumerate(elf.iter_sections()) if _is_loaded(header)}
    if sum(header["sh_size"] for header in headers.values()) > MAX_IMAGE_BYTES:
        raise CocoError(f"code and data exceed the limit of {MAX_IMAGE_BYTES >> 20} MiB", file)
    sections = {index: _section(header) for index, header in headers.items()}

    # Firmware stores its data at another address, from which start-up code copies it.
    segments = list(elf.iter_segments("PT_LOAD"))
    copies: dict[str, Section] = {}
    for index, section in sections.items():
        address = _load_address(headers[index], segments)
        if address != section.address:
            copies[section.name] = Section(
                f"{section.name} (load image)", address, section.data, executable=False
            )
    symbols = list(_symbols(elf))
    entry = elf["e_entry"]
    return Image(
        sections=(*sections.values(), *copies.values()),
        definitions=_definitions(symbols, sections),
        entry=entry & ~1 if elf["e_machine"] == "EM_ARM" else entry,
        initialised=frozenset({*copies, ".bss", ".sbss"} if copies else ()),
        instruction_set=target.instruction_set,
        code_starts=sorted(
            symbol.address for symbol in symbols if symbol.is_function or _THUMB_CODE.match(symbol.name)
        ),
        debug_info=DebugInfo(elf),
    )


def _definitions(symbols: list[_TableEntry], sections: dict[int, Section]) -> dict[str, list[Definition]]:
    definitions: dict[str, list[Definition]] = defaultdict(list)
    for symbol in symbols:
        if _INTERNAL.match(symbol.name):
            continue
        section = sections.get(symbol.section_index)
        definition = Definition(symbol.address, symbol.size, section, symbol.is_function)
        if definition not in definitions[symbol.name]:
            definitions[symbol.name].append(definition)
    return dict(definitions)


def _is_loaded(header: Any) -> bool:
    is_thread_template = header["sh_flags"] & SH_FLAGS.SHF_TLS and header["sh_type"] == "SHT_NOBITS"
    return bool(header["sh_flags"] & SH_FLAGS.SHF_ALLOC and header["sh_size"] and not is_thread_template)


def _section(header: Any) -> Section:
    data = header.data()
    if len(data) != header["sh_size"] or header["sh_addr"] + len(data) > 1 << 32:
        raise ValueError(f"section {header.name} is cut short")
    return Section(header.name, header["sh_addr"], data, bool(header["sh_flags"] & SH_FLAGS.SHF_EXECINSTR))


def _load_address(header: Any, segments: list[Any]) -> int:
    """Returns where a section's bytes are stored before start-up code copies them."""
    for segment in segments:
        offset = header["sh_offset"] - segment["p_offset"]
        if header["sh_type"] != "SHT_NOBITS" and 0 <= offset < segment["p_filesz"]:
            return int(segment["p_paddr"] + offset)
    return int(header["sh_addr"])


def _symbols(elf: Any) -> Iterator[_TableEntry]:
    """Yields the symbols of code and data. pyelftools takes 50 times as long over a firmware's table."""
    is_arm = elf["e_machine"] == "EM_ARM"
    for table in elf.iter_sections("SHT_SYMTAB"):
        names = table.stringtable.data()
        for start, address, size, info, _, index in _SYMBOL.iter_unpack(table.data()):
            name = names[start : names.index(0, start)].decode(errors="replace")
            kind = info & 15
            if not name or kind > _FUNCTION or index == _UNDEFINED:
                continue
            if is_arm and kind == _FUNCTION:
                address &= ~1  # That bit only marks the code as Thumb.
            yield _TableEntry(name, address, size, index, is_function=kind == _FUNCTION)

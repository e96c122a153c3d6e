"""Finds the instruction at an address, the source line that it came from, and its inlined calls."""

from __future__ import annotations

import os
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from elftools.common.exceptions import DWARFError
from elftools.elf.constants import P_FLAGS

from coco.isa.instruction import Flow, Instruction
from coco.program.elf import DAMAGE, Image, open_elf
from coco.program.inlining import Inlining
from coco.program.loading.built import Build
from coco.program.model import InlinedCall, RandomSource
from coco.program.source_files import shown_lines

_UNREADABLE = (*DAMAGE, DWARFError, NotImplementedError, RecursionError)


class _Row(NamedTuple):
    """A row holds the addresses that one source line produced."""

    start: int
    end: int
    file: str  # relative to `folder`, where the compiler ran
    line: int
    folder: str


class Listing:
    """A listing reads debug information and sources on first use, since merely running needs neither."""

    def __init__(
        self, build: Build, image: Image, files: Sequence[str], sources: Sequence[RandomSource] = ()
    ) -> None:
        self._build = build
        self._image = image
        self._given = {os.path.normpath(file): file for file in files}
        self._paths: dict[str, str] = {}  # where to read each file that an instruction has named
        self._instructions = {source.address: _whole_call(source, image) for source in sources}
        self._source_addresses = {source.address for source in sources}  # Their own code never runs.
        self._lines = cache(shown_lines)

    def instruction_at(self, pc: int) -> Instruction:
        """Returns the instruction at an address. Outside the code, that is one of no bytes."""
        if pc not in self._instructions:
            self._instructions[pc] = self._decode(pc)
        return self._instructions[pc]

    def _decode(self, pc: int) -> Instruction:
        instruction = self._image.decode(pc)
        if instruction is None:
            return Instruction(pc, size=0, mnemonic="", text="(no code)")
        row = self._row_at(pc)
        if row is None:
            return instruction
        file, line = self._build.locate(row.file, row.line)
        is_ours = file != row.file  # We assembled it here, whatever folder its debug information names.
        name = self._name_of(file, folder="" if is_ours else row.folder)
        return replace(instruction, file=name, line=line, source=self._quote(name, line))

    def inlined_calls_at(self, pc: int) -> tuple[InlinedCall, ...]:
        """Returns the inlined calls that hold an instruction, the innermost first."""
        try:
            return tuple(self._inlined_calls(pc))
        except _UNREADABLE:
            return ()

    def _inlined_calls(self, pc: int) -> Iterator[InlinedCall]:
        if self._inlining is None or pc in self._source_addresses:
            return
        for site in self._inlining.call_sites(pc):
            file = _file_names(self._dwarf.line_program_for_CU(site.unit))[site.file_index]
            if os.path.basename(file) in self._build.flattened:
                return  # This is a compiler's assembly, whose table of C files the build has replaced.
            name = self._name_of(file, _folder_of(site.unit))
            yield InlinedCall(site.function, name, site.line, self._quote(name, site.line))

    def _name_of(self, file: str, folder: str) -> str:
        """Returns a file's name for reports, and notes that the file is to be read from `folder`."""
        file = os.path.normpath(file)
        name = self._given.get(file, file)
        self._paths[name] = os.path.join(folder, file)
        return name

    def _quote(self, file: str, line: int) -> str | None:
        lines = self.source_lines(file)
        return lines[line - 1].strip() if 0 < line <= len(lines) else None

    def _row_at(self, pc: int) -> _Row | None:
        index = bisect_right(self._rows, pc, key=lambda row: row.start) - 1
        if index < 0 or pc >= self._rows[index].end:
            return None
        return self._rows[index]

    def source_lines(self, file: str) -> list[str]:
        """Returns the lines of a file that an instruction or an annotation names."""
        return self._lines(self._paths.get(file, file))

    @cached_property
    def _rows(self) -> list[_Row]:
        try:
            return sorted(_line_rows(self._elf, self._dwarf)) if self._dwarf else []
        except _UNREADABLE:  # a verdict does not need source lines
            return []

    @cached_property
    def _elf(self) -> Any:
        return open_elf(self._build.elf)

    @cached_property
    def _dwarf(self) -> Any:
        """The debug information, or None if there are no source lines."""
        if not self._elf.has_section(".debug_line"):
            return None
        return self._elf.get_dwarf_info(relocate_dwarf_sections=False, follow_links=False)

    @cached_property
    def _inlining(self) -> Inlining | None:
        return Inlining(self._dwarf, self._starts_at_zero) if self._dwarf else None

    def _starts_at_zero(self, function: str) -> bool:
        return any(symbol.address == 0 for symbol in self._image.definitions.get(function, ()))


def _whole_call(source: RandomSource, image: Image) -> Instruction:
    """Returns one instruction that stands for all that a source of randomness does."""
    return Instruction(
        source.address,
        size=4,
        mnemonic="random",
        text=f"random from {source.name}",
        reads=(image.instruction_set.link_register, *source.arguments),
        writes=source.results,
        flow=Flow.RETURN,
        has_hidden_state=True,
        file=source.file,
        line=source.line,
    )


def _line_rows(elf: Any, dwarf: Any) -> Iterator[_Row]:
    """Yields the rows of an ELF file's DWARF line tables."""
    for unit in dwarf.iter_CUs():
        table = dwarf.line_program_for_CU(unit)
        if table is None:
            continue
        folder, files = _folder_of(unit), _file_names(table)
        states = (entry.state for entry in table.get_entries() if entry.state is not None)
        discarded, starts_sequence = False, True
        for state, following in pairwise(states):
            if starts_sequence:  # linkers move the lines of code that they drop to address 0
                discarded = state.address == 0 and not _has_code_at_zero(elf)
            starts_sequence = state.end_sequence
            if state.end_sequence or discarded:
                continue
            if state.line and state.address < following.address:
                yield _Row(state.address, following.address, files[state.file], state.line, folder)


def _folder_of(unit: Any) -> str:
    """Returns the folder in which a unit was compiled."""
    attribute = unit.get_top_DIE().attributes.get("DW_AT_comp_dir")
    return os.fsdecode(attribute.value) if attribute else ""


def _has_code_at_zero(elf: Any) -> bool:
    return any(
        segment["p_vaddr"] == 0 and segment["p_flags"] & P_FLAGS.PF_X
        for segment in elf.iter_segments("PT_LOAD")
    )


def _file_names(table: Any) -> dict[int, str]:
    """Returns a line table's files by index. DWARF 5 counts them from 0, and older versions from 1."""
    first = 0 if table["version"] >= 5 else 1
    names = {}
    for index, entry in enumerate(table["file_entry"], first):
        folder = table["include_directory"][entry.dir_index - first] if entry.dir_index else b""
        names[index] = os.fsdecode(os.path.join(folder, entry.name))
    return names

"""Finds the instruction at an address, and the source line that it came from."""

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
from coco.program.loading.built import Build
from coco.program.model import RandomSource
from coco.program.source_files import shown_lines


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
        file = os.path.normpath(file)
        name = self._given.get(file, file)
        self._paths[name] = file if is_ours else os.path.join(row.folder, file)
        lines = self.source_lines(name)
        source = lines[line - 1].strip() if line <= len(lines) else None
        return replace(instruction, file=name, line=line, source=source)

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
            return sorted(_line_rows(self._build.elf))
        except (*DAMAGE, DWARFError, NotImplementedError):  # a verdict does not need source lines
            return []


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


def _line_rows(data: bytes) -> Iterator[_Row]:
    """Yields the rows of an ELF file's DWARF line tables."""
    elf = open_elf(data)
    if not elf.has_section(".debug_line"):
        return
    dwarf = elf.get_dwarf_info(relocate_dwarf_sections=False, follow_links=False)
    for unit in dwarf.iter_CUs():
        table = dwarf.line_program_for_CU(unit)
        if table is None:
            continue
        attribute = unit.get_top_DIE().attributes.get("DW_AT_comp_dir")
        folder = os.fsdecode(attribute.value) if attribute else ""
        files = _file_names(table)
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

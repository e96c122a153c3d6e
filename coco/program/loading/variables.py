"""Finds the names of C variables that are also names of registers."""

from __future__ import annotations

import re
from collections.abc import Iterable

from elftools.common.exceptions import DWARFError

from coco.isa.instruction import InstructionSet
from coco.program.annotations.notes import Note
from coco.program.elf import DAMAGE, open_elf
from coco.program.loading.units import Unit
from coco.program.toolchain import clang_error, run_tool
from coco.support.monitor import Monitor

_BARE_WORD = re.compile(r"\b\w+\b(?!\s*[\[=])")
_VARIABLE_TAGS = ("DW_TAG_variable", "DW_TAG_formal_parameter")


def bare_registers(notes: Iterable[Note], instruction_set: InstructionSet) -> set[str]:
    """Returns the registers that the annotations name without [HIGH:LOW], as they spell them."""
    words = {word for note in notes for word in _BARE_WORD.findall(note.text)}
    return {word for word in words if word.lower() in instruction_set.registers}


def declared_in_source(names: set[str], unit: Unit, monitor: Monitor) -> set[str]:
    """Returns those of `names` that a C file declares. Members of structs do not count."""
    if not names or names.isdisjoint(re.findall(r"\w+", unit.source.read_text("latin-1"))):
        return set()
    arguments = [*unit.flags, "-fsyntax-only", "-Xclang", "-ast-list", str(unit.source)]
    result = run_tool("clang", arguments, unit.file, monitor)
    if result.returncode:
        raise clang_error(result.stderr, unit.file)
    return names.intersection(result.stdout.split("\n"))


def declared_in_elf(names: set[str], data: bytes, monitor: Monitor) -> set[str]:
    """Returns those of `names` that the debug information gives to a variable or a parameter."""
    found: set[str] = set()
    try:
        elf = open_elf(data)
        if not names or not elf.has_dwarf_info(strict=True):
            return found
        for unit in elf.get_dwarf_info(relocate_dwarf_sections=False, follow_links=False).iter_CUs():
            monitor.tick("Reading the debug information")
            for entry in unit.iter_DIEs():
                if entry.tag in _VARIABLE_TAGS and "DW_AT_name" in entry.attributes:
                    found.add(entry.attributes["DW_AT_name"].value.decode(errors="replace"))
    except (*DAMAGE, DWARFError, NotImplementedError):  # as in a file without debug information
        pass
    return names & found

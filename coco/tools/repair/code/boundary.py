"""What is read of the registers beyond the program's own code: by its callers, and by its annotations."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from coco.program.model import Program
from coco.tools.repair.listing.line import Line, Role

_RESERVED = ("gp", "tp")
"""No function may change these registers, where the instruction set has them."""
_EXPORT = re.compile(r"\.(?P<binding>globa?l|weak) (?P<name>\S+)")


@dataclass(frozen=True)
class Boundary:
    final: frozenset[int]  # the registers whose values count at the end of the run
    returned: frozenset[int]  # those that a caller from another file may read behind a return
    weak_symbols: tuple[str, ...]  # another file may replace such a function by one that reads more

    def reads_in(self, program: Program) -> dict[int, set[int]]:
        """Returns the registers that count at an address, whatever the instruction there reads."""
        reads = defaultdict[int, set[int]](set)
        instruction_set = program.instruction_set
        for source in program.random_sources:
            reads[source.address].update(instruction_set.argument_registers)
        passed = {*instruction_set.argument_registers, instruction_set.link_register}
        for address in self._replaceable_functions(program):
            reads[address].update(passed, _promised_registers(program))
        for declassification in program.declassifications:
            registers = (place.register for place in declassification.value.places)
            reads[declassification.address].update(register for register in registers if register is not None)
        return reads

    def _replaceable_functions(self, program: Program) -> set[int]:
        """Returns where the user's own build may have other code, which reads any argument and returns."""
        addresses = {name: symbol.address & ~1 for name, symbol in program.symbols.items()}
        weak = (addresses[name] for name in self.weak_symbols if name in addresses)
        supplied = (address for address in addresses.values() if address in program.library_code)
        return {*weak, *supplied, *program.undefined}


def boundary_of(program: Program, lines: Sequence[Line]) -> Boundary:
    """A listing that exports a function keeps the calling convention, even if this run would not notice."""
    exports = list(
        filter(None, (_EXPORT.fullmatch(line.op) for line in lines if line.role is Role.DIRECTIVE))
    )
    exported = {export["name"] for export in exports} - {"_start"}
    has_functions = not exported.isdisjoint(_code_labels(lines))
    return Boundary(
        _final_registers(program),
        _promised_registers(program) if has_functions else frozenset(),
        tuple(export["name"] for export in exports if export["binding"] == "weak"),
    )


def _code_labels(lines: Sequence[Line]) -> set[str]:
    """Returns the labels that lead to an instruction, with nothing but other labels and remarks between."""
    labels, waiting = set[str](), list[str]()
    for line in lines:
        if line.role is Role.LABEL:
            waiting.append(line.op[:-1])
        elif line.is_instruction:
            labels.update(waiting)
            waiting = []
        elif line.op.startswith((".section", ".text", ".data", ".bss")):
            waiting = []
    return labels


def _promised_registers(program: Program) -> frozenset[int]:
    """Returns the registers that the calling convention gives a meaning behind a return."""
    instruction_set = program.instruction_set
    reserved = [number for name, number in instruction_set.registers.items() if name in _RESERVED]
    return frozenset(
        [*instruction_set.preserved_registers, *instruction_set.argument_registers[:2], *reserved]
    )


def _final_registers(program: Program) -> frozenset[int]:
    """Returns the outputs and what the calling convention promises, or else all. The flags need an output."""
    instruction_set = program.instruction_set
    outputs = [annotation for annotation in program.annotations if annotation.kind == "output"]
    places = [place for output in outputs for place in output.places]
    named = frozenset(place.register for place in places if place.register is not None)
    if program.is_call:
        return named | _promised_registers(program)
    if outputs:
        return named
    return frozenset(instruction_set.registers.values()) - {instruction_set.flags_register}

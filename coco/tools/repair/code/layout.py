"""A listing once it is built: where each of its lines lies, and what the instructions there do."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from coco.isa.instruction import Instruction
from coco.tools.repair.code.boundary import Boundary
from coco.tools.repair.code.building import Unbuildable, Workshop
from coco.tools.repair.code.entries import Entry, listed
from coco.tools.repair.code.flags import use_of_flags
from coco.tools.repair.code.liveness import Live, Liveness
from coco.tools.repair.listing.distances import taken_labels
from coco.tools.repair.listing.line import Line, Role

_START, _END, _VALUE = "coco.start.", "coco.end.", "coco.value."
_NARROW_DISTANCE = re.compile(r"\.(?P<size>byte|short|half) (?P<value>.*[\w)]-\(?[A-Za-z_.$].*)")


@dataclass(frozen=True)
class Site:
    """A site is a line that a remedy may serve."""

    line: Line
    instruction: Instruction  # the last one, if the assembler makes several of the line
    reads: frozenset[int]  # the registers whose earlier values the line needs
    writes: frozenset[int]
    live: Live  # before the line
    live_after: Live
    written_flags: int


class Layout:
    """A layout builds the entries with a symbol at each line of code."""

    def __init__(self, entries: Sequence[Entry], workshop: Workshop, boundary: Boundary) -> None:
        self.entries, self._boundary = entries, boundary
        self.built = workshop.build(self._marked_lines())
        self.program = self.built.program
        self._refuse_cut_distances()

    def index_at(self, pc: int) -> int | None:
        """Returns the index of the entry that holds the instruction at an address."""
        return self._indices.get(pc)

    def site(self, index: int) -> Site:
        extent = self.extents[index]
        reads, written = set[int](), set[int]()
        for instruction in self.instructions_of(index):
            reads |= set(instruction.reads) - written
            written |= set(instruction.writes)
        return Site(
            self.entries[index].line,
            instruction,
            frozenset(reads),
            frozenset(written),
            self._liveness.before(extent.start),
            self._liveness.before(extent.stop),
            use_of_flags(instruction, self.program).written,
        )

    def instructions(self) -> Iterator[Instruction]:
        for index in self.extents:
            yield from self.instructions_of(index)

    def instructions_of(self, index: int) -> Iterator[Instruction]:
        """Yields the instructions that the assembler has made of a line."""
        extent = self.extents[index]
        pc = extent.start
        while pc < extent.stop:
            instruction = self.program.instruction_at(pc)
            yield instruction
            pc = instruction.next_pc

    @cached_property
    def extents(self) -> dict[int, range]:
        """The addresses of each line of code that the linker has kept, by the index of its entry."""
        symbols, extents = self.program.symbols, {}
        for index in range(len(self.entries)):
            if start := symbols.get(f"{_START}{index}"):
                end = symbols.get(f"{_END}{index}") or symbols[f"{_START}{index + 1}"]
                extents[index] = range(start.address, end.address)
        return extents

    @cached_property
    def _indices(self) -> dict[int, int]:
        return {pc: index for index, extent in self.extents.items() for pc in extent[::2]}

    @cached_property
    def _liveness(self) -> Liveness:
        roots = (extent.start for extent in self.extents.values())
        return Liveness(self.program, roots, self._landings(), self._boundary)

    def _landings(self) -> Iterator[int]:
        """Yields the code behind each label whose address the program takes, as it may return there."""
        taken = taken_labels([entry.line for entry in self.entries])
        is_taken = False
        for index, entry in enumerate(self.entries):
            if entry.line.role is Role.LABEL:
                is_taken |= entry.line.op[:-1] in taken
            elif entry.line.is_instruction:
                if is_taken and index in self.extents:
                    yield self.extents[index].start
                is_taken = False

    def _refuse_cut_distances(self) -> None:
        """The assembler silently cuts a distance between two labels to the size of its table's entries."""
        for index, entry in enumerate(self.entries):
            distance = _NARROW_DISTANCE.fullmatch(entry.line.op)
            value = self.program.symbols.get(f"{_VALUE}{index}")
            if distance and value:
                limit = 1 << (8 if distance["size"] == "byte" else 16)
                if limit <= value.address < (1 << 32) - limit // 2:
                    raise Unbuildable(
                        "the repair moves these labels too far apart for their table", entry.line
                    )

    def _marked_lines(self) -> Iterator[Line]:
        """Yields the lines with their symbols. An end needs none where the next line of code starts."""
        unended = None
        for line, index in listed(self.entries):
            if index is not None and line.is_instruction:
                yield _symbol(f"{_START}{index}")
                unended = index
            elif unended is not None:
                yield _symbol(f"{_END}{unended}")
                unended = None
            if distance := _NARROW_DISTANCE.fullmatch(line.op):
                yield _symbol(f"{_VALUE}{index}", distance["value"])
            yield line
        if unended is not None:
            yield _symbol(f"{_END}{unended}")


def _symbol(name: str, value: str = ".") -> Line:
    return Line(-1, f".set {name}, {value}", role=Role.DIRECTIVE)

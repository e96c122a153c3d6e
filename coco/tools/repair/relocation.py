"""Where a repair moves the places in the code whose addresses a program can hold."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from coco.program.model import Program
from coco.simulation.memory_map import extent_of
from coco.tools.repair.draft import Draft
from coco.tools.repair.listing import Line, Role
from coco.tools.repair.trial import Trials

_MARK = "coco.place."
_TAKES_OWN_ADDRESS = ("auipc", "tail", "jump")
_DISPLACEMENT = 64
"""Instructions. An alignment of code could swallow fewer."""


class Relocation:
    """The places are labels, return addresses, and instructions that take their own address.

    `plain` is the listing of `original` before any change, and `repaired` the listing after the repair.
    """

    def __init__(self, original: Program, plain: Draft, repaired: Draft, trials: Trials) -> None:
        self._original, self._plain, self._repaired, self._trials = original, plain, repaired, trials

    def is_same_place(self, old: int, new: int) -> bool:
        """Whether `old` is the address of a place in the original, and `new` of that place in the repair."""
        if self._original.instruction_set.code_pointer(0) and old % 2 == new % 2 == 1:  # the Thumb bit
            old, new = old - 1, new - 1
        code = [extent_of(section) for section in self._original.sections if section.executable]
        if not any(extent.start <= old <= extent.stop for extent in code):
            return False
        return any((address, new) in self._moves for address in self._in_plain_listing(old))

    @cached_property
    def displaced(self) -> Program:
        """The unrepaired program with its code further up. That changes each address, and no mere number."""
        gap = [Line(-1, ".text", fixed_role=Role.DIRECTIVE), *[Line(-1, "nop")] * _DISPLACEMENT]
        return self._trials.build(Draft((*gap, *self._plain.lines), self._plain.spot)).program

    def _in_plain_listing(self, address: int) -> Iterator[int]:
        """As one listing, the functions of several files may be linked in another order."""
        yield address
        before = {
            name: symbol for name, symbol in self._original.symbols.items() if symbol.address <= address
        }
        nearest = max(before, key=lambda name: before[name].address, default="")
        if moved := self._marked_plain.symbols.get(nearest):
            yield moved.address + address - before[nearest].address

    @cached_property
    def _marked_plain(self) -> Program:
        return self._marked(self._plain)

    @cached_property
    def _moves(self) -> set[tuple[int, int]]:
        old, new = self._marked_plain.symbols, self._marked(self._repaired).symbols
        return {(old[name].address, new[name].address) for name in old if name.startswith(_MARK)}

    def _marked(self, draft: Draft) -> Program:
        """The program with a symbol at each place."""
        lines: list[Line] = []
        for line in draft.listed():
            mark = Line(line.key, f"{_MARK}{line.key}:", fixed_role=Role.LABEL)
            if line.op in _TAKES_OWN_ADDRESS:
                lines += [mark, line]
            elif line.role in (Role.LABEL, Role.CALLS):
                lines += [line, mark]
            else:
                lines.append(line)
        return self._trials.build(Draft(tuple(lines), draft.spot)).program

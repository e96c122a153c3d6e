"""Tells where a repair has moved the places whose addresses a program can hold."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from coco.program.model import Program
from coco.simulation.memory_map import contents, extent_of
from coco.tools.repair.code.building import Workshop
from coco.tools.repair.comparison.final_state import data_extents, has_same_layout
from coco.tools.repair.listing.line import Line, Role

_MARK = "coco.place."
_TAKES_OWN_ADDRESS = ("auipc", "tail", "jump")
_CALL = re.compile(r"call|jalr?|blx?(?:eq|ne|h[si]|l[oste]|mi|pl|v[sc]|g[et])?")
_PAGE = 1 << 12
_DISPLACEMENT = 64
"""So many instructions go before the code to move it. An alignment could swallow fewer."""


class Relocation:
    """The places in code are labels, return addresses, and instructions that take their own address.

    `plain` is the listing of `original` before any change, and `built` the program of `repaired`. Nothing is
    built before a question needs it.
    """

    def __init__(
        self,
        original: Program,
        plain: Sequence[Line],
        repaired: Sequence[Line],
        built: Program,
        workshop: Workshop,
    ) -> None:
        self._original, self._plain = original, plain
        self._repaired, self._built = repaired, built
        self._workshop = workshop

    def is_same_datum(self, old: int, new: int) -> bool:
        """Says whether `old` points into the original's data, and `new` to the same byte in the repair."""
        if not _lies_in(old, data_extents(self._original)) or not _lies_in(new, data_extents(self._built)):
            return False
        if not self._has_moved_data:
            return False
        is_named = False
        for name, symbol in self._original.symbols.items():
            moved, offset = self._built.symbols.get(name), old - symbol.address
            if moved is None or offset < 0:
                continue
            if new - moved.address == offset and (offset <= symbol.size or not symbol.size):
                return True
            is_named = is_named or offset < symbol.size
        return not is_named and _initial_byte(self._original, old) == _initial_byte(self._built, new)

    def is_same_code(self, old: int, new: int) -> bool:
        """Says whether `old` is the address of a place in the original, and `new` of that in the repair."""
        has_thumb_bit = self._original.instruction_set.code_pointer(0) == 1
        if has_thumb_bit and old % 2 == new % 2 == 1:
            old, new = old - 1, new - 1
        if not _lies_in(
            old, [extent_of(section) for section in self._original.sections if section.executable]
        ):
            return self._is_same_upper_part(old, new)
        if (old, new) in _moves(self._original, self._built):
            return True
        return any((address, new) in self._moved_places for address in self._in_plain_listing(old))

    @cached_property
    def displaced(self) -> Program:
        """The unrepaired program with its code further up. That changes each address, and no mere number."""
        gap = [Line(-1, ".text", role=Role.DIRECTIVE), *[Line(-1, "nop")] * _DISPLACEMENT]
        return self._workshop.build([*gap, *self._plain]).program

    def _is_same_upper_part(self, old: int, new: int) -> bool:
        """Says whether one `auipc` may have made both words, by adding whole pages to its own address."""
        names = [f"{_MARK}{line.key}" for line in self._plain if line.op == "auipc"]
        if not names:
            return False
        before, after = self._marked_plain.symbols, self._marked_repair.symbols
        return any(
            (old - before[name].address) % _PAGE == (new - after[name].address) % _PAGE == 0
            for name in names
            if name in after
        )

    @cached_property
    def _has_moved_data(self) -> bool:
        return not has_same_layout(self._original, self._built)

    def _in_plain_listing(self, address: int) -> Iterator[int]:
        """Yields where an address may lie in the listing, which may link the functions in another order."""
        yield address
        earlier = {name: symbol.address for name, symbol in self._original.symbols.items()}
        earlier = {name: start for name, start in earlier.items() if start <= address}
        nearest = max(earlier, key=earlier.__getitem__, default="")
        if moved := self._marked_plain.symbols.get(nearest):
            yield moved.address + address - earlier[nearest]

    @cached_property
    def _marked_plain(self) -> Program:
        return self._workshop.build(_with_marks(self._plain)).program

    @cached_property
    def _marked_repair(self) -> Program:
        return self._workshop.build(_with_marks(self._repaired)).program

    @cached_property
    def _moved_places(self) -> set[tuple[int, int]]:
        return _moves(self._marked_plain, self._marked_repair)


def _moves(old: Program, new: Program) -> set[tuple[int, int]]:
    """Returns the two addresses of each symbol that both programs have."""
    return {
        (old.symbols[name].address, new.symbols[name].address) for name in old.symbols.keys() & new.symbols
    }


def _with_marks(lines: Sequence[Line]) -> Iterator[Line]:
    """Yields the lines with a symbol at each place. An added line has no origin, and makes no place."""
    for line in lines:
        mark = Line(line.key, f"{_MARK}{line.key}:", role=Role.LABEL)
        if line.origin and line.op in _TAKES_OWN_ADDRESS:
            yield mark
        yield line
        if line.origin and (line.role is Role.LABEL or _CALL.fullmatch(line.op)):
            yield mark


def _lies_in(address: int, extents: Sequence[range]) -> bool:
    """Says whether an address lies in one of the extents, or just behind one."""
    return any(extent.start <= address <= extent.stop for extent in extents)


def _initial_byte(program: Program, address: int) -> bytes:
    """Returns all that identifies data without a symbol, such as a string."""
    return contents(program.sections, range(address, address + 1))

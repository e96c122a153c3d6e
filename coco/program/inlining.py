"""Finds in DWARF the calls that a compiler has inlined around an address."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

from elftools.dwarf.ranges import BaseAddressEntry

from coco.program.dwarf import name_of, number_of

_SCOPES = ("DW_TAG_subprogram", "DW_TAG_inlined_subroutine", "DW_TAG_lexical_block")


class CallSite(NamedTuple):
    """A call site is the place where `function` was inlined."""

    function: str
    unit: Any
    file_index: int  # into the unit's line table
    line: int


class Inlining:
    """Only the compilation units that hold an address in question are read."""

    def __init__(self, dwarf: Any, starts_at_zero: Callable[[str], bool]) -> None:
        """`starts_at_zero` says whether a function of some name is at address 0."""
        self._dwarf = dwarf
        self._starts_at_zero = starts_at_zero
        self._spans = cache(self._read_spans)

    def call_sites(self, pc: int) -> list[CallSite]:
        """Returns the inlined calls that hold an address, the innermost first."""
        sites = []
        for unit in self._dwarf.iter_CUs():
            top = unit.get_top_DIE()
            if not self._holds(top, pc):
                continue
            for scope in self._scopes_around(pc, top):
                file_index, line = number_of(scope, "DW_AT_call_file"), number_of(scope, "DW_AT_call_line")
                if file_index is not None and line:
                    sites.append(CallSite(name_of(scope), unit, file_index, line))
        return sites[::-1]

    def _scopes_around(self, pc: int, parent: Any) -> Iterator[Any]:
        """Yields the functions and blocks below an entry that hold an address, the outermost first."""
        for child in parent.iter_children():
            if child.tag == "DW_TAG_namespace":
                yield from self._scopes_around(pc, child)
            elif child.tag in _SCOPES and self._holds(child, pc) and not self._is_dropped(child):
                yield child
                yield from self._scopes_around(pc, child)
                return

    def _holds(self, entry: Any, pc: int) -> bool:
        return any(pc in span for span in self._spans(entry))

    def _is_dropped(self, scope: Any) -> bool:
        """Linkers move the functions that they drop to address 0, where those may overlap real code."""
        if scope.tag != "DW_TAG_subprogram" or not self._holds(scope, 0):
            return False
        return not self._starts_at_zero(name_of(scope))

    def _read_spans(self, entry: Any) -> list[range]:
        """Returns the addresses of an entry's code."""
        attributes = entry.attributes
        if "DW_AT_ranges" in attributes:
            return list(self._listed_spans(attributes["DW_AT_ranges"].value, entry.cu))
        if "DW_AT_low_pc" not in attributes or "DW_AT_high_pc" not in attributes:
            return []
        start, end = attributes["DW_AT_low_pc"].value, attributes["DW_AT_high_pc"]
        if end.form.startswith("DW_FORM_addr"):
            return [range(start, end.value)]
        return [range(start, start + end.value)]

    def _listed_spans(self, offset: int, unit: Any) -> Iterator[range]:
        base = number_of(unit.get_top_DIE(), "DW_AT_low_pc") or 0
        for listed in self._dwarf.range_lists().get_range_list_at_offset(offset, unit):
            if isinstance(listed, BaseAddressEntry):
                base = listed.base_address
            elif listed.is_absolute:
                yield range(listed.begin_offset, listed.end_offset)
            else:
                yield range(base + listed.begin_offset, base + listed.end_offset)

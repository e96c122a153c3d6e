"""Moves data apart where one access shows more of memory than it addresses."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from coco.report.model import Finding
from coco.simulation.memory_map import symbol_at
from coco.tools.repair.code.blocks import blocks_of
from coco.tools.repair.code.building import Workshop
from coco.tools.repair.code.entries import Entry
from coco.tools.repair.code.layout import Layout
from coco.tools.repair.judging.refusals import symbols_of
from coco.tools.repair.learning.sampling import Depth, Path
from coco.tools.repair.listing.line import Line, Role

NEIGHBOUR_ALIGNMENTS = (3, 8)
TABLE_ALIGNMENTS = (8, 10, 12)
"""These are powers of two, and are tried in turn."""
_SECTION_STARTS = (".section", ".text", ".data", ".bss")


class DataMover:
    """`may_move` says whether some entries have a layout's data in new places, and compute the same."""

    def __init__(self, workshop: Workshop, may_move: Callable[[Layout, Sequence[Entry]], bool]) -> None:
        self._workshop, self._may_move = workshop, may_move
        self._tried: set[tuple[str, int]] = set()

    def moved(self, layout: Layout, findings: Sequence[Finding]) -> list[Entry] | None:
        """Returns the entries with the next move that may help a finding, if there is one."""
        for finding in findings:
            for name, alignment, entries in self._moves(layout, finding):
                if (name, alignment) not in self._tried:
                    self._tried.add((name, alignment))
                    if self._may_move(layout, entries):
                        return entries
        return None

    def _moves(self, layout: Layout, finding: Finding) -> Iterator[tuple[str, int, list[Entry]]]:
        labels = {
            each.line.op[:-1]: index
            for index, each in enumerate(layout.entries)
            if each.line.role is Role.LABEL
        }
        symbols = (
            sorted(symbols_of(finding), key=lambda name: labels.get(name, -1)) if finding.witness else []
        )
        loads = [index for index in _blamed_accesses(layout, finding) if not _is_store(layout, index)]
        if not symbols or not loads:
            return
        tables = self._looked_up_addresses(layout)
        if any(index in tables for index in loads):
            found = filter(None, (symbol_at(layout.program, address) for address in tables.values()))
            places = sorted({labels[name] for name, _ in found if name in labels})
            for alignment in TABLE_ALIGNMENTS:
                yield "", alignment, _aligned(layout.entries, _borders(layout.entries, places), alignment)
        elif len(symbols) > 1 and len(loads) == 1 and symbols[-1] in labels:
            for alignment in NEIGHBOUR_ALIGNMENTS:
                yield symbols[-1], alignment, _aligned(layout.entries, [labels[symbols[-1]]], alignment)

    def _looked_up_addresses(self, layout: Layout) -> dict[int, int]:
        """Returns an address that each load reads whose address has a label, by the index of its entry."""
        samples = Path(layout, self._workshop).samples(list(blocks_of(layout)), Depth(0, 0, 1), order=1)
        transfers = ((visit.entry, visit.steps[0].transfer) for sample in samples for visit in sample.visits)
        return {
            index: transfer.location
            for index, transfer in transfers
            if index is not None and transfer and transfer.address and not transfer.is_store
        }


def _blamed_accesses(layout: Layout, finding: Finding) -> list[int]:
    indices = (layout.index_at(culprit.pc) for culprit in finding.instructions)
    return [index for index in indices if index is not None and layout.site(index).instruction.access]


def _is_store(layout: Layout, index: int) -> bool:
    access = layout.site(index).instruction.access
    return access is not None and access.is_store


def _borders(entries: Sequence[Entry], tables: list[int]) -> list[int]:
    """Returns where each table begins and ends, given the entries of their labels."""
    borders = set(tables)
    for label in tables:
        behind = range(label + 1, len(entries))
        borders.add(next((index for index in behind if _ends_data(entries[index].line)), len(entries)))
    return sorted(borders)


def _ends_data(line: Line) -> bool:
    return line.role is Role.LABEL or line.op.startswith(_SECTION_STARTS)


def _aligned(entries: Sequence[Entry], places: list[int], alignment: int) -> list[Entry]:
    aligned = list(entries)
    for index in sorted(places, reverse=True):
        key = entries[min(index, len(entries) - 1)].line.key
        line = Line(
            key, f".p2align {alignment}", role=Role.DIRECTIVE, reason="moves data away from another share"
        )
        aligned.insert(index, Entry(line))
    return aligned

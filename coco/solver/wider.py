"""Proves views by the truth tables of wider ones, which determine them. It confirms nothing.

A mask below a modulus stops every sweep, and makes each view of a gadget a problem of its own. But the
views of one cycle hold few words between them, so one table of all their nodes most often proves them all.
And a zero flag has no small table, whereas each lane of the word that it tests may have one.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from coco import _kernel
from coco.solver.exact import LARGE_TABLE
from coco.solver.shapes import shape_of
from coco.solver.workers import Workers

MOST_NODES = 20_000
"""A cycle whose views rest on more gets no table."""
MOST_NODES_UNDER_A_WORD = 200_000
CYCLES_AT_ONCE = 16


class WiderTables:
    """This keeps what the table of each shape has shown, for the whole run."""

    def __init__(self, engine: _kernel.Engine, workers: Workers) -> None:
        self._engine, self._workers = engine, workers
        self._is_secure: dict[bytes, bool] = {}

    def proved_by_cycle(self, views: Sequence[tuple[int, list[int]]]) -> Iterator[int]:
        """Takes views with their nodes, and yields those that the table of their cycle proves."""
        by_cycle = defaultdict(list)
        for view, nodes in views:
            by_cycle[self._engine.first_cycle(view)].append((view, nodes))
        groups = list(by_cycle.values())
        for first in range(0, len(groups), CYCLES_AT_ONCE):
            in_hand = groups[first : first + CYCLES_AT_ONCE]
            unions = [sorted(set().union(*(nodes for _, nodes in group))) for group in in_hand]
            proved = self._are_secure(self._engine.small_parts(unions, MOST_NODES))
            for group, is_secure in zip(in_hand, proved, strict=True):
                if is_secure:
                    yield from (view for view, _ in group)

    def is_proved_by_terms(self, view: list[int]) -> bool:
        """Says whether tables prove a view once the terms of its ANDs stand in their place."""
        wider = self._engine.with_terms(view)
        if wider is None or self._engine.cone_size(wider, MOST_NODES_UNDER_A_WORD) == MOST_NODES_UNDER_A_WORD:
            return False
        return self._are_secure(self._engine.reduce([wider]))[0]

    def _are_secure(self, views: Sequence[list[_kernel.Problem] | None]) -> list[bool]:
        """Each view is given as its independent parts, or as None if it is too large."""
        shaped = [None if parts is None else {shape_of(part): part for part in parts} for parts in views]
        every_part = chain.from_iterable(parts.items() for parts in shaped if parts)
        new = {shape: part for shape, part in every_part if shape not in self._is_secure}
        self._is_secure.update(zip(new, self._workers.map(_table_proves, new.values()), strict=True))
        self._workers.checkpoint()
        return [parts is not None and all(self._is_secure[shape] for shape in parts) for parts in shaped]


def _table_proves(part: _kernel.Problem) -> bool:
    table = part.table(LARGE_TABLE)
    return table is not None and not table.leaks()

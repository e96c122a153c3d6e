"""Proves many views by one truth table.

A mask below a modulus stops every sweep, and makes each view of a gadget a problem of its own. But the
views of one cycle hold few words between them, so one table of all their nodes most often proves them all.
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
GROUPS_AT_ONCE = 16


class GroupProver:
    """A prover keeps what the table of each shape has shown, for the whole run."""

    def __init__(self, engine: _kernel.Engine, workers: Workers) -> None:
        self._engine, self._workers = engine, workers
        self._is_secure: dict[bytes, bool] = {}

    def proved(self, views: Sequence[tuple[int, list[int]]]) -> Iterator[int]:
        """Yields the numbers of those views, each given with its nodes, that their cycle's table proves."""
        by_cycle = defaultdict(list)
        for view in views:
            by_cycle[self._engine.first_cycle(view[0])].append(view)
        groups = list(by_cycle.values())
        for first in range(0, len(groups), GROUPS_AT_ONCE):
            in_hand = groups[first : first + GROUPS_AT_ONCE]
            unions = [sorted(set().union(*(nodes for _, nodes in group))) for group in in_hand]
            for group, is_secure in zip(in_hand, self._are_secure(unions), strict=True):
                if is_secure:
                    yield from (view for view, _ in group)

    def _are_secure(self, unions: list[list[int]]) -> list[bool]:
        shaped = [
            None if parts is None else {shape_of(part): part for part in parts}
            for parts in self._engine.small_parts(unions, MOST_NODES)
        ]
        every_part = chain.from_iterable(parts.items() for parts in shaped if parts)
        new = {shape: part for shape, part in every_part if shape not in self._is_secure}
        self._is_secure.update(zip(new, self._workers.map(_table_proves, new.values()), strict=True))
        self._workers.checkpoint()
        return [parts is not None and all(self._is_secure[shape] for shape in parts) for parts in shaped]


def _table_proves(part: _kernel.Problem) -> bool:
    table = part.table(LARGE_TABLE)
    return table is not None and not table.leaks()

"""Proves views by reasoning on the words of arithmetic modulo q, which the kernel finds in their logic."""

from __future__ import annotations

from itertools import chain

from coco import _kernel
from coco.solver.workers import Workers

MOST_NODES = 1 << 20
SAMPLED_VIEWS = 8
"""The step is left out if this many of its views rest on more nodes, as those behind a whole transform do."""


class WordProver:
    """A prover keeps what it has proved about each shape of logic, for the whole run."""

    def __init__(self, engine: _kernel.Engine, workers: Workers) -> None:
        self._engine, self._workers = engine, workers
        self._proofs = _kernel.WordProofs()

    def proved(self, views: list[list[int]], in_haste: bool = False) -> list[bool]:
        """Returns for each view whether its words prove it secure. The views share the search for words.

        `in_haste` passes over the views that have other logic too, each of which would need a sweep.
        """

        def search(residues: _kernel.Residues) -> list[bool]:
            while residues.advance(self._proofs):
                self._workers.checkpoint()
            return residues.proved(in_haste)

        residues = self._engine.residues(views) if views and not self._are_too_deep(views) else None
        if residues is None:
            return [False] * len(views)
        return self._workers.map(search, [residues])[0]

    def _are_too_deep(self, views: list[list[int]]) -> bool:
        sampled = views[:: len(views) // SAMPLED_VIEWS + 1]
        return self._engine.cone_size(list(chain.from_iterable(sampled)), MOST_NODES) == MOST_NODES

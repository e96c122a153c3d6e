"""Proves views by reasoning on the words of arithmetic modulo q, which the kernel finds in their logic."""

from __future__ import annotations

from coco import _kernel
from coco.solver.workers import Workers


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

        residues = self._engine.residues(views) if views else None
        if residues is None:
            return [False] * len(views)
        return self._workers.map(search, [residues])[0]

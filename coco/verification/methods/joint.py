"""Collects the sets of probes that leak together, one for each cause."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable

from coco import _kernel
from coco.solver import probes
from coco.solver.ladder import Ladder
from coco.verification.explain.findings import Findings


class JointSearch:
    def __init__(self, ladder: Ladder, findings: Findings, order: int) -> None:
        self._ladder, self._findings, self._order = ladder, findings, order
        self._known: dict[object, list[probes.Found]] = {}
        self._earliest: dict[Hashable, probes.Hit] = {}
        self._secrets: dict[Hashable, set[int]] = defaultdict(set)

    def search(self, component: _kernel.Component) -> None:
        for hit in probes.search(component, self._order, self._ladder, self._known):
            key = self._findings.key_of(hit.probes, hit.judgement)
            self._earliest[key] = min(self._earliest.get(key, hit), hit, key=lambda it: it.probes[-1][1])
            self._secrets[key].update(hit.judgement.secrets)

    def has_doubts(self) -> bool:
        return any(hit.judgement.status == "unproven" for hit in self._earliest.values())

    def report(self) -> None:
        """Add what was found to the findings."""
        looks = self._findings.look_at({probe for hit in self._earliest.values() for probe in hit.probes})
        for key, hit in self._earliest.items():
            self._findings.add_joint([looks[it] for it in hit.probes], hit.judgement, self._secrets[key])

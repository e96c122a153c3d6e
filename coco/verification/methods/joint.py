"""Collects the sets of probes that leak together, one for each cause."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable

from coco import _kernel
from coco.solver import probes
from coco.verification.explain.findings import Findings


class JointSearch:
    """A joint search keeps, for each cause, the earliest set of probes and all the secrets that leak."""

    def __init__(self, search: probes.ProbeSearch, findings: Findings) -> None:
        self._search, self._findings = search, findings
        self._earliest: dict[Hashable, probes.Hit] = {}
        self._secrets: dict[Hashable, set[int]] = defaultdict(set)

    def search(self, component: _kernel.Component) -> None:
        for hit in self._search.hits(component):
            key = self._findings.key_of(hit.probes, hit.judgement)
            if key not in self._earliest or hit.cycle < self._earliest[key].cycle:
                self._earliest[key] = hit
            self._secrets[key].update(hit.judgement.secrets)

    def has_leaks(self) -> bool:
        return any(hit.judgement.status == "leak" for hit in self._earliest.values())

    def report(self) -> None:
        """Adds what was found to the findings."""
        looks = self._findings.look_at({probe for hit in self._earliest.values() for probe in hit.probes})
        for key, hit in self._earliest.items():
            self._findings.add_joint(
                [looks[probe] for probe in hit.probes], hit.judgement, self._secrets[key]
            )

"""Turns leaking probes into findings, one per cause."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from coco import _kernel
from coco.report.model import Bit, Finding, Mechanism, Probe, Witness
from coco.solver.judgement import Evidence, Judgement
from coco.solver.ladder import Ladder
from coco.verification.explain.drawing import Cone, draw
from coco.verification.explain.recorder import Recorder
from coco.verification.settings import Settings
from coco.verification.subject import Sight, Subject

MOST_ALTERNATIVES = 6
"""Of the gates at which the same shares meet, this many are tried for the plainest mechanism."""


@dataclass(frozen=True)
class Look:
    """A probe, and what it sees in each model that is no wider than the run's, the narrowest first."""

    net: int
    cycle: int
    sights: Mapping[Mechanism, list[Sight]]
    cone: Cone


class Findings:
    """The causes of one run, in the order of their discovery."""

    def __init__(
        self, subject: Subject, settings: Settings, engine: _kernel.Engine, ladder: Ladder, recorder: Recorder
    ) -> None:
        self._subject, self._settings, self._engine, self._ladder = subject, settings, engine, ladder
        self._recorder = recorder
        self.hurried = False  # the run has been stopped, so the ladder is not asked any more
        self._causes: dict[Hashable, int] = {}
        self._findings: list[tuple[Finding, set[int]]] = []
        self._suspects: dict[int, set[int]] = defaultdict(set)  # by cause

    def __len__(self) -> int:
        return len(self._findings)

    def look(self, net: int) -> Look:
        """At a net in the cycle that was just filmed."""
        glitch, transition = self._settings.glitch, self._settings.transition
        models: list[tuple[Mechanism, bool, bool]] = [
            ("value", False, False),
            ("transition", False, True),
            ("glitch", True, False),
            ("glitch+transition", True, True),
        ]
        sights = {
            name: [Sight(*sight) for sight in self._engine.sights(net, *needs)]
            for name, *needs in models
            if needs[0] <= glitch and needs[1] <= transition
        }
        return Look(net, self._engine.cycle, sights, Cone.filmed(self._engine, self._subject.netlist, net))

    def look_at(self, wanted: set[tuple[int, int]]) -> dict[tuple[int, int], Look]:
        """Play the run again, to learn by which nets each probe sees its view."""
        engine, looks = self._engine, {}
        if wanted:
            engine.restart()
        for net, cycle in sorted(wanted, key=lambda probe: probe[1]):
            while engine.cycle < cycle - 1:
                engine.play_batch(cycle - 1)
            while engine.cycle < cycle:
                engine.film_cycle()
            looks[net, cycle] = self.look(net)
        return looks

    def add_roots(self, roots: Sequence[tuple[int, Judgement]]) -> list[int]:
        """Note the nets at which a leak starts in the cycle just filmed. Returns the cause of each."""
        keys = [(judgement.status, self._site(net, judgement)) for net, judgement in roots]
        for key, (_, judgement) in zip(keys, roots, strict=True):
            if key not in self._causes:
                alike = [
                    net
                    for it, (net, other) in zip(keys, roots, strict=True)
                    if it == key and other == judgement
                ]
                self._add(key, [[self.look(net)] for net in alike[:MOST_ALTERNATIVES]], judgement)
            self._findings[self._causes[key]][1].update(judgement.secrets)
            self._suspects[self._causes[key]].update(judgement.suspects)
        return [self._causes[key] for key in keys]

    def key_of(self, probes: Sequence[tuple[int, int]], judgement: Judgement) -> Hashable:
        return judgement.status, *(self._subject.site(*probe) for probe in probes)

    def add_joint(self, looks: Sequence[Look], judgement: Judgement, secrets: set[int]) -> None:
        """Note probes that leak together. `secrets` are those of all the probes with the same cause."""
        key = self.key_of([(look.net, look.cycle) for look in looks], judgement)
        self._add(key, [looks], judgement)
        self._findings[-1][1].update(secrets)
        self._suspects[self._causes[key]].update(judgement.suspects)

    def add_violation(self, looks: Sequence[Look], judgement: Judgement, text: str, advice: str) -> None:
        """Note probes that break a notion other than probing security, or may."""
        widest = list(looks[0].sights)[-1]
        seen = _leaking([sight for look in looks for sight in look.sights[widest]], judgement)
        finding = self._finding(looks, widest, judgement, seen)
        status: Literal["leak", "unproven"] = "leak" if judgement.status == "leak" else "unproven"
        finding = replace(finding, status=status, mechanism=None, violation=text, advice=advice)
        self._findings.append((finding, set(judgement.secrets)))

    def add_control(self, net: int) -> None:
        """Note that a label reaches a control output in the cycle just filmed."""
        look = self.look(net)
        finding = self._finding([look], "control", Judgement("unproven"), look.sights["value"])
        self._findings.append((finding, set()))

    def finish(self) -> tuple[Finding, ...]:
        """The findings by cycle, with every net and cycle that each reaches."""
        names, secrets = self._subject.netlist.names, self._subject.labels.secrets
        pairs: list[dict[str, list[list[int]]]] = [defaultdict(list) for _ in self._findings]
        for cause, net, first, last in self._engine.spans().reshape(-1, 4).tolist():
            pairs[cause][names[net]].append([first, last])
        findings = [
            replace(
                finding,
                secrets=tuple(secrets[name].name for name in sorted(leaked)),
                suspects=tuple(secrets[name].name for name in sorted(self._suspects[cause] - leaked)),
                pairs=dict(pairs[cause]),
            )
            for cause, (finding, leaked) in enumerate(self._findings)
        ]
        return tuple(sorted(findings, key=lambda finding: finding.cycle))

    def _site(self, net: int, judgement: Judgement) -> Hashable:
        def seen() -> list[Sight]:
            sights = self._engine.sights(net, self._settings.glitch, self._settings.transition)
            return _leaking([Sight(*sight) for sight in sights], judgement)

        return self._subject.site(net, self._engine.cycle, seen)

    def _add(self, key: Hashable, alternatives: Sequence[Sequence[Look]], judgement: Judgement) -> None:
        looks, mechanism = self._plainest(alternatives, judgement)
        seen = _leaking([sight for look in looks for sight in list(look.sights.values())[-1]], judgement)
        self._findings.append((self._finding(looks, mechanism, judgement, seen), set()))
        self._causes[key] = len(self._findings) - 1

    def _plainest(
        self, alternatives: Sequence[Sequence[Look]], judgement: Judgement
    ) -> tuple[Sequence[Look], Mechanism]:
        """The narrowest model in which one of these sets of probes still leaks, and that set."""
        *narrower, full = alternatives[0][0].sights
        for mechanism in narrower if judgement.evidence else ():
            views = [{it.node for look in looks for it in look.sights[mechanism]} for looks in alternatives]
            found = self._first_leaking(views, judgement)
            if found is not None:
                return alternatives[found], mechanism
        return alternatives[0], full

    def _first_leaking(self, views: list[set[int]], known: Judgement) -> int | None:
        assert known.evidence
        for index, view in enumerate(views):
            if view >= set(known.evidence.observed):
                return index
        judgements = self._ladder.judge([] if self.hurried else [sorted(view) for view in views])
        return next((index for index, it in enumerate(judgements) if it.status == "leak"), None)

    def _finding(
        self, looks: Sequence[Look], mechanism: Mechanism, judgement: Judgement, seen: Sequence[Sight]
    ) -> Finding:
        subject, netlist, last = self._subject, self._subject.netlist, looks[-1].net
        nets = [sight.net for sight in seen]
        return Finding(
            status="leak" if judgement.evidence else "unproven",
            mechanism=mechanism,
            probes=tuple(
                Probe(netlist.names[it.net], it.cycle, netlist.location(it.net), subject.unit(it.net))
                for it in looks
            ),
            secrets=(),
            instructions=subject.culprits([(look.net, look.cycle) for look in looks], seen, mechanism),
            witness=self._witness(judgement.evidence, seen) if judgement.evidence else None,
            unit=subject.unit(last),
            advice=subject.advice(last, mechanism),
            holders=self._recorder.holders_of(nets),
            drawings=tuple(draw(it.cone, nets, subject, self._recorder.legend) for it in looks),
        )

    def _witness(self, evidence: Evidence, seen: Sequence[Sight]) -> Witness:
        secrets = self._subject.labels.secrets
        first, second = ({secrets[name].name: it[name] for name in sorted(it)} for it in evidence.secrets)
        chances = evidence.probabilities
        if sum(sight.negated for sight in seen) % 2:
            chances = 1 - chances[0], 1 - chances[1]
        return Witness(
            bits=tuple(map(self._bit, sorted(seen, key=lambda sight: (sight.cycle, sight.low, sight.net)))),
            secrets=(first, second),
            public={self.public_name(name): bit for name, bit in sorted(evidence.public.items())},
            probabilities=chances,
            bias=abs(chances[0] - chances[1]),
            method="sampling" if evidence.samples else "exact",
            samples=evidence.samples,
            p_value=evidence.p_value,
        )

    def _bit(self, sight: Sight) -> Bit:
        netlist = self._subject.netlist
        bit = Bit(
            netlist.names[sight.net], sight.cycle, None, self._subject.holder(sight.net), sight.captured
        )
        return replace(bit, phase="low" if sight.low else "high") if netlist.steps_per_cycle == 2 else bit

    def public_name(self, number: int) -> str:
        if number < _kernel.FIRST_UNKNOWN:
            return self._subject.labels.public_names()[number]
        net, step = self._engine.unknown(number - _kernel.FIRST_UNKNOWN)
        return f"{self._subject.netlist.names[net]}@{step}"


def _leaking(seen: list[Sight], judgement: Judgement) -> list[Sight]:
    """The sights that a witness needs, or all if there is no witness."""
    if not judgement.evidence:
        return seen
    first_sight = {sight.node: sight for sight in reversed(seen)}
    return [first_sight[node] for node in judgement.evidence.observed]

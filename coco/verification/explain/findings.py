"""Turns leaking probes into findings, one per cause."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal

from coco import _kernel
from coco.report.model import Bit, Finding, Mechanism, Probe, Witness
from coco.solver.judgement import Evidence, Judgement
from coco.solver.ladder import Ladder
from coco.verification import advice
from coco.verification.budget import STOPS
from coco.verification.explain.drawing import Cone, draw
from coco.verification.explain.recorder import Recorder
from coco.verification.explain.trails import Meeting, trails_of
from coco.verification.settings import Settings
from coco.verification.subject import Sight, Subject

MOST_ALTERNATIVES = 6
"""Of the gates at which the same shares meet, this many are tried for the plainest mechanism."""


@dataclass(frozen=True)
class Look:
    """A look is what a probe sees in each model that is no wider than the run's, the narrowest first."""

    net: int
    cycle: int
    sights: Mapping[Mechanism, list[Sight]]
    cone: Cone

    @property
    def widest(self) -> Mechanism:
        """The model of the run."""
        return list(self.sights)[-1]


@dataclass
class _Cause:
    """A cause has the finding of its first probes, and gathers the secrets of all its probes."""

    finding: Finding
    seen: Sequence[Sight]  # by its first probes
    secrets: set[int] = field(default_factory=set)
    suspects: set[int] = field(default_factory=set)


class Findings:
    """Collects the causes of one run. They are numbered in the order of their discovery."""

    def __init__(
        self, subject: Subject, settings: Settings, engine: _kernel.Engine, ladder: Ladder, recorder: Recorder
    ) -> None:
        self._subject, self._settings, self._engine, self._ladder = subject, settings, engine, ladder
        self._recorder = recorder
        self.hurried = False  # the run has been stopped, so the ladder is not asked any more
        self._causes: list[_Cause] = []
        self._numbers: dict[Hashable, int] = {}  # of the causes of single probes, by status and site
        self._first_causes: dict[tuple[int, ...], int] = {}  # by the nodes that a witness observes

    def __len__(self) -> int:
        return len(self._causes)

    def look(self, net: int) -> Look:
        """Looks at a net in the cycle that was just filmed."""
        sights: dict[Mechanism, list[Sight]] = {"value": self._sights(net, glitch=False, transition=False)}
        if self._settings.transition:
            sights["transition"] = self._sights(net, glitch=False, transition=True)
        if self._settings.glitch:
            sights["glitch"] = self._sights(net, glitch=True, transition=False)
        if self._settings.glitch and self._settings.transition:
            sights["glitch+transition"] = self._sights(net, glitch=True, transition=True)
        return Look(net, self._engine.cycle, sights, Cone.filmed(self._engine, self._subject.netlist, net))

    def look_at(self, wanted: set[tuple[int, int]]) -> dict[tuple[int, int], Look]:
        """Plays the run again, to learn by which nets each probe sees its view."""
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
        """Notes the nets at which a leak starts in the cycle just filmed. Returns the cause of each."""
        keys = [(judgement.status, self._site(net, judgement)) for net, judgement in roots]
        numbers = []
        for key, (_, judgement) in zip(keys, roots, strict=True):
            number = self._numbers.get(key)
            if number is None:
                at_site = [root for root, root_key in zip(roots, keys, strict=True) if root_key == key]
                alike = [net for net, root_judgement in at_site if root_judgement == judgement]
                number = self._cause_at_a_new_site(key, alike, judgement)
            if judgement.evidence:
                self._first_causes.setdefault(judgement.evidence.observed, number)
            cause = self._causes[number]
            cause.secrets.update(judgement.secrets)
            cause.suspects.update(judgement.suspects)
            numbers.append(number)
        return numbers

    def _cause_at_a_new_site(self, key: Hashable, nets: Sequence[int], judgement: Judgement) -> int:
        """Returns the number of the cause, which is a new one unless the leak has become public since."""
        if judgement.evidence and self._ladder.known_values and not self.hurried:
            # The witness may be older than a declassified value, or miss the path of a branch on one.
            observed = judgement.evidence.observed
            renewed = self._ladder.judge_one(list(observed))
            if renewed.status == "secure" and observed in self._first_causes:
                return self._first_causes[observed]
            if renewed.evidence:
                judgement = renewed
        alternatives = [[self.look(net)] for net in nets[:MOST_ALTERNATIVES]]
        self._numbers[key] = len(self._causes)
        self._causes.append(self._plainest_cause(alternatives, judgement))
        return self._numbers[key]

    def key_of(self, probes: Sequence[tuple[int, int]], judgement: Judgement) -> Hashable:
        """Returns what all sets of probes with the same cause have in common."""
        return judgement.status, *(self._subject.site(net, cycle) for net, cycle in probes)

    def add_joint(self, looks: Sequence[Look], judgement: Judgement, secrets: set[int]) -> None:
        """Notes probes that leak together. `secrets` are those of all the probes with the same cause."""
        cause = self._plainest_cause([looks], judgement)
        self._causes.append(replace(cause, secrets=set(secrets), suspects=set(judgement.suspects)))

    def add_violation(self, looks: Sequence[Look], judgement: Judgement, text: str, remedy: str) -> None:
        """Notes probes that break a notion other than probing security, or may."""
        seen = _seen_by(looks, judgement)
        finding = self._finding(looks, looks[0].widest, judgement, seen)
        status: Literal["leak", "unproven"] = "leak" if judgement.status == "leak" else "unproven"
        finding = replace(finding, status=status, mechanism=None, violation=text, advice=remedy)
        self._causes.append(_Cause(finding, seen, set(judgement.secrets)))

    def add_control(self, net: int) -> None:
        """Notes that a label reaches a control output in the cycle just filmed."""
        look = self.look(net)
        finding = self._finding([look], "control", Judgement("unproven"), look.sights["value"])
        if not self._engine.support([sight.node for sight in look.sights["value"]]):
            finding = replace(finding, advice=advice.branch_without_secret(self._subject.labels))
        self._causes.append(_Cause(finding, look.sights["value"]))

    def finish(self, tick: Callable[[], None] | None = None) -> tuple[Finding, ...]:
        """Returns the findings by cycle, with every net and cycle that each reaches.

        With a `tick` to call meanwhile, it traces their values to the labels.
        """
        names, secrets = self._subject.netlist.names, self._subject.labels.secrets
        pairs: list[dict[str, list[list[int]]]] = [defaultdict(list) for _ in self._causes]
        for number, net, first, last in self._engine.spans().reshape(-1, 4).tolist():
            pairs[number][names[net]].append([first, last])
        findings = [
            replace(
                cause.finding,
                secrets=tuple(secrets[number].name for number in sorted(cause.secrets)),
                suspects=tuple(secrets[number].name for number in sorted(cause.suspects - cause.secrets)),
                pairs=dict(own_pairs),
                advice=advice.with_cause(
                    cause.finding,
                    [secrets[number] for number in sorted(cause.secrets)],
                    self._subject.splits_its_secrets,
                ),
            )
            for cause, own_pairs in zip(self._causes, pairs, strict=True)
        ]
        if tick:
            meetings = [Meeting(cause.seen, cause.secrets) for cause in self._causes]
            with suppress(*STOPS):  # The findings stand without their trails.
                trails = trails_of(meetings, self._subject, self._recorder.legend, tick)
                findings = [replace(each, trails=own) for each, own in zip(findings, trails, strict=True)]
        return tuple(sorted(findings, key=lambda finding: finding.cycle))

    def _sights(self, net: int, glitch: bool, transition: bool) -> list[Sight]:
        return [Sight(*sight) for sight in self._engine.sights(net, glitch, transition)]

    def _site(self, net: int, judgement: Judgement) -> Hashable:
        def seen() -> list[Sight]:
            return _leaking(self._sights(net, self._settings.glitch, self._settings.transition), judgement)

        return self._subject.site(net, self._engine.cycle, seen)

    def _plainest_cause(self, alternatives: Sequence[Sequence[Look]], judgement: Judgement) -> _Cause:
        """Describes the one of these sets of probes that has the plainest mechanism."""
        looks, mechanism = self._plainest(alternatives, judgement)
        seen = _seen_by(looks, judgement)
        return _Cause(self._finding(looks, mechanism, judgement, seen), seen)

    def _plainest(
        self, alternatives: Sequence[Sequence[Look]], judgement: Judgement
    ) -> tuple[Sequence[Look], Mechanism]:
        """Returns the set of probes that still leaks in the narrowest model, and that model."""
        *narrower_models, full_model = alternatives[0][0].sights
        if judgement.evidence:
            for model in narrower_models:
                views = [_view(looks, model) for looks in alternatives]
                index = self._first_leaking(views, judgement.evidence)
                if index is not None:
                    return alternatives[index], model
        return alternatives[0], full_model

    def _first_leaking(self, views: list[set[int]], evidence: Evidence) -> int | None:
        """Returns the index of a view that holds the evidence's bits, or else of one that leaks otherwise."""
        for index, view in enumerate(views):
            if view.issuperset(evidence.observed):
                return index
        if self.hurried:
            return None
        for index, judgement in enumerate(self._ladder.judge([sorted(view) for view in views])):
            if judgement.status == "leak":
                return index
        return None

    def _finding(
        self, looks: Sequence[Look], mechanism: Mechanism, judgement: Judgement, seen: Sequence[Sight]
    ) -> Finding:
        """Describes probes and what they have `seen`. `finish` adds the secrets and the reach."""
        subject, netlist = self._subject, self._subject.netlist
        last_net = looks[-1].net
        nets = [sight.net for sight in seen]
        drawn = looks if subject.has_gates else ()
        return Finding(
            status="leak" if judgement.evidence else "unproven",
            mechanism=mechanism,
            probes=tuple(
                Probe(netlist.names[look.net], look.cycle, netlist.location(look.net), subject.unit(look.net))
                for look in looks
            ),
            secrets=(),
            instructions=subject.culprits([(look.net, look.cycle) for look in looks], seen, mechanism),
            witness=self._witness(judgement.evidence, seen) if judgement.evidence else None,
            unit=subject.unit(last_net),
            advice=subject.advice(last_net, mechanism),
            holders=self._recorder.holders_of(nets),
            drawings=tuple(draw(look.cone, nets, subject, self._recorder.legend) for look in drawn),
            place=subject.place(last_net, looks[-1].cycle),
        )

    def _witness(self, evidence: Evidence, seen: Sequence[Sight]) -> Witness:
        """Puts the solver's evidence, which speaks of nodes and numbers, in terms of nets and names."""
        first, second = map(self._named, evidence.secrets)
        chances = evidence.probabilities
        inverted = [sight for sight in seen if sight.negated]
        if len(inverted) % 2:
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

    def _named(self, values: Mapping[int, int]) -> dict[str, int]:
        secrets = self._subject.labels.secrets
        return {secrets[number].name: values[number] for number in sorted(values)}

    def _bit(self, sight: Sight) -> Bit:
        netlist = self._subject.netlist
        phase: Literal["high", "low"] | None = None
        if netlist.steps_per_cycle == 2:
            phase = "low" if sight.low else "high"
        holder = self._subject.holder(sight.net)
        return Bit(self._subject.net_name(sight.net), sight.cycle, phase, holder, sight.captured)

    def public_name(self, number: int) -> str:
        """Returns the name of a public label, or the net and the step of an x in the trace."""
        if number < _kernel.FIRST_UNKNOWN:
            return self._subject.labels.public_names()[number]
        net, step = self._engine.unknown(number - _kernel.FIRST_UNKNOWN)
        return f"{self._subject.netlist.names[net]}@{step}"


def _view(looks: Sequence[Look], model: Mechanism) -> set[int]:
    """Returns the nodes that these probes see together in a model."""
    return {sight.node for look in looks for sight in look.sights[model]}


def _seen_by(looks: Sequence[Look], judgement: Judgement) -> list[Sight]:
    """Returns the sights by which these probes leak in the model of the run."""
    return _leaking([sight for look in looks for sight in look.sights[look.widest]], judgement)


def _leaking(seen: list[Sight], judgement: Judgement) -> list[Sight]:
    """Returns the sights that a witness needs, or all if there is no witness."""
    if not judgement.evidence:
        return seen
    first_sight = {sight.node: sight for sight in reversed(seen)}
    return [first_sight[node] for node in judgement.evidence.observed]

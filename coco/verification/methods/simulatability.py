"""NI, SNI and PINI: from which input shares a gadget's probes can be simulated.

Each share becomes a secret of its own. The secrets that the ladder finds in a set of probes are then the
shares that a simulator needs.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from copy import copy
from dataclasses import replace
from itertools import combinations, islice
from math import comb
from typing import NamedTuple

from coco.labels.model import Sharing
from coco.report.terminal import counted
from coco.solver.judgement import Judgement
from coco.support.monitor import Monitor, Stopped
from coco.verification.methods.checker import Checker
from coco.verification.settings import Settings
from coco.verification.subject import Subject

MOST_SETS = 5_000_000
MOST_VIEWS = 20_000
SETS_AT_ONCE = 512

_ADVICE = "Refresh a share before it meets another domain, and put a register behind the refresh."


class _Probe(NamedTuple):
    """A probe as the notions count it. For PINI, all the outputs of one share index are one probe."""

    places: tuple[tuple[int, int], ...]  # net and cycle
    nodes: frozenset[int]  # what it sees
    support: frozenset[int]  # the input shares from which that is computed
    output_index: int | None = None  # which share of an output it watches; None for an inner probe


class _Violation(NamedTuple):
    """A set of probes that needs too many shares, or may."""

    probes: tuple[_Probe, ...]
    judgement: Judgement


class Simulatability(Checker):
    """This checker judges a gadget by NI, SNI or PINI, as `settings.notion` says."""

    def __init__(self, subject: Subject, settings: Settings, monitor: Monitor) -> None:
        self.origins: list[tuple[int, int]] = []  # for each share, its secret's number and its own index
        shares = []
        for number, secret in enumerate(subject.labels.secrets):
            for index in range(len(secret.shares)):
                self.origins.append((number, index))
                shares.append(_share_as_secret(subject, secret, index))
        split = copy(subject)
        split.labels = replace(subject.labels, secrets=tuple(shares))
        super().__init__(split, settings, monitor)
        self.sets_done: tuple[int, int] | None = None  # how many, and out of how many

    def tick(self) -> None:
        stage = f"Checking {self.settings.notion.upper()}"
        done, total = self.sets_done or (self.checked, self.subject.cycles)
        self.monitor.tick(stage, done, total)

    def what_is_left(self) -> str:
        return "not all sets of probes were checked"

    def run(self) -> None:
        violations = self.search(self.collect_probes())
        for status in ("leak", "unproven"):
            alike = [violation for violation in violations if violation.judgement.status == status]
            if alike:
                self.report(alike[0])

    def search(self, probes: list[_Probe]) -> list[_Violation]:
        """Judges every set of probes, the smallest first, until a violation is confirmed."""
        sizes = range(1, self.settings.order + 1)
        total = sum(comb(len(probes), size) for size in sizes)
        if total > MOST_SETS:
            raise Stopped(f"there are {total:,} sets of probes, and the limit is {MOST_SETS:,}")
        self.sets_done = 0, total
        violations: list[_Violation] = []
        for size in sizes:
            sets = combinations(probes, size)
            while batch := list(islice(sets, SETS_AT_ONCE)):
                self.tick()
                violations += self.judge(batch)
                self.sets_done = self.sets_done[0] + len(batch), total
                if any(violation.judgement.evidence for violation in violations):
                    return violations
        return violations

    def collect_probes(self) -> list[_Probe]:
        """Plays the run. Returns a probe for each of the widest views, and then the probes on outputs."""
        engine, last, notion = self.engine, self.subject.cycles - 1, self.settings.notion
        outputs = () if notion == "ni" else self.subject.labels.outputs
        output_shares = [share for output in outputs for share in enumerate(output.shares)]
        first_places: dict[frozenset[int], tuple[int, int]] = {}  # by view
        output_places: dict[tuple[int, int], list[tuple[int, int]]] = defaultdict(list)
        output_nodes: dict[tuple[int, int], set[int]] = defaultdict(set)
        while engine.cycle < last:
            self.tick()
            engine.play_batch(max(engine.cycle + 1, 0))
            self.note_checked()
            for net in engine.distinct_probes():
                first_places.setdefault(frozenset(engine.view(net)), (net, engine.cycle))
            if len(first_places) > MOST_VIEWS:
                raise Stopped(f"probes have more distinct views than the limit of {MOST_VIEWS:,}")
            for number, (index, (net, cycle)) in enumerate(output_shares):
                if engine.cycle == (last if cycle is None else cycle):
                    group = (index, 0) if notion == "pini" else (index, number)
                    output_places[group].append((net, engine.cycle))
                    output_nodes[group].update(engine.view(net))
        probes = [self.probe([first_places[view]], view) for view in _widest(list(first_places))]
        for group, places in output_places.items():
            probes.append(self.probe(places, output_nodes[group], index=group[0]))
        return probes

    def probe(
        self, places: list[tuple[int, int]], nodes: Collection[int], index: int | None = None
    ) -> _Probe:
        return _Probe(tuple(places), frozenset(nodes), frozenset(self.engine.support(list(nodes))), index)

    def allows(self, probes: tuple[_Probe, ...], shares: Iterable[int]) -> bool:
        """Returns whether a simulator of these probes may have these shares."""
        outputs = [probe.output_index for probe in probes if probe.output_index is not None]
        origins = [self.origins[share] for share in set(shares)]
        if self.settings.notion == "pini":
            taken = len({index for _, index in origins}.difference(outputs))
        else:
            taken = max(Counter(number for number, _ in origins).values(), default=0)
        return taken <= len(probes) - len(outputs)

    def judge(self, sets: list[tuple[_Probe, ...]]) -> list[_Violation]:
        """Returns the sets of probes that need too many shares, or may."""
        open_sets = []
        for probes in sets:
            support = (share for probe in probes for share in probe.support)
            if not self.allows(probes, support):
                open_sets.append(probes)
        self.ladder.settled["support"] += len(sets) - len(open_sets)
        views = [sorted({node for probe in probes for node in probe.nodes}) for probes in open_sets]
        violations = []
        for probes, judgement in zip(open_sets, self.ladder.judge(views), strict=True):
            involved = sorted({*judgement.secrets, *judgement.suspects})
            needed = set(judgement.secrets).difference(judgement.unsure)
            if judgement.evidence and not self.allows(probes, needed):
                violations.append(_Violation(probes, judgement))
            elif not self.allows(probes, involved):
                violations.append(_Violation(probes, Judgement("unproven", tuple(involved))))
        return violations

    def report(self, violation: _Violation) -> None:
        """Adds a violation to the findings."""
        probes, judgement = violation
        places = sorted({place for probe in probes for place in probe.places}, key=lambda place: place[1])
        looks = self.findings.look_at(set(places))
        notion, who = self.settings.notion.upper(), self.describe(probes)
        if judgement.evidence:
            text = f"not {notion}: simulating {who} takes"
        else:
            text = f"perhaps not {notion}: simulating {who} may take"
        self.findings.add_violation([looks[place] for place in places], judgement, text, _ADVICE)

    def describe(self, probes: tuple[_Probe, ...]) -> str:
        """Counts probes in words, such as `2 inner probes and 1 output share`."""
        inner = [probe for probe in probes if probe.output_index is None]
        outer = [probe for probe in probes if probe.output_index is not None]
        notion = self.settings.notion
        parts = []
        if inner:
            parts.append(counted(len(inner), "probe" if notion == "ni" else "inner probe"))
        if outer:
            parts.append(counted(len(outer), "output share" if notion == "pini" else "output probe"))
        return " and ".join(parts)


def _share_as_secret(subject: Subject, secret: Sharing, index: int) -> Sharing:
    """Returns one share as an unmasked secret, named after its first net."""
    nets, cycles = secret.shares[index], secret.cycles.get(index)
    name = subject.netlist.names[nets[0]]
    if cycles:
        return Sharing(f"{name}@{cycles.start}", (nets,), secret.modulus, cycles={0: cycles})
    return Sharing(name, (nets,), secret.modulus, cycles={})


def _widest(views: list[frozenset[int]]) -> list[frozenset[int]]:
    """Returns the views that are part of no other, in their order."""
    views_with: dict[int, list[frozenset[int]]] = defaultdict(list)
    for view in views:
        for node in view:
            views_with[node].append(view)
    widest = []
    for view in views:
        # A wider view holds every node of this one, so its rarest node leaves the fewest to compare.
        rivals = min((views_with[node] for node in view), key=len)
        if not any(view < rival for rival in rivals):
            widest.append(view)
    return widest

"""NI, SNI and PINI: from which input shares a gadget's probes can be simulated.

Each share becomes a secret of its own. The secrets that the ladder finds in a set of probes are then the
shares that a simulator needs.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from copy import copy
from dataclasses import replace
from itertools import combinations, islice
from math import comb
from typing import NamedTuple

from coco.labels.model import Sharing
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
    places: tuple[tuple[int, int], ...]  # net and cycle; for PINI, all the outputs of one share index
    nodes: frozenset[int]
    support: frozenset[int]
    output_index: int | None = None


class Simulatability(Checker):
    def __init__(self, subject: Subject, settings: Settings, monitor: Monitor) -> None:
        secrets, names, split = subject.labels.secrets, subject.netlist.names, copy(subject)
        self.origins = [
            (number, index) for number, it in enumerate(secrets) for index in range(len(it.shares))
        ]
        shares = []
        for number, index in self.origins:
            secret, cycles = secrets[number], secrets[number].cycles.get(index)
            name = names[secret.shares[index][0]] + (f"@{cycles.start}" if cycles else "")
            shares.append(
                Sharing(name, (secret.shares[index],), secret.modulus, cycles={0: cycles} if cycles else {})
            )
        split.labels = replace(subject.labels, secrets=tuple(shares))
        super().__init__(split, settings, monitor)
        self.sets_done: tuple[int, int] | None = None

    def tick(self) -> None:
        stage = f"Checking {self.settings.notion.upper()}"
        self.monitor.tick(stage, *self.sets_done or (self.checked, self.subject.cycles))

    def what_is_left(self) -> str:
        return "not all sets of probes were checked"

    def run(self) -> None:
        inner, outer = self.collect_probes()
        sizes = range(1, self.settings.order + 1)
        total = sum(comb(len(inner) + len(outer), size) for size in sizes)
        if total > MOST_SETS:
            raise Stopped(f"there are {total:,} sets of probes, and the limit is {MOST_SETS:,}")
        self.sets_done = 0, total
        found: list[tuple[tuple[_Probe, ...], Judgement]] = []
        for size in sizes:
            sets = combinations([*inner, *outer], size)
            while not any(it.evidence for _, it in found) and (batch := list(islice(sets, SETS_AT_ONCE))):
                self.tick()
                found += self.judge(batch)
                self.sets_done = self.sets_done[0] + len(batch), total
        for status in ("leak", "unproven"):
            if alike := [it for it in found if it[1].status == status]:
                self.report(*alike[0])

    def collect_probes(self) -> tuple[list[_Probe], list[_Probe]]:
        """The widest views of any net, and the probes on outputs."""
        engine, last, notion = self.engine, self.subject.cycles - 1, self.settings.notion
        shares = [it for output in self.subject.labels.outputs for it in enumerate(output.shares)]
        places: dict[frozenset[int], tuple[int, int]] = {}
        shown: dict[tuple[int, int], list[tuple[tuple[int, int], list[int]]]] = {}
        while engine.cycle < last:
            self.tick()
            engine.play_batch(max(engine.cycle + 1, 0))
            self.note_checked()
            for net in engine.distinct_probes():
                places.setdefault(frozenset(engine.view(net)), (net, engine.cycle))
            if len(places) > MOST_VIEWS:
                raise Stopped(f"probes have more distinct views than the limit of {MOST_VIEWS:,}")
            for number, (index, (net, cycle)) in enumerate(shares):
                if notion != "ni" and engine.cycle == (last if cycle is None else cycle):
                    group = shown.setdefault((index, 0 if notion == "pini" else number), [])
                    group.append(((net, engine.cycle), engine.view(net)))
        inner = [self.probe([places[view]], view) for view in _widest(places)]
        outer = [
            self.probe([place for place, _ in group], {node for _, view in group for node in view}, index)
            for (index, _), group in shown.items()
        ]
        return inner, outer

    def probe(
        self, places: list[tuple[int, int]], nodes: Collection[int], index: int | None = None
    ) -> _Probe:
        return _Probe(tuple(places), frozenset(nodes), frozenset(self.engine.support(list(nodes))), index)

    def allows(self, probes: tuple[_Probe, ...], shares: Iterable[int]) -> bool:
        """Whether a simulator of these probes may have these shares."""
        outputs = [probe.output_index for probe in probes if probe.output_index is not None]
        origins = [self.origins[share] for share in set(shares)]
        if self.settings.notion == "pini":
            taken = len({index for _, index in origins}.difference(outputs))
        else:
            taken = max(Counter(number for number, _ in origins).values(), default=0)
        return taken <= len(probes) - len(outputs)

    def judge(self, sets: list[tuple[_Probe, ...]]) -> Iterator[tuple[tuple[_Probe, ...], Judgement]]:
        """Those that need too many shares, or may."""
        open_sets = [
            it for it in sets if not self.allows(it, (share for probe in it for share in probe.support))
        ]
        self.ladder.settled["support"] += len(sets) - len(open_sets)
        views = [sorted({node for probe in probes for node in probe.nodes}) for probes in open_sets]
        for probes, judgement in zip(open_sets, self.ladder.judge(views), strict=True):
            if judgement.evidence and not self.allows(probes, judgement.secrets):
                yield probes, judgement
            elif not self.allows(probes, involved := sorted({*judgement.secrets, *judgement.suspects})):
                yield probes, Judgement("unproven", tuple(involved))

    def report(self, probes: tuple[_Probe, ...], judgement: Judgement) -> None:
        places = sorted({place for probe in probes for place in probe.places}, key=lambda place: place[1])
        looks = self.findings.look_at(set(places))
        outer = sum(probe.output_index is not None for probe in probes)
        kind = "output share" if self.settings.notion == "pini" else "output probe"
        counts = [
            (len(probes) - outer, "probe" if self.settings.notion == "ni" else "inner probe"),
            (outer, kind),
        ]
        who = " and ".join(f"{count} {noun}{'s' * (count > 1)}" for count, noun in counts if count)
        verdict, verb = ("not", "takes") if judgement.evidence else ("perhaps not", "may take")
        text = f"{verdict} {self.settings.notion.upper()}: simulating {who} {verb}"
        self.findings.add_violation([looks[it] for it in places], judgement, text, _ADVICE)


def _widest(views: Iterable[frozenset[int]]) -> list[frozenset[int]]:
    """Those that are part of no other, in their order."""
    holders: dict[int, list[frozenset[int]]] = {}
    for view in (listed := list(views)):
        for node in view:
            holders.setdefault(node, []).append(view)
    return [
        view
        for view in listed
        if not any(view < other for other in min((holders[it] for it in view), key=len))
    ]

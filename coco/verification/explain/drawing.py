"""Picks the gates through which labelled values come together at a probe."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from coco import _kernel
from coco.netlist.model import STATE, Kind, Netlist
from coco.report.context import Gate
from coco.verification.explain.legend import Legend
from coco.verification.subject import Subject

MOST_SOURCES = 8
MOST_GATES = 160
SOURCES_PER_INPUT = 2
"""Where no witness names flops, this many of the nearest are drawn for each input of the probed gate."""

_NAMES = {Kind.RISING: "flop", Kind.FALLING: "flop", Kind.LATCH: "latch"}


@dataclass(frozen=True)
class Cone:
    """How labels reach a probe in one cycle."""

    probe: int
    readers: Mapping[int, int]  # nearest first, each net with the next on its way to the probe
    tags: Mapping[int, tuple[int, int]]  # of those nets and their operands, before the cycle and at its end

    @staticmethod
    def filmed(engine: _kernel.Engine, netlist: Netlist, probe: int) -> Cone:
        readers = dict(engine.routes(probe))
        nets = {*readers, *netlist.fanin[list(readers)].reshape(-1).tolist()}
        return Cone(probe, readers, {net: engine.tags(net) for net in nets})

    def route(self, net: int) -> list[int]:
        """From the probe back to a net."""
        route = [net]
        while route[-1] != self.probe:
            route.append(self.readers[route[-1]])
        return route[::-1]


def draw(cone: Cone, witnessed: Sequence[int], subject: Subject, legend: Legend) -> tuple[Gate, ...]:
    """The shortest routes to the probe from the nets of a witness, and whatever else feeds their gates."""
    netlist, drawn = subject.netlist, {cone.probe}
    sources = [net for net in dict.fromkeys(witnessed) if net in cone.readers and net != cone.probe]
    routes = [cone.route(net) for net in sources[:MOST_SOURCES]] or _nearest_routes(cone, netlist)
    for route in routes:
        drawn.update(route[: MOST_GATES // len(routes)])
    gates, queue = [], [(cone.probe, False)]
    for net, aside in queue:  # which grows meanwhile
        first, operands = len(queue), [] if aside else _operands(netlist, net, cone)
        for pin, operand in enumerate(operands):
            is_followed = operand in drawn and cone.readers[operand] == net and operand not in operands[:pin]
            queue.append((operand, not is_followed))
        kind, (before, now) = Kind(netlist.kind[net]), cone.tags[net]
        gates.append(
            Gate(
                net=netlist.names[net],
                kind=_NAMES.get(kind, kind.name.lower()),
                before=legend.index(before),
                now=legend.index(now),
                inputs=tuple(range(first, len(queue))),
                aside=aside,
                rtl=None if aside else netlist.location(net),
                holder=subject.holder(net) if kind in _NAMES and not aside else None,
            )
        )
    return tuple(gates)


def _nearest_routes(cone: Cone, netlist: Netlist) -> list[list[int]]:
    taken: Counter[int] = Counter()
    routes = []
    for net in cone.readers:
        if net != cone.probe and netlist.kind[net] < Kind.BUF:
            route = cone.route(net)
            taken[route[1]] += 1
            routes += [route] * (taken[route[1]] <= SOURCES_PER_INPUT)
    return routes


def _operands(netlist: Netlist, net: int, cone: Cone) -> list[int]:
    kind = netlist.kind[net]
    if kind in STATE:  # only what it lets through
        return [it for it in netlist.fanin[net, 1:].tolist() if it != net and cone.readers.get(it) == net]
    count = 0 if kind < Kind.BUF else 1 if kind <= Kind.NOT else 3 if kind == Kind.MUX else 2
    operands: list[int] = netlist.fanin[net, :count].tolist()
    return operands

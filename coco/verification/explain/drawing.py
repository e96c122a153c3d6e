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
    """A cone records how labels reach a probe in one cycle."""

    probe: int
    readers: Mapping[int, int]  # nearest first, each net with the next on its way to the probe
    tags: Mapping[int, tuple[int, int]]  # of those nets and their operands, before the cycle and at its end

    @staticmethod
    def filmed(engine: _kernel.Engine, netlist: Netlist, probe: int) -> Cone:
        """Returns the probe's cone in the cycle that the engine has just filmed."""
        readers = dict(engine.routes(probe))
        nets = {*readers, *netlist.fanin[list(readers)].reshape(-1).tolist()}
        return Cone(probe, readers, {net: engine.tags(net) for net in nets})

    def route(self, net: int) -> list[int]:
        """Returns the nets from the probe back to this one."""
        route = [net]
        while route[-1] != self.probe:
            route.append(self.readers[route[-1]])
        return route[::-1]


def draw(cone: Cone, witnessed: Sequence[int], subject: Subject, legend: Legend) -> tuple[Gate, ...]:
    """Draws the shortest routes from a witness's nets to the probe, and whatever else feeds their gates."""
    netlist = subject.netlist
    on_routes = _nets_on_routes(cone, witnessed, netlist)
    gates: list[Gate] = []
    queue = [(cone.probe, False)]  # the net of each gate of the drawing, and whether it is drawn aside
    while len(gates) < len(queue):
        net, aside = queue[len(gates)]
        first_input = len(queue)
        operands = [] if aside else _operands(netlist, net, cone)
        for pin, operand in enumerate(operands):
            is_on_route = operand in on_routes and cone.readers[operand] == net
            is_repeated = operand in operands[:pin]
            queue.append((operand, is_repeated or not is_on_route))
        kind = Kind(netlist.kind[net])
        before, now = cone.tags[net]
        gates.append(
            Gate(
                net=netlist.names[net],
                kind=_NAMES.get(kind, kind.name.lower()),
                before=legend.index(before),
                now=legend.index(now),
                inputs=tuple(range(first_input, len(queue))),
                aside=aside,
                rtl=None if aside else netlist.location(net),
                holder=subject.holder(net) if kind in STATE and not aside else None,
            )
        )
    return tuple(gates)


def _nets_on_routes(cone: Cone, witnessed: Sequence[int], netlist: Netlist) -> set[int]:
    """Returns the nets that a drawing follows. Each route gets an equal part of `MOST_GATES`."""
    sources = [net for net in dict.fromkeys(witnessed) if net in cone.readers and net != cone.probe]
    routes = [cone.route(net) for net in sources[:MOST_SOURCES]] or _nearest_routes(cone, netlist)
    nets = {cone.probe}
    for route in routes:
        nets.update(route[: MOST_GATES // len(routes)])
    return nets


def _nearest_routes(cone: Cone, netlist: Netlist) -> list[list[int]]:
    """Returns the routes to the nearest flops and ports, a few through each input of the probed gate."""
    routes_through: Counter[int] = Counter()
    routes = []
    for net in cone.readers:
        if net == cone.probe or netlist.kind[net] >= Kind.BUF:
            continue
        route = cone.route(net)
        gate_input = route[1]
        routes_through[gate_input] += 1
        if routes_through[gate_input] <= SOURCES_PER_INPUT:
            routes.append(route)
    return routes


def _operands(netlist: Netlist, net: int, cone: Cone) -> list[int]:
    """Returns the inputs to draw: all of a gate's, and of a flop's those that it lets through."""
    kind = netlist.kind[net]
    fanin: list[int] = netlist.fanin[net].tolist()
    if kind in STATE:
        return [operand for operand in fanin[1:] if operand != net and cone.readers.get(operand) == net]
    if kind < Kind.BUF:
        return []
    if kind in (Kind.BUF, Kind.NOT):
        return fanin[:1]
    return fanin if kind == Kind.MUX else fanin[:2]

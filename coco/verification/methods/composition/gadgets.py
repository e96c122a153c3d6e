"""Finds the leaf gadgets of a flat netlist, and cuts each out as a pipeline of its own.

The names `pini_in*`, `pini_rnd` and `pini_out` only say where to cut. Nothing that they claim is trusted.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from coco.labels.model import Labels
from coco.netlist.model import ONE, ZERO, Kind, Netlist

MOST_CELLS, MOST_STAGES, MOST_SHARES = 20_000, 64, 62
RANDOM = -1
"""The domain of a random bit."""

_PORT = re.compile(r"(?:(.*)[./])?pini_(in\w*|rnd|out)")


class Unfit(Exception):
    """Why an instance is no gadget. Its gates then count as any others."""


class Tap(NamedTuple):
    """A net, so many cycles before the result that it goes into."""

    net: int
    stage: int


class Shape(NamedTuple):
    """Equal for instances that differ only in their nets. Cells are numbered from 2, after the constants."""

    cells: tuple[tuple[int, int, int, int], ...]  # a kind and three operands; for an input, its domain
    outputs: tuple[int, ...]  # by domain
    latency: int


_NO_SHAPE = Shape((), (), 0)


@dataclass
class Gadget:
    name: str
    outputs: tuple[int, ...] = ()
    domains: dict[int, int] = field(default_factory=dict)  # of the nets of its inputs
    taps: list[Tap] = field(default_factory=list)  # of those
    cells: set[int] = field(default_factory=set)
    inner: dict[int, int] = field(
        default_factory=dict
    )  # the stage of each net that no one domain can compute
    shape: Shape = _NO_SHAPE
    fault: str = ""


def find_gadgets(netlist: Netlist, labels: Labels) -> list[Gadget]:
    """Those that are no closed pipeline have a `fault`."""
    ports = defaultdict[str, dict[str, tuple[int, ...]]](dict)
    for name, signal in netlist.signals.items():
        if "pini_" in name and (match := _PORT.fullmatch(name)):
            ports[match[1] or netlist.module][match[2]] = signal.nets
    graph, gadgets = _Graph(netlist, labels), []
    for name, own in ports.items():
        gadgets.append(gadget := Gadget(name, own.get("out", ())))
        try:
            graph.cut_out(gadget, own)
        except Unfit as cause:
            gadget.fault = str(cause)
    graph.check_readers(gadgets)
    return gadgets


class _Graph:
    def __init__(self, netlist: Netlist, labels: Labels) -> None:
        self.kinds: list[int] = netlist.kind.tolist()
        self.fanin: list[list[int]] = netlist.fanin.tolist()
        self.names, self.labelled = netlist.names, labels.nets()
        self.shares = {net for secret in labels.secrets for net, _ in secret.places()}

    def cut_out(self, gadget: Gadget, ports: dict[str, tuple[int, ...]]) -> None:
        for port, nets in ports.items():
            if port != "rnd" and len(nets) > MOST_SHARES:
                raise Unfit(
                    f"has more than {MOST_SHARES} shares in pini_{port}; a gadget makes one shared bit"
                )
            for domain, net in enumerate(map(self._uninverted, nets if port != "out" else ())):
                domain = RANDOM if port == "rnd" else domain
                if net > ONE and gadget.domains.setdefault(net, domain) != domain:
                    raise Unfit(f"takes {self.names[net]} in two roles")
                if domain == RANDOM and (self.kinds[net] != Kind.INPUT or net in self.shares):
                    raise Unfit(
                        f"takes {self.names[net]} for a mask, but that is no random input of the design"
                    )
        numbers, cells = dict[Tap, int](), list[tuple[int, int, int, int]]()
        sources = [frozenset[int]()] * 2  # by cell, the domains that go into it
        stack = [Tap(net, 0) for net in gadget.outputs]
        while stack:
            net, stage = tap = stack[-1]
            operands = list(self._operands(gadget, tap))
            if missing := [it for it in operands if it.net > ONE and it not in numbers]:
                stack += missing
                continue
            if stack.pop() in numbers:
                continue
            known = [numbers.get(it, it.net) for it in operands]
            numbers[tap] = len(sources)
            if net in gadget.domains:
                gadget.taps.append(tap)
                cells.append((Kind.INPUT, gadget.domains[net], ZERO, ZERO))
                sources.append(frozenset([gadget.domains[net]]))
            else:
                cells.append((self.kinds[net], known[0], known[1], known[2]))
                sources.append(frozenset().union(*(sources[it] for it in known)))
            if (len(sources[-1]) > 1 or RANDOM in sources[-1]) and gadget.inner.setdefault(
                net, stage
            ) != stage:
                raise Unfit(f"uses {self.names[net]} in two cycles of one product, so a register is missing")
            if len(cells) > MOST_CELLS:
                raise Unfit(f"has more gates than the limit of {MOST_CELLS:,}")
        if len(set(gadget.outputs) & gadget.inner.keys()) < max(len(gadget.outputs), 2):
            raise Unfit("has an output share that no mask goes into")
        if any(not it.stage and gadget.domains[it.net] != RANDOM for it in gadget.taps):
            raise Unfit("has a path from an input to an output without a register")
        outputs = tuple(numbers[Tap(it, 0)] for it in gadget.outputs)
        gadget.shape = Shape(tuple(cells), outputs, max(it.stage for it in gadget.taps))

    def _uninverted(self, net: int) -> int:
        """The cut lies before an input's inverters, since lowering cancels them against the gadget's own."""
        while self.kinds[net] in (Kind.BUF, Kind.NOT):
            net = self.fanin[net][0]
        return net

    def _operands(self, gadget: Gadget, tap: Tap) -> Iterator[Tap]:
        kind, fanin = self.kinds[tap.net], self.fanin[tap.net]
        if tap.net in gadget.domains:
            return
        gadget.cells.add(tap.net)
        if kind < Kind.RISING:
            raise Unfit(f"reads {self.names[tap.net]}, which is none of its pini_in or pini_rnd")
        if kind == Kind.RISING and (fanin[1] != ZERO or tap.net in self.labelled or tap.stage >= MOST_STAGES):
            raise Unfit(f"is no plain pipeline: {self.names[tap.net]} has a reset, a label or a loop")
        yield from (Tap(it, tap.stage + (kind == Kind.RISING)) for it in fanin)

    def check_readers(self, gadgets: list[Gadget]) -> None:
        """Nothing else may see a gadget's masks, or what it mixes."""
        readers = defaultdict[int, list[int]](list)
        for reader, fanin in enumerate(self.fanin):
            for net in (it for it in fanin if it > ONE):
                readers[net].append(reader)
        owners = defaultdict[int, list[Gadget]](list)
        for gadget in gadgets:
            for net in gadget.cells | gadget.inner.keys():
                owners[net].append(gadget)
        for gadget in (it for it in gadgets if not it.fault):
            for net in gadget.inner:
                others = [it.name for it in owners[net] if it is not gadget]
                if net not in gadget.outputs:
                    others += [
                        self.names[it]
                        for it in readers[net]
                        if it not in gadget.inner or it in gadget.domains
                    ]
                if others:
                    what = "the random bit" if net in gadget.domains else "its inner net"
                    gadget.fault = gadget.fault or f"shares {what} {self.names[net]} with {others[0]}"

"""Finds the leaf gadgets of a flat netlist, and cuts each out as a pipeline of its own.

The names `pini_in*`, `pini_rnd` and `pini_out` only say where to cut. Nothing that they claim is trusted.
"""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from coco.labels.model import Labels
from coco.netlist.model import ONE, ZERO, Kind, Netlist

MOST_CELLS, MOST_STAGES, MOST_SHARES = 20_000, 64, 62
RANDOM = -1
"""The domain of a random bit."""

_PORT = re.compile(r"(?:(.*)[./])?pini_(in\w*|rnd|out)")


class Unfit(Exception):
    """Raised with the reason why an instance is no gadget. Its gates then count as any others."""


class Tap(NamedTuple):
    """A tap is a net, taken `stage` cycles before the result that it goes into."""

    net: int
    stage: int


class Cell(NamedTuple):
    """A cell of a shape."""

    kind: int
    operands: tuple[int, ...] = (ZERO, ZERO, ZERO)
    domain: int | None = None  # only an input has one


class Shape(NamedTuple):
    """A shape is a gadget without its nets, so that all instances of one module have the same."""

    cells: tuple[Cell, ...]  # numbered from 2, after the constants
    outputs: tuple[int, ...]  # by domain
    latency: int


_NO_SHAPE = Shape((), (), 0)


@dataclass
class Gadget:
    """A gadget is one instance of a module that has the `pini_` signals."""

    name: str
    outputs: tuple[int, ...] = ()
    domains: dict[int, int] = field(default_factory=dict)  # by the net of each input
    taps: list[Tap] = field(default_factory=list)  # when it reads its inputs
    cells: set[int] = field(default_factory=set)
    # The stage of each net that no one domain can compute.
    inner: dict[int, int] = field(default_factory=dict)
    shape: Shape = _NO_SHAPE
    fault: str = ""  # why the composition cannot rely on it


def find_gadgets(netlist: Netlist, labels: Labels) -> list[Gadget]:
    """Returns every marked instance. One that is no closed pipeline has a `fault`."""
    ports_by_instance: dict[str, dict[str, tuple[int, ...]]] = defaultdict(dict)
    for name, signal in netlist.signals.items():
        if "pini_" in name and (match := _PORT.fullmatch(name)):
            instance, port = match.groups()
            ports_by_instance[instance or netlist.module][port] = signal.nets
    graph = _Graph(netlist, labels)
    gadgets = []
    for name, ports in ports_by_instance.items():
        gadget = Gadget(name, ports.get("out", ()))
        gadgets.append(gadget)
        try:
            graph.cut_out(gadget, ports)
        except Unfit as cause:
            gadget.fault = str(cause)
    graph.check_readers(gadgets)
    return gadgets


class _Graph:
    """The netlist as plain lists, which are quicker to walk than its arrays."""

    def __init__(self, netlist: Netlist, labels: Labels) -> None:
        self.kinds: list[int] = netlist.kind.tolist()
        self.fanin: list[list[int]] = netlist.fanin.tolist()
        self.names, self.labelled = netlist.names, labels.nets()
        self.shares = {net for secret in labels.secrets for net, _ in secret.places()}

    def cut_out(self, gadget: Gadget, ports: dict[str, tuple[int, ...]]) -> None:
        """Fills in a gadget from the gates between its ports. Raises `Unfit`."""
        self._assign_domains(gadget, ports)
        cells, numbers = self._unroll(gadget)
        if len(set(gadget.outputs) & gadget.inner.keys()) < max(len(gadget.outputs), 2):
            raise Unfit("has an output share that no mask goes into")
        if any(tap.stage == 0 and gadget.domains[tap.net] != RANDOM for tap in gadget.taps):
            raise Unfit("has a path from an input to an output without a register")
        outputs = tuple(numbers[Tap(net, 0)] for net in gadget.outputs)
        gadget.shape = Shape(tuple(cells), outputs, max(tap.stage for tap in gadget.taps))

    def _assign_domains(self, gadget: Gadget, ports: dict[str, tuple[int, ...]]) -> None:
        """Gives bit i of each input port the domain i, and each bit of `pini_rnd` the domain RANDOM."""
        for port, nets in ports.items():
            if port != "rnd" and len(nets) > MOST_SHARES:
                raise Unfit(
                    f"has more than {MOST_SHARES} shares in pini_{port}; a gadget makes one shared bit"
                )
            if port == "out":
                continue
            for bit, net in enumerate(map(self._uninverted, nets)):
                domain = RANDOM if port == "rnd" else bit
                if net > ONE:
                    earlier_domain = gadget.domains.setdefault(net, domain)
                    if earlier_domain != domain:
                        raise Unfit(f"takes {self.names[net]} in two roles")
                if domain == RANDOM and (self.kinds[net] != Kind.INPUT or net in self.shares):
                    raise Unfit(
                        f"takes {self.names[net]} for a mask, but that is no random input of the design"
                    )

    def _unroll(self, gadget: Gadget) -> tuple[list[Cell], dict[Tap, int]]:
        """Walks back from the outputs to the inputs, and makes a cell of each net in each stage.

        Returns the cells, each after its operands, and the number of each tap's cell.
        """
        cells: list[Cell] = []
        numbers: dict[Tap, int] = {}
        cell_domains: list[frozenset[int]] = [frozenset(), frozenset()]  # by number, those that go into it
        stack = [Tap(net, 0) for net in gadget.outputs]
        while stack:
            tap = stack[-1]
            is_input = tap.net in gadget.domains
            operands = []
            if not is_input:
                gadget.cells.add(tap.net)
                operands = self._operands(tap)
            missing = [operand for operand in operands if operand.net > ONE and operand not in numbers]
            if missing:
                stack += missing
                continue
            stack.pop()
            if tap in numbers:
                continue

            if is_input:
                gadget.taps.append(tap)
                cell = Cell(Kind.INPUT, domain=gadget.domains[tap.net])
                domains = frozenset([gadget.domains[tap.net]])
            else:
                operand_numbers = tuple(numbers.get(operand, operand.net) for operand in operands)
                cell = Cell(self.kinds[tap.net], operand_numbers)
                domains = frozenset().union(*(cell_domains[number] for number in operand_numbers))
            numbers[tap] = len(cell_domains)
            cells.append(cell)
            cell_domains.append(domains)
            if len(domains) > 1 or RANDOM in domains:
                self._note_inner(gadget, tap)
            if len(cells) > MOST_CELLS:
                raise Unfit(f"has more gates than the limit of {MOST_CELLS:,}")
        return cells, numbers

    def _note_inner(self, gadget: Gadget, tap: Tap) -> None:
        earlier_stage = gadget.inner.setdefault(tap.net, tap.stage)
        if earlier_stage != tap.stage:
            raise Unfit(f"uses {self.names[tap.net]} in two cycles of one product, so a register is missing")

    def _uninverted(self, net: int) -> int:
        """Returns the net before an input's inverters, which lowering cancels against the gadget's own."""
        while self.kinds[net] in (Kind.BUF, Kind.NOT):
            net = self.fanin[net][0]
        return net

    def _operands(self, tap: Tap) -> list[Tap]:
        """Returns what a gate or a plain flop reads. Any other cell raises `Unfit`."""
        kind, fanin, stage = self.kinds[tap.net], self.fanin[tap.net], tap.stage
        if kind < Kind.RISING:
            raise Unfit(f"reads {self.names[tap.net]}, which is none of its pini_in or pini_rnd")
        if kind == Kind.RISING:
            if fanin[1] != ZERO or tap.net in self.labelled or stage >= MOST_STAGES:
                raise Unfit(f"is no plain pipeline: {self.names[tap.net]} has a reset, a label or a loop")
            stage += 1
        return [Tap(net, stage) for net in fanin]

    def check_readers(self, gadgets: list[Gadget]) -> None:
        """Gives a fault to each gadget whose masks, or whose mixed nets, anything else can see."""
        readers: dict[int, list[int]] = defaultdict(list)
        for reader, fanin in enumerate(self.fanin):
            for net in fanin:
                if net > ONE:
                    readers[net].append(reader)
        owners: dict[int, list[Gadget]] = defaultdict(list)
        for gadget in gadgets:
            for net in gadget.cells | gadget.inner.keys():
                owners[net].append(gadget)
        for gadget in gadgets:
            if not gadget.fault:
                gadget.fault = self._sharing_fault(gadget, readers, owners)

    def _sharing_fault(
        self, gadget: Gadget, readers: dict[int, list[int]], owners: dict[int, list[Gadget]]
    ) -> str:
        """Describes the first inner net that another gadget or an outside gate reads, or returns ""."""
        for net in gadget.inner:
            others = [owner.name for owner in owners[net] if owner is not gadget]
            if net not in gadget.outputs:
                for reader in readers[net]:
                    if reader not in gadget.inner or reader in gadget.domains:
                        others.append(self.names[reader])
            if others:
                what = "the random bit" if net in gadget.domains else "its inner net"
                return f"shares {what} {self.names[net]} with {others[0]}"
        return ""

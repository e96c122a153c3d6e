"""Cuts each marked gadget out of a flat netlist, as a pipeline of its own. It trusts no mark."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from coco.labels.model import Labels
from coco.netlist.model import ONE, ZERO, Kind, Netlist
from coco.verification.methods.composition.controls import ControlLogic, Controls, Passage
from coco.verification.methods.composition.marks import Mark, uninverted

MOST_CELLS, MOST_STAGES, MOST_SHARES = 20_000, 64, 62
RANDOM = -1
"""The domain of a random bit."""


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
    can_hold: bool = False


_NO_SHAPE = Shape((), (), 0)


@dataclass
class Gadget:
    """A gadget is one instance of a marked module, or its part that computes one shared bit."""

    name: str
    outputs: tuple[int, ...] = ()
    domains: dict[int, int] = field(default_factory=dict)  # by the net of each input
    taps: list[Tap] = field(default_factory=list)  # when it reads its inputs
    cells: set[int] = field(default_factory=set)
    # The stage of each net that no one domain can compute.
    inner: dict[int, int] = field(default_factory=dict)
    controls: Controls = field(default_factory=Controls)
    shape: Shape = _NO_SHAPE  # as it is while its controls let it run
    fault: str = ""  # why the composition cannot rely on it


def find_gadgets(netlist: Netlist, labels: Labels, marks: Sequence[Mark]) -> list[Gadget]:
    """Returns a gadget for each mark. One that is no closed pipeline has a `fault`."""
    graph = _Graph(netlist, labels, marks)
    gadgets = []
    for mark in marks:
        gadget = Gadget(mark.name, mark.output)
        gadgets.append(gadget)
        try:
            graph.cut_out(gadget, mark)
        except Unfit as cause:
            gadget.fault = str(cause)
    graph.check_readers(gadgets)
    return gadgets


class _Graph:
    """The netlist as plain lists, which are quicker to walk than its arrays."""

    def __init__(self, netlist: Netlist, labels: Labels, marks: Sequence[Mark]) -> None:
        self.netlist = netlist
        self.kinds: list[int] = netlist.kind.tolist()
        self.fanin: list[list[int]] = netlist.fanin.tolist()
        self.names, self.labelled = netlist.names, labels.nets()
        self.shares = {net for secret in labels.secrets for net, _ in secret.places()}
        self.redrawn = set(labels.volatile)  # in every cycle, whatever drives them
        self.readers: list[list[int]] = [[] for _ in self.fanin]
        for reader, fanin in enumerate(self.fanin):
            for net in fanin:
                if net > ONE:
                    self.readers[net].append(reader)
        inputs = [net for mark in marks for nets in (*mark.inputs, mark.masks) for net in nets]
        data_sources = self.labelled.union(uninverted(netlist, net) for net in inputs)
        self.control_logic = ControlLogic(self.kinds, self.fanin, self.readers, data_sources)

    def cut_out(self, gadget: Gadget, mark: Mark) -> None:
        """Fills in a gadget from the gates between its ports. Raises `Unfit`."""
        self._assign_domains(gadget, mark)
        cells, numbers = self._unroll(gadget)
        if len(set(gadget.outputs) & gadget.inner.keys()) < max(len(gadget.outputs), 2):
            raise Unfit("has an output share that no mask goes into")
        if any(tap.stage == 0 and gadget.domains[tap.net] != RANDOM for tap in gadget.taps):
            raise Unfit("has a path from an input to an output without a register")
        outputs = tuple(numbers[Tap(net, 0)] for net in gadget.outputs)
        latency = max(tap.stage for tap in gadget.taps)
        gadget.shape = Shape(tuple(cells), outputs, latency, gadget.controls.can_hold)

    def _assign_domains(self, gadget: Gadget, mark: Mark) -> None:
        """Gives share i of each input the domain i, and each mask the domain RANDOM."""
        if any(len(shares) > MOST_SHARES for shares in (*mark.inputs, mark.output)):
            raise Unfit(f"has more than {MOST_SHARES} shares in a signal; a gadget makes one shared bit")
        roles = [(net, domain) for shares in mark.inputs for domain, net in enumerate(shares)]
        roles += [(net, RANDOM) for net in mark.masks]
        for marked_net, domain in roles:
            net = uninverted(self.netlist, marked_net)
            if net > ONE:
                earlier_domain = gadget.domains.setdefault(net, domain)
                if earlier_domain != domain:
                    raise Unfit(f"takes {self.names[net]} in two roles")
            can_be_a_mask = (self.kinds[net] == Kind.INPUT and net not in self.shares) or net in self.redrawn
            if domain == RANDOM and not can_be_a_mask:
                raise Unfit(f"takes {self.names[net]} for a mask, but that is not labelled volatile_random")

    def _unroll(self, gadget: Gadget) -> tuple[list[Cell], dict[Tap, int]]:
        """Walks back from the outputs to the inputs, and makes a cell of each net in each stage.

        Returns the cells, each after its operands, and the number of each tap's cell.
        """
        cells: list[Cell] = []
        numbers: dict[Tap, int] = {}
        cell_domains: list[frozenset[int]] = [frozenset(), frozenset()]  # by number, those that go into it
        holds: dict[int, Passage] = {}
        stack = [Tap(net, 0) for net in gadget.outputs]
        while stack:
            tap = stack[-1]
            is_input = tap.net in gadget.domains
            kind, operands = int(Kind.INPUT), list[Tap]()
            if not is_input:
                gadget.cells.add(tap.net)
                kind, operands = self._running_cell(gadget, tap, holds)
            missing = [operand for operand in operands if operand.net > ONE and operand not in numbers]
            if missing:
                stack += missing
                continue
            stack.pop()
            if tap in numbers:
                continue

            if is_input:
                gadget.taps.append(tap)
                cell = Cell(kind, domain=gadget.domains[tap.net])
                domains = frozenset([gadget.domains[tap.net]])
            else:
                operand_numbers = tuple(numbers.get(operand, operand.net) for operand in operands)
                cell = Cell(kind, operand_numbers)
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

    def _running_cell(self, gadget: Gadget, tap: Tap, holds: dict[int, Passage]) -> tuple[int, list[Tap]]:
        """Returns the kind and the operands of a cell while the gadget runs, and notes the cell's controls.

        `holds` gathers the multiplexers of the flops so far. A foreign input raises `Unfit`.
        """
        net, stage = tap
        kind, fanin = self.kinds[net], self.fanin[net]
        if kind < Kind.RISING:
            raise Unfit(f"reads {self.names[net]}, which is no share or mask of its own, enable or reset")
        if kind == Kind.RISING:
            holds |= self._note_flop(gadget, tap)
            return kind, [Tap(operand, stage + 1) for operand in (fanin[0], ZERO, ZERO)]
        if passage := holds.get(net) or self.control_logic.clearing(net):
            if not passage.holds:
                gadget.controls.resets.add(passage.control)
            kind, fanin = passage.kind, [passage.data, ZERO, ZERO]
        return kind, [Tap(operand, stage) for operand in fanin]

    def _note_flop(self, gadget: Gadget, tap: Tap) -> dict[int, Passage]:
        """Notes the controls of a flop. Returns the multiplexers that can make it hold."""
        flop, logic = tap.net, self.control_logic
        is_loaded_by_labels = not all(map(logic.is_control, self.fanin[flop][1:]))
        if is_loaded_by_labels or flop in self.labelled or tap.stage >= MOST_STAGES:
            raise Unfit(f"is no pipeline: {self.names[flop]} has a loop, a label or a labelled control")
        if reset := logic.asynchronous_reset(flop):
            gadget.controls.resets.add(reset)
        holds = logic.holding(flop, gadget.domains)
        gadget.controls.enables.add(frozenset(passage.control for passage in holds.values()))
        return holds

    def check_readers(self, gadgets: list[Gadget]) -> None:
        """Gives a fault to each gadget whose masks, or whose mixed nets, anything else can see."""
        owners: dict[int, list[Gadget]] = defaultdict(list)
        for gadget in gadgets:
            for net in gadget.cells | gadget.inner.keys():
                owners[net].append(gadget)
        for gadget in gadgets:
            if not gadget.fault:
                gadget.fault = self._sharing_fault(gadget, owners)

    def _sharing_fault(self, gadget: Gadget, owners: dict[int, list[Gadget]]) -> str:
        """Describes the first inner net that another gadget or an outside gate reads, or returns ""."""
        for net in gadget.inner:
            others = [owner.name for owner in owners[net] if owner is not gadget]
            if net not in gadget.outputs:
                for reader in set(self.readers[net]) - self._idle_readers(net):
                    if reader not in gadget.inner or reader in gadget.domains:
                        others.append(self.names[reader])
            if others:
                what = "the random bit" if net in gadget.domains else "its inner net"
                return f"shares {what} {self.names[net]} with {others[0]}"
        return ""

    def _idle_readers(self, net: int) -> set[int]:
        """Returns the multiplexer with which a generator's register would hold a mask, were it not redrawn.

        A probe there sees no more than one on the mask itself.
        """
        if net not in self.redrawn or self.kinds[net] != Kind.RISING:
            return set()
        holds = self.control_logic.holding(net, inputs=())
        return {reader for reader, passage in holds.items() if self.control_logic.is_control(passage.data)}

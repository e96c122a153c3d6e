"""The unmasked circuit as a graph of XORs and ANDs. Both gate lists and netlists are turned into it.

Nodes are numbered, and node 0 is false. A *literal* is a node or its complement: twice the node's number,
plus 1 for the complement.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import networkx

from coco.netlist.model import ONE, ZERO, Kind, Netlist
from coco.support.errors import CocoError

FALSE, TRUE = 0, 1
"""The two constant literals."""


def node_of(literal: int) -> int:
    return literal >> 1


def is_inverted(literal: int) -> bool:
    return bool(literal & 1)


def is_constant(literal: int) -> bool:
    return literal <= TRUE


def _complement(literal: int) -> int:
    return literal ^ 1


def _uninverted(literal: int) -> int:
    return literal & ~1


class Gate(NamedTuple):
    """A gate is the AND or the XOR of the literals `a` and `b`."""

    is_and: bool
    a: int
    b: int


class _InputBit(NamedTuple):
    port: str
    bit: int


@dataclass
class XorAndGraph:
    """An XOR-AND graph is a combinational circuit in the terms in which masking has its costs.

    A `Netlist` keeps a design's cells as they are, since each may leak. This graph keeps only the function:
    an inversion is no gate, constants are folded, and equal gates are one. So every AND that remains needs an
    HPC2 gadget, and every XOR works share by share.
    """

    name: str
    inputs: dict[str, list[int]] = field(default_factory=dict)  # literals, least significant first
    outputs: dict[str, list[int]] = field(default_factory=dict)
    _nodes: dict[Gate | _InputBit, int] = field(default_factory=dict)

    @property
    def input_nodes(self) -> list[int]:
        return [node_of(literal) for port in self.inputs.values() for literal in port]

    @property
    def output_nodes(self) -> list[int]:
        """The nodes that the outputs show, without the constant."""
        literals = [literal for port in self.outputs.values() for literal in port]
        return [node_of(literal) for literal in literals if not is_constant(literal)]

    def add_input(self, name: str, width: int) -> list[int]:
        """Adds a port, and returns its literals."""
        self.inputs[name] = [self._literal(_InputBit(name, bit)) for bit in range(width)]
        return self.inputs[name]

    def add_cell(self, kind: Kind, a: int, b: int = FALSE, select: int = FALSE) -> int:
        """Adds the gates of a combinational cell on these literals, and returns the literal of its result."""
        match kind:
            case Kind.AND | Kind.NAND:
                result = self._and(a, b)
            case Kind.OR | Kind.NOR:
                result = _complement(self._and(_complement(a), _complement(b)))
            case Kind.XOR | Kind.XNOR:
                result = self._xor(a, b)
            case Kind.MUX:
                result = self._xor(a, self._and(select, self._xor(a, b)))
            case _:  # BUF and NOT
                result = a
        return _complement(result) if kind in (Kind.NOT, Kind.NAND, Kind.NOR, Kind.XNOR) else result

    def needed_gates(self) -> dict[int, Gate]:
        """Returns the gates in the cone of the outputs, by node. Each comes after its operands."""
        gates = {node: driver for driver, node in self._nodes.items() if isinstance(driver, Gate)}
        reads: networkx.DiGraph[int | str] = networkx.DiGraph()
        reads.add_node("outputs")
        reads.add_edges_from(("outputs", node) for node in self.output_nodes)
        for node, gate in gates.items():
            reads.add_edges_from([(node, node_of(gate.a)), (node, node_of(gate.b))])
        cone = networkx.descendants(reads, "outputs")
        return {node: gate for node, gate in gates.items() if node in cone}

    def _literal(self, driver: Gate | _InputBit) -> int:
        """Returns the literal of a gate or an input, which gets the next node if it is new."""
        return 2 * self._nodes.setdefault(driver, len(self._nodes) + 1)

    def _xor(self, a: int, b: int) -> int:
        if is_constant(a) or is_constant(b) or node_of(a) == node_of(b):
            return a ^ b  # in each of these cases, the XOR of the numbers is the right literal
        low, high = sorted((_uninverted(a), _uninverted(b)))
        result = self._literal(Gate(is_and=False, a=low, b=high))
        return _complement(result) if is_inverted(a) != is_inverted(b) else result

    def _and(self, a: int, b: int) -> int:
        low, high = sorted((a, b))
        if low in (FALSE, _complement(high)):
            return FALSE
        if low in (TRUE, high):
            return high
        return self._literal(Gate(is_and=True, a=low, b=high))


def from_netlist(netlist: Netlist, origin: Path) -> XorAndGraph:
    """Returns the graph of a combinational netlist. Errors name the file `origin`."""
    flops = netlist.flops
    if len(flops):
        raise CocoError(
            f"'{netlist.names[flops[0]]}' is a flop or a latch, but the circuit must be combinational", origin
        )
    graph = XorAndGraph(netlist.module)
    # A net that depends on an undefined value gets no literal.
    literals = {ZERO: FALSE, ONE: TRUE}
    for name in netlist.inputs:
        nets = netlist.signals[name].nets
        literals.update(zip(nets, graph.add_input(name, len(nets)), strict=True))
    for net, (kind, fanin) in enumerate(zip(netlist.kind.tolist(), netlist.fanin.tolist(), strict=True)):
        if kind >= Kind.BUF and all(operand in literals for operand in fanin):
            literals[net] = graph.add_cell(Kind(kind), *(literals[operand] for operand in fanin))
    for name in netlist.outputs:
        nets = netlist.signals[name].nets
        if any(net not in literals for net in nets):
            raise CocoError(f"the output '{name}' depends on an x or on a net without a driver", origin)
        graph.outputs[name] = [literals[net] for net in nets]
    return graph

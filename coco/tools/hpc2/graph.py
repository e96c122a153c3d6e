"""An unmasked combinational circuit, as XORs and ANDs.

Nodes are numbered, and node 0 is false. A *literal* is `node << 1 | inverted`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from coco.netlist.model import STATE, Kind, Netlist
from coco.support.errors import CocoError

FALSE, TRUE = 0, 1


class Gate(NamedTuple):
    is_and: bool
    a: int
    b: int


@dataclass
class Circuit:
    name: str
    inputs: dict[str, list[int]] = field(default_factory=dict)  # literals, least significant first
    outputs: dict[str, list[int]] = field(default_factory=dict)
    _nodes: dict[object, int] = field(default_factory=dict)

    def _literal(self, key: object) -> int:
        return self._nodes.setdefault(key, len(self._nodes) + 1) << 1

    def add_input(self, name: str, width: int) -> list[int]:
        self.inputs[name] = [self._literal((name, bit)) for bit in range(width)]
        return self.inputs[name]

    def gate(self, kind: Kind, a: int, b: int = FALSE, select: int = FALSE) -> int:
        """Constants are folded, and equal gates are one."""
        inverted = kind in (Kind.NOT, Kind.NAND, Kind.NOR, Kind.XNOR)
        match kind:
            case Kind.AND | Kind.NAND:
                return self._and(a, b) ^ inverted
            case Kind.OR | Kind.NOR:
                return self._and(a ^ 1, b ^ 1) ^ 1 ^ inverted
            case Kind.MUX:
                return self._xor(a, self._and(select, self._xor(a, b)))
        return self._xor(a, b) ^ inverted

    def _xor(self, a: int, b: int) -> int:
        if min(a, b) <= TRUE or a >> 1 == b >> 1:
            return a ^ b
        return self._literal(Gate(False, *sorted((a & ~1, b & ~1)))) ^ (a ^ b) & 1

    def _and(self, a: int, b: int) -> int:
        if min(a, b) == FALSE or a == b ^ 1:
            return FALSE
        return max(a, b) if min(a, b) == TRUE or a == b else self._literal(Gate(True, *sorted((a, b))))

    def gates(self) -> dict[int, Gate]:
        """Those that an output needs, by node, each after its operands."""
        needed, gates = {it >> 1 for it in bits(self.outputs)}, []
        for key, node in reversed(self._nodes.items()):
            if node in needed and isinstance(key, Gate):
                needed |= {key.a >> 1, key.b >> 1}
                gates.append((node, key))
        return dict(reversed(gates))


def bits(ports: dict[str, list[int]]) -> Iterator[int]:
    return (it for port in ports.values() for it in port)


def from_netlist(netlist: Netlist, origin: Path) -> Circuit:
    if len(flops := netlist.nets_of(*STATE)):
        raise CocoError(
            f"'{netlist.names[flops[0]]}' is a flop or a latch, but the circuit must be combinational", origin
        )
    circuit, literals = Circuit(netlist.module), {0: FALSE, 1: TRUE}
    for name in netlist.inputs:
        nets = netlist.signals[name].nets
        literals |= zip(nets, circuit.add_input(name, len(nets)), strict=True)
    for net, (kind, fanin) in enumerate(zip(netlist.kind.tolist(), netlist.fanin.tolist(), strict=True)):
        if kind >= Kind.BUF and all(it in literals for it in fanin):
            literals[net] = circuit.gate(Kind(kind), *(literals[it] for it in fanin))
    for name in netlist.outputs:
        if not literals.keys() >= set(nets := netlist.signals[name].nets):
            raise CocoError(f"the output '{name}' depends on an x or on a net without a driver", origin)
        circuit.outputs[name] = [literals[it] for it in nets]
    return circuit


def check_ports(circuit: Circuit, origin: Path) -> None:
    for name in (*circuit.inputs, *circuit.outputs):
        if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
            raise CocoError(f"the port {name!r} needs a name of letters, digits and underscores", origin)
    if all(it <= TRUE for it in bits(circuit.outputs)):
        raise CocoError("no output depends on an input, so there is nothing to mask", origin)

"""Chooses the cycle of each gate, so that the pipeline has the least latency and then the fewest registers.

An AND takes its early operand two cycles before its result, and its late one a cycle after that. An XOR takes
no time. Operand switching (Momin, Cassiers and Standaert) gives an AND the operand that is ready last as the
late one, which sets the latency. A linear program then moves the gates within it. Each wire has one chain of
registers for all its readers.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import coo_array

from coco.tools.hpc2.graph import Gate, XorAndGraph, node_of

MOST_SWITCHED = 100
"""With up to this many ANDs, the program may also switch operands where that costs no latency."""
MOST_BRANCHES = 200
"""The solver of the linear program stops after this many, with the best that it has."""


class Read(NamedTuple):
    """A read is a gate's operand, with the cycle in which the gate takes it."""

    literal: int
    cycle: int


class Schedule(NamedTuple):
    """A schedule says when each node has its value. Cycles count from that of the inputs."""

    latency: int
    gates: dict[int, Gate]  # by node; an AND's late operand is `a`
    ready: dict[int, int]  # the cycle of each input and each gate

    @property
    def and_nodes(self) -> list[int]:
        return [node for node, gate in self.gates.items() if gate.is_and]

    def reads(self, node: int) -> tuple[Read, Read]:
        """Returns when a gate takes its operands `a` and `b`."""
        gate = self.gates[node]
        lead_of_a, lead_of_b = _leads(gate)
        return Read(gate.a, self.ready[node] - lead_of_a), Read(gate.b, self.ready[node] - lead_of_b)

    def chain_lengths(self, graph: XorAndGraph) -> dict[int, int]:
        """Returns how many registers each node needs, to keep its value until it is last read."""
        last_read = self.ready | dict.fromkeys(graph.output_nodes, self.latency)
        for node in self.gates:
            for literal, cycle in self.reads(node):
                operand = node_of(literal)
                last_read[operand] = max(last_read[operand], cycle)
        return {node: last_read[node] - cycle for node, cycle in self.ready.items()}

    def register_count(self, graph: XorAndGraph) -> int:
        """Returns the registers for each share, without those inside the ANDs."""
        return sum(self.chain_lengths(graph).values())


def schedule(graph: XorAndGraph) -> Schedule:
    """Returns the schedule with the fewest registers that it finds among those of the least latency."""
    earliest = _earliest_schedule(graph)
    candidates = [earliest, _with_fewer_registers(graph, earliest, may_switch=False)]
    if len(earliest.and_nodes) <= MOST_SWITCHED:
        candidates.append(_with_fewer_registers(graph, earliest, may_switch=True))
    return min(candidates, key=lambda candidate: candidate.register_count(graph))


def _leads(gate: Gate) -> tuple[int, int]:
    """Returns how many cycles before its result a gate takes `a`, and how many `b`."""
    return (1, 2) if gate.is_and else (0, 0)


def _switched(gate: Gate) -> Gate:
    return gate._replace(a=gate.b, b=gate.a)


def _earliest_schedule(graph: XorAndGraph) -> Schedule:
    """Returns the schedule in which each gate works as soon as it can."""
    ready = dict.fromkeys(graph.input_nodes, 0)
    gates = {}
    for node, gate in graph.needed_gates().items():
        if ready[node_of(gate.a)] < ready[node_of(gate.b)]:
            gate = _switched(gate)
        lead_of_a, lead_of_b = _leads(gate)
        gates[node] = gate
        ready[node] = max(ready[node_of(gate.a)] + lead_of_a, ready[node_of(gate.b)] + lead_of_b)
    latency = max((ready[node] for node in graph.output_nodes), default=0)
    return Schedule(latency, gates, ready)


class _Unknowns(NamedTuple):
    """These are the numbers of a node's three unknowns in the linear program."""

    ready: int  # the cycle of its value
    last_read: int  # the cycle of its last reader
    switch: int  # 1 if its operands change places, else 0


class _IntegerProgram:
    """Minimises a weighted sum of integer unknowns under linear constraints."""

    def __init__(self) -> None:
        self.lowest: list[int] = []
        self.highest: list[int] = []
        self.costs: list[int] = []
        self.rows: list[dict[int, int]] = []
        self.row_bounds: list[int] = []

    def add_unknown(self, lowest: int, highest: int, cost: int) -> int:
        self.lowest.append(lowest)
        self.highest.append(highest)
        self.costs.append(cost)
        return len(self.costs) - 1

    def require(self, factors: dict[int, int], at_least: int) -> None:
        """Bounds the sum of some unknowns, each times its factor, from below."""
        self.rows.append(factors)
        self.row_bounds.append(at_least)

    def solve(self) -> list[int] | None:
        """Returns the value of each unknown, or None if the solver finds no solution in time."""
        row_numbers = [number for number, row in enumerate(self.rows) for _ in row]
        unknowns = [unknown for row in self.rows for unknown in row]
        factors = [factor for row in self.rows for factor in row.values()]
        matrix = coo_array((factors, (row_numbers, unknowns)), (len(self.rows), len(self.costs)))
        result = milp(
            self.costs,
            integrality=np.ones(len(self.costs), np.int64),
            bounds=Bounds(self.lowest, self.highest),
            constraints=LinearConstraint(matrix, self.row_bounds),
            options={"node_limit": MOST_BRANCHES},
        )
        if result.x is None:
            return None
        return [round(value) for value in result.x.tolist()]


def _with_fewer_registers(graph: XorAndGraph, old: Schedule, may_switch: bool) -> Schedule:
    """Moves the gates within a schedule's latency. If the solver finds nothing, the schedule stays."""
    program = _IntegerProgram()
    outputs = set(graph.output_nodes)
    switchable = set(old.and_nodes if may_switch else ())
    unknowns = {}
    # The total cost is the sum of `last_read - ready`, which is the number of registers.
    for node in old.ready:
        own = _Unknowns(
            ready=program.add_unknown(0, old.latency if node in old.gates else 0, cost=-1),
            last_read=program.add_unknown(old.latency if node in outputs else 0, old.latency, cost=1),
            switch=program.add_unknown(0, 1 if node in switchable else 0, cost=0),
        )
        program.require({own.last_read: 1, own.ready: -1}, at_least=0)
        unknowns[node] = own
    for node, gate in old.gates.items():
        own = unknowns[node]
        lead_of_a, lead_of_b = _leads(gate)
        # The gate reads in the cycle `ready - lead + shift * switch`. That must be neither before the
        # operand is ready nor after its last read.
        for literal, lead, shift in ((gate.a, lead_of_a, -1), (gate.b, lead_of_b, 1)):
            operand = unknowns[node_of(literal)]
            program.require({own.ready: 1, own.switch: shift, operand.ready: -1}, at_least=lead)
            program.require({operand.last_read: 1, own.ready: -1, own.switch: -shift}, at_least=-lead)

    values = program.solve()
    if values is None:
        return old
    gates = {
        node: _switched(gate) if values[unknowns[node].switch] else gate for node, gate in old.gates.items()
    }
    return Schedule(old.latency, gates, {node: values[own.ready] for node, own in unknowns.items()})

"""A gadget as a list of bitwise instructions, and the check that it is correct and secure."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import networkx

from coco.tools.gadget_search.function import Function
from coco.tools.gadget_search.truth_tables import ShareTables

OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "xor": lambda a, b: a ^ b,
    "and": lambda a, b: a & b,
    "or": lambda a, b: a | b,
    "andn": lambda a, b: a & ~b,
    "orn": lambda a, b: a | ~b,
    "xnor": lambda a, b: a ^ ~b,
    "not": lambda a, _: ~a,
}

SharePair = tuple[int, int]
"""The wires of the two shares of one value."""


class Step(NamedTuple):
    """A step is one instruction: an operation on the wires `a` and `b`, or the load of a fresh mask."""

    op: str  # a key of OPERATIONS, or "random"
    a: int = 0
    b: int = 0

    @property
    def operands(self) -> tuple[int, ...]:
        """The wires that the step really reads."""
        if self.op == "random":
            return ()
        if self.op == "not":
            return (self.a,)
        return self.a, self.b


@dataclass
class GadgetCode:
    """Gadget code is straight-line software that computes a function on two shares of each input.

    No other circuit type of coco fits. A `Netlist` has no order, and no cell for `andn`. The XOR-AND graph of
    `coco hpc2` folds and merges gates, whereas a gadget's security depends on just which values it computes.

    The wires are numbered: input n has the wires 2n and 2n + 1, and then each step writes the next wire.
    """

    function: Function
    steps: list[Step] = field(default_factory=list)
    outputs: dict[str, SharePair] = field(default_factory=dict)

    @property
    def first_step_wire(self) -> int:
        return 2 * len(self.function.inputs)

    @property
    def mask_count(self) -> int:
        return [step.op for step in self.steps].count("random")

    def add(self, op: str, a: int = 0, b: int = 0) -> int:
        """Appends a step, and returns the wire that it writes."""
        self.steps.append(Step(op, a, b))
        return self.first_step_wire + len(self.steps) - 1

    def is_gadget(self) -> bool:
        """Tells whether no wire depends on a secret, and each output is a uniform sharing of its value.

        It enumerates all shares and masks, so each mask doubles its time.
        """
        tables = ShareTables(len(self.function.inputs), self.mask_count)
        wire_tables = list(tables.shares)
        unused_masks = iter(tables.masks)
        for op, a, b in self.steps:
            if op == "random":
                wire_tables.append(next(unused_masks))
            else:
                wire_tables.append(OPERATIONS[op](wire_tables[a], wire_tables[b]) & tables.ones)
        for name, (a, b) in self.outputs.items():
            is_correct = wire_tables[a] ^ wire_tables[b] == tables.of_terms(self.function.outputs[name])
            if not is_correct or not tables.is_uniform(wire_tables[a]):
                return False
        return all(map(tables.is_secure, wire_tables))

    def cone(self, output: str) -> GadgetCode:
        """Returns the code of one output alone, without the steps that only the others need."""
        reads: networkx.DiGraph[int] = networkx.DiGraph()
        reads.add_nodes_from(range(self.first_step_wire + len(self.steps)))
        for wire, step in enumerate(self.steps, self.first_step_wire):
            reads.add_edges_from((wire, operand) for operand in step.operands)
        first, second = self.outputs[output]
        needed = {first, second} | networkx.descendants(reads, first) | networkx.descendants(reads, second)

        cone = GadgetCode(self.function)
        new_wires = {wire: wire for wire in range(self.first_step_wire)}
        for wire, step in enumerate(self.steps, self.first_step_wire):
            if wire in needed:
                new_wires[wire] = cone.add(step.op, new_wires[step.a], new_wires[step.b])
        cone.outputs[output] = new_wires[first], new_wires[second]
        return cone

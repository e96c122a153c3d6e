"""A gadget as a list of bitwise instructions, and the check that it is one."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice, product
from typing import NamedTuple

from coco.tools.gadget_search.function import Function, Space

OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "xor": lambda a, b: a ^ b,
    "and": lambda a, b: a & b,
    "or": lambda a, b: a | b,
    "andn": lambda a, b: a & ~b,
    "orn": lambda a, b: a | ~b,
    "xnor": lambda a, b: a ^ ~b,
    "not": lambda a, _: ~a,
}

INSTRUCTION_SETS: dict[str, Mapping[str, str]] = {
    "rv32i": {it: it for it in ("xor", "and", "or", "not")},
    "rv32i_zbb": {it: it for it in OPERATIONS},
    "thumb2": {"xor": "eor", "and": "and", "or": "orr", "andn": "bic", "orn": "orn", "not": "mvn"},
}
"""The mnemonic of each operation that it has."""


class Step(NamedTuple):
    op: str  # or "random"
    a: int = 0
    b: int = 0


@dataclass
class Circuit:
    """Wires are numbered: the inputs' shares in turn, and then the steps."""

    function: Function
    steps: list[Step] = field(default_factory=list)
    outputs: dict[str, tuple[int, int]] = field(default_factory=dict)

    @property
    def first_step(self) -> int:
        return 2 * len(self.function.inputs)

    def add(self, op: str, a: int = 0, b: int = 0) -> int:
        self.steps.append(Step(op, a, b))
        return self.first_step + len(self.steps) - 1

    def is_gadget(self) -> bool:
        """By enumeration: no wire depends on a secret, and each output is a uniform sharing of its value."""
        space = Space(len(self.function.inputs), sum(it.op == "random" for it in self.steps))
        tables, masks = list(space.shares), iter(space.masks)
        for op, a, b in self.steps:
            tables.append(
                next(masks) if op == "random" else OPERATIONS[op](tables[a], tables[b]) & space.ones
            )
        return all(map(space.is_secure, tables)) and all(
            space.is_uniform(tables[a]) and tables[a] ^ tables[b] == space.value(self.function.outputs[name])
            for name, (a, b) in self.outputs.items()
        )

    def with_nots(self) -> Iterator[tuple[Circuit, set[str]]]:
        """Each way to do without `andn`, and the outputs that it inverts: a & ~b is the inverse of ~a | b."""
        choices = [(False, True)[: 1 + (it.op == "andn")] for it in self.steps]
        for flips in islice(product(*choices), 16):
            new, wires, nots = Circuit(self.function), list(range(self.first_step)), dict[int, int]()
            inverted = [False] * self.first_step
            for (op, a, b), flip in zip(self.steps, flips, strict=True):
                inverted.append(flip or inverted[a] != inverted[b])
                a, b = wires[a], wires[b]
                if op == "andn":
                    op, a, b = ("or", b, a) if flip else ("and", a, b)
                    nots[b] = nots.get(b) or new.add("not", b, b)
                    b = nots[b]
                wires.append(new.add(op, a, b))
            new.outputs = {name: (wires[a], wires[b]) for name, (a, b) in self.outputs.items()}
            yield new, {name for name, (a, b) in self.outputs.items() if inverted[a] != inverted[b]}

    def invert(self, name: str, operations: Mapping[str, str]) -> None:
        """Complement an output, at no cost if a step that only it reads has an inverted twin."""
        shares, read = self.outputs[name], [it for step in self.steps for it in step[1:]]
        read += [it for pair in self.outputs.values() for it in pair]
        wires = [it for it in shares if it >= self.first_step and read.count(it) == 1]
        for wire in wires:
            op, a, b = self.steps[index := wire - self.first_step]
            twin = {"xor": Step("xnor", a, b), "andn": Step("orn", b, a)}.get(op)
            if twin and twin.op in operations:
                self.steps[index] = twin
                return
            wires += [it for it in (a, b) if op == "xor" and it >= self.first_step and read.count(it) == 1]
        self.outputs[name] = self.add("not", shares[0], shares[0]), shares[1]

"""Reads a circuit with one gate on each line, such as `T1 = U0 XOR U3`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import NamedTuple

from coco.netlist.model import Kind
from coco.support.errors import CocoError, suggest
from coco.support.files import read_text
from coco.tools.hpc2.graph import FALSE, TRUE, XorAndGraph

MAX_BYTES = 1 << 22

_OPERATORS = {kind.name: kind for kind in (Kind.AND, Kind.OR, Kind.XOR, Kind.NAND, Kind.NOR, Kind.XNOR)}
_OPERATORS |= {"&": Kind.AND, "|": Kind.OR, "^": Kind.XOR}
_WORD = re.compile(r"\w+|[^\s,]")
_WIRE = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_CONSTANTS = {"0": FALSE, "1": TRUE}


class _Definition(NamedTuple):
    """A definition is a gate with its operands, or a port with its wires from the least significant."""

    line: int | None  # None for a port that the file does not declare
    kind: Kind  # BUF for a port
    wires: list[str]


def read_gate_list(path: Path) -> XorAndGraph:
    """Returns the circuit in a file.

    If it declares no inputs, they are the wires that no gate drives. If it declares no outputs, they are the
    gates that no other reads.
    """
    reader = _Reader(path)
    for line, text in enumerate(read_text(path, "circuit", MAX_BYTES).split("\n"), 1):
        without_comment = re.split("#|//", text)[0]
        statement = without_comment.strip().removesuffix(";")
        if statement:
            reader.read_statement(statement, line)
    reader.infer_ports()
    return reader.build_graph()


class _Reader:
    """Gathers the definitions of one file by name, and then builds their graph."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.gates: dict[str, _Definition] = {}
        self.inputs: dict[str, _Definition] = {}
        self.outputs: dict[str, _Definition] = {}

    def read_statement(self, statement: str, line: int) -> None:
        left, _, right = statement.partition("=")
        words = _WORD.findall(right)
        match _WORD.findall(left):
            case [keyword, name] if keyword.lower() in ("input", "output") and _are_wires([name, *words]):
                known = self.inputs if keyword.lower() == "input" else self.outputs
                definition: _Definition | None = _Definition(line, Kind.BUF, words[::-1] or [name])
            case [name] if _are_wires([name]):
                known, definition = self.gates, _parse_gate(words, line)
            case _:
                definition = None
        if definition is None:
            cause = "expected a gate like 'y = a AND b', with OR, XOR, NAND, NOR, XNOR or NOT"
            raise CocoError(f"{cause}; found {statement[:60]!r}", self.path, line)
        if name in known:
            raise CocoError(f"'{name}' is already defined in line {known[name].line}", self.path, line)
        known[name] = definition

    def infer_ports(self) -> None:
        read = {wire for gate in self.gates.values() for wire in gate.wires if wire not in _CONSTANTS}
        if not self.inputs:
            self.inputs = _one_bit_ports(sorted(read - self.gates.keys(), key=_natural_order))
        if not self.outputs:
            self.outputs = _one_bit_ports(name for name in self.gates if name not in read)

    def build_graph(self) -> XorAndGraph:
        graph = XorAndGraph(self.path.stem)
        literals = dict(_CONSTANTS)
        for name, port in self.inputs.items():
            for wire, literal in zip(port.wires, graph.add_input(name, len(port.wires)), strict=True):
                if wire in self.gates or wire in literals or name in self.outputs:
                    raise CocoError(f"the input '{wire}' is defined a second time", self.path, port.line)
                literals[wire] = literal
        self._refuse_undriven_wires(literals)
        for name in self._gates_in_order():
            gate = self.gates[name]
            literals[name] = graph.add_cell(gate.kind, *(literals[wire] for wire in gate.wires))
        for name, port in self.outputs.items():
            graph.outputs[name] = [literals[wire] for wire in port.wires]
        return graph

    def _refuse_undriven_wires(self, inputs_and_constants: Iterable[str]) -> None:
        driven = dict.fromkeys([*self.gates, *inputs_and_constants])
        for definition in (*self.gates.values(), *self.outputs.values()):
            for wire in definition.wires:
                if wire not in driven:
                    cause = f"nothing drives '{wire}'{suggest(wire, driven)}"
                    raise CocoError(cause, self.path, definition.line)

    def _gates_in_order(self) -> list[str]:
        """Returns the names of the gates, each after its operands."""
        sorter = TopologicalSorter({name: gate.wires for name, gate in self.gates.items()})
        try:
            return [name for name in sorter.static_order() if name in self.gates]
        except CycleError as error:
            _, loop = error.args
            raise CocoError(f"'{loop[0]}' depends on itself", self.path, self.gates[loop[0]].line) from None


def _parse_gate(words: list[str], line: int) -> _Definition | None:
    """Returns the gate that the words after an `=` describe, if they describe one."""
    match words:
        case [a, operator, b] if operator.upper() in _OPERATORS:
            gate = _Definition(line, _OPERATORS[operator.upper()], [a, b])
        case [operator, a] if operator.upper() in ("NOT", "~"):
            gate = _Definition(line, Kind.NOT, [a])
        case [a]:
            gate = _Definition(line, Kind.BUF, [a])
        case _:
            return None
    return gate if _are_wires(word for word in gate.wires if word not in _CONSTANTS) else None


def _are_wires(words: Iterable[str]) -> bool:
    return all(_WIRE.fullmatch(word) for word in words)


def _one_bit_ports(wires: Iterable[str]) -> dict[str, _Definition]:
    return {wire: _Definition(None, Kind.BUF, [wire]) for wire in wires}


def _natural_order(name: str) -> tuple[str, int, str]:
    """Returns a key that sorts `x2` before `x10`."""
    return name.rstrip("0123456789"), len(name), name

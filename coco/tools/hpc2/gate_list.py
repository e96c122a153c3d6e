"""Reads a circuit with one gate on each line, such as `T1 = U0 XOR U3`."""

from __future__ import annotations

import re
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import NamedTuple

from coco.netlist.model import Kind
from coco.support.errors import CocoError, suggest
from coco.support.files import read_text
from coco.tools.hpc2.circuit import FALSE, TRUE, Circuit

MAX_BYTES = 1 << 22

_OPERATORS = {it.name: it for it in (Kind.AND, Kind.OR, Kind.XOR, Kind.NAND, Kind.NOR, Kind.XNOR)}
_OPERATORS |= {"&": Kind.AND, "|": Kind.OR, "^": Kind.XOR}
_WIRE = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_CONSTANTS = {"0": FALSE, "1": TRUE}


class _Line(NamedTuple):
    number: int
    kind: Kind
    operands: list[str]


def read_gate_list(path: Path) -> Circuit:
    """Undeclared, the inputs are the wires that no gate drives, and the outputs those that none reads."""
    gates, ports = dict[str, _Line](), {"input": dict[str, _Line](), "output": dict[str, _Line]()}
    for number, text in enumerate(read_text(path, "circuit", MAX_BYTES).split("\n"), 1):
        if not (statement := re.split("#|//", text)[0].strip().removesuffix(";")):
            continue
        left, _, right = (re.findall(r"\w+|[^\s,]", it) for it in statement.partition("="))
        if len(left) == 2 and left[0].lower() in ports and all(map(_WIRE.fullmatch, left[1:] + right)):
            known, line = ports[left[0].lower()], _Line(number, Kind.BUF, right[::-1] or left[1:])
        elif len(left) == 1 and _WIRE.fullmatch(left[0]) and (gate := _gate(number, right)):
            known, line = gates, gate
        else:
            cause = "expected a gate like 'y = a AND b', with OR, XOR, NAND, NOR, XNOR or NOT"
            raise CocoError(f"{cause}; found {statement[:60]!r}", path, number)
        if (first := known.setdefault(left[-1], line)) is not line:
            raise CocoError(f"'{left[-1]}' is already defined in line {first.number}", path, number)
    read = {it: line.number for line in gates.values() for it in line.operands if it not in _CONSTANTS}
    inputs = ports["input"] or {
        it: _Line(0, Kind.BUF, [it]) for it in sorted(read.keys() - gates, key=_natural)
    }
    outputs = ports["output"] or {it: _Line(0, Kind.BUF, [it]) for it in gates if it not in read}
    return _built(path, gates, inputs, outputs)


def _natural(name: str) -> tuple[str, int, str]:
    return name.rstrip("0123456789"), len(name), name


def _gate(number: int, words: list[str]) -> _Line | None:
    match words:
        case [a, op, b] if op.upper() in _OPERATORS:
            line = _Line(number, _OPERATORS[op.upper()], [a, b])
        case [op, a] if op.upper() in ("NOT", "~"):
            line = _Line(number, Kind.NOT, [a])
        case [a]:
            line = _Line(number, Kind.BUF, [a])
        case _:
            return None
    return line if all(it in _CONSTANTS or _WIRE.fullmatch(it) for it in line.operands) else None


def _built(
    path: Path, gates: dict[str, _Line], inputs: dict[str, _Line], outputs: dict[str, _Line]
) -> Circuit:
    circuit, literals = Circuit(path.stem), dict(_CONSTANTS)
    for name, line in inputs.items():
        for wire, literal in zip(line.operands, circuit.add_input(name, len(line.operands)), strict=True):
            if wire in gates or literals.setdefault(wire, literal) != literal or name in outputs:
                raise CocoError(f"the input '{wire}' is defined a second time", path, line.number or None)
    for line in (*gates.values(), *outputs.values()):
        for wire in (it for it in line.operands if it not in gates and it not in literals):
            raise CocoError(f"nothing drives '{wire}'{suggest(wire, [*gates, *literals])}", path, line.number)
    try:
        order = list(TopologicalSorter({name: it.operands for name, it in gates.items()}).static_order())
    except CycleError as error:
        raise CocoError(
            f"'{error.args[1][0]}' depends on itself", path, gates[error.args[1][0]].number
        ) from None
    for name in (it for it in order if it in gates):
        literals[name] = circuit.gate(gates[name].kind, *(literals[it] for it in gates[name].operands))
    circuit.outputs = {name: [literals[it] for it in line.operands] for name, line in outputs.items()}
    return circuit

"""Reads SILVER's instruction lists. Each line of a .nl file is a node, which others name by its place."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

from coco.netlist.yosys.document import Attributes, Cell, Document, Entry, Module
from coco.support.errors import CocoError, suggest
from coco.support.files import read_text

CLOCK = "clk"
MAX_BYTES = 2**26

_GATES = {"out": "BUF", "buf": "BUF", "not": "NOT"}
_BINARY = ("and", "nand", "or", "nor", "xor", "xnor")
_OPERATIONS = ("in", "ref", "reg", "regn", *_GATES, *_BINARY)
_ARGUMENTS = re.compile(r"(\d{1,9})(?:\s+(\d{1,9})|\s+(\d{1,9})_(\d{1,9}))?")
_CLOCK_BIT = 2
"""Yosys numbers wires from 2. Those of the nodes follow."""


class Node(NamedTuple):
    line: int  # from 1, while operands count from 0
    operation: str
    operands: tuple[int, ...]
    share: tuple[int, int] | None  # the number of a variable, and that of its share

    @property
    def name(self) -> str:
        return f"{self.operation}_line{self.line}"


def is_instruction_list(path: Path) -> bool:
    return path.suffix.lower() == ".nl"


def read_nodes(path: Path) -> list[Node]:
    lines = [line.partition("#")[0].strip() for line in read_text(path, "netlist", MAX_BYTES).split("\n")]
    while lines and not lines[-1]:
        lines.pop()
    nodes = []
    for number, line in enumerate(lines, 1):
        try:
            nodes.append(_parse(line, number, len(lines)))
        except CocoError as error:
            raise CocoError(str(error), path, number) from error
    return nodes


def _parse(text: str, line: int, node_count: int) -> Node:
    if not text:
        raise CocoError("the line has no node, which would shift the numbers of all later ones")
    operation = text.split()[0]
    if operation not in _OPERATIONS:
        raise CocoError(f"unknown operation {operation[:40]!r}{suggest(operation, _OPERATIONS)}")
    arguments = _ARGUMENTS.fullmatch(text.removeprefix(operation).strip())
    if not arguments or (operation in _BINARY) != bool(arguments[2]):
        form = "NODE NODE" if operation in _BINARY else "NODE [VARIABLE_SHARE]"
        raise CocoError(f"expected '{operation} {form}', found {text[:40]!r}")
    first, second, variable, share = arguments.groups()
    operands = () if operation in ("in", "ref") else tuple(int(each) for each in (first, second) if each)
    if operands and max(operands) >= node_count:
        raise CocoError(f"there is no node {max(operands)}: they count from 0 to {node_count - 1}")
    if variable:
        return Node(line, operation, operands, (int(variable), int(share)))
    return Node(line, operation, operands, (int(first), 0) if operation == "in" else None)


def read_instruction_list(path: Path) -> Document:
    """Returns the file's nodes as a module of gates, which has a port for each `in`, `ref` and `out`."""
    nodes = read_nodes(path)
    module = Module(ports={CLOCK: Entry([_CLOCK_BIT], "input")})
    for node in nodes:
        bit = _CLOCK_BIT + node.line
        place = Attributes(src=f"{path.name}:{node.line}")
        module.netnames[node.name] = Entry([bit], attributes=place)
        if node.operation in ("in", "ref", "out"):
            module.ports[node.name] = Entry([bit], "output" if node.operation == "out" else "input")
        inputs = [(_CLOCK_BIT + 1 + operand,) for operand in node.operands]
        if node.operation in ("reg", "regn"):
            state = bit if node.operation == "reg" else bit + len(nodes)
            module.cells[node.name] = Cell(
                "$_DFF_P_", {"C": (_CLOCK_BIT,), "D": inputs[0], "Q": (state,)}, place
            )
            if state != bit:
                module.cells[f"{node.name}$not"] = Cell("$_NOT_", {"A": (state,), "Y": (bit,)}, place)
        elif inputs:
            gate = _GATES.get(node.operation, node.operation.upper())
            module.cells[node.name] = Cell(
                f"$_{gate}_", dict(zip("AB", inputs, strict=False), Y=(bit,)), place
            )
    return Document({path.stem: module})

"""Restates SILVER's cell library, a list of words, as the `cell` groups of a Liberty file."""

from __future__ import annotations

import re
from collections import deque
from pathlib import Path

from coco.netlist.liberty.plain_cells import plain_cell, unusable_cell
from coco.netlist.liberty.syntax import Group
from coco.support.errors import CocoError

_START = re.compile(r"(?:\s++|%[^\n]*+)*+Library\s+\w")
_STATE = ("coco_state", "coco_state_n")
_FUNCTIONS = {
    "buf": "{}",
    "not": "!{}",
    "and": "{}&{}",
    "nand": "!({}&{})",
    "or": "{}|{}",
    "nor": "!({}|{})",
    "xor": "{}^{}",
    "xnor": "!({}^{})",
}


def is_silver_library(text: str) -> bool:
    return _START.match(text) is not None


def silver_cells(text: str, path: Path) -> list[Group]:
    """Returns the cells of all libraries in the file.

    An entry is `Gate` or `Reg`, the cell's names, its operation, its inputs and its outputs. Each list begins
    with its length.
    """
    words = deque(re.sub(r"%[^\n]*", "", text).split())

    def take_list() -> list[str]:
        return [words.popleft() for _ in range(int(words.popleft()))]

    groups = []
    try:
        while words:
            kind = words.popleft()
            if kind == "Library":
                words.popleft()
                continue
            names, operation, inputs, outputs = take_list(), words.popleft(), take_list(), take_list()
            groups += [_cell(name, operation, inputs, outputs) for name in names]
    except (IndexError, ValueError):
        after = f" after the cell '{groups[-1].names[0]}'" if groups else ""
        raise CocoError(f"this library of SILVER is malformed or truncated{after}", path) from None
    return groups


def _cell(name: str, operation: str, inputs: list[str], outputs: list[str]) -> Group:
    """Returns a cell's group. A register's pins are its data and its clock, and then Q and perhaps QN."""
    if operation == "reg" and len(inputs) == 2 and len(outputs) <= len(_STATE):
        flop = Group("ff", list(_STATE), {"next_state": inputs[0], "clocked_on": inputs[1]})
        return plain_cell(name, inputs, dict(zip(outputs, _STATE, strict=False)), [flop])
    function = _FUNCTIONS.get(operation, "")
    if not function or function.count("{}") != len(inputs) or len(outputs) != 1:
        return unusable_cell(name, f"has the operation '{operation}', which is unknown with these pins")
    return plain_cell(name, inputs, {outputs[0]: function.format(*inputs)}, [])

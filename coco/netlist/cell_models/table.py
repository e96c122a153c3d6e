"""The table of a user-defined primitive, and what it gives for inputs that are 0 or 1."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from coco.netlist.cell_models.text import NAME
from coco.netlist.liberty.syntax import UnusableCell
from coco.netlist.supplies import supply_level

MAX_INPUTS = 10

Levels = tuple[int, ...]
"""The level of each input of a table."""

_PRIMITIVE = re.compile(
    rf"primitive\s+{NAME}\s*\((?P<ports>[^;]*)\)\s*;(?P<items>.*?)\btable\b(?P<rows>.*)\bendtable\b",
    re.DOTALL,
)
_INITIAL_VALUE = re.compile(r"=\s*(?:1'b)?([01x])", re.IGNORECASE)
_SYMBOL = re.compile(r"\(..\)|.")
_LEVELS = {"0": (0,), "1": (1,), "b": (0, 1), "?": (0, 1), "x": ()}
_EDGES = {"r": "(01)", "p": "(01)", "f": "(10)", "n": "(10)", "*": "(??)"}


class _Row(NamedTuple):
    inputs: list[str]  # each a level, or an edge such as (01)
    state: str
    output: str

    @property
    def edge_column(self) -> int | None:
        return next((column for column, symbol in enumerate(self.inputs) if len(symbol) > 1), None)

    def matches(self, levels: Levels, state: int) -> bool:
        """Tells whether the row applies once the inputs have these levels, and its edge has just come."""
        for symbol, level in zip(self.inputs, levels, strict=True):
            if len(symbol) == 1:
                fits = level in _LEVELS[symbol]
            else:
                fits = 1 - level in _LEVELS[symbol[1]] and level in _LEVELS[symbol[2]]
            if not fits:
                return False
        return state in _LEVELS[self.state]


@dataclass
class Table:
    inputs: list[str]
    is_sequential: bool
    initial: int | None
    rows: list[_Row]

    def output(self, levels: Levels, state: int = 0, changed: int | None = None) -> int | None:
        """Returns the output, or None for an x, just after the input in column `changed` took its level."""
        for column in (None, changed):  # a row without an edge comes first
            rows = [row for row in self.rows if row.edge_column == column and row.matches(levels, state)]
            outputs = {{"0": 0, "1": 1, "-": state}.get(row.output) for row in rows}
            if len(outputs) > 1:
                raise UnusableCell(f"has rows that disagree for {self.describe(levels)}")
            if outputs:
                return outputs.pop()
        return None

    def describe(self, levels: Levels) -> str:
        return " ".join(f"{name}={level}" for name, level in zip(self.inputs, levels, strict=True))

    def resting_levels(self) -> dict[int, int]:
        """Returns the level of each input that carries no signal, by its column.

        One such input is a notifier, which decides no output. Another is a supply: one that is named so,
        or one without which the output is always x.
        """
        resting = {}
        for column, name in enumerate(self.inputs):
            deciding = {row.inputs[column] for row in self.rows if row.output in "01"}
            defined = {row.inputs[column] for row in self.rows if row.output != "x"}
            if (level := supply_level(name)) is not None:
                resting[column] = level
            elif defined in ({"0"}, {"1"}):
                resting[column] = int(defined.pop())
            elif deciding <= {"?"} and defined.isdisjoint(("0", "1")):
                resting[column] = 0
        return resting

    def signal_columns(self) -> list[int]:
        resting = self.resting_levels()
        return [column for column in range(len(self.inputs)) if column not in resting]

    def all_levels(self) -> Iterator[Levels]:
        """Yields each combination of the signals, with the other inputs at rest."""
        resting = self.resting_levels()
        choices = [[resting[column]] if column in resting else [0, 1] for column in range(len(self.inputs))]
        return product(*choices)


def parse_table(code: str) -> Table:
    """Returns the table of a primitive's definition, or raises UnusableCell."""
    parts = _PRIMITIVE.search(code)
    if not parts:
        raise UnusableCell("is a malformed primitive, without ports or without a table")
    ports = [port.partition("=")[0].split() for port in parts["ports"].split(",")]
    if len(ports) < 2 or not all(ports):
        raise UnusableCell("is a primitive with a malformed list of ports")
    inputs = [words[-1] for words in ports[1:]]
    if len(inputs) > MAX_INPUTS:
        raise UnusableCell(f"is a primitive with more than the limit of {MAX_INPUTS} inputs")
    declarations = f"{parts['ports']} {parts['items']}"
    is_sequential = bool(re.search(r"\breg\b", declarations))
    initial = _INITIAL_VALUE.search(declarations)
    texts = "".join(parts["rows"].lower().split()).split(";")
    rows = [_parse_row(text, len(inputs), is_sequential) for text in texts if text]
    return Table(inputs, is_sequential, int(initial[1]) if initial and initial[1] in "01" else None, rows)


def _parse_row(text: str, width: int, is_sequential: bool) -> _Row:
    fields = text.split(":")
    if not is_sequential:
        fields.insert(1, "?")
    inputs = [_EDGES.get(symbol, symbol) for symbol in _SYMBOL.findall(fields[0])]
    outputs = ("0", "1", "x", "-") if is_sequential else ("0", "1", "x")
    has_shape = len(fields) == 3 and len(inputs) == width and _are_symbols(inputs, is_sequential)
    if not has_shape or fields[1] not in _LEVELS or fields[2] not in outputs:
        raise UnusableCell(f"has the malformed row {text[:40]!r} in its table")
    return _Row(inputs, fields[1], fields[2])


def _are_symbols(inputs: Sequence[str], may_have_edge: bool) -> bool:
    edges = [symbol for symbol in inputs if len(symbol) > 1]
    if len(edges) > 1 or (edges and not may_have_edge):
        return False
    letters = "".join(symbol[1:3] if symbol in edges else symbol for symbol in inputs)
    return set(letters) <= _LEVELS.keys()

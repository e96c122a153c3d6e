"""A delay for each gate of a netlist, from the cells of a Liberty library that do the same."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coco.netlist.liberty.function import Gate, parse_function
from coco.netlist.liberty.syntax import Group, read_libraries
from coco.netlist.model import STATE, Kind, Netlist
from coco.support.errors import CocoError

TICKS_PER_INVERTER = 16
"""Time is counted in this fraction of a lightly loaded inverter's delay."""
MOST_FANOUT = 8
"""A net with more readers gets a tree of buffers."""

_OPPOSITES = {"AND": "NAND", "OR": "NOR", "XOR": "XNOR", "MUX": "NMUX", "BUF": "NOT"}
_OPPOSITES |= {other: kind for kind, other in _OPPOSITES.items()}
_RESETS = ("clear", "preset")
_NUMBER = re.compile(r"-?\d*\.?\d+(?:[eE][-+]?\d+)?")
_MOST_TICKS = 10_000

Floats = NDArray[np.float64]


class _Arc(NamedTuple):
    """An arc is the delay from one input of a cell to its output, at each of some loads."""

    loads: list[float]
    delays: list[float]

    def delay(self, load: Floats) -> Floats:
        """Returns the delay on the straight line through the two points of least load."""
        loads, delays = self
        return delays[0] + (load - loads[0]) * (delays[1] - delays[0]) / (loads[1] - loads[0])


class _Cell(NamedTuple):
    area: float
    capacitance: float  # of an input
    rising: list[_Arc]  # the arcs to a rising output
    falling: list[_Arc]

    def delay(self, load: Floats) -> Floats:
        """Returns a row of delays to rise and a row to fall. Each is the mean of the arcs."""
        rise = np.mean([arc.delay(load) for arc in self.rising], axis=0)
        fall = np.mean([arc.delay(load) for arc in self.falling], axis=0)
        return np.asarray(np.maximum([rise, fall], 0))


def gate_delays(netlist: Netlist, path: Path) -> list[list[int]]:
    """Returns each net's ticks to rise and to fall. Inputs and the clock take none."""
    cells = _smallest_cells(path)
    if "NOT" not in cells:
        raise CocoError("the library has no inverter with delay tables", path)
    inverter = cells["NOT"]
    unit_load = np.array([inverter.capacitance])

    def delay_of(kind: str, load: Floats) -> Floats:
        """Returns the delays of a cell, or else of its opposite with an inverter behind it."""
        if kind in cells:
            return cells[kind].delay(load)
        if _OPPOSITES.get(kind) not in cells:
            raise CocoError(f"the library has no {kind} cell with delay tables", path)
        # The output rises when the opposite cell falls, so its two rows change places.
        return cells[_OPPOSITES[kind]].delay(unit_load)[::-1] + inverter.delay(load)

    tick = inverter.delay(unit_load).mean() / TICKS_PER_INVERTER
    if not tick > 0:
        raise CocoError("the library's inverter has no delay", path)
    fanout = np.maximum(np.bincount(netlist.fanin.reshape(-1), minlength=len(netlist)), 1)
    tree_depth = np.ceil(np.log(fanout) / np.log(MOST_FANOUT) - 1e-9)
    buffer_levels = np.maximum(tree_depth - 1, 0)  # the gate itself is the tree's root
    delays = np.zeros((2, len(netlist)))
    for kind in map(Kind, np.unique(netlist.kind[netlist.kind >= Kind.RISING]).tolist()):
        nets = netlist.nets_of(kind)
        load = np.ceil(fanout[nets] / MOST_FANOUT ** buffer_levels[nets]) * unit_load
        of_buffers = buffer_levels[nets] * delay_of("BUF", MOST_FANOUT * unit_load)
        of_gate = delay_of("flop" if kind in STATE else kind.name, load)
        delays[:, nets] = np.clip((of_gate + of_buffers) / tick, 1, _MOST_TICKS)
    ticks: list[list[int]] = delays.T.round().astype(int).tolist()
    return ticks


def _smallest_cells(path: Path) -> dict[str, _Cell]:
    """Returns the cell of the least area for each kind, among those that have delay tables."""
    smallest: dict[str, _Cell] = {}
    for library in read_libraries(path):
        templates = {group.names[0]: group for group in library.of_kind("lu_table_template") if group.names}
        for group in library.of_kind("cell"):
            for pin in group.of_kind("pin"):
                kind, cell = _kind_of(group, pin), _timed_cell(group, pin, templates)
                if kind is None or cell is None:
                    continue
                if kind not in smallest or cell.area < smallest[kind].area:
                    smallest[kind] = cell
    return smallest


def _timed_cell(cell: Group, output: Group, templates: dict[str, Group]) -> _Cell | None:
    """Returns the timing of one output of a cell, if the library gives all that it takes."""
    inputs = [pin for pin in cell.of_kind("pin") if pin.attributes.get("direction") == "input"]
    rising, falling = _arcs(output, "cell_rise", templates), _arcs(output, "cell_fall", templates)
    if not (inputs and rising and falling):
        return None
    capacitance = float(np.mean([_number(pin, "capacitance") for pin in inputs]))
    return _Cell(_number(cell, "area"), capacitance, rising, falling)


def _arcs(pin: Group, table_kind: str, templates: dict[str, Group]) -> list[_Arc]:
    """Returns the arcs to a pin in one direction, without those of asynchronous resets."""
    arcs = []
    for timing in pin.of_kind("timing"):
        if timing.attributes.get("timing_type") in _RESETS:
            continue
        for table in timing.of_kind(table_kind):
            if arc := _read_arc(table, templates):
                arcs.append(arc)
    return arcs


def _number(group: Group, key: str) -> float:
    numbers = _numbers(group, key)
    return numbers[0] if numbers else 0.0


def _numbers(group: Group, key: str) -> list[float]:
    return [float(text) for text in _NUMBER.findall(group.attributes.get(key, ""))]


def _kind_of(cell: Group, pin: Group) -> str | None:
    """Returns what a pin computes, if that is one gate: the name of a `Kind`, "NMUX" or "flop"."""
    if cell.of_kind("ff"):
        return "flop"
    if cell.of_kind("latch") or "three_state" in pin.attributes:
        return None
    try:
        function = parse_function(pin.attributes.get("function", ""))
    except ValueError:
        return None
    if isinstance(function, str):
        return "BUF"
    inner = function.inputs[0]
    if function.kind == "NOT" and isinstance(inner, Gate):
        return "NMUX" if inner.kind == "MUX" else None
    return function.kind if all(isinstance(operand, str) for operand in function.inputs) else None


def _read_arc(table: Group, templates: dict[str, Group]) -> _Arc | None:
    """Returns a table's delays at its fastest input slope, if it has them for at least two loads."""
    template = templates.get(table.names[0] if table.names else "", table)
    rows = _numbers(table, "index_1") or _numbers(template, "index_1") or [0.0]
    columns = _numbers(table, "index_2") or _numbers(template, "index_2") or [0.0]
    values = _numbers(table, "values")
    if len(values) != len(rows) * len(columns):
        return None
    if "capacitance" in template.attributes.get("variable_1", ""):
        arc = _Arc(rows, values[:: len(columns)])  # the first column
    else:
        arc = _Arc(columns, values[: len(columns)])  # the first row
    return arc if len(arc.loads) > 1 and arc.loads[0] < arc.loads[1] else None

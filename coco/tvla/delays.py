"""A delay for each gate of a netlist, from the cells of a Liberty library that do the same."""

from __future__ import annotations

import re
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coco.errors import CocoError
from coco.netlist.liberty import Group, read_libraries
from coco.netlist.liberty_function import Gate, parse_function
from coco.netlist.model import STATE, Kind, Netlist

TICKS_PER_INVERTER = 16
"""Time is counted in this fraction of a lightly loaded inverter's delay."""
MOST_FANOUT = 8
"""A net with more readers gets a tree of buffers."""

_OPPOSITES = {"AND": "NAND", "OR": "NOR", "XOR": "XNOR", "MUX": "NMUX", "BUF": "NOT"}
_OPPOSITES |= {other: kind for kind, other in _OPPOSITES.items()}
_NUMBER = re.compile(r"-?\d*\.?\d+(?:[eE][-+]?\d+)?")


class _Timing(NamedTuple):
    area: float
    capacitance: float  # of an input
    curves: list[tuple[list[float], list[float]]]  # per arc and direction: loads, and their delays

    def delay(self, load: NDArray[np.float64]) -> NDArray[np.float64]:
        """The mean of the arcs, each a line through its two points of least load."""
        lines = [ys[0] + (load - xs[0]) * (ys[1] - ys[0]) / (xs[1] - xs[0]) for xs, ys in self.curves]
        return np.asarray(np.maximum(np.mean(lines, axis=0), 0))


def gate_delays(netlist: Netlist, path: Path) -> list[int]:
    """In ticks. Inputs and the clock have none."""
    cells = _smallest_cells(path)

    def timing(kind: str, load: NDArray[np.float64]) -> NDArray[np.float64]:
        if kind in cells:
            return cells[kind].delay(load)
        if "NOT" not in cells or _OPPOSITES.get(kind) not in cells:
            raise CocoError(f"the library has no {kind} cell with delay tables", path)
        return cells[_OPPOSITES[kind]].delay(load * 0 + cells["NOT"].capacitance) + cells["NOT"].delay(load)

    unit_load = np.array(cells["NOT"].capacitance if "NOT" in cells else 0.0)
    tick = timing("NOT", unit_load) / TICKS_PER_INVERTER
    if not tick > 0:
        raise CocoError("the library's inverter has no delay", path)
    fanout = np.maximum(np.bincount(netlist.fanin.reshape(-1), minlength=len(netlist)), 1)
    levels = np.maximum(np.ceil(np.log(fanout) / np.log(MOST_FANOUT) - 1e-9) - 1, 0)
    delays = np.zeros(len(netlist))
    for kind in map(Kind, np.unique(netlist.kind[netlist.kind >= Kind.RISING]).tolist()):
        nets = netlist.nets_of(kind)
        load = np.ceil(fanout[nets] / MOST_FANOUT ** levels[nets]) * unit_load
        tree = levels[nets] * timing("BUF", MOST_FANOUT * unit_load)
        delays[nets] = np.clip(
            (timing("flop" if kind in STATE else kind.name, load) + tree) / tick, 1, 10_000
        )
    ticks: list[int] = delays.round().astype(int).tolist()
    return ticks


def _smallest_cells(path: Path) -> dict[str, _Timing]:
    cells: dict[str, _Timing] = {}
    for library in read_libraries(path):
        templates = {it.names[0]: it for it in library.of_kind("lu_table_template") if it.names}
        for cell in library.of_kind("cell"):
            pins = cell.of_kind("pin")
            inputs = [_number(it, "capacitance") for it in pins if it.attributes.get("direction") == "input"]
            for pin in pins:
                tables = [it for arc in pin.of_kind("timing") for it in arc.of_kind("cell_rise", "cell_fall")]
                curves = list(filter(None, (_curve(table, templates) for table in tables)))
                if (kind := _kind_of(cell, pin)) and curves and inputs:
                    found = _Timing(_number(cell, "area"), float(np.mean(inputs)), curves)
                    cells[kind] = min(cells.get(kind, found), found, key=lambda it: it.area)
    return cells


def _number(group: Group, key: str) -> float:
    return next(iter(_numbers(group, key)), 0.0)


def _numbers(group: Group, key: str) -> list[float]:
    return [float(it) for it in _NUMBER.findall(group.attributes.get(key, ""))]


def _kind_of(cell: Group, pin: Group) -> str | None:
    if cell.of_kind("ff", "latch") or "three_state" in pin.attributes:
        return "flop" if cell.of_kind("ff") else None
    try:
        function = parse_function(pin.attributes.get("function", ""))
    except ValueError:
        return None
    if isinstance(function, str):
        return "BUF"
    inner = function.inputs[0]
    if function.kind == "NOT" and isinstance(inner, Gate):
        return "NMUX" if inner.kind == "MUX" else None
    return function.kind if all(isinstance(it, str) for it in function.inputs) else None


def _curve(table: Group, templates: dict[str, Group]) -> tuple[list[float], list[float]] | None:
    """Delay against load, at the table's fastest input slope."""
    template = templates.get(table.names[0] if table.names else "", table)
    first, second = (
        _numbers(table, f"index_{n}") or _numbers(template, f"index_{n}") or [0.0] for n in (1, 2)
    )
    values = _numbers(table, "values")
    if len(values) != len(first) * len(second):
        return None
    grid = dict(zip(product(first, second), values, strict=True))
    if "capacitance" in template.attributes.get("variable_1", ""):
        loads, delays = first, [grid[load, second[0]] for load in first]
    else:
        loads, delays = second, [grid[first[0], load] for load in second]
    return (loads, delays) if len(loads) > 1 and loads[0] < loads[1] else None

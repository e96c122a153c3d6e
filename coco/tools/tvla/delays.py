"""A delay for each gate of a netlist, from the cells of a Liberty library that do the same."""

from __future__ import annotations

import re
from itertools import product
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


_Curve = tuple[list[float], list[float]]  # loads, and their delays


class _Timing(NamedTuple):
    area: float
    capacitance: float  # of an input
    curves: list[list[_Curve]]  # of each arc to a rising output, and of each to a falling one

    def delay(self, load: NDArray[np.float64]) -> NDArray[np.float64]:
        """To rise and to fall: the mean of the arcs, each a line through its two points of least load."""
        lines = [
            [y[0] + (load - x[0]) * (y[1] - y[0]) / (x[1] - x[0]) for x, y in arcs] for arcs in self.curves
        ]
        return np.asarray(np.maximum([np.mean(arcs, axis=0) for arcs in lines], 0))


def gate_delays(netlist: Netlist, path: Path) -> list[list[int]]:
    """For each net, the ticks to rise and to fall. Inputs and the clock take none."""
    cells = _smallest_cells(path)
    if "NOT" not in cells:
        raise CocoError("the library has no inverter with delay tables", path)
    inverter, unit_load = cells["NOT"], np.array([cells["NOT"].capacitance])

    def timing(kind: str, load: NDArray[np.float64]) -> NDArray[np.float64]:
        if kind in cells:
            return cells[kind].delay(load)
        if _OPPOSITES.get(kind) not in cells:
            raise CocoError(f"the library has no {kind} cell with delay tables", path)
        return cells[_OPPOSITES[kind]].delay(unit_load)[::-1] + inverter.delay(load)

    tick = inverter.delay(unit_load).mean() / TICKS_PER_INVERTER
    if not tick > 0:
        raise CocoError("the library's inverter has no delay", path)
    fanout = np.maximum(np.bincount(netlist.fanin.reshape(-1), minlength=len(netlist)), 1)
    levels = np.maximum(np.ceil(np.log(fanout) / np.log(MOST_FANOUT) - 1e-9) - 1, 0)
    delays = np.zeros((2, len(netlist)))
    for kind in map(Kind, np.unique(netlist.kind[netlist.kind >= Kind.RISING]).tolist()):
        nets = netlist.nets_of(kind)
        load = np.ceil(fanout[nets] / MOST_FANOUT ** levels[nets]) * unit_load
        tree = levels[nets] * timing("BUF", MOST_FANOUT * unit_load)
        delays[:, nets] = np.clip(
            (timing("flop" if kind in STATE else kind.name, load) + tree) / tick, 1, 10_000
        )
    ticks: list[list[int]] = delays.T.round().astype(int).tolist()
    return ticks


def _smallest_cells(path: Path) -> dict[str, _Timing]:
    cells: dict[str, _Timing] = {}
    for library in read_libraries(path):
        templates = {it.names[0]: it for it in library.of_kind("lu_table_template") if it.names}
        for cell in library.of_kind("cell"):
            pins = cell.of_kind("pin")
            inputs = [_number(it, "capacitance") for it in pins if it.attributes.get("direction") == "input"]
            for pin in pins:
                arcs = [it for it in pin.of_kind("timing") if it.attributes.get("timing_type") not in _RESETS]
                tables = (
                    [it for arc in arcs for it in arc.of_kind(way)] for way in ("cell_rise", "cell_fall")
                )
                curves = [list(filter(None, (_curve(it, templates) for it in way))) for way in tables]
                if (kind := _kind_of(cell, pin)) and all(curves) and inputs:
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


def _curve(table: Group, templates: dict[str, Group]) -> _Curve | None:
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

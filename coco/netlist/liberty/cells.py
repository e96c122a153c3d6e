"""A library's cells as modules of Yosys's JSON, made of one-bit gates, flops and latches."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from coco.netlist.draft import Bit
from coco.netlist.liberty.formats import read_cells
from coco.netlist.liberty.function import Function, Gate
from coco.netlist.liberty.logic import CellLogic, Storage, cell_logic
from coco.netlist.liberty.plain_cells import UNUSABLE
from coco.netlist.liberty.syntax import UnusableCell

_FIRST_SUPPLY_WIRE = 1 << 24
"""No cell has this many wires of its own."""


@dataclass
class Library:
    modules: dict[str, Any] = field(default_factory=dict)
    cell_types: dict[str, str] = field(default_factory=dict)  # each with why it is unusable, if it is

    def add_supply_pins(self, pins: Sequence[str]) -> None:
        """Gives each cell those of these supplies that it lacks, since many libraries leave them out."""
        for module in self.modules.values():
            ports = module["ports"]
            for pin, bit in zip(pins, count(_FIRST_SUPPLY_WIRE), strict=False):
                ports.setdefault(pin, {"direction": "input", "bits": [bit]})


def read_library(paths: Iterable[Path]) -> Library:
    """Reads the files' cells. One may be described several times, if its logic is the same each time."""
    library = Library()
    first_logic: dict[str, CellLogic] = {}
    for path in paths:
        for cell in read_cells(path):
            name = cell.names[0]
            if library.cell_types.get(name):  # it is unusable already
                continue
            try:
                if UNUSABLE in cell.attributes:
                    raise UnusableCell(cell.attributes[UNUSABLE])
                logic = cell_logic(cell)
                if name not in first_logic:
                    library.modules[name] = _Module(logic).as_json()
                    library.cell_types[name] = ""
                    first_logic[name] = logic
                elif not logic.agrees_with(first_logic[name]):
                    raise UnusableCell("is described twice, with different logic")
            except UnusableCell as reason:
                library.modules.pop(name, None)
                library.cell_types[name] = f"{reason} ({path.name})"
    return library


class _Module:
    """Builds the module of one cell."""

    def __init__(self, logic: CellLogic) -> None:
        self.logic = logic
        self.fresh = count(2)  # Yosys numbers wires from 2
        self.wires: dict[str, Bit] = {name: next(self.fresh) for name in (*logic.inputs, *logic.storage)}
        self.unbuilt = dict(logic.definitions)
        self.cells: dict[str, Any] = {}

    def as_json(self) -> dict[str, Any]:
        for variable, storage in self.logic.storage.items():
            self._add_storage(variable, storage)
        ports = {name: {"direction": "input", "bits": [self.wires[name]]} for name in self.logic.inputs}
        for name in self.logic.outputs:
            ports[name] = {"direction": "output", "bits": [self._net(name)]}
        self._mark_terms({port["bits"][0] for port in ports.values()})
        for bus, pins in self.logic.buses.items():
            _join_ports(ports, bus, pins)
        netnames = {name: {"bits": [bit], "attributes": {"coco_pin": 1}} for name, bit in self.wires.items()}
        return {"ports": ports, "cells": self.cells, "netnames": netnames}

    def _mark_terms(self, pins: set[Bit]) -> None:
        """Marks the gates that drive no pin."""
        for cell in self.cells.values():
            if "Y" in cell["connections"] and pins.isdisjoint(cell["connections"]["Y"]):
                cell["attributes"] = {"coco_term": 1}

    def _net(self, function: Function) -> Bit:
        """Returns the wire that carries a function, and adds the gates that it still lacks."""
        if isinstance(function, Gate):
            output = next(self.fresh)
            self._add(function.kind, "Y", output, dict(zip("ABS", function.inputs, strict=False)))
            return output
        if function in self.unbuilt:
            definition = self.unbuilt.pop(function)
            if definition in self.logic.inputs:  # the output is a net of its own
                definition = Gate("BUF", (definition,))
            self.wires[function] = self._net(definition)
        if function not in (*self.wires, "0", "1"):
            raise UnusableCell(f"has a function of '{function}', which is no input and no state")
        return self.wires.get(function, function)

    def _add(self, kind: str, output: str, bit: Bit, inputs: dict[str, Function]) -> None:
        """Adds a cell whose pin `output` drives `bit`."""
        connections = {pin: [self._net(function)] for pin, function in inputs.items()} | {output: [bit]}
        self.cells[f"${len(self.cells)}"] = {"type": f"$_{kind}_", "connections": connections}

    def _add_storage(self, variable: str, storage: Storage) -> None:
        """Adds a flop or a latch. Its type spells the polarity of each control, and a lone reset's value."""
        family, clock_pin = ("DFF", "C") if storage.is_flop else ("DLATCH", "E")
        controls = {clock_pin: storage.clock}
        reset_value = ""
        if "0" not in (storage.preset, storage.clear):
            family += "SR"
            controls |= {"S": storage.preset, "R": storage.clear}
        elif storage.preset != "0":
            controls["R"] = storage.preset
            reset_value = "1"
        elif storage.clear != "0":
            controls["R"] = storage.clear
            reset_value = "0"
        inputs = {"D": storage.data}
        polarities = ""
        for pin, function in controls.items():
            if isinstance(function, Gate) and function.kind == "NOT":
                inputs[pin] = function.inputs[0]
                polarities += "N"
            else:
                inputs[pin] = function
                polarities += "P"
        self._add(f"{family}_{polarities}{reset_value}", "Q", self.wires[variable], inputs)


def _join_ports(ports: dict[str, Any], bus: str, pins: Sequence[str]) -> None:
    """Replaces the ports of a bus's pins by one port. An internal bus has none."""
    members = [ports.pop(pin) for pin in reversed(pins) if pin in ports]
    if not members:
        return
    directions = {member["direction"] for member in members}
    if len(members) < len(pins) or len(directions) > 1:
        raise UnusableCell(f"has the bus '{bus}', whose pins differ in direction")
    ports[bus] = {"direction": directions.pop(), "bits": [member["bits"][0] for member in members]}

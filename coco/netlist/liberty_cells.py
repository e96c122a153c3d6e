"""A library's cells as modules of Yosys's JSON, made of one-bit gates, flops and latches."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from coco.netlist.draft import Bit
from coco.netlist.liberty import Group, read_liberty
from coco.netlist.liberty_function import Function, Gate, negated, parse_function
from coco.netlist.yosys_cells import TRISTATE


@dataclass
class Library:
    modules: dict[str, Any] = field(default_factory=dict)
    cell_types: dict[str, str] = field(default_factory=dict)  # each with why it is unusable, if it is


class _Unusable(Exception):
    """Its argument ends a sentence about an instance. It matters only if the design has one."""


def read_library(paths: Iterable[Path]) -> Library:
    """Of cells with one name, the first counts."""
    library = Library()
    for path in paths:
        for cell in read_liberty(path):
            if (name := cell.names[0]) not in library.cell_types:
                try:
                    library.modules[name], library.cell_types[name] = _Cell(cell).module(), ""
                except _Unusable as reason:
                    library.cell_types[name] = f"{reason} ({path.name})"
    return library


class _Cell:
    def __init__(self, group: Group) -> None:
        self.group, self.fresh = group, count(2)
        self.pins = {name: pin.attributes for pin in group.of_kind("pin", "pg_pin") for name in pin.names}
        supplies = {name for pin in group.of_kind("pg_pin") for name in pin.names}
        self.outputs = [
            name
            for name, pin in self.pins.items()
            if pin.get("direction") == "output" and name not in supplies
        ]
        inputs = [
            name for name, pin in self.pins.items() if pin.get("direction") == "input" or name in supplies
        ]
        self.wires: dict[str, Bit] = {name: next(self.fresh) for name in inputs}
        self.ports = dict.fromkeys(inputs, "input") | dict.fromkeys(self.outputs, "output")
        self.definitions: dict[str, Function] = {}
        self.cells: dict[str, Any] = {}

    def module(self) -> dict[str, Any]:
        if any("three_state" in pin or pin.get("direction") == "inout" for pin in self._signal_pins()):
            raise _Unusable(TRISTATE)
        for group in self.group.of_kind("bus", "bundle", "ff_bank", "latch_bank"):
            raise _Unusable(f"has a `{group.kind}` group, which coco does not read")
        states = self.group.of_kind("ff", "latch")
        if not states and "clock_gating_integrated_cell" in self.group.attributes:
            self._add_clock_gate(self.group.attributes["clock_gating_integrated_cell"])
        for state in states:
            self._declare(state)
        for state in states:
            self._add_state(state)
        for name in self.outputs:
            function = self.definitions.get(name) or self._function(
                self.pins[name], "function", "state_function"
            )
            if function is None:
                raise _Unusable(f"is a black box: the library gives no function for its pin '{name}'")
            is_buffer = isinstance(function, str) and self.ports.get(function) == "input"
            self.wires[name] = self._net(Gate("BUF", (function,)) if is_buffer else function)
        return {
            "ports": {
                name: {"direction": way, "bits": [self.wires[name]]} for name, way in self.ports.items()
            },
            "cells": self.cells,
            "netnames": {
                name: {"bits": [bit], "attributes": {"coco_pin": 1}} for name, bit in self.wires.items()
            },
        }

    def _signal_pins(self) -> list[dict[str, str]]:
        return [pin.attributes for pin in self.group.of_kind("pin")]

    def _function(self, attributes: dict[str, str], *keys: str) -> Function | None:
        for text in filter(None, map(attributes.get, keys)):
            try:
                return parse_function(text)
            except ValueError as error:
                raise _Unusable(f"has the malformed function {text[:40]!r}: {error}") from error
        return None

    def _net(self, function: Function) -> Bit:
        if isinstance(function, Gate):
            output = next(self.fresh)
            self._add(function.kind, "Y", output, **dict(zip("ABS", function.inputs, strict=False)))
            return output
        if function in self.definitions and function not in self.wires:
            self.wires[function] = self._net(self.definitions.pop(function))
        if function not in (*self.wires, "0", "1"):
            raise _Unusable(f"has a function of '{function}', which is no input, `ff` or `latch`")
        return self.wires.get(function, function)

    def _add(self, kind: str, output: str, bit: Bit, **inputs: Function) -> None:
        connections = {pin: [self._net(function)] for pin, function in inputs.items()} | {output: [bit]}
        self.cells[f"${len(self.cells)}"] = {"type": f"$_{kind}_", "connections": connections}

    def _declare(self, state: Group) -> None:
        if len(state.names) != 2 or state.attributes.keys() & {"clocked_on_also", "enable_also"}:
            raise _Unusable(f"has a `{state.kind}` with two clocks or without its two variables")
        self.wires[state.names[0]] = next(self.fresh)
        self.definitions[state.names[1]] = negated(state.names[0])

    def _add_state(self, state: Group) -> None:
        """With both a clear and a preset active, each of the two variables has a level of its own."""
        keys = ("clocked_on", "next_state") if state.kind == "ff" else ("enable", "data_in")
        clock, data, clear, preset = (
            self._function(state.attributes, key) or "0" for key in (*keys, "clear", "preset")
        )
        if "0" not in (clear, preset):
            levels = [state.attributes.get(f"clear_preset_var{number}", "X") for number in (1, 2)]
            if levels[0] not in ("L", "H", "X") or levels[1] not in ("L", "H", "X"):
                raise _Unusable(
                    "keeps or toggles its value under a clear and a preset, which coco does not model"
                )
            if levels[0] == levels[1] != "X":
                both, complement = Gate("AND", (clear, preset)), negated(state.names[0])
                rule = (
                    Gate("OR", (complement, both))
                    if levels[1] == "H"
                    else Gate("AND", (complement, negated(both)))
                )
                self.definitions[state.names[1]] = rule
            if levels[0] == "H":
                clear = Gate("AND", (clear, negated(preset)))
        pins = {"C" if state.kind == "ff" else "E": clock, "D": data, "S": preset, "R": clear}
        pins = {pin: function for pin, function in pins.items() if function != "0" or pin not in "SR"}
        family, polarities = "DFF" if state.kind == "ff" else "DLATCH", ""
        for pin in [it for it in pins if it != "D"]:
            function = pins[pin]
            is_low = isinstance(function, Gate) and function.kind == "NOT"
            pins[pin] = function.inputs[0] if isinstance(function, Gate) and is_low else function
            polarities += "N" if is_low else "P"
        if len(polarities) == 2:
            polarities += "1" if "S" in pins else "0"
            pins["R"] = pins.pop("S" if "S" in pins else "R")
        elif len(polarities) == 3:
            family += "SR"
        self._add(f"{family}_{polarities}", "Q", self.wires[state.names[0]], **pins)

    def _add_clock_gate(self, style: str) -> None:
        """Such a cell often has a state table in place of a latch, but it names its style and its pins."""
        clock, enable, test, output = (
            [name for name, pin in self.pins.items() if pin.get(f"clock_gate_{role}_pin") == "true"]
            for role in ("clock", "enable", "test", "out")
        )
        storage, edge, *control = [*style.split("_"), ""]
        if (
            storage != "latch"
            or edge not in ("posedge", "negedge")
            or not len(clock) == len(enable) == len(output) == 1
        ):
            return
        is_late = "postcontrol" in control
        data = Gate("OR", (enable[0], test[0])) if test and not is_late else enable[0]
        self.wires["latched"] = next(self.fresh)
        self._add(
            "DLATCH_N" if edge == "posedge" else "DLATCH_P", "Q", self.wires["latched"], E=clock[0], D=data
        )
        passes = Gate("OR", ("latched", test[0])) if test and is_late else "latched"
        self.definitions[output[0]] = (
            Gate("AND", (clock[0], passes)) if edge == "posedge" else Gate("OR", (clock[0], negated(passes)))
        )

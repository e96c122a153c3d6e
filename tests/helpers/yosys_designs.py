"""Writes small Yosys JSON netlists in which wires go by name."""

import json
import subprocess
import sys

from coco.netlist.yosys.gates import read_yosys_json


def yosys(script):
    """Runs a script in a process of its own, and returns its log."""
    code = "import sys; from pyosys import libyosys as y; y.run_pass(sys.argv[1], y.Design())"
    return subprocess.run(
        [sys.executable, "-c", code, script], check=True, capture_output=True, text=True
    ).stdout


class Design:
    """`Design("a", b=4)` has the inputs clk, a and b[3:0]. A wire whose name starts with $ is anonymous."""

    def __init__(self, *bits, **vectors):
        self.module = {"ports": {}, "cells": {}, "netnames": {}}
        self.modules = {"top": self.module}
        self._numbers = {}
        for name in ("clk", *bits):
            self.port(name, "input", [name])
        for name, width in vectors.items():
            self.port(name, "input", [f"${name}{bit}" for bit in range(width)])

    def bits(self, wires):
        """Returns the numbers of these wires. One that is new is declared under its name."""
        for wire in wires:
            if wire not in self._numbers and wire not in ("0", "1", "x", "z"):
                self._numbers[wire] = len(self._numbers) + 2
                self.name(wire, [wire])
        return [self._numbers.get(wire, wire) for wire in wires]

    def name(self, name, wires, offset=0, upto=0, **attributes):
        """Gives some wires a name, as a vector."""
        entry = {"hide_name": int(name.startswith("$")), "bits": self.bits(wires), "attributes": attributes}
        self.module["netnames"][name] = {**entry, "offset": offset, "upto": upto}
        return self

    def port(self, name, direction, wires, **declaration):
        self.module["ports"][name] = {"direction": direction, "bits": self.bits(wires)}
        return self.name(name, wires, **declaration)

    def cell(self, kind, name=None, src=None, **pins):
        cells = self.module["cells"]
        cells[name or f"$cell{len(cells)}"] = {
            "type": kind,
            "attributes": {"src": src} if src else {},
            "connections": {pin: self.bits([wire]) for pin, wire in pins.items()},
        }
        return self

    def write(self, folder):
        path = folder / "design.json"
        path.write_text(json.dumps({"modules": self.modules}, indent=1))
        return path

    def read(self, folder, clock="clk", top=None):
        return read_yosys_json(self.write(folder), clock, top)

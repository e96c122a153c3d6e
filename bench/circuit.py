"""Loads and verifies a large gate-level netlist: many DOM ANDs side by side."""

from __future__ import annotations

import json
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import coco
from bench.goals import Goal, missed_goals
from coco.netlist.yosys.reading import gather_design, read_design

GADGETS = 25_000
RUNS = 3

_PORTS = ("a0", "a1", "b0", "b1", "r")
_CLOCK_BIT = 2  # the first number that Yosys gives to a wire


def circuit() -> list[str]:
    """Prints the times, and returns what failed."""
    with TemporaryDirectory() as folder:
        design = Path(folder, "design.json")
        labels = Path(folder, "labels.txt")
        stimulus = Path(folder, "stimulus.txt")
        design.write_text(json.dumps({"modules": {"top": _dom_ands()}}, indent=2))
        labels.write_text(_labels())
        stimulus.write_text("3:\n")
        seconds_to_load = median(_seconds_to_load(design) for _ in range(RUNS))
        report = coco.verify_circuit(design, labels=labels, stimulus=stimulus, clock="clk", model="glitch")
        print(f"{report.gates:,} gates in {design.stat().st_size >> 20} MiB of JSON: {report.verdict}")
    print(f"{report.seconds['total']:.1f} s in all, {report.seconds['verify']:.1f} s of them verifying")
    failures = missed_goals([Goal("Loading the netlist, s", seconds_to_load, "below", 10)])
    if report.verdict != "secure":
        failures.append("the netlist is not proved")
    return failures


def _seconds_to_load(design: Path) -> float:
    started = perf_counter()
    read_design(gather_design(design, "clk"))
    return perf_counter() - started


def _labels() -> str:
    """Returns a label file in which each gadget has two secrets and a mask of its own."""
    bits, further_bits = f"{GADGETS - 1}:0", f"{2 * GADGETS - 1}:{GADGETS}"
    secrets = {"a0": bits, "a1": bits, "b0": further_bits, "b1": further_bits}
    lines = [f"{port} [{bits}] = secret {numbers}\n" for port, numbers in secrets.items()]
    return "".join(lines) + f"r [{bits}] = volatile_random\n"


class _Module:
    """Builds a module with all that Yosys writes: a name and an RTL line for every cell and every net."""

    def __init__(self) -> None:
        self.free_bits = count(_CLOCK_BIT + 1)
        self.cells: dict[str, Any] = {}
        self.wires = {"clk": [_CLOCK_BIT]}
        for port in _PORTS:
            self.wires[port] = [next(self.free_bits) for _ in range(GADGETS)]

    def add(self, name: str, kind: str, **inputs: int) -> int:
        """Adds a cell that drives a new wire of this name, and returns that wire's bit."""
        output_pin = "Q" if "DFF" in kind else "Y"
        output = next(self.free_bits)
        gadget, cell_in_gadget = divmod(len(self.cells), 10)
        self.wires[name] = [output]
        self.cells[f"$auto$simplemap.cc:75:simplemap_bitop${output}"] = {
            "hide_name": 1,
            "type": f"$_{kind}_",
            "parameters": {},
            "attributes": {"src": f"rtl/top.v:{gadget}.3-9.20|rtl/dom.v:{cell_in_gadget + 1}.3-9.20"},
            "port_directions": dict.fromkeys(inputs, "input") | {output_pin: "output"},
            "connections": {pin: [bit] for pin, bit in inputs.items()} | {output_pin: [output]},
        }
        return output

    def to_json(self) -> dict[str, Any]:
        attributes = {"src": "rtl/dom.v:4.8-4.14"}
        ports = {name: {"direction": "input", "bits": self.wires[name]} for name in ("clk", *_PORTS)}
        names = {
            name: {"hide_name": 0, "bits": bits, "attributes": attributes}
            for name, bits in self.wires.items()
        }
        return {"ports": ports, "cells": self.cells, "netnames": names}


def _dom_ands() -> dict[str, Any]:
    module = _Module()
    for index in range(GADGETS):
        a0, a1, b0, b1, mask = (module.wires[port][index] for port in _PORTS)
        for domain, (a, own_b, other_b) in enumerate([(a0, b0, b1), (a1, b1, b0)]):
            stem = f"g_and[{index}].u_domain{domain}"
            cross = module.add(f"{stem}.cross", "AND", A=a, B=other_b)
            masked = module.add(f"{stem}.masked", "XOR", A=cross, B=mask)
            held = module.add(f"{stem}.masked_q", "DFF_P", C=_CLOCK_BIT, D=masked)
            inner = module.add(f"{stem}.inner", "AND", A=a, B=own_b)
            module.add(f"{stem}.share_o", "XOR", A=inner, B=held)
    return module.to_json()

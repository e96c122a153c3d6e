"""Loads and verifies a large gate-level netlist: many DOM ANDs side by side."""

from __future__ import annotations

import json
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import coco
from bench.goals import judge
from coco.netlist.yosys.reading import gather_design, read_design

GADGETS = 25_000
RUNS = 3


def circuit() -> list[str]:
    """Prints the times, and returns what failed."""
    with TemporaryDirectory() as name:
        design, labels, stimulus = (Path(name, it) for it in ("design.json", "labels.txt", "stimulus.txt"))
        design.write_text(json.dumps({"modules": {"top": _module()}}, indent=2))
        bits, others = f"{GADGETS - 1}:0", f"{2 * GADGETS - 1}:{GADGETS}"
        kinds = {"a0": bits, "a1": bits, "b0": others, "b1": others}
        lines = [f"{port} [{bits}] = secret {numbers}\n" for port, numbers in kinds.items()]
        labels.write_text("".join(lines) + f"r [{bits}] = volatile_random\n")
        stimulus.write_text("3:\n")
        loads = []
        for _ in range(RUNS):
            started = perf_counter()
            read_design(gather_design(design, "clk"))
            loads.append(perf_counter() - started)
        report = coco.verify_circuit(design, labels=labels, stimulus=stimulus, clock="clk", model="glitch")
        print(f"{report.gates:,} gates in {design.stat().st_size >> 20} MiB of JSON: {report.verdict}")
    print(f"{report.seconds['total']:.1f} s in all, {report.seconds['verify']:.1f} s of them verifying")
    failures = judge({}, [("Loading the netlist, s", sorted(loads)[RUNS // 2], "below", 10)])
    return failures + ["the netlist is not proved"] * (report.verdict != "secure")


def _module() -> dict[str, Any]:
    """With all that Yosys writes: a name and an RTL line for every cell and every net."""
    numbers, cells = count(3), dict[str, Any]()
    ports = {it: [next(numbers) for _ in range(GADGETS)] for it in ("a0", "a1", "b0", "b1", "r")}
    wires = {"clk": [2], **ports}

    def add(name: str, kind: str, **inputs: int) -> int:
        output = "Q" if "DFF" in kind else "Y"
        wires[name] = [next(numbers)]
        cells[f"$auto$simplemap.cc:75:simplemap_bitop${wires[name][0]}"] = {
            "hide_name": 1,
            "type": f"$_{kind}_",
            "parameters": {},
            "attributes": {
                "src": f"rtl/top.v:{len(cells) // 10}.3-9.20|rtl/dom.v:{len(cells) % 10 + 1}.3-9.20"
            },
            "port_directions": dict.fromkeys(inputs, "input") | {output: "output"},
            "connections": {pin: [bit] for pin, bit in inputs.items()} | {output: wires[name]},
        }
        return wires[name][0]

    for index, (a0, a1, b0, b1, mask) in enumerate(zip(*ports.values(), strict=True)):
        for domain, (a, own, other) in enumerate(((a0, b0, b1), (a1, b1, b0))):
            stem = f"g_and[{index}].u_domain{domain}"
            masked = add(f"{stem}.masked", "XOR", A=add(f"{stem}.cross", "AND", A=a, B=other), B=mask)
            held = add(f"{stem}.masked_q", "DFF_P", C=2, D=masked)
            add(f"{stem}.share_o", "XOR", A=add(f"{stem}.inner", "AND", A=a, B=own), B=held)
    attributes = {"src": "rtl/dom.v:4.8-4.14"}
    return {
        "ports": {name: {"direction": "input", "bits": wires[name]} for name in ("clk", *ports)},
        "cells": cells,
        "netnames": {
            name: {"hide_name": 0, "bits": it, "attributes": attributes} for name, it in wires.items()
        },
    }

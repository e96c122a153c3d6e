"""A case as the three files that `coco verify-circuit` takes."""

import json

from vcd import VCDWriter

from bruteforce.case import CLOCK, Flop, Gate, Latch, X
from bruteforce.simulate import simulate
from bruteforce.tables import Space

_STEP = 10  # units of time


def write_files(case, folder):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "design.json").write_text(json.dumps({"modules": {"top": _module(case)}}, indent=1))
    (folder / "labels.txt").write_text("".join(f"{line}\n" for line in _label_lines(case)))
    with (folder / "trace.vcd").open("w") as file, VCDWriter(file, timescale="1 ns", date="") as writer:
        _record(case, writer)


def _words(nets):
    """Groups the nets `w[0]`, `w[1]`, ... into the vector `w`."""
    words = {}
    for net in nets:
        words.setdefault(net.partition("[")[0], []).append(net)
    return words


def _label_lines(case):
    for sharing in case.sharings:
        for share, sign in zip(sharing.shares, sharing.signs, strict=True):
            if sharing.modulus == 2:
                yield f"{share[0]} = {sharing.name}{_when(case, share[0])}"
            else:
                (word,) = _words(share)
                term = f"-{sharing.name}" if sign < 0 else sharing.name
                yield f"{word} [{len(share) - 1}:0] = share {term} mod {sharing.modulus}"
    yield from (f"{net} = {kind}{_when(case, net)}" for net, kind in case.labels.items())


def _when(case, net):
    cycles = case.windows.get(net)
    return "" if not cycles else f" from {cycles[0]} to {cycles[-1]}" if cycles[1:] else f" at {cycles[0]}"


def _module(case):
    named = [CLOCK, *(net for net in case.cells if "$" not in net)]
    number = {net: index for index, net in enumerate(named, 2)}
    netnames = {word: {"bits": [number[net] for net in nets]} for word, nets in _words(named).items()}
    cells = {}
    for net in named[1:]:
        cell = case.cells[net]
        if isinstance(cell, Gate):
            kind, pins = cell.kind, {"Y": net, **dict(zip("ABS", cell.inputs, strict=False))}
        elif isinstance(cell, Flop):
            kind, pins = _flop_cell(net, cell, case.cells.get(f"{net}$1"))
        elif isinstance(cell, Latch):
            kind, pins = "DLATCH_P", {"E": cell.enable, "D": cell.data, "Q": net}
        else:
            continue
        if not isinstance(cell, Gate) and not cell.recorded:
            netnames[net]["attributes"] = {"init": str(cell.start)}
        connections = {pin: [number.get(source, X)] for pin, source in pins.items()}
        cells[f"$cell{number[net]}"] = {"type": f"$_{kind}_", "connections": connections}
    ports = {word: {"direction": "input", **netnames[word]} for word in _words([CLOCK, *case.inputs])}
    return {"ports": ports, "cells": cells, "netnames": netnames}


def _flop_cell(net, flop, part):
    """`part` is the gate, if any, that the cell's type implies."""
    kind, pins = f"DFF_{'PN'[flop.falling]}", {"C": flop.clock, "D": flop.data, "Q": net}
    if part and part.kind == "NOT":
        return f"{kind}N{flop.reset_value}", {**pins, "R": part.inputs[0]}
    if flop.reset:
        kind, pins = f"{kind}P{flop.reset_value}", {**pins, "R": flop.reset}
    if part:
        return f"{kind.replace('DFF', 'DFFE')}P", {**pins, "D": part.inputs[1], "E": part.inputs[2]}
    return kind, pins


def _record(case, writer):
    steps = simulate(case, Space(), with_labels=False)
    flops = [net for net, flop in case.of_type(Flop | Latch).items() if flop.recorded]
    words = _words([CLOCK, *case.inputs, *flops])
    variables = {word: writer.register_var("tb.dut", word, "wire", len(nets)) for word, nets in words.items()}
    for index, (step, (_, phase)) in enumerate(zip(steps, case.timeline(), strict=True)):
        clock = (int(phase == "high"),) if case.has_phases or phase == "low" else (1, 1, 0)
        levels = {net: step.values[net].table.constant for net in flops}
        waves = {net: (X if level is None else level,) for net, level in levels.items()}
        waves |= {CLOCK: clock, **{net: case.waves[net][index] for net in case.inputs}}
        for tick in range(4):
            for word, nets in words.items():
                digits = "".join(str(waves[net][min(tick, len(waves[net]) - 1)]) for net in reversed(nets))
                writer.change(variables[word], index * _STEP + 2 * tick, digits)
    writer.flush(len(steps) * _STEP)

"""Writes a case as the three files that `coco verify-circuit` takes."""

import json

from vcd import VCDWriter

from bruteforce.case import CLOCK, Flop, Gate, Latch, X, is_part_of_a_cell, part_of
from bruteforce.simulate import simulate
from bruteforce.tables import Space

_STEP = 10  # units of time
_TICKS = 4  # the moments within a step at which a net may change, two units apart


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
                top = (sharing.modulus - 1).bit_length() - 1
                yield f"{word} [{top}:0] = share {term} mod {sharing.modulus}"
    yield from (f"{net} = {kind}{_when(case, net)}" for net, kind in case.labels.items())


def _when(case, net):
    """Returns the end of a label's line, which limits it to some cycles."""
    cycles = case.windows.get(net)
    if not cycles:
        return ""
    if len(cycles) == 1:
        return f" at {cycles[0]}"
    return f" from {cycles[0]} to {cycles[-1]}"


def _module(case):
    """Returns the circuit as a module of Yosys's JSON."""
    named = [net for net in case.cells if not is_part_of_a_cell(net)]
    number = {net: index for index, net in enumerate([CLOCK, *named], 2)}
    netnames = {word: {"bits": [number[net] for net in nets]} for word, nets in _words(number).items()}
    cells = {}
    for net in named:
        cell = case.cells[net]
        if isinstance(cell, Gate):
            kind, pins = cell.kind, {"Y": net, **dict(zip("ABS", cell.inputs, strict=False))}
        elif isinstance(cell, Flop):
            kind, pins = _flop_cell(net, cell, case.cells.get(part_of(net)))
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
    """Returns a flop's type and pins in Yosys. `part` is its reset's inverter or its enable, if any."""
    edge = "N" if flop.falling else "P"
    pins = {"C": flop.clock, "D": flop.data, "Q": net}
    if part and part.kind == "NOT":
        pins["R"] = part.inputs[0]
        return f"DFF_{edge}N{flop.reset_value}", pins
    reset = ""
    if flop.reset:
        reset = f"P{flop.reset_value}"
        pins["R"] = flop.reset
    if part:
        _, pins["D"], pins["E"] = part.inputs
        return f"DFFE_{edge}{reset}P", pins
    return f"DFF_{edge}{reset}", pins


def _record(case, writer):
    """Writes the waveform of the clock, the inputs and the recorded flops and latches."""
    steps = simulate(case, Space(), with_labels=False)
    inputs = case.inputs
    flops = [net for net, flop in case.of_type(Flop | Latch).items() if flop.recorded]
    words = _words([CLOCK, *inputs, *flops])
    variables = {word: writer.register_var("tb.dut", word, "wire", len(nets)) for word, nets in words.items()}
    for index, (step, (_, phase)) in enumerate(zip(steps, case.timeline(), strict=True)):
        waves = {net: case.waves[net][index] for net in inputs}
        waves[CLOCK] = _clock_wave(case, phase)
        for net in flops:
            level = step.values[net].table.constant
            waves[net] = (X,) if level is None else (level,)
        for tick in range(_TICKS):
            for word, nets in words.items():
                digits = "".join(_digit_at(waves[net], tick) for net in reversed(nets))
                writer.change(variables[word], index * _STEP + 2 * tick, digits)
    writer.flush(len(steps) * _STEP)


def _clock_wave(case, phase):
    if phase == "low":
        return (0,)
    return (1,) if case.has_phases else (1, 1, 0)


def _digit_at(wave, tick):
    """Returns a net's level at one tick of a step. The last level of its wave holds to the end."""
    return str(wave[min(tick, len(wave) - 1)])

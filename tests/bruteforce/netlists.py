"""Reads a case from a flat Yosys netlist of plain gates and rising-edge flops."""

import json
from graphlib import TopologicalSorter

from bruteforce.case import CLOCK, Case, Flop, Gate


def read_case(path, steps):
    """Returns a case in which every flop starts at 0 and every input is 0. The caller adds the labels."""
    (module,) = json.loads(path.read_text())["modules"].values()
    inputs = {port["bits"][0]: name for name, port in module["ports"].items() if port["direction"] == "input"}
    case = Case(steps=steps, cells={name: None for name in inputs.values() if name != CLOCK})
    case.waves = {name: [(0,)] * steps for name in case.cells}
    gates = {}
    for cell in module["cells"].values():
        pins = {pin: inputs.get(bit, f"n{bit}") for pin, (bit,) in cell["connections"].items()}
        if cell["type"] == "$_DFF_P_":
            case.cells[pins["Q"]] = Flop(pins["D"])
        elif cell["type"] != "$scopeinfo":
            kind = cell["type"].removeprefix("$_").removesuffix("_")
            gates[pins["Y"]] = Gate(kind, [pins[pin] for pin in "ABS" if pin in pins])
    # A case lists each gate behind the nets that it reads.
    for net in TopologicalSorter({net: gate.inputs for net, gate in gates.items()}).static_order():
        if net not in case.cells:
            case.cells[net] = gates[net]
    return case

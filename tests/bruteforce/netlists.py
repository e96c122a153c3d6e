"""A case from a flat Yosys netlist of plain gates and rising-edge flops."""

import json

from bruteforce.case import CLOCK, Case, Flop, Gate


def read_case(path, steps):
    """Every flop starts at 0, and every input is 0. The caller adds the labels."""
    (module,) = json.loads(path.read_text())["modules"].values()
    inputs = {port["bits"][0]: name for name, port in module["ports"].items() if port["direction"] == "input"}
    case = Case(steps=steps, cells={name: None for name in inputs.values() if name != CLOCK})
    case.waves = {name: [(0,)] * steps for name in case.cells}
    pending = {}
    for cell in module["cells"].values():
        pins = {pin: inputs.get(bit, f"n{bit}") for pin, (bit,) in cell["connections"].items()}
        if cell["type"] == "$_DFF_P_":
            case.cells[pins["Q"]] = Flop(pins["D"])
        elif cell["type"] != "$scopeinfo":
            pending[pins["Y"]] = Gate(cell["type"][2:-1], [pins[pin] for pin in "ABS" if pin in pins])
    while pending:
        ready = [net for net, gate in pending.items() if all(it in case.cells for it in gate.inputs)]
        assert ready
        case.cells |= {net: pending.pop(net) for net in ready}
    return case

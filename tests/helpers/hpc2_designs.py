"""Writes and verifies generated hardware, and runs it in a simulator that knows nothing of the verifier."""

import numpy as np

import coco
from coco.netlist.model import Kind
from coco.netlist.yosys.reading import gather_design, read_design

INVERTING = (Kind.NOT, Kind.NAND, Kind.NOR, Kind.XNOR)


def written(folder, hardware, *edits):
    """Writes the files, and returns the design's path. Each edit is an old and a new text of the design."""
    for name, text in hardware.files.items():
        if name.startswith("design"):
            for old, new in edits:
                assert old in text
                text = text.replace(old, new, 1)
        (folder / name).write_text(text)
    return folder / next(iter(hardware.files))


def arguments(design):
    """Returns the keywords that `verify_circuit` needs beside a design that `written` wrote."""
    return {"labels": design.with_name("labels.txt"), "clock": "clk", "trace": design.with_name("trace.vcd")}


def verify(design, **options):
    return coco.verify_circuit(design, **arguments(design), **options)


class Simulator:
    """A simulator plays many runs at once: the value of each net is a number with one bit for each run."""

    def __init__(self, design, runs):
        self.netlist = read_design(gather_design(design, "clk"))
        self.ones = (1 << runs) - 1
        self.cells = list(zip(self.netlist.kind.tolist(), self.netlist.fanin.tolist(), strict=True))
        self.values = [0, self.ones] + [0] * (len(self.cells) - 2)

    def width(self, port):
        return len(self.netlist.signals[port].nets)

    def read(self, port):
        return [self.values[net] for net in self.netlist.signals[port].nets]

    def cycle(self, **inputs):
        """Plays one clock edge. An input that is not given keeps its value."""
        old, new = self.values, list(self.values)
        for port, bits in inputs.items():
            for net, bit in zip(self.netlist.signals[port].nets, bits, strict=True):
                new[net] = bit
        for net, (kind, fanin) in enumerate(self.cells):
            first, second, third = fanin
            if kind == Kind.RISING:
                new[net] = _choose(old[first], new[third], select=new[second])  # the data, or a reset
            elif kind == Kind.MUX:
                new[net] = _choose(new[first], new[second], select=new[third])
            elif kind >= Kind.BUF:
                new[net] = self._gate(kind, new[first], new[second])
        self.values = new

    def _gate(self, kind, a, b):
        if kind in (Kind.AND, Kind.NAND):
            value = a & b
        elif kind in (Kind.OR, Kind.NOR):
            value = a | b
        else:
            value = a ^ b  # BUF and NOT have the constant 0 as their second input
        return value ^ self.ones if kind in INVERTING else value

    def sources(self, net):
        """Returns the flops and inputs whose glitches reach a net, where nothing blocks."""
        kind, fanin = self.cells[net]
        if kind < Kind.BUF:
            return {net}
        return set().union(*map(self.sources, fanin))


def _choose(low, high, select):
    return (low & ~select) | (high & select)


def sliced(numbers, width):
    """Turns one number for each run into one value of the simulator for each bit."""
    return [sum((number >> bit & 1) << run for run, number in enumerate(numbers)) for bit in range(width)]


def shared(rng, bits, shares, runs):
    """Returns a random Boolean sharing of `bits`, one whole share after another."""
    masks = [rng.getrandbits(runs) for _ in range((shares - 1) * len(bits))]
    last_share = unshared([*bits, *masks], shares)
    return masks + last_share


def unshared(bits, shares):
    """Returns the XOR of the shares that lie one after another in `bits`."""
    return np.bitwise_xor.reduce(np.array(bits, object).reshape(shares, -1)).tolist()

"""What the tests of generated hardware share, with a simulator that knows nothing of the verifier."""

import numpy as np

import coco
from coco.netlist.model import Kind
from coco.netlist.yosys.reading import gather_design, read_design


def written(folder, hardware, *edits):
    """The files, with each pair of an old and a new text applied to the design. Returns the design."""
    for name, text in hardware.files.items():
        for old, new in edits if name.startswith("design") else ():
            assert old in text
            text = text.replace(old, new, 1)
        (folder / name).write_text(text)
    return folder / next(iter(hardware.files))


def arguments(design):
    return {"labels": design.with_name("labels.txt"), "clock": "clk", "trace": design.with_name("trace.vcd")}


def verify(design, **options):
    return coco.verify_circuit(design, **arguments(design), **options)


class Simulator:
    """Each net is a number with one bit for each run."""

    def __init__(self, design, runs):
        self.netlist, self.ones = read_design(gather_design(design, "clk")), (1 << runs) - 1
        self.cells = list(zip(self.netlist.kind.tolist(), self.netlist.fanin.tolist(), strict=True))
        self.values = [0, self.ones] + [0] * (len(self.cells) - 2)

    def width(self, port):
        return len(self.netlist.signals[port].nets)

    def read(self, port):
        return [self.values[it] for it in self.netlist.signals[port].nets]

    def cycle(self, **inputs):
        old, new = self.values, list(self.values)
        for port, bits in inputs.items():
            for net, bit in zip(self.netlist.signals[port].nets, bits, strict=True):
                new[net] = bit
        for net, (kind, (x, y, z)) in enumerate(self.cells):
            a, b, c = new[x], new[y], new[z]
            if kind == Kind.RISING:
                new[net] = old[x] & ~b | c & b
            elif kind == Kind.MUX:
                new[net] = a & ~c | b & c
            elif kind >= Kind.BUF:
                value = (
                    a & b
                    if kind in (Kind.AND, Kind.NAND)
                    else a | b
                    if kind in (Kind.OR, Kind.NOR)
                    else a ^ b
                )
                new[net] = value ^ self.ones * (kind in (Kind.NOT, Kind.NAND, Kind.NOR, Kind.XNOR))
        self.values = new

    def sources(self, net):
        """The flops and inputs whose glitches reach a net, where nothing blocks."""
        kind, fanin = self.cells[net]
        return {net} if kind < Kind.BUF else set().union(*map(self.sources, fanin))


def sliced(numbers, width):
    return [sum((it >> bit & 1) << run for run, it in enumerate(numbers)) for bit in range(width)]


def shared(rng, bits, shares, runs):
    masks = [[rng.getrandbits(runs) for _ in bits] for _ in range(shares - 1)]
    return [
        *(it for share in masks for it in share),
        *unshared([*bits, *(it for share in masks for it in share)], shares),
    ]


def unshared(bits, shares):
    return np.bitwise_xor.reduce(np.array(bits, object).reshape(shares, -1)).tolist()

"""Writes small designs of HPC2 gadgets, and verifies them directly and by composition."""

import re

import coco
from coco.tools.hpc2.generator import SOURCES

from helpers.circuits import write

GADGET = (SOURCES / "hpc2_and.v").read_text()


def designed(folder, body, shares=2, cycles=8, controls=None, labels="", gadget=GADGET):
    """Writes a design with its labels and its stimulus, and returns the design's path.

    Secrets `a` and `b` arrive in every cycle. `s` is a control input, with one value for each cycle. In the
    body, `[S]` is the range of a sharing, and `AND c = x & y @ n;` is a gadget with the n-th group of masks.
    If the gadget has controls, `s[2]` stalls it and `s[3]` resets it.
    """
    pairs = shares * (shares - 1) // 2
    sharing, masks = f"[{shares - 1}:0]", f"[{4 * pairs - 1}:0]"
    body = re.sub(
        r"AND (\w+) = (.*) & (.*) @ (\d);",
        rf"hpc2_and #({shares}) u_\1 (clk, \2, \3, rnd[{pairs} * \4 +: {pairs}], \1);",
        body,
    )
    if "enable" in gadget:
        body = body.replace("(clk, ", "(!s[2], s[3], clk, ")
    head = f"module top(input clk, input [3:0] s, input {sharing} a, b, input {masks} rnd);"
    design = write(folder, "design.v", f"{head}\n{body.replace('[S]', sharing)}\nendmodule\n{gadget}")
    lines = []
    for number, port in enumerate("ab"):
        lines += [f"{port} [{share}] = secret {number}" for share in range(shares)]
    lines.append(labels or f"rnd {masks} = volatile_random")
    write(folder, "labels.txt", "\n".join(lines))
    write(folder, "stimulus.txt", "".join(f"1: *=0 s={value}\n" for value in controls or [0] * cycles))
    return design


def directly(design, **options):
    """Verifies a design that `designed` wrote."""
    files = {"labels": design.with_name("labels.txt"), "stimulus": design.with_name("stimulus.txt")}
    return coco.verify_circuit(design, clock="clk", top="top", **files, **options)


def by_composition(design, **options):
    return directly(design, compose=True, **options)


def failed_conditions(report):
    return "\n".join(finding.violation for finding in report.findings if finding.violation)


def random_body(rng, shares):
    """Gadgets, registers and multiplexers with feedback, and now and then a mistake."""
    registers, products = ["q0", "q1", "q2"], ["c0", "c1"]

    def word(depth):
        if not depth:
            name = rng.choice(["a", "b", *registers, *products])
            rotated = f"{{{name}[0], {name}[{shares - 1}:1]}}"
            return rotated if rng.random() < 0.03 else name
        x = word(depth - 1)
        y = word(rng.randrange(depth))
        select = rng.choice(["s[0]", "s[1]", "t", "(t ^ s[0])"])
        return rng.choice([x, f"({x} ^ {y})", f"({select} ? {x} : {y})", f"({select} ? {x} : {shares}'d0)"])

    lines = [
        "wire [S] c0, c1; reg [S] q0, q1, q2, d0, d1; reg t;",
        "always @(posedge clk, posedge s[1]) if (s[1]) t <= 0; else t <= !t;",
    ]
    for register in (*registers, "d0", "d1"):
        lines.append(f"always @(posedge clk) {register} <= {word(rng.randint(1, 2))};")
    for gadget in (0, 1):
        operand = word(rng.randint(1, 2))
        masks = gadget if rng.random() < 0.9 else 0
        lines.append(f"AND c{gadget} = d{gadget} & {operand} @ {masks};")
    return "\n".join(lines)

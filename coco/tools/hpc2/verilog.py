"""The masked module's text. `n7_2` is the shares of node 7 in cycle 2, share i in bit i."""

from __future__ import annotations

from collections.abc import Iterator

from coco.tools.hpc2.circuit import Circuit
from coco.tools.hpc2.schedule import Schedule

_PAIRS = "Shares*(Shares-1)/2"


def _read(literal: int, cycle: int) -> str:
    """An inversion changes share 0 alone."""
    return f"n{literal >> 1}_{cycle}" + " ^ One" * (literal & 1)


def module_lines(name: str, circuit: Circuit, plan: Schedule, shares: int) -> Iterator[str]:
    ands = {node: n for n, node in enumerate(node for node, it in plan.gates.items() if it.is_and)}
    ports = ["input  wire clk"]
    ports += [f"input  wire [Shares*{len(it)}-1:0] {port}_s" for port, it in circuit.inputs.items()]
    ports += [f"input  wire [{len(ands)}*{_PAIRS}-1:0] rnd"] * bool(ands)
    ports += [f"output wire [Shares*{len(it)}-1:0] {port}_s" for port, it in circuit.outputs.items()]
    yield f"// A pipeline of {plan.latency} cycles from coco hpc2. Each cycle takes new inputs and fresh rnd."
    yield "// Share i of a port of W bits is PORT_s[W*i +: W]."
    yield from (f"module {name} #(", f"  parameter Shares = {shares}", ") (")
    yield from (",\n".join(f"  {it}" for it in ports), ");", "")
    body, delays = list[str](), plan.delays(circuit)
    for node, cycle in plan.ready.items():
        body.append(f"  wire [Shares-1:0] n{node}_{cycle};")
        if node in ands:
            a, b = (_read(*it) for it in plan.reads(node))
            rnd = f"rnd[{ands[node]}*{_PAIRS} +: {_PAIRS}]"
            pins = f".clk(clk), .a({a}), .b({b}), .rnd({rnd}), .c(n{node}_{cycle})"
            body.append(f"  hpc2_and #(.Shares(Shares)) u_and{ands[node]} ({pins});")
        elif node in plan.gates:
            body[-1] = f"{body[-1][:-1]} = {' ^ '.join(_read(*it) for it in plan.reads(node))};"
        for later in range(cycle + 1, cycle + delays[node] + 1):
            body.append(f"  reg  [Shares-1:0] n{node}_{later};")
            body.append(f"  always @(posedge clk) n{node}_{later} <= n{node}_{later - 1};")
    body += ["", "  genvar i;", "  generate", "    for (i = 0; i < Shares; i = i + 1) begin : g_share"]
    for port, literals in circuit.inputs.items():
        body += [
            f"      assign {_read(it, 0)}[i] = {port}_s[{len(literals)}*i+{n}];"
            for n, it in enumerate(literals)
        ]
    for port, literals in circuit.outputs.items():
        for n, it in enumerate(literals):
            share = (f"{_read(it & ~1, plan.latency)}[i]" if it > 1 else "1'b0") + " ^ (i == 0)" * (it & 1)
            body.append(f"      assign {port}_s[{len(literals)}*i+{n}] = {share};")
    yield from ["  localparam [Shares-1:0] One = 1;", ""] * any("^ One" in it for it in body)
    yield from (*body, "    end", "  endgenerate", "", "endmodule")

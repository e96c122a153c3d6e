"""Writes the masked module. In it, `n7_2` holds the shares of node 7 in cycle 2, share i in bit i."""

from __future__ import annotations

from collections.abc import Iterator

from coco.tools.hpc2.graph import XorAndGraph, is_constant, is_inverted, node_of
from coco.tools.hpc2.schedule import Read, Schedule

_MASKS_PER_AND = "Shares*(Shares-1)/2"


def module_text(name: str, graph: XorAndGraph, plan: Schedule, shares: int) -> str:
    """Returns the Verilog of a pipeline. It needs the module `hpc2_and` if the graph has an AND."""
    lines = [
        f"// A pipeline of {plan.latency} cycles from coco hpc2. Each cycle takes new inputs and fresh rnd.",
        "// Share i of a port of W bits is PORT_s[W*i +: W].",
        f"module {name} #(",
        f"  parameter Shares = {shares}",
        ") (",
        ",\n".join(_port_declarations(graph, len(plan.and_nodes))),
        ");",
        "",
    ]
    body = list(_gates_and_registers(graph, plan))
    if any("^ One" in line for line in body):
        lines += ["  localparam [Shares-1:0] One = 1;", ""]
    lines += [*body, "", *_port_connections(graph, plan.latency), "", "endmodule"]
    return "\n".join(lines) + "\n"


def _port_declarations(graph: XorAndGraph, and_count: int) -> Iterator[str]:
    yield "  input  wire clk"
    for port, literals in graph.inputs.items():
        yield f"  input  wire [Shares*{len(literals)}-1:0] {port}_s"
    if and_count:
        yield f"  input  wire [{and_count}*{_MASKS_PER_AND}-1:0] rnd"
    for port, literals in graph.outputs.items():
        yield f"  output wire [Shares*{len(literals)}-1:0] {port}_s"


def _gates_and_registers(graph: XorAndGraph, plan: Schedule) -> Iterator[str]:
    """Yields each node's wire, the gate that drives it, and the chain of registers behind it."""
    and_numbers = {node: number for number, node in enumerate(plan.and_nodes)}
    chain_lengths = plan.chain_lengths(graph)
    for node, cycle in plan.ready.items():
        wire = _wire(node, cycle)
        if node in and_numbers:
            a, b = map(_operand, plan.reads(node))
            masks = f"rnd[{and_numbers[node]}*{_MASKS_PER_AND} +: {_MASKS_PER_AND}]"
            pins = f".clk(clk), .a({a}), .b({b}), .rnd({masks}), .c({wire})"
            yield f"  wire [Shares-1:0] {wire};"
            yield f"  hpc2_and #(.Shares(Shares)) u_and{and_numbers[node]} ({pins});"
        elif node in plan.gates:
            a, b = map(_operand, plan.reads(node))
            yield f"  wire [Shares-1:0] {wire} = {a} ^ {b};"
        else:
            yield f"  wire [Shares-1:0] {wire};"
        for later in range(cycle + 1, cycle + chain_lengths[node] + 1):
            yield f"  reg  [Shares-1:0] {_wire(node, later)};"
            yield f"  always @(posedge clk) {_wire(node, later)} <= {_wire(node, later - 1)};"


def _port_connections(graph: XorAndGraph, latency: int) -> Iterator[str]:
    """Yields the loop that joins the ports, which go share by share, to the nodes, which go bit by bit."""
    yield "  genvar i;"
    yield "  generate"
    yield "    for (i = 0; i < Shares; i = i + 1) begin : g_share"
    for port, literals in graph.inputs.items():
        for bit, literal in enumerate(literals):
            yield f"      assign {_wire(node_of(literal), 0)}[i] = {port}_s[{len(literals)}*i+{bit}];"
    for port, literals in graph.outputs.items():
        for bit, literal in enumerate(literals):
            share = "1'b0" if is_constant(literal) else f"{_wire(node_of(literal), latency)}[i]"
            if is_inverted(literal):
                share += " ^ (i == 0)"
            yield f"      assign {port}_s[{len(literals)}*i+{bit}] = {share};"
    yield "    end"
    yield "  endgenerate"


def _wire(node: int, cycle: int) -> str:
    return f"n{node}_{cycle}"


def _operand(read: Read) -> str:
    """Returns the expression for all shares of an operand. An inversion changes share 0 alone."""
    wire = _wire(node_of(read.literal), read.cycle)
    return f"{wire} ^ One" if is_inverted(read.literal) else wire

"""Preparing a core's flat Verilog for Verilator, so that the harness reaches every flop of the netlist."""

from __future__ import annotations

import re
from collections.abc import Collection
from itertools import groupby

from coco.cpu.model import CLOCK
from coco.netlist.yosys.child import SAMPLE
from coco.simulation.ports import Ports

_REGISTER = re.compile(r"^( *reg (?:\[[\d:]+\] )?(\w+)) *(?:= [^;]+)?;", re.MULTILINE)
_VECTOR = re.compile(r"^( *wire \[[\d:]+\] (_\d+_));", re.MULTILINE)
_TARGET = re.compile(r"^ *assign (.+?) = ", re.MULTILINE)
_CONCATENATION = re.compile(r"\{ ([^{}\n]+) \}")


def wrap_design(verilog: str, top: str, registers: Collection[str], ports: Ports) -> str:
    """Returns the design inside a module `coco_bench`, with these registers open to C++.

    They lose their initial values, because a core starts at zero.

    Verilator evaluates all logic behind an input or a writable register in each call, and then once more
    after a clock edge. So the inputs pass through flops, and the registers are declared read-only. The
    harness writes them nonetheless, and then raises `reload`.
    """

    def declare(match: re.Match[str]) -> str:
        return f"{match[1]} /*verilator public_flat_rd*/;" if match[2] in registers else match[0]

    design = _CONCATENATION.sub(_with_replication, _split_vectors(_REGISTER.sub(declare, verilog)))
    body, end, rest = design.rpartition("endmodule")
    connections = [f".{CLOCK}(clock)", f".{SAMPLE}(sample)"]
    for vector, layout in (("applied", ports.inputs), ("outputs", ports.outputs)):
        connections += [f".{name}({vector}[{bits.stop - 1}:{bits.start}])" for name, bits in layout.items()]
    input_bits, output_bits = f"[{len(ports.input_nets) - 1}:0]", f"[{len(ports.output_nets) - 1}:0]"
    return (
        f"{body}{_reloading(verilog, registers)}{end}{rest}\n"
        "module coco_bench(input clock, input [1:0] sample, input reload, input [31:0] never,"
        f" input {input_bits} inputs, output {output_bits} outputs);\n"
        f"  reg {input_bits} applied;\n"
        "  always @(posedge clock) applied <= inputs;\n"
        f"  {top} core({', '.join(connections)});\n"
        "endmodule\n"
    )


def _reloading(verilog: str, registers: Collection[str]) -> str:
    """Returns a block that seems to write the registers on `reload`, so that their readers are evaluated.

    Its condition is wide, as Verilator would turn a block with a narrow one into a huge table.
    """
    declared = [match[2] for match in _REGISTER.finditer(verilog) if match[2] in registers]
    writes = "".join(f"    {name} <= 0;\n" for name in declared)
    return f"  always @(posedge coco_bench.reload) if (|coco_bench.never) begin\n{writes}  end\n"


def _split_vectors(verilog: str) -> str:
    """Have Verilator split each wire that is driven in pieces.

    When one bit of a vector feeds another, Verilator sees a loop, and 5.006 can settle it wrongly.
    """
    pieced = {name for target in _TARGET.findall(verilog) for name in re.findall(r"(\w+)\[", target)}
    return _VECTOR.sub(
        lambda wire: f"{wire[1]} /*verilator split_var*/;" if wire[2] in pieced else wire[0], verilog
    )


def _with_replication(concatenation: re.Match[str]) -> str:
    """Yosys spells out `{32{x}}`, and Verilator would turn each copy into C++ of its own."""
    runs = [(part, len(list(run))) for part, run in groupby(concatenation[1].split(", "))]
    parts = [part if count == 1 else f"{{{count}{{{part}}}}}" for part, count in runs]
    return f"{{ {', '.join(parts)} }}"

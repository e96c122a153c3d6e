"""Preparing a core's flat Verilog for Verilator, so that the harness reaches every flop of the netlist."""

from __future__ import annotations

import re
from collections.abc import Collection

from coco.core.model import CLOCK
from coco.trace.ports import Ports

_REGISTER = re.compile(r"^( *reg (?:\[[\d:]+\] )?(\w+)) *(?:= [^;]+)?;", re.MULTILINE)


def wrap_design(verilog: str, top: str, registers: Collection[str], ports: Ports) -> str:
    """The design inside a module `coco_bench`, with these registers writable from C++.

    They lose their initial values, because a core starts at zero.
    """

    def declare(match: re.Match[str]) -> str:
        return f"{match[1]} /*verilator public_flat_rw*/;" if match[2] in registers else match[0]

    connections = [f".{CLOCK}(clock)"]
    for vector, layout in (("inputs", ports.inputs), ("outputs", ports.outputs)):
        connections += [f".{name}({vector}[{bits.stop - 1}:{bits.start}])" for name, bits in layout.items()]
    return (
        f"{_REGISTER.sub(declare, verilog)}\n"
        f"module coco_bench(input clock, input [{len(ports.input_nets) - 1}:0] inputs,"
        f" output [{len(ports.output_nets) - 1}:0] outputs);\n"
        f"  {top} core({', '.join(connections)});\n"
        "endmodule\n"
    )

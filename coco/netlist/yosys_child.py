"""Runs Yosys in a process of its own, because an error in Yosys ends the process.

It works in the current folder, from the `read_slang` arguments in READ_ARGUMENTS. No pass here may
restructure logic, merge flops or give an x a value: that rules out `opt`, `abc` and `setundef`.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

READ_ARGUMENTS = "read.f"
GATES = "gates.json"
VERILOG = "design.v"
REGISTERS = "registers.json"

# -mux_undef makes a MUX with an x input a wire, as the model does, so the Verilog and the gates agree.
_TIDY = "opt_expr -keepdc -mux_undef; opt_clean"
_DROP_CONSTANT_FLOPS = "opt_dff -nodffe -nosdff -keepdc"
_MERGE_GATES = "opt_merge -keepdc t:*dff* t:*DFF* t:*latch* t:*LATCH* t:$_SR_* t:$sr %% %n"

_TO_WORDS = f"memory_map; {_TIDY}; {_DROP_CONSTANT_FLOPS}; {_MERGE_GATES}; {_TIDY}"
_TO_GATES = f"techmap; opt_expr -keepdc; {_DROP_CONSTANT_FLOPS}; opt_expr -keepdc; {_MERGE_GATES}; opt_clean"


def _own_registers(yosys: Any, module: Any) -> dict[str, list[tuple[str, int]]]:
    """Give each word of flops a `reg` with a plain name, and say which signal's bits it holds."""
    registers: dict[str, list[tuple[str, int]]] = {}
    output = yosys.IdString("\\Q")
    for cell in module.selected_cells():
        if cell.is_builtin_ff():
            name, bits = f"coco_state_{len(registers)}", cell.getPort(output)
            registers[name] = [
                (bit.wire.name.str().removeprefix("\\"), bit.offset) for bit in bits.to_sigbit_vector()
            ]
            register = yosys.SigSpec(module.addWire(yosys.IdString(f"\\{name}"), bits.size()))
            module.connect(bits, register)
            cell.setPort(output, register)
    return registers


def main() -> None:
    from pyosys import libyosys as yosys

    design = yosys.Design()

    def run(script: str) -> None:
        for command in script.split("; "):
            yosys.run_pass(command, design)

    run(f"read_slang -f {READ_ARGUMENTS}; {_TO_WORDS}; design -push-copy")
    Path(REGISTERS).write_text(json.dumps(_own_registers(yosys, design.top_module())))
    run(f"rename -hide w:* w:coco_state_* %d; write_verilog -noattr {VERILOG}; design -pop")
    run(f"{_TO_GATES}; write_json {GATES}")


if __name__ == "__main__":
    main()

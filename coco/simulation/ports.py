"""The standard ports of a core, packed into one input vector and one output vector."""

from __future__ import annotations

from collections.abc import Mapping

from coco.cpu.model import CLOCK
from coco.netlist.model import ZERO, Netlist
from coco.support.errors import CocoError

INPUTS = ("rst_ni", "boot_addr_i", "instr_rdata_i", "block_addr_i", "rng_addr_i", "rng_en_i", "rng_i")
POLLED = ("instr_req_o", "instr_addr_o", "fault_o", "halt_o", "trap_o", "retire_o")
"""The outputs that the bench reads in every cycle. They are the first words of the output vector."""

OUTPUTS = (*POLLED, "retire_pc_o", "stage_valid_o", "stage_pc_o", "data_addr_o", "trap_pc_o", "trap_cause_o")


class Ports:
    """Inputs lie end to end. Each output starts a new 32-bit word."""

    def __init__(self, netlist: Netlist) -> None:
        missing = [name for name in (CLOCK, *INPUTS) if name not in netlist.inputs]
        missing += [name for name in OUTPUTS if name not in netlist.outputs]
        if missing:
            raise CocoError(f"the core's top module lacks the port {missing[0]}")
        self.input_nets: list[int] = []
        self.output_nets: list[int] = []
        self.inputs: dict[str, range] = {}  # the bits of the vector that each port takes
        self.outputs: dict[str, range] = {}
        for name in netlist.inputs:
            if name != CLOCK:
                self.inputs[name] = _append(self.input_nets, netlist.signals[name].nets)
        for name in OUTPUTS:
            self.outputs[name] = _append(self.output_nets, netlist.signals[name].nets)
            self.output_nets += [ZERO] * (-len(self.output_nets) % 32)

    def pack(self, values: Mapping[str, int]) -> int:
        """The input vector with these values, and zero on every other port."""
        return sum(value << self.inputs[name].start for name, value in values.items())

    @property
    def input_bytes(self) -> int:
        return -(-len(self.input_nets) // 8)


def _append(vector: list[int], nets: tuple[int, ...]) -> range:
    vector += nets
    return range(len(vector) - len(nets), len(vector))

"""The registers and data memory that a program starts with."""

from __future__ import annotations

from collections.abc import Mapping
from math import ceil

import numpy as np
from numpy.typing import NDArray

from coco.cpu import BuiltCore
from coco.program.model import Place, Program
from coco.simulation.execution import REGISTERS
from coco.simulation.machine import bits_of
from coco.simulation.memory_map import MemoryMap, addresses_of, contents, place_nets
from coco.simulation.values import labelled_places


def start_registers(program: Program, stack_top: int, return_address: int) -> dict[int, int]:
    """Returns the first values of the registers that hold neither zero nor a label."""
    labelled = {place.register for place in labelled_places(program)}
    stack_pointer = program.instruction_set.stack_pointer
    registers = {} if stack_pointer in labelled else {stack_pointer: stack_top - len(program.stack_arguments)}
    if program.is_call:
        registers[program.instruction_set.link_register] = return_address
    return {**registers, **program.registers}


def start_state(
    program: Program,
    built: BuiltCore,
    memory_map: MemoryMap,
    registers: Mapping[int, int],
    places: Mapping[Place, int],
) -> tuple[NDArray[np.uint32], NDArray[np.uint8]]:
    """Returns every flop of the registers and of data memory, and the first value of each.

    A macro starts empty, so only those of its cells are listed that start at one.
    """
    state = np.zeros(built.macro_bits.stop, np.uint8)
    register_nets = [net for register in REGISTERS for net in built.register_nets(register)]
    words = (registers.get(register, 0).to_bytes(4, "little") for register in REGISTERS)
    state[register_nets] = bits_of(b"".join(words))
    for index, block in enumerate(memory_map.blocks):
        data = contents(program.sections, addresses_of(block))
        if any(data):
            state[built.block_bits(index)] = bits_of(data)
    for place, value in places.items():
        bits = bits_of(value.to_bytes(ceil(place.bits / 8), "little"))
        state[place_nets(built, memory_map, place)] = bits[: place.bits]
    set_cells = built.macro_bits.start + np.flatnonzero(state[built.macro_bits.start :])
    flops = np.concatenate([register_nets, built.memory_nets().reshape(-1), set_cells]).astype(np.uint32)
    return flops, state[flops]

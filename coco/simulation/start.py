"""The registers and data memory that a program starts with."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from coco.cpu import BuiltCore
from coco.program.model import Place, Program
from coco.simulation.execution import REGISTERS, place_nets
from coco.simulation.memory_map import BLOCK_BYTES, MemoryMap, contents
from coco.simulation.values import labelled_places

RA, SP = 1, 2


def start_registers(program: Program, stack_top: int, return_address: int) -> dict[int, int]:
    """The registers that hold neither zero nor a label."""
    labelled = {place.register for place in labelled_places(program)}
    registers = {} if SP in labelled else {SP: stack_top}
    if program.is_call:
        registers[RA] = return_address
    return {**registers, **program.registers}


def start_state(
    program: Program,
    built: BuiltCore,
    memory_map: MemoryMap,
    registers: Mapping[int, int],
    places: Mapping[Place, int],
) -> tuple[NDArray[np.uint32], NDArray[np.uint8]]:
    """Every flop of the registers and of data memory, and the value of each."""
    register_nets = [net for register in REGISTERS for net in built.register_nets(register)]
    flops = np.concatenate([np.array(register_nets, np.uint32), built.memory_nets().reshape(-1)])
    data = [registers.get(register, 0).to_bytes(4, "little") for register in REGISTERS]
    for block in memory_map.blocks:
        data.append(contents(program.sections, range(block * BLOCK_BYTES, (block + 1) * BLOCK_BYTES)))
    state = np.zeros(len(built.netlist), np.uint8)
    state[flops] = _bits(b"".join(data))
    for place, value in places.items():
        bits = _bits(value.to_bytes(-(-place.bits // 8), "little"))
        state[place_nets(built, memory_map, place)] = bits[: place.bits]
    return flops, state[flops]


def _bits(data: bytes) -> NDArray[np.uint8]:
    return np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little")

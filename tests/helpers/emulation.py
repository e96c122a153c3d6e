"""Runs a program of the base instruction set under Unicorn, which shares no code with coco's cores."""

from random import Random

import pytest
import unicorn
from unicorn.riscv_const import UC_RISCV_REG_X0

import coco
from coco.program.loading.load import load_program
from coco.simulation.values import draw_places, recombine, to_hex

EBREAK = (0x00100073).to_bytes(4, "little")
RETURN_ADDRESS = 4  # where a function finds an ebreak
STACK_TOP = 0x100F0000
MEMORIES = {0: 1 << 20, 0x10000000: 1 << 20}  # start -> size
RANDOM_PAGE, PAGE_BYTES = 0xFFFFF000, 0x1000  # holds coco_rng
MOST_INSTRUCTIONS = 10_000_000
RA, SP = 1, 2


def emulated(program, values):
    """Returns the outputs in their order. `values` gives each labelled place its start, by its text."""
    cpu = _loaded_cpu(program)
    for place in draw_places(program, {}, 0):
        _write_place(cpu, place, values[place.text])
    cpu.hook_add(unicorn.UC_HOOK_INTR, lambda *_: cpu.emu_stop())
    with pytest.raises(unicorn.UcError, match="INSN_INVALID"):  # which is how Unicorn ends at an ebreak
        cpu.emu_start(program.entry, RETURN_ADDRESS + len(EBREAK), count=MOST_INSTRUCTIONS)
    return [
        recombine(output, [_read_place(cpu, place) for place in output.places])
        for output in _outputs_of(program)
    ]


def emulated_outputs(path, *defines, values, seed=0):
    """Takes and returns values in hex, as `coco.run` does. It suits runs that take seconds on a netlist."""
    program = load_program([path], coco.BuildOptions(defines=defines))
    starts = {place.text: value for place, value in draw_places(program, values, seed).items()}
    results = zip(_outputs_of(program), emulated(program, starts), strict=True)
    return {output.name: to_hex(output, value) for output, value in results}


def run_on_unicorn(program):
    """Runs up to the symbol `end`. Returns the machine, and the address of each instruction that ran."""
    machine = unicorn.Uc(unicorn.UC_ARCH_RISCV, unicorn.UC_MODE_RISCV32)
    pages = {
        page
        for section in program.sections
        for page in range(section.address >> 12, ((section.address + len(section.data)) >> 12) + 1)
    }
    for page in pages:
        machine.mem_map(page << 12, 1 << 12)
    for section in program.sections:
        machine.mem_write(section.address, section.data)
    executed = []
    machine.hook_add(unicorn.UC_HOOK_CODE, lambda _machine, pc, _size, _data: executed.append(pc))
    machine.emu_start(program.entry, program.symbols["end"].address)
    return machine, executed


def _outputs_of(program):
    return [annotation for annotation in program.annotations if annotation.kind == "output"]


def _loaded_cpu(program):
    cpu = unicorn.Uc(unicorn.UC_ARCH_RISCV, unicorn.UC_MODE_RISCV32)
    for start, size in MEMORIES.items():
        cpu.mem_map(start, size)
    masks = Random(0)
    # A load draws a fresh mask, and a store has no effect.
    cpu.mmio_map(RANDOM_PAGE, PAGE_BYTES, lambda *_: masks.getrandbits(32), None, lambda *_: None, None)
    for section in program.sections:
        cpu.mem_write(section.address, section.data)
    cpu.mem_write(RETURN_ADDRESS, EBREAK)
    for number, value in {RA: RETURN_ADDRESS, SP: STACK_TOP, **program.registers}.items():
        cpu.reg_write(UC_RISCV_REG_X0 + number, value)
    return cpu


def _write_place(cpu, place, value):
    if place.register:
        cpu.reg_write(UC_RISCV_REG_X0 + place.register, value)
    else:
        cpu.mem_write(place.start // 8, value.to_bytes(place.bits // 8, "little"))


def _read_place(cpu, place):
    if place.register:
        return cpu.reg_read(UC_RISCV_REG_X0 + place.register)
    return int.from_bytes(cpu.mem_read(place.start // 8, place.bits // 8), "little")

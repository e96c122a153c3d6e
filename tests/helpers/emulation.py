"""Runs a program of plain RV32 or of Thumb-2 under Unicorn, which shares no code with coco's cores."""

from random import Random

import pytest
import unicorn
from unicorn import arm_const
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
THUMB_REGISTERS = {
    **{number: arm_const.UC_ARM_REG_R0 + number for number in range(13)},
    **{13: arm_const.UC_ARM_REG_SP, 14: arm_const.UC_ARM_REG_LR},
    **{32 + number: arm_const.UC_ARM_REG_S0 + number for number in range(32)},
}


def emulated(program, values):
    """Returns the outputs in their order. `values` gives each labelled place its start, by its text."""
    cpu = _loaded_cpu(program)
    for place in draw_places(program, {}, 0):
        _write_place(cpu, place, values[place.text])
    cpu.hook_add(unicorn.UC_HOOK_INTR, lambda *_: cpu.emu_stop())
    if _is_thumb(cpu):
        cpu.emu_start(program.entry | 1, RETURN_ADDRESS, count=MOST_INSTRUCTIONS)
        pc = cpu.reg_read(arm_const.UC_ARM_REG_PC)
        assert pc == RETURN_ADDRESS or program.instruction_at(pc).mnemonic == "bkpt"
    else:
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


def _is_thumb(cpu):
    return cpu.query(unicorn.UC_QUERY_ARCH) == unicorn.UC_ARCH_ARM


def _register_id(cpu, number):
    return THUMB_REGISTERS[number] if _is_thumb(cpu) else UC_RISCV_REG_X0 + number


def _loaded_cpu(program):
    instruction_set = program.instruction_set
    if instruction_set.name == "thumb2":
        cpu = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB | unicorn.UC_MODE_MCLASS)
        cpu.ctl_set_cpu_model(arm_const.UC_CPU_ARM_CORTEX_M4)
    else:
        cpu = unicorn.Uc(unicorn.UC_ARCH_RISCV, unicorn.UC_MODE_RISCV32)
    for start, size in MEMORIES.items():
        cpu.mem_map(start, size)
    masks = Random(0)
    # A load draws a fresh mask, and a store has no effect.
    cpu.mmio_map(RANDOM_PAGE, PAGE_BYTES, lambda *_: masks.getrandbits(32), None, lambda *_: None, None)
    for section in program.sections:
        cpu.mem_write(section.address, section.data)
    cpu.mem_write(RETURN_ADDRESS, EBREAK)
    registers = {instruction_set.stack_pointer: STACK_TOP, **program.registers}
    registers.setdefault(instruction_set.link_register, instruction_set.code_pointer(RETURN_ADDRESS))
    for number, value in registers.items():
        cpu.reg_write(_register_id(cpu, number), value)
    return cpu


def _write_place(cpu, place, value):
    if place.register is not None:
        cpu.reg_write(_register_id(cpu, place.register), value)
    else:
        cpu.mem_write(place.start // 8, value.to_bytes(place.bits // 8, "little"))


def _read_place(cpu, place):
    if place.register is not None:
        return cpu.reg_read(_register_id(cpu, place.register))
    return int.from_bytes(cpu.mem_read(place.start // 8, place.bits // 8), "little")

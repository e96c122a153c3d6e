"""Watches a program under Unicorn: which instructions run, and which values the registers hold."""

from typing import NamedTuple

import unicorn
from unicorn.riscv_const import UC_RISCV_REG_X0

RETURN_ADDRESS = 4


class Watched(NamedTuple):
    mnemonics: list[str]
    values: set[int]


def watched_until(program, addresses=(RETURN_ADDRESS,)):
    """Runs a program until it comes to one of the addresses, which by default is its return."""
    machine = unicorn.Uc(unicorn.UC_ARCH_RISCV, unicorn.UC_MODE_RISCV32)
    for base in (0, 0x10000000):
        machine.mem_map(base, 0x10000)
    machine.mem_write(RETURN_ADDRESS, b"\x13\0\0\0")
    for section in program.sections:
        machine.mem_write(section.address, section.data)
    for number, value in {1: RETURN_ADDRESS, 2: 0x10010000, **program.registers}.items():
        machine.reg_write(UC_RISCV_REG_X0 + number, value)
    watched, reached = Watched([], set()), []

    def step(machine, pc, size, _):
        watched.values.update(machine.reg_read(UC_RISCV_REG_X0 + number) for number in range(32))
        if pc in addresses:
            reached.append(pc)
            machine.emu_stop()
        else:
            watched.mnemonics.append(program.instruction_at(pc).mnemonic)

    machine.hook_add(unicorn.UC_HOOK_CODE, step)
    machine.emu_start(program.entry, 0, count=10_000)
    assert reached
    return watched

"""Runs a few instructions under Unicorn, from a given state to the first address that holds none of them."""

from dataclasses import dataclass
from functools import cache

import unicorn
from unicorn import arm_const, riscv_const

from emulated import bit_manipulation

CODE = range(0x10000, 0x14000)
RAM = range(0x20000000, 0x20000100)
FLAGS = 16
FLAG_BITS = 0xF80F0000
_PAGE_BYTES = 0x1000
_THUMB_STATE = 1 << 24


class UnfitError(Exception):
    """The run is unfit for a comparison: it repeats an instruction, or meets a fault of Unicorn's own."""


class FaultError(Exception):
    """Unicorn refuses an instruction, or its access."""


@dataclass(frozen=True)
class State:
    pc: int  # On Thumb-2 it is odd after a switch to the ARM state.
    registers: dict[int, int]
    ram: bytes


class _Machine:
    """One machine serves many runs, since Unicorn is slow to start."""

    def __init__(self, cpu, code, ram):
        self._cpu, self._code, self._ram = cpu, code, ram
        cpu.mem_map(code.start, len(code), unicorn.UC_PROT_READ | unicorn.UC_PROT_EXEC)
        cpu.mem_map(ram.start, _PAGE_BYTES, unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE)
        cpu.hook_add(unicorn.UC_HOOK_CODE, self._before_instruction)
        self._reset = cpu.context_save()
        self._numbers = []  # of the registers that the state has
        self._waiting = {}  # the instructions that have not run yet
        self._instructions = {}
        self._stopped_at = None
        self._watch = None

    def load(self, image, instructions):
        """Takes the bytes of all code, and the encodings in it that may run, by their addresses."""
        self._instructions = instructions
        self._cpu.mem_write(self._code.start, bytes(image))
        self._cpu.ctl_remove_cache(self._code.start, self._code.stop)

    def run(self, start, watch=None):
        """Returns the last state. `watch` is given the state before each instruction that is not skipped."""
        cpu = self._cpu
        cpu.context_restore(self._reset)
        cpu.mem_write(self._ram.start, start.ram)
        for number, value in start.registers.items():
            cpu.reg_write(self.REGISTERS[number], value)
        self._waiting = dict(self._instructions)
        self._numbers, self._watch, self._stopped_at = list(start.registers), watch, None
        try:
            cpu.emu_start(start.pc | self.THUMB_BIT, 0)
        except unicorn.UcError as error:
            if self._stopped_at is None and not self._has_left():
                raise FaultError(str(error)) from None
        if self._stopped_at in self._instructions:
            raise UnfitError
        return self._state(self._pc() if self._stopped_at is None else self._stopped_at)

    def _has_left(self):
        """Says whether a jump went to where no instruction can run."""
        return self._pc() not in self._code

    def _state(self, pc):
        registers = {number: self._read(number) for number in self._numbers}
        return State(pc, registers, bytes(self._cpu.mem_read(self._ram.start, len(self._ram))))

    def _before_instruction(self, cpu, pc, _size, _data):
        encoding = self._waiting.pop(pc, None)
        if encoding is None:
            self._stopped_at = pc
            cpu.emu_stop()
            return
        if self._watch:
            self._watch(self._state(pc))
        self._stand_in(encoding, pc)

    def _stand_in(self, encoding, pc):
        """Steps in where Unicorn lacks an instruction, or has it wrong."""


class _Rv32(_Machine):
    REGISTERS = {number: riscv_const.UC_RISCV_REG_X0 + number for number in range(1, 32)}  # noqa: RUF012
    THUMB_BIT = 0
    HALT = bytes(2)  # an illegal instruction

    def __init__(self, code, ram):
        super().__init__(unicorn.Uc(unicorn.UC_ARCH_RISCV, unicorn.UC_MODE_RISCV32), code, ram)

    def _pc(self):
        return self._cpu.reg_read(riscv_const.UC_RISCV_REG_PC)

    def _read(self, number):
        return self._cpu.reg_read(self.REGISTERS[number]) if number else 0

    def _stand_in(self, encoding, pc):
        word = int.from_bytes(encoding, "little")
        result = bit_manipulation.result_of(word, self._read)
        if result is None:
            return
        if destination := word >> 7 & 31:
            self._cpu.reg_write(self.REGISTERS[destination], result)
        self._cpu.reg_write(riscv_const.UC_RISCV_REG_PC, pc + 4)


class _Thumb2(_Machine):
    REGISTERS = {  # noqa: RUF012
        **{number: arm_const.UC_ARM_REG_R0 + number for number in range(13)},
        13: arm_const.UC_ARM_REG_SP,
        14: arm_const.UC_ARM_REG_LR,
        FLAGS: arm_const.UC_ARM_REG_XPSR_NZCVQG,
        **{32 + number: arm_const.UC_ARM_REG_S0 + number for number in range(32)},
    }
    THUMB_BIT = 1
    HALT = bytes.fromhex("00be")

    def __init__(self, code, ram):
        cpu = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB | unicorn.UC_MODE_MCLASS)
        cpu.ctl_set_cpu_model(arm_const.UC_CPU_ARM_CORTEX_M4)
        super().__init__(cpu, code, ram)

    def _is_in_arm_state(self):
        return not self._cpu.reg_read(arm_const.UC_ARM_REG_XPSR) & _THUMB_STATE

    def _pc(self):
        return self._cpu.reg_read(arm_const.UC_ARM_REG_PC)

    def _has_left(self):
        return super()._has_left() or self._is_in_arm_state()

    def _state(self, pc):
        return super()._state(pc + 1 if self._is_in_arm_state() else pc)

    def _stand_in(self, encoding, pc):
        """Unicorn's `smlad` sets Q if the products overflow, even where the addend brings the sum back."""
        if encoding[1] != 0xFB or encoding[0] >> 4 != 2 or encoding[3] >> 4 == 15:
            return
        left, right, addend = map(self._read, (encoding[0] & 15, encoding[2] & 15, encoding[3] >> 4))
        if left == right == 0x80008000 and addend >> 31:
            raise UnfitError

    def _read(self, number):
        if number == FLAGS:
            return self._cpu.reg_read(arm_const.UC_ARM_REG_XPSR) & FLAG_BITS
        return self._cpu.reg_read(self.REGISTERS[number])


@cache
def machine_for(architecture, code=CODE, ram=RAM):
    return _Thumb2(code, ram) if architecture == "thumb2" else _Rv32(code, ram)

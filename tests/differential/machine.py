"""Runs a plain or a masked program under Unicorn. It reads only the program's sections and symbols."""

from typing import NamedTuple

import unicorn
from unicorn import arm_const, riscv_const

import coco
from coco.program.loading.load import load_program

DATA, REGION_BYTES = 0x1000_0000, 1 << 22
RNG_PAGE, PAGE_BYTES = 0xFFFF_F000, 0x1000
RETURN = 0x40  # `main` returns to this address, where the run stops.
MOST_INSTRUCTIONS = 20_000_000


class Processor(NamedTuple):
    """This is how Unicorn names a processor and its registers."""

    architecture: int
    mode: int
    model: int
    pc: int
    link: int
    sp: int
    callee_saved: list[int]
    code_bit: int  # is set in a pointer to code


PROCESSORS = {
    "rv32": Processor(
        unicorn.UC_ARCH_RISCV,
        unicorn.UC_MODE_RISCV32,
        riscv_const.UC_CPU_RISCV32_ANY,
        riscv_const.UC_RISCV_REG_PC,
        riscv_const.UC_RISCV_REG_RA,
        riscv_const.UC_RISCV_REG_SP,
        [getattr(riscv_const, f"UC_RISCV_REG_S{number}") for number in range(12)],
        code_bit=0,
    ),
    "thumb2": Processor(
        unicorn.UC_ARCH_ARM,
        unicorn.UC_MODE_THUMB,
        arm_const.UC_CPU_ARM_CORTEX_M4,
        arm_const.UC_ARM_REG_PC,
        arm_const.UC_ARM_REG_LR,
        arm_const.UC_ARM_REG_SP,
        [getattr(arm_const, f"UC_ARM_REG_R{number}") for number in range(4, 12)],
        code_bit=1,
    ),
}


def _xor(first, second):
    return bytes(a ^ b for a, b in zip(first, second, strict=True))


class Machine:
    """`rng` splits the secrets into shares, and answers the program's reads of its random port."""

    def __init__(self, path, rng, isa="rv32", options=None):
        self.program = load_program([path], options or coco.BuildOptions(), architecture=isa)
        self.rng = rng
        self.processor = PROCESSORS[isa]
        self.cpu = unicorn.Uc(self.processor.architecture, self.processor.mode)
        self.cpu.ctl_set_cpu_model(self.processor.model)
        self.cpu.mem_map(0, REGION_BYTES)
        self.cpu.mem_map(DATA, REGION_BYTES)
        self.cpu.mmio_map(RNG_PAGE, PAGE_BYTES, lambda *_: rng.getrandbits(32), None, None, None)

    def run(self, secrets, publics, outputs):
        """The bytes of each output, after `main` has run on these values."""
        for section in self.program.sections:
            self.cpu.mem_write(section.address, section.data)
        for name, value in secrets.items():
            if f"{name}.share1" in self.program.symbols:
                mask = self.rng.randbytes(len(value))
                self._write(f"{name}.share1", mask)
                value = _xor(value, mask)
            self._write(name, value)
        for name, value in publics.items():
            self._write(name, value)
        self._call_main()
        return {name: self._unmasked(name) for name in outputs}

    def _call_main(self):
        """Calls `main`, and checks that it returns as the calling convention demands."""
        processor = self.processor
        preserved = {register: 0xC0C0_0000 + register for register in processor.callee_saved}
        preserved[processor.sp] = DATA + REGION_BYTES
        for register, value in preserved.items():
            self.cpu.reg_write(register, value)
        self.cpu.reg_write(processor.link, RETURN | processor.code_bit)
        main = self.program.symbols["main"].address | processor.code_bit
        self.cpu.emu_start(main, RETURN, count=MOST_INSTRUCTIONS)
        assert self.cpu.reg_read(processor.pc) == RETURN, "the program did not return"
        assert {register: self.cpu.reg_read(register) for register in preserved} == preserved

    def _write(self, name, value):
        self.cpu.mem_write(self.program.symbols[name].address, value)

    def _read(self, name):
        symbol = self.program.symbols[name]
        return bytes(self.cpu.mem_read(symbol.address, symbol.size))

    def _unmasked(self, name):
        if f"{name}.share1" in self.program.symbols:
            return _xor(self._read(name), self._read(f"{name}.share1"))
        return self._read(name)

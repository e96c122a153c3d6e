"""Runs a plain or a masked program under Unicorn. It reads only the program's sections and symbols."""

from unicorn import UC_ARCH_RISCV, UC_MODE_RISCV32, Uc
from unicorn.riscv_const import UC_RISCV_REG_PC, UC_RISCV_REG_RA, UC_RISCV_REG_SP

from coco.program.loading.load import load_program
from coco.program.model import BuildOptions

DATA, REGION_BYTES = 0x1000_0000, 1 << 22
RNG_PAGE, PAGE_BYTES = 0xFFFF_F000, 0x1000
RETURN = 0x40  # `main` returns to this address, where the run stops.
MOST_INSTRUCTIONS = 20_000_000


def _xor(first, second):
    return bytes(a ^ b for a, b in zip(first, second, strict=True))


class Machine:
    """`rng` splits the secrets into shares, and answers the program's reads of its random port."""

    def __init__(self, path, rng, options=None):
        self.program = load_program([path], options or BuildOptions())
        self.rng = rng
        self.cpu = Uc(UC_ARCH_RISCV, UC_MODE_RISCV32)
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
        self.cpu.reg_write(UC_RISCV_REG_RA, RETURN)
        self.cpu.reg_write(UC_RISCV_REG_SP, DATA + REGION_BYTES)
        self.cpu.emu_start(self.program.symbols["main"].address, RETURN, count=MOST_INSTRUCTIONS)
        assert self.cpu.reg_read(UC_RISCV_REG_PC) == RETURN, "the program did not return"
        return {name: self._unmasked(name) for name in outputs}

    def _write(self, name, value):
        self.cpu.mem_write(self.program.symbols[name].address, value)

    def _read(self, name):
        symbol = self.program.symbols[name]
        return bytes(self.cpu.mem_read(symbol.address, symbol.size))

    def _unmasked(self, name):
        if f"{name}.share1" in self.program.symbols:
            return _xor(self._read(name), self._read(f"{name}.share1"))
        return self._read(name)

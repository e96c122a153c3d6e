"""The fields of a decoded Thumb-2 instruction, against what Unicorn does when it executes it."""

from random import Random

import pytest
import unicorn
from unicorn import arm_const

from coco.isa.instruction import Flow
from coco.isa.semantics.lifting import semantics_of
from coco.isa.thumb import THUMB2
from coco.isa.thumb_registers import FLAGS, LR, PC, S0, SP
from coco.support.errors import CocoError

CODE = 0x8000
MEMORY_BYTES = 0x80000
FLAG_BITS = 0xF80F0000
# These are the narrow and the wide instructions, and then rare kinds: bit fields, DSP and floating point.
FIRST_HALFWORDS = (
    range(0xE800),
    range(0xE800, 0x10000),
    range(0xF300, 0xF400),
    range(0xFA00, 0xFC00),
    range(0xEC00, 0xEF00),
)
UNICORN_REGISTERS = {
    **{number: arm_const.UC_ARM_REG_R0 + number for number in range(SP)},
    **{SP: arm_const.UC_ARM_REG_SP, LR: arm_const.UC_ARM_REG_LR, FLAGS: arm_const.UC_ARM_REG_XPSR_NZCVQG},
    **{S0 + index: arm_const.UC_ARM_REG_S0 + index for index in range(32)},
}


class Reference:
    """Executes one instruction at a time on Unicorn's Cortex-M4. Memory is random, and the same for each."""

    def __init__(self):
        self.memory = Random(0).randbytes(MEMORY_BYTES)
        self.machine = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB)
        self.machine.ctl_set_cpu_model(arm_const.UC_CPU_ARM_CORTEX_M4)
        self.machine.mem_map(0, MEMORY_BYTES)
        self.machine.mem_write(0, self.memory)
        self.machine.hook_add(unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE, self._on_memory)

    def _on_memory(self, _machine, kind, address, width, _value, _data):
        self.touched |= {(byte, kind == unicorn.UC_MEM_WRITE) for byte in range(address, address + width)}

    def execute(self, code, registers):
        """Returns the registers afterwards, each byte that was read or written, and what those then hold."""
        self.touched = set()
        self.machine.mem_write(CODE, code)
        self.machine.ctl_remove_cache(CODE, CODE + 4)
        for number, value in registers.items():
            self.machine.reg_write(UNICORN_REGISTERS[number], value)
        self.machine.emu_start(CODE | 1, CODE + len(code), count=1)
        after = {number: self.machine.reg_read(name) for number, name in UNICORN_REGISTERS.items()}
        after[FLAGS] = self.machine.reg_read(arm_const.UC_ARM_REG_XPSR) & FLAG_BITS
        contents = {address: self.machine.mem_read(address, 1) for address, _ in self.touched}
        for address in contents:
            self.machine.mem_write(address, self.memory[address : address + 1])
        return after, self.touched, contents


def random_instructions(count):
    """Returns valid encodings that go on to the next instruction, with only a few of each mnemonic."""
    random, semantics = Random(0), semantics_of("thumb2")
    found = {}
    for _ in range(count):
        first = random.choice(random.choice(FIRST_HALFWORDS))
        second = random.getrandbits(16) & random.choice([0xFFFF, 0x7F07]) | random.choice([0, 0, 0xF000])
        if first >> 10 == 0b111011:  # the floating-point moves
            second = second & 0xF0FF | random.choice([0xA00, 0xB00])
        code = first.to_bytes(2, "little") + second.to_bytes(2, "little")
        instruction = THUMB2.decode(code, CODE)
        is_plain = instruction.flow is Flow.NONE and not instruction.has_hidden_state
        kind = instruction.mnemonic, instruction.size, len(instruction.reads), len(instruction.writes) % 4
        if kind in found or not is_plain or instruction.mnemonic == "it":
            continue
        try:
            semantics.effect(code, CODE, 0)
        except CocoError:
            continue
        found[kind] = code[: instruction.size], instruction
    return found.values()


def random_registers(instruction, random):
    registers = {number: random.getrandbits(32) for number in UNICORN_REGISTERS}
    registers[FLAGS] &= FLAG_BITS
    registers[SP] &= ~3
    if access := instruction.access:
        for number in {access.base, access.index} - {PC, None}:
            registers[number] = random.randrange(0x9000, 0xA000, 8)
    return registers


def expected_bytes(instruction, registers):
    access = instruction.access
    if access is None:
        return set()
    first = access.offset + (CODE if access.base == PC else registers[access.base])
    if access.index is not None:
        first += access.scale * registers[access.index]
    return {(address, access.is_store) for address in range(first, first + access.width)}


def test_the_record_predicts_what_unicorn_does():
    reference, random = Reference(), Random(1)
    mnemonics = set()
    for code, instruction in random_instructions(8000):
        registers = random_registers(instruction, random)
        after, touched, contents = reference.execute(code, registers)
        assert touched == expected_bytes(instruction, registers), instruction.text
        changed = {number for number in registers if after[number] != registers[number]}
        assert changed <= set(instruction.writes), instruction.text

        # No register matters but those that the record reads. A write may keep some of the flags.
        others = random_registers(instruction, random)
        others |= {number: registers[number] for number in instruction.reads}
        other_after, _, other_contents = reference.execute(code, others)
        assert other_contents == contents, instruction.text
        for number in set(instruction.writes) - {FLAGS}:
            assert other_after[number] == after[number], instruction.text
        mnemonics.add(instruction.mnemonic)
    assert mnemonics > {"adc", "umlal", "ldrd", "push", "vldmia", "vmov", "sel", "ssat", "bfi"}
    assert len(mnemonics) > 100


@pytest.mark.parametrize(
    ("encoding", "text", "flow", "target"),
    [
        ("4770", "bx lr", Flow.RETURN, None),
        ("bd10", "pop {r4, pc}", Flow.RETURN, None),
        ("f85d fb04", "ldr pc, [sp], #4", Flow.RETURN, None),
        ("46f7", "mov pc, lr", Flow.RETURN, None),
        ("4700", "bx r0", Flow.JUMP, None),
        ("e8df f000", "tbb [pc, r0]", Flow.JUMP, None),
        ("e7fe", "b 0x8000", Flow.JUMP, 0x8000),
        ("4780", "blx r0", Flow.CALL, None),
        ("f000 f802", "bl 0x8008", Flow.CALL, 0x8008),
        ("d901", "bls 0x8006", Flow.BRANCH, 0x8006),
        ("b108", "cbz r0, 0x8006", Flow.BRANCH, 0x8006),
        ("be00", "bkpt #0", Flow.HALT, None),
        ("df00", "svc #0", Flow.TRAP, None),
        ("bf30", "wfi", Flow.WAIT, None),
        ("ffff ffff", ".inst 0xffffffff", Flow.NONE, None),
    ],
)
def test_kinds_of_flow(encoding, text, flow, target):
    code = b"".join(int(halfword, 16).to_bytes(2, "little") for halfword in encoding.split())
    instruction = THUMB2.decode(code, CODE)
    assert (instruction.text, instruction.flow, instruction.target) == (text, flow, target)

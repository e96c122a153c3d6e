"""The fields of a decoded instruction, against what Unicorn does when it executes that instruction."""

from random import Random
from typing import NamedTuple

import pytest
import unicorn
from unicorn.riscv_const import UC_RISCV_REG_PC, UC_RISCV_REG_X0

from coco.isa.instruction import Flow
from coco.isa.rv32 import RV32
from coco.isa.rv32_bit_manipulation import BIT_OPERATIONS
from coco.isa.rv32_encodings import EBREAK, JUMP_REACH, NOP, SHORT_EBREAK, jump

PC = 0x200000
PAGE = 0x1000
DATA = range(0x400000, 0x410000)
WORD_MASK = 0xFFFFFFFF
CORNERS = (0, 1, 31, 32, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF)
PLAIN_OPCODES = (0x03, 0x13, 0x17, 0x23, 0x33, 0x33, 0x37, 0x63, 0x67, 0x6F)


class Transfer(NamedTuple):
    is_store: bool
    address: int
    width: int
    data: bytes


class Effect(NamedTuple):
    size: int
    changed: dict  # the new value of each register that changed
    transfers: list
    next_pc: int


class Reference:
    """Executes one instruction at a time on Unicorn. Data memory is random, and is the same for each."""

    def __init__(self):
        self.data = Random(0).randbytes(len(DATA))
        self.machine = unicorn.Uc(unicorn.UC_ARCH_RISCV, unicorn.UC_MODE_RISCV32)
        self.machine.mem_map(0, DATA.stop)
        self.machine.mem_write(DATA.start, self.data)
        self.machine.hook_add(unicorn.UC_HOOK_CODE, self._on_code)
        self.machine.hook_add(unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE, self._on_memory)

    def _on_code(self, machine, _pc, size, _data):
        self.sizes.append(size)

    def _on_memory(self, machine, kind, address, width, value, _data):
        if kind == unicorn.UC_MEM_WRITE:
            self.transfers.append(
                Transfer(True, address, width, (value & WORD_MASK).to_bytes(4, "little")[:width])
            )
        else:
            self.transfers.append(Transfer(False, address, width, bytes(machine.mem_read(address, width))))

    def load(self, code):
        self.machine.mem_write(PC, code + NOP)
        self.machine.ctl_remove_cache(PC, PC + PAGE)

    def execute(self, registers):
        self.sizes, self.transfers = [], []
        for number in range(1, 32):
            self.machine.reg_write(UC_RISCV_REG_X0 + number, registers[number])
        self.machine.emu_start(PC, WORD_MASK, count=1)
        after = [self.machine.reg_read(UC_RISCV_REG_X0 + number) for number in range(32)]
        changed = {number: value for number, value in enumerate(after) if value != registers[number]}
        for transfer in self.transfers:
            offset = transfer.address - DATA.start
            self.machine.mem_write(transfer.address, self.data[offset : offset + transfer.width])
        return Effect(self.sizes[0], changed, self.transfers, self.machine.reg_read(UC_RISCV_REG_PC))


def random_codes(size, count):
    """Returns known instructions of one size that depend only on registers and memory."""
    random = Random(size)
    codes = []
    while len(codes) < count:
        word = random.getrandbits(8 * size)
        if size == 4:
            word = word & ~0x7F | random.choice(PLAIN_OPCODES)
            if random.random() < 0.7:
                word = word & 0x01FFFFFF | random.choice([0, 1, 32]) << 25
        elif word & 3 == 3:
            continue
        code = word.to_bytes(size, "little")
        instruction = RV32.decode(code, PC)
        is_known = instruction.mnemonic != ".insn" and not instruction.has_hidden_state
        is_in_unicorn = instruction.mnemonic not in BIT_OPERATIONS
        if is_known and is_in_unicorn and address_register(instruction) != 0:
            codes.append(code)
    return codes


def address_register(instruction):
    """Returns the register that must point into mapped memory, if there is one."""
    if instruction.access:
        return instruction.access.base
    return instruction.reads[0] if instruction.mnemonic == "jalr" else None


def random_registers(instruction, random):
    registers = [0]
    for _ in range(31):
        registers.append(random.choice(CORNERS) if random.random() < 0.3 else random.getrandbits(32))
    if base := address_register(instruction):
        # Unicorn would show an access across two pages in pieces.
        registers[base] = random.randrange(DATA.start + PAGE, DATA.stop - PAGE, 4) - instruction.immediate % 4
    return registers


def check_access(instruction, registers, effect):
    """Returns the value that the instruction loads, if it is a load."""
    access = instruction.access
    if access is None:
        assert effect.transfers == []
        return None
    (transfer,) = effect.transfers
    assert transfer[:3] == (access.is_store, registers[access.base] + access.offset, access.width)
    if access.is_store:
        assert transfer.data == registers[access.stored].to_bytes(4, "little")[: access.width]
        return None
    return int.from_bytes(transfer.data, "little", signed=access.is_signed) & WORD_MASK


def check_flow(instruction, registers, effect):
    if instruction.flow is Flow.NONE:
        assert (effect.next_pc, instruction.target) == (instruction.next_pc, None)
    elif instruction.flow is Flow.BRANCH:
        assert effect.next_pc in (instruction.next_pc, instruction.target)
    elif instruction.target is None:
        assert effect.next_pc == (registers[instruction.reads[0]] + instruction.immediate) & ~1
    else:
        assert effect.next_pc == instruction.target


@pytest.mark.parametrize(("size", "mnemonics"), [(4, 37 + 8), (2, 17)], ids=["full", "compressed"])
def test_the_record_predicts_what_unicorn_does(size, mnemonics):
    reference, random = Reference(), Random(1)
    seen, taken_branches = set(), set()
    for code in random_codes(size, 1500):
        instruction = RV32.decode(code, PC)
        registers = random_registers(instruction, random)
        reference.load(code)
        effect = reference.execute(registers)
        assert effect.size == instruction.size, instruction.text

        check_flow(instruction, registers, effect)
        result = check_access(instruction, registers, effect)
        if result is None:
            result = RV32.result(instruction, [registers[number] for number in instruction.reads])
        changed = {number: result for number in instruction.writes if result != registers[number]}
        assert effect.changed == changed, instruction.text

        # No register matters but those that the record names.
        others = [0, *(random.getrandbits(32) for _ in range(31))]
        for number in (*instruction.reads, *instruction.writes):
            others[number] = registers[number]
        for number in set(instruction.writes) - set(instruction.reads):
            if number in changed:
                others[number] = result ^ (random.getrandbits(32) | 1)
        assert reference.execute(others) == effect, instruction.text

        seen.add(instruction.mnemonic)
        if instruction.flow is Flow.BRANCH and effect.next_pc == instruction.target:
            taken_branches.add(instruction.mnemonic)
    assert len(seen - {"nop"}) == mnemonics
    assert taken_branches == {mnemonic for mnemonic in seen if mnemonic.startswith("b")}


@pytest.mark.parametrize(
    ("encoding", "text", "flow", "steers_by_register", "has_hidden_state"),
    [
        ("00008067", "jalr x0, 0(x1)", Flow.RETURN, True, False),
        ("8082", "jalr x0, 0(x1)", Flow.RETURN, True, False),
        ("00028067", "jalr x0, 0(x5)", Flow.JUMP, True, False),
        ("000280e7", "jalr x1, 0(x5)", Flow.CALL, True, False),
        ("008000ef", "jal x1, 0x200008", Flow.CALL, False, False),
        ("0080006f", "jal x0, 0x200008", Flow.JUMP, False, False),
        ("00028463", "beq x5, x0, 0x200008", Flow.BRANCH, True, False),
        ("00100073", "ebreak", Flow.HALT, False, True),
        ("9002", "ebreak", Flow.HALT, False, True),
        ("00000073", "ecall", Flow.TRAP, False, True),
        ("30200073", "mret", Flow.RETURN, False, True),
        ("10500073", "wfi", Flow.WAIT, False, False),
        ("b00022f3", "csrrs x5, 0xb00, x0", Flow.NONE, False, True),
        ("207322b3", ".insn 0x207322b3", Flow.NONE, False, False),  # sh1add, of Zba
        ("00032007", ".insn 0x00032007", Flow.NONE, False, True),  # flw
        ("0000", ".insn 0x0000", Flow.NONE, False, True),
    ],
)
def test_kinds_of_flow(encoding, text, flow, steers_by_register, has_hidden_state):
    instruction = RV32.decode(bytes.fromhex(encoding)[::-1], PC)
    assert (instruction.text, instruction.flow) == (text, flow)
    assert instruction.steers_by_register == steers_by_register
    assert instruction.has_hidden_state == has_hidden_state


def test_an_unknown_operand_leaves_only_a_calls_result_known():
    add, call = (RV32.decode(word.to_bytes(4, "little"), PC) for word in (0x007302B3, 0x000280E7))
    assert (add.text, RV32.result(add, [1, 2]), RV32.result(add, [1, None])) == ("add x5, x6, x7", 3, None)
    assert RV32.result(call, [None]) == PC + 4


def test_the_instructions_that_the_bench_makes_up():
    assert [RV32.decode(code, PC).text for code in (NOP, EBREAK, SHORT_EBREAK)] == ["nop", "ebreak", "ebreak"]
    reference = Reference()
    for distance in (-JUMP_REACH, -2, 4, 0x800, 0x5A5A4, JUMP_REACH - 2):
        reference.load(jump(distance))
        assert reference.execute([0] * 32) == Effect(4, {}, [], PC + distance)

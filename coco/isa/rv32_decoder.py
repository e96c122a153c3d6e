"""Decodes RV32IMC, Zbb, Zbkb and the masking extension. A compressed instruction reads as its expansion."""

from __future__ import annotations

from coco.isa import extension
from coco.isa.instruction import Flow, Instruction
from coco.isa.registers import RA, SP
from coco.isa.rv32_formats import Formats

# The major opcodes, in bits 6:0.
_LOAD = 0x03
_MISC_MEM = 0x0F
_OP_IMM = 0x13
_AUIPC = 0x17
_STORE = 0x23
_OP = 0x33
_LUI = 0x37
_BRANCH = 0x63
_JALR = 0x67
_JAL = 0x6F
_SYSTEM = 0x73

# The mnemonics, by funct3 or by funct7 and funct3.
_IMMEDIATES = {0: "addi", 2: "slti", 3: "sltiu", 4: "xori", 6: "ori", 7: "andi"}
_SHIFTS = {0: {1: "slli", 5: "srli"}, 32: {5: "srai"}, 48: {5: "rori"}}
_OPERATIONS = {
    0: dict(enumerate(("add", "sll", "slt", "sltu", "xor", "srl", "or", "and"))),
    1: dict(enumerate(("mul", "mulh", "mulhsu", "mulhu", "div", "divu", "rem", "remu"))),
    4: {4: "pack", 7: "packh"},
    5: {4: "min", 5: "minu", 6: "max", 7: "maxu"},
    32: {0: "sub", 4: "xnor", 5: "sra", 6: "orn", 7: "andn"},
    48: {1: "rol", 5: "ror"},
}
# These have one source, and go by their opcode, their funct3 and their upper twelve bits.
_UNARY = {
    (_OP_IMM, 1): {0x600: "clz", 0x601: "ctz", 0x602: "cpop", 0x604: "sext.b", 0x605: "sext.h", 0x08F: "zip"},
    (_OP_IMM, 5): {0x287: "orc.b", 0x698: "rev8", 0x687: "brev8", 0x08F: "unzip"},
    (_OP, 4): {0x080: "zext.h"},
}
_LOADS = {0: "lb", 1: "lh", 2: "lw", 4: "lbu", 5: "lhu"}
_STORES = {0: "sb", 1: "sh", 2: "sw"}
_BRANCHES = {0: "beq", 1: "bne", 4: "blt", 5: "bge", 6: "bltu", 7: "bgeu"}
_CSR_REGISTERS = {1: "csrrw", 2: "csrrs", 3: "csrrc"}
_CSR_IMMEDIATES = {5: "csrrwi", 6: "csrrsi", 7: "csrrci"}
_FENCES = {0: "fence", 1: "fence.i"}
_COMPRESSED_OPERATIONS = ("sub", "xor", "or", "and")


class _Immediate:
    """An immediate lies scattered over its instruction.

    `pieces` are written as in the specification's tables. Each key is a bit of the instruction, and its value
    lists the bits of the immediate that lie there, from that bit downwards.
    """

    def __init__(self, pieces: dict[int, str], is_signed: bool = False) -> None:
        self._is_signed = is_signed
        self._width = 0
        self._moves: list[tuple[int, int]] = []  # how far to shift the word, and which bits to keep of that
        for position, layout in pieces.items():
            for piece in layout.split():
                bounds = [int(bound) for bound in piece.split(":")]
                high, low = bounds[0], bounds[-1]
                self._moves.append((position - high, (2 << high) - (1 << low)))
                self._width = max(self._width, high + 1)
                position -= high - low + 1

    def of(self, word: int) -> int:
        """Returns the value that the immediate has in an instruction."""
        value = 0
        for distance, mask in self._moves:
            moved = word >> distance if distance >= 0 else word << -distance
            value |= moved & mask
        if self._is_signed and value >> (self._width - 1):
            value -= 1 << self._width
        return value


_I_TYPE = _Immediate({31: "11:0"}, is_signed=True)
_S_TYPE = _Immediate({31: "11:5", 11: "4:0"}, is_signed=True)
_B_TYPE = _Immediate({31: "12 10:5", 11: "4:1 11"}, is_signed=True)
_J_TYPE = _Immediate({31: "20 10:1 11 19:12"}, is_signed=True)
_C_CONSTANT = _Immediate({12: "5", 6: "4:0"}, is_signed=True)
_C_ADDI4SPN = _Immediate({12: "5:4 9:6 2 3"})
_C_ADDI16SP = _Immediate({12: "9", 6: "4 6 8:7 5"}, is_signed=True)
_C_ACCESS = _Immediate({12: "5:3", 6: "2 6"})
_C_LWSP = _Immediate({12: "5", 6: "4:2 7:6"})
_C_SWSP = _Immediate({12: "5:2 7:6"})
_C_JUMP = _Immediate({12: "11 4 9:8 10 6 7 3:1 5"}, is_signed=True)
_C_BRANCH = _Immediate({12: "8 4:3", 6: "7:6 2:1 5"}, is_signed=True)


def decode(code: bytes, pc: int) -> Instruction:
    """Returns the instruction at the start of `code`, whose address is `pc`."""
    size = 4 if code[0] & 3 == 3 else 2
    word = int.from_bytes(code[:size], "little")
    formats = Formats(pc, size)
    instruction = _without_operands(word, formats)
    if instruction is None:
        instruction = _full(word, formats) if size == 4 else _compressed(word, formats)
    return instruction or formats.unknown(word, has_hidden_state=not _is_in_plain_group(word, size))


def _is_in_plain_group(word: int, size: int) -> bool:
    """Says whether an unknown encoding lies among arithmetic or fences, as those of Zba and Zbs do."""
    if size == 2:
        return word & 3 == 1
    return word & 0x7F in (_OP, _OP_IMM, _MISC_MEM)


def _without_operands(word: int, formats: Formats) -> Instruction | None:
    match word:
        case 0x00000013 | 0x0001:
            return formats.bare("nop")
        case 0x10500073:
            return formats.bare("wfi", Flow.WAIT)
        case 0x00100073 | 0x9002:
            return formats.bare("ebreak", Flow.HALT, has_hidden_state=True)
        case 0x00000073:
            return formats.bare("ecall", Flow.TRAP, has_hidden_state=True)
        case 0x30200073:
            return formats.trap_return()
    return None


def _full(word: int, formats: Formats) -> Instruction | None:
    """Decodes a 32-bit instruction, if it is a known one."""
    opcode, funct3, funct7 = word & 0x7F, word >> 12 & 7, word >> 25
    rd, rs1, rs2 = word >> 7 & 31, word >> 15 & 31, word >> 20 & 31
    if word >> 20 in _UNARY.get((opcode, funct3), ()):
        return formats.unary(_UNARY[opcode, funct3][word >> 20], rd, rs1)
    if opcode == _OP and funct3 in _OPERATIONS.get(funct7, ()):
        return formats.register(_OPERATIONS[funct7][funct3], rd, rs1, rs2)
    if opcode == _OP_IMM and funct3 in _IMMEDIATES:
        return formats.immediate(_IMMEDIATES[funct3], rd, rs1, _I_TYPE.of(word))
    if opcode == _OP_IMM and funct3 in _SHIFTS.get(funct7, ()):
        return formats.immediate(_SHIFTS[funct7][funct3], rd, rs1, value=rs2)
    if opcode == _LOAD and funct3 in _LOADS:
        return formats.load(_LOADS[funct3], rd, rs1, _I_TYPE.of(word))
    if opcode == _STORE and funct3 in _STORES:
        return formats.store(_STORES[funct3], rs2, rs1, _S_TYPE.of(word))
    if opcode == _BRANCH and funct3 in _BRANCHES:
        return formats.branch(_BRANCHES[funct3], rs1, rs2, _B_TYPE.of(word))
    if opcode == _LUI:
        return formats.upper("lui", rd, word >> 12)
    if opcode == _AUIPC:
        return formats.upper("auipc", rd, word >> 12)
    if opcode == _JAL:
        return formats.jal(rd, _J_TYPE.of(word))
    if opcode == _JALR and funct3 == 0:
        return formats.jalr(rd, rs1, _I_TYPE.of(word))
    if opcode == _MISC_MEM and funct3 in _FENCES:
        return formats.bare(_FENCES[funct3])
    if opcode == _SYSTEM and funct3 in _CSR_REGISTERS:
        return formats.csr(_CSR_REGISTERS[funct3], rd, word >> 20, rs1)
    if opcode == _SYSTEM and funct3 in _CSR_IMMEDIATES:
        return formats.csr_immediate(_CSR_IMMEDIATES[funct3], rd, word >> 20, value=rs1)
    if opcode == extension.OPCODE and (decoded := extension.decode(word)):
        return formats.masking(*decoded)
    return None


def _compressed(word: int, formats: Formats) -> Instruction | None:
    """Decodes a 16-bit instruction, if it is a known one."""
    quadrant, funct3, bit_12 = word & 3, word >> 13, word >> 12 & 1
    rd, rs2 = word >> 7 & 31, word >> 2 & 31
    short_rs1, short_rs2 = 8 + (rd & 7), 8 + (rs2 & 7)  # The three-bit fields name x8 to x15.
    constant = _C_CONSTANT.of(word)
    match quadrant, funct3:
        case 0, 0 if _C_ADDI4SPN.of(word) != 0:  # c.addi4spn
            return formats.immediate("addi", short_rs2, SP, _C_ADDI4SPN.of(word))
        case 0, 2:  # c.lw
            return formats.load("lw", short_rs2, short_rs1, _C_ACCESS.of(word))
        case 0, 6:  # c.sw
            return formats.store("sw", short_rs2, short_rs1, _C_ACCESS.of(word))
        case 1, 0:  # c.addi
            return formats.immediate("addi", rd, rd, constant)
        case 1, 1:  # c.jal
            return formats.jal(RA, _C_JUMP.of(word))
        case 1, 2:  # c.li
            return formats.immediate("addi", rd, 0, constant)
        case 1, 3 if constant != 0 and rd == SP:  # c.addi16sp
            return formats.immediate("addi", SP, SP, _C_ADDI16SP.of(word))
        case 1, 3 if constant != 0:  # c.lui
            return formats.upper("lui", rd, constant & 0xFFFFF)
        case 1, 4:
            return _compressed_arithmetic(word, formats, short_rs1, short_rs2)
        case 1, 5:  # c.j
            return formats.jal(0, _C_JUMP.of(word))
        case 1, 6:  # c.beqz
            return formats.branch("beq", short_rs1, 0, _C_BRANCH.of(word))
        case 1, 7:  # c.bnez
            return formats.branch("bne", short_rs1, 0, _C_BRANCH.of(word))
        case 2, 0 if not bit_12:  # c.slli
            return formats.immediate("slli", rd, rd, constant)
        case 2, 2 if rd != 0:  # c.lwsp
            return formats.load("lw", rd, SP, _C_LWSP.of(word))
        case 2, 4 if rs2 != 0:  # c.add and c.mv
            return formats.register("add", rd, rd if bit_12 else 0, rs2)
        case 2, 4 if rd != 0:  # c.jalr and c.jr
            return formats.jalr(RA if bit_12 else 0, base=rd, offset=0)
        case 2, 6:  # c.swsp
            return formats.store("sw", rs2, SP, _C_SWSP.of(word))
    return None


def _compressed_arithmetic(word: int, formats: Formats, rd: int, rs2: int) -> Instruction | None:
    funct2, constant = word >> 10 & 3, _C_CONSTANT.of(word)
    if funct2 == 2:
        return formats.immediate("andi", rd, rd, constant)
    if word >> 12 & 1:  # These belong to RV64.
        return None
    if funct2 == 3:
        return formats.register(_COMPRESSED_OPERATIONS[word >> 5 & 3], rd, rd, rs2)
    return formats.immediate("srli" if funct2 == 0 else "srai", rd, rd, constant)

"""Disassembly of RV32IMC, with numbered registers. A compressed instruction reads as what it expands to."""

from __future__ import annotations

from coco.isa import extension

_IMMEDIATE = {0: "addi", 2: "slti", 3: "sltiu", 4: "xori", 6: "ori", 7: "andi"}
_SHIFT = {(0, 1): "slli", (0, 5): "srli", (32, 5): "srai"}
_REGISTER = {
    0: dict(enumerate(("add", "sll", "slt", "sltu", "xor", "srl", "or", "and"))),
    1: dict(enumerate(("mul", "mulh", "mulhsu", "mulhu", "div", "divu", "rem", "remu"))),
    32: {0: "sub", 5: "sra"},
}
_LOAD = {0: "lb", 1: "lh", 2: "lw", 4: "lbu", 5: "lhu"}
_STORE = {0: "sb", 1: "sh", 2: "sw"}
_BRANCH = {0: "beq", 1: "bne", 4: "blt", 5: "bge", 6: "bltu", 7: "bgeu"}
_CSR = {1: "csrrw", 2: "csrrs", 3: "csrrc", 5: "csrrwi", 6: "csrrsi", 7: "csrrci"}
_FENCE = {0: "fence", 1: "fence.i"}
_WHOLE = {
    0x00000013: "nop",
    0x00000073: "ecall",
    0x00100073: "ebreak",
    0x10500073: "wfi",
    0x30200073: "mret",
    0x0001: "nop",
    0x9002: "ebreak",
}


def instruction_size(code: bytes) -> int:
    return 4 if code[0] & 3 == 3 else 2


def disassemble(code: bytes, pc: int) -> str:
    """The instruction at the start of `code`. An unknown one reads as the `.insn` that assembles to it."""
    size = instruction_size(code)
    word = int.from_bytes(code[:size], "little")
    try:
        text = _WHOLE.get(word) or (_full(word, pc) if size == 4 else _compressed(word, pc))
    except KeyError:
        text = None
    return text or f".insn {word:#0{2 * size + 2}x}"


def _field(word: int, top: int, layout: str, signed: bool = False) -> int:
    """Gather an immediate. `layout` lists which of its bits the word holds, from bit `top` downwards.

    A dash skips one bit of the word.
    """
    value = width = 0
    for part in layout.split():
        if part == "-":
            top -= 1
            continue
        high, low = int(part.partition(":")[0]), int(part.rpartition(":")[2])
        top -= high - low + 1
        value |= (word >> top + 1 & (1 << high - low + 1) - 1) << low
        width = max(width, high + 1)
    return value - (value >> width - 1 << width) if signed else value


def _target(pc: int, offset: int) -> str:
    return hex((pc + offset) % (1 << 32))


def _full(word: int, pc: int) -> str | None:
    rd, rs1, rs2 = (f"x{word >> shift & 31}" for shift in (7, 15, 20))
    funct3, funct7 = word >> 12 & 7, word >> 25
    immediate = _field(word, 31, "11:0", signed=True)
    operands = "- " * 13  # rs2, rs1 and funct3
    match word & 0x7F:
        case 0x33:
            return f"{_REGISTER[funct7][funct3]} {rd}, {rs1}, {rs2}"
        case 0x13 if funct3 in _IMMEDIATE:
            return f"{_IMMEDIATE[funct3]} {rd}, {rs1}, {immediate}"
        case 0x13:
            return f"{_SHIFT[funct7, funct3]} {rd}, {rs1}, {immediate & 31}"
        case 0x03:
            return f"{_LOAD[funct3]} {rd}, {immediate}({rs1})"
        case 0x23:
            return f"{_STORE[funct3]} {rs2}, {_field(word, 31, f'11:5 {operands} 4:0', signed=True)}({rs1})"
        case 0x63:
            offset = _field(word, 31, f"12 10:5 {operands} 4:1 11", signed=True)
            return f"{_BRANCH[funct3]} {rs1}, {rs2}, {_target(pc, offset)}"
        case 0x37:
            return f"lui {rd}, {word >> 12:#x}"
        case 0x17:
            return f"auipc {rd}, {word >> 12:#x}"
        case 0x6F:
            return f"jal {rd}, {_target(pc, _field(word, 31, '20 10:1 11 19:12', signed=True))}"
        case 0x67 if funct3 == 0:
            return f"jalr {rd}, {immediate}({rs1})"
        case 0x0F:
            return _FENCE[funct3]
        case 0x73:
            return f"{_CSR[funct3]} {rd}, {word >> 20:#x}, {rs1 if funct3 < 4 else word >> 15 & 31}"
        case extension.OPCODE if decoded := extension.decode(word):
            name, fields = decoded
            written = (str(n) if kind is extension.Operand.SHIFT else f"x{n}" for kind, n in fields)
            return f"{name} {', '.join(written)}"
    return None


def _compressed(word: int, pc: int) -> str | None:
    rd, rs2 = f"x{word >> 7 & 31}", f"x{word >> 2 & 31}"
    upper, lower = f"x{8 + (word >> 7 & 7)}", f"x{8 + (word >> 2 & 7)}"  # the three-bit register fields
    immediate = _field(word, 12, "5 - - - - - 4:0", signed=True)
    funct3 = word >> 13
    match word & 3, funct3:
        case 0, 0 if offset := _field(word, 12, "5:4 9:6 2 3"):
            return f"addi {lower}, x2, {offset}"
        case 0, 2 | 6:
            return f"{'lw' if funct3 == 2 else 'sw'} {lower}, {_field(word, 12, '5:3 - - - 2 6')}({upper})"
        case 1, 0:
            return f"addi {rd}, {rd}, {immediate}"
        case 1, 1 | 5:
            offset = _field(word, 12, "11 4 9:8 10 6 7 3:1 5", signed=True)
            return f"jal {'x1' if funct3 == 1 else 'x0'}, {_target(pc, offset)}"
        case 1, 2:
            return f"addi {rd}, x0, {immediate}"
        case 1, 3 if immediate and rd == "x2":
            return f"addi x2, x2, {_field(word, 12, '9 - - - - - 4 6 8:7 5', signed=True)}"
        case 1, 3 if immediate:
            return f"lui {rd}, {immediate & 0xFFFFF:#x}"
        case 1, 4:
            return _compressed_arithmetic(word, upper, lower, immediate)
        case 1, 6 | 7:
            offset = _field(word, 12, "8 4:3 - - - 7:6 2:1 5", signed=True)
            return f"{_BRANCH[funct3 - 6]} {upper}, x0, {_target(pc, offset)}"
        case 2, 0 if immediate >= 0:
            return f"slli {rd}, {rd}, {immediate}"
        case 2, 2 if rd != "x0":
            return f"lw {rd}, {_field(word, 12, '5 - - - - - 4:2 7:6')}(x2)"
        case 2, 4 if rs2 != "x0":
            return f"add {rd}, {rd if word >> 12 & 1 else 'x0'}, {rs2}"
        case 2, 4 if rd != "x0":
            return f"jalr x{word >> 12 & 1}, 0({rd})"
        case 2, 6:
            return f"sw {rs2}, {_field(word, 12, '5:2 7:6')}(x2)"
    return None


def _compressed_arithmetic(word: int, rd: str, rs2: str, immediate: int) -> str | None:
    group = word >> 10 & 3
    if group == 2:
        return f"andi {rd}, {rd}, {immediate}"
    if immediate < 0:  # bit 12 belongs to RV64
        return None
    if group == 3:
        return f"{('sub', 'xor', 'or', 'and')[word >> 5 & 3]} {rd}, {rd}, {rs2}"
    return f"{('srli', 'srai')[group]} {rd}, {rd}, {immediate}"

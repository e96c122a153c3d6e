"""Random RV32IMC programs, drawn from a seed."""

from random import Random

BUFFER_BYTES = 512
BASE = "x8"  # points at the buffer, and is one of the registers that compressed loads can name
FEW_REGISTERS = range(9, 14)
ALL_BUT_BASE = [number for number in range(32) if f"x{number}" != BASE]
ARITHMETIC = ["add", "sub", "and", "or", "xor", "sll", "srl", "sra", "slt", "sltu"]
MULTIPLY = ["mul", "mulh", "mulhu", "mulhsu", "div", "divu", "rem", "remu"]
CORNERS = [0, 1, 2, 31, 32, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF, 0xFFFF, 0x8000]


def random_instructions(random):
    """Returns one instruction, or a few that belong together. A label `1:` follows them shortly."""
    # Few registers most of the time, so that neighbouring instructions depend on each other.
    pool = FEW_REGISTERS if random.random() < 0.6 else ALL_BUT_BASE
    rd, rs1, rs2 = (f"x{random.choice(pool)}" for _ in range(3))
    if random.random() < 0.3:
        rs1 = rd
    offset = random.choice(
        [random.randrange(BUFFER_BYTES - 3), random.randrange(12), random.randrange(252, 258)]
    )
    choices = [
        (5, f"{random.choice(ARITHMETIC)} {rd}, {rs1}, {rs2}"),
        (2, f"{random.choice(MULTIPLY)} {rd}, {rs1}, {rs2}"),
        (2, f"{random.choice(['addi', 'andi', 'ori', 'xori'])} {rd}, {rs1}, {random.randrange(-40, 40)}"),
        (1, f"{random.choice(['addi', 'slti', 'sltiu'])} {rd}, {rs1}, {random.randrange(-2048, 2048)}"),
        (1, f"{random.choice(['slli', 'srli', 'srai'])} {rd}, {rs1}, {random.randrange(32)}"),
        (1, f"{random.choice(['lui', 'auipc'])} {rd}, {random.getrandbits(20)}"),
        (2, f"li {rd}, {random.choice([random.getrandbits(32), random.choice(CORNERS)])}"),
        (3, f"{random.choice(['lw', 'lh', 'lhu', 'lb', 'lbu'])} {rd}, {offset}({BASE})"),
        (3, f"{random.choice(['sw', 'sh', 'sb'])} {rs2}, {offset}({BASE})"),
        (1, f"{random.choice(['lw', 'sw'])} {rd}, {offset & ~3}({BASE})"),
        (2, f"{random.choice(['beq', 'bne', 'blt', 'bge', 'bltu', 'bgeu'])} {rs1}, {rs2}, 1f"),
        (1, random.choice([f"beqz {rs1}, 1f", f"jal {rd}, 1f", f"la x9, 1f; jalr {rd}, 0(x9)", "fence"])),
    ]
    weights, texts = zip(*choices, strict=True)
    return random.choices(texts, weights)[0]


def random_program(seed, compressed):
    """Returns a program whose random body runs three times. Its counter is the word behind the buffer."""
    random = Random(seed)
    lines = [".option rvc"] if compressed else []
    lines += [f"li x{number}, {random.getrandbits(32)}" for number in range(1, 32)]
    lines += [f"la {BASE}, buffer", "again:"]
    for _ in range(60):
        lines += [random_instructions(random) for _ in range(random.randint(1, 5))]
        lines.append("1:")
    lines += [f"lw x1, {BUFFER_BYTES}({BASE})", "addi x1, x1, -1", f"sw x1, {BUFFER_BYTES}({BASE})"]
    lines += ["bnez x1, again", "end: ebreak", ".data", ".balign 256", "buffer:"]
    lines += [f".word {random.getrandbits(32)}" for _ in range(BUFFER_BYTES // 4)]
    return "\n".join([*lines, ".word 3"])

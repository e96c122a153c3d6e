"""The disassembler, against clang's assembler: its text must assemble back to the same instruction."""

import random
import re

from coco.isa.rv32 import RV32
from coco.isa.rv32_bit_manipulation import BIT_OPERATIONS
from coco.program.loading.load import load_program
from coco.program.model import BuildOptions

PC = 0x200000
OPCODES = (0x03, 0x13, 0x17, 0x23, 0x33, 0x37, 0x63, 0x67, 0x6F, 0x73)


def disassemble(code):
    return RV32.decode(code, PC).text


def assemble(texts, march, folder):
    relative = [
        re.sub(r"0x\w+$", lambda target: str(int(target[0], 0) - PC), text)
        if text.startswith(("b", "jal "))
        else text
        for text in texts
    ]
    (folder / "p.s").write_text("_start:\n" + "\n".join(relative))
    return load_program([folder / "p.s"], BuildOptions(cflags=[f"-march={march}"])).sections[0].data


def test_full_instructions(tmp_path):
    rng = random.Random(0)
    words = [rng.getrandbits(25) << 7 | rng.choice(OPCODES) for _ in range(3000)]
    words += [word & 0x01FFFFFF | rng.choice([0, 1, 32]) << 25 for word in words]
    codes = [word.to_bytes(4, "little") for word in words]
    texts = [disassemble(code) for code in codes]
    assert assemble(texts, "rv32im_zbb_zbkb", tmp_path) == b"".join(codes)
    # RV32I without fence, ecall and ebreak; M; the CSR instructions; and .insn
    assert len({text.split()[0] for text in texts} - BIT_OPERATIONS.keys()) == 37 + 8 + 6 + 1


def test_compressed_instructions(tmp_path):
    # The assembler does not compress hints, and has two encodings for adding 16 to sp.
    ambiguous = re.compile(r"(?!b|jal|sw)\w+ x0,|addi (x\d+), \1, 0$|s[rl].i .*, 0$|addi x2, x2, -?(16|32)$")
    codes, texts = [], []
    for word in range(1 << 16):
        if word & 3 == 3:
            continue
        code = word.to_bytes(2, "little")
        text = disassemble(code)
        if not ambiguous.match(text) and not text.startswith(".insn"):
            codes.append(code)
            texts.append(text)
    assert assemble(texts, "rv32imc", tmp_path) == b"".join(codes)
    assert len(texts) > 28_000

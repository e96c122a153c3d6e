"""Zbb and Zbkb: the text against clang's assembler, and the results against worked examples."""

from coco.isa.rv32 import RV32
from coco.isa.rv32_bit_manipulation import BIT_OPERATIONS
from coco.program.loading.load import load_program
from coco.program.model import BuildOptions

VALUES = {6: 0x8001_00F0, 7: 0x0000_FF24}
RESULTS = {
    "andn x5, x6, x7": 0x8001_00D0,
    "orn x5, x6, x7": 0xFFFF_00FB,
    "xnor x5, x6, x7": 0x7FFE_002B,
    "rol x5, x6, x7": 0x0010_0F08,
    "ror x5, x6, x7": 0x0800_100F,
    "rori x5, x6, 8": 0xF080_0100,
    "min x5, x6, x7": 0x8001_00F0,
    "minu x5, x6, x7": 0x0000_FF24,
    "max x5, x6, x7": 0x0000_FF24,
    "maxu x5, x6, x7": 0x8001_00F0,
    "pack x5, x6, x7": 0xFF24_00F0,
    "packh x5, x6, x7": 0x0000_24F0,
    "clz x5, x7": 16,
    "ctz x5, x6": 4,
    "cpop x5, x6": 6,
    "sext.b x5, x6": 0xFFFF_FFF0,
    "sext.h x5, x7": 0xFFFF_FF24,
    "zext.h x5, x6": 0x0000_00F0,
    "orc.b x5, x6": 0xFFFF_00FF,
    "rev8 x5, x6": 0xF000_0180,
    "brev8 x5, x6": 0x0180_000F,
    "zip x5, x6": 0x8000_5502,
    "unzip x5, x6": 0x800C_010C,
}


def test_each_instruction_reads_as_it_was_written_and_gives_its_result(tmp_path):
    (tmp_path / "p.s").write_text("_start:\n" + "\n".join(RESULTS))
    program = load_program([tmp_path / "p.s"], BuildOptions(cflags=["-march=rv32im_zbb_zbkb"]))
    found = {}
    for index in range(len(RESULTS)):
        instruction = program.instruction_at(program.entry + 4 * index)
        assert instruction.writes == (5,)
        found[instruction.text] = RV32.result(instruction, [VALUES[number] for number in instruction.reads])
    assert found == RESULTS
    assert {text.split()[0] for text in found} == BIT_OPERATIONS.keys()

"""The bounds of a result hold each result. test_rv32_fields.py compares those results with Unicorn's."""

from random import Random

import pytest

from coco.isa.instruction import ANY_WORD
from coco.isa.rv32 import RV32

REGISTER_FORM, IMMEDIATE_FORM = 0x33, 0x13


def decoded(opcode, funct3, top):
    """Returns an instruction on x6, and on x7 or a constant. `top` has the highest twelve bits."""
    return RV32.decode((top << 20 | 6 << 15 | funct3 << 12 | 5 << 7 | opcode).to_bytes(4, "little"), 0)


def random_instruction(random):
    funct3 = random.randrange(8)
    if random.random() < 0.5:
        funct7 = random.choice([0, 1, 32] if funct3 in (0, 5) else [0, 1])
        return decoded(REGISTER_FORM, funct3, funct7 << 5 | 7)
    shift_kinds = {1: [0], 5: [0, 32]}
    if funct3 in shift_kinds:
        return decoded(IMMEDIATE_FORM, funct3, random.choice(shift_kinds[funct3]) << 5 | random.randrange(32))
    return decoded(IMMEDIATE_FORM, funct3, random.getrandbits(12))


def random_range(random):
    near = random.choice([0, 0, 1 << 31, 1 << 32, random.getrandbits(32)])
    ends = [near + random.choice([-1, 1]) * random.getrandbits(random.choice([0, 2, 5, 9, 31])) for _ in "ab"]
    least, most = sorted(min(max(end, 0), ANY_WORD[-1]) for end in ends)
    return range(least, most + 1)


def test_each_result_lies_within_its_bounds():
    random = Random(0)
    for _ in range(20_000):
        instruction = random_instruction(random)
        ranges = [random_range(random) for _ in instruction.reads]
        bounds = RV32.bounds(instruction, ranges)
        for _ in range(4):
            values = [random.choice([each[0], each[-1], random.choice(each)]) for each in ranges]
            assert RV32.result(instruction, values) in bounds, (instruction.text, ranges)


@pytest.mark.parametrize(
    ("instruction", "operands", "bounds"),
    [
        (decoded(IMMEDIATE_FORM, 7, 15), [ANY_WORD], range(16)),
        (decoded(IMMEDIATE_FORM, 5, 24), [ANY_WORD], range(256)),
        (decoded(IMMEDIATE_FORM, 0, 0xFFC), [range(100, 356)], range(96, 352)),
        (decoded(REGISTER_FORM, 6, 7), [range(256), range(0x1000, 0x1001)], range(0x1000, 0x1100)),
    ],
    ids=lambda value: getattr(value, "text", ""),
)
def test_the_index_of_a_table_is_bounded_tightly(instruction, operands, bounds):
    assert RV32.bounds(instruction, operands) == bounds

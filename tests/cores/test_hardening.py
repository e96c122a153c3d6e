"""What each measure of ibex_secured is for, and the rules for code in docs/reference/cores.md."""

import itertools

import pytest

from coco.cpu import load_core

from helpers.long_cases import long_but_for
from helpers.running import ALU_USES
from helpers.shipped import units

TWO_REGISTERS = "# coco: secret s = x5 ^ x6\n# coco: random x8, x9\n"
ONE_REGISTER = "# coco: secret s = x5[0:0] ^ x5[1:1]\n# coco: random x8\n"
IN_MEMORY = """\
# coco: secret s = one[8] ^ two[8]
.data; .balign 4; one: .space 8; two: .space 8; .text
la a0, one; la a1, two
"""

# For each parameter: a program that needs it, and the unit that leaks without it.
MEASURES = {
    "gate_reads": (TWO_REGISTERS + "xor x20, x7, x8", "register file"),
    "gate_writes": (TWO_REGISTERS + "xor x7, x5, x8", "register file"),
    "gate_adder": (ONE_REGISTER + "xor x20, x5, x8", "adder"),
    "gate_shifter": (ONE_REGISTER + "xor x20, x5, x8", "shifter"),
    "gate_multdiv": (ONE_REGISTER + "xor x20, x5, x8", "multiplier and divider"),
    "gate_csr": (TWO_REGISTERS + "csrw mscratch, x5; nop; xor x20, x6, x8", "CSR file"),
    "clear_lsu": (IN_MEMORY + "lw x20, 1(a0); nop; nop; lw x21, 1(a1)", "load-store unit"),
    "onehot_memory": (IN_MEMORY + "lw x20, 0(a0); nop; lw x21, 0(a1)", "data memory"),
}
FIRST_MEASURES = ["gate_reads", "onehot_memory"]
"""Without these, a leak where a value is read would hide those in the units behind it."""
LATER_MEASURES = [measure for measure in MEASURES if measure not in FIRST_MEASURES]

# One use of a share by each part of the data path. a0 points to scratch memory.
USES = [
    *ALU_USES,
    "sw {share}, {offset}(a0)",
    "sb {share}, {offset}(a0)",
    "sw {share}, {offset}+1(a0)",
    "sw {share}, {offset}(a0); lw {result}, {offset}(a0)",
    "sw {share}, {offset}+2(a0); lw {result}, {offset}+2(a0)",
]


@pytest.fixture
def verify(verify_source):
    def verify_between_nops(body, **params):
        return verify_source(f"\nnop\n{body}\nnop\nebreak", "ibex_secured", params=params)

    return verify_between_nops


def test_every_measure_has_a_case():
    assert set(MEASURES) == set(load_core("ibex_secured").params)


@pytest.mark.parametrize("measure", LATER_MEASURES)
def test_a_program_that_the_measures_make_secure_leaks_without_them(verify, measure):
    """One build serves all of these cases."""
    body, unit = MEASURES[measure]
    assert verify(body).verdict == "secure"
    report = verify(body, **dict.fromkeys(LATER_MEASURES, 0))
    assert report.verdict == "leak"
    assert unit in units(report)


@pytest.mark.parametrize("measure", long_but_for(FIRST_MEASURES, MEASURES))
def test_a_measure_is_what_makes_its_program_secure(verify, measure, shrink_memory):
    body, unit = MEASURES[measure]
    assert verify(body).verdict == "secure"
    if measure != "gate_reads":  # The tests of `coco cores --rules` need that core at its usual size.
        shrink_memory()
    report = verify(body, **{measure: 0})
    assert report.verdict == "leak"
    assert unit in units(report)


def test_one_nop_separates_any_two_instructions(verify):
    lines = ["# coco: secret s = x5[0:0] ^ x6[0:0]", ".data; .balign 4; scratch: .space 16; .text"]
    lines += ["la a0, scratch; li a1, 1"]
    for first, second in itertools.product(USES, repeat=2):
        lines += [first.format(share="x5", result="x20", offset=0), "nop"]
        lines += [second.format(share="x6", result="x21", offset=8), "nop"]
    assert verify("\n".join(lines)).verdict == "secure"


def test_neighbours_are_seen_together(verify):
    assert verify(TWO_REGISTERS + "xor x20, x5, x8; xor x21, x6, x9").verdict == "leak"


@pytest.mark.parametrize(
    ("instruction", "verdict"),
    [
        ("xor x20, x5, x8", "secure"),
        ("and x20, x8, x5", "secure"),
        ("ori x20, x5, 64", "secure"),
        ("mv x20, x5", "secure"),
        ("sw x5, 0(a0); lw x20, 0(a0); xor x21, x20, x8; sw x21, 4(a0)", "secure"),
        ("addi x20, x5, 1", "leak"),
    ],
)
def test_bitwise_work_keeps_lanes_apart_beside_any_neighbour(verify, instruction, verdict):
    lines = ["# coco: secret s = x5[0:0] ^ x5[8:8]", "# coco: random x8"]
    lines += [".data; .balign 4; scratch: .space 12; .text", "la a0, scratch"]
    for neighbour in ("addi a1, a1, 1", "sll a2, a1, a1", "mul a2, a1, a1", "lw a2, 8(a0)", "bnez x0, ."):
        lines += [neighbour, instruction, neighbour]
    assert verify("\n".join(lines)).verdict == verdict


def test_a_byte_access_leaves_the_other_bytes_of_its_word_alone(verify):
    body = """\
# coco: secret s = word+1[1] ^ word+2[1]
.data; .balign 4; word: .space 4; .text
la a0, word; lb x20, 1(a0); nop; lbu x21, 2(a0); nop; sb x20, 0(a0); nop; sb x21, 3(a0)
"""
    assert verify(body).verdict == "secure"


@pytest.mark.parametrize(("load", "index_mask"), [("lbu", 0xFF), ("lhu", 0xFE), ("lw", 0xFC)])
def test_a_share_may_index_an_aligned_table(verify, load, index_mask):
    body = f"""\
.data; .balign 256; table: .fill 64, 4, 0x8badf00d; .text
la a0, table; andi x20, x5, {index_mask}; add x20, a0, x20; {load} x21, 0(x20); nop; xor x22, x6, x8
"""
    assert verify(TWO_REGISTERS + body).verdict == "secure"

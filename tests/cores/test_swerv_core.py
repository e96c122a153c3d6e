"""The timing of swerv_secured, what each of its measures is for, and the rules in docs/reference/swerv.md."""

import itertools

import numpy as np
import pytest

from coco.cpu import load_core
from coco.simulation.program_run import ExecutionError

from helpers.running import ALU_USES
from helpers.shipped import units

CORE = load_core("swerv_secured")
APART = "nop; " * 13
SCRATCH = ".data; .balign 8; scratch: .space 32; .text; la a0, scratch; li a1, 1; " + APART


@pytest.fixture
def run(execute_source):
    def run_with_scratch_memory(body):
        return execute_source(f"{SCRATCH}\n{body}\nebreak", CORE.name)

    return run_with_scratch_memory


@pytest.fixture
def verify(verify_source):
    def verify_body(body, **params):
        return verify_source(f"\n{body}\nebreak", CORE.name, params=params, timeout=120)

    return verify_body


def issue_cycle(execution, label):
    """Returns the last cycle that an instruction spends in the decode stage."""
    decoding = execution.stage_pcs[:, :2] == execution.program.symbols[label].address
    return int(np.flatnonzero(decoding.any(axis=1))[-1])


def test_independent_instructions_issue_in_pairs(run):
    kinds = itertools.cycle(["add", "xor", "sll", "and", "sltu"])
    execution = run("; ".join(f"{next(kinds)} x{16 + index % 8}, a0, a1" for index in range(400)))
    assert execution.instructions / execution.cycles >= 1.9


@pytest.mark.parametrize(
    ("first", "second", "cycles"),
    [
        ("add x5, a0, a1", "add x6, a0, a1", 0),
        ("add x5, a0, a1", "add x6, x5, a1", 1),
        ("mul x5, a0, a1", "mul x6, a0, a1", 1),
        ("mul x5, a0, a1", "add x6, x5, a1", 3),
        ("div x5, a0, a1", "add x6, x5, a1", 1),
        ("lw x5, 0(a0)", "add x6, a0, a1", 0),
        ("lw x5, 0(a0)", "lw x6, 4(a0)", 1),
        ("lw x5, 0(a0)", "add x6, x5, a1", 8),
        ("sw x5, 0(a0)", "fence", 7),
        ("beqz a1, second", "nop", 1),
        ("bnez a1, second", "nop", 5),
    ],
)
def test_latency(first, second, cycles, run):
    execution = run(f"fence; first: {first}; second: {second}")
    assert issue_cycle(execution, "second") - issue_cycle(execution, "first") == cycles


@pytest.mark.parametrize("operands", ["a0, a1", "x0, x0"])
def test_a_division_takes_the_same_time_whatever_its_operands(operands, run):
    execution = run(f"first: fence; div x5, {operands}; second: mv x6, x5")
    assert issue_cycle(execution, "second") - issue_cycle(execution, "first") == 1 + 35


def test_loads_do_not_block(run):
    loads = "; ".join(f"lw x{16 + word}, {4 * word}(a0); addi a1, a1, 1" for word in range(8))
    execution = run(f"fence; first: {loads}; second: nop")
    assert issue_cycle(execution, "second") - issue_cycle(execution, "first") == 8


@pytest.mark.parametrize(("last", "result"), [("lw x5, 2(a0)", 0x100), ("div x5, a1, a1", 1)])
def test_ebreak_waits_for_the_last_result(last, result, run):
    execution = run(f"sb a1, 3(a0); {last}")
    assert execution.register(5) == result
    assert (execution.stage_pcs[-1 - CORE.drain :, 2:] == -1).all()


def test_a_misaligned_jump_traps_on_its_own_line(run):
    with pytest.raises(ExecutionError, match=r"test.S:3: .*misaligned jump target"):
        run("la x5, 1f\njr 2(x5)\n1: nop")


TWO_REGISTERS = "# coco: secret s = x5 ^ x6\n"
ONE_REGISTER = "# coco: secret s = x5[0:0] ^ x5[1:1]\n# coco: random x8\n"
IN_MEMORY = ".data; .balign 256; zero: .space 8; one: .space 8; two: .space 8; .text; la a0, zero; " + APART

# For each parameter: a program that needs it, and the unit that leaks without it.
MEASURES = {
    "gate_reads": (TWO_REGISTERS + "mv x20, x7", "register file"),
    "gate_writes": (TWO_REGISTERS + "mv x7, x5", "register file"),
    "gate_load_port": (f"# coco: secret s = x4 ^ one[4]\n{IN_MEMORY} lw x20, 8(a0)", "load write port"),
    "gate_adder": (ONE_REGISTER + "xor x20, x5, x8", "ALU"),
    "gate_shifter": (ONE_REGISTER + "xor x20, x5, x8", "ALU"),
    "gate_multdiv": (ONE_REGISTER + "xor x20, x5, x8", "multiplier and divider"),
    "onehot_memory": (f"# coco: secret s = one[4] ^ two[4]\n{IN_MEMORY} lw x20, 24(a0)", "data memory"),
}


def test_every_measure_has_a_case():
    assert set(MEASURES) == set(CORE.params)


@pytest.mark.parametrize("measure", MEASURES)
def test_a_program_that_the_measures_make_secure_leaks_without_them(verify, measure):
    body, unit = MEASURES[measure]
    assert verify(body).verdict == "secure"
    report = verify(body, **dict.fromkeys(MEASURES, 0))
    assert report.verdict == "leak"
    assert unit in units(report)


@pytest.mark.parametrize(("between", "verdict"), [(12, "leak"), (13, "secure")])
def test_thirteen_instructions_are_needed(verify, between, verdict):
    assert verify(TWO_REGISTERS + f"mv x20, x5; {'nop; ' * between} mv x21, x6").verdict == verdict


@pytest.mark.parametrize("pipe", [0, 1])
def test_thirteen_instructions_separate_any_two(verify, pipe):
    lines = ["# coco: secret s = x5[0:0] ^ x6[0:0]", SCRATCH]
    for first, second in itertools.product(ALU_USES, repeat=2):
        lines += ["fence", "nop; " * pipe, first.format(share="x5", result="x20"), APART]
        lines += [second.format(share="x6", result="x21"), APART]
    assert verify("\n".join(lines)).verdict == "secure"


@pytest.mark.parametrize(
    ("instruction", "verdict"),
    [
        ("xor x20, x5, x8", "secure"),
        ("and x20, x8, x5", "secure"),
        ("ori x20, x5, 64", "secure"),
        ("mv x20, x5", "secure"),
        ("sw x5, 0(a0); lw x20, 0(a0); xor x21, x20, x8; sw x21, 4(a0)", "secure"),
        ("add x20, x5, x8", "leak"),
    ],
)
def test_bitwise_work_keeps_lanes_apart_beside_any_neighbour(verify, instruction, verdict):
    lines = ["# coco: secret s = x5[0:0] ^ x5[8:8]", "# coco: random x8", SCRATCH]
    for neighbour in ("addi a1, a1, 1", "sll a2, a1, a1", "mul a2, a1, a1", "lw a2, 8(a0)", "bnez x0, ."):
        lines += [neighbour, instruction, neighbour]
    assert verify("\n".join(lines)).verdict == verdict


def test_a_share_may_index_an_aligned_table(verify):
    body = """.data; .balign 256; table: .fill 64, 4, 0x8badf00d; .text
        la a0, table; andi x20, x5, 0xfc; add x20, a0, x20; lw x21, 0(x20)"""
    assert verify(TWO_REGISTERS + body).verdict == "secure"


@pytest.mark.parametrize("between", range(2, 10))
@pytest.mark.parametrize("pipe", [0, 1])
def test_a_finding_names_both_instructions_in_either_pipe(verify, pipe, between):
    report = verify(TWO_REGISTERS + f"{'nop; ' * pipe} xor x20, x5, x0; {'nop; ' * between} xor x21, x6, x0")
    blamed = {culprit.text for culprit in report.findings[0].instructions}
    assert {"xor x20, x5, x0", "xor x21, x6, x0"} <= blamed

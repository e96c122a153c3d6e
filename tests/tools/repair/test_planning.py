"""A repair is planned for the whole program, so that the verifier has little left to find."""

from dataclasses import replace
from itertools import takewhile

import pytest

import coco
from coco.solver.judgement import Judgement
from coco.support.monitor import SILENT
from coco.support.resources import PROGRAMS
from coco.tools.repair.judging.scouting import Doubter, Scout
from coco.tools.repair.mending import trimming
from coco.tools.repair.planning.measuring import rules_of_core
from coco.tools.repair.planning.rules import Rules
from coco.verification.methods.history import History

from helpers.circuits import write
from helpers.long_cases import long
from helpers.repairs import instructions, repaired

PLAIN = coco.BuildOptions(defines=["PLAIN"])
SHARES = "# coco: secret a = x5 ^ x6\n"
TRIALS_WITHOUT_MENDING = 3
"""The original is verified, then the plan, and last the text."""


@pytest.fixture
def no_trimming(monkeypatch):
    monkeypatch.setattr(trimming, "MOST_WORK", 0)


def test_the_measured_rules_are_those_of_the_manual(tmp_path):
    ibex, swerv = (
        rules_of_core(coco.load_core(name), tmp_path, SILENT) for name in ("ibex_secured", "swerv_secured")
    )
    assert ibex == Rules(distance=1, unit="register file", span=1, has_late_data=True)
    assert replace(swerv, buffer=0) == Rules(
        distance=13,
        unit="forwarding network",
        shadow=4,
        span=8,
        has_own_load_path=True,
        entries=8,
        buffer_unit="bus buffer",
        has_rewinding_fence=True,
        width=2,
        load_latency=15,
        fence_latency=14,
    )
    assert swerv.buffer > swerv.entries


@pytest.mark.usefixtures("no_trimming")
@pytest.mark.parametrize(
    ("name", "core", "order"),
    [
        long("dom_keccak_serial", "swerv_secured", 1),
        ("ti_keccak", "swerv_secured", 1),
        ("dom_and_order2", "swerv_secured", 2),
        long("dom_and_order3", "ibex_secured", 3),
        ("dom_keccak_memory", "rv32", 1),
    ],
)
def test_the_plan_needs_no_mending(tmp_path, name, core, order):
    repair = repaired(tmp_path, PROGRAMS / "swerv" / f"{name}.S", core, PLAIN, order=order)
    assert repair.trials == TRIALS_WITHOUT_MENDING


@pytest.mark.usefixtures("no_trimming")
def test_bits_that_share_no_mask_may_meet(tmp_path):
    """The halves of two shares are independent. Only the last shift brings bit 16 of both together."""
    source = SHARES + "# coco: output y = x9 ^ x10\n_start: srli x7, x5, 16; nop; slli x8, x6, 16; nop\n"
    source += "not x9, x7; not x10, x8; nop; slli x8, x6, 15; nop; not x9, x7; not x10, x8; ebreak"
    repair = repaired(tmp_path, source, "rv32")
    assert instructions(repair)[4:6] == ["not x9, x7", "not x10, x8"]
    assert repair.trials == TRIALS_WITHOUT_MENDING


def test_a_store_stays_before_a_load_that_may_read_it(tmp_path):
    """The load would do well between the shares, but its pointer differs in name only."""
    source = SHARES + "# coco: output y = x12\n_start: la x10, word; la x11, word; li x9, 7; nop\n"
    source += (
        "not x7, x5; not x8, x6; sw x8, 0(x10); sw x9, 0(x10); lw x12, 0(x11); ebreak\n.data\nword: .word 0"
    )
    accesses = [line for line in instructions(repaired(tmp_path, source)) if line.startswith(("sw", "lw"))]
    assert accesses[-1] == "lw x12, 0(x11)"


def test_a_table_moves_out_of_the_bank_of_the_shares(tmp_path):
    source = (
        "# coco: secret a = x5[3:0] ^ x6[3:0]\n# coco: secret b = one[4] ^ two[4]\n# coco: output y = x8\n"
    )
    source += "_start: la x7, table; or x7, x7, x5; lbu x8, 0(x7); ebreak\n"
    source += (
        '.data\n.balign 256\ntable: .ascii "0123456789abcdef"\n.balign 256\none: .word 0, 0\ntwo: .word 0'
    )
    assert ".p2align 10" in repaired(tmp_path, source, "swerv_secured").text


LONG_LOOP = """# coco: secret a = x5 ^ x6
# coco: output y = x10 ^ x11
_start: li x9, 1200
1:      not x7, x5
        addi x9, x9, -1
        not x8, x6
        nop
        nop
        bnez x9, 1b
late:   not x10, x7
        not x11, x8
        ebreak
"""


def test_a_stray_leak_in_a_long_run_is_mended_where_it_is(tmp_path, monkeypatch):
    passed_over = []
    pass_over = History.pass_over

    def noting(history, cycles):
        passed_over.append(cycles)
        pass_over(history, cycles)

    monkeypatch.setattr(History, "pass_over", noting)
    repair = repaired(tmp_path, LONG_LOOP, "rv32")
    assert repair.cycles == repair.cycles_before + 1
    assert not any("fix:" in line for line in takewhile("late:".__ne__, repair.text.splitlines()))
    assert passed_over[-1] > 0.9 * repair.cycles_before


def test_each_source_line_has_its_cost(tmp_path):
    source = LONG_LOOP.replace("1200", "10").replace("addi x9, x9, -1\n        not x8, x6", "not x8, x6\n")
    repair = repaired(tmp_path, source.replace("nop\n        nop", "nop\n        addi x9, x9, -1"))
    costs = {cost.origin.rpartition(":")[2]: dict(cost.reasons) for cost in repair.costs}
    apart = "keeps shares apart in the register file"
    assert list(costs.items()) == [("5", {apart: 10}), ("11", {apart: 1})]
    assert sum(cost.instructions for cost in repair.costs) == repair.cycles - repair.cycles_before


def test_a_scout_that_has_had_a_doubt_proves_nothing(tmp_path, monkeypatch):
    """Its doubt comes to no finding here. The whole ladder must then prove the text, with the history."""
    checkers = []
    fill_in, conclude = Doubter.fill_in, Scout.conclude

    def doubting(scout):
        scout.doubts.append(Judgement("unproven"))
        conclude(scout)

    def noting(checker, blank):
        checkers.append(type(checker))
        return fill_in(checker, blank)

    monkeypatch.setattr(Scout, "conclude", doubting)
    monkeypatch.setattr(Doubter, "fill_in", noting)
    source = LONG_LOOP.replace("1200", "100").replace("not x11, x8", "nop; not x11, x8")
    assert coco.fix(write(tmp_path, "a.S", source), "rv32").report.verdict == "secure"
    assert checkers[-2:] == [Scout, Doubter]


def test_a_macro_that_changes_the_repaired_text_is_refused(tmp_path):
    options = coco.BuildOptions(cflags=["-Dnop=fence"])
    path = write(tmp_path, "a.S", SHARES + "_start: not x7, x5; not x8, x6; ebreak")
    with pytest.raises(coco.CocoError, match="a macro of --cflags changes the repaired text"):
        coco.fix(path, "rv32", options=options)

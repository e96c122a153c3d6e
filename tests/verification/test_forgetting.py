"""Masking with no fresh masks, recomputed tables, and runs whose history is freed."""

import pytest

import coco
from coco.support.resources import PROGRAMS

from bruteforce.judge import forgetting_always
from helpers import circuits
from helpers.running import write_source
from helpers.shipped import CORE, blames, verify

TOFFOLI = """
# coco: secret a = x5[7:0] ^ x6[7:0]
# coco: secret b = x7[7:0] ^ x8[7:0]
# coco: secret c = x9[7:0] ^ x10[7:0]
.macro turn byte, by
        slli x11, \\byte, \\by
        srli \\byte, \\byte, 8 - \\by
        or   \\byte, \\byte, x11
        andi \\byte, \\byte, 255
.endm
.macro add_product sum, first, second0, second1
        and  x11, \\first, \\second0
        xor  \\sum, \\sum, x11
        and  x11, \\first, \\second1
        xor  \\sum, \\sum, x11
.endm
.macro toffoli c0, c1, a0, a1, b0, b1, by
        add_product \\c0, \\a0, \\b0, \\b1
        add_product \\c1, \\a1, \\b1, \\b0
        turn \\c0, \\by
        turn \\c1, \\by
.endm
        {before}
        li   x4, {rounds}
1:      toffoli x9, x10, x5, x6, x7, x8, 1
        toffoli x5, x6, x7, x8, x9, x10, 3
        toffoli x7, x8, x9, x10, x5, x6, 6
        addi x4, x4, -1
        bnez x4, 1b
        {after}
        ebreak
"""

TABLE = """
# coco: secret k = x5[4:0] {join} x6[4:0] {modulus}
# coco: random x7[4:0]
        la   x10, masked
        andi x7, x7, {output_mask}
        li   x11, 0
        li   x12, 32
1:      mul  x13, x11, x11
        mul  x13, x13, x11
        srli x13, x13, 3
        {mask_output} x13, x13, x7
        {mask_index} x14, x11, x6
        andi x13, x13, 31
        andi x14, x14, 31
        or   x14, x14, x10
        sb   x13, 0(x14)
        addi x11, x11, 1
        bne  x11, x12, 1b
        xor  x17, x6, x7
        .rept {lookups}
        or   x15, x5, x10
        lbu  x16, 0(x15)
        xor  x5, x16, x17
        .endr
        ebreak
        .data
        .balign 256
masked: .zero 32
"""

THRESHOLD = """
module top (input logic clk, load, input logic [11:0] x0, x1, x2, output logic [11:0] y0, y1, y2);
  function automatic logic [11:0] gates(input logic [11:0] p, q);
    gates = p;
    for (int k = 0; k < 12; k += 3)
      gates[k] = (KEEP & p[k]) ^ (p[k+1] & p[k+2]) ^ (p[k+1] & q[k+2]) ^ (q[k+1] & p[k+2]);
  endfunction
  function automatic logic [11:0] mix(input logic [11:0] v);
    for (int k = 0; k < 12; k++) mix[(5 * k + 1) % 12] = k % 3 == 1 ? v[k] ^ v[k-1] : v[k];
  endfunction
  logic [11:0] m0, m1, m2;
  always_ff @(posedge clk) begin
    {m0, m1, m2} <= {gates(y0, y1), gates(y1, y2), gates(y2, y0)};
    {y0, y1, y2} <= load ? {x0, x1, x2} : {mix(m0), mix(m1), mix(m2)};
  end
endmodule
"""

TWO_TURNS = """
module top (input clk, a0, a1, s0, s1, output reg y);
  always @(posedge clk) y <= (a0 & s0) | (a1 & s1);
endmodule
"""

GUARDED_BY_PUBLICS = """
module top (input clk, a0, a1, p0, p1, u, load, go, output reg y);
  reg q, b0, b1;
  always @(posedge clk) begin
    if (load) q <= u;
    {b0, b1} <= {go & a0, go & a1};
    y <= (b0 & (p1 & ~q)) ^ (b1 & (p1 & ~q));
  end
endmodule
"""

pytestmark = pytest.mark.usefixtures("first_leak_suffices")
with_and_without_freeing = pytest.mark.parametrize("is_forced", [False, True], ids=["by itself", "forced"])


def verify_toffoli(folder, rounds=12, before="", after="", **settings):
    source = write_source(folder, TOFFOLI.format(rounds=rounds, before=before, after=after))
    return verify(source, CORE, model="value", **settings)


def test_toffoli_gates_are_proved_for_many_rounds(tmp_path):
    report = verify_toffoli(tmp_path, rounds=100)
    assert report.verdict == "secure"
    assert report.settled["rebasing"] > 0


@with_and_without_freeing
def test_a_late_leak_is_confirmed_on_the_real_labels(tmp_path, is_forced):
    with forgetting_always(is_forced):
        report = verify_toffoli(tmp_path, 4, after="and x12, x5, x7; and x13, x5, x8; xor x12, x12, x13")
    assert report.verdict == "leak"
    assert blames(report, "xor x12, x12, x13")
    names = {name for values in report.findings[0].witness.secrets for name in values}
    assert names
    assert all(name[:2] in ("a[", "b[", "c[") for name in names)


@with_and_without_freeing
def test_shares_that_were_parked_at_the_start_still_leak_together(tmp_path, is_forced):
    with forgetting_always(is_forced):
        report = verify_toffoli(tmp_path, 4, before="mv x20, x5; mv x21, x6", after="xor x22, x20, x21")
    assert report.verdict == "leak"
    assert blames(report, "xor x22, x20, x21")


@with_and_without_freeing
def test_a_parked_share_that_is_only_moved_spoils_no_proof(tmp_path, is_forced):
    with forgetting_always(is_forced):
        report = verify_toffoli(tmp_path, 4, before="mv x20, x5", after="mv x22, x20")
    assert report.verdict == "secure"


def test_a_branch_on_a_share_is_found_after_the_history_is_freed(tmp_path):
    with forgetting_always():
        report = verify_toffoli(tmp_path, 2, after="beqz x5, 2f; nop; 2:")
    assert [finding.mechanism for finding in report.findings] == ["control"]


def test_freeing_leaves_the_timeline_and_the_notes_as_they_are(tmp_path):
    unread = "\n# coco: secret unread = x28 ^ x29\n"
    kept = verify_toffoli(tmp_path, 2, before=unread)
    with forgetting_always():
        freed = verify_toffoli(tmp_path, 2, before=unread)
    assert any("unread" in note for note in kept.notes)
    assert (freed.notes, freed.context.timeline) == (kept.notes, kept.context.timeline)


@pytest.mark.parametrize(("probing", "verdict"), [("classic", "leak"), ("time-constrained", "secure")])
def test_a_classic_probe_remembers_across_a_long_calm_run(tmp_path, probing, verdict):
    design = circuits.write(tmp_path, "top.v", TWO_TURNS)
    stimulus = "2: *=0\n2: s0=1\n1500: s0=0\n2: s1=1\n5: s1=0"
    assert circuits.verify(tmp_path, [design], circuits.SHARES, stimulus, probing=probing).verdict == verdict


def test_a_leak_late_in_a_long_calm_run_is_found_in_its_cycle(tmp_path):
    design = circuits.write(tmp_path, "top.v", TWO_TURNS)
    report = circuits.verify(tmp_path, [design], circuits.SHARES, "3000: *=0 s0=1\n9: s1=1", model="value")
    assert (report.verdict, report.findings[0].cycle) == ("leak", 3000)


def test_a_witness_names_the_same_public_bits_after_the_history_was_freed(tmp_path):
    design = circuits.write(tmp_path, "top.v", GUARDED_BY_PUBLICS)
    labels = circuits.SHARES + "p0 = public\np1 = public\n"

    def witness():
        stimulus = "2: *=0\n1: load=1 u=x\n5: load=0 u=0\n4: go=1"
        return circuits.verify(tmp_path, [design], labels, stimulus, model="value").findings[0].witness

    kept = witness()
    with forgetting_always():
        assert witness() == kept
    assert kept.public["p1"] == 1


def test_the_number_of_threads_changes_no_count(tmp_path):
    assert verify_toffoli(tmp_path, jobs=1).settled == verify_toffoli(tmp_path, jobs=2).settled


@pytest.mark.parametrize(("keeps_its_target", "verdict"), [("1'b1", "secure"), ("1'b0", "leak")])
def test_a_threshold_implementation_must_be_uniform(tmp_path, keeps_its_target, verdict):
    design = circuits.write(tmp_path, "top.sv", THRESHOLD.replace("KEEP", keeps_its_target))
    labels = "".join(f"x{share} [11:0] = secret 11:0 at 2\n" for share in range(3))
    report = circuits.verify(tmp_path, [design], labels, "3: *=0 load=1\n40: load=0", model="glitch")
    assert report.verdict == verdict


@pytest.mark.parametrize(("output_mask", "verdict"), [(31, "secure"), (30, "leak")])
@pytest.mark.parametrize(
    "masking",
    [
        {"join": "^", "modulus": "", "mask_index": "xor", "mask_output": "xor", "lookups": 12},
        {"join": "+", "modulus": "mod 32", "mask_index": "sub", "mask_output": "xor", "lookups": 1},
        {"join": "^", "modulus": "", "mask_index": "xor", "mask_output": "add", "lookups": 1},
    ],
    ids=["Boolean", "arithmetic to Boolean", "Boolean to arithmetic"],
)
def test_a_recomputed_table_needs_its_whole_output_mask(tmp_path, masking, output_mask, verdict):
    text = TABLE.format(output_mask=output_mask, **masking)
    if masking["lookups"] == 1:
        text = text.replace("xor  x5, x16, x17", "")
    assert verify(write_source(tmp_path, text), CORE, model="value").verdict == verdict


@pytest.mark.parametrize(
    ("program", "rounds", "settings"),
    [("ascon_toffoli.S", 12, {}), ("keccak_toffoli.S", 3, {}), ("aes128_table.S", 2, {"ram": "macro"})],
    ids=["Ascon", "Keccak", "AES"],
)
def test_the_shipped_programs_leak_only_where_they_are_broken(program, rounds, settings):
    """The twin is the same program up to its last round, so its first finding also proves all before that."""
    report = verify(PROGRAMS / program, CORE, f"ROUNDS={rounds}", "BREAK_LAST_ROUND", **settings)
    first = report.findings[0]
    assert first.status == "leak"
    assert any("unmasks" in culprit.source for culprit in first.instructions)


@pytest.mark.parametrize(("defines", "verdict"), [((), "secure"), (("BREAK_LAST_ROUND",), "leak")])
def test_the_threshold_present_is_proved_whole(defines, verdict):
    folder = PROGRAMS / "threshold_present"
    report = coco.verify_circuit(
        sorted(folder.glob("*.sv")),
        labels=folder / "labels.txt",
        stimulus=folder / "stimulus.txt",
        clock="clk",
        reset=("rst_n", 0),
        defines=defines,
    )
    assert report.verdict == verdict
    assert all(finding.cycle >= 62 for finding in report.findings)


def test_logic_that_is_deep_within_one_cycle_is_left_to_the_sweep():
    report = verify(PROGRAMS / "keccak_sbox_loop.S", "ibex", "ITERATIONS=1", model="value")
    assert report.verdict == "secure"
    assert report.settled["rebasing"] == 0

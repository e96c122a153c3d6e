"""`--compose`: on faults that plain simulation shows to leak, and on random designs beside direct proofs."""

import os
import random
import re
from collections import Counter

import numpy as np
import pytest

import coco

from helpers.circuits import write
from helpers.composed_designs import by_composition, designed, directly, failed_conditions, random_body
from helpers.hpc2_designs import Simulator, shared, verify, written
from helpers.long_cases import long

RUNS = 1 << 14


@pytest.fixture(scope="module")
def sbox():
    return coco.generate_hpc2("aes_sbox")


def observations(design, probe, secret, rng):
    """Counts what a probe on the S-box sees, with glitches and transitions, in many runs on one input."""
    machine = Simulator(design, RUNS)
    sources = sorted(machine.sources(list(machine.netlist.names).index(probe.net)))
    bits = [machine.ones if secret >> bit & 1 else 0 for bit in range(8)]
    before, now = [], []
    for cycle in range(probe.cycle + 1):
        shares = shared(rng, bits, 2, RUNS) if cycle < 2 else [0] * 16
        machine.cycle(x_s=shares, rnd=[rng.getrandbits(RUNS) for _ in range(34)])
        before, now = now, [machine.values[net] for net in sources]
    packed = [np.frombuffer(value.to_bytes(RUNS // 8), np.uint8) for value in before + now]
    bits_by_run = np.unpackbits(packed, axis=1).T
    return Counter(map(bytes, np.ascontiguousarray(bits_by_run)))


def simulation_shows_a_leak(design, probe):
    """Returns whether a chi-squared test tells some inputs of the S-box apart by what the probe sees."""
    rng = random.Random(0)
    first = observations(design, probe, 0x00, rng)
    for secret in (0xFF, 0x5A, 0xC3, 0x17, 0x29):
        other = observations(design, probe, secret, rng)
        outcomes = first.keys() | other.keys()
        chi_squared = sum((first[seen] - other[seen]) ** 2 / (first[seen] + other[seen]) for seen in outcomes)
        mean, deviation = len(outcomes), (2 * len(outcomes)) ** 0.5
        if chi_squared > mean + 10 * deviation:
            return True
    return False


FAULTS = {
    "reused bit": (
        [("rnd[1*Shares", "rnd[0*Shares"), ("rnd[2*Shares", "rnd[0*Shares")],
        "gadget u_and. shares the random bit",
    ),
    "missing register": (
        [  # one register behind the sum, in place of one for each term
            ("own_q <= pini_in_a & b_q;", ""),
            ("u_q      <= ~pini_in_a[i] & rnd_q[Pair];", ""),
            ("v_q      <= pini_in_a[i] & masked_q;", ""),
            ("= own_q[i]", "= a[i] & b_q[i]"),
            ("= u_q ^ v_q", "= ~a[i] & rnd_q[Pair] ^ a[i] & masked_q"),
            (
                "assign pini_out[i] = ^terms;",
                "reg q; always @(posedge clk) q <= ^terms; assign pini_out[i] = q;",
            ),
        ],
        r"gadget u_and\d+ is not PINI",
    ),
    "crossed domains": ([("c = pini_out", "c = {pini_out[0], pini_out[1]}")], "sees share 0 and share 1"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_both_methods_catch_a_fault_in_the_sbox(tmp_path, sbox, fault):
    edits, condition = FAULTS[fault]
    design = written(tmp_path, sbox, *edits)
    direct, composed = verify(design), verify(design, compose=True)
    assert (direct.verdict, composed.verdict) == ("leak", "leak")
    assert coco.Report.from_dict(composed.to_dict()).verdict == "leak"
    assert re.search(condition, failed_conditions(composed))
    assert simulation_shows_a_leak(design, direct.ranked[0].probes[0])


def test_that_simulation_shows_none_in_the_sound_sbox(tmp_path, sbox):
    design = written(tmp_path, sbox)
    probe = coco.report.model.Probe("u_and0.g_share[0].g_term[1].g_cross.v_q$1", 1)
    assert not simulation_shows_a_leak(design, probe)


@pytest.mark.parametrize(("name", "shares"), [("aes_sbox", 4), ("aes8", 3), long("aes32", 2)])
def test_generated_designs(tmp_path, name, shares):
    hardware = coco.generate_hpc2(name, shares)
    report = verify(written(tmp_path, hardware), order=shares - 1, compose=True)
    assert report.verdict == "secure"
    assert report.settled["PINI"] + report.settled["same gadget"] == hardware.ands


LOOP = """wire [S] c; reg [S] q = 0, x1;
wire [S] x = s[1] ? 0 : s[0] ? q : a;
always @(posedge clk) {q, x1} <= {c, x};
AND c = x1 & x @ 0;"""


@pytest.mark.parametrize(("controls", "fails"), [([0, 0, 0, 1, 2, 2], True), ([0, 2, 2, 1, 2, 2], False)])
def test_a_result_may_come_round_only_after_a_bubble(tmp_path, controls, fails):
    design = designed(tmp_path, LOOP, controls=controls)
    assert ("no bubble" in failed_conditions(by_composition(design))) == fails
    assert by_composition(design, model="glitch").verdict == "secure"


@pytest.mark.parametrize(
    ("body", "labels", "condition"),
    [
        ("AND c = d & {b[0], b[1]} @ 0;", "", "gadget u_c gets share 0 where it takes share 1"),
        ("AND c = d & b @ 0;", "rnd [3:0] = static_random", "no fresh random bit"),
        ("AND c = d & b @ 0;", "rnd [3:0] = volatile_random from 0 to 2", "no fresh random bit"),
        ("AND c = d & b @ 0; wire spy = rnd[0] ^ c[0];", "", "shares the random bit rnd[0]"),
        ("AND c = a & b @ 0;", "", "before its pipeline is full"),
        ("hpc2_and u(clk, 2'b0 | s, 2'b0 | s, a[0] ^ a[1], c);", "", "u takes u.rnd for a mask, but"),
        (
            "reg q; always @(posedge clk, posedge a[0]) if (a[0]) q <= 0; else q <= s[0];",
            "",
            "asynchronous reset",
        ),
    ],
)
def test_a_failed_condition_is_named(tmp_path, body, labels, condition):
    design = designed(
        tmp_path, f"wire [S] c; reg [S] d; always @(posedge clk) d <= a;\n{body}", labels=labels
    )
    report = by_composition(design)
    assert report.verdict != "secure"
    assert condition in failed_conditions(report)
    assert coco.Report.from_dict(report.to_dict()) == report
    assert "by composition" in coco.to_text(report)


@pytest.mark.parametrize("marked", ["m", "{2{rnd[0]}}"])
@pytest.mark.parametrize("model", ["value", "glitch+transition"])
def test_a_mark_within_another_gadget_makes_no_proof(tmp_path, marked, model):
    body = f"""wire [S] m, c, pini_in = {marked}; wire pini_rnd = rnd[1]; reg [S] pini_out;
        refresh u(clk, a, rnd[0], m, c);
        always @(posedge clk) pini_out <= c ^ {{2{{pini_rnd}}}};
        wire bare = ^pini_out;
        endmodule
        module refresh(input clk, input [S] pini_in, input pini_rnd, output [S] m, output reg [S] pini_out);
        assign m = pini_in ^ {{2{{pini_rnd}}}};
        always @(posedge clk) pini_out <= m;"""
    design = designed(tmp_path, body)
    assert directly(design, model=model).verdict == "leak"
    assert by_composition(design, model=model).verdict == "leak"


def test_a_mask_that_can_glitch_onto_a_reset(tmp_path):
    body = """wire reset = s[0] & rnd[0] & s[1]; reg q = 1; wire y = q ? a[0] : a[1];
        always @(posedge clk, posedge reset) if (reset) q <= 0; else q <= q;"""
    design = designed(tmp_path, body, controls=[1, 2, 1, 2])
    first_failure = failed_conditions(by_composition(design)).splitlines()[0]
    assert "asynchronous reset" in first_failure


def test_what_it_refuses(tmp_path):
    with pytest.raises(coco.CocoError, match="more shares than the order"):
        by_composition(designed(tmp_path, "wire [S] c = a ^ b;"), order=2)
    with pytest.raises(coco.CocoError, match="only rising-edge flops"):
        by_composition(designed(tmp_path, "reg [S] c; always @(negedge clk) c <= a;"))


def test_in_a_suite(tmp_path):
    written(tmp_path, coco.generate_hpc2("aes_sbox", 3))
    job = 'design = "design.v"\nlabels = "labels.txt"\nclock = "clk"\ntrace = "trace.vcd"\n'
    job += "order = 2\ncompose = true"
    (result,) = coco.check(write(tmp_path, "suite.toml", f'[[job]]\n{job}\nexpect = "secure"\n')).results
    assert (result.status, result.report.solver) == ("passed", "composition")


@pytest.mark.usefixtures("first_leak_suffices")
def test_random_designs_are_never_proved_where_they_leak(tmp_path):
    outcomes = Counter()
    for seed in range(int(os.environ.get("COCO_COMPOSED_CASES", 30))):
        rng = random.Random(seed)
        shares = rng.choice([2, 2, 3])
        model = rng.choice(["glitch+transition"] * 3 + ["glitch", "transition"])
        controls = [2]
        for _ in range(3):
            controls += [rng.randrange(4)] * rng.randint(1, 2)
        design = designed(tmp_path, random_body(rng, shares), shares, controls=controls)
        question = {"order": shares - 1, "model": model, "timeout": 3}
        direct, composed = directly(design, **question), by_composition(design, **question)
        assert not (direct.verdict == "leak" and composed.verdict == "secure"), seed
        outcomes[direct.verdict, composed.verdict] += 1
    assert outcomes["secure", "secure"] >= 3, outcomes
    assert outcomes["leak", "leak"] >= 3, outcomes

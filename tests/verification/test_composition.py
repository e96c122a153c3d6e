"""`--compose`: on faults that plain simulation shows to leak, and on random designs beside direct proofs."""

import os
import random
import re
from collections import Counter

import pytest

import coco
from coco.tools.hpc2.generator import SOURCES

from helpers.circuits import write
from helpers.hpc2_designs import Simulator, shared, verify, written

GADGET = (SOURCES / "hpc2_and.v").read_text()
RUNS = 1 << 14


def designed(folder, body, shares=2, cycles=8, controls=None, labels=""):
    """Secrets `a` and `b` arrive in every cycle. `s` is a control input, with one value for each cycle."""
    pairs = shares * (shares - 1) // 2
    body = re.sub(
        r"AND (\w+) = (.*) & (.*) @ (\d);",
        rf"hpc2_and #({shares}) u_\1 (clk, \2, \3, rnd[{pairs} * \4 +: {pairs}], \1);",
        body,
    )
    head = (
        f"module top(input clk, input [1:0] s, input [{shares - 1}:0] a, b, input [{4 * pairs - 1}:0] rnd);"
    )
    design = write(
        folder, "design.v", f"{head}\n{body.replace('[S]', f'[{shares - 1}:0]')}\nendmodule\n{GADGET}"
    )
    lines = [f"{port} [{it}] = secret {n}" for n, port in enumerate("ab") for it in range(shares)]
    write(folder, "labels.txt", "\n".join([*lines, labels or f"rnd [{4 * pairs - 1}:0] = volatile_random"]))
    write(folder, "stimulus.txt", "".join(f"1: *=0 s={it}\n" for it in controls or [0] * cycles))
    return design


def both(design, **options):
    files = {"labels": design.with_name("labels.txt"), "stimulus": design.with_name("stimulus.txt")}
    return [
        coco.verify_circuit(design, clock="clk", top="top", compose=it, **files, **options)
        for it in (False, True)
    ]


def failed(report):
    return [it.violation for it in report.findings if it.violation]


def simulation_shows_a_leak(design, probe):
    """Whether what the probe sees is far from one distribution for all inputs of the S-box."""
    rng, tables = random.Random(0), []
    for value in (0x00, 0xFF, 0x5A, 0xC3, 0x17, 0x29):
        machine, seen = Simulator(design, RUNS), []
        sources = sorted(machine.sources(list(machine.netlist.names).index(probe.net)))
        for cycle in range(probe.cycle + 1):
            bits = [machine.ones * (value >> it & 1) for it in range(8)]
            x = shared(rng, bits, 2, RUNS) if cycle < 2 else [0] * 16
            machine.cycle(x_s=x, rnd=[rng.getrandbits(RUNS) for _ in range(34)])
            seen = [*seen[-len(sources) :], *(format(machine.values[it], f"0{RUNS}b") for it in sources)]
        tables.append(Counter(zip(*seen, strict=True)))
    for other in tables[1:]:
        cells = tables[0].keys() | other.keys()
        square = sum((tables[0][it] - other[it]) ** 2 / (tables[0][it] + other[it]) for it in cells)
        if square > len(cells) + 10 * (2 * len(cells)) ** 0.5:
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
def test_both_methods_catch_a_fault_in_the_sbox(tmp_path, fault):
    edits, condition = FAULTS[fault]
    design = written(tmp_path, coco.generate_hpc2("aes_sbox"), *edits)
    direct, composed = verify(design), verify(design, compose=True)
    assert (direct.verdict, composed.verdict) == ("leak", "leak")
    assert any(re.search(condition, it) for it in failed(composed)), failed(composed)
    assert simulation_shows_a_leak(design, direct.ranked[0].probes[0])


def test_that_simulation_shows_none_in_the_sound_sbox(tmp_path):
    design = written(tmp_path, coco.generate_hpc2("aes_sbox"))
    probe = coco.report.model.Probe("u_and0.g_share[0].g_term[1].g_cross.v_q$1", 1)
    assert not simulation_shows_a_leak(design, probe)


@pytest.mark.parametrize(("name", "shares"), [("aes_sbox", 4), ("aes8", 3), ("aes32", 2)])
def test_generated_designs(tmp_path, name, shares):
    report = verify(
        written(tmp_path, made := coco.generate_hpc2(name, shares)), order=shares - 1, compose=True
    )
    assert report.verdict == "secure"
    assert report.settled["PINI"] + report.settled["same gadget"] == made.ands


LOOP = """wire [S] c; reg [S] q = 0, x1;
wire [S] x = s[1] ? 0 : s[0] ? q : a;
always @(posedge clk) {q, x1} <= {c, x};
AND c = x1 & x @ 0;"""


@pytest.mark.parametrize(("controls", "fails"), [([0, 0, 0, 1, 2, 2], True), ([0, 2, 2, 1, 2, 2], False)])
def test_a_result_may_come_round_only_after_a_bubble(tmp_path, controls, fails):
    design = designed(tmp_path, LOOP, controls=controls)
    assert any("no bubble" in it for it in failed(both(design)[1])) == fails
    assert both(design, model="glitch")[1].verdict == "secure"


@pytest.mark.parametrize(
    ("body", "labels", "condition"),
    [
        ("AND c = d & {b[0], b[1]} @ 0;", "", "gadget u_c gets share 0 where it takes share 1"),
        ("AND c = d & b @ 0;", "rnd [3:0] = static_random", "no fresh random bit"),
        ("AND c = d & b @ 0;", "rnd [3:0] = volatile_random from 0 to 2", "no fresh random bit"),
        ("AND c = d & b @ 0; wire spy = rnd[0] ^ c[0];", "", "shares the random bit rnd[0]"),
        ("AND c = a & b @ 0;", "", "before its pipeline is full"),
        ("hpc2_and u(clk, 2'b0 | s, 2'b0 | s, a[0] ^ a[1], c);", "", "sees share 0 and share 1"),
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
    report = both(design)[1]
    assert report.verdict != "secure"
    assert any(condition in it for it in failed(report)), failed(report)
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
    assert [it.verdict for it in both(designed(tmp_path, body), model=model)] == ["leak", "leak"]


def test_a_mask_that_can_glitch_onto_a_reset(tmp_path):
    body = """wire reset = s[0] & rnd[0] & s[1]; reg q = 1; wire y = q ? a[0] : a[1];
        always @(posedge clk, posedge reset) if (reset) q <= 0; else q <= q;"""
    design = designed(tmp_path, body, controls=[1, 2, 1, 2])
    files = {"labels": tmp_path / "labels.txt", "stimulus": tmp_path / "stimulus.txt"}
    report = coco.verify_circuit(design, clock="clk", top="top", compose=True, **files)
    assert "asynchronous reset" in failed(report)[0]


def test_what_it_refuses(tmp_path):
    with pytest.raises(coco.CocoError, match="more shares than the order"):
        both(designed(tmp_path, "wire [S] c = a ^ b;"), order=2)
    with pytest.raises(coco.CocoError, match="only rising-edge flops"):
        both(designed(tmp_path, "reg [S] c; always @(negedge clk) c <= a;"))


def test_in_a_suite(tmp_path):
    written(tmp_path, coco.generate_hpc2("aes_sbox", 3))
    job = 'design = "design.v"\nlabels = "labels.txt"\nclock = "clk"\ntrace = "trace.vcd"\n'
    job += "order = 2\ncompose = true"
    (result,) = coco.check(write(tmp_path, "suite.toml", f'[[job]]\n{job}\nexpect = "secure"\n')).results
    assert (result.status, result.report.solver) == ("passed", "composition")


def random_body(rng, shares):
    """Gadgets, registers and multiplexers with feedback, and now and then a mistake."""
    registers, products = ["q0", "q1", "q2"], ["c0", "c1"]

    def word(depth):
        if not depth:
            name = rng.choice(["a", "b", *registers, *products])
            return f"{{{name}[0], {name}[{shares - 1}:1]}}" if rng.random() < 0.03 else name
        x, y, select = (
            word(depth - 1),
            word(rng.randrange(depth)),
            rng.choice(["s[0]", "s[1]", "t", "(t ^ s[0])"]),
        )
        return rng.choice([x, f"({x} ^ {y})", f"({select} ? {x} : {y})", f"({select} ? {x} : {shares}'d0)"])

    lines = [
        "wire [S] c0, c1; reg [S] q0, q1, q2, d0, d1; reg t;",
        "always @(posedge clk, posedge s[1]) if (s[1]) t <= 0; else t <= !t;",
    ]
    lines += [f"always @(posedge clk) {it} <= {word(rng.randint(1, 2))};" for it in (*registers, "d0", "d1")]
    lines += [f"AND c{n} = d{n} & {word(rng.randint(1, 2))} @ {n * (rng.random() < 0.9)};" for n in (0, 1)]
    return "\n".join(lines)


def test_random_designs_are_never_proved_where_they_leak(tmp_path):
    outcomes = Counter()
    for seed in range(int(os.environ.get("COCO_COMPOSED_CASES", 30))):
        rng = random.Random(seed)
        shares, model = (
            rng.choice([2, 2, 3]),
            rng.choice(["glitch+transition"] * 3 + ["glitch", "transition"]),
        )
        controls = [2, *(it for _ in range(3) for it in [rng.randrange(4)] * rng.randint(1, 2))]
        design = designed(tmp_path, random_body(rng, shares), shares, controls=controls)
        direct, composed = both(design, order=shares - 1, model=model, timeout=3)
        assert not (direct.verdict == "leak" and composed.verdict == "secure"), seed
        outcomes[direct.verdict, composed.verdict] += 1
    assert outcomes["secure", "secure"] >= 3, outcomes
    assert outcomes["leak", "leak"] >= 3, outcomes

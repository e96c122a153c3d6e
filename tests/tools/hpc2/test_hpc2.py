"""`coco hpc2`: what its designs compute, what they cost, and their direct proofs."""

import itertools
import random
import re
import subprocess
import sys

import pytest

import coco
from coco.tools.hpc2.gate_list import read_gate_list
from coco.tools.hpc2.schedule import Schedule, schedule

from helpers.circuits import needs_verilator, write
from helpers.hpc2_designs import Simulator, arguments, shared, sliced, unshared, verify, written

ANSWERS = [  # FIPS 197, appendices C.1 and B
    (bytes(range(16)).hex(), "00112233445566778899aabbccddeeff", "69c4e0d86a7b0430d8cdb78070b4c55a"),
    (
        "2b7e151628aed2a6abf7158809cf4f3c",
        "3243f6a8885a308d313198a2e0370734",
        "3925841d02dc09fbdc118597196a0b32",
    ),
]


def aes_sbox():
    powers = [1]
    for _ in range(254):
        powers.append(powers[-1] ^ powers[-1] << 1 ^ 0x11B * (powers[-1] >> 7))
    inverses = [0, *(powers[-powers.index(it)] for it in range(1, 256))]
    spread = (x ^ x << 1 ^ x << 2 ^ x << 3 ^ x << 4 for x in inverses)
    return [(it ^ it >> 8 ^ 0x63) & 255 for it in spread]


def piped(folder, hardware, shares, inputs, output):
    """Every run's output. Other inputs follow at once, so a path of the wrong length would show."""
    rng, runs = random.Random(0), max(it.bit_length() for bits in inputs.values() for it in bits)
    machine = Simulator(written(folder, hardware), runs)
    for cycle in range(hardware.latency + 1):
        ports = [*inputs, *["rnd"] * bool(hardware.masks)]
        values = {it: [rng.getrandbits(runs) for _ in range(machine.width(it))] for it in ports}
        machine.cycle(
            **values | {name: shared(rng, it, shares, runs) for name, it in inputs.items() if not cycle}
        )
    return unshared(machine.read(output), shares)


@pytest.mark.parametrize("shares", [2, 3, 4])
def test_the_sbox(tmp_path, shares):
    made = coco.generate_hpc2("aes_sbox", shares)
    assert (made.ands, made.latency) == (34, 6)
    assert made.registers <= 94
    assert piped(tmp_path, made, shares, {"x_s": sliced(range(256), 8)}, "y_s") == sliced(aes_sbox(), 8)
    flops = len(Simulator(tmp_path / "design.v", 1).netlist.flops)
    assert flops == shares * made.registers + 34 * (2 * shares + 7 * shares * (shares - 1) // 2)


@pytest.mark.parametrize(
    ("core", "shares", "most_cycles"), [("aes8", 4, 322), ("aes32", 3, 105), ("aes128", 2, 70)]
)
def test_the_cores_encrypt(tmp_path, core, shares, most_cycles):
    made, rng = coco.generate_hpc2(core, shares), random.Random(1)
    machine = Simulator(written(tmp_path, made), 2)
    machine.cycle(rst_n=[0])
    for answers in (ANSWERS, ANSWERS[::-1]):
        keys, texts, expected = (
            sliced([int.from_bytes(bytes.fromhex(it), "little") for it in column], 128)
            for column in zip(*answers, strict=True)
        )
        machine.cycle(rst_n=[3], start_i=[3], key_i=shared(rng, keys, shares, 2), text_i=texts)
        for _ in range(made.latency):
            assert not any(machine.read("cipher_o")) or machine.read("start_i") == [3]
            machine.cycle(
                start_i=[0], key_i=[0] * 128 * shares, rnd_i=[rng.getrandbits(2) for _ in range(made.masks)]
            )
        assert machine.read("done_o") == [3]
        assert unshared(machine.read("cipher_o"), shares) == expected
    assert made.latency <= most_cycles


@needs_verilator
@pytest.mark.parametrize("name", ["aes8", "aes32", "aes128"])
def test_lint(tmp_path, name):
    design = written(tmp_path, coco.generate_hpc2(name, 3))
    result = subprocess.run(
        ["verilator", "--lint-only", "-Wall", "-Wno-DECLFILENAME", design], capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    ("name", "shares", "order", "verdict"),
    [
        ("aes_sbox", 2, 1, "secure"),
        ("aes_sbox", 3, 2, "secure"),
        ("aes_sbox", 2, 2, "leak"),
        ("aes8", 2, 1, "secure"),
        ("aes32", 2, 1, "secure"),
    ],
)
def test_direct_proofs(tmp_path, name, shares, order, verdict):
    assert verify(written(tmp_path, coco.generate_hpc2(name, shares)), order=order).verdict == verdict


def test_two_shares_show_at_the_second_order_only(tmp_path):
    design = written(tmp_path, coco.generate_hpc2("aes_sbox"))
    result = coco.assess_circuit(design, coco.TvlaOptions(traces=100_000, order=2), **arguments(design))
    assert not result.leaking_cycles(1)
    assert result.leaking_cycles(2)


def test_verilog_of_every_kind_of_gate(tmp_path):
    body = "assign y = {1'b1, a[0], ~a[1], a < b, a[2] ? a + b : ~(a | b)};"
    source = write(tmp_path, "alu.v", f"module alu(input [2:0] a, b, output [6:0] y);\n{body}\nendmodule\n")
    pairs = list(itertools.product(range(8), repeat=2))
    expected = [
        64 | (a & 1) << 5 | (~a & 2) << 3 | (a < b) << 3 | (a + b if a & 4 else ~(a | b)) & 7
        for a, b in pairs
    ]
    inputs = {f"{name}_s": sliced(it, 3) for name, it in zip("ab", zip(*pairs, strict=True), strict=True)}
    assert piped(tmp_path, coco.generate_hpc2(source, 3), 3, inputs, "y_s") == sliced(expected, 7)
    assert verify(tmp_path / "design.v", order=2, compose=True).verdict == "secure"


def test_a_linear_circuit_has_no_mask_and_no_register(tmp_path):
    made = coco.generate_hpc2(write(tmp_path, "2 linear.txt", "y = a XNOR b"))
    assert (made.latency, made.registers, made.masks) == (0, 0, 0)
    assert piped(tmp_path, made, 2, {"a_s": [0b1100], "b_s": [0b1010]}, "y_s") == [0b1001]
    assert verify(tmp_path / "design.v").verdict == "secure"


def test_operand_switching_on_the_paper_s_examples(tmp_path):
    for text, latency, registers in (
        ("t = a AND b\ny = c AND t", 3, 2),
        ("t = a & b\nu = c & t\nv = d & e\ny = v & u", 4, 3),
    ):
        made = coco.generate_hpc2(write(tmp_path, "and.txt", text))
        assert (made.latency, made.registers) == (latency, registers)


@pytest.mark.parametrize("seed", range(12))
def test_no_schedule_is_shorter_or_smaller(tmp_path, seed):
    rng, wires, lines = random.Random(seed), list("abc"), []
    for n in range(4):
        lines.append(f"w{n} = " + rng.choice([" & ", " & ", " ^ "]).join(rng.sample(wires, 2)))
        wires.append(f"w{n}")
    circuit = read_gate_list(write(tmp_path, "c.txt", "\n".join(lines)))
    found, costs = schedule(circuit), []
    choices = [
        [
            (it, t)
            for it in (gate, gate._replace(a=gate.b, b=gate.a))[: 1 + gate.is_and]
            for t in range(found.latency + 1)
        ]
        for gate in found.gates.values()
    ]
    for choice in itertools.product(*choices):
        gates, cycles = (dict(zip(found.gates, it, strict=True)) for it in zip(*choice, strict=True))
        plan = Schedule(max(cycles.values()), gates, found.ready | cycles)
        if all(cycle >= plan.ready[it >> 1] for node in gates for it, cycle in plan.reads(node)):
            costs.append((plan.latency, plan.register_count(circuit)))
    assert (found.latency, found.register_count(circuit)) == min(costs)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("c.v", "module c(input k, a, output reg y); always @(posedge k) y <= a; endmodule", "combinational"),
        ("c.v", "module c(input a, output y); wire w; assign y = a & w; endmodule", "without a driver"),
        ("c.v", "module c(input a, output y); assign y = ~(a & y); endmodule", "loop"),
        ("c.txt", "y = a AND b\nz = a PLUS b", "c.txt:2: expected a gate"),
        ("c.txt", "y = a AND b\ny = a OR b", "c.txt:2: 'y' is already defined in line 1"),
        ("c.txt", "y = a AND z\nz = a OR y", "depends on itself"),
        ("c.txt", "input x = a1 a0\ny = a1 AND a2", "c.txt:2: nothing drives 'a2'"),
        ("c.txt", "y = a XOR a", "nothing to mask"),
        ("c.txt", "", "nothing to mask"),
    ],
)
def test_refusals(tmp_path, name, text, cause):
    with pytest.raises(coco.CocoError, match=re.escape(cause)):
        coco.generate_hpc2(write(tmp_path, name, text))


def test_the_command(tmp_path):
    def command(*words):
        return subprocess.run(
            [sys.executable, "-m", "coco", *words], cwd=tmp_path, capture_output=True, text=True
        )

    source = write(
        tmp_path, "design.v", text := "module c(input a, b, output y); assign y = a | b; endmodule"
    )
    assert command("hpc2", "design.v", "-o", ".").returncode == 2
    assert command("hpc2", "design.v", "--shares", "1", "-o", "out").returncode == 2
    assert (source.read_text(), sorted(tmp_path.iterdir())) == (text, [source])
    advice = (
        command("hpc2", "design.v", "--shares", "3", "-o", "out")
        .stdout.partition("next     coco ")[2]
        .split()
    )
    assert command(*advice).returncode == 0
    assert (
        command(
            *(it.replace("trace.vcd", "stimulus.txt").replace("--trace", "--stimulus") for it in advice)
        ).returncode
        == 0
    )

"""`coco hpc2`: what its designs compute, what they cost, and their direct proofs."""

import itertools
import math
import random
import re
import subprocess
from functools import cache

import pytest
from click.testing import CliRunner

import coco
from coco import _kernel
from coco.cli import commands
from coco.netlist.yosys.reading import gather_design, read_design
from coco.tools.hpc2.gate_list import read_gate_list
from coco.tools.hpc2.graph import node_of
from coco.tools.hpc2.schedule import Schedule, schedule

from helpers.ciphers import aes_sbox
from helpers.circuits import needs_verilator, write
from helpers.hpc2_designs import Simulator, arguments, shared, sliced, unshared, verify, written
from helpers.long_cases import long
from helpers.reporting import command

ANSWERS = [  # the key, the text and the ciphertext of FIPS 197, appendices C.1 and B
    (bytes(range(16)).hex(), "00112233445566778899aabbccddeeff", "69c4e0d86a7b0430d8cdb78070b4c55a"),
    (
        "2b7e151628aed2a6abf7158809cf4f3c",
        "3243f6a8885a308d313198a2e0370734",
        "3925841d02dc09fbdc118597196a0b32",
    ),
]

shipped = cache(coco.generate_hpc2)


class AesCore:
    """Drives an AES core in the kernel's simulator, since these designs are too large for `Simulator`."""

    INPUTS = ("rst_n", "start_i", "key_i", "text_i", "rnd_i")

    def __init__(self, design):
        netlist = read_design(gather_design(design, "clk"))
        self.nets = {port: netlist.signals[port].nets for port in (*self.INPUTS, "done_o", "cipher_o")}
        inputs = [net for port in self.INPUTS for net in self.nets[port]]
        outputs = [*self.nets["done_o"], *self.nets["cipher_o"]]
        self.machine = _kernel.Machine(netlist.compiled, inputs, outputs)

    def cycle(self, **values):
        """Plays a cycle, and returns done_o and cipher_o. An input that is not given is 0."""
        packed = width = 0
        for port in self.INPUTS:
            packed |= values.get(port, 0) << width
            width += len(self.nets[port])
        outputs = int.from_bytes(
            self.machine.cycle(packed.to_bytes(math.ceil(width / 8), "little")), "little"
        )
        return outputs & 1, outputs >> 1


def block(text):
    return int.from_bytes(bytes.fromhex(text), "little")


def xor_of_blocks(blocks, count):
    result = 0
    for index in range(count):
        result ^= blocks >> (128 * index)
    return result % 2**128


def pipeline_output(machine, hardware, shares, inputs, output):
    """Returns the output of every run. Other inputs follow at once, so a path of the wrong length shows."""
    rng = random.Random(0)
    runs = machine.ones.bit_length()
    ports = [*inputs, "rnd"] if hardware.masks else list(inputs)
    for cycle in range(hardware.latency + 1):
        values = {port: [rng.getrandbits(runs) for _ in range(machine.width(port))] for port in ports}
        if cycle == 0:
            values |= {port: shared(rng, bits, shares, runs) for port, bits in inputs.items()}
        machine.cycle(**values)
    return unshared(machine.read(output), shares)


@pytest.mark.parametrize("shares", [2, 3, 4])
def test_the_sbox(tmp_path, shares):
    made = shipped("aes_sbox", shares)
    assert (made.ands, made.latency) == (34, 6)
    assert made.registers <= 94
    machine = Simulator(written(tmp_path, made), runs=256)
    assert pipeline_output(machine, made, shares, {"x_s": sliced(range(256), 8)}, "y_s") == sliced(
        aes_sbox(), 8
    )
    flops_per_and = 2 * shares + 7 * math.comb(shares, 2)
    assert len(machine.netlist.flops) == shares * made.registers + 34 * flops_per_and


@pytest.mark.parametrize(
    ("core", "shares", "most_cycles"), [("aes8", 4, 322), ("aes32", 3, 105), long("aes128", 2, 70)]
)
def test_the_cores_encrypt(tmp_path, core, shares, most_cycles):
    made, rng = shipped(core, shares), random.Random(1)
    machine = AesCore(written(tmp_path, made))
    machine.cycle(rst_n=0)
    for key, text, expected in [*ANSWERS, *reversed(ANSWERS)]:
        masks = rng.getrandbits(128 * (shares - 1))
        key_shares = masks << 128 | block(key) ^ xor_of_blocks(masks, shares - 1)
        machine.cycle(rst_n=1, start_i=1, key_i=key_shares, text_i=block(text))
        outputs = [machine.cycle(rst_n=1, rnd_i=rng.getrandbits(made.masks)) for _ in range(made.latency)]
        done, cipher_shares = outputs.pop()
        assert set(outputs) == {(0, 0)}, "the outputs must stay 0 until the result"
        assert done == 1
        assert xor_of_blocks(cipher_shares, shares) == block(expected)
    assert made.latency <= most_cycles


@needs_verilator
@pytest.mark.parametrize("name", ["aes8", "aes32", long("aes128")])
def test_lint(tmp_path, name):
    design = written(tmp_path, shipped(name, 3))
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
        long("aes32", 2, 1, "secure"),
    ],
)
def test_direct_proofs(tmp_path, name, shares, order, verdict):
    assert verify(written(tmp_path, shipped(name, shares)), order=order).verdict == verdict


def test_two_shares_show_at_the_second_order_only(tmp_path):
    design = written(tmp_path, shipped("aes_sbox", 2))
    result = coco.assess_circuit(design, coco.TvlaOptions(traces=100_000, order=2), **arguments(design))
    assert not result.leaking_cycles(1)
    assert result.leaking_cycles(2)


def alu(a, b):
    """Computes what the Verilog of the next test does."""
    low_bits = a + b if a & 4 else ~(a | b)
    is_less = 1 if a < b else 0
    return 1 << 6 | (a & 1) << 5 | (~a & 2) << 3 | is_less << 3 | low_bits & 7


def test_verilog_of_every_kind_of_gate(tmp_path):
    body = "assign y = {1'b1, a[0], ~a[1], a < b, a[2] ? a + b : ~(a | b)};"
    source = write(tmp_path, "alu.v", f"module alu(input [2:0] a, b, output [6:0] y);\n{body}\nendmodule\n")
    made = coco.generate_hpc2(source, 3)
    pairs = list(itertools.product(range(8), repeat=2))
    inputs = {"a_s": sliced([a for a, _ in pairs], 3), "b_s": sliced([b for _, b in pairs], 3)}
    machine = Simulator(written(tmp_path, made), runs=len(pairs))
    assert pipeline_output(machine, made, 3, inputs, "y_s") == sliced([alu(a, b) for a, b in pairs], 7)
    assert verify(tmp_path / "design.v", order=2, compose=True).verdict == "secure"


def test_a_linear_circuit_has_no_mask_and_no_register(tmp_path):
    made = coco.generate_hpc2(write(tmp_path, "2 linear.txt", "y = a XNOR b"))
    assert (made.latency, made.registers, made.masks) == (0, 0, 0)
    machine = Simulator(written(tmp_path, made), runs=4)
    assert pipeline_output(machine, made, 2, {"a_s": [0b1100], "b_s": [0b1010]}, "y_s") == [0b1001]
    assert verify(tmp_path / "design.v").verdict == "secure"


def test_operand_switching_on_the_paper_s_examples(tmp_path):
    for text, latency, registers in (
        ("t = a AND b\ny = c AND t", 3, 2),
        ("t = a & b\nu = c & t\nv = d & e\ny = v & u", 4, 3),
    ):
        made = coco.generate_hpc2(write(tmp_path, "and.txt", text))
        assert (made.latency, made.registers) == (latency, registers)


def random_gate_list(rng):
    wires, lines = ["a", "b", "c"], []
    for number in range(4):
        operator = rng.choice("&&^")
        first, second = rng.sample(wires, 2)
        lines.append(f"w{number} = {first} {operator} {second}")
        wires.append(f"w{number}")
    return "\n".join(lines)


def schedules_up_to(found):
    """Yields every valid schedule of the same gates whose latency is no greater."""
    choices = []
    for gate in found.gates.values():
        orders = [gate, gate._replace(a=gate.b, b=gate.a)] if gate.is_and else [gate]
        choices.append(itertools.product(orders, range(found.latency + 1)))
    for choice in itertools.product(*choices):
        gates, ready = {}, dict(found.ready)
        for node, (gate, cycle) in zip(found.gates, choice, strict=True):
            gates[node], ready[node] = gate, cycle
        plan = Schedule(max(ready.values()), gates, ready)
        reads = (read for node in gates for read in plan.reads(node))
        if all(read.cycle >= ready[node_of(read.literal)] for read in reads):
            yield plan


@pytest.mark.parametrize("seed", range(12))
def test_no_schedule_is_shorter_or_smaller(tmp_path, seed):
    graph = read_gate_list(write(tmp_path, "c.txt", random_gate_list(random.Random(seed))))
    found = schedule(graph)
    best = min((plan.latency, plan.register_count(graph)) for plan in schedules_up_to(found))
    assert (found.latency, found.register_count(graph)) == best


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


OR_GATE = "module c(input a, b, output y); assign y = a | b; endmodule"


def test_a_refused_command_writes_nothing(tmp_path):
    source = write(tmp_path, "design.v", OR_GATE)
    assert command("hpc2", "design.v", "-o", ".", folder=tmp_path).returncode == 2
    assert command("hpc2", "design.v", "--shares", "1", "-o", "out", folder=tmp_path).returncode == 2
    assert (source.read_text(), sorted(tmp_path.iterdir())) == (OR_GATE, [source])


def test_the_command_s_advice_proves_the_design(tmp_path, monkeypatch):
    def invoke(line):
        result = CliRunner().invoke(commands.coco, line, standalone_mode=False, catch_exceptions=False)
        assert result.return_value == 0
        return result.stdout

    monkeypatch.chdir(tmp_path)
    write(tmp_path, "design.v", OR_GATE)
    _, _, advice = invoke("hpc2 design.v --shares 3 -o out").partition("next     coco ")
    assert "--trace out/trace.vcd" in advice
    invoke(advice)
    invoke(advice.replace("--trace out/trace.vcd", "--stimulus out/stimulus.txt"))

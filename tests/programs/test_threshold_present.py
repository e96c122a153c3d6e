"""The threshold PRESENT: what Icarus Verilog makes of it, and its verdicts on a short run."""

import random
from functools import reduce
from operator import xor

import pytest

import coco
from coco.support.resources import PROGRAMS

from helpers.ciphers import PRESENT_SBOX, present_encrypt
from helpers.circuits import icarus, needs_icarus, write
from helpers.long_cases import long

FOLDER = PROGRAMS / "threshold_present"
HALF_SBOX = FOLDER / "present_half_sbox.sv"
DESIGN = [HALF_SBOX, FOLDER / "threshold_present.sv"]

# The four test vectors of PRESENT's designers: key, plaintext, ciphertext.
VECTORS = [
    (0, 0, 0x5579C1387B228445),
    (2**80 - 1, 0, 0xE72C46C0F5945049),
    (0, 2**64 - 1, 0xA112FFC72F68417B),
    (2**80 - 1, 2**64 - 1, 0x3333DCD3213210D2),
]

SBOX_BENCH = """
module bench;
  logic [11:0] x;
  wire  [11:0] y, z;
  present_half_sbox #(0) first (x[3:0], x[7:4], x[11:8], y[3:0], y[7:4], y[11:8]);
  present_half_sbox #(1) second (y[3:0], y[7:4], y[11:8], z[3:0], z[7:4], z[11:8]);
  integer results;
  initial begin
    results = $fopen("results.txt");
    for (int sharing = 0; sharing < 4096; sharing++) begin
      x = sharing;
      #1 $fdisplay(results, "%h %h", y, z);
    end
  end
endmodule
"""

CIPHER_BENCH = """
module bench;
  logic clk = 0, rst_n = 0, start = 0;
  logic [63:0] p0, p1, p2;
  logic [79:0] k0, k1, k2;
  wire  [63:0] c0, c1, c2;
  wire done;
  threshold_present #({rounds}) cipher (
    .clk(clk), .rst_n(rst_n), .start(start), .done(done), .key0(k0), .key1(k1), .key2(k2),
    .plaintext0(p0), .plaintext1(p1), .plaintext2(p2), .ciphertext0(c0), .ciphertext1(c1), .ciphertext2(c2)
  );
  integer results;
  task cycles(input int count);
    repeat (2 * count) #1 clk = ~clk;
  endtask
  task encrypt(input logic [431:0] shares);
    {{k0, k1, k2, p0, p1, p2}} = shares;
    start = 1;
    cycles(1);
    start = 0;
    cycles(2 * {rounds});
    if (done) $fdisplay(results, "%h", c0 ^ c1 ^ c2);
    cycles(1);
  endtask
  initial begin
    results = $fopen("results.txt");
    cycles(1);
    rst_n = 1;
    {calls}
  end
endmodule
"""


def simulated(folder, bench, *arguments):
    """Returns the numbers that a bench writes."""
    icarus(folder, *arguments, write(folder, "bench.sv", bench))
    return [int(number, 16) for number in (folder / "results.txt").read_text().split()]


def shares_in_hex(rng, value, bits):
    masks = [rng.getrandbits(bits), rng.getrandbits(bits)]
    return "".join(f"{share:0{bits // 4}x}" for share in (reduce(xor, masks, value), *masks))


def encrypted(folder, keys_and_plaintexts, rounds, *flags):
    rng = random.Random(rounds)
    calls = "".join(
        f"encrypt(432'h{shares_in_hex(rng, key, 80)}{shares_in_hex(rng, plaintext, 64)});"
        for key, plaintext in keys_and_plaintexts
    )
    return simulated(folder, CIPHER_BENCH.format(rounds=rounds, calls=calls), *flags, *DESIGN)


def unshared_nibble(sharing):
    return (sharing ^ sharing >> 4 ^ sharing >> 8) & 15


def verify(*defines, rounds):
    return coco.verify_circuit(
        DESIGN,
        labels=FOLDER / "labels.txt",
        stimulus=FOLDER / "stimulus.txt",
        clock="clk",
        reset=("rst_n", 0),
        params={"ROUNDS": rounds},
        defines=defines,
    )


@needs_icarus
def test_both_halves_are_uniform_and_make_the_sbox(tmp_path):
    results = simulated(tmp_path, SBOX_BENCH, HALF_SBOX)
    halfway, substituted = results[0::2], results[1::2]
    assert sorted(halfway) == sorted(substituted) == list(range(4096))
    for sharing, result in enumerate(substituted):
        assert unshared_nibble(result) == PRESENT_SBOX[unshared_nibble(sharing)]


@needs_icarus
@pytest.mark.parametrize("flags", [(), long(("-DBREAK_LAST_ROUND",))], ids=["whole", "broken"])
def test_known_answers(tmp_path, flags):
    inputs = [(key, plaintext) for key, plaintext, _ in VECTORS]
    assert encrypted(tmp_path, inputs, 31, *flags) == [ciphertext for _, _, ciphertext in VECTORS]


@needs_icarus
@pytest.mark.parametrize("rounds", [1, 31, 40])
def test_random_key(tmp_path, rounds):
    rng = random.Random(f"key {rounds}")
    key, plaintext = rng.getrandbits(80), rng.getrandbits(64)
    assert encrypted(tmp_path, [(key, plaintext)], rounds) == [present_encrypt(key, plaintext, rounds)]


def test_one_round_is_secure():
    assert verify(rounds=1).verdict == "secure"


def test_broken_round_is_traced_to_its_signal():
    report = verify("BREAK_LAST_ROUND", rounds=1)
    assert report.verdict == "leak"
    for finding in report.findings:
        assert all("debug_nibble" in probe.net for probe in finding.probes)

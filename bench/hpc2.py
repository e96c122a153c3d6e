"""Measures the generated HPC2 S-box and AES cores: their sizes, their answers, and their proofs."""

from __future__ import annotations

import math
import operator
import random
import subprocess
from functools import reduce
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import coco
from bench.goals import Goal, missed_goals
from bench.measure import COCO
from bench.tables import print_row
from coco import _kernel
from coco.netlist.model import Netlist
from coco.netlist.yosys.reading import gather_design, read_design

BLOCK_BYTES = 16
# The example of FIPS 197, appendix C.1.
KEY = bytes(range(BLOCK_BYTES))
TEXT = bytes.fromhex("00112233445566778899aabbccddeeff")
CIPHER = bytes.fromhex("69c4e0d86a7b0430d8cdb78070b4c55a")

MOST_CYCLES = {"aes_sbox": 6, "aes8": 322, "aes32": 105, "aes128": 70}
DIRECT_SECONDS = {
    ("aes_sbox", 2): 2,
    ("aes_sbox", 3): 300,
    ("aes8", 2): 300,
    ("aes32", 2): 300,
    ("aes128", 2): 300,
    ("aes8", 3): 300,
    ("aes32", 3): 300,
    ("aes128", 3): 300,
}
"""The bound on each direct proof, by design and shares. The others are proved by composition alone."""

LAST_ROUND = 91
"""A cycle before which the last round of aes32 has not begun."""
SLIP = ".x_i(fed), .rnd_i,", ".x_i(fed), .rnd_i(rnd_i & ~$bits(rnd_i)'(is_last)),"
"""An edit that holds one mask of one gadget at 0 during the last round."""


def hpc2() -> list[str]:
    """Prints each design's figures, and returns what failed."""
    print("| Design | Shares | Cycles | Random bits | Gates | Flops | Direct, s | By composition, s |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    failures: list[str] = []
    goals: list[Goal] = []
    for name, shares in product(MOST_CYCLES, (2, 3, 4)):
        title = f"{name} with {shares} shares"
        hardware = coco.generate_hpc2(name, shares)
        if shares == 2:
            goals.append(Goal(f"{name}: cycles", hardware.latency, "at most", MOST_CYCLES[name]))
        with TemporaryDirectory() as folder:
            design = _write_files(hardware, folder)
            netlist = read_design(gather_design(design, "clk"))
            direct = ""
            if bound := DIRECT_SECONDS.get((name, shares)):
                seconds = _time_proof(design, shares, failures)
                goals.append(Goal(f"{title}: direct proof, s", seconds, "below", bound))
                direct = f"{seconds:.1f}"
            composed = f"{_time_proof(design, shares, failures, '--compose'):.1f}"
        if name != "aes_sbox" and _encrypt(netlist, shares) != (CIPHER, hardware.latency):
            failures.append(f"{title}: a wrong ciphertext or latency")
        flops = len(netlist.flops)
        gates = netlist.gates - flops
        print_row(f"`{name}`", shares, hardware.latency, hardware.masks, gates, flops, direct, composed)
    goals.append(_planted_leak(failures))
    registers = coco.generate_hpc2("aes_sbox").registers
    goals.append(Goal("The S-box's added registers per share", registers, "at most", 94))
    return failures + missed_goals(goals)


def _planted_leak(failures: list[str]) -> Goal:
    """Looks for a second-order leak in the last round of aes32, and returns the bound on the time."""
    with TemporaryDirectory() as folder:
        design = _write_files(coco.generate_hpc2("aes32", 3), folder)
        design.write_text(design.read_text().replace(*SLIP))
        labels, trace = design.with_name("labels.txt"), design.with_name("trace.vcd")
        started = perf_counter()
        report = coco.verify_circuit(design, clock="clk", labels=labels, trace=trace, order=2)
        seconds = perf_counter() - started
    leaks = [finding for finding in report.findings if finding.status == "leak"]
    if not leaks or any(len(leak.probes) != 2 or leak.cycle < LAST_ROUND for leak in leaks):
        failures.append("aes32: the planted leak was not found as a pair in the last round")
    return Goal("aes32: planted leak, s", seconds, "below", 300)


def _write_files(hardware: coco.Hardware, folder: str) -> Path:
    """Writes a design with its labels and its run, and returns the design's path."""
    for name, text in hardware.files.items():
        Path(folder, name).write_text(text)
    return Path(folder, next(iter(hardware.files)))


def _time_proof(design: Path, shares: int, failures: list[str], *options: str) -> float:
    """Returns the seconds of the whole command. If the design is not proved, it adds to `failures`."""
    arguments = ["verify-circuit", design.name, "--clock", "clk", *options]
    arguments += ["--labels", "labels.txt", "--trace", "trace.vcd", "--order", str(shares - 1)]
    started = perf_counter()
    run = subprocess.run([*COCO, *arguments], cwd=design.parent, stdout=subprocess.DEVNULL, check=False)
    if run.returncode:
        failures.append(f"coco {' '.join(arguments)}: not secure")
    return perf_counter() - started


def _encrypt(netlist: Netlist, shares: int) -> tuple[bytes, int]:
    """Returns the ciphertext under random shares and masks, and the cycles from start_i to done_o."""
    data_nets = _nets_of(netlist, "key_i", "text_i")
    control_nets = _nets_of(netlist, "rst_n", "start_i", "rnd_i")
    output_nets = _nets_of(netlist, "cipher_o", "done_o")
    machine = _kernel.Machine(netlist.compiled, data_nets + control_nets, output_nets)
    rng = random.Random(0)
    masks = rng.randbytes(BLOCK_BYTES * (shares - 1))
    data = masks + _xor_of_blocks(KEY + masks) + TEXT
    reset_cycle, start_cycle = -2, 0
    for cycle in range(reset_cycle, 1000):
        rst_n = 0 if cycle == reset_cycle else 1
        start = 1 if cycle == start_cycle else 0
        rnd = rng.getrandbits(len(netlist.signals["rnd_i"].nets))
        control = (rnd << 2 | start << 1 | rst_n).to_bytes(math.ceil(len(control_nets) / 8), "little")
        outputs = machine.cycle(data + control)
        cipher_shares, done = outputs[:-1], outputs[-1]
        if done:
            break
    return _xor_of_blocks(cipher_shares), cycle


def _nets_of(netlist: Netlist, *ports: str) -> list[int]:
    return [net for port in ports for net in netlist.signals[port].nets]


def _xor_of_blocks(blocks: bytes) -> bytes:
    return bytes(reduce(operator.xor, blocks[position::BLOCK_BYTES]) for position in range(BLOCK_BYTES))

"""The generated HPC2 S-box and AES cores: their sizes, their answers, and their proofs."""

from __future__ import annotations

import random
import subprocess
import sys
from functools import reduce
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import coco
from bench.goals import Goal, judge
from coco import _kernel
from coco.netlist.model import Netlist
from coco.netlist.yosys.reading import gather_design, read_design

KEY, TEXT = bytes(range(16)), bytes.fromhex("00112233445566778899aabbccddeeff")
CIPHER = bytes.fromhex("69c4e0d86a7b0430d8cdb78070b4c55a")
MOST_CYCLES = {"aes_sbox": 6, "aes8": 322, "aes32": 105, "aes128": 70}
DIRECT_SECONDS = {("aes_sbox", 2): 2, ("aes_sbox", 3): 300} | {
    (it, 2): 300 for it in ("aes8", "aes32", "aes128")
}


def hpc2() -> list[str]:
    print("| Design | Shares | Cycles | Random bits | Gates | Flops | Direct, s | By composition, s |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    failures, goals = list[str](), list[Goal]()
    for name, shares in product(MOST_CYCLES, (2, 3, 4)):
        made, title = coco.generate_hpc2(name, shares), f"{name} with {shares} shares"
        with TemporaryDirectory() as folder:
            for file, text in made.files.items():
                Path(folder, file).write_text(text)
            design = Path(folder, next(iter(made.files)))
            netlist = read_design(gather_design(design, "clk"))
            bound = DIRECT_SECONDS.get((name, shares))
            direct = _prove(design, shares, failures) if bound else None
            composed = _prove(design, shares, failures, "--compose")
        if name != "aes_sbox" and _encrypted(netlist, shares) != (CIPHER, made.latency):
            failures.append(f"{title}: a wrong ciphertext or latency")
        goals += [(f"{name}: cycles", made.latency, "at most", MOST_CYCLES[name])] * (shares == 2)
        goals += [(f"{title}: direct proof, s", direct, "below", bound)] if bound and direct else []
        sizes = made.latency, made.masks, netlist.gates - len(netlist.flops), len(netlist.flops)
        seconds = f"{f'{direct:.1f}' if direct else ''} | {composed:.1f}"
        print(f"| `{name}` | {shares} | {' | '.join(f'{it:,}' for it in sizes)} | {seconds} |", flush=True)
    goals.append(
        ("The S-box's added registers per share", coco.generate_hpc2("aes_sbox").registers, "at most", 94)
    )
    return failures + judge({}, goals)


def _prove(design: Path, shares: int, failures: list[str], *options: str) -> float:
    """The seconds of the whole command."""
    command = [sys.executable, "-m", "coco", "verify-circuit", design.name, "--clock", "clk", *options]
    command += ["--labels", "labels.txt", "--trace", "trace.vcd", "--order", str(shares - 1)]
    started = perf_counter()
    if subprocess.run(command, cwd=design.parent, stdout=subprocess.DEVNULL, check=False).returncode:
        failures.append(f"{' '.join(command[2:])}: not secure")
    return perf_counter() - started


def _encrypted(netlist: Netlist, shares: int) -> tuple[bytes, int]:
    """The ciphertext under random shares and masks, and the cycles from start_i to done_o."""
    inputs, outputs = (
        [net for port in ports for net in netlist.signals[port].nets]
        for ports in (("key_i", "text_i", "rst_n", "start_i", "rnd_i"), ("cipher_o", "done_o"))
    )
    machine, rng = _kernel.Machine(netlist.compiled, inputs, outputs), random.Random(0)
    masks = rng.randbytes(16 * (shares - 1))
    data = masks + _unshared(KEY + masks) + TEXT
    for cycle in range(-2, 1000):
        control = rng.getrandbits(len(netlist.signals["rnd_i"].nets)) << 2 | (cycle == 0) << 1 | (cycle > -2)
        result = machine.cycle(data + control.to_bytes(-(-len(inputs) // 8) - len(data), "little"))
        if result[-1]:
            break
    return _unshared(result[:-1]), cycle


def _unshared(blocks: bytes) -> bytes:
    return bytes(reduce(int.__xor__, blocks[it::16]) for it in range(16))

"""The Ascon and Keccak permutations that are built from masked Toffoli gates."""

import hashlib
import random
import struct

import pytest

import coco
from coco.support.resources import PROGRAMS

from helpers.ciphers import ascon_round, bit_planes, chi, keccak_round
from helpers.emulation import emulated_outputs
from helpers.shipped import CORE, blames, run, verify

ASCON = PROGRAMS / "ascon_toffoli.S"
KECCAK = PROGRAMS / "keccak_toffoli.S"

# NIST SP 800-232: the initial value of Ascon-Hash256, and the state that the permutation makes of it.
HASH_START = struct.pack("<5Q", 0x0000080100CC0002, 0, 0, 0, 0)
HASH_STATE = struct.pack(
    "<5Q", 0x9B1E5494E934D681, 0x4BC3A01E333751D2, 0xAE65396C6B34B81A, 0x3C7FD4A4D56A4DB3, 0x1A5C464906C5976D
)

# One chi on eleven lanes: five of share 0, five of share 1, and the guard.
CHI_ALONE = f"""
#define BASE x1
#include "{PROGRAMS}/lanes.inc"
#include "{PROGRAMS}/toffoli_chi.inc"
#define LANES A_0, B_0, C_0, D_0, E_0, A_1, B_1, C_1, D_1, E_1, GUARD
# coco: public before = lanes[88]
# coco: output after = lanes[88]
        .globl  _start
_start: la      BASE, lanes
        each_lane load_lane, 0, LANES
        chi
        each_lane store_lane, 0, LANES
        ebreak
        .bss
lanes:  .zero   88
"""

whole_and_broken = pytest.mark.parametrize("defines", [(), ("BREAK_LAST_ROUND",)], ids=["whole", "broken"])
both_permutations = pytest.mark.parametrize("path", [ASCON, KECCAK], ids=lambda path: path.stem)


def on_the_core(path, state, *defines):
    return bytes.fromhex(run(path, CORE, *defines, values={"state": state.hex()}).outputs["permuted"])


def on_unicorn(path, state, *defines, seed=0):
    outputs = emulated_outputs(path, *defines, values={"state": state.hex()}, seed=seed)
    return bytes.fromhex(outputs["permuted"])


def unshared_row(lanes):
    return [lanes[index] ^ lanes[index + 5] for index in range(5)]


def test_chi_permutes_the_sharings_with_their_guard(tmp_path):
    path = tmp_path / "chi.S"
    path.write_text(CHI_ALONE)
    images = set()
    for first in range(0, 2**11, 64):
        before = bit_planes(range(first, first + 64), 11)
        outputs = emulated_outputs(path, values={"before": struct.pack("<11Q", *before).hex()})
        after = struct.unpack("<11Q", bytes.fromhex(outputs["after"]))
        assert unshared_row(after) == chi(unshared_row(before))
        images.update(bit_planes(after, 64))
    assert len(images) == 2**11


@whole_and_broken
def test_ascon_known_answer(defines):
    assert on_the_core(ASCON, HASH_START, *defines) == HASH_STATE


@pytest.mark.parametrize("rounds", [1, 8, 12])
def test_ascon_runs_the_last_rounds(rounds):
    state = random.Random(rounds).randbytes(40)
    lanes = struct.unpack("<5Q", state)
    for number in range(12 - rounds, 12):
        lanes = ascon_round(lanes, number)
    assert on_unicorn(ASCON, state, f"ROUNDS={rounds}", seed=rounds) == struct.pack("<5Q", *lanes)


@whole_and_broken
def test_keccak_computes_sha3(defines):
    message = random.Random(0).randbytes(135)
    state = message + b"\x86" + bytes(64)  # one block: the suffix and the padding share its last byte
    assert on_unicorn(KECCAK, state, *defines)[:32] == hashlib.sha3_256(message).digest()


def test_keccak_runs_the_last_rounds():
    state = random.Random(1).randbytes(200)
    expected = keccak_round(keccak_round(state, 0x80000001), 0x8000000080008008)
    assert on_the_core(KECCAK, state, "ROUNDS=2") == expected


@both_permutations
def test_one_round_is_secure(path):
    assert verify(path, CORE, "ROUNDS=1").verdict == "secure"


@pytest.mark.usefixtures("first_leak_suffices")
@both_permutations
def test_broken_round_is_traced_to_its_line(path):
    report = verify(path, CORE, "ROUNDS=1", "BREAK_LAST_ROUND")
    assert report.verdict == "leak"
    assert blames(report, "unmasks")


@pytest.mark.parametrize(("path", "most"), [(ASCON, 12), (KECCAK, 24)], ids=["ascon", "keccak"])
def test_rounds_out_of_range(path, most):
    for rounds in (0, most + 1):
        with pytest.raises(coco.CocoError, match=f"ROUNDS must be between 1 and {most}"):
            run(path, CORE, f"ROUNDS={rounds}")

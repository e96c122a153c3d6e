"""The masked AES programs: what they compute, and their verdicts."""

import random
from functools import reduce
from operator import xor

import pytest

import coco
from coco.program.model import BuildOptions
from coco.support.resources import PROGRAMS

CORE = "ibex_secured"
AES = PROGRAMS / "aes128.S"
AES_SBOX = PROGRAMS / "aes_sbox.S"

# The example of FIPS 197.
KEY = bytes(range(16))
PLAINTEXT = bytes.fromhex("00112233445566778899aabbccddeeff")
CIPHERTEXT = bytes.fromhex("69c4e0d86a7b0430d8cdb78070b4c55a")


def multiply(a, b):
    product = reduce(xor, (a << i for i in range(8) if b >> i & 1), 0)
    for i in reversed(range(7)):
        if product >> (8 + i) & 1:
            product ^= 0x11B << i
    return product


def substitute(byte):
    inverse = next((other for other in range(256) if multiply(byte, other) == 1), 0)
    return reduce(xor, ((inverse * 0x101 >> (8 - i)) & 0xFF for i in range(5)), 0x63)


@pytest.fixture(scope="module")
def sbox():
    return [substitute(byte) for byte in range(256)]


def mix_columns(state):
    return [
        reduce(xor, (multiply(state[column + (row + i) % 4], f) for i, f in enumerate((2, 3, 1, 1))))
        for column in range(0, 16, 4)
        for row in range(4)
    ]


def reference_encrypt(sbox, key, plaintext, rounds):
    key, rcon = list(key), 1
    state = list(map(xor, plaintext, key))
    for left in reversed(range(rounds)):
        for i in range(16):
            key[i] ^= key[i - 4] if i >= 4 else sbox[key[12 + (i + 1) % 4]] ^ (rcon if i == 0 else 0)
        rcon = multiply(rcon, 2)
        state = [sbox[state[5 * i % 16]] for i in range(16)]
        state = list(map(xor, mix_columns(state) if left else state, key))
    return bytes(state)


def run(program, values, seed, defines=()):
    options = BuildOptions(defines=defines)
    return coco.run([program], CORE, options=options, values=values, seed=seed, simulator="builtin").outputs


def encrypt(key, plaintext, seed=0, defines=()):
    outputs = run(AES, {"key": key.hex(), "plaintext": plaintext.hex()}, seed, defines)
    return bytes.fromhex(outputs["ciphertext"])


def planes(name, lanes):
    words = (sum((byte >> bit & 1) << lane for lane, byte in enumerate(lanes)) for bit in range(8))
    return {f"{name}{bit}": f"{word:08x}" for bit, word in enumerate(words)}


def test_sbox_on_every_input(sbox):
    for first in range(0, 256, 32):
        outputs = run(AES_SBOX, planes("in", range(first, first + 32)), seed=first)
        assert outputs == planes("out", sbox[first : first + 32])


@pytest.mark.parametrize("defines", [(), ("BREAK_LAST_ROUND",)], ids=["whole", "broken"])
def test_known_answer(defines):
    assert encrypt(KEY, PLAINTEXT, defines=defines) == CIPHERTEXT


@pytest.mark.parametrize("rounds", [1, 2, 10, 100])
def test_random_key(sbox, rounds):
    rng = random.Random(rounds)
    key, plaintext = rng.randbytes(16), rng.randbytes(16)
    expected = reference_encrypt(sbox, key, plaintext, rounds)
    assert encrypt(key, plaintext, seed=rounds, defines=(f"ROUNDS={rounds}",)) == expected


@pytest.mark.parametrize("program", [AES_SBOX, AES], ids=lambda path: path.stem)
def test_secure(program):
    assert coco.verify([program], CORE, simulator="builtin").verdict == "secure"


def test_broken_last_round_is_traced_to_its_line():
    options = BuildOptions(defines=("BREAK_LAST_ROUND",))
    report = coco.verify([AES], CORE, options=options, simulator="builtin")
    # The line after the directive, counted from 1.
    line = AES.read_text().splitlines().index("#ifdef BREAK_LAST_ROUND") + 2
    assert report.verdict == "leak"
    for finding in report.findings:
        assert finding.status == "leak"
        assert any(i.file.endswith(AES.name) and i.line == line for i in finding.instructions)

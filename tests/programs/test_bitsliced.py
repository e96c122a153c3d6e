"""The programs of programs/bitsliced/, against plain Python and known answers."""

import random
import struct

import pytest

import coco
from coco.support.resources import PROGRAMS

CORE = "ibex_secured"
FOLDER = PROGRAMS / "bitsliced"


def options(*defines):
    return coco.BuildOptions(defines=defines)


def packed(words):
    return struct.pack(f"<{len(words)}I", *words).hex()


def run(name, *defines, **values):
    values = {key: packed(words) for key, words in values.items()}
    result = coco.run(FOLDER / name, CORE, options=options(*defines), values=values, simulator="builtin")
    return {
        key: list(struct.unpack(f"<{len(it) // 8}I", bytes.fromhex(it))) for key, it in result.outputs.items()
    }


def ror(word, bits):
    return (word >> bits | word << 32 - bits) % 2**32


def crax(x, y, key):
    constants = 2 * [0xB7E15162, 0xBF715880, 0x38B4DA56, 0x324E7738, 0xBB1185EB]
    for step, constant in enumerate(constants):
        x, y = x ^ step ^ key[step % 2 * 2], y ^ key[step % 2 * 2 + 1]
        for p, q in ((31, 24), (17, 17), (0, 31), (24, 16)):
            x = (x + ror(y, p)) % 2**32
            x, y = x ^ constant, y ^ ror(x, q)
    return x ^ key[0], y ^ key[1]


def chacha20(key, text):
    start = [*struct.unpack("<4I", b"expand 32-byte k"), *key, *text]
    x = list(start)
    for skew in [0, 1] * 10:
        for column in range(4):
            a, b, c, d = (4 * row + (column + row * skew) % 4 for row in range(4))
            for p, q, r, bits in ((a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7)):
                x[p] = (x[p] + x[q]) % 2**32
                x[r] = ror(x[r] ^ x[p], 32 - bits)
    return [(a + b) % 2**32 for a, b in zip(x, start, strict=True)]


@pytest.mark.parametrize("defines", [(), ("AGAIN", "REFRESH=1")])
def test_adder(defines):
    rng = random.Random(1)
    a, b = ([2**32 - 1, *(rng.getrandbits(32) for _ in range(31))] for _ in range(2))
    expected = [(x + y * (1 + bool(defines))) % 2**32 for x, y in zip(a, b, strict=True)]
    assert run("add32.S", *defines, a=a, b=b) == {"sum": expected}


def test_crax():
    rng, key = random.Random(2), [0x03020100, 0x07060504, 0x0B0A0908, 0x0F0E0D0C]
    x, y = ([it, *(rng.getrandbits(32) for _ in range(31))] for it in (0x33221100, 0x77665544))
    result = run("crax.S", key=key, x=x, y=y)
    blocks = list(zip(result["x_out"], result["y_out"], strict=True))
    assert blocks[0] == (0x6203C5BE, 0x7AE77255)
    assert blocks == [crax(*it, key) for it in zip(x, y, strict=True)]


def test_chacha20():
    key, nonce = struct.unpack("<8I", bytes(range(32))), [0x09000000, 0x4A000000, 0]
    stream = run("chacha20.S", key=key, text=[1, *nonce])["stream"]
    assert (stream[0], stream[15]) == (0xE4E7F110, 0x4E3C50A2)
    assert stream == [word for block in range(8) for word in chacha20(key, [1 + block, *nonce])]


@pytest.mark.parametrize(
    ("defines", "verdict"), [((), "secure"), (("AGAIN",), "leak"), (("AGAIN", "REFRESH=1"), "secure")]
)
def test_adding_b_to_the_sum_needs_a_refresh(defines, verdict):
    report = coco.verify(
        FOLDER / "add32.S", CORE, options=options(*defines), model="value", simulator="builtin"
    )
    assert report.verdict == verdict

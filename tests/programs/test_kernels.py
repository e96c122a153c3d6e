"""The shipped conversion, butterfly, table look-up and Keccak permutation."""

import hashlib
import random
import struct

import pytest

import coco
from coco import BuildOptions
from coco.support.resources import PROGRAMS

from helpers.shipped import CORE, edited, words

GOUBIN, BUTTERFLY, TABLE, KECCAK = (
    PROGRAMS / f"{name}.S" for name in ("goubin_b2a", "ntt_butterfly", "table_lookup", "keccak_f1600")
)
Q = 3329


def run(path, values, *defines, seed=0):
    """A run of a program whose secrets are bytes in memory."""
    values = {name: value.hex() for name, value in values.items()}
    options = BuildOptions(defines=defines)
    return coco.run([path], CORE, options=options, values=values, seed=seed, simulator="builtin")


def verify(path, *defines):
    return coco.verify(path, CORE, options=BuildOptions(defines=defines), simulator="builtin")


def assert_leaks_at(report, text):
    assert report.verdict == "leak"
    assert any(text in culprit.source for finding in report.findings for culprit in finding.instructions)


@pytest.mark.parametrize("path", [GOUBIN, BUTTERFLY, TABLE], ids=lambda path: path.stem)
def test_secure(path):
    assert verify(path).verdict == "secure"


@pytest.mark.parametrize("x", [0, 0xFFFFFFFF, 0x9E3779B9])
def test_goubin_keeps_the_value(x):
    assert words(GOUBIN, {"x": x}, seed=x) == {"y": x}


@pytest.mark.parametrize("separator", ["X above, R below", "R above, X below", "all bits of X"])
def test_goubin_needs_each_nop(separator, tmp_path):
    twin = edited(tmp_path, "goubin_b2a", f"nop{' ' * 29}# {separator}", "#")
    assert verify(twin).verdict == "leak"


@pytest.mark.parametrize(
    ("a", "b", "zeta"), [(0, 0, 1729), (Q - 1, Q - 1, Q - 1), (1, Q - 1, 1), (1234, 2345, 17), (7, 3000, 0)]
)
def test_butterfly(a, b, zeta):
    values = {"a": struct.pack("<H", a), "b": struct.pack("<H", b)}
    execution = run(BUTTERFLY, values, f"ZETA={zeta}", seed=a).execution
    outputs = {item.name: item.places for item in execution.program.annotations if item.kind == "output"}
    for name, expected in {"sum": a + zeta * b, "difference": a - zeta * b}.items():
        shares = [execution.read(place) for place in outputs[name]]
        assert sum(shares) % Q == expected % Q
        assert max(shares) < Q


def test_butterfly_leaks_if_a_register_keeps_the_first_share(tmp_path):
    twin = edited(tmp_path, "ntt_butterfly", "register, A, B, SUM", "register, A, SUM")
    assert_leaks_at(verify(twin), "share1")


def gf256_square(value):
    square = sum((value >> bit & 1) << 2 * bit for bit in range(8))
    for bit in reversed(range(8, 15)):
        square ^= (square >> bit & 1) * (0x11B << bit - 8)
    return square


def test_table_squares_each_byte():
    for seed in range(3):
        x = random.Random(seed).randbytes(4)
        result = run(TABLE, {"x": x}, seed=seed)
        assert result.outputs == {"y": bytes(map(gf256_square, x)).hex()}
    assert result.execution.memory(result.execution.register(5), 256) == bytes(map(gf256_square, range(256)))


def test_table_leaks_if_the_index_is_unmasked(tmp_path):
    lookup = "lbu INDEX, share0; lbu ENTRY, share1; xor INDEX, INDEX, ENTRY; or INDEX, INDEX, TABLE\n"
    lookup += "lbu ENTRY, 0(INDEX)\nebreak"
    report = verify(edited(tmp_path, "table_lookup", "square  share0", lookup))
    assert_leaks_at(report, "xor INDEX")
    assert any("memory" in net for finding in report.findings for net in finding.pairs)


def keccak(state, *defines):
    return bytes.fromhex(run(KECCAK, {"state": state}, *defines).outputs["permuted"])


def keccak_round(state, constant):
    """One round, bit by bit in the manner of FIPS 202."""
    bits = int.from_bytes(state, "little")
    cells = [(x, y, z) for y in range(5) for x in range(5) for z in range(64)]
    a = {cell: bits >> index & 1 for index, cell in enumerate(cells)}
    parity = {(x, z): sum(a[x, y, z] for y in range(5)) % 2 for x in range(5) for z in range(64)}
    a = {
        (x, y, z): a[x, y, z] ^ parity[(x - 1) % 5, z] ^ parity[(x + 1) % 5, (z - 1) % 64]
        for x, y, z in cells
    }
    turn, x, y = {(0, 0): 0}, 1, 0
    for step in range(24):
        turn[x, y] = (step + 1) * (step + 2) // 2
        x, y = y, (2 * x + 3 * y) % 5
    a = {(y, (2 * x + 3 * y) % 5, (z + turn[x, y]) % 64): a[x, y, z] for x, y, z in cells}
    chi = (a[x, y, z] ^ (~a[(x + 1) % 5, y, z] & a[(x + 2) % 5, y, z]) for x, y, z in cells)
    return (sum(bit << index for index, bit in enumerate(chi)) ^ constant).to_bytes(200, "little")


def test_keccak_computes_sha3():
    message = random.Random(0).randbytes(135)
    state = message + b"\x86" + bytes(64)  # one block: the suffix and the padding share its last byte
    assert keccak(state)[:32] == hashlib.sha3_256(message).digest()


def test_keccak_with_fewer_rounds_runs_the_last_ones():
    state = random.Random(1).randbytes(200)
    expected = keccak_round(keccak_round(state, 0x80000001), 0x8000000080008008)
    assert keccak(state, "ROUNDS=2") == expected


def test_keccak_is_secure_from_one_round_into_the_next():
    assert verify(KECCAK, "ROUNDS=2").verdict == "secure"


def test_keccak_leaks_if_chi_has_no_masks(tmp_path):
    twin = edited(tmp_path, "keccak_f1600", "lw      MASK, %lo(coco_rng)(x0)", "nop")
    assert_leaks_at(verify(twin, "ROUNDS=1"), "chi_row")


@pytest.mark.parametrize(
    ("path", "define", "message"),
    [
        (KECCAK, "ROUNDS=0", "ROUNDS must be between 1 and 24"),
        (KECCAK, "ROUNDS=25", "ROUNDS must be between 1 and 24"),
        (BUTTERFLY, "ZETA=3329", "ZETA must be between 0 and 3328"),
    ],
)
def test_parameter_out_of_range(path, define, message):
    with pytest.raises(coco.CocoError, match=message):
        verify(path, define)

"""The shipped conversion, butterfly, table look-up and Keccak permutation."""

import hashlib
import random
import struct

import pytest

import coco
from coco.support.resources import PROGRAMS

from helpers import shipped
from helpers.ciphers import keccak_round
from helpers.emulation import emulated_outputs
from helpers.ise_reference import times
from helpers.shipped import CORE, blames, edited, words

GOUBIN = PROGRAMS / "goubin_b2a.S"
BUTTERFLY = PROGRAMS / "ntt_butterfly.S"
TABLE = PROGRAMS / "table_lookup.S"
KECCAK = PROGRAMS / "keccak_f1600.S"
Q = 3329


def run(path, values, *defines, seed=0):
    """Runs a program whose secrets are bytes in memory."""
    values = {name: value.hex() for name, value in values.items()}
    return shipped.run(path, CORE, *defines, values=values, seed=seed)


def verify(path, *defines):
    return shipped.verify(path, CORE, *defines)


def assert_leaks_at(report, text):
    assert report.verdict == "leak"
    assert blames(report, text)


@pytest.mark.parametrize("path", [GOUBIN, BUTTERFLY, TABLE], ids=lambda path: path.stem)
def test_secure(path):
    assert verify(path).verdict == "secure"


@pytest.mark.parametrize("x", [0, 0xFFFFFFFF, 0x9E3779B9])
def test_goubin_keeps_the_value(x):
    assert words(GOUBIN, {"x": x}, seed=x) == {"y": x}


@pytest.mark.usefixtures("first_leak_suffices")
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


@pytest.mark.usefixtures("first_leak_suffices")
def test_butterfly_leaks_if_a_register_keeps_the_first_share(tmp_path):
    twin = edited(tmp_path, "ntt_butterfly", "register, A, B, SUM", "register, A, SUM")
    assert_leaks_at(verify(twin), "share1")


def gf256_square(value):
    return times(value, value)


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


def test_keccak_computes_sha3():
    message = random.Random(0).randbytes(135)
    state = message + b"\x86" + bytes(64)  # one block: the suffix and the padding share its last byte
    permuted = emulated_outputs(KECCAK, values={"state": state.hex()})["permuted"]
    assert bytes.fromhex(permuted)[:32] == hashlib.sha3_256(message).digest()


def test_keccak_with_fewer_rounds_runs_the_last_ones():
    state = random.Random(1).randbytes(200)
    expected = keccak_round(keccak_round(state, 0x80000001), 0x8000000080008008)
    assert keccak(state, "ROUNDS=2") == expected


def test_keccak_is_secure_from_one_round_into_the_next():
    assert verify(KECCAK, "ROUNDS=2").verdict == "secure"


@pytest.mark.usefixtures("first_leak_suffices")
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

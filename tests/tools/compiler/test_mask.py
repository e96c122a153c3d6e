"""`coco mask`: known answers, clang's own build of the same C, and proofs."""

import random
import re
import subprocess
import sys

import pytest

import coco
from coco.support.resources import PROGRAMS

from helpers.c_functions import random_function

CORE = "ibex_secured"
HEAD = """#include <stdint.h>
uint32_t k[2]; // coco: secret k
uint32_t p;    // coco: public p
uint32_t y;    // coco: output y
"""
CHACHA20 = (
    "10f1e7e4d13b5915500fdd1fa32071c4c7d1f4c733c068030422aa9ac3d46c4e"
    "d2826446079faa0914c2d705d98b02a2b5129cd1de164eb9cbd083e8a2503c4e"
)
ANSWERS = {
    "aes128": (
        bytes(range(16)).hex(),
        "00112233445566778899aabbccddeeff",
        "69c4e0d86a7b0430d8cdb78070b4c55a",
    ),
    "present": ("ff" * 10, "00" * 8, "e72c46c0f5945049"),
    "speck": ("0001020308090a0b1011121318191a1b", "2d4375747465723b", "8b024e4548a56f8c"),
    "crax": (bytes(range(16)).hex(), "0011223344556677", "bec503625572e77a"),
    "chacha20": (bytes(range(32)).hex(), "01000000000000090000004a00000000", CHACHA20),
}


def masked(folder, source, *defines, **keywords):
    result = coco.mask(source, options=coco.BuildOptions(defines=defines), **keywords)
    (folder / "masked.S").write_text(result.text)
    return folder / "masked.S"


def written(folder, text):
    (folder / "plain.c").write_text(text)
    return folder / "plain.c"


def with_main(folder, body, before=""):
    """The body is line 6."""
    return written(folder, f"{HEAD}{before} int main(void) {{\n{body}\nreturn 0; }}\n")


def outputs(path, values, seed=0, defines=()):
    options = coco.BuildOptions(defines=defines)
    return coco.run(path, CORE, values=values, seed=seed, simulator="builtin", options=options).outputs


def verdict(path, model="value"):
    return coco.verify(path, CORE, model=model, simulator="builtin", timeout=60).verdict


@pytest.mark.parametrize("name", ANSWERS)
def test_known_answers(tmp_path, name):
    key, text, expected = ANSWERS[name]
    path = masked(tmp_path, PROGRAMS / "c" / f"{name}.c")
    assert outputs(path, {"key": key, "text": text}) == {"out": expected}


@pytest.mark.parametrize(("name", "rounds"), [("aes128", 2), ("present", 3), ("speck", 27), ("chacha20", 1)])
def test_ciphers_are_proved(tmp_path, name, rounds):
    assert verdict(masked(tmp_path, PROGRAMS / "c" / f"{name}.c", f"ROUNDS={rounds}")) == "secure"


@pytest.mark.parametrize("seed", range(16))
def test_random_functions(tmp_path, seed):
    rng = random.Random(seed)
    source = written(tmp_path, random_function(rng))
    path = masked(tmp_path, source)
    for run in range(3):
        values = {"key": rng.randbytes(16).hex(), "text": rng.randbytes(8).hex()}
        assert outputs(path, values, run) == outputs(source, values)
    # A branch on a public label has no verdict, so the proof is for one value of them.
    path.write_text(re.sub(r"# coco: public.*", "", path.read_text()))
    assert verdict(path) == "secure"


@pytest.mark.parametrize("table", ["present_sbox", "des_sbox", "aes_sbox"])
@pytest.mark.parametrize(
    "keywords",
    [
        {"tables": "recomputed"},
        *({"optimisations": it} for it in ((), ["modulo"], ["zero"], ["zero", "sparse"])),
    ],
    ids=str,
)
def test_each_way_to_look_up(tmp_path, table, keywords):
    source = written(
        tmp_path,
        f'#include "{PROGRAMS}/c/sboxes.h"\nuint8_t x[8], y[8];\n// coco: secret x\n// coco: output y\n'
        f"int main(void) {{ for (int i = 0; i < 8; i++) y[i] = {table}[x[i] % sizeof {table}]; }}",
    )
    values = {"x": "0001ff" + random.Random(table).randbytes(5).hex()}
    assert outputs(masked(tmp_path, source, **keywords), values) == outputs(source, values)


@pytest.mark.parametrize(
    ("declaration", "lookup"),
    [
        ("uint16_t t[16]", "t[k[0] >> 28]"),
        ("uint8_t t[4][16]", "t[p & 3][k[0] & 15]"),
        ("uint8_t t[4][16]", "t[k[1] & 3][k[0] & 15]"),
        ("int16_t t[10]", "t[(k[0] & 7) + 2]"),
        ("uint8_t t[16]", "(t + 8)[(int32_t)k[0] >> 28]"),
    ],
)
def test_tables_of_other_shapes(tmp_path, declaration, lookup):
    rng, size = (
        random.Random(lookup),
        {"4": 64, "16": 16, "10": 10}[re.findall(r"\[(\d+)", declaration)[0]],
    )
    entries = ", ".join(str(rng.getrandbits(int(re.findall(r"\d+", declaration)[0]))) for _ in range(size))
    source = with_main(tmp_path, f"y = {lookup};", f"static const {declaration} = {{{entries}}};")
    path = masked(tmp_path, source)
    for _ in range(3):
        values = {"k": rng.randbytes(8).hex(), "p": rng.randbytes(4).hex()}
        assert outputs(path, values) == outputs(source, values)
    path.write_text(re.sub(r"# coco: public.*", "", path.read_text()))
    assert verdict(path) == "secure"


@pytest.mark.parametrize(
    ("body", "refreshes"),
    [
        ("y = k[0] & k[1];", 0),
        ("y = (k[0] ^ k[1]) & k[1];", 0),
        ("y = (k[0] & 0xffff) & k[0] >> 16;", 0),
        ("y = (k[0] & k[1]) & k[0];", 0),
        ("y = k[0] & k[0] >> 1;", 1),
        ("y = k[0] & ~k[0];", 1),
        ("uint32_t a = k[0]; for (int i = 0; i < 3; i++) a = (a & k[1]) << 1; y = a;", 0),
        ("uint32_t a = k[0], b = k[1]; for (int i = 0; i < 3; i++) { y = a & b; a = b; }", 1),
        ("y = k[1]; for (int i = 0; i < 2; i++) y = k[i] & k[1];", 1),
    ],
)
def test_refreshes_go_only_where_needed(tmp_path, body, refreshes):
    source = with_main(tmp_path, body)
    assert coco.mask(source).refreshes == refreshes
    assert verdict(masked(tmp_path, source)) == "secure"


@pytest.mark.parametrize("product", ["k[0] * 45", "((uint64_t)k[1] << 32 | k[0]) * 0x10000000b >> 16"])
def test_products_with_constants_are_proved(tmp_path, product):
    assert verdict(masked(tmp_path, with_main(tmp_path, f"y = {product};"))) == "secure"


def test_a_left_out_refresh_would_leak(tmp_path, monkeypatch):
    monkeypatch.setattr("coco.tools.compiler.passes.needing_refresh", lambda *_: set())
    assert verdict(masked(tmp_path, with_main(tmp_path, "y = k[0] & ~k[0];"))) == "leak"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("if (k[0] & 1) y = p;", "this branch depends on the secret 'k'"),
        ("for (uint32_t i = 0; i < k[1]; i++) y ^= p;", "this branch depends"),
        ("uint32_t a[2] = {0}, *q = a; *q = k[0]; while (a[p & 1]) y++;", "this branch depends"),
        ("y = k[0] / 3;", "no rule for a division"),
        ("y = k[0] * k[1];", "no rule for a product"),
        ("y = p << (k[0] & 7);", "no rule for a shift"),
        ("static uint8_t t[4]; t[k[0] & 3] = 1;", "a store whose address depends"),
        ("y = k[k[0] & 1];", "not a constant table"),
        ("static const uint8_t t[512] = {1}; y = t[k[0] & 511];", "9 secret bits; the limit is 8"),
        ("y = k[5];", "outside 'k'"),
        ("y = k[0] * 0.5;", "floating point"),
        ("extern int other(int); y = other(k[0]);", "none of the given files defines"),
        ('__asm__("nop");', "assembly within C"),
        ("y = ;", "expected expression"),
    ],
)
def test_refusals_name_the_line(tmp_path, body, cause):
    with pytest.raises(coco.CocoError, match=rf"plain\.c:6: .*{cause}"):
        coco.mask(with_main(tmp_path, body))


def test_a_masked_table_is_repaired_into_the_default_model(tmp_path):
    path = masked(tmp_path, PROGRAMS / "c" / "sbox.c")
    assert verdict(path, "glitch+transition") == "leak"
    assert coco.fix(path, CORE, simulator="builtin").report.verdict == "secure"


def test_the_command(tmp_path):
    def command(*arguments):
        call = [sys.executable, "-m", "coco", "mask", *arguments]
        return subprocess.run(call, cwd=tmp_path, capture_output=True, text=True)

    with_main(tmp_path, "if (k[0]) y = 1;")
    refused = command("plain.c", "-o", "out.S")
    assert (refused.returncode, (tmp_path / "out.S").exists()) == (2, False)
    assert "plain.c:6" in refused.stderr

    with_main(tmp_path, "y = k[0] + p;")
    assert command("plain.c", "-o", "plain.c").returncode == 2
    assert command("plain.c", "-o", "out.S").returncode == 0
    assert outputs(tmp_path / "out.S", {"k": "ff00000000000000", "p": "01000000"}) == {"y": "00010000"}

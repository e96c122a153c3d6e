"""Tests `coco mask` against known answers and clang's own build of the same C, and proves what it writes."""

import random
import re

import pytest

import coco
from coco.support.resources import PROGRAMS

from differential.judge import differences
from differential.machine import Machine
from helpers.c_functions import random_function
from helpers.command_line import run_coco
from helpers.long_cases import long, long_but_for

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
# The key, the text and the result of each cipher.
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
    """Returns the path of the assembly that `coco.mask` makes of the source."""
    result = coco.mask(source, options=coco.BuildOptions(defines=defines), **keywords)
    path = folder / "masked.S"
    path.write_text(result.text)
    return path


def written(folder, text):
    path = folder / "plain.c"
    path.write_text(text)
    return path


def with_main(folder, body, declarations=""):
    """Returns the path of a C file with the variables of HEAD. The body of its `main` is line 6."""
    return written(folder, f"{HEAD}{declarations} int main(void) {{\n{body}\nreturn 0; }}\n")


def outputs_on_core(path, values, core=CORE):
    return coco.run(path, core, values=values, simulator="builtin").outputs


def verdict(path, model="value", core=CORE):
    return coco.verify(path, core, model=model, simulator="builtin", timeout=60).verdict


def with_public_inputs_fixed(path):
    """Drops the `public` annotations. A branch on one has no verdict, so a proof is for one value of them."""
    path.write_text(re.sub(r"[#@] coco: public.*", "", path.read_text()))
    return path


@pytest.mark.parametrize(
    ("isa", "core", "name"),
    [
        *((model, model, name) for model in ("rv32", "thumb2") for name in ANSWERS),
        ("rv32", CORE, "speck"),
        *(long("rv32", CORE, name) for name in ANSWERS if name != "speck"),
    ],
)
def test_known_answers(tmp_path, name, isa, core):
    key, text, expected = ANSWERS[name]
    path = masked(tmp_path, PROGRAMS / "c" / f"{name}.c", isa=isa)
    assert outputs_on_core(path, {"key": key, "text": text}, core) == {"out": expected}


@pytest.mark.parametrize(
    ("name", "rounds"), [long("aes128", 2), ("present", 3), ("speck", 27), ("chacha20", 1)]
)
def test_ciphers_are_proved(tmp_path, name, rounds):
    assert verdict(masked(tmp_path, PROGRAMS / "c" / f"{name}.c", f"ROUNDS={rounds}")) == "secure"


@pytest.mark.parametrize(
    ("name", "define"), [("sbox", "TABLE=aes_sbox"), ("present", "ROUNDS=2"), ("speck", "ROUNDS=27")]
)
def test_thumb2_code_is_proved_word_by_word(tmp_path, name, define):
    path = masked(tmp_path, PROGRAMS / "c" / f"{name}.c", define, isa="thumb2")
    assert verdict(path, core="thumb2") == "secure"


@pytest.mark.parametrize(
    ("isa", "keywords", "expected"),
    [
        ("thumb2", {"optimisations": []}, "secure"),
        ("thumb2", {"tables": "recomputed"}, "secure"),
        ("rv32", {}, "secure"),
        ("rv32", {"tables": "recomputed"}, "leak"),
    ],
    ids=str,
)
def test_lookups_under_probes_that_see_whole_words(tmp_path, isa, keywords, expected):
    """In RV32 code, four entries of a recomputed table lie in one word, and have one mask."""
    assert verdict(masked(tmp_path, PROGRAMS / "c" / "sbox.c", isa=isa, **keywords), core=isa) == expected


@pytest.mark.parametrize("seed", range(4))
def test_random_functions_in_thumb2_are_proved(tmp_path, seed):
    path = masked(tmp_path, written(tmp_path, random_function(random.Random(seed))), isa="thumb2")
    assert verdict(with_public_inputs_fixed(path), core="thumb2") == "secure"


@pytest.mark.parametrize("seed", long_but_for(range(8), range(16)))
def test_random_functions(tmp_path, seed):
    source = written(tmp_path, random_function(random.Random(seed)))
    assert not differences(source, ["out"], seed)
    assert verdict(with_public_inputs_fixed(source.with_suffix(".s"))) == "secure"


@pytest.mark.parametrize("table", ["present_sbox", "des_sbox", "aes_sbox"])
@pytest.mark.parametrize(
    "keywords",
    [
        {"tables": "recomputed"},
        {"optimisations": []},
        {"optimisations": ["modulo"]},
        {"optimisations": ["zero"]},
        {"optimisations": ["zero", "sparse"]},
    ],
    ids=str,
)
def test_each_way_to_look_up_gives_every_entry(tmp_path, table, keywords):
    source = written(
        tmp_path,
        f"""#include "{PROGRAMS}/c/sboxes.h"
        uint8_t x[256]; // coco: secret x
        uint8_t y[256]; // coco: output y
        int main(void) {{ for (int i = 0; i < 256; i++) y[i] = {table}[x[i] % sizeof {table}]; }}
        """,
    )
    rng = random.Random(table)
    secrets = {"x": bytes(range(256))}
    expected = Machine(source, rng).run(secrets, {}, ["y"])
    assert Machine(masked(tmp_path, source, **keywords), rng).run(secrets, {}, ["y"]) == expected


# The masks keep the polynomials' tables within 4 KiB. A core with more memory would be built for this test
# alone, and that takes many times longer than the test.
@pytest.mark.parametrize(
    ("declaration", "entry_count", "entry_mask", "lookup"),
    [
        ("uint16_t t[16]", 16, 0x0FFF, "t[k[0] >> 28]"),
        ("uint8_t t[4][16]", 64, 0xFF, "t[p & 3][k[0] & 15]"),
        ("uint8_t t[4][16]", 64, 0x3F, "t[k[1] & 3][k[0] & 15]"),
        ("int16_t t[10]", 10, 0xFF0F, "t[(k[0] & 7) + 2]"),
        ("uint8_t t[16]", 16, 0xFF, "(t + 8)[(int32_t)k[0] >> 28]"),
    ],
)
def test_tables_of_other_shapes(tmp_path, declaration, entry_count, entry_mask, lookup):
    rng = random.Random(lookup)
    entries = ", ".join(str(rng.getrandbits(16) & entry_mask) for _ in range(entry_count))
    source = with_main(tmp_path, f"y = {lookup};", f"static const {declaration} = {{{entries}}};")
    path = masked(tmp_path, source)
    plain_machine, masked_machine = Machine(source, rng), Machine(path, rng)
    for _ in range(32):
        secrets, publics = {"k": rng.randbytes(8)}, {"p": rng.randbytes(4)}
        assert masked_machine.run(secrets, publics, ["y"]) == plain_machine.run(secrets, publics, ["y"])
    assert verdict(with_public_inputs_fixed(path)) == "secure"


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


@pytest.mark.parametrize(
    ("product", "refreshes", "expected"),
    [("words[0] & words[1]", 0, "01020000"), ("words[0] & words[0] >> 8", 1, "02040000")],
)
def test_an_array_of_bytes_may_be_read_as_words(tmp_path, product, refreshes, expected):
    source = written(
        tmp_path,
        f"""#include <stdint.h>
        uint8_t key[8]; // coco: secret key
        uint32_t y;     // coco: output y
        int main(void) {{ uint32_t *words = (uint32_t *)key; y = {product}; }}
        """,
    )
    assert coco.mask(source).refreshes == refreshes
    path = masked(tmp_path, source)
    assert outputs_on_core(path, {"key": "03060c30f1f2f3c0"}) == {"y": expected}
    assert verdict(path) == "secure"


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
    """The table takes only one multiplication, since the time of a repair grows faster than the code."""
    source = with_main(tmp_path, "y = t[k[0] & 3];", "static const uint8_t t[4] = {0, 0, 0, 1};")
    path = masked(tmp_path, source)
    assert verdict(path, "glitch+transition") == "leak"
    assert coco.fix(path, CORE, simulator="builtin").report.verdict == "secure"


def test_the_shipped_lookup_is_secure_value_by_value_only(tmp_path):
    path = masked(tmp_path, PROGRAMS / "c" / "sbox.c")
    assert verdict(path, "value") == "secure"
    assert verdict(path, "glitch+transition") == "leak"


def test_the_command_writes_nothing_if_it_refuses(tmp_path):
    with_main(tmp_path, "if (k[0]) y = 1;")
    refused = run_coco("mask", "plain.c", "-o", "out.S", folder=tmp_path)
    assert refused.returncode == 2
    assert "plain.c:6" in refused.stderr
    assert not (tmp_path / "out.S").exists()


def test_the_command_writes_assembly_but_not_over_its_source(tmp_path):
    with_main(tmp_path, "y = k[0] + p;")
    assert run_coco("mask", "plain.c", "-o", "plain.c", folder=tmp_path).returncode == 2
    assert run_coco("mask", "plain.c", "-o", "out.S", folder=tmp_path).returncode == 0
    values = {"k": "ff00000000000000", "p": "01000000"}
    assert outputs_on_core(tmp_path / "out.S", values) == {"y": "00010000"}

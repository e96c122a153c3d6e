"""Tests `coco mask` against clang's own build of the same C, both under Unicorn."""

import pytest

import coco

from differential.generate import HEAD
from differential.judge import BATCH, Outcome, differences, judge
from helpers.long_cases import long_but_for

TABLES = """
#define SIXTEEN(n) n+16, n+33, n+50, n+67, n+84, n+101, n+118, n+7, n+9, n+2, n+77, n+3, n+5, n+90, n+1, n+6
#define MANY(n) SIXTEEN(n), SIXTEEN(n + 1), SIXTEEN(n + 2), SIXTEEN(n + 3)
static const uint8_t small[16] = {SIXTEEN(0)};
static const uint8_t large[512] = {MANY(0), MANY(4), MANY(8), MANY(12), MANY(16), MANY(20), MANY(24)};
static const int32_t words[16] = {SIXTEEN(-70000)};
static const struct { uint8_t a, b, c; } triples[256] = {MANY(0), MANY(4), MANY(8), MANY(12), MANY(16)};
"""
STRUCTS = """
struct state { uint8_t head[4], tail[4]; };
struct nested { struct state first; uint8_t last[4]; };
struct context { uint8_t before[4], rounds, after[4]; };
"""
FILL = "for (unsigned i = 0; i < (text[0] & 1) + 7; i++) bytes[i] = key[0];"


def written(folder, body):
    """Returns the path of a C file whose `main` has this body, and may use all the declarations above."""
    source = folder / "plain.c"
    output = "uint64_t out; // coco: output out"
    source.write_text(f"{HEAD}{TABLES}{STRUCTS}{output}\nint main(void) {{ {body} return 0; }}\n")
    return source


@pytest.mark.parametrize("first", long_but_for(range(0, 16, BATCH), range(0, 36, BATCH)))
def test_generated_functions(tmp_path, first):
    seeds = range(first, first + BATCH)
    assert judge(seeds, tmp_path) == dict.fromkeys(seeds, Outcome("equal"))


def test_a_wrong_sum_is_found(tmp_path, monkeypatch):
    def sum_without_carries(arithmetic, a, b):
        return arithmetic.build.xor(a, b)

    monkeypatch.setattr("coco.tools.compiler.arithmetic.Arithmetic.sum", sum_without_carries)
    assert list(differences(written(tmp_path, "out = key[0] + key[1];"), ["out"])) == ["out"]


@pytest.mark.parametrize(
    "entry",
    [
        "(small + 8)[(int32_t)key[0] >> 28]",
        "(small + 16)[~(int)(key[0] & 15)]",
        "(small + (key[0] & 7) + 3)[-(int)(text[0] & 3)]",
        "(text[0] & 1 ? small + 16 : small + 8)[-1 - (int)(key[0] & 7)]",
        "(&small[(key[0] & 15) + 1])[-1]",
        "(large + 300)[(int8_t)key[0]]",
        "*(words + 15 - (key[0] & 15))",
        "(triples + 128)[(int8_t)key[0]].b",
    ],
)
def test_negative_indices(tmp_path, entry):
    assert not differences(written(tmp_path, f"out = {entry};"), ["out"], tables="recomputed")


def test_the_end_of_one_table_is_not_taken_for_the_start_of_another(tmp_path):
    body = "int at = text[0] & 1; out = (at ? small + 16 : large)[(int)(key[0] & 15) - 16 * at];"
    with pytest.raises(coco.CocoError, match="past the end of 'small' or in 'large'"):
        coco.mask(written(tmp_path, body))


@pytest.mark.parametrize(
    "body",
    [
        f"struct state s; uint8_t *bytes = (uint8_t *)(struct state *)&s.head; {FILL} out = s.tail[1];",
        f"struct state s; uint8_t *bytes = (uint8_t *)&s.head[text[0] >> 31 >> 1]; {FILL} out = s.tail[1];",
        "struct nested s; memset((struct nested *)&s.first.head, key[0], 9 + (text[0] & 3));out = s.last[0];",
        "struct state s = {{1}, {key[0]}}; out = ((uint8_t *)(struct state *)&s.head)[text[0] % 2 + 3];",
        "struct state s; uint8_t *bytes = (uint8_t *)&s.tail - (text[0] & 1 ? 4 : sizeof s.head);"
        f"{FILL} out = s.head[1];",
    ],
)
def test_a_pointer_to_a_member_reaches_the_whole_struct(tmp_path, body):
    assert not differences(written(tmp_path, body), ["out"])


@pytest.mark.parametrize(
    "filling",
    [
        "for (int i = 0; i < c.rounds; i++) c.before[i] = key[i];",
        "for (int i = 0; i < 4; i++) ((uint8_t *)(struct context *)&c.before)[i] = key[i];",
        "mix(c.before, key[0], c.rounds);",
    ],
)
def test_a_member_beside_a_secret_one_stays_public(tmp_path, filling):
    use = "for (int i = 0; i < c.rounds; i++) out = out << 8 ^ c.before[i];"
    declaration = "struct context c = {{1}, text[0] & 3};"
    assert not differences(written(tmp_path, f"{declaration} {filling} {use}"), ["out"])


def test_a_converted_pointer_is_not_trusted_to_stay_in_its_member(tmp_path):
    body = (
        "struct context c = {{1}, 2}; mix((uint8_t *)(struct context *)&c.before, key[0], text[0] & 7);"
        "if (c.rounds) out = 1;"
    )
    with pytest.raises(coco.CocoError, match="this branch depends on the secret 'key'"):
        coco.mask(written(tmp_path, body))


@pytest.mark.parametrize(
    "product",
    [
        "wide * 5",
        "wide * 0x9e3779b97f4a7c15",
        "-3 * wide",
        "(int64_t)(int32_t)key[0] * -1000003",
        "(uint64_t)key[0] * 0xffffffff",
        "wide * (key[2] & 0x80000000)",
        "(wide & 1) * ((uint64_t)text[0] << 32 | text[1])",
    ],
)
def test_products_of_64_bits(tmp_path, product):
    body = f"uint64_t wide = (uint64_t)key[1] << 32 | key[0]; out = {product};"
    assert not differences(written(tmp_path, body), ["out"])

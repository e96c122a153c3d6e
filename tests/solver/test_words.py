"""Sums modulo q that are too wide to enumerate, whose verdicts follow from the algebra."""

import pytest

import coco

KYBER, DILITHIUM = 3329, 8380417
GAP = "nop; nop; nop"
"""Keeps the operands of two instructions apart, for the models with transitions."""


def program(modulus, steps, secret="s2 + s3", mask_modulus=None):
    """Returns a program of these steps. The masks are in s5 and s6, and the modulus is in s7."""
    return f"""li s7, {modulus}; {GAP}
        {f"; {GAP}; ".join(steps)}
        ebreak
        # coco: secret t = {secret} mod {modulus}
        # coco: random s5 mod {mask_modulus or modulus}
        # coco: random s6 mod {modulus}"""


def raise_if_negative(word):
    return f"srai t0, {word}, 31; and t0, t0, s7; add {word}, {word}, t0; li t0, 0"


def add(word, other):
    return f"add {word}, {word}, {other}; sub {word}, {word}, s7; {raise_if_negative(word)}"


def subtract(word, other):
    return f"sub {word}, {word}, {other}; {raise_if_negative(word)}"


def assert_proved_by_words(report):
    assert report.verdict == "secure"
    assert report.settled["words"] > 0


@pytest.mark.parametrize("model", ["value", "glitch+transition"])
@pytest.mark.parametrize("modulus", [KYBER, DILITHIUM])
def test_a_masked_share_may_meet_the_other(verify_source, modulus, model):
    body = program(modulus, [add("s2", "s5"), add("s2", "s3")])
    assert_proved_by_words(verify_source(body, "ibex_secured", model=model))


def test_two_of_three_shares_may_meet_before_the_mask(verify_source):
    steps = [subtract("s2", "s3"), subtract("s2", "s5"), add("s2", "s4")]
    body = program(DILITHIUM, steps, secret="s2 - s3 + s4")
    assert_proved_by_words(verify_source(body, "ibex_secured", model="value"))


REFRESH = [add("s2", "s5"), subtract("s3", "s5")]


def test_refreshed_shares_may_meet_under_another_mask(verify_source):
    body = program(KYBER, [*REFRESH, add("s2", "s6"), add("s2", "s3")])
    assert_proved_by_words(verify_source(body, "ibex_secured", model="value"))


COMPARE = "srli t1, s2, 22; srli t2, s3, 22; andi t1, t1, 1; xor t1, t1, t2"
"""Combines one high bit of each word, so that a leak is strong and has few views."""

SLIPS = {
    "wrong modulus": program(DILITHIUM, ["li s7, 7000003", add("s2", "s5"), COMPARE]),
    "reused mask": program(DILITHIUM, [*REFRESH, COMPARE]),
    "narrow mask": program(DILITHIUM, [add("s2", "s5"), COMPARE], mask_modulus=7000003),
    "missing reduction": program(DILITHIUM, ["add s2, s2, s5", COMPARE]),
}


@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_leaks(verify_source, slip):
    assert verify_source(SLIPS[slip], "ibex_secured", model="value").verdict == "leak"


def test_the_comparison_without_a_slip_is_secure(verify_source):
    body = program(DILITHIUM, [add("s2", "s5"), COMPARE])
    assert_proved_by_words(verify_source(body, "ibex_secured", model="value"))


PRELUDE = """#include <stdint.h>
// Stops the compiler from regrouping a sum.
static inline int32_t keep(int32_t x) { __asm__ volatile("" : "+r"(x)); return x; }
"""

KYBER_SOURCE = """
// coco: secret s = a + b mod 3329 as i16
// coco: random r mod 3329 as i16
int16_t a[2], b[2], r[4], out[2];
static inline int32_t barrett(int32_t x) { return keep(x - ((20159 * x + (1 << 25)) >> 26) * 3329); }
static inline int32_t montgomery(int32_t x) { return keep((x - (int16_t)(x * -3327) * 3329) >> 16); }
int main(void) {
    for (int i = 0; i < 2; i++)
        out[i] = %s + b[i];
    return 0;
}
"""


def verify_c(folder, source):
    path = folder / "test.c"
    path.write_text(PRELUDE + source)
    return coco.verify(path, "ibex_secured", simulator="builtin", model="value")


@pytest.mark.parametrize(
    "masked",
    [
        "barrett(a[i] + r[i])",
        "montgomery(a[i] - r[i])",
        "barrett(a[i] + montgomery(r[i]))",
        "barrett(a[i] + montgomery(r[i] * 1234))",
        "barrett(a[i] - r[i] + r[i + 2])",
        "barrett(a[i] + r[i] + 1000)",
    ],
)
def test_compiled_reductions_are_words(tmp_path, masked):
    assert_proved_by_words(verify_c(tmp_path, KYBER_SOURCE % masked))


@pytest.mark.parametrize("bits", [16, 32])
def test_one_mask_hides_a_long_sum_modulo_a_power_of_two(tmp_path, bits):
    source = f"""
        // coco: secret s = a + b as u{bits}
        // coco: random r
        uint{bits}_t a[16], b[16], r, out;
        int main(void) {{
            uint32_t total = r;
            for (int i = 0; i < 16; i++) {{
                total = keep((uint{bits}_t)(total + a[i]));
                total = keep((uint{bits}_t)(total + b[i]));
            }}
            out = total;
            return 0;
        }}"""
    assert_proved_by_words(verify_c(tmp_path, source))

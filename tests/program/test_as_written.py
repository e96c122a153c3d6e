"""C that is compiled as written does each of its operations, and no other. Unicorn watches it run."""

import random

import pytest

import coco
from coco.program.loading.load import load_program

from differential.generate import KEY_BYTES, TEXT_BYTES, program
from differential.machine import Machine
from helpers.running import link_firmware
from helpers.watching import watched_until

A, B, C, R = 0x1234ABCD, 0x0BADF00D, 0x5EED1E55, 0x9E3779B9
HEAD = f"""#include <stdint.h>
uint32_t a = {A}, b = {B}, c = {C}, r = {R}, y, z;
uint8_t bytes[2] __attribute__((aligned(2))) = {{3, 5}}, copy[2] __attribute__((aligned(2)));
"""
AS_WRITTEN = coco.BuildOptions(as_written=True)

# The body of main, a value that it computes on the way, and the definitions in front of it.
INTERMEDIATES = {
    "a common factor": ("y = (a & b) ^ (a & c);", A & B, ""),
    "a mask that cancels": ("uint32_t t = a ^ r; t ^= b; y = t ^ r;", A ^ R ^ B, ""),
    "a sum that cancels": ("uint32_t t = a + r; t -= b; y = t - r;", A + R - B, ""),
    "an unused result": ("uint32_t t = a ^ b; (void)t;", A ^ B, ""),
    "across a call": ("y = mix(mix(a, r), r);", A ^ R, "static int mix(int s, int t) { return s ^ t; }"),
    "an unused call": (
        "mix(a, b);",
        A ^ B,
        "__attribute__((const, noinline)) int mix(int s, int t) { return s ^ t; }",
    ),
    "in an array": (
        "uint32_t t[2] = {a, b}; for (int i = 0; i < 2; i++) t[i] ^= r; y = t[0] ^ t[1];",
        A ^ R,
        "",
    ),
    "narrow operands": ("z = a + b; uint8_t s = a, t = b; y = s ^ t;", A & 0xFF, ""),
    "64 bits": ("uint64_t t = ((uint64_t)a << 32 | c) ^ (uint64_t)r << 32; y = t >> 32 ^ r;", A ^ R, ""),
    "a vector": (
        "words s = {a, b, c, a}, m = {r, r, r, r}; y = (s ^ m ^ m)[1];",
        B ^ R,
        "typedef uint32_t words __attribute__((vector_size(16)));",
    ),
}


def built(folder, body, options, definitions=""):
    (folder / "p.c").write_text(f"{HEAD}{definitions}\nint main(void) {{ {body} return 0; }}")
    return load_program([folder / "p.c"], options)


@pytest.mark.parametrize("case", INTERMEDIATES)
def test_a_value_that_the_optimiser_skips_is_computed(tmp_path, case):
    body, value, definitions = INTERMEDIATES[case]
    assert value in watched_until(built(tmp_path, body, AS_WRITTEN, definitions)).values
    assert value not in watched_until(built(tmp_path, body, coco.BuildOptions(), definitions)).values


def test_equal_operations_are_not_merged_and_variables_stay_in_registers(tmp_path):
    body = "uint32_t s = a, t = b; y = s & t; z = s & t; for (int i = 0; i < 3; i++) s ^= t;"
    mnemonics = watched_until(built(tmp_path, body, AS_WRITTEN)).mnemonics
    assert [mnemonics.count(name) for name in ("lw", "sw", "and", "xor")] == [2, 2, 2, 3]


@pytest.mark.parametrize(
    "body",
    ["if (a == b) {}", "if (a < b) y = 1; else y = 0;", "switch (a & 1) { case 0: break; default: break; }"],
)
def test_a_branch_stays_a_branch(tmp_path, body):
    for options, has_branch in ((AS_WRITTEN, True), (coco.BuildOptions(), False)):
        mnemonics = watched_until(built(tmp_path, body, options)).mnemonics
        assert any(mnemonic.startswith("b") for mnemonic in mnemonics) == has_branch


@pytest.mark.parametrize(
    "statement",
    [
        "if (a == b) abort();",
        "if (a == b) __builtin_unreachable();",
        "if (a == b) __builtin_trap();",
        "if (a == b) for (;;) {}",
        "void *target = a == b ? &&skip : &&on; goto *target; skip: return 1; on:",
        'asm goto("beq %0, %1, %l2" : : "r"(a), "r"(b) : : skip); goto on; skip: return 1; on:',
    ],
)
def test_a_block_may_end_in_any_way(tmp_path, statement):
    executable = built(tmp_path, f"{statement} y = (a & b) ^ (a & c);", AS_WRITTEN, "#include <stdlib.h>")
    assert A & B in watched_until(executable).values


def test_a_flaw_that_the_optimiser_removes_leaks_as_written(tmp_path):
    (tmp_path / "p.c").write_text(
        f"{HEAD}// coco: secret k = a ^ b\nint main(void) {{ uint32_t t = a ^ b; y = t ^ b; return 0; }}"
    )
    verdicts = [
        coco.verify(tmp_path / "p.c", "ibex_secured", options=options, model="value", simulator="builtin")
        for options in (coco.BuildOptions(), AS_WRITTEN)
    ]
    assert [report.verdict for report in verdicts] == ["secure", "leak"]


def test_neighbouring_bytes_are_copied_one_by_one(tmp_path):
    body = "uint8_t s = bytes[0], t = bytes[1]; copy[0] = s; copy[1] = t;"
    assert 0x0503 not in watched_until(built(tmp_path, body, AS_WRITTEN)).values
    assert 0x0503 in watched_until(built(tmp_path, body, coco.BuildOptions())).values


def test_generated_functions_give_the_same_results(tmp_path):
    seeds, rng = range(12), random.Random(0)
    source = tmp_path / "generated.c"
    source.write_text(program(seeds))
    optimised, as_written = Machine(source, rng), Machine(source, rng, options=AS_WRITTEN)
    outputs = [f"out_{seed}" for seed in seeds]
    for _ in range(8):
        values = {"key": rng.randbytes(KEY_BYTES)}, {"text": rng.randbytes(TEXT_BYTES)}
        assert as_written.run(*values, outputs) == optimised.run(*values, outputs)


def test_an_elf_file_cannot_be_compiled_as_written(tmp_path):
    with pytest.raises(coco.CocoError, match="--as-written has no effect on an ELF file"):
        link_firmware(tmp_path, "ebreak", as_written=True)

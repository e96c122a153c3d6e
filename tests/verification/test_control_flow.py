"""What one trace cannot stand for is never secure, and checking covers a program from end to end."""

import pytest

import coco

from helpers.running import every_core, write_source

SECRET = "# coco: secret a = x5 ^ x6"
IN_MEMORY = "# coco: secret k = k[4] ^ k+4[4]\n.data\nk: .zero 8"
ONE_OF_TWO = "andi x7, x5, 4; la x8, 1f; add x8, x8, x7"
TWO_ENDS = "1: ebreak; ebreak"

STEERED = {
    "branch": "andi x7, x5, 1; beqz x7, 1f; nop; 1: nop; ebreak",
    "branch to the next instruction": "beqz x5, 1f; 1: ebreak",
    "branch before a stop": "beqz x5, 1f; 1:\n# coco: stop\nnop; ebreak",
    "branch into an endless loop": "1: bnez x5, 1b; ebreak",
    "branch into a trap": "beqz x5, 1f; ecall; 1: ebreak",
    "branch on a fresh mask": "lw x7, %lo(coco_rng)(x0); beqz x7, 1f; 1: ebreak",
    "branch through a CSR": "csrw mscratch, x5; csrr x7, mscratch; beqz x7, 1f; 1: ebreak",
    "branch through memory": "sw x5, -4(sp); lw x7, -4(sp); beqz x7, 1f; 1: ebreak",
    "jump": f"{ONE_OF_TWO}; jr x8; {TWO_ENDS}",
    "jump out of the code": "jr x5",
    "return from a trap": f"{ONE_OF_TWO}; csrw mepc, x8; mret; {TWO_ENDS}",
    "address outside memory": "lw x7, 0(x5); ebreak",
    "alignment": "andi x7, x5, 1; sub x7, sp, x7; lw x8, -8(x7); ebreak",
    "index past what was mapped on demand": (
        "andi x7, x5, 0x1fc; la x8, t; add x8, x8, x7; lw x9, 0(x8); ebreak\n"
        ".bss; .balign 512; t: .zero 256; u: .zero 256; v: .zero 8000"
    ),
}


def verify(folder, body, core="ibex_secured", labels=SECRET, **options):
    source = write_source(folder, f"{body}\n{labels}")
    return coco.verify(source, core, simulator="builtin", max_cycles=300, **options)


def verify_c(folder, body):
    source = folder / "test.c"
    source.write_text(
        f"int k0, k1, y; volatile int flag; // coco: secret k = k0 ^ k1\nint main() {{ {body} }}"
    )
    return coco.verify(source, "ibex_secured", simulator="builtin")


def causes(report):
    return report.verdict, {finding.mechanism for finding in report.findings}


@every_core
@pytest.mark.parametrize("case", STEERED)
def test_a_branch_on_a_share_is_never_called_secure(case, core, tmp_path):
    if "csr" in STEERED[case] and not core.name.startswith("ibex"):
        pytest.skip("the core has no CSRs")
    assert causes(verify(tmp_path, STEERED[case], core.name, model="value")) == ("unproven", {"control"})


@pytest.mark.parametrize("options", [{}, {"solver": "sat"}, {"order": 2}], ids=str)
def test_the_branch_is_named_whatever_the_settings(options, tmp_path):
    report = verify(tmp_path, "nop\nbeqz x5, 1f\necall\n1: ebreak", **options)
    (finding,) = [finding for finding in report.findings if finding.mechanism == "control"]
    assert [culprit.line for culprit in finding.instructions] == [2]


def test_a_branch_on_a_concrete_value_is_secure(tmp_path):
    assert verify(tmp_path, "li x7, 3; 1: addi x7, x7, -1; bnez x7, 1b; ebreak").verdict == "secure"


@pytest.mark.parametrize(
    ("core", "expected"), [("ibex", ("unproven", {"control"})), ("ibex_secured", ("secure", set()))]
)
def test_a_division_by_a_share_steers_only_a_core_whose_divider_ends_early(core, expected, tmp_path):
    assert causes(verify(tmp_path, "li x8, 7; div x7, x8, x5; ebreak", core, model="value")) == expected


@every_core
def test_the_first_instruction_is_checked(core, tmp_path):
    report = verify(tmp_path, "xor x7, x5, x6; ebreak", core.name, "# coco: secret a = x5[0:0] ^ x6[0:0]")
    executed = 1 if core.stages[0] == "decode" else 0
    assert (report.verdict, report.findings[0].cycle) == ("leak", executed)


@pytest.mark.parametrize("ending", ["ebreak", "# coco: stop\nnop; ebreak"], ids=["ebreak", "stop"])
@pytest.mark.parametrize("last", ["mv x9, x10", "sw x9, 4(x8)", "lw x9, 4(x8)", "mul x9, x10, x11"])
def test_an_overwrite_by_the_last_instruction_is_checked(last, ending, tmp_path):
    loads = "la x8, k; li x11, 1; lw x9, 0(x8); nop; lw x10, 4(x8); nop"
    assert verify(tmp_path, f"{loads}\n{ending}", labels=IN_MEMORY).verdict == "secure"
    assert verify(tmp_path, f"{loads}; {last}\n{ending}", labels=IN_MEMORY).verdict == "leak"


@pytest.mark.parametrize(
    ("body", "place"),
    [("ebreak", "1: {} ebreak"), ("\n# coco: stop\nxor x7, x5, x6; ebreak", "2: {} stop")],
)
def test_a_run_without_an_instruction_has_no_verdict(body, place, tmp_path):
    with pytest.raises(coco.CocoError) as error:
        verify(tmp_path, body)
    cause = place.format("no instruction runs before this")
    assert str(error.value) == f"{tmp_path / 'test.S'}:{cause}, so there is nothing to check"


@pytest.mark.parametrize(("condition", "verdict"), [("flag", "leak"), ("!flag", "secure")])
def test_a_stop_in_c_counts_only_where_its_block_runs(condition, verdict, tmp_path):
    assert verify_c(tmp_path, f"if ({condition}) {{ /* coco: stop */ }}\ny = k0 ^ k1;").verdict == verdict


@pytest.mark.parametrize(("condition", "noted"), [("flag", False), ("!flag", True)])
def test_an_ebreak_that_cuts_a_call_short_is_noted(condition, noted, tmp_path):
    report = verify_c(tmp_path, f"if ({condition}) __builtin_debugtrap(); y = k0;")
    note = f"The run ended at the ebreak in {tmp_path / 'test.c'}:2, before the function returned."
    assert (note in report.notes) == noted


@pytest.mark.parametrize(
    ("mask", "verdict"),
    [
        ("lw x8, RNG", "secure"),
        ("lw x8, RNG; lw x9, RNG; xor x8, x8, x9", "secure"),
        ("sw x0, RNG; lw x8, RNG", "secure"),
        ("lbu x8, RNG", "leak"),
        ("lhu x8, RNG", "leak"),
    ],
)
def test_only_the_bits_that_a_load_takes_from_coco_rng_mask(mask, verdict, tmp_path):
    body = f"{mask}; xor x8, x8, x5; xor x8, x8, x6; ebreak".replace("RNG", "%lo(coco_rng)(x0)")
    assert verify(tmp_path, body, model="value").verdict == verdict

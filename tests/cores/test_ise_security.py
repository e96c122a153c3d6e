"""Proofs and leaks of the masking extension. `python -m bench ise_pairs` checks every pair."""

import pytest

from bench import ise_pairs
from coco.support.resources import PROGRAMS

from helpers import shipped


def verify(path, *defines, **settings):
    return shipped.verify(path, "ise_core", *defines, jobs=1, **settings)


def test_the_18_instructions_from_shares_to_shares_are_secure():
    assert len(ise_pairs.INSTRUCTIONS) == 18
    snippets = [snippet for name in ise_pairs.INSTRUCTIONS for snippet in ise_pairs.alone(name)]
    assert ise_pairs.verify(snippets).verdict == "secure"


@pytest.mark.parametrize("operands", ["independent", "result as first operand", "result as second operand"])
def test_pairs_of_gadgets_are_secure(operands):
    gadgets = ["mask.b.and", "mask.b.add", "mask.b2a", "mask.f.mul", "mask.b.rori"]
    snippets = [ise_pairs.pair(first, second, operands) for first in gadgets for second in gadgets]
    assert ise_pairs.verify(snippets).verdict == "secure"


def test_the_search_for_pairs_finds_the_one_that_leaks():
    names = ("mask.b.and", "mask.f.mul", "mask.b.xor")
    snippets = [ise_pairs.pair(name, name, "swapped operands") for name in names]
    assert list(ise_pairs.not_secure(snippets)) == [(snippets[1], "leak")]


@pytest.mark.parametrize("share", ["x10", "x11"])
@pytest.mark.parametrize("name", ["mask.b.mask", "mask.a.mask"])
@pytest.mark.parametrize(("spoil", "verdict"), [("nop", "secure"), ("andi {0}, {0}, -2", "leak")])
def test_masking_gives_a_uniform_sharing(name, share, spoil, verdict, verify_source):
    # The shifter sees all bits of a secret under that share at once. Only a uniform word hides any secret.
    body = f"""# coco: public p = x4
        # coco: secret s = x6 ^ x7
        {name} x10, x4; {spoil.format(share)}
        xor x6, x6, {share}; nop; nop; nop; li x10, 0; li x11, 0; nop; nop; nop
        xor x8, x6, x7; nop; nop; nop
        sll x12, x8, x8
        ebreak"""
    assert verify_source("\n" + body, "ise_core", jobs=1).verdict == verdict


def test_the_unrepaired_and_leaks_its_second_operand(shrink_memory):
    shrink_memory()
    report = verify(PROGRAMS / "ise" / "operations.S", "OPERATION=b_and", params={"repair_and": 0})
    first = report.findings[0]
    assert (report.verdict, first.unit, first.mechanism) == ("leak", "masked AND", "glitch")
    assert set(first.secrets) == {f"y[{bit}]" for bit in range(32)}
    assert (first.witness.method, first.witness.bias) == ("exact", 1)


@pytest.mark.parametrize(
    ("name", "unit", "blamed", "advice"),
    [
        ("consecutive_loads", "data memory", "lw x11, 4(x5)", "between accesses"),
        ("dependent_product", "field multiplier", "mask.f.mul x14, x10, x12", "independent masks"),
        ("squashed_unmask", "unmask unit", "mask.b.unmask x14, x10", "squashed"),
    ],
)
def test_a_software_hazard_is_found(name, unit, blamed, advice):
    path = PROGRAMS / "ise" / "hazards" / f"{name}.S"
    assert verify(path).verdict == "secure"
    (finding,) = verify(path, "BREAK").findings
    assert (finding.status, finding.unit) == ("leak", unit)
    assert blamed in [culprit.text for culprit in finding.instructions]
    assert advice in finding.advice

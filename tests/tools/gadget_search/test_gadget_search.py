"""`coco gadget`, against a plain evaluation of its listings, and against the verifier."""

import random
from collections import Counter
from itertools import product

import pytest
from click.testing import CliRunner

import coco
from coco.cli.gadget import gadget

ADDER = ["sum = a ^ b ^ c", "carry = a & b | c & (a ^ b)"]
MEANINGS = {
    **dict.fromkeys(("xor", "eor"), lambda a, b: a ^ b),
    **dict.fromkeys(("or", "orr"), lambda a, b: a | b),
    **dict.fromkeys(("andn", "bic"), lambda a, b: a & ~b),
    **dict.fromkeys(("not", "mvn"), lambda a: 1 - a),
    "and": lambda a, b: a & b,
    "orn": lambda a, b: a | 1 - b,
    "xnor": lambda a, b: 1 ^ a ^ b,
}


def check(equations, found):
    """Every output is right on every sharing, and every wire is 1 equally often for all secrets."""
    formulas = dict(it.split(" = ") for it in equations)
    inputs, counts = sorted({it for text in formulas.values() for it in text if it.isalpha()}), []
    for secrets in product((0, 1), repeat=len(inputs)):
        counts.append(Counter())
        for draws in map(list, product((0, 1), repeat=len(inputs) + found.masks)):
            plain, wires = dict(zip(inputs, secrets, strict=True)), {}
            for name, bit in plain.items():
                wires |= {f"{name}.0": draws[-1], f"{name}.1": draws.pop() ^ bit}
            for op, *words in (it.replace(",", "").split() for it in found.listing.splitlines()):
                if words[0] == "=":
                    assert wires[words[1]] ^ wires[words[3]] == eval(formulas[op], {}, plain) & 1
                else:
                    wires[words[0]] = (
                        draws.pop() if op == "random" else MEANINGS[op](*map(wires.get, words[1:]))
                    )
            counts[-1].update(wires)
    assert all(it == counts[0] for it in counts)


@pytest.mark.parametrize(
    ("equations", "isa", "instructions"),
    [
        (ADDER, "thumb2", 12),
        (ADDER, "rv32i", 12),
        (["y = a & b"], "thumb2", 6),
        (["y = a & b"], "rv32i", 7),
        (["y = ~(a | b)"], "rv32i_zbb", 6),
        (["y = ~a"], "rv32i", 1),
    ],
)
def test_short_gadgets(equations, isa, instructions):
    found = coco.find_gadget(equations, isa)
    assert (found.instructions, found.masks) == (instructions, 0)
    assert isa != "rv32i" or {it.split()[0] for it in found.listing.splitlines() if "=" not in it} <= {
        "xor",
        "and",
        "or",
        "not",
    }
    check(equations, found)


@pytest.mark.parametrize("seed", range(16))
def test_random_functions(seed):
    rng, names = random.Random(seed), "ab" if seed < 10 else "abcd"
    rows = list(product(("", "~"), repeat=len(names)))
    equations = [
        f"{output} = "
        + " | ".join("&".join(map(str.__add__, row, names)) for row in rng.sample(rows, rng.randint(1, 3)))
        for output in "yz"[: 1 + (seed < 5)]
    ]
    check(equations, coco.find_gadget(equations, rng.choice(["rv32i", "thumb2", "rv32i_zbb"])))


@pytest.mark.parametrize("formula", ["a | b", "a & b & ~c ^ b"])
def test_the_program_is_proved_and_repaired(tmp_path, formula):
    path = tmp_path / "gadget.S"
    assert CliRunner().invoke(gadget, [f"y = {formula}", "-o", str(path)]).exit_code == 0
    values = {name: it for name, it in zip("abc", (0xF0, 0xCC, 0xAA), strict=True) if name in formula}
    result = coco.run(path, "ibex_secured", values={name: f"{it:08x}" for name, it in values.items()})
    assert int(result.outputs["y"], 16) == eval(formula, {}, values)
    assert coco.verify(path, "ibex_secured", model="value").verdict == "secure"
    assert coco.fix(path, "ibex_secured").report.verdict == "secure"


@pytest.mark.parametrize(
    ("equations", "cause"),
    [
        (["a & b"], "cannot read"),
        (["y = a + b"], "'a \\+ b' is not made of"),
        (["y = f(a)"], "is not made of"),
        (["y = a ^ a"], "constant"),
        (["y = a & b & c & d & e"], "5 inputs; the limit is 4"),
        (["y = a", "z = y"], "a name of its own"),
        (["y z = a"], "not a name"),
        ([], "give 1 to 4"),
    ],
)
def test_refusals(equations, cause):
    with pytest.raises(coco.CocoError, match=cause):
        coco.find_gadget(equations)

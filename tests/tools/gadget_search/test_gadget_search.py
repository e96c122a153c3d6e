"""`coco gadget`, against a plain evaluation of its listings, and against the verifier."""

import os
import random
import re
import subprocess
import sys
from collections import Counter
from itertools import product

import pytest
from click.testing import CliRunner

import coco
from coco.cli.gadget import gadget
from coco.support.resources import PROGRAMS

from helpers.long_cases import long

ADDER = ["sum = a ^ b ^ c", "carry = a & b | c & (a ^ b)"]
MEANINGS = {
    "xor": lambda a, b: a ^ b,
    "and": lambda a, b: a & b,
    "or": lambda a, b: a | b,
    "andn": lambda a, b: a & ~b,
    "orn": lambda a, b: a | (1 - b),
    "xnor": lambda a, b: 1 ^ a ^ b,
    "not": lambda a: 1 - a,
}
THUMB_NAMES = {"eor": "xor", "orr": "or", "bic": "andn", "mvn": "not"}


def read_listing(listing):
    """Returns the words of each instruction, and the two wires of each output."""
    instructions, outputs = [], {}
    for line in listing.splitlines():
        match line.replace(",", "").split():
            case [name, "=", first, "^", second]:
                outputs[name] = first, second
            case words:
                instructions.append(words)
    return instructions, outputs


def evaluate(instructions, secrets, random_bits):
    """Returns the value of each wire. The random bits share the secrets, and the rest are the masks."""
    unused_bits = iter(random_bits)
    wires = {}
    for name, secret in secrets.items():
        share = next(unused_bits)
        wires[f"{name}.0"], wires[f"{name}.1"] = share, share ^ secret
    for mnemonic, result, *operands in instructions:
        if mnemonic == "random":
            wires[result] = next(unused_bits)
        else:
            meaning = MEANINGS[THUMB_NAMES.get(mnemonic, mnemonic)]
            wires[result] = meaning(*(wires[operand] for operand in operands))
    return wires


def check(equations, found):
    """Checks that every output is right on every sharing, and that no wire depends on the secrets."""
    formulas = dict(equation.split(" = ") for equation in equations)
    inputs = sorted(set(re.findall("[a-z]", " ".join(formulas.values()))))
    instructions, outputs = read_listing(found.listing)
    assert outputs.keys() == formulas.keys()
    ones_by_secrets = []
    for bits in product((0, 1), repeat=len(inputs)):
        secrets = dict(zip(inputs, bits, strict=True))
        expected = {name: eval(formula, {}, secrets) & 1 for name, formula in formulas.items()}
        ones = Counter()
        for random_bits in product((0, 1), repeat=len(inputs) + found.masks):
            wires = evaluate(instructions, secrets, random_bits)
            assert {name: wires[a] ^ wires[b] for name, (a, b) in outputs.items()} == expected
            ones.update(wires)
        ones_by_secrets.append(ones)
    assert all(ones == ones_by_secrets[0] for ones in ones_by_secrets)


def random_formula(rng, names):
    """Returns an OR of one to three rows of a truth table, such as `a&~b | ~a&b`."""
    rows = list(product(*((name, f"~{name}") for name in names)))
    return " | ".join("&".join(row) for row in rng.sample(rows, rng.randint(1, 3)))


@pytest.mark.parametrize(
    ("equations", "isa", "instructions"),
    [
        long(ADDER, "rv32i", 12),
        (["y = a & b"], "thumb2", 6),
        (["y = a & b"], "rv32i", 7),
        (["y = ~(a | b)"], "rv32i_zbb", 6),
        (["y = ~a"], "rv32i", 1),
    ],
)
def test_short_gadgets(equations, isa, instructions):
    found = coco.find_gadget(equations, isa)
    assert (found.instructions, found.masks) == (instructions, 0)
    if isa == "rv32i":
        lines, _ = read_listing(found.listing)
        assert {words[0] for words in lines} <= {"xor", "and", "or", "not"}
    check(equations, found)


def test_the_shipped_thumb2_adder_is_the_one_that_the_search_finds():
    """The shipped macro spells a wire such as `b.1` as `B1`."""
    found = coco.find_gadget(ADDER, "thumb2")
    assert (found.instructions, found.masks) == (12, 0)
    check(ADDER, found)
    source = (PROGRAMS / "thumb2" / "full_adder.inc").read_text()
    macro = source.partition(".macro full_adder\n")[2].partition(".endm")[0]
    shipped, _ = read_listing(macro.lower())
    instructions, outputs = read_listing(found.listing.replace(".", ""))
    assert shipped == instructions
    assert outputs == {"sum": ("t6", "c0"), "carry": ("t9", "t12")}


@pytest.mark.parametrize("seed", range(16))
def test_random_functions(seed):
    rng = random.Random(seed)
    inputs = "ab" if seed < 10 else "abcd"
    outputs = "yz" if seed < 5 else "y"
    equations = [f"{output} = {random_formula(rng, inputs)}" for output in outputs]
    check(equations, coco.find_gadget(equations, rng.choice(["rv32i", "thumb2", "rv32i_zbb"])))


def test_the_gadget_does_not_depend_on_the_hashes_of_its_names():
    """Both outputs need a `not`. These two seeds put their names into a set in different orders."""
    script = "import coco; print(coco.find_gadget(['y = ~a', 'z = ~b']).listing)"
    first, second = (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in ("1", "3")
    )
    assert first == second


def proved_program(folder, formula, isa, core):
    """Writes a gadget's program, checks its result and its verdict by value, and returns its path."""
    path = folder / "gadget.S"
    assert CliRunner().invoke(gadget, [f"y = {formula}", "--isa", isa, "-o", str(path)]).exit_code == 0
    values = {name: value for name, value in {"a": 0xF0, "b": 0xCC, "c": 0xAA}.items() if name in formula}
    in_hex = {name: f"{value:08x}" for name, value in values.items()}
    result = coco.run(path, core, values=in_hex, simulator="builtin")
    assert int(result.outputs["y"], 16) == eval(formula, {}, values)
    assert coco.verify(path, core, model="value", simulator="builtin").verdict == "secure"
    return path


@pytest.mark.parametrize("formula", ["a | b", "a & b & ~c ^ b"])
def test_the_program_is_proved_and_repaired(tmp_path, formula):
    path = proved_program(tmp_path, formula, "rv32i", "ibex_secured")
    assert coco.fix(path, "ibex_secured", simulator="builtin").report.verdict == "secure"


def test_a_thumb2_program_draws_its_masks(tmp_path):
    assert "coco_rng" in proved_program(tmp_path, "a & b & ~c ^ b", "thumb2", "thumb2").read_text()


def test_a_program_with_too_many_values_for_thumb2_is_refused(tmp_path):
    equations = ["w = a & b & c & d", "x = a | b | c | d", "y = a & c & d ^ b & c", "z = a & b & d"]
    result = CliRunner().invoke(gadget, [*equations, "--isa", "thumb2", "-o", str(tmp_path / "gadget.S")])
    assert "more values at once than thumb2 has registers" in str(result.exception)
    assert not (tmp_path / "gadget.S").exists()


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

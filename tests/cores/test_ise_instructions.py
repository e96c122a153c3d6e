"""The masking extension computes what a Python reference does, and so do its stand-ins in the base ISA."""

from itertools import product
from random import Random

import pytest

import coco
from bench.ise_costs import FORMS
from bench.ise_operations import PAPER, file_of
from coco.cpu import load_core
from coco.isa.extension import ENCODINGS
from coco.simulation.execution import ExecutionError
from coco.simulation.runner import execute
from coco.support.resources import PROGRAMS

from helpers.ise_reference import REFERENCE, WORD, result_of
from helpers.running import assemble

EDGES = [0, 1, 0x80, 0x7FFFFFFF, 0x80000000, WORD]
CHECKSUM = 31


class Program:
    """Assembly, and what it leaves in each place: a pair named by its even register, or one register."""

    def __init__(self, seed):
        self.random, self.lines, self.held, self.checksum = Random(seed), [], {}, 0

    def load(self, place, kind, value):
        mask = self.random.choice([self.random.getrandbits(32), self.random.choice(EDGES)])
        words = {
            "b": [value ^ mask, mask],
            "a": [value + mask, mask],
            "m": [value, value >> 32],
            "w": [value],
        }
        self.lines += [f"li x{place + n}, {word & WORD}" for n, word in enumerate(words[kind])]
        self.held[place] = kind, value

    def run(self, name, destination, *sources):
        kinds = REFERENCE[name][0]
        operands = list(zip(kinds[1:], sources, strict=True))
        result = result_of(name, *(it if kind == "s" else self.held[it][1] for kind, it in operands))
        texts = [str(it) if kind == "s" else f"x{it}" for kind, it in operands]
        self.lines.append(f"{name} x{destination}, {', '.join(texts)}")
        self.held[destination] = kinds[0], result

    def fold(self, place):
        """Adds a value to the checksum, with base instructions only."""
        kind, value = self.held[place]
        recombine = {"b": f"xor x30, x{place}, x{place + 1}", "a": f"sub x30, x{place}, x{place + 1}"}
        self.lines += [recombine.get(kind, f"mv x30, x{place}"), "li x29, 0x9e3779b1"]
        self.lines += [f"mul x{CHECKSUM}, x{CHECKSUM}, x29", f"add x{CHECKSUM}, x{CHECKSUM}, x30"]
        self.lines += [f"srli x30, x{CHECKSUM}, 15", f"xor x{CHECKSUM}, x{CHECKSUM}, x30"]
        self.checksum = (self.checksum * 0x9E3779B1 + value) & WORD
        self.checksum ^= self.checksum >> 15

    def result(self, folder, simulator="builtin"):
        program = assemble(folder, "\n".join([*self.lines, "ebreak"]))
        return execute(program, load_core("ise_core"), simulator=simulator).register(CHECKSUM)


def test_the_reference_has_all_22_instructions():
    assert set(REFERENCE) == set(ENCODINGS) - {"rbgsamp"}
    assert len(REFERENCE) == 22
    assert result_of("mask.f.mul", 0x57, 0x83) == 0xC1  # FIPS 197, section 4.2


@pytest.mark.parametrize("name", REFERENCE)
def test_on_edge_and_random_operands(name, tmp_path):
    program, kinds = Program(name), REFERENCE[name][0][1:]
    draw = program.random.getrandbits
    choices = {"s": range(32), "m": [0, 2**64 - 1, draw(64), draw(64)]}
    for values in product(*(choices.get(kind, [*EDGES, draw(32), draw(32), draw(32)]) for kind in kinds)):
        sources = []
        for place, kind, value in zip((10, 12), kinds, values, strict=False):
            sources.append(value if kind == "s" else place)
            if kind != "s":
                program.load(place, kind, value)
        program.run(name, 14, *sources)
        program.fold(14)
    assert program.result(tmp_path) == program.checksum


def dependent_program(seed):
    """Runs of instructions on a few places, so that operands come from every stage."""
    program = Program(seed)
    random, pairs, words = program.random, [4, 6, 8, 10], [12, 13]
    program.load(20, "m", random.getrandbits(64))
    for _ in range(40):
        for place, kind in zip(pairs + words, "bbbaww", strict=True):
            program.load(place, kind, random.getrandbits(32))
        for _ in range(12):
            name = random.choice(list(REFERENCE))
            result, *kinds = REFERENCE[name][0]
            fitting = {kind: [at for at, it in program.held.items() if it[0] == kind] for kind in kinds}
            choices = [range(32) if kind == "s" else fitting[kind] for kind in kinds]
            if all(choices):
                program.run(
                    name, random.choice(words if result == "w" else pairs), *map(random.choice, choices)
                )
            if random.random() < 0.15:  # whatever follows a taken branch has no effect
                squashed = random.choice(
                    ["mask.b.add x4, x6, x8", "mask.b2a x6, x4", "mask.b.unmask x12, x4"]
                )
                program.lines += ["j 1f", squashed, squashed, "1:"]
            if random.random() < 0.15:  # a loaded share is waited for
                share = random.choice(pairs) + random.randrange(2)
                program.lines += [f"sw x{share}, -4(sp)", f"li x{share}, 0", f"lw x{share}, -4(sp)"]
        for place in pairs + words:
            program.fold(place)
    return program


@pytest.mark.parametrize("seed", range(4))
def test_back_to_back(seed, tmp_path):
    program = dependent_program(seed)
    assert program.result(tmp_path) == program.checksum


def test_rbgsamp_gives_fresh_words_to_either_bank(tmp_path):
    program = assemble(tmp_path, "\n".join([*(f"rbgsamp x{n}" for n in range(32)), "ebreak"]))
    execution = execute(program, load_core("ise_core"), simulator="builtin")
    words = [execution.register(n) for n in range(32)]
    assert words[0] == 0
    assert len(set(words)) == 32
    assert 400 < sum(word.bit_count() for word in words) < 600


@pytest.mark.parametrize("kept", ["bf", "ca"])
def test_only_the_classes_that_are_built_execute(kept, tmp_path):
    core = load_core("ise_core", {f"class_{letter}": letter in kept for letter in "cbaf"})
    for name, (kinds, _) in REFERENCE.items():
        program = Program(name)
        for place, kind in zip((10, 12), kinds[1:].replace("s", ""), strict=False):
            program.load(place, kind, program.random.getrandbits(32))
        program.run(name, 14, *[10, 12][: len(kinds) - 1])
        program.fold(14)
        built = assemble(tmp_path, "\n".join([*program.lines, "ebreak"]))
        if ("c" if "2" in name else name[5]) in kept:
            assert execute(built, core, simulator="builtin").register(CHECKSUM) == program.checksum, name
        else:
            with pytest.raises(ExecutionError, match="illegal instruction"):
                execute(built, core, simulator="builtin")


@pytest.mark.parametrize("operation", PAPER)
def test_an_operation_in_every_form(operation):
    name = f"mask.{operation.replace('_', '.')}"
    kinds, path = REFERENCE[name][0][1:], PROGRAMS / "ise" / file_of(operation)
    given = {"s": 7, "m": 0x8FC7E3F1F87C3E1F}
    operands = [
        given.get(kind, Random(name + key).getrandbits(32)) for key, kind in zip("xy", kinds, strict=False)
    ]
    values = {
        key: f"{it:08x}" for key, kind, it in zip("xy", kinds, operands, strict=False) if kind not in given
    }
    for form, defines in FORMS.items():
        options = coco.BuildOptions(defines=[*defines, f"OPERATION={operation}"])
        outputs = coco.run(path, "ise_core", options=options, values=values, simulator="builtin").outputs
        assert int(outputs["result"], 16) == result_of(name, *operands), form
    if "w" not in REFERENCE[name][0]:
        options = coco.BuildOptions(defines=["BASE", f"OPERATION={operation}"])
        assert (
            coco.verify(path, "ise_core", options=options, model="value", simulator="builtin").verdict
            == "secure"
        )


def test_intrinsics_compute_and_are_secure(tmp_path):
    path = tmp_path / "sum.c"
    path.write_text("""#include <coco_mask.h>
        mask_bool a, b, y;
        // coco: secret a = a[4] ^ a+4[4]
        // coco: secret b = b[4] ^ b+4[4]
        // coco: output y = y[4] ^ y+4[4]
        int main(void) {
            mask_bool sum = mask_b_add(mask_b_load(&a), mask_b_load(&b));
            mask_b_store(&y, mask_b_rori(sum, 8));
            return 0;
        }""")
    outputs = coco.run(
        path, "ise_core", values={"a": "ff020304", "b": "02000000"}, simulator="builtin"
    ).outputs
    assert outputs == {"y": "03030401"}
    assert coco.verify(path, "ise_core", simulator="builtin").verdict == "secure"

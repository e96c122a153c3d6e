"""The masking extension computes what a Python reference does, and so do its stand-ins in the base ISA."""

from itertools import product
from random import Random
from typing import NamedTuple

import pytest

from bench.ise_costs import FORMS
from bench.ise_operations import PAPER, file_of
from coco.cpu import load_core
from coco.isa.extension import ENCODINGS
from coco.simulation.program_run import ExecutionError
from coco.simulation.runner import execute
from coco.support.resources import PROGRAMS

from helpers.ise_reference import REFERENCE, WORD, result_of
from helpers.long_cases import long
from helpers.running import assemble
from helpers.shipped import run, verify

CORE = "ise_core"
EDGES = [0, 1, 0x80, 0x7FFFFFFF, 0x80000000, WORD]
CHECKSUM = 31
SOURCES, DESTINATION = (10, 12), 14
PAIRS, SINGLE_REGISTERS = [4, 6, 8, 10], [12, 13]


class Held(NamedTuple):
    """What a place holds. The kinds are those of `ise_reference.Operation`."""

    kind: str
    value: int


class Program:
    """A program collects assembly, and works out what that leaves in each place.

    A place is one register, or a pair that is named by its even register.
    """

    def __init__(self, seed):
        self.random = Random(seed)
        self.lines = []
        self.held = {}
        self.checksum = 0

    def load(self, place, kind, value):
        mask = self.random.choice([self.random.getrandbits(32), self.random.choice(EDGES)])
        words = {
            "b": [value ^ mask, mask],
            "a": [value + mask, mask],
            "m": [value, value >> 32],
            "w": [value],
        }
        self.lines += [f"li x{register}, {word & WORD}" for register, word in enumerate(words[kind], place)]
        self.held[place] = Held(kind, value)

    def run(self, name, destination, *sources):
        """Adds an instruction. Each source is a place, or the amount of a shift."""
        operation = REFERENCE[name]
        values, texts = [], []
        for kind, source in zip(operation.operands, sources, strict=True):
            if kind == "s":
                values.append(source)
                texts.append(str(source))
            else:
                values.append(self.held[source].value)
                texts.append(f"x{source}")
        self.lines.append(f"{name} x{destination}, {', '.join(texts)}")
        self.held[destination] = Held(operation.result, result_of(name, *values))

    def run_on_values(self, name, values):
        """Loads the operands, runs an instruction on them, and adds its result to the checksum."""
        sources = []
        for place, kind, value in zip(SOURCES, REFERENCE[name].operands, values, strict=False):
            if kind == "s":
                sources.append(value)
            else:
                self.load(place, kind, value)
                sources.append(place)
        self.run(name, DESTINATION, *sources)
        self.fold(DESTINATION)

    def fold(self, place):
        """Adds a value to the checksum, with base instructions only."""
        kind, value = self.held[place]
        recombine = {"b": f"xor x30, x{place}, x{place + 1}", "a": f"sub x30, x{place}, x{place + 1}"}
        self.lines += [recombine.get(kind, f"mv x30, x{place}"), "li x29, 0x9e3779b1"]
        self.lines += [f"mul x{CHECKSUM}, x{CHECKSUM}, x29", f"add x{CHECKSUM}, x{CHECKSUM}, x30"]
        self.lines += [f"srli x30, x{CHECKSUM}, 15", f"xor x{CHECKSUM}, x{CHECKSUM}, x30"]
        self.checksum = (self.checksum * 0x9E3779B1 + value) & WORD
        self.checksum ^= self.checksum >> 15

    def checksum_on_core(self, folder, **params):
        program = assemble(folder, "\n".join([*self.lines, "ebreak"]))
        return execute(program, load_core(CORE, params), simulator="builtin").register(CHECKSUM)


def test_the_reference_has_all_22_instructions():
    assert set(REFERENCE) == set(ENCODINGS) - {"rbgsamp"}
    assert len(REFERENCE) == 22
    assert result_of("mask.f.mul", 0x57, 0x83) == 0xC1  # FIPS 197, section 4.2


@pytest.mark.parametrize("name", REFERENCE)
def test_on_edge_and_random_operands(name, tmp_path):
    program = Program(name)
    draw = program.random.getrandbits
    unshared = {"s": range(32), "m": [0, 2**64 - 1, draw(64), draw(64)]}
    choices = [
        unshared.get(kind, [*EDGES, draw(32), draw(32), draw(32)]) for kind in REFERENCE[name].operands
    ]
    for values in product(*choices):
        program.run_on_values(name, values)
    assert program.checksum_on_core(tmp_path) == program.checksum


def add_random_instruction(program):
    """Adds an instruction on what the places hold, unless none holds an operand of a kind that it needs."""
    random = program.random
    name = random.choice(list(REFERENCE))
    operation = REFERENCE[name]
    candidates = []
    for kind in operation.operands:
        if kind == "s":
            candidates.append(range(32))
        else:
            candidates.append([place for place, held in program.held.items() if held.kind == kind])
    if all(candidates):
        destination = random.choice(SINGLE_REGISTERS if operation.result == "w" else PAIRS)
        program.run(name, destination, *map(random.choice, candidates))


def dependent_program(seed):
    """Returns runs of instructions on a few places, so that operands come from every stage."""
    program = Program(seed)
    random = program.random
    program.load(20, "m", random.getrandbits(64))
    for _ in range(40):
        for place, kind in zip(PAIRS + SINGLE_REGISTERS, "bbbaww", strict=True):
            program.load(place, kind, random.getrandbits(32))
        for _ in range(12):
            add_random_instruction(program)
            if random.random() < 0.15:  # whatever follows a taken branch has no effect
                squashed = random.choice(
                    ["mask.b.add x4, x6, x8", "mask.b2a x6, x4", "mask.b.unmask x12, x4"]
                )
                program.lines += ["j 1f", squashed, squashed, "1:"]
            if random.random() < 0.15:  # a loaded share is waited for
                share = random.choice(PAIRS) + random.randrange(2)
                program.lines += [f"sw x{share}, -4(sp)", f"li x{share}, 0", f"lw x{share}, -4(sp)"]
        for place in PAIRS + SINGLE_REGISTERS:
            program.fold(place)
    return program


@pytest.mark.parametrize("seed", range(4))
def test_back_to_back(seed, tmp_path):
    program = dependent_program(seed)
    assert program.checksum_on_core(tmp_path) == program.checksum


def test_rbgsamp_gives_fresh_words_to_either_bank(execute_source):
    lines = [f"rbgsamp x{register}" for register in range(32)]
    execution = execute_source("\n".join([*lines, "ebreak"]), CORE)
    words = [execution.register(register) for register in range(32)]
    assert words[0] == 0
    assert len(set(words)) == 32
    assert 400 < sum(word.bit_count() for word in words) < 600


def class_of(name):
    """Returns the letter of an instruction's class: conversion, Boolean, arithmetic or field."""
    if name in ("mask.a2b", "mask.b2a"):
        return "c"
    return name.split(".")[1]


@pytest.mark.parametrize("kept", ["bf", long("ca")])
def test_only_the_classes_that_are_built_execute(kept, tmp_path, shrink_memory):
    shrink_memory()
    classes = {f"class_{letter}": letter in kept for letter in "cbaf"}
    for name, operation in REFERENCE.items():
        program = Program(name)
        values = [12 if kind == "s" else program.random.getrandbits(32) for kind in operation.operands]
        program.run_on_values(name, values)
        if class_of(name) in kept:
            assert program.checksum_on_core(tmp_path, **classes) == program.checksum, name
        else:
            with pytest.raises(ExecutionError, match="illegal instruction"):
                program.checksum_on_core(tmp_path, **classes)


@pytest.mark.parametrize("operation", PAPER)
def test_an_operation_in_every_form(operation):
    name = f"mask.{operation.replace('_', '.')}"
    reference = REFERENCE[name]
    path = PROGRAMS / "ise" / file_of(operation)
    fixed_in_program = {"s": 7, "m": 0x8FC7E3F1F87C3E1F}
    operands, values = [], {}
    for label, kind in zip("xy", reference.operands, strict=False):
        if kind in fixed_in_program:
            operands.append(fixed_in_program[kind])
        else:
            operands.append(Random(name + label).getrandbits(32))
            values[label] = f"{operands[-1]:08x}"
    for form, defines in FORMS.items():
        outputs = run(path, CORE, *defines, f"OPERATION={operation}", values=values).outputs
        assert int(outputs["result"], 16) == result_of(name, *operands), form
    if "w" not in reference.result + reference.operands:
        assert verify(path, CORE, "BASE", f"OPERATION={operation}", model="value").verdict == "secure"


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
    assert run(path, CORE, values={"a": "ff020304", "b": "02000000"}).outputs == {"y": "03030401"}
    assert verify(path, CORE).verdict == "secure"

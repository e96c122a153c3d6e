"""Random edits of the shipped programs: coco never proves one that an independent simulation sees leak.

COCO_MUTATION_SEEDS=N makes N mutants of each kind and program, in place of one.
"""

import os
import random
import re
from functools import cache

import pytest
from leak_simulation import simulate
from shipped import CORE

import coco
from coco.core import load_core
from coco.program import load_program
from coco.resources import PROGRAMS
from coco.trace.runner import execute

SEEDS = range(int(os.environ.get("COCO_MUTATION_SEEDS", "1")))
REGISTER = re.compile(r"\bx[1-9]\d*\b")


def run(path):
    return execute(load_program([path]), load_core(CORE), simulator="builtin")


class Listing:
    """A shipped program without branches, as its labels and the instructions that its macros expand to."""

    def __init__(self, name):
        self.execution = run(PROGRAMS / f"{name}.S")
        program = self.execution.program
        self.code = [program.instruction_at(int(pc)).text for pc in self.execution.retired]
        self.labels, self.masks, self.shares = [], [], []
        for item in program.annotations:
            registers = [f"x{place.register}" for place in item.places]
            if item.kind == "secret":
                self.labels.append(f"# coco: secret {item.name} = {' ^ '.join(registers)}")
                self.shares += registers
            elif item.kind == "random":
                self.labels.append(f"# coco: random {registers[0]}")
                self.masks += registers

    def source(self, code):
        return "\n".join([*self.labels, ".globl _start", "_start:", *code, "ebreak", ""])


listing = cache(Listing)


def drop_a_separator(program, rng):
    index = rng.choice([index for index, line in enumerate(program.code) if not REGISTER.search(line)])
    return program.code[:index] + program.code[index + 1 :]


def reuse_a_mask(program, rng):
    """Another mask, or a share, takes the place of a mask."""
    old = rng.choice(program.masks)
    new = rng.choice([register for register in program.masks + program.shares if register != old])
    return [re.sub(rf"\b{old}\b", new, line) for line in program.code]


def swap_a_register(program, rng):
    """One operand becomes another of the program's registers."""
    text = "\n".join(program.code)
    operand = rng.choice(list(REGISTER.finditer(text)))
    new = rng.choice(sorted(set(REGISTER.findall(text)) - {operand[0]}))
    return (text[: operand.start()] + new + text[operand.end() :]).splitlines()


MUTATIONS = {
    "dom_and": [drop_a_separator, reuse_a_mask, swap_a_register],
    "isw_and": [drop_a_separator, reuse_a_mask, swap_a_register],
    "trichina_and": [drop_a_separator, reuse_a_mask, swap_a_register],
    "ti_and": [swap_a_register],
    "keccak_sbox": [reuse_a_mask, swap_a_register],
    "goubin_b2a": [drop_a_separator, reuse_a_mask, swap_a_register],
}


@pytest.mark.parametrize("name", MUTATIONS)
def test_simulation_sees_no_leak_in_the_original(name):
    assert simulate(listing(name).execution) == []


@pytest.mark.parametrize(
    ("name", "models"),
    [
        ("isw_and_leaky", {"value", "transition", "glitch", "glitch+transition"}),
        ("dom_and_leaky", {"transition", "glitch", "glitch+transition"}),
    ],
)
def test_simulation_tells_the_models_apart(name, models):
    assert {leak.model for leak in simulate(run(PROGRAMS / f"{name}.S"))} == models


@pytest.mark.parametrize("mutate", [drop_a_separator, reuse_a_mask, swap_a_register])
def test_no_mutant_that_leaks_is_proved(mutate, tmp_path):
    cases = [(name, seed) for name in MUTATIONS if mutate in MUTATIONS[name] for seed in SEEDS]
    leaking = 0
    for name, seed in cases:
        program, path = listing(name), tmp_path / f"{name}_{seed}.S"
        path.write_text(program.source(mutate(program, random.Random(f"{name} {mutate.__name__} {seed}"))))
        leaks = {leak.model: leak for leak in simulate(run(path), seed)}
        leaking += bool(leaks)
        # The default model, and the weakest that leaks, where the verifier has the least to go on.
        weakest = [model for model in ("value", "transition", "glitch") if model in leaks][:1]
        for model in [*weakest, "glitch+transition"] if leaks else []:
            verdict = coco.verify(path, CORE, model=model, simulator="builtin").verdict
            assert verdict != "secure", f"{path} is proved in the {model} model, despite {leaks}"
    assert leaking >= len(cases) / 3  # over half of the swaps are harmless

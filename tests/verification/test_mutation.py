"""Random edits of the shipped programs: coco never proves one that an independent simulation sees leak.

COCO_MUTATION_SEEDS=N makes N mutants of each kind and program, in place of one.
"""

import os
import random
from functools import cache

import pytest

import coco
from bench.mutants import (
    Listing,
    drop_a_refresh,
    drop_a_separator,
    drop_all_separators,
    reuse_a_mask,
    swap_a_register,
)
from coco.cpu import load_core
from coco.program.loading.load import load_program
from coco.simulation.runner import execute
from coco.support import resources
from coco.support.resources import PROGRAMS

from helpers.leak_simulation import MODELS, simulate
from helpers.shipped import CORE, with_narrow_labels

SEEDS = range(int(os.environ.get("COCO_MUTATION_SEEDS", "1")))


def run(path, core=CORE):
    return execute(load_program([path]), load_core(core), simulator="builtin")


@cache
def listing(core, name):
    program = Listing(core, name)
    if core == "ibex":  # Every operand enters its multiplier, where a leak of whole words is costly.
        program.labels = [with_narrow_labels(label) for label in program.labels]
    return program


MUTATIONS = {
    ("ibex_secured", "dom_and"): [drop_a_separator, reuse_a_mask, swap_a_register],
    ("ibex_secured", "isw_and"): [drop_a_separator, reuse_a_mask, swap_a_register],
    ("ibex_secured", "trichina_and"): [drop_a_separator, reuse_a_mask, swap_a_register],
    ("ibex_secured", "ti_and"): [swap_a_register],
    ("ibex_secured", "keccak_sbox"): [reuse_a_mask, swap_a_register],
    ("ibex_secured", "goubin_b2a"): [drop_a_separator, reuse_a_mask, swap_a_register],
    ("ibex", "dom_and"): [reuse_a_mask, swap_a_register],
    ("swerv_secured", "swerv/dom_and"): [drop_all_separators, reuse_a_mask, swap_a_register],
    ("ise_core", "ise/hazards/dependent_product"): [drop_a_refresh, swap_a_register],
}
CORES = sorted({core for core, _ in MUTATIONS})


def secure_models(core):
    """The models in which the programs are secure before they are edited. Plain Ibex has no hardening."""
    return ("value",) if core == "ibex" else MODELS


def test_every_shipped_core_has_mutants():
    assert sorted(path.parent.name for path in resources.CORES.glob("*/core.toml")) == CORES


@pytest.mark.parametrize(("core", "name"), MUTATIONS)
def test_simulation_sees_no_leak_in_the_original(core, name):
    assert simulate(listing(core, name).execution, models=secure_models(core)) == []


@pytest.mark.parametrize(("core", "name"), [subject for subject in MUTATIONS if subject[0] != CORE])
def test_the_original_is_proved_as_a_listing(core, name, tmp_path):
    """A verifier that proved nothing on a core would pass with any mutant."""
    program, path = listing(core, name), tmp_path / "original.S"
    path.write_text(program.source(program.code))
    assert coco.verify(path, core, model=secure_models(core)[-1], simulator="builtin").verdict == "secure"


@pytest.mark.parametrize(
    ("name", "models"),
    [
        ("isw_and_leaky", {"value", "transition", "glitch", "glitch+transition"}),
        ("dom_and_leaky", {"transition", "glitch", "glitch+transition"}),
    ],
)
def test_simulation_tells_the_models_apart(name, models):
    assert {leak.model for leak in simulate(run(PROGRAMS / f"{name}.S"))} == models


@pytest.mark.usefixtures("first_leak_suffices")
@pytest.mark.parametrize("core", CORES)
def test_no_mutant_that_leaks_is_proved(core, tmp_path):
    names = [name for its_core, name in MUTATIONS if its_core == core]
    cases = [(name, mutate, seed) for name in names for mutate in MUTATIONS[core, name] for seed in SEEDS]
    models, broken = secure_models(core), 0
    for number, (name, mutate, seed) in enumerate(cases):
        program, path = listing(core, name), tmp_path / f"{mutate.__name__}_{number}.S"
        path.write_text(program.source(mutate(program, random.Random(f"{name} {mutate.__name__} {seed}"))))
        leaks = {leak.model: leak for leak in simulate(run(path, core), seed, models)}
        if not leaks:
            continue
        broken += 1
        # The strongest model, and the weakest that leaks, where the verifier has the least to go on.
        weakest = min(leaks, key=MODELS.index)
        for model in {weakest, models[-1]}:
            verdict = coco.verify(path, core, model=model, simulator="builtin").verdict
            assert verdict != "secure", f"{path} is proved in the {model} model, despite {leaks}"
    assert broken >= len(cases) / 3  # over half of the swaps are harmless

"""Compares the verdicts of the instruction-level model rv32 with those of the ibex_secured netlist."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

import coco
from bench import mutants
from bench.tables import print_row
from coco.report.model import MODELS
from coco.simulation.runner import execute
from coco.support.monitor import SILENT
from coco.support.resources import PROGRAMS
from coco.tools.suite.model import ProgramInput
from coco.verification.flows.start import labelled_run
from coco.verification.methods.decision import is_proved
from coco.verification.settings import Settings

NETLIST = "ibex_secured"
MUTANTS = 500
_MUTATED = ("dom_and", "isw_and", "trichina_and", "keccak_sbox", "goubin_b2a")
_MUTATIONS: tuple[mutants.Mutation, ...] = (
    mutants.drop_an_instruction,
    mutants.reuse_a_mask,
    mutants.swap_a_register,
    mutants.swap_neighbours,
    mutants.add_computations,
    mutants.add_spills,
    mutants.add_a_jump,
)


class Question(NamedTuple):
    name: str
    program: coco.Program
    order: int
    model: str
    on_netlist: bool | None = None  # whether the netlist proves it, where the suite says so


def model_fidelity() -> list[str]:
    """Prints how often the two agree. Returns each leak that the model misses for no known reason."""
    print("| Programs | Model | Proved on both | On neither | On the netlist only | On `rv32` only |")
    print("|---|---|--:|--:|--:|--:|")
    failures = []
    for title, questions in (("Shipped", _shipped()), ("Mutants", _mutants())):
        counts = Counter[tuple[str, bool, bool]]()
        for question in questions:
            on_model, on_netlist = _is_proved(question, "rv32"), question.on_netlist
            if on_netlist is None:
                on_netlist = _is_proved(question, NETLIST)
            counts[question.model, on_model, on_netlist] += 1
            if on_model and not on_netlist and not _glitches_between_steps(question):
                failures.append(f"{question.name}: only rv32 proves it in the {question.model} model")
        for model in dict.fromkeys(model for model in MODELS for asked, *_ in counts if asked == model):
            outcomes = ((True, True), (False, False), (False, True), (True, False))
            print_row(title, model, *(counts[model, *outcome] for outcome in outcomes))
    return failures


def _glitches_between_steps(question: Question) -> bool:
    """Says whether a leak is one that rv32 finds once its probes see the step before, as the manual tells."""
    return question.model == "glitch" and not _is_proved(question._replace(model=MODELS[-1]), "rv32")


def _shipped() -> Iterator[Question]:
    """Yields the suite's jobs on the netlist. The part `suite` holds those to their verdicts."""
    for job in coco.load_suite(PROGRAMS / "suite.toml").jobs:
        given = job.input
        if isinstance(given, ProgramInput) and given.core == NETLIST:
            program = coco.load_program([PROGRAMS / file for file in given.program], given.options)
            yield Question(job.name, program, job.settings.order, job.settings.model, job.expect == "secure")


def _mutants() -> Iterator[Question]:
    """Yields each mutant in the default model, and in one of the others by turns."""
    listing = cache(mutants.Listing)
    with TemporaryDirectory() as folder:
        for number in range(MUTANTS):
            name, mutate = _MUTATED[number % len(_MUTATED)], _MUTATIONS[number % len(_MUTATIONS)]
            original, path = listing(NETLIST, name), Path(folder, f"{number}.S")
            path.write_text(original.source(mutate(original, Random(number))))
            program = coco.load_program([path])
            for model in (MODELS[number % 3], MODELS[-1]):
                yield Question(f"{name}, {mutate.__name__}, seed {number}", program, 1, model)


def _is_proved(question: Question, core: str) -> bool:
    execution = execute(question.program, coco.load_processor(core), until_stop=True)
    return is_proved(labelled_run(execution, SILENT), Settings(question.order, question.model), SILENT)

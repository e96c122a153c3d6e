"""The verifier against enumeration on random circuits and programs, and that against known answers."""

from collections import Counter
from random import Random

import pytest

from bruteforce import gadgets
from bruteforce.assumptions import declassified_values
from bruteforce.attacker import Attacker
from bruteforce.builder import Builder
from bruteforce.generate import FAMILIES, draw
from bruteforce.iterated import gadget_loop, recomputed_table, state_machine
from bruteforce.judge import faults, forgetting_always, verify, verify_drawn
from bruteforce.program_judge import judge_program
from bruteforce.residues import modular_sums

CASES_PER_FAMILY = 80
CASES_PER_SLOW_FAMILY = 40
SLOW_FAMILIES = (declassified_values, modular_sums, recomputed_table, state_machine)
PROGRAMS = 20


def judge_seeds(seeds, solver, folder, family=None, is_first_order=False):
    verdicts, found = Counter(), {}
    for seed in seeds:
        attacker = draw(seed, family, is_first_order)
        report = verify_drawn(attacker.case, folder / str(seed), solver)
        verdicts[report["verdict"]] += 1
        if problems := list(faults(attacker, report, may_be_unproven=solver == "sat")):
            found[seed] = problems[0]
    assert found == {}
    return verdicts


@pytest.mark.parametrize("family", FAMILIES)
def test_the_verifier_agrees_with_enumeration(family, tmp_path):
    count = CASES_PER_SLOW_FAMILY if family in SLOW_FAMILIES else CASES_PER_FAMILY
    seeds = range(FAMILIES.index(family), count * len(FAMILIES), len(FAMILIES))
    verdicts = judge_seeds(seeds, "ladder", tmp_path)
    assert min(verdicts["secure"], verdicts["leak"]) >= count // 6
    assert verdicts["refused"] <= count // 10
    assert verdicts["unproven"] <= count // 5


@pytest.mark.parametrize("is_split", [True, False])
def test_pairs_of_probes_on_iterated_gadgets_agree_with_enumeration(is_split, tmp_path, monkeypatch):
    if not is_split:
        monkeypatch.setattr("coco.solver.probes.MOST_SPLIT_NODES", 0)
        monkeypatch.setattr("coco.solver.choices.MOST_VIEWS", 0)
    verdicts = judge_seeds(range(6) if is_split else range(6, 12), "ladder", tmp_path, gadget_loop)
    assert set(verdicts) == {"secure", "leak"}


def test_branches_on_declassified_values_hide_no_leak_and_spoil_no_witness(tmp_path):
    """Few cases have an early leak of a value that decides a branch, or a witness that needs the path."""
    verdicts = judge_seeds([341, 344, 476, 537, 566, 653], "ladder", tmp_path, declassified_values)
    assert verdicts == {"leak": 6}


def test_a_view_that_leaks_again_behind_a_branch_gets_a_witness_on_the_path(tmp_path):
    assert judge_seeds([100_646], "ladder", tmp_path, declassified_values, is_first_order=True) == {"leak": 1}


def test_a_leak_that_has_become_public_is_no_new_cause(tmp_path):
    assert judge_seeds([119_516], "ladder", tmp_path, declassified_values, is_first_order=True) == {"leak": 1}


def test_forgetting_in_every_cycle_hides_no_leak_and_makes_none(tmp_path):
    with forgetting_always():
        verdicts = judge_seeds(range(20_000, 20_200), "ladder", tmp_path, is_first_order=True)
        verdicts += judge_seeds(range(60), "ladder", tmp_path, state_machine, is_first_order=True)
    assert min(verdicts["secure"], verdicts["leak"]) >= 80


def test_the_sat_step_alone_misses_no_leak(tmp_path):
    assert judge_seeds(range(10_000, 10_140), "sat", tmp_path)["secure"] >= 20


def test_the_verifier_agrees_with_an_interpreter_on_programs(tmp_path):
    judged = {seed: judge_program(seed, tmp_path / str(seed)) for seed in range(PROGRAMS)}
    assert {seed: found for seed, (_, found) in judged.items() if found} == {}
    assert {verdict for verdict, _ in judged.values()} == {"secure", "leak"}


def attacker_of(build, model="glitch+transition", order=1):
    builder = Builder(Random(0), features=set())
    builder.case.model, builder.case.order = model, order
    build(builder)
    return Attacker(builder.finish(cycles=3))


def test_high_bits_of_shares_modulo_3329_leak(tmp_path):
    def build(builder):
        first, second = builder.arithmetic_secret(3329, [1, 1])
        builder.gate("XOR", first[11], second[10])

    attacker = attacker_of(build, "value")
    report = verify(attacker.case, tmp_path)
    assert (attacker.first_leak, report["verdict"]) == (0, "leak")
    assert list(faults(attacker, report)) == []


@pytest.mark.parametrize(
    ("gadget", "shares", "model", "order", "leaks"),
    [
        (gadgets.dom, 2, "glitch", 1, False),
        (gadgets.dom, 2, "value", 2, True),
        (gadgets.dom, 3, "value", 2, False),
        (gadgets.hpc2, 2, "glitch", 1, False),
        (gadgets.isw, 3, "value", 2, False),
        (gadgets.threshold, 3, "glitch", 1, False),
        (gadgets.threshold, 3, "glitch", 2, True),
        (gadgets.biryukov, 2, "value", 1, False),
        (gadgets.biryukov, 2, "glitch", 1, True),
    ],
)
def test_enumeration_gives_the_known_verdicts_of_gadgets(gadget, shares, model, order, leaks):
    attacker = attacker_of(
        lambda builder: gadget(builder, builder.secret(shares), builder.secret(shares)), model, order
    )
    assert (attacker.first_leak is not None) == leaks


def finding(net="and2", cycle=0, status="leak", **changes):
    witness = {
        "bits": [{"net": "and2", "cycle": 0, "phase": None, "captured": False}],
        "public": {},
        "secrets": [{}, {"secret 0": 1}],
        "probabilities": [0.5, 0.0],
        "method": "exact",
    }
    return {"status": status, "probes": [{"net": net, "cycle": cycle}], "witness": witness | changes}


@pytest.mark.parametrize(
    ("verdict", "findings", "fault"),
    [
        ("leak", [finding()], None),
        ("secure", [], "missed leak"),
        ("leak", [finding(cycle=1)], "missed leak"),
        ("leak", [finding(net="s0")], "false leak"),
        ("unproven", [finding(status="unproven")], "unproven"),
        ("secure", [finding()], "bad report"),
        ("leak", [finding(net="nowhere")], "bad report"),
        ("leak", [finding(probabilities=[0.0, 0.5])], "bad witness: the probabilities"),
        ("leak", [finding(public={"p": 1})], "bad witness: it gives values"),
        (
            "leak",
            [finding(bits=[{"net": "s0", "cycle": 0, "phase": None, "captured": False}])],
            "bad witness: the probes do not",
        ),
    ],
)
def test_the_judge_notices_each_kind_of_fault(verdict, findings, fault):
    attacker = attacker_of(lambda builder: builder.gate("AND", *builder.secret(2)), "value")
    found = list(faults(attacker, {"verdict": verdict, "findings": findings}))
    if fault:
        assert found[0].startswith(fault)
    else:
        assert found == []

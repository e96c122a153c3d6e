"""NI, SNI, PINI and uniformity, against the literature and against enumeration."""

from collections import Counter
from itertools import combinations
from random import Random

import numpy as np
import pytest

import coco
from coco.solver.judgement import Judgement
from coco.solver.ladder import Ladder

from bruteforce import gadgets
from bruteforce.attacker import Attacker
from bruteforce.builder import Builder
from bruteforce.files import write_files
from bruteforce.generate import mutate
from helpers import circuits

CYCLES = 3


def build(gadget, shares, model, seed=None, registered=False):
    """Returns a gadget's case and its outputs. Its masks are static. With a seed, it has a slip in it."""
    builder = Builder(Random(seed), set())
    outputs = gadget(builder, builder.secret(shares), builder.secret(shares))
    if registered:
        outputs = [builder.register(net) for net in outputs]
    builder.case.labels = dict.fromkeys(builder.case.labels, "static_random")
    if seed is not None:
        mutate(builder)
    builder.case.model, builder.case.order = model, shares - 1
    case = builder.finish(CYCLES + 1)
    case.from_cycle = CYCLES
    return case, outputs


def verify(case, outputs, notion, folder):
    write_files(case, folder)
    with (folder / "labels.txt").open("a") as labels:
        labels.writelines(f"{net} = output 0\n" for net in outputs)
    files = {"labels": folder / "labels.txt", "trace": folder / "trace.vcd"}
    question = {"order": case.order, "model": case.model, "notion": notion, "from_cycle": CYCLES}
    return coco.verify_circuit(folder / "design.json", clock="clk", **files, **question)


def outcomes_of(space, tables):
    """Returns the sorted outcomes of the tables, with an axis for each share and each public bit."""
    fixed = [axis for secret in space.secrets for axis in secret.axes] + list(space.public)
    axes = [*fixed, *(axis for axis in range(len(space.sizes)) if axis not in fixed)]
    grid, outcome = np.indices([2] * len(axes)), np.zeros([2] * len(axes), np.int64)
    for table in tables:
        outcome = 2 * outcome + table.values[tuple(grid[axes.index(axis)] for axis in table.axes)]
    return np.sort(outcome.reshape([2] * len(fixed) + [-1]))


def is_uniform(outcomes, shares):
    """Returns whether the outcomes are uniform for each value of the two secrets and the public bits."""
    histograms = {}
    for fixed in np.ndindex(outcomes.shape[:-1]):
        first_shares, second_shares, publics = fixed[:shares], fixed[shares : 2 * shares], fixed[2 * shares :]
        given = sum(first_shares) % 2, sum(second_shares) % 2, publics
        histogram = np.bincount(outcomes[fixed], minlength=2 ** (shares - 1))
        histograms[given] = histograms.get(given, 0) + histogram
    return all(len(set(histogram)) == 1 for histogram in histograms.values())


def needed_shares(outcomes, shares):
    """Returns the secret and the index of each input share that changes the outcomes."""
    axes = [axis for axis in range(2 * shares) if (outcomes != np.flip(outcomes, axis)).any()]
    return [divmod(axis, shares) for axis in axes]


def enumerated(case, outputs, notion):
    """Returns whether the gadget meets the notion, by its definition and over all inputs."""
    attacker = Attacker(case)
    space, shares = attacker.space, len(outputs)
    if notion == "uniform":
        tables = [attacker.settled(net, 0, "high", False) for net in outputs]
        return all(is_uniform(outcomes_of(space, part), shares) for part in combinations(tables, shares - 1))
    probes = [(view, None) for view in set(attacker.least.values())]
    if notion != "ni":
        probes += [(attacker.least[net, 0], index) for index, net in enumerate(outputs)]
    for size in range(1, shares):
        for chosen in combinations(probes, size):
            seen = frozenset().union(*(view for view, _ in chosen))
            needed = needed_shares(outcomes_of(space, seen), shares)
            output_indices = {index for _, index in chosen} - {None}
            if notion == "pini":
                taken = len({index for _, index in needed} - output_indices)
            else:
                taken = max(Counter(secret for secret, _ in needed).values(), default=0)
            if taken > len(chosen) - len(output_indices):
                return False
    return True


@pytest.mark.parametrize(
    ("gadget", "shares", "model", "registered", "holds", "fails"),
    [
        (gadgets.isw, 3, "value", False, "ni sni uniform", "pini"),
        (gadgets.dom, 2, "glitch", False, "ni uniform", "sni pini"),
        (gadgets.dom, 3, "glitch", True, "ni sni", "pini"),
        (gadgets.hpc2, 3, "glitch", False, "ni pini", ""),
        (gadgets.threshold, 3, "value", False, "", "ni uniform"),
    ],
)
def test_known_gadgets(tmp_path, gadget, shares, model, registered, holds, fails):
    case, outputs = build(gadget, shares, model, registered=registered)
    for notion in holds.split():
        assert verify(case, outputs, notion, tmp_path).verdict == "secure", notion
    for notion in fails.split():
        report = verify(case, outputs, notion, tmp_path)
        assert report.verdict == "leak", notion
        assert f"not {notion}" in coco.to_text(report).lower()


@pytest.mark.parametrize("notion", ["ni", "sni", "pini", "uniform"])
def test_gadgets_with_slips(tmp_path, notion):
    verdicts = Counter()
    for seed in range(60):
        rng = Random(f"{notion} {seed}")
        gadget = rng.choice([gadgets.dom, gadgets.hpc2, gadgets.isw_with_registers])
        shares = 3 if seed % 6 == 0 else 2
        model = rng.choice(["value", "glitch"])
        case, outputs = build(gadget, shares, model, seed, rng.random() < 0.5)
        verdict = verify(case, outputs, notion, tmp_path).verdict
        assert verdict == ("secure" if enumerated(case, outputs, notion) else "leak"), seed
        verdicts[verdict] += 1
    assert min(verdicts["secure"], verdicts["leak"]) >= 3


def test_a_notion_needs_outputs(tmp_path):
    with pytest.raises(coco.CocoError, match="--notion sni needs the outputs' shares"):
        verify(build(gadgets.dom, 2, "value")[0], [], "sni", tmp_path)


def test_a_sample_does_not_blame_the_shares_that_it_merely_changed(tmp_path):
    """The output depends on a0 and b0. Masks hide a1 and b1, through logic too wide for a truth table."""

    def majority(first, count):
        if count == 1:
            return f"r[{first}]"
        return f"vote({', '.join(majority(first + part * count // 3, count // 3) for part in range(3))})"

    text = f"""
    module top(input clk, a0, a1, b0, b1, input [54:0] r, output y);
      function vote(input x, input y, input z); vote = (x & y) | (z & (x | y)); endfunction
      assign y = ((a1 ^ {majority(0, 27)}) & (b1 ^ {majority(27, 27)})) & (r[54] ? a0 : b0);
    endmodule
    """
    labels = "a0 = secret 0\na1 = secret 0\nb0 = secret 1\nb1 = secret 1\nr [54:0] = random\n"
    design = circuits.write(tmp_path, "top.v", text)
    assert circuits.verify(tmp_path, [design], labels, "1: *=0", model="value", notion="ni").verdict != "leak"


def test_uniformity_bit_by_bit_agrees_with_enumeration(tmp_path, monkeypatch):
    judge_one = Ladder.judge_one

    def judge_with_one_pad(ladder, view):
        pads = [secret for secret in ladder._engine.support(view) if secret >= 2]
        return Judgement("unproven") if len(pads) > 1 else judge_one(ladder, view)

    monkeypatch.setattr(Ladder, "judge_one", judge_with_one_pad)
    verdicts = Counter()
    for seed in range(20):
        case, outputs = build(Random(seed).choice([gadgets.dom, gadgets.threshold]), 3, "value", seed)
        verdict = verify(case, outputs, "uniform", tmp_path).verdict
        assert verdict == ("secure" if enumerated(case, outputs, "uniform") else "leak"), seed
        verdicts[verdict] += 1
    assert min(verdicts["secure"], verdicts["leak"]) >= 3

"""Composition's table of gates: that it is the kernel's rule, and that truth tables bear it out."""

import runpy
from itertools import product

import numpy as np
import pytest

from coco import _kernel
from coco.netlist.model import UNKNOWN, Kind
from coco.verification.methods.composition import gates
from coco.verification.methods.composition.gates import LEVELS, STEADY

STEADY_0, STEADY_1 = STEADY, STEADY + 1
FUNCTIONS = {
    Kind.BUF: lambda a, b, select: a,
    Kind.NOT: lambda a, b, select: 1 - a,
    Kind.AND: lambda a, b, select: a & b,
    Kind.OR: lambda a, b, select: a | b,
    Kind.XOR: lambda a, b, select: a ^ b,
    Kind.NAND: lambda a, b, select: 1 - (a & b),
    Kind.NOR: lambda a, b, select: 1 - (a | b),
    Kind.XNOR: lambda a, b, select: 1 - (a ^ b),
    Kind.MUX: lambda a, b, select: b if select else a,
}


def rule(kind, levels, apply_rules=gates.apply_rules):
    """Returns a gate's level, the pins that make its value, and the pins that let a glitch through."""
    level, value_bits, glitch_bits = apply_rules(np.array(kind), np.array(levels)).tolist()
    value_pins = {pin for pin in range(3) if value_bits >> pin & 1}
    glitch_pins = {pin for pin in range(3) if glitch_bits >> pin & 1}
    return level, value_pins, glitch_pins


def settled_values(level):
    return [0, 1] if level == UNKNOWN else [level % STEADY]


def passing_values(level):
    """Returns the values that a net may have at some moment of the step."""
    return [level - STEADY] if level >= STEADY else [0, 1]


def is_decided_by(pins, function, values_by_pin):
    """Returns whether inputs that agree on these pins always give the same output."""
    outputs = {}
    for inputs in product(*values_by_pin):
        seen = tuple(inputs[pin] for pin in pins)
        outputs.setdefault(seen, set()).add(function(*inputs))
    return all(len(values) == 1 for values in outputs.values())


@pytest.mark.parametrize("kind", FUNCTIONS, ids=lambda kind: kind.name)
def test_no_rule_hides_an_input_that_can_move_the_output(kind):
    function = FUNCTIONS[kind]
    for levels in product(range(LEVELS), repeat=3):
        level, value_pins, glitch_pins = rule(kind, levels)
        settled = [settled_values(input_level) for input_level in levels]
        passing = [passing_values(input_level) for input_level in levels]
        assert {function(*inputs) for inputs in product(*settled)} <= set(settled_values(level)), levels
        assert {function(*inputs) for inputs in product(*passing)} <= set(passing_values(level)), levels
        assert is_decided_by(value_pins, function, settled), levels
        assert is_decided_by(glitch_pins, function, passing), levels


@pytest.mark.parametrize(
    ("kind", "levels", "expected"),
    [
        (Kind.AND, (STEADY_0, UNKNOWN, STEADY_0), (STEADY_0, set(), set())),
        (Kind.AND, (0, UNKNOWN, STEADY_0), (0, set(), {0, 1})),
        (Kind.NOR, (UNKNOWN, STEADY_1, STEADY_0), (STEADY_0, set(), set())),
        (Kind.XOR, (STEADY_1, UNKNOWN, STEADY_0), (UNKNOWN, {0, 1}, {0, 1})),
        (Kind.MUX, (UNKNOWN, STEADY_1, STEADY_1), (STEADY_1, {1}, {1})),
        (Kind.MUX, (UNKNOWN, STEADY_1, 1), (1, {1}, {0, 1, 2})),
        (Kind.MUX, (STEADY_1, STEADY_1, UNKNOWN), (UNKNOWN, {0, 1, 2}, {0, 1, 2})),
    ],
)
def test_only_a_steady_input_blocks(kind, levels, expected):
    assert rule(kind, levels) == expected


def test_the_table_follows_a_change_of_the_kernels_rule(monkeypatch):
    evaluate_gate = _kernel.evaluate_gate

    def evaluate_without_blocking(kind, inputs):
        return evaluate_gate(kind, [(value, False) for value, _ in inputs])

    monkeypatch.setattr(_kernel, "evaluate_gate", evaluate_without_blocking)
    apply_changed_rules = runpy.run_path(gates.__file__)["apply_rules"]
    _, _, glitch_pins = rule(Kind.AND, (STEADY_0, UNKNOWN, STEADY_0), apply_changed_rules)
    assert glitch_pins == {0, 1}

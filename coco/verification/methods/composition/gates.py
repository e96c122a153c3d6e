"""Tabulates the kernel's rule for gates, so that composition can apply it to many gates at once.

The kernel alone says which inputs block a glitch, and when an output is steady.

A *level* is 0 or 1, UNKNOWN for anything that a label or an x decides, or STEADY plus 0 or 1.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coco import _kernel
from coco.netlist.model import UNKNOWN, Kind

STEADY, LEVELS = 3, 5
PINS = 3


class _Rule(NamedTuple):
    """What a cell makes of one combination of input levels."""

    level: int
    value_pins: int  # a bitset of the inputs that make its settled value
    glitch_pins: int  # a bitset of the inputs that a glitch can pass through


_NO_RULE = _Rule(UNKNOWN, 0b111, 0b111)
"""The entry of the kinds that composition refuses, or never evaluates."""


def _bitset(pins: Iterable[int]) -> int:
    return sum(1 << pin for pin in pins)


def _gate_rule(kind: Kind, levels: Sequence[int]) -> _Rule:
    """Asks the kernel about a gate, once as its inputs are and once as if they had settled."""
    inputs = [(level % STEADY, level >= STEADY) for level in levels]
    (value, is_steady), glitch_pins = _kernel.evaluate_gate(kind, inputs)
    _, value_pins = _kernel.evaluate_gate(kind, [(bit, True) for bit, _ in inputs])
    if any(levels[pin] == UNKNOWN for pin in value_pins):
        value = UNKNOWN  # even where a MUX chooses between two equal constants
    elif kind != Kind.MUX:
        value_pins = []  # the gate computes a constant, whereas a MUX passes its choice on
    level = STEADY + value if is_steady else value
    return _Rule(level, _bitset(value_pins), _bitset(glitch_pins))


def _flop_rule(levels: Sequence[int]) -> _Rule:
    """Applies an asynchronous load. The pins are the captured value, the load, and the value to load."""
    captured, load, loaded = levels
    if load % STEADY == 0:
        return _Rule(captured, _bitset([0]), _bitset([0, 1]))
    level = UNKNOWN if load == UNKNOWN else loaded % STEADY
    return _Rule(level, _bitset(range(PINS)), _bitset(range(PINS)))


def _tabulate() -> NDArray[np.uint8]:
    """Returns a column for each kind and each combination of levels, in the order of their digits."""
    rules = []
    for kind in Kind:
        for levels in product(range(LEVELS), repeat=PINS):
            if kind >= Kind.BUF:
                rules.append(_gate_rule(kind, levels))
            elif kind == Kind.RISING:
                rules.append(_flop_rule(levels))
            else:
                rules.append(_NO_RULE)
    return np.array(rules, np.uint8).T


_RULES = _tabulate()


def apply_rules(kinds: NDArray[np.int64], levels: NDArray[np.int64]) -> NDArray[np.uint8]:
    """Returns a column for each gate or flop: its level, its value's pins, and its glitches' pins.

    `levels` has a row for each pin.
    """
    first, second, third = levels
    return _RULES[:, ((kinds * LEVELS + first) * LEVELS + second) * LEVELS + third]

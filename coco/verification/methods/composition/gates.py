"""What each kind of gate makes of its inputs, as tables.

A *level* is 0 or 1, UNKNOWN for anything that a label or an x decides, or STEADY plus 0 or 1.
"""

from __future__ import annotations

from itertools import product

import numpy as np

from coco.netlist.model import UNKNOWN, Kind

STEADY, LEVELS = 3, 5

_INVERTING = (Kind.NOT, Kind.NAND, Kind.NOR, Kind.XNOR)
_CONTROLLING = {Kind.AND: 0, Kind.NAND: 0, Kind.OR: 1, Kind.NOR: 1}


def _rule(kind: Kind, levels: tuple[int, ...]) -> tuple[int, int, int]:
    """The output's level, and two bitsets of inputs: those that make its value, and that glitch through."""
    a, b, c = values = [it % STEADY for it in levels]
    if kind == Kind.MUX:
        value, sources = (UNKNOWN, 7) if c == UNKNOWN else (values[c], 1 << c)
        return (levels[c], sources, sources) if levels[2] >= STEADY else (value, sources, 7)
    if kind == Kind.RISING:  # what it captured, its asynchronous load, and the value that it loads
        return (levels[0], 1, 3) if b == 0 else (c if b == 1 else UNKNOWN, 7, 7)
    if (controlling := _CONTROLLING.get(kind)) is not None and controlling in (a, b):
        is_blocked = STEADY + controlling in levels[:2]
        return (controlling ^ (kind in _INVERTING)) + STEADY * is_blocked, 0, 3 * (not is_blocked)
    if UNKNOWN in (a, b):
        return UNKNOWN, 3, 3
    value = a ^ b if controlling is None else a  # a buffer's second input is the constant 0
    return (value ^ (kind in _INVERTING)) + STEADY * (min(levels[:2]) >= STEADY), 0, 3


RULES = np.array([_rule(kind, it) for kind in Kind for it in product(range(LEVELS), repeat=3)], np.uint8).T
"""A gate's three results, at the number whose digits in base LEVELS are its kind and its inputs' levels."""

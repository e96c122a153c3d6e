"""Finds the signals that a name with `*` stands for."""

from __future__ import annotations

import re
from collections.abc import Iterable

from coco.netlist.model import Netlist
from coco.netlist.targets import SELECTION, NoSuchSignal
from coco.support.errors import CocoError

MAX_STARS = 6
"""Matching takes a time that grows with the name's length to this power."""

_WILDCARDS = {"*": r"[^.]*", "**": ".*"}


def is_pattern(netlist: Netlist, target: str) -> bool:
    """Tells whether a target has a `*` that is no part of a signal's own name."""
    name = target.removeprefix("\\")
    without_range = SELECTION.sub("", name).rstrip()
    return "*" in name and name not in netlist.signals and without_range not in netlist.signals


def matching_targets(netlist: Netlist, target: str) -> list[str]:
    """Returns the target once for each signal that it matches, in the natural order of their names."""
    pattern = target.removeprefix("\\")
    if names := _matches(pattern, netlist.signals):
        return names
    name_pattern = SELECTION.sub("", pattern).rstrip()
    selection = pattern.removeprefix(name_pattern)
    if names := _matches(name_pattern, netlist.signals):
        return [name + selection for name in names]
    deeper = _matches(re.sub(r"\*+", "**", name_pattern), netlist.signals)
    hint = f"; a * stays within one level, and ** would match '{deeper[0]}'" if deeper else ""
    raise NoSuchSignal(f"no signal of the design matches '{name_pattern}'{hint}")


def natural_order(name: str) -> list[str]:
    """Returns a key that sorts `q[2]` before `q[10]`."""
    return [part.rjust(12) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def _matches(pattern: str, names: Iterable[str]) -> list[str]:
    """Returns the names that match. The elements of an array that matches as a whole are left out."""
    parts = re.split(r"(\*\*?)", pattern)
    if len(parts) // 2 > MAX_STARS:
        raise CocoError(f"a pattern may have at most {MAX_STARS} wildcards")
    expression = re.compile("".join(_WILDCARDS.get(part) or re.escape(part) for part in parts))
    found = set(filter(expression.fullmatch, names))
    return sorted((name for name in found if not _is_element(name, found)), key=natural_order)


def _is_element(name: str, arrays: set[str]) -> bool:
    array = re.sub(r"(\[-?\d+\])+$", "", name)
    return array != name and array in arrays

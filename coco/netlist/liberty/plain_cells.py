"""Builds the Liberty group of a cell that a library of another format describes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from coco.netlist.liberty.syntax import Group

UNUSABLE = "coco unusable"
"""This attribute of a cell says why coco cannot use it. No Liberty file can spell its name."""


def unusable_cell(name: str, reason: str) -> Group:
    """Returns a `cell` group that is refused if the design has an instance. `reason` ends that sentence."""
    return Group("cell", [name], {UNUSABLE: reason})


def plain_cell(
    name: str, inputs: Sequence[str], functions: Mapping[str, str], storage: Sequence[Group]
) -> Group:
    """Returns a `cell` group. `functions` has that of each output, and `storage` any `ff` or `latch`."""
    pins = [Group("pin", [pin], {"direction": "input"}) for pin in inputs]
    pins += [
        Group("pin", [pin], {"direction": "output", "function": text}) for pin, text in functions.items()
    ]
    return Group("cell", [name], groups=[*storage, *pins])

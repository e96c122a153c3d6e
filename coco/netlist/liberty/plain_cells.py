"""Builds the Liberty group of a cell that a library of another format describes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from coco.netlist.liberty.syntax import Group


def plain_cell(
    name: str, inputs: Sequence[str], functions: Mapping[str, str], storage: Sequence[Group]
) -> Group:
    """Returns a `cell` group. `functions` has that of each output, and `storage` any `ff` or `latch`."""
    pins = [Group("pin", [pin], {"direction": "input"}) for pin in inputs]
    pins += [
        Group("pin", [pin], {"direction": "output", "function": text}) for pin, text in functions.items()
    ]
    return Group("cell", [name], groups=[*storage, *pins])

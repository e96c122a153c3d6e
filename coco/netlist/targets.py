"""The nets that `NAME [HIGH:LOW]` stands for, in a label file or a stimulus."""

from __future__ import annotations

import re

from coco.netlist.model import Netlist
from coco.netlist.names import bit_name
from coco.support.errors import CocoError, suggest

RANGE = r"([0-9]{1,9})(?:\s*:\s*([0-9]{1,9}))?"

_SELECTION = re.compile(rf"\[\s*{RANGE}\s*\]$")


class NoSuchSignal(CocoError):
    pass


def numbers_of(high: str, low: str | None) -> range:
    numbers = range(int(low or high), int(high) + 1)
    if not numbers:
        raise CocoError(f"the range {high}:{low} runs upwards; write it as {low}:{high}")
    return numbers


def target_nets(netlist: Netlist, target: str, needs_range: bool) -> tuple[int, ...]:
    """Brackets select bits, unless they are attached to a name that the design has with them."""
    target = target.removeprefix("\\")
    if (whole := _signal(netlist, target)) is not None:
        if len(whole) != 1 and needs_range:
            example = f"{target} [{len(whole) - 1}:0]"
            raise CocoError(f"'{target}' has {len(whole)} bits; say which, as in '{example}'")
        return whole
    selection = _SELECTION.search(target, 1)
    name = target[: selection.start()].rstrip() if selection else target
    nets = _signal(netlist, name)
    if nets is None or not selection:
        name = name if selection and len(name) < selection.start() else target
        raise NoSuchSignal(
            f"the design has no signal '{name}'{suggest(name, netlist.signals) if needs_range else ''}"
        )
    if len(nets) == 1 and name.endswith("]") and len(name) == selection.start():
        raise CocoError(f"'{name}' is one bit: `coco labels` shows how the words of its array are numbered")
    bits = numbers_of(selection[1], selection[2])
    if bits[-1] >= len(nets):
        raise CocoError(
            f"bit {bits[-1]} is out of range: the bits of '{name}' count from 0, "
            f"the least significant, to {len(nets) - 1}"
        )
    return nets[bits.start : bits.stop]


def declared_otherwise(netlist: Netlist, target: str) -> str | None:
    """The declared indices of the bits that a target selects, if they are others than it seems to name."""
    target = target.removeprefix("\\")
    selection = None if target in netlist.signals else _SELECTION.search(target, 1)
    signal = netlist.signals.get(name := target[: selection.start()].rstrip()) if selection else None
    if not selection or not signal or not (signal.offset or signal.ascending):
        return None
    bits = numbers_of(selection[1], selection[2])
    ends = dict.fromkeys(bit_name(name, signal, it) for it in (bits[-1], bits[0]))
    return " to ".join(ends) if len(bits) < len(signal.nets) else None


def _signal(netlist: Netlist, name: str) -> tuple[int, ...] | None:
    """A flop that the design leaves anonymous goes by the name in our reports."""
    if name in netlist.signals:
        return netlist.signals[name].nets
    if re.search(r"\$\d+$", name) and name in netlist.names:
        return (netlist.names.index(name),)
    return None

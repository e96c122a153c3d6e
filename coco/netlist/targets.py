"""The nets that `NAME [HIGH:LOW]` stands for, in a label file or a stimulus."""

from __future__ import annotations

import re

from coco.netlist.model import Netlist
from coco.netlist.names import bit_name
from coco.support.errors import CocoError, suggest

RANGE = r"([0-9]{1,9})(?:\s*:\s*([0-9]{1,9})(?:\s*:\s*([0-9]{1,9}))?)?"
"""This matches `N`, `HIGH:LOW` or `HIGH:LOW:STRIDE`."""

SELECTION = re.compile(rf"\[\s*{RANGE}\s*\]$")


class NoSuchSignal(CocoError):
    """A target names nothing in the design."""


def numbers_of(high: str, low: str | None, stride: str | None) -> range:
    """Returns the numbers that the groups of a RANGE stand for, from the lowest up."""
    if stride and int(stride) == 0:
        raise CocoError("a stride must be at least 1")
    numbers = range(int(low or high), int(high) + 1, int(stride or 1))
    if not numbers:
        raise CocoError(f"the range {high}:{low} runs upwards; write it as {low}:{high}")
    if numbers[-1] != int(high):
        raise CocoError(
            f"steps of {stride} from {low} miss {high}; name both ends, as in {numbers[-1]}:{low}:{stride}"
        )
    return numbers


def target_nets(netlist: Netlist, target: str, needs_range: bool) -> tuple[int, ...]:
    """Returns a target's nets, least significant first. With `needs_range`, a vector's name is not enough.

    Brackets select bits, unless they are attached to a name that the design has with them.
    """
    target = target.removeprefix("\\")
    whole = _nets_named(netlist, target)
    if whole is not None:
        if len(whole) != 1 and needs_range:
            example = f"{target} [{len(whole) - 1}:0]"
            raise CocoError(f"'{target}' has {len(whole)} bits; say which, as in '{example}'")
        return whole

    def no_such_signal(name: str) -> NoSuchSignal:
        hint = suggest(name, netlist.signals) if needs_range else ""
        return NoSuchSignal(f"the design has no signal '{name}'{hint}")

    selection = SELECTION.search(target, 1)
    if not selection:
        raise no_such_signal(target)
    name = target[: selection.start()].rstrip()
    is_attached = len(name) == selection.start()  # no space comes before the brackets
    nets = _nets_named(netlist, name)
    if nets is None:
        raise no_such_signal(target if is_attached else name)
    if len(nets) == 1 and name.endswith("]") and is_attached:
        raise CocoError(f"'{name}' is one bit: `coco labels` shows how the words of its array are numbered")
    bits = numbers_of(*selection.groups())
    if bits[-1] >= len(nets):
        raise CocoError(
            f"bit {bits[-1]} is out of range: the bits of '{name}' count from 0, "
            f"the least significant, to {len(nets) - 1}"
        )
    return tuple(nets[bit] for bit in bits)


def declared_otherwise(netlist: Netlist, target: str) -> str | None:
    """Returns the RTL's names for the bits that a target selects, if they are others than it seems to name.

    A target counts bits from 0, the least significant, however the vector is declared.
    """
    target = target.removeprefix("\\")
    selection = SELECTION.search(target, 1)
    if target in netlist.signals or not selection:
        return None
    name = target[: selection.start()].rstrip()
    signal = netlist.signals.get(name)
    if signal is None or (signal.offset == 0 and not signal.ascending):
        return None
    bits = numbers_of(*selection.groups())
    if len(bits) >= len(signal.nets):
        return None
    highest = bit_name(name, signal, bits[-1])
    lowest = bit_name(name, signal, bits[0])
    return highest if highest == lowest else f"{highest} to {lowest}"


def _nets_named(netlist: Netlist, name: str) -> tuple[int, ...] | None:
    """Returns a signal's nets. A flop that the design leaves anonymous goes by the name in our reports."""
    if name in netlist.signals:
        return netlist.signals[name].nets
    if re.search(r"\$\d+$", name) and name in netlist.names:
        return (netlist.names.index(name),)
    return None

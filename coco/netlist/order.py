"""Puts a draft's nets in an order in which they can be evaluated."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress

from coco.netlist.draft import Draft
from coco.netlist.model import STATE, Kind
from coco.support.errors import CocoError

_NEW, _VISITING, _PLACED = range(3)

# Parts of the fanin of a flop or a latch. A latch's data is the value that it loads.
_LOAD_AND_VALUE = slice(1, 3)
_LOAD_ONLY = slice(1, 2)


class _Loop(Exception):
    """Its argument is a net that depends on itself."""


def evaluation_order(draft: Draft, dropped: Collection[int], names: Sequence[str]) -> list[int]:
    """Returns all nets but the `dropped`, each after those on which it depends within a step.

    Latches of opposite phases may form loops. Then no latch waits for its data, and the kernel sees to it.
    """
    with suppress(_Loop):
        return _sorted(draft, dropped, _LOAD_AND_VALUE)
    try:
        return _sorted(draft, dropped, _LOAD_ONLY)
    except _Loop as loop:
        (net,) = loop.args
        raise CocoError(f"there is a combinational loop through net '{names[net]}'") from None


def _sorted(draft: Draft, dropped: Collection[int], awaited: slice) -> list[int]:
    """Sorts the nets by a depth-first search. A flop or a latch follows only its `awaited` inputs."""
    kinds = draft.kind
    inputs: list[Sequence[int]] = list(draft.fanin)
    flops = [net for net, kind in enumerate(kinds) if kind in STATE]
    for flop in flops:
        inputs[flop] = inputs[flop][awaited]

    order = [net for net, kind in enumerate(kinds) if kind < Kind.RISING]  # these read nothing
    progress = [_NEW] * len(kinds)
    for net in (*order, *dropped):
        progress[net] = _PLACED
    stack = [*reversed(range(len(kinds))), *reversed(flops)]  # so the flops come first
    while stack:
        net = stack[-1]
        if progress[net] == _NEW:  # it stays on the stack, below its inputs
            progress[net] = _VISITING
            for source in inputs[net]:
                if progress[source] == _NEW:
                    stack.append(source)
                elif progress[source] == _VISITING:
                    raise _Loop(source)
        else:
            stack.pop()
            if progress[net] == _VISITING:
                progress[net] = _PLACED
                order.append(net)
    return order

"""Puts a draft's nets in an order in which they can be evaluated."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from coco.netlist.draft import Draft
from coco.netlist.model import STATE, Kind
from coco.support.errors import CocoError

_NEW, _VISITING, _PLACED = range(3)


def evaluation_order(draft: Draft, dropped: Collection[int], names: Sequence[str]) -> list[int]:
    """The nets but `dropped`, each after those on which it depends within a step.

    Latches of opposite phases may form loops. Then no latch waits for its data, and the kernel sees to it.
    """
    found = _sorted(draft, dropped, slice(1, 3))
    if isinstance(found, int):
        found = _sorted(draft, dropped, slice(1, 2))
    if isinstance(found, int):
        raise CocoError(f"there is a combinational loop through net '{names[found]}'")
    return found


def _sorted(draft: Draft, dropped: Collection[int], awaited: slice) -> list[int] | int:
    """The order in which a flop or a latch follows its `awaited` inputs, or else a net on a loop."""
    kinds, inputs = draft.kind, list[Sequence[int]](draft.fanin)
    flops = [net for net, kind in enumerate(kinds) if kind in STATE]
    for flop in flops:
        inputs[flop] = inputs[flop][awaited]
    order = [net for net, kind in enumerate(kinds) if kind < Kind.RISING]
    state = [_NEW] * len(kinds)
    for net in (*order, *dropped):
        state[net] = _PLACED
    stack = [*reversed(range(len(kinds))), *reversed(flops)]
    while stack:
        net = stack[-1]
        if state[net] == _NEW:
            state[net] = _VISITING
            for source in inputs[net]:
                if state[source] == _NEW:
                    stack.append(source)
                elif state[source] == _VISITING:
                    return source
            continue
        stack.pop()
        if state[net] == _VISITING:
            state[net] = _PLACED
            order.append(net)
    return order

"""Traces each flop's clock pin back to the clock port."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from coco.netlist.draft import Draft
from coco.netlist.model import ONE, ZERO, Kind
from coco.support.errors import CocoError


def resolve_clocks(
    draft: Draft, clock: int, names: Sequence[str], outputs: Iterable[int]
) -> tuple[dict[int, int], set[int]]:
    """Give each flop behind buffers and inverters its edge of the port.

    Returns the clock pin of each flop behind other gates, and the buffers and inverters that nothing needs
    any more. Keeping those would make the clock data.
    """
    inverted = _repeaters(draft, clock)
    gated = {}
    for flop, pin in draft.clock_pins.items():
        if pin in (ZERO, ONE):
            draft.kind[flop], draft.fanin[flop] = Kind.LATCH, (ZERO, *draft.fanin[flop][1:])
        elif pin not in inverted:
            gated[flop] = pin
        elif inverted[pin]:
            draft.kind[flop] = Kind.FALLING if draft.kind[flop] is Kind.RISING else Kind.RISING
    for pin, flop in {pin: flop for flop, pin in reversed(gated.items())}.items():
        if pin < 0 or not _is_reached(draft, pin, inverted):
            raise CocoError(
                f"flop '{names[flop]}' is clocked by '{names[pin] if pin >= 0 else 'x'}', not by "
                f"'{names[clock]}' or a gate on it; coco does not model several clocks, or a divided one"
            )
    return gated, _idle(draft, set(inverted) - {clock}, outputs)


def _repeaters(draft: Draft, clock: int) -> dict[int, bool]:
    """The clock and its buffers and inverters, each with whether it is inverted."""
    readers: dict[int, list[int]] = {}
    for net, kind in enumerate(draft.kind):
        if kind is Kind.BUF or kind is Kind.NOT:
            readers.setdefault(draft.fanin[net][0], []).append(net)
    inverted, pending = {clock: False}, [clock]
    while pending:
        source = pending.pop()
        for net in readers.get(source, ()):
            inverted[net] = inverted[source] != (draft.kind[net] is Kind.NOT)
            pending.append(net)
    return inverted


def _is_reached(draft: Draft, pin: int, tree: Collection[int]) -> bool:
    seen, pending = {pin}, [pin]
    for net in pending:  # which grows meanwhile
        if net in tree:
            return True
        if draft.kind[net] >= Kind.BUF:
            pending += (new := set(draft.fanin[net]) - seen)
            seen |= new
    return False


def _idle(draft: Draft, tree: set[int], outputs: Iterable[int]) -> set[int]:
    if not tree:
        return tree
    fanins = (fanin for net, fanin in enumerate(draft.fanin) if net not in tree)
    idle = set(tree)
    for net in tree.intersection(net for nets in (*fanins, outputs) for net in nets):
        while net in idle:
            idle.remove(net)
            net = draft.fanin[net][0]
    return idle

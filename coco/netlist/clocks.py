"""Traces each flop's clock pin back to the clock port."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from coco.netlist.draft import NO_FANIN, Draft
from coco.netlist.model import ONE, ZERO, ForeignFlop, Kind
from coco.support.errors import CocoError


class Clocking(NamedTuple):
    """How the flops get their clocks."""

    gated: dict[int, int]  # the clock pin of each flop behind other gates than buffers and inverters
    idle: set[
        int
    ]  # the buffers and inverters that nothing needs any more, and that would make the clock data
    foreign: list[ForeignFlop]


def other_clock_error(flop: str, pin: str, clock: str | None, limit: str) -> CocoError:
    return CocoError(f"flop '{flop}' is clocked by '{pin}', not by '{clock}' or a gate on it; {limit}")


def resolve_clocks(
    draft: Draft, clock: int, names: Sequence[str], outputs: Iterable[int], takes_other_clocks: bool
) -> Clocking:
    """Gives each flop behind buffers and inverters its edge of the port.

    A flop of another clock, or of a divided one, is refused or else becomes an input.
    """
    is_inverted = _clock_tree(draft, clock)
    gated = {}
    for flop, pin in draft.clock_pins.items():
        if pin in (ZERO, ONE):  # no edge ever comes, so only the asynchronous load is left
            _, load, loaded = draft.fanin[flop]
            draft.kind[flop] = Kind.LATCH
            draft.fanin[flop] = (ZERO, load, loaded)
        elif pin not in is_inverted:
            gated[flop] = pin
        elif is_inverted[pin]:
            draft.kind[flop] = Kind.FALLING if draft.kind[flop] is Kind.RISING else Kind.RISING

    other_clocks = {pin for pin in set(gated.values()) if pin < 0 or not _depends_on(draft, pin, is_inverted)}
    foreign = [
        ForeignFlop(flop, pin, draft.fanin[flop]) for flop, pin in gated.items() if pin in other_clocks
    ]
    for flop, pin, _ in foreign:
        is_undefined = pin < 0 or draft.kind[pin] is Kind.TIED
        if is_undefined or not takes_other_clocks:
            limit = "coco does not model several clocks, or a divided one"
            raise other_clock_error(names[flop], "x" if pin < 0 else names[pin], names[clock], limit)
        draft.kind[flop] = Kind.INPUT
        draft.fanin[flop] = NO_FANIN
        del gated[flop]
    return Clocking(gated, _idle_repeaters(draft, is_inverted.keys() - {clock}, outputs), foreign)


def _clock_tree(draft: Draft, clock: int) -> dict[int, bool]:
    """Returns the clock and its buffers and inverters, each with whether it is inverted."""
    repeaters_of: dict[int, list[int]] = {}
    for net, kind in enumerate(draft.kind):
        if kind is Kind.BUF or kind is Kind.NOT:
            repeaters_of.setdefault(draft.fanin[net][0], []).append(net)
    is_inverted = {clock: False}
    pending = [clock]
    while pending:
        source = pending.pop()
        for net in repeaters_of.get(source, ()):
            if draft.kind[net] is Kind.NOT:
                is_inverted[net] = not is_inverted[source]
            else:
                is_inverted[net] = is_inverted[source]
            pending.append(net)
    return is_inverted


def _depends_on(draft: Draft, pin: int, clock_tree: Collection[int]) -> bool:
    """Tells whether a path through gates alone leads from the clock tree to the pin."""
    seen = {pin}
    pending = deque([pin])
    while pending:
        net = pending.popleft()
        if net in clock_tree:
            return True
        if draft.kind[net] >= Kind.BUF:
            unseen = set(draft.fanin[net]) - seen
            pending += unseen
            seen |= unseen
    return False


def _idle_repeaters(draft: Draft, repeaters: set[int], outputs: Iterable[int]) -> set[int]:
    """Returns the clock's buffers and inverters that feed neither another cell nor an output."""
    if not repeaters:
        return set()
    needed = repeaters.intersection(outputs)
    for net, fanin in enumerate(draft.fanin):
        if net not in repeaters:
            needed |= repeaters.intersection(fanin)
    idle = set(repeaters)
    for net in needed:
        while net in idle:  # which walks up the tree to the clock
            idle.remove(net)
            net = draft.fanin[net][0]
    return idle

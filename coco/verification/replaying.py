"""Moves the engine through cycles that need no probe, and lets the user stop it on the way."""

from __future__ import annotations

from collections.abc import Callable

from coco import _kernel

CYCLES_PER_TICK = 1024


def catch_up(
    engine: _kernel.Engine,
    last: int,
    tick: Callable[[], None],
    after_each_part: Callable[[], None] = lambda: None,
) -> None:
    """Propagates up to the cycle `last` with no probe, in parts that each begin with a `tick`."""
    while engine.cycle < last and not engine.finished:
        tick()
        engine.catch_up(min(engine.cycle + CYCLES_PER_TICK, last))
        after_each_part()

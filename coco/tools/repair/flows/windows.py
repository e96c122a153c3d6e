"""Which cycles of a long run the search checks next. Only the proof at its end covers them all."""

from __future__ import annotations

import numpy as np

from coco.tools.repair.code.layout import Layout
from coco.tools.repair.judging.scouting import Doubts

LONG_RUN = 2000
"""Cycles. A longer run is checked in windows before it is proved whole."""
FIRST_WINDOW = range(1000)
MARGIN = 400
"""Cycles. A window reaches this far beyond what it is meant for, since remedies shift all later cycles."""
GROWTH = 4


def is_worth_checking(window: range, cycles: int) -> bool:
    """Says whether a window costs much less than the proof of a run of so many cycles."""
    return cycles > LONG_RUN and len(window) <= max(len(FIRST_WINDOW), cycles // GROWTH)


def following(window: range) -> range:
    return range(window.stop - MARGIN, GROWTH * window.stop)


def affected(layout: Layout, mended: Layout, doubts: Doubts) -> range:
    """Returns the cycles from the first that the mending of a layout can affect, up to its doubts."""
    last = doubts.findings[-1].cycle
    first = min(_first_changed_cycle(layout, mended, doubts), last)
    return range(max(first - MARGIN, 0), last + last // 16 + MARGIN)


def _first_changed_cycle(layout: Layout, mended: Layout, doubts: Doubts) -> int:
    """Data that has moved affects every cycle."""
    old_lines = {id(entry.line) for entry in layout.entries}
    new_lines = [entry.line for entry in mended.entries if id(entry.line) not in old_lines]
    if not all(line.is_instruction for line in new_lines):
        return 0
    keys = {line.key for line in new_lines}
    pcs = [extent.start for index, extent in layout.extents.items() if layout.entries[index].line.key in keys]
    run = doubts.execution
    return int(np.argmax(np.isin(run.stage_pcs[run.first_cycle :], pcs).any(axis=1)))

"""Notices a circuit's run that ends while shares are still on their way.

The run is played again and then continued, with the rest of the trace or else with the inputs held. Nothing
is judged. What counts is the last cycle in which a flop takes a share for the first time.
"""

from __future__ import annotations

from copy import copy
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from coco import _kernel
from coco.support.monitor import Monitor
from coco.trace.comparison import inputs_only
from coco.verification.engine import start_engine
from coco.verification.explain.legend import OTHER_SHARES
from coco.verification.settings import Settings
from coco.verification.subject import Subject

QUIET_CYCLES = 64
"""The search ends once no new flop has taken a share for this long."""
MOST_CYCLES = 4096
"""The search goes at most this far past the run's end."""

_BATCH_CYCLES = 256


class _Arrival(NamedTuple):
    cycle: int
    flop: int


def short_run_notes(subject: Subject, monitor: Monitor) -> list[str]:
    """Returns a note if a flop takes its first share only after the last checked cycle."""
    last_checked = subject.cycles - 1
    arrivals = [arrival for arrival in _first_arrivals(subject, monitor) if arrival.cycle > last_checked]
    if not arrivals:
        return []
    missing = max(arrivals).cycle - last_checked
    cycles = "1 more cycle" if missing == 1 else f"{missing:,} more cycles"
    if missing + QUIET_CYCLES > MOST_CYCLES:
        cycles = f"at least {cycles}"
    flop = subject.netlist.names[min(arrivals).flop]
    return [
        f"The run ends while shares are still reaching new flops, {flop} among them. "
        f"What happens there was not checked: run for {cycles}."
    ]


def _first_arrivals(subject: Subject, monitor: Monitor) -> list[_Arrival]:
    """Returns, for each flop that ever takes a share, the first cycle in which it does."""
    flops = subject.netlist.flops.tolist()
    if not flops:
        return []
    engine = start_engine(_continued(subject), Settings(model="value", jobs=1))
    share_tags = [[OTHER_SHARES] * len(secret.shares) for secret in subject.labels.secrets]
    engine.keep_journal(share_tags, [[flop] for flop in flops], 0)

    arrivals: list[_Arrival] = []
    limit = subject.cycles - 1 + MOST_CYCLES
    goal = subject.cycles - 1 + QUIET_CYCLES
    while engine.cycle < goal:
        can_go_on = _play(engine, goal, monitor)
        arrivals = _arrivals_in_journal(engine, flops)
        if not can_go_on or not arrivals:
            break
        goal = min(limit, max(arrivals).cycle + QUIET_CYCLES)
    return arrivals


def _continued(subject: Subject) -> Subject:
    """Returns the subject with steps added to its trace, in which no input changes."""
    longer = copy(subject)
    longer.netlist, trace = inputs_only(subject.netlist, subject.trace)
    steps = (MOST_CYCLES + 1) * subject.netlist.steps_per_cycle
    longer.trace = replace(trace, offsets=np.pad(trace.offsets, (0, steps), "edge"))
    return longer


def _play(engine: _kernel.Engine, last: int, monitor: Monitor) -> bool:
    """Plays up to cycle `last`. Returns False if the run meets something there that coco does not model."""
    while engine.cycle < last:
        monitor.tick("Following the shares past the run's end", max(engine.cycle, 0), last)
        try:
            engine.play_batch(min(last, engine.cycle + _BATCH_CYCLES))
        except _kernel.KernelError:
            return False
    return True


def _arrivals_in_journal(engine: _kernel.Engine, flops: list[int]) -> list[_Arrival]:
    _, flat_changes = engine.journal()
    cycles, holders, tags = flat_changes.reshape(-1, 3).T
    has_share = (tags & OTHER_SHARES) != 0
    reached, first_rows = np.unique(holders[has_share], return_index=True)
    first_cycles = cycles[has_share][first_rows]
    return [
        _Arrival(cycle, flops[holder])
        for cycle, holder in zip(first_cycles.tolist(), reached.tolist(), strict=True)
    ]

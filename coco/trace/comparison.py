"""Holds a user's trace against the netlist before any label is in place, when every net can be compared."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from coco.netlist.model import STATE, Kind, Netlist
from coco.support.errors import CocoError
from coco.support.monitor import Monitor
from coco.trace.faults import compare_with_kernel
from coco.trace.model import NET_SHIFT, VALUE_MASK, Trace, first_high_step


def compared(netlist: Netlist, trace: Trace, cycles: int, monitor: Monitor) -> tuple[Netlist, Trace]:
    """Refuses a trace that the netlist does not follow in these first cycles. Returns the two to verify.

    A simulator ignores an asynchronous reset that is active from the start, until the clock's first edge.
    Then the comparison begins a cycle later, and the netlist alone says what the flops hold.
    """
    recorded_kinds = netlist.kind[trace.opening_events >> NET_SHIFT]
    if np.all(recorded_kinds == Kind.INPUT):  # there is nothing to compare
        return netlist, trace
    first_cycle_start = first_high_step(trace.starts_low)
    second_cycle_start = first_cycle_start + netlist.steps_per_cycle
    window = trace.until(first_cycle_start + cycles * netlist.steps_per_cycle)
    try:
        compare_with_kernel(netlist, trace.until(1), monitor)
    except CocoError:
        has_resets = netlist.fanin[netlist.nets_of(Kind.RISING, Kind.FALLING), 1].any()
        if not has_resets or window.steps <= second_cycle_start:
            raise
        compare_with_kernel(netlist, _since(window, second_cycle_start), monitor, skipped=1)
        return inputs_only(netlist, trace)
    compare_with_kernel(netlist, window, monitor)
    return netlist, trace


def _since(trace: Trace, step: int) -> Trace:
    """Returns the trace from a high step on. Its new step 0 has each net's latest event up to that step."""
    end = int(trace.offsets[step + 1])
    latest_first = trace.events[:end][::-1]
    _, positions = np.unique(latest_first >> NET_SHIFT, return_index=True)
    opening = latest_first[positions]
    dropped = end - len(opening)
    offsets = [0, *(offset - dropped for offset in trace.offsets[step + 1 :].tolist())]
    return Trace(np.concatenate([opening, trace.events[end:]]), np.array(offsets, np.uint64))


def inputs_only(netlist: Netlist, trace: Trace) -> tuple[Netlist, Trace]:
    """Drops all but the inputs from the trace, and makes the flops' first values their initial ones."""
    opening = trace.opening_events
    flop_events = opening[np.isin(netlist.kind[opening >> NET_SHIFT], STATE)]
    initial = netlist.initial.copy()
    initial[flop_events >> NET_SHIFT] = flop_events & VALUE_MASK
    kept = np.flatnonzero(netlist.kind[trace.events >> NET_SHIFT] == Kind.INPUT)
    offsets = np.searchsorted(kept, trace.offsets.astype(np.int64)).astype(np.uint64)
    return replace(netlist, initial=initial), replace(trace, events=trace.events[kept], offsets=offsets)

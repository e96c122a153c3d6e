"""Holds a user's trace against the netlist before any label is in place, when every net can be compared."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from coco.netlist.model import STATE, Kind, Netlist
from coco.support.errors import CocoError
from coco.support.monitor import Monitor
from coco.trace.faults import compare_with_kernel
from coco.trace.model import NET_SHIFT, PULSE, Trace


def compared(netlist: Netlist, trace: Trace, cycles: int, monitor: Monitor) -> tuple[Netlist, Trace]:
    """Refuse a trace that the netlist does not follow in these first cycles. Returns the two to verify.

    A simulator ignores an asynchronous reset that is active from the start, until the clock's first edge.
    Then the comparison begins a cycle later, and the netlist alone says what the flops hold.
    """
    if np.all(netlist.kind[trace.events[: trace.offsets[1]] >> NET_SHIFT] == Kind.INPUT):
        return netlist, trace
    window = _until(trace, trace.starts_low + cycles * netlist.steps_per_cycle)
    later = trace.starts_low + netlist.steps_per_cycle
    try:
        compare_with_kernel(netlist, _until(trace, 1), monitor)
    except CocoError:
        has_resets = netlist.fanin[netlist.nets_of(Kind.RISING, Kind.FALLING), 1].any()
        if not has_resets or window.steps <= later:
            raise
        compare_with_kernel(netlist, _since(window, later), monitor, skipped=1)
        return inputs_only(netlist, trace)
    compare_with_kernel(netlist, window, monitor)
    return netlist, trace


def _until(trace: Trace, steps: int) -> Trace:
    offsets = trace.offsets[: steps + 1]
    return replace(trace, events=trace.events[: offsets[-1]], offsets=offsets)


def _since(trace: Trace, step: int) -> Trace:
    """The trace from a high step on."""
    end = int(trace.offsets[step + 1])
    latest_first = trace.events[:end][::-1]
    start = latest_first[np.unique(latest_first >> NET_SHIFT, return_index=True)[1]]
    offsets = [0, *(offset - end + len(start) for offset in trace.offsets[step + 1 :].tolist())]
    return Trace(np.concatenate([start, trace.events[end:]]), np.array(offsets, np.uint64))


def inputs_only(netlist: Netlist, trace: Trace) -> tuple[Netlist, Trace]:
    """The flops' first values move into the netlist."""
    kinds = netlist.kind[trace.events >> NET_SHIFT]
    first = trace.events[: trace.offsets[1]][np.isin(kinds[: trace.offsets[1]], STATE)]
    initial = netlist.initial.copy()
    initial[first >> NET_SHIFT] = first & PULSE - 1
    kept = np.flatnonzero(kinds == Kind.INPUT)
    offsets = np.searchsorted(kept, trace.offsets.astype(np.int64)).astype(np.uint64)
    return replace(netlist, initial=initial), replace(trace, events=trace.events[kept], offsets=offsets)

"""Admits the flops of other clocks, as long as no label can reach them."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from coco.labels.model import Labels
from coco.netlist.clocks import other_clock_error
from coco.netlist.model import Netlist
from coco.trace.model import NET_SHIFT, Trace


def refuse_labels_on_other_clocks(netlist: Netlist, labels: Labels, clock: str | None) -> None:
    """Refuses a design in which any path leads from a label to a flop of another clock."""
    if not netlist.foreign_flops:
        return
    labelled = {*labels.nets(), *labels.complements}
    reads: list[list[int]] = netlist.fanin.tolist()
    for flop, pin in netlist.gated:
        reads[flop].append(pin)
    seen: set[int] = set()
    for foreign in netlist.foreign_flops:
        pending = [foreign.net, foreign.clock, *foreign.fanin]
        while pending:
            net = pending.pop()
            if net in labelled:
                limit = f"the label on '{netlist.names[net]}' can reach it, and labels must stay on one clock"
                raise other_clock_error(
                    netlist.names[foreign.net], netlist.names[foreign.clock], clock, limit
                )
            if net not in seen:
                seen.add(net)
                pending += reads[net]


def without_other_clocks(netlist: Netlist, trace: Trace) -> Trace:
    """Leaves the flops of other clocks unknown in a run that no simulator has recorded."""
    if not netlist.foreign_flops:
        return trace
    kept = np.flatnonzero(~np.isin(trace.events >> NET_SHIFT, netlist.foreign_nets))
    offsets = np.searchsorted(kept, trace.offsets.astype(np.int64)).astype(np.uint64)
    return replace(trace, events=trace.events[kept], offsets=offsets)

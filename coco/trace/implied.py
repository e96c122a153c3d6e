"""Makes the run of a circuit whose labels leave no input to be given a value."""

from __future__ import annotations

from collections.abc import Collection

from coco.netlist.model import Kind, Netlist
from coco.support.errors import CocoError
from coco.trace.model import Trace
from coco.trace.schedule import scheduled_trace
from coco.trace.stimulus import MAX_CYCLES


def unread_inputs(netlist: Netlist) -> set[int]:
    """Returns the inputs that reach no cell and no output, so that their values cannot matter."""
    inputs = set(netlist.nets_of(Kind.INPUT).tolist())
    inputs.difference_update(netlist.fanin[netlist.kind[netlist.fanin] == Kind.INPUT].tolist())
    inputs.difference_update(pin for _, pin in netlist.gated)
    for port in netlist.outputs:
        inputs.difference_update(netlist.signals[port].nets)
    return inputs


def implied_trace(netlist: Netlist, dispensable: Collection[int], cycles: int) -> Trace:
    """Returns a run that gives no input a value. Each of them must be `dispensable`."""
    for net in netlist.nets_of(Kind.INPUT).tolist():
        if net not in dispensable:
            raise CocoError(
                f"input '{netlist.names[net]}' has no label for the whole run, so it needs values; "
                "give one of --trace, --stimulus and --testbench"
            )
    if cycles > MAX_CYCLES:
        raise CocoError(f"the run is longer than the limit of {MAX_CYCLES:,} cycles")
    return scheduled_trace(netlist, {}, cycles)

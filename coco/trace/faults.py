"""Puts the kernel's refusals in the user's terms."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from coco import _kernel
from coco.netlist.model import STATE, Kind, Netlist
from coco.support.errors import CocoError
from coco.support.monitor import SILENT, Monitor
from coco.trace.model import Trace, cycle_of_step

OTHER_DESIGN = (
    "is the trace of this design, and whole? A test bench must not change an input in the same instant as "
    "the clock and before it"
)
_STEPS_PER_TICK = 256
_CAUSES = {
    "mismatch": "the netlist and the trace disagree on {net} in {cycle}; {hint}",
    "labelled glitch": "a labelled or unknown value can glitch onto the clock, the enable or the "
    "asynchronous reset of {net} in {cycle}, which coco does not model",
    "race": "the gate on the clock of {net} switches while the clock passes it in {cycle}, which coco does "
    "not model; a latch must hold the gate's enable, or --ideal-clock-gates must vouch for the gate",
    "hazard": "the logic on the clock or the enable of {net} can glitch in {cycle}, which coco does not "
    "model; drive it from a flop, or through a clock gate with a latch, or give --ideal-clock-gates",
    "wide address": f"the address of the access to data memory in {{cycle}} depends on more than "
    f"{_kernel.MOST_INDEX_BITS} labelled bits, which is the limit of --ram macro",
    "loop": "there is a combinational loop through open latches and {net} in {cycle}",
}


@contextmanager
def explained_faults(
    netlist: Netlist, starts_low: bool = False, hint: str = OTHER_DESIGN, skipped: int = 0
) -> Iterator[None]:
    """Turns a refusal of the kernel into an error that names the net and the cycle.

    `hint` ends the message about a trace that the netlist does not follow. `skipped` cycles of the user's
    trace come before the one that the kernel has.
    """
    try:
        yield
    except _kernel.KernelError as error:
        cause, net, step = error.args
        cycle = skipped + cycle_of_step(step, starts_low, netlist.steps_per_cycle)
        message = _CAUSES[cause].format(
            net=_title(net, netlist), cycle=f"cycle {cycle} of the trace", hint=hint
        )
        raise CocoError(message) from None


def _title(net: int, netlist: Netlist) -> str:
    name = netlist.names[net]
    if netlist.kind[net] == Kind.LATCH:
        return f"latch {name}"
    if netlist.kind[net] in STATE:
        return f"flop {name}"
    return f"net {name}"


def compare_with_kernel(
    netlist: Netlist,
    trace: Trace,
    monitor: Monitor = SILENT,
    hint: str = OTHER_DESIGN,
    skipped: int = 0,
    overwritten: Sequence[tuple[int, list[int]]] = (),
) -> None:
    """Evaluates the gates on the trace's inputs, and refuses a trace in which any other net differs.

    `overwritten` lists, by cycle, the flops that a test bench has set itself.
    """
    replay = _kernel.Replay(netlist.compiled, trace.for_kernel(), list(overwritten))
    done = 0
    with explained_faults(netlist, trace.starts_low, hint, skipped):
        while replay.advance(_STEPS_PER_TICK):
            done += _STEPS_PER_TICK
            monitor.tick("Comparing the trace", done, trace.steps)

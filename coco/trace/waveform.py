"""Cuts a simulator's waveform into the steps of the leakage model."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from coco.netlist.model import UNKNOWN, ZERO, Kind, Netlist
from coco.support.errors import CocoError, suggest
from coco.support.monitor import SILENT, Monitor
from coco.trace.model import NET_SHIFT, PULSE, Trace
from coco.trace.waveform_names import unhashed
from coco.trace.waveform_scope import Scope, best_scopes
from coco.trace.waveform_vcd import Changes, Variable, Vcd

_VALUE = PULSE - 1


def read_waveform(
    path: str | Path, netlist: Netlist, clock: str, labelled: Collection[int], monitor: Monitor = SILENT
) -> Trace:
    """The inputs, flops and outputs of `netlist` as a VCD or FST file records them.

    Only the clock and the inputs that are not `labelled` must be there.
    """
    vcd = Vcd(Path(path), monitor)
    scopes = best_scopes(unhashed(vcd.variables, netlist.signals), netlist, clock)
    if not scopes:
        names = {variable.path.rpartition(".")[2] for variable in vcd.variables} - {clock}
        raise CocoError(
            f"the trace has no one-bit signal '{clock}' for the clock{suggest(clock, names)}", path
        )
    _require_inputs(scopes[0], netlist, set(labelled), vcd.path)
    trace = _sample(vcd, scopes[0], netlist, clock, monitor)
    for rival in scopes[1:]:
        if not _same(trace, _sample(vcd, rival, netlist, clock, monitor)):
            both = f"'{scopes[0].name}' and '{rival.name}'"
            raise CocoError(
                f"scopes {both} both match the design, with different values; dump only one", path
            )
    _refuse_pulses(trace, netlist, vcd.path)
    return trace


def first_cycle_after_reset(trace: Trace, netlist: Netlist, port: str, level: int) -> int:
    """The trace's first cycle whose first step ends with the reset `port`, active at `level`, released.

    A release at a rising edge belongs to the cycle that the edge starts. The result is 0 if the release comes
    before the first cycle, or if the reset is never active.
    """
    if port not in netlist.inputs:
        raise CocoError(f"the reset '{port}' is not an input port{suggest(port, netlist.inputs)}")
    nets = netlist.signals[port].nets
    if len(nets) != 1 or netlist.kind[nets[0]] != Kind.INPUT:
        raise CocoError(f"the reset '{port}' must be a one-bit input other than the clock")
    if level not in (0, 1):
        raise CocoError(f"the reset's active level must be 0 or 1, not {level}")
    (indices,) = np.nonzero(trace.events >> NET_SHIFT == nets[0])
    values, pulses = trace.events[indices] & _VALUE, trace.events[indices] & PULSE != 0
    pulses[:1] = (nets[0], level) in trace.early  # going from x to inactive is no release
    was_active = np.logical_or.accumulate((values == level) | pulses)
    inactive = values == 1 - level
    if inactive.any() and not was_active.any():
        return 0
    releases = indices[was_active & inactive]
    if not len(releases):
        raise CocoError(f"the reset '{port}' is never released: it does not go from {level} to {1 - level}")
    return _cycle_of(int(releases[0]), trace, netlist, netlist.steps_per_cycle - 1)


def _cycle_of(event: int, trace: Trace, netlist: Netlist, steps_later: int = 0) -> int:
    step = int(np.searchsorted(trace.offsets, event, "right")) - 1 + steps_later
    return max(step - trace.starts_low, 0) // netlist.steps_per_cycle


def _require_inputs(scope: Scope, netlist: Netlist, labelled: set[int], path: Path) -> None:
    for port in netlist.inputs:
        nets = netlist.signals[port].nets
        missing = [net for net in nets if net not in scope.sources and net not in labelled]
        if not missing:
            continue
        if port in scope.widths and len(missing) == len(nets):
            cause = f"input '{port}' has {len(nets)} bits in the design but {scope.widths[port]} in the trace"
        else:
            name = port if len(missing) == len(nets) else netlist.names[missing[0]]
            hint = suggest(name, scope.widths.keys() - scope.known_signals)
            cause = f"the trace has no input '{name}' in '{scope.name}'{hint}"
        raise CocoError(cause, path)


def _same(one: Trace, other: Trace) -> bool:
    return all(np.array_equal(value, vars(other)[field]) for field, value in vars(one).items())


def _sample(vcd: Vcd, scope: Scope, netlist: Netlist, clock: str, monitor: Monitor) -> Trace:
    sources = dict(scope.sources)
    clock_variable, _ = sources.pop(netlist.signals[clock].nets[0])
    starts_low, edges = _step_edges(vcd.changes(clock_variable), clock, netlist.steps_per_cycle, vcd.path)
    wanted: dict[Variable, list[tuple[int, int]]] = {}
    for net, (variable, bit) in sources.items():
        wanted.setdefault(variable, []).append((net, bit))
    parts, early = [np.zeros(0, np.int64)], set[tuple[int, int]]()
    for done, (variable, pairs) in enumerate(wanted.items()):
        monitor.tick("reading the trace", done, len(wanted))
        nets, bits = np.array(pairs).T
        changes = vcd.changes(variable)
        steps = np.searchsorted(edges, changes.times, "right")
        parts.append(_events(steps, changes.bits[:, bits], nets, netlist.kind[nets] == Kind.INPUT))
        for row in changes.bits[steps == 0][:, bits] if Kind.INPUT in netlist.kind[nets] else ():
            early.update(zip(nets.tolist(), row.tolist(), strict=True))
    keyed = np.sort(np.concatenate(parts))
    offsets = np.searchsorted(keyed >> 32, np.arange(len(edges) + 2))
    return Trace(keyed.astype(np.uint32), offsets.astype(np.uint64), starts_low, frozenset(early))


def _step_edges(
    clock: Changes, name: str, steps_per_cycle: int, path: Path
) -> tuple[bool, NDArray[np.int64]]:
    """Whether the clock starts low, and the time at which each step but the first begins."""
    times, levels = clock.times, clock.bits[:, 0]
    lost = np.logical_or.accumulate(levels != UNKNOWN) & (levels == UNKNOWN)
    if lost.any():
        raise CocoError(f"the clock '{name}' is x or z at time {times[lost][0]}", path)
    high = levels == 1
    if not high.any():
        raise CocoError(f"the trace has no cycle: the clock '{name}' never rises", path)
    changed = np.flatnonzero(high[1:] != high[:-1]) + 1
    edges = times[changed]
    if (repeated := edges[1:][edges[1:] == edges[:-1]]).size:
        raise CocoError(f"the clock '{name}' has two edges at time {repeated[0]}", path)
    return not high[0], edges if steps_per_cycle == 2 else edges[high[changed]]


def _events(
    steps: NDArray[np.intp], bits: NDArray[np.uint8], nets: NDArray[np.int64], is_input: NDArray[np.bool_]
) -> NDArray[np.int64]:
    """`step << 32 | event` for one variable, whose row i of `bits` falls in `steps[i]`."""
    firsts = np.flatnonzero(np.diff(steps, prepend=-1))
    settled = bits[np.append(firsts[1:], len(steps)) - 1]
    # The first value counts as a change. Step 0 is its own predecessor, so any further one there is a pulse.
    toggles = np.add.reduceat(_differs_from_previous(bits), firsts, dtype=np.int32)
    pulsed = (toggles > 1) & is_input
    row, column = np.nonzero(_differs_from_previous(settled) | pulsed)
    events = nets[column] << NET_SHIFT | settled[row, column] | pulsed[row, column] * PULSE
    return np.asarray(steps[firsts[row]] << 32 | events, np.int64)


def _differs_from_previous(rows: NDArray[np.uint8]) -> NDArray[np.bool_]:
    return np.vstack([np.ones_like(rows[:1], np.bool_), rows[1:] != rows[:-1]])


def _refuse_pulses(trace: Trace, netlist: Netlist, path: Path) -> None:
    """Only settled values are evaluated, so a flop that a pulse clears or clocks would keep its value."""
    (pulses,) = np.nonzero(trace.events & PULSE)
    flops = netlist.flops[netlist.fanin[netlist.flops, 1] != ZERO]
    # A pulse in the first step matters only to a flop that would start from another, declared value.
    omitted = ~np.isin(flops, trace.events[: trace.offsets[1]] >> NET_SHIFT)
    starts_otherwise = (netlist.initial[flops] != UNKNOWN) & (
        netlist.initial[flops] != netlist.fanin[flops, 2]
    )
    first = pulses < trace.offsets[1]
    for events, victims, clocks in (
        (pulses[first], flops[omitted & starts_otherwise], ()),
        (pulses[~first], flops, netlist.gated),
    ):
        pins = [*zip(victims.tolist(), netlist.fanin[victims, 1].tolist(), strict=True), *clocks]
        cone = _control_cone(pins, netlist) if len(events) else {}
        for event in events[np.isin(trace.events[events] >> NET_SHIFT, list(cone))][:1]:
            net = int(trace.events[event] >> NET_SHIFT)
            flop, pin = cone[net]
            role = "enable" if netlist.kind[flop] == Kind.LATCH else "asynchronous reset"
            raise CocoError(
                f"input '{netlist.names[net]}' pulses within cycle {_cycle_of(event, trace, netlist)} of the "
                f"trace and reaches the {role if pin == netlist.fanin[flop, 1] else 'clock'} of "
                f"'{netlist.names[flop]}'; hold each of its values across a rising clock edge",
                path,
            )


def _control_cone(pins: list[tuple[int, int]], netlist: Netlist) -> dict[int, tuple[int, int]]:
    """The nets that reach one of these pins within a step, each with such a flop and pin.

    A latch's data does not count: that of a clock gate passes only while the gate is shut.
    """
    cone: dict[int, tuple[int, int]] = {}
    pending = [(pin, (flop, pin)) for flop, pin in pins]
    while pending:
        net, end = pending.pop()
        if net not in cone:
            cone[net] = end
            inputs, kind = netlist.fanin[net].tolist(), netlist.kind[net]
            passing = inputs if kind >= Kind.BUF else inputs[1:2] if kind == Kind.LATCH else inputs[1:]
            pending += [(source, end) for source in passing]
    return cone

"""Cuts a simulator's waveform into the steps of the leakage model."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from coco.netlist.model import UNKNOWN, Kind, Netlist
from coco.support.errors import CocoError, suggest
from coco.support.monitor import SILENT, Monitor
from coco.trace.model import NET_SHIFT, PULSE, VALUE_MASK, Trace, cycle_of_step
from coco.trace.pulses import refuse_pulses
from coco.trace.waveform_names import in_lower_case, unhashed
from coco.trace.waveform_scope import Scope, best_scopes
from coco.trace.waveform_vcd import Changes, Variable, Vcd

_STEP_SHIFT = 32
"""An event with its step in the bits above it sorts by step, and then by net."""


def read_waveform(
    path: str | Path,
    netlist: Netlist,
    clock: str | None,
    dispensable: Collection[int],
    monitor: Monitor = SILENT,
    ignores_case: bool = False,
) -> Trace:
    """Returns the inputs, flops and outputs of `netlist` as a VCD or FST file records them.

    Only the clock and the inputs that are not `dispensable` must be there. Without a clock, a cycle begins
    whenever an input changes. `ignores_case` is for VHDL, whose simulators change the case of names.
    """
    vcd = Vcd(Path(path), monitor)
    variables = unhashed(vcd.variables, netlist.signals)
    if ignores_case:
        variables, netlist = in_lower_case(variables, netlist)
        if clock and clock not in netlist.inputs:
            clock = clock.lower()
    scopes = best_scopes(variables, netlist, clock)
    if not scopes:
        if clock is None:
            raise CocoError("the trace has none of the design's inputs", path)
        names = {variable.path.rpartition(".")[2] for variable in vcd.variables} - {clock}
        raise CocoError(
            f"the trace has no one-bit signal '{clock}' for the clock{suggest(clock, names)}", path
        )
    _require_inputs(scopes[0], netlist, set(dispensable), vcd.path)
    trace = _sample(vcd, scopes[0], netlist, clock, monitor)
    for rival in scopes[1:]:
        if not _same(trace, _sample(vcd, rival, netlist, clock, monitor)):
            both = f"'{scopes[0].name}' and '{rival.name}'"
            raise CocoError(
                f"scopes {both} both match the design, with different values; dump only one", path
            )
    refuse_pulses(trace, netlist, vcd.path)
    return trace


def first_cycle_after_reset(trace: Trace, netlist: Netlist, port: str, level: int) -> int:
    """Returns the first cycle whose first step ends with the reset `port`, active at `level`, released.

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

    positions = np.flatnonzero(trace.events >> NET_SHIFT == nets[0])
    values = trace.events[positions] & VALUE_MASK
    # An event that ends inactive may have been active on the way. In step 0, that way may also be from x.
    active_meanwhile = (trace.events[positions] & PULSE) != 0
    active_meanwhile[:1] = (nets[0], level) in trace.early
    was_active = np.logical_or.accumulate((values == level) | active_meanwhile)
    inactive = values == 1 - level
    if inactive.any() and not was_active.any():
        return 0
    releases = positions[was_active & inactive]
    if not len(releases):
        raise CocoError(f"the reset '{port}' is never released: it does not go from {level} to {1 - level}")
    # A release in a cycle's low phase counts for the next cycle.
    step = trace.step_of(int(releases[0])) + netlist.steps_per_cycle - 1
    return cycle_of_step(step, trace.starts_low, netlist.steps_per_cycle)


def _require_inputs(scope: Scope, netlist: Netlist, dispensable: set[int], path: Path) -> None:
    """Raises an error if the scope lacks a bit of an input that needs values."""
    for port in netlist.inputs:
        nets = netlist.signals[port].nets
        missing = [net for net in nets if net not in scope.sources and net not in dispensable]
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


def _sample(vcd: Vcd, scope: Scope, netlist: Netlist, clock: str | None, monitor: Monitor) -> Trace:
    """Returns the trace that the variables of one scope record."""
    sources = dict(scope.sources)
    if clock is None:
        inputs = {variable for net, (variable, _) in sources.items() if netlist.kind[net] == Kind.INPUT}
        starts_low, edges = False, _times_of_changes([vcd.changes(variable) for variable in inputs])
    else:
        clock_variable, _ = sources.pop(netlist.signals[clock].nets[0])
        starts_low, edges = _step_edges(vcd.changes(clock_variable), clock, netlist.steps_per_cycle, vcd.path)
    recorded: dict[Variable, list[tuple[int, int]]] = {}  # the nets in each variable, and their bits in it
    for net, (variable, bit) in sources.items():
        recorded.setdefault(variable, []).append((net, bit))

    parts = [np.zeros(0, np.int64)]
    early: set[tuple[int, int]] = set()
    for done, (variable, nets_and_bits) in enumerate(recorded.items()):
        monitor.tick("reading the trace", done, len(recorded))
        nets, bits = np.array(nets_and_bits).T
        changes = vcd.changes(variable)
        levels = changes.bits[:, bits]
        steps = np.searchsorted(edges, changes.times, "right")
        is_input = netlist.kind[nets] == Kind.INPUT
        parts.append(_events_with_steps(steps, levels, nets, is_input))
        if is_input.any():
            for row in levels[steps == 0]:
                early.update(zip(nets.tolist(), row.tolist(), strict=True))

    with_steps = np.sort(np.concatenate(parts))
    step_count = len(edges) + 1
    offsets = np.searchsorted(with_steps >> _STEP_SHIFT, np.arange(step_count + 1))
    events = with_steps.astype(np.uint32)  # which cuts the steps off
    return Trace(events, offsets.astype(np.uint64), starts_low, frozenset(early))


def _times_of_changes(inputs: list[Changes]) -> NDArray[np.int64]:
    """Returns each time after the trace's start at which one of the inputs takes another value."""
    times = [changes.times[_differs_from_previous(changes.bits).any(axis=1)] for changes in inputs]
    return np.unique(np.concatenate(times))[1:]


def _step_edges(
    clock: Changes, name: str, steps_per_cycle: int, path: Path
) -> tuple[bool, NDArray[np.int64]]:
    """Returns whether the clock starts low, and the time at which each step but the first begins."""
    times = clock.times
    levels = clock.bits[:, 0]
    was_known = np.logical_or.accumulate(levels != UNKNOWN)
    lost = was_known & (levels == UNKNOWN)
    if lost.any():
        raise CocoError(f"the clock '{name}' is x or z at time {times[lost][0]}", path)
    high = levels == 1
    if not high.any():
        raise CocoError(f"the trace has no cycle: the clock '{name}' never rises", path)
    changed = np.flatnonzero(high[1:] != high[:-1]) + 1
    edges = times[changed]
    repeated = edges[1:][edges[1:] == edges[:-1]]
    if len(repeated):
        raise CocoError(f"the clock '{name}' has two edges at time {repeated[0]}", path)
    if steps_per_cycle == 1:
        edges = edges[high[changed]]  # the rising ones
    return not high[0], edges


def _events_with_steps(
    steps: NDArray[np.intp], levels: NDArray[np.uint8], nets: NDArray[np.int64], is_input: NDArray[np.bool_]
) -> NDArray[np.int64]:
    """Returns `step << _STEP_SHIFT | event` for each event of one variable.

    `levels` has a row for each change of the variable, in the step `steps[row]`, and a column per net.
    """
    first_rows = np.flatnonzero(np.diff(steps, prepend=-1))  # of each step that has a change
    last_rows = np.append(first_rows[1:], len(steps)) - 1
    settled = levels[last_rows]
    # The first value counts as a change. Step 0 is its own predecessor, so any further one there is a pulse.
    toggles = np.add.reduceat(_differs_from_previous(levels), first_rows, dtype=np.int32)
    pulsed = (toggles > 1) & is_input
    row, column = np.nonzero(_differs_from_previous(settled) | pulsed)
    events = nets[column] << NET_SHIFT | settled[row, column] | np.where(pulsed[row, column], PULSE, 0)
    return np.asarray(steps[first_rows[row]] << _STEP_SHIFT | events, np.int64)


def _differs_from_previous(rows: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Tells of each element whether it differs from the one above it. Those of the first row all do."""
    return np.vstack([np.ones_like(rows[:1], np.bool_), rows[1:] != rows[:-1]])

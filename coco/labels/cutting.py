"""Moves the labels of wires and of complemented rails to new inputs, since the kernel takes no others."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from coco.labels.model import FOREVER, Labels, Timed
from coco.labels.places import is_wire
from coco.netlist.model import STATE, Kind, Netlist
from coco.netlist.names import signal_list
from coco.netlist.overrides import Overridden, Override, with_overrides
from coco.support.errors import CocoError
from coco.trace.comparison import inputs_only
from coco.trace.model import NET_SHIFT, Trace, first_high_step

_STEP_SHIFT = 32
"""An event with its step in the bits above it sorts by step, and then by net."""

Windows = Mapping[int, Sequence[range]]
"""The cycles in which each of some nets has a label."""


def with_cuts(
    netlist: Netlist, trace: Trace, labels: Labels, first_cycle: int
) -> tuple[Netlist, Trace, Labels]:
    """Returns the same run with all its labels on inputs and flops."""
    wires = sorted(net for net in labels.nets() if is_wire(netlist, net))
    leaders = {*wires, *labels.complements.values()}
    if not leaders:
        return netlist, trace, labels
    netlist, trace = inputs_only(netlist, trace)
    labels = _with_cycles_on_flops(netlist, labels, {net for net in leaders if netlist.kind[net] in STATE})
    windows: dict[int, list[range]] = defaultdict(list)
    for net, cycles in labels.places():
        if cycles and net in leaders:
            windows[net].append(cycles)

    rails = {net: net for net in sorted(leaders)} | dict(labels.complements)
    overrides = {net: Override(leader, net != leader, leader in windows) for net, leader in rails.items()}
    cut = with_overrides(netlist, overrides)
    unread = [net for net, override in overrides.items() if not override.is_switched]
    idle_inputs = [net for net in unread if netlist.kind[net] == Kind.INPUT]
    labels = replace(
        _moved(labels, cut),
        assumptions=(*labels.assumptions, *_assumptions(netlist, wires, labels.complements)),
        notes=(*labels.notes, *_notes_on_twins(netlist, wires, labels.nets())),
    )
    return cut.netlist, _trace_for(cut, trace, idle_inputs, windows, first_cycle), labels


def _with_cycles_on_flops(netlist: Netlist, labels: Labels, flops: set[int]) -> Labels:
    """Spells out the cycles of the labels on these flops, which would mean others on an input."""
    first_only, lasting = range(1), range(FOREVER)
    secrets = []
    for secret in labels.secrets:
        cycles = dict(secret.cycles)
        for index, nets in enumerate(secret.shares):
            if index in cycles or flops.isdisjoint(nets):
                continue
            if any(netlist.kind[net] not in STATE for net in nets):
                raise CocoError(
                    f"a share of '{secret.name}' has a second rail, but lies only partly in flops"
                )
            cycles[index] = first_only
        secrets.append(replace(secret, cycles=cycles))
    timed = [
        *(Timed("random", net, first_only, "") for net in labels.random if net in flops),
        *(Timed("volatile", net, lasting, "") for net in labels.volatile if net in flops),
        *(Timed("public", net, first_only, name) for net, name in labels.public.items() if net in flops),
    ]
    return replace(
        labels,
        secrets=tuple(secrets),
        random=tuple(net for net in labels.random if net not in flops),
        volatile=tuple(net for net in labels.volatile if net not in flops),
        public={net: name for net, name in labels.public.items() if net not in flops},
        timed=(*labels.timed, *timed),
    )


def _moved(labels: Labels, cut: Overridden) -> Labels:
    """Returns the labels with the nets of the new netlist."""

    def place(net: int) -> int:
        return cut.inputs.get(net, int(cut.drivers[net]))

    secrets = [
        replace(secret, shares=tuple(tuple(map(place, nets)) for nets in secret.shares))
        for secret in labels.secrets
    ]
    outputs = [
        output._replace(shares=tuple((int(cut.readings[net]), cycle) for net, cycle in output.shares))
        for output in labels.outputs
    ]
    return replace(
        labels,
        secrets=tuple(secrets),
        random=tuple(map(place, labels.random)),
        volatile=tuple(map(place, labels.volatile)),
        public={place(net): name for net, name in labels.public.items()},
        timed=tuple(label._replace(net=place(label.net)) for label in labels.timed),
        outputs=tuple(outputs),
        complements={},
    )


def _trace_for(cut: Overridden, trace: Trace, idle: list[int], windows: Windows, first_cycle: int) -> Trace:
    """Returns the trace with the new nets. The switches follow the windows; the `idle` inputs rest at 0."""
    steps = np.repeat(np.arange(trace.steps), np.diff(trace.offsets).astype(np.int64))
    old_nets = trace.events >> NET_SHIFT
    values = trace.events - (old_nets << NET_SHIFT)
    events = steps << _STEP_SHIFT | cut.drivers[old_nets] << NET_SHIFT | values

    resting = [*cut.drivers[idle].tolist(), *cut.inputs.values(), *cut.switches.values()]
    levels = {(0, net): 0 for net in resting}  # by step and net
    for leader, switch in cut.switches.items():
        for cycles in sorted(windows[leader], key=lambda cycles: cycles.start):
            for cycle, level in ((cycles.start, 1), (cycles.stop, 0)):
                step = first_high_step(trace.starts_low) + (first_cycle + cycle) * cut.netlist.steps_per_cycle
                if step < trace.steps:
                    levels[step, switch] = level
    added = [step << _STEP_SHIFT | net << NET_SHIFT | level for (step, net), level in levels.items()]

    events = np.sort(np.append(events[~np.isin(old_nets, idle)], added))
    offsets = np.searchsorted(events >> _STEP_SHIFT, np.arange(trace.steps + 1))
    return replace(trace, events=events.astype(np.uint32), offsets=offsets.astype(np.uint64))


def _assumptions(netlist: Netlist, wires: list[int], complements: Collection[int]) -> list[str]:
    assumptions = []
    if wires:
        names = signal_list(netlist.names[net] for net in wires)
        assumptions.append(f"It holds if these wires, cut from their drivers, are as labelled: {names}.")
    if complements:
        names = signal_list(netlist.names[net] for net in complements)
        assumptions.append(f"It holds if these are the complements of their labelled rails: {names}.")
    return assumptions


def _notes_on_twins(netlist: Netlist, wires: list[int], labelled: Collection[int]) -> list[str]:
    """Notes the first wire that only copies or inverts the same net as another labelled one."""
    if not wires:
        return []
    first_with_origin: dict[int, int] = {}
    for net in sorted(labelled):
        origin = net
        while netlist.kind[origin] in (Kind.BUF, Kind.NOT):
            origin = int(netlist.fanin[origin, 0])
        twin = first_with_origin.setdefault(origin, net)
        if twin != net:
            return [
                f"{netlist.names[twin]} and {netlist.names[net]} are labelled as independent, but the design "
                "makes one a copy or the complement of the other."
            ]
    return []

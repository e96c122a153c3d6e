"""Refuses a waveform in which an input pulses within a step, and reaches a clock, an enable or a reset.

Only settled values are evaluated, so a flop that such a pulse clears or clocks would keep its value.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coco.netlist.model import UNKNOWN, ZERO, Kind, Netlist
from coco.support.errors import CocoError
from coco.trace.model import NET_SHIFT, PULSE, Trace, cycle_of_step

_LOAD, _LOADED_VALUE = 1, 2  # columns of a flop's fanin


class _Control(NamedTuple):
    """A pin that makes a flop or a latch take a value."""

    flop: int
    pin: int  # the net on it


def refuse_pulses(trace: Trace, netlist: Netlist, path: Path) -> None:
    pulses = np.flatnonzero(trace.events & PULSE)
    in_step_0 = pulses < trace.offsets[1]
    loadable = netlist.flops[netlist.fanin[netlist.flops, _LOAD] != ZERO]

    # A pulse in step 0 matters only to a flop that would start from another, declared value.
    declared = netlist.initial[loadable]
    is_recorded = np.isin(loadable, trace.opening_events >> NET_SHIFT)
    starts_otherwise = (declared != UNKNOWN) & (declared != netlist.fanin[loadable, _LOADED_VALUE])
    early_controls = _load_pins(loadable[starts_otherwise & ~is_recorded], netlist)
    _refuse_if_reached(early_controls, pulses[in_step_0], trace, netlist, path)

    gated_clocks = [_Control(flop, pin) for flop, pin in netlist.gated]
    _refuse_if_reached(_load_pins(loadable, netlist) + gated_clocks, pulses[~in_step_0], trace, netlist, path)


def _load_pins(flops: NDArray[np.uint32], netlist: Netlist) -> list[_Control]:
    pins = netlist.fanin[flops, _LOAD]
    return [_Control(flop, pin) for flop, pin in zip(flops.tolist(), pins.tolist(), strict=True)]


def _refuse_if_reached(
    controls: Sequence[_Control], pulses: NDArray[np.intp], trace: Trace, netlist: Netlist, path: Path
) -> None:
    """Raises an error for the first pulse that reaches a control. `pulses` are positions in the events."""
    if len(pulses) == 0:
        return
    cone = _control_cone(controls, netlist)
    harmful = pulses[np.isin(trace.events[pulses] >> NET_SHIFT, list(cone))]
    if len(harmful) == 0:
        return
    net = int(trace.events[harmful[0]] >> NET_SHIFT)
    cycle = cycle_of_step(trace.step_of(harmful[0]), trace.starts_low, netlist.steps_per_cycle)
    control = cone[net]
    raise CocoError(
        f"input '{netlist.names[net]}' pulses within cycle {cycle} of the trace and reaches the "
        f"{_role(control, netlist)} of '{netlist.names[control.flop]}'; "
        "hold each of its values across a rising clock edge",
        path,
    )


def _role(control: _Control, netlist: Netlist) -> str:
    if control.pin != netlist.fanin[control.flop, _LOAD]:
        return "clock"
    if netlist.kind[control.flop] == Kind.LATCH:
        return "enable"
    return "asynchronous reset"


def _control_cone(controls: Sequence[_Control], netlist: Netlist) -> dict[int, _Control]:
    """Returns the nets that reach one of the controls within a step, each with a control that it reaches."""
    cone: dict[int, _Control] = {}
    pending = [(control.pin, control) for control in controls]
    while pending:
        net, control = pending.pop()
        if net not in cone:
            cone[net] = control
            pending += [(source, control) for source in _passing_inputs(net, netlist)]
    return cone


def _passing_inputs(net: int, netlist: Netlist) -> list[int]:
    """Returns the inputs of a cell whose pulses can show on its output within the step."""
    inputs: list[int] = netlist.fanin[net].tolist()
    if netlist.kind[net] >= Kind.BUF:
        return inputs
    if netlist.kind[net] == Kind.LATCH:  # the data of a clock gate's latch passes only while the gate is shut
        return [inputs[_LOAD]]
    return [inputs[_LOAD], inputs[_LOADED_VALUE]]

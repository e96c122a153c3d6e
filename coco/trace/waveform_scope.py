"""Finds a design's inputs, flops and outputs among the variables of a waveform."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from coco.netlist.model import Kind, Netlist, Signal
from coco.trace.waveform_vcd import Variable

_SELECT = re.compile(r"(.+)\[(-?\d{1,9})(?::(-?\d{1,9}))?\]")
_LAST_BRACKETS = re.compile(r"\[[-\d:]+\]$")


@dataclass
class Scope:
    """What one scope of the waveform would record if it were the design."""

    prefix: str  # empty, or ending in a dot
    sources: dict[int, tuple[Variable, int]] = field(default_factory=dict)  # net -> variable and bit in it
    widths: dict[str, int] = field(default_factory=dict)  # of each variable, by its name within the scope
    input_bits: int = 0
    known_signals: set[str] = field(default_factory=set)

    @property
    def name(self) -> str:
        return self.prefix[:-1] or "the top level"

    @property
    def fit(self) -> tuple[int, int, int]:
        """How well the scope matches the design. The greater fits better."""
        return self.input_bits, len(self.sources), len(self.known_signals)


def best_scopes(variables: Sequence[Variable], netlist: Netlist, clock: str | None) -> list[Scope]:
    """Returns, of the scopes that hold the clock, those with the most inputs, then flops, then signals.

    Without a clock, a scope must hold some input.
    """
    paths = {variable.path for variable in variables}
    paths |= {_LAST_BRACKETS.sub("", path) for path in paths}
    ports = [clock] if clock else netlist.inputs
    prefixes = sorted({prefix for port in ports for prefix in _prefixes_of(port, paths)})
    flops = set(netlist.flops.tolist())
    scopes = [_match(prefix, variables, netlist, flops) for prefix in prefixes]
    if clock:
        scopes = [scope for scope in scopes if netlist.signals[clock].nets[0] in scope.sources]
    else:
        scopes = [scope for scope in scopes if scope.input_bits]
    best = max((scope.fit for scope in scopes), default=None)
    return [scope for scope in scopes if scope.fit == best]


def _prefixes_of(port: str, paths: set[str]) -> list[str]:
    return [path.removesuffix(port) for path in paths if path == port or path.endswith(f".{port}")]


def _match(prefix: str, variables: Sequence[Variable], netlist: Netlist, flops: set[int]) -> Scope:
    """Takes the variables below `prefix` for the design's signals, and finds the nets that they record."""
    scope = Scope(prefix)
    inputs = {name.partition("[")[0] for name in netlist.inputs}
    foreign_flops = set(netlist.foreign_nets)
    # Where the design has an x, a simulator may compute other outputs than coco.
    outputs = set() if netlist.has_x else set(netlist.outputs)

    def belongs_in_trace(name: str, net: int) -> bool:
        kind = netlist.kind[net]
        if kind in (Kind.INPUT, Kind.CLOCK):
            return name.partition("[")[0] in inputs or net in foreign_flops
        return net in flops or (name in outputs and kind >= Kind.BUF)

    for variable in variables:
        if not variable.path.startswith(prefix):
            continue
        local_name = variable.path.removeprefix(prefix)
        scope.widths[local_name] = variable.width
        found = _signal_of(local_name, variable, netlist)
        if found is None:
            continue
        name, nets = found
        scope.known_signals.add(name)
        for bit, net in enumerate(nets):
            if not belongs_in_trace(name, net):
                continue
            is_own_name = netlist.names[net].startswith(name)  # which wins over an alias
            if net not in scope.sources or is_own_name:
                scope.sources[net] = variable, bit
    scope.input_bits = len([net for net in scope.sources if netlist.kind[net] == Kind.INPUT])
    return scope


def _signal_of(local_name: str, variable: Variable, netlist: Netlist) -> tuple[str, Sequence[int]] | None:
    """Returns the name of the signal that a variable stands for, and the nets of it that the variable holds.

    Brackets may select bits of a vector, or be part of a name, as in a word of a memory. They more likely
    select if they stand apart from the name.
    """
    whole = local_name + variable.select
    readings: list[tuple[str, tuple[int, int] | None]] = [(whole, None)]  # a name, and the bounds in it
    if match := _SELECT.fullmatch(whole):
        vector, left, right = match.groups()
        as_selection = vector, (int(left), int(right or left))
        if variable.select:
            readings.insert(0, as_selection)
        else:
            readings.append(as_selection)
    for name, bounds in readings:
        if name not in netlist.signals:
            continue
        nets = _selected(netlist.signals[name], bounds)
        if nets and (len(nets) == variable.width or (variable.is_integer and len(nets) < variable.width)):
            return name, nets
    return None


def _selected(signal: Signal, bounds: tuple[int, int] | None) -> Sequence[int] | None:
    """Returns the nets of `signal[left:right]`, rightmost first. A whole vector may have any indices."""
    width = len(signal.nets)
    if bounds is None:
        return signal.nets
    left, right = bounds
    if abs(left - right) + 1 == width and (width > 1 or left == signal.offset):
        return signal.nets
    if not all(0 <= index - signal.offset < width for index in bounds):
        return None
    by_index = signal.nets[::-1] if signal.ascending else signal.nets
    step = 1 if left >= right else -1
    return [by_index[index - signal.offset] for index in range(right, left + step, step)]

"""Finds a design's inputs, flops and outputs among the variables of a waveform."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from coco.netlist.model import Kind, Netlist, Signal
from coco.trace.waveform_vcd import Variable

_SELECT = re.compile(r"(.+)\[(-?\d{1,9})(?::(-?\d{1,9}))?\]")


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
        return self.input_bits, len(self.sources), len(self.known_signals)


def best_scopes(variables: Sequence[Variable], netlist: Netlist, clock: str) -> list[Scope]:
    """Of the scopes that hold the clock, those with the most inputs, then flops, then other signals."""
    paths = {re.sub(r"\[0(:0)?\]$", "", v.path) for v in variables} | {v.path for v in variables}
    prefixes = sorted(path.removesuffix(clock) for path in paths if f".{path}".endswith(f".{clock}"))
    flops = set(netlist.flops.tolist())
    scopes = [_match(prefix, variables, netlist, flops) for prefix in prefixes]
    scopes = [scope for scope in scopes if netlist.signals[clock].nets[0] in scope.sources]
    best = max((scope.fit for scope in scopes), default=None)
    return [scope for scope in scopes if scope.fit == best]


def _match(prefix: str, variables: Sequence[Variable], netlist: Netlist, flops: set[int]) -> Scope:
    scope, inputs = Scope(prefix), {name.partition("[")[0] for name in netlist.inputs}
    outputs = set(() if netlist.has_x else netlist.outputs)
    for variable in variables:
        if not variable.path.startswith(prefix):
            continue
        local = variable.path[len(prefix) :]
        scope.widths[local] = variable.width
        for name, nets in _readings(local, variable, netlist):
            scope.known_signals.add(name)
            for bit, net in enumerate(nets):
                is_input = name.partition("[")[0] in inputs and netlist.kind[net] in (Kind.INPUT, Kind.CLOCK)
                if is_input or net in flops or (name in outputs and netlist.kind[net] >= Kind.BUF):
                    is_own_name = netlist.names[net].startswith(name)
                    if net not in scope.sources or is_own_name:
                        scope.sources[net] = variable, bit
            break
    scope.input_bits = sum(netlist.kind[net] == Kind.INPUT for net in scope.sources)
    return scope


def _readings(local: str, variable: Variable, netlist: Netlist) -> Iterator[tuple[str, Sequence[int]]]:
    """The signal and the nets that a variable may stand for, the likelier reading first.

    Brackets may select bits of a vector, or be part of a name, as in a word of a memory.
    """
    whole = local + variable.select
    readings: list[tuple[str, tuple[int, int] | None]] = [(whole, None)]
    if match := _SELECT.fullmatch(whole):
        selection = match[1], (int(match[2]), int(match[3] or match[2]))
        readings.insert(0 if variable.select else 1, selection)
    for name, bounds in readings:
        signal = netlist.signals.get(name)
        nets = signal and _selected(signal, bounds)
        if nets and len(nets) == variable.width:
            yield name, nets


def _selected(signal: Signal, bounds: tuple[int, int] | None) -> Sequence[int] | None:
    """The nets of `signal[left:right]`, rightmost first. A whole vector may have any indices."""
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

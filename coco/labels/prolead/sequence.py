"""Works out what each input of a design holds in each cycle of a configuration."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from coco.labels.model import FOREVER
from coco.labels.prolead.schema import Assignment, Simulation
from coco.labels.prolead.syntax import RANDOM, Share, bit_names, values
from coco.netlist.model import Kind, Netlist
from coco.support.errors import CocoError, suggest


class Holding(NamedTuple):
    """An input holds one value in these cycles."""

    net: int
    value: str | Share  # a string is "0", "1", or RANDOM for a mask that is drawn once
    cycles: range


def bits_by_name(netlist: Netlist, signals: Iterable[str]) -> dict[str, int]:
    """Returns the net of each bit of these signals, by its name with the declared index."""
    nets: dict[str, int] = {}
    for name in signals:
        signal = netlist.signals[name]
        from_lowest_index = reversed(signal.nets) if signal.ascending else signal.nets
        nets |= {f"{name}[{index}]": net for index, net in enumerate(from_lowest_index, signal.offset)}
        if len(signal.nets) == 1:
            nets[name] = signal.nets[0]
    return nets


class InputSequence:
    """The sequence is a configuration's `input_sequence` and its fresh masks, on the nets of one netlist."""

    def __init__(self, simulation: Simulation, netlist: Netlist) -> None:
        self._netlist = netlist
        self._inputs = bits_by_name(netlist, netlist.inputs)
        self.missing_bits: list[str] = []  # those beyond the width of their port, which get constants
        random_inputs = (*simulation.always_random_inputs, *simulation.always_random_inputs_rising_edge)
        self.always_random = {self._net(name) for text in random_inputs for name in bit_names(text)}
        self.holdings = list(self._holdings(simulation))

    def _holdings(self, simulation: Simulation) -> Iterator[Holding]:
        """Yields each value that an input takes. It keeps that until a later step gives it another."""
        present: dict[int, tuple[str | Share, int]] = {}  # the value of each net, and since when it has that
        cycle = 0
        for step in simulation.input_sequence:
            given = {net: value for signal in step.signals for net, value in self._assigned(signal)}
            for net, value in given.items():
                if net in present:
                    old_value, since = present[net]
                    if value == old_value and value != RANDOM:
                        continue
                    yield Holding(net, old_value, range(since, cycle))
                present[net] = value, cycle
            cycle += int(step.hold_for_cycles)
        for net, (value, since) in present.items():
            yield Holding(net, value, range(since, FOREVER))

    def _assigned(self, assignment: Assignment) -> Iterator[tuple[int, str | Share]]:
        names, bits = bit_names(assignment.name), values(assignment.value)
        if len(names) != len(bits):
            raise CocoError(f"'{assignment.name}' has width {len(names)}, but its value has {len(bits)}")
        for index, name in enumerate(names):
            is_beyond_port = name not in self._inputs and name.rpartition("[")[0] in self._netlist.inputs
            if is_beyond_port and bits[index] in ("0", "1"):
                self.missing_bits.append(name)
                continue
            net = self._net(name)
            if net in self.always_random:
                raise CocoError(f"'{name}' is both in `always_random_inputs` and in `input_sequence`")
            yield net, bits[index]

    def _net(self, name: str) -> int:
        if name not in self._inputs:
            raise CocoError(f"the design has no input bit '{name}'{suggest(name, self._inputs)}")
        if self._netlist.kind[self._inputs[name]] == Kind.CLOCK:
            raise CocoError(f"'{name}' is the clock, which coco drives")
        return self._inputs[name]

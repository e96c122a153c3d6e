"""Recognises the enables and resets within a gadget, and tells in each step what they make it do."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coco.netlist.model import ONE, UNKNOWN, ZERO, Kind
from coco.verification.methods.composition.gates import STEADY

# For each gate that can clear a value: the control's level that lets the value pass, and what it then is.
_CLEARING_GATES = {
    Kind.AND: (1, Kind.BUF),
    Kind.OR: (0, Kind.BUF),
    Kind.NAND: (1, Kind.NOT),
    Kind.NOR: (0, Kind.NOT),
}


class Control(NamedTuple):
    """A net that no label reaches, and its level while the gadget runs."""

    net: int
    level: int


class Passage(NamedTuple):
    """A gate that only buffers or inverts one input while its control is at the running level."""

    kind: Kind
    data: int
    control: Control
    holds: bool = False  # whether it otherwise feeds a flop its own value. The others clear.


class Motion(Enum):
    """What a gadget does at the end of a step."""

    RUNS = auto()
    STALLS = auto()  # every flop keeps its value
    DISTURBED = auto()  # anything else, such as a reset


@dataclass
class Controls:
    """The controls of one gadget."""

    resets: set[Control] = field(default_factory=set)
    enables: set[frozenset[Control]] = field(default_factory=set)  # those of each flop, which may be none

    @property
    def can_hold(self) -> bool:
        return any(self.enables)

    def __bool__(self) -> bool:
        return bool(self.resets) or self.can_hold

    def motion(self, levels: NDArray[np.int64]) -> Motion:
        settled = {control: levels[control.net] % STEADY for control in self.resets.union(*self.enables)}
        inactive = {control for control, level in settled.items() if level != control.level}
        if not inactive:
            return Motion.RUNS
        if inactive & self.resets or UNKNOWN in settled.values():
            return Motion.DISTURBED
        return Motion.STALLS if all(inactive & enables for enables in self.enables) else Motion.DISTURBED

    def may_show_held_values(self, levels: NDArray[np.int64]) -> bool:
        """Tells whether the multiplexer before a flop may pass that flop's value at some time in the step."""
        return any(levels[net] != STEADY + level for enables in self.enables for net, level in enables)


class ControlLogic:
    """Knows which nets can be controls: those that neither a label nor a gadget's input reaches."""

    def __init__(
        self,
        kinds: Sequence[int],
        fanin: Sequence[Sequence[int]],
        readers: Sequence[Sequence[int]],
        data_sources: Iterable[int],
    ) -> None:
        self._kinds, self._fanin, self._readers = kinds, fanin, readers
        self._data = {net for net in data_sources if net > ONE}
        stack = list(self._data)
        while stack:
            unseen = set(readers[stack.pop()]) - self._data
            self._data |= unseen
            stack += unseen

    def is_control(self, net: int) -> bool:
        return net not in self._data

    def asynchronous_reset(self, flop: int) -> Control | None:
        _, load, _ = self._fanin[flop]
        return None if load == ZERO else Control(load, 0)

    def clearing(self, net: int) -> Passage | None:
        """Returns the passage of a gate that can replace its one data input by something unlabelled."""
        first, second, select = self._fanin[net]
        if self.is_control(first) == self.is_control(second):
            return None
        data, other = (second, first) if self.is_control(first) else (first, second)
        kind = Kind(self._kinds[net])
        if kind == Kind.MUX and self.is_control(select):
            return Passage(Kind.BUF, data, Control(select, int(data == second)))
        if kind in _CLEARING_GATES and other > ONE:
            level, passing_kind = _CLEARING_GATES[kind]
            return Passage(passing_kind, data, Control(other, level))
        return None

    def holding(self, flop: int, inputs: Collection[int]) -> dict[int, Passage]:
        """Returns the multiplexers that can feed a flop its own value, up to the gadget's `inputs`.

        Only the flop may read them. Any other reader would get the held value in place of the new one.
        """
        found = {}
        net = self._fanin[flop][0]
        while net not in inputs and self._kinds[net] >= Kind.BUF and len(self._readers[net]) == 1:
            if self._kinds[net] == Kind.BUF:
                net = self._fanin[net][0]
                continue
            passage = self._hold_of(flop, net) or self.clearing(net)
            if passage is None or passage.kind != Kind.BUF:
                break
            if passage.holds:
                found[net] = passage
            net = passage.data
        return found

    def _hold_of(self, flop: int, net: int) -> Passage | None:
        when_0, when_1, select = self._fanin[net]
        if (
            self._kinds[net] != Kind.MUX
            or not self.is_control(select)
            or (when_0 == flop) == (when_1 == flop)
        ):
            return None
        data, level = (when_1, 1) if when_0 == flop else (when_0, 0)
        return Passage(Kind.BUF, data, Control(select, level), holds=True)

"""A design as a flat graph of one-bit cells."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coco import _kernel

ZERO, ONE = 0, 1
"""The two constant nets."""

UNKNOWN = 2
"""A bit that is neither 0 nor 1: an x or z in a trace, or a flop without an initial value."""


class Kind(IntEnum):
    """What drives a net. `kernel/src/netlist.rs` uses the same numbers."""

    CONST = 0  # nets ZERO and ONE only
    TIED = 1  # an x or undriven net: 0, and never steady
    INPUT = 2
    CLOCK = 3
    # The fanin of a flop is D, the asynchronous load (active high, or ZERO), and the value that it loads.
    RISING = 4
    FALLING = 5
    LATCH = 6  # a flop that no edge reaches: its load is its enable
    BUF = 7
    NOT = 8
    AND = 9
    OR = 10
    XOR = 11
    NAND = 12
    NOR = 13
    XNOR = 14
    MUX = 15  # fanin: the input chosen by 0, the input chosen by 1, the select


STATE = (Kind.RISING, Kind.FALLING, Kind.LATCH)
"""The cells that hold a value. Where the difference does not matter, "flop" means all of them."""


@dataclass(frozen=True)
class Signal:
    """A named vector of the design."""

    nets: tuple[int, ...]  # least significant first
    offset: int = 0  # the lowest declared index
    ascending: bool = False  # declared as [low:high]


class ForeignFlop(NamedTuple):
    """A flop that another clock drives."""

    net: int
    clock: int
    fanin: tuple[int, ...]

    def renumbered(self, new_number: Sequence[int]) -> ForeignFlop:
        fanin = tuple(new_number[net] for net in self.fanin)
        return ForeignFlop(new_number[self.net], new_number[self.clock], fanin)


@dataclass(frozen=True)
class Netlist:
    """Cells in a list. Each drives one net, which has the cell's index.

    A cell comes after everything that it reads, except that a flop's D may come anywhere, and so may a
    latch's where latches form a loop. Unused fanin slots hold ZERO.
    """

    kind: NDArray[np.uint8]
    fanin: NDArray[np.uint32]  # shape (nets, 3)
    initial: NDArray[np.uint8]  # a flop's declared initial value, else UNKNOWN
    names: Sequence[str]  # one per net
    source: NDArray[np.int32]  # index into `locations`, or -1
    locations: Sequence[str]  # RTL lines, as "file:line" without a directory of this machine
    signals: Mapping[str, Signal]  # every name that the design gives, ports and aliases included
    inputs: tuple[str, ...]  # port names, the clock among them
    outputs: tuple[str, ...]
    gated: Sequence[tuple[int, int]] = ()  # each flop that the clock reaches through gates, and its clock pin
    assumptions: tuple[str, ...] = ()  # the choices that reading the design took, for the report
    module: str = ""
    has_x: bool = False  # whether the design leaves values undefined, which a simulator may choose otherwise
    # The gates inside library cells' functions. They are no nets of the chip, so only glitches show them.
    terms: NDArray[np.uint32] = field(default_factory=lambda: np.zeros(0, np.uint32))
    has_cells: bool = False  # whether it has cells of a library or supply ports, which are taken to be on
    has_ideal_clock_gates: bool = False  # as the user declares
    # The flops of other clock domains. Each is an INPUT here, and comes with the nets that it reads.
    foreign_flops: Sequence[ForeignFlop] = ()

    def __len__(self) -> int:
        return len(self.kind)

    def nets_of(self, *kinds: Kind) -> NDArray[np.uint32]:
        """Returns the nets that cells of these kinds drive, in ascending order."""
        return np.flatnonzero(np.isin(self.kind, kinds)).astype(np.uint32)

    @property
    def flops(self) -> NDArray[np.uint32]:
        return self.nets_of(*STATE)

    @property
    def foreign_nets(self) -> list[int]:
        return [flop.net for flop in self.foreign_flops]

    @property
    def gates(self) -> int:
        """How many gates and flops there are."""
        return int(np.count_nonzero(self.kind >= Kind.RISING))

    @cached_property
    def steps_per_cycle(self) -> int:
        """One if the clock reaches nothing but rising-edge flops and there is no latch, else two."""
        clock_is_data = np.isin(self.fanin, self.nets_of(Kind.CLOCK)).any()
        acts_in_mid_cycle = np.isin(self.kind, (Kind.FALLING, Kind.LATCH)).any()
        return 2 if clock_is_data or acts_in_mid_cycle else 1

    @cached_property
    def compiled(self) -> _kernel.Netlist:
        """The same graph, as the kernel holds it."""
        fanin = self.fanin.reshape(-1)
        graph = _kernel.Netlist(self.kind, fanin, self.initial, list(self.gated), self.steps_per_cycle)
        if len(self.terms) or self.has_ideal_clock_gates:
            return graph.with_cells(self.terms, self.has_ideal_clock_gates)
        return graph

    def sha256(self) -> str:
        """Returns a hash of the cells and of how they are joined. Names and RTL lines do not count."""
        digest = hashlib.sha256(len(self).to_bytes(8, "little"))
        for array in (self.kind, self.fanin, self.initial, np.array(self.gated), self.terms):
            digest.update(array.astype("<u4").tobytes())
        return digest.hexdigest()

    def location(self, net: int) -> str | None:
        """Returns the RTL line of the cell that drives `net`."""
        index = int(self.source[net])
        return self.locations[index] if index >= 0 else None

"""A netlist while it is read."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from coco.netlist.model import ONE, ZERO, Kind

Bit = int | str
"""A wire's number in the file, or one of the constants "0", "1", "x" and "z"."""

Pins = Mapping[str, Sequence[Bit]]
Fanin = tuple[int, int, int]

X, Z = -1, -2
"""Stand in a fanin for an undefined constant, until `Draft.tie_off` replaces them."""

NO_FANIN = (ZERO, ZERO, ZERO)


class SecondDriver(Exception):
    """Its argument is a net that already has a driver."""


@dataclass
class Draft:
    """A netlist under construction, in no particular order. A net that nothing drives is TIED."""

    kind: list[Kind] = field(default_factory=lambda: [Kind.CONST, Kind.CONST])
    fanin: list[Fanin] = field(default_factory=lambda: [NO_FANIN, NO_FANIN])
    nets: dict[Bit, int] = field(default_factory=lambda: {"0": ZERO, "1": ONE, "x": X, "z": Z})
    cell: list[str] = field(default_factory=lambda: ["", ""])  # the Yosys cell that each net came from
    clock_pins: dict[int, int] = field(default_factory=dict)  # flop -> the net on its clock pin
    current_cell: str = ""
    has_x: bool = False
    _inverted: dict[int, int] = field(default_factory=dict)

    def add(self, kind: Kind, a: int = ZERO, b: int = ZERO, c: int = ZERO) -> int:
        """A new net, which has no number in the file."""
        self.kind.append(kind)
        self.fanin.append((a, b, c))
        self.cell.append(self.current_cell)
        return len(self.kind) - 1

    def net(self, bit: Bit) -> int:
        net = self.nets.get(bit)
        if net is None:
            if not isinstance(bit, int):
                raise ValueError(f"{bit!r} is not a wire")
            net = self.nets[bit] = self.add(Kind.TIED)
        return net

    def pin(self, pins: Pins, name: str) -> int:
        (bit,) = pins[name]
        return self.net(bit)

    def drive(self, net: int, kind: Kind, a: int = ZERO, b: int = ZERO, c: int = ZERO) -> None:
        if net <= ONE:
            raise ValueError("it drives a constant")
        if self.kind[net] is not Kind.TIED:
            raise SecondDriver(net)
        self.kind[net], self.fanin[net], self.cell[net] = kind, (a, b, c), self.current_cell

    def inverted(self, net: int) -> int:
        """The complement of `net`, from one inverter however often it is asked for."""
        if net in (ZERO, ONE):
            return ONE - net
        if net not in self._inverted:
            self._inverted[net] = self.add(Kind.NOT, net)
        return self._inverted[net]

    def tristates(self) -> list[int]:
        """The MUXes with a z for a data input."""
        return [net for net, (a, b, _) in enumerate(self.fanin) if Z in (a, b) and self.kind[net] is Kind.MUX]

    def tie_off(self) -> None:
        """Make a wire of each MUX with an x data input, and a TIED net of every other x and z."""
        undefined = [net for net, fanin in enumerate(self.fanin) if min(fanin) < 0]
        self.has_x = bool(undefined)
        unknown = self._wholly_unknown(undefined)
        muxes = range(len(self.kind)) if len(unknown) > 1 else undefined
        for net in muxes:
            a, b, _ = self.fanin[net]
            if self.kind[net] is Kind.MUX and (a in unknown or b in unknown):
                self.kind[net], self.fanin[net] = Kind.BUF, (b if a in unknown else a, ZERO, ZERO)
        for net in undefined:
            self.current_cell = self.cell[net]
            a, b, c = (self.add(Kind.TIED) if source < 0 else source for source in self.fanin[net])
            self.fanin[net] = (a, b, c)

    def _wholly_unknown(self, undefined: list[int]) -> set[int]:
        """X, and the nets that only pass it on, such as a branch of a MUX tree with nothing but x in it."""
        unknown = {X}

        def passes_on(net: int) -> bool:
            kind, (a, b, _) = self.kind[net], self.fanin[net]
            return a in unknown and (kind in (Kind.BUF, Kind.NOT) or (kind is Kind.MUX and b in unknown))

        pending = [net for net in undefined if passes_on(net)]
        readers: dict[int, list[int]] = {}
        if pending:
            for net, fanin in enumerate(self.fanin):
                for source in fanin[:2]:
                    readers.setdefault(source, []).append(net)
        while pending:
            net = pending.pop()
            if net not in unknown and passes_on(net):
                unknown.add(net)
                pending += readers.get(net, ())
        return unknown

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
"""These stand in a fanin for an undefined constant, until `Draft.tie_off` replaces them."""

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
        """Adds a cell that has no wire in the file, and returns its net."""
        self.kind.append(kind)
        self.fanin.append((a, b, c))
        self.cell.append(self.current_cell)
        return len(self.kind) - 1

    def net(self, bit: Bit) -> int:
        """Returns the net of a bit of the file, which is TIED until something drives it."""
        net = self.nets.get(bit)
        if net is None:
            if not isinstance(bit, int):
                raise ValueError(f"{bit!r} is not a wire")
            net = self.nets[bit] = self.add(Kind.TIED)
        return net

    def pin(self, pins: Pins, name: str) -> int:
        """Returns the net on a cell's one-bit pin."""
        (bit,) = pins[name]
        return self.net(bit)

    def drive(self, net: int, kind: Kind, a: int = ZERO, b: int = ZERO, c: int = ZERO) -> None:
        """Gives a net its driver: a cell of this kind, with these inputs."""
        if net <= ONE:
            raise ValueError("it drives a constant")
        if self.kind[net] is not Kind.TIED:
            raise SecondDriver(net)
        self.kind[net] = kind
        self.fanin[net] = (a, b, c)
        self.cell[net] = self.current_cell

    def inverted(self, net: int) -> int:
        """Returns the complement of `net`, from one inverter however often it is asked for."""
        if net in (ZERO, ONE):
            return ONE - net
        if net not in self._inverted:
            self._inverted[net] = self.add(Kind.NOT, net)
        return self._inverted[net]

    def tristates(self) -> list[int]:
        """Returns the MUXes with a z for a data input."""
        return [net for net, (a, b, _) in enumerate(self.fanin) if Z in (a, b) and self.kind[net] is Kind.MUX]

    def tie_off(self) -> None:
        """Makes a wire of each MUX with an x data input, and a TIED net of every other x and z."""
        undefined = [net for net, fanin in enumerate(self.fanin) if min(fanin) < 0]
        self.has_x = bool(undefined)
        unknown = self._wholly_unknown(undefined)
        # If no net passes an x on, only the cells that read the constant itself can change.
        suspects = undefined if unknown == {X} else range(len(self.kind))
        for net in suspects:
            a, b, _ = self.fanin[net]
            if self.kind[net] is Kind.MUX and (a in unknown or b in unknown):
                other_input = b if a in unknown else a
                self.kind[net] = Kind.BUF
                self.fanin[net] = (other_input, ZERO, ZERO)
        for net in undefined:
            self.current_cell = self.cell[net]
            a, b, c = (self.add(Kind.TIED) if source < 0 else source for source in self.fanin[net])
            self.fanin[net] = (a, b, c)

    def _wholly_unknown(self, undefined: list[int]) -> set[int]:
        """Returns X and the nets that only pass it on, such as a branch of a MUX tree with nothing but x."""
        unknown = {X}

        def passes_on(net: int) -> bool:
            a, b, _ = self.fanin[net]
            if self.kind[net] is Kind.MUX:
                return a in unknown and b in unknown
            return self.kind[net] in (Kind.BUF, Kind.NOT) and a in unknown

        pending = [net for net in undefined if passes_on(net)]
        if not pending:
            return unknown
        readers: dict[int, list[int]] = {}
        for net, (a, b, _) in enumerate(self.fanin):
            readers.setdefault(a, []).append(net)
            readers.setdefault(b, []).append(net)
        while pending:
            net = pending.pop()
            if net not in unknown and passes_on(net):
                unknown.add(net)
                pending += readers.get(net, ())
        return unknown

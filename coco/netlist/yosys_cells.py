"""Yosys's one-bit cells, decomposed into the gates and flops of the leakage model."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from coco.netlist.model import ONE, ZERO, Kind

Bit = int | str
"""A wire's number in the file, or one of the constants "0", "1", "x" and "z"."""

Pins = Mapping[str, Sequence[Bit]]
Fanin = tuple[int, int, int]

X, Z = -1, -2
"""Stand in a fanin for an undefined constant, until `Draft.tie_off` replaces them."""

NO_FANIN = (ZERO, ZERO, ZERO)

IGNORED = frozenset(
    {"$scopeinfo", "$print", "$check", "$assert", "$assume", "$cover", "$live", "$fair"}
    | {"$specify2", "$specify3", "$specrule"}
)
"""Cells that drive nothing and stand for no hardware."""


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
        if net not in self._inverted:
            self._inverted[net] = self.add(Kind.NOT, net)
        return self._inverted[net]

    def tie_off(self) -> None:
        """Make a wire of each MUX with an x data input, and a TIED net of every other x and z."""
        undefined = [net for net, fanin in enumerate(self.fanin) if min(fanin) < 0]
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


Builder = Callable[[Draft, Pins], None]


def _gate(kind: Kind, inputs: str) -> Builder:
    def build(draft: Draft, pins: Pins) -> None:
        draft.drive(draft.pin(pins, "Y"), kind, *[draft.pin(pins, name) for name in inputs])

    return build


def _gate_with_inverted_b(kind: Kind) -> Builder:
    def build(draft: Draft, pins: Pins) -> None:
        a, b, y = (draft.pin(pins, name) for name in "ABY")
        draft.drive(y, kind, a, draft.add(Kind.NOT, b))

    return build


def _two_levels(inner: Kind, outer: Kind, inputs: str) -> Builder:
    def build(draft: Draft, pins: Pins) -> None:
        a, b, *rest = (draft.pin(pins, name) for name in inputs)
        second = rest[0] if len(rest) == 1 else draft.add(inner, *rest)
        draft.drive(draft.pin(pins, "Y"), outer, draft.add(inner, a, b), second)

    return build


def _inverting_mux(draft: Draft, pins: Pins) -> None:
    a, b, select, y = (draft.pin(pins, name) for name in "ABSY")
    draft.drive(y, Kind.NOT, draft.add(Kind.MUX, a, b, select))


def _mux_tree(data: str, selects: str) -> Builder:
    def build(draft: Draft, pins: Pins) -> None:
        level = [draft.pin(pins, name) for name in data]
        *inner, last = (draft.pin(pins, name) for name in selects)
        for select in inner:
            level = [draft.add(Kind.MUX, a, b, select) for a, b in zip(level[::2], level[1::2], strict=True)]
        draft.drive(draft.pin(pins, "Y"), Kind.MUX, level[0], level[1], last)

    return build


def _flop(family: str, edge: str, reset: str | None, value: str | None, enable: str | None) -> Builder:
    """`edge`, `reset` and `enable` are polarities, "P" or "N", as in the name of the cell type."""
    cleared = ONE if value == "1" else ZERO
    synchronous = {"SDFF": "R", "SDFFE": "ER", "SDFFCE": "RE"}.get(family, "E" if enable else "")

    def build(draft: Draft, pins: Pins) -> None:
        flop, data = draft.pin(pins, "Q"), draft.pin(pins, "D")
        for name in synchronous:
            idle, active, polarity = (flop, data, enable) if name == "E" else (data, cleared, reset)
            low, high = (idle, active) if polarity == "P" else (active, idle)
            data = draft.add(Kind.MUX, low, high, draft.pin(pins, name))
        kind = Kind.RISING if edge == "P" else Kind.FALLING
        if reset and "R" not in synchronous:
            clear = draft.pin(pins, "R")
            draft.drive(flop, kind, data, clear if reset == "P" else draft.inverted(clear), cleared)
        else:
            draft.drive(flop, kind, data)
        draft.clock_pins[flop] = draft.pin(pins, "C")

    return build


_GATES: dict[str, Builder] = {
    **{f"$_{name}_": _gate(Kind[name], "A") for name in ("BUF", "NOT")},
    **{f"$_{name}_": _gate(Kind[name], "AB") for name in ("AND", "OR", "XOR", "NAND", "NOR", "XNOR")},
    "$_MUX_": _gate(Kind.MUX, "ABS"),
    "$_NMUX_": _inverting_mux,
    "$_ANDNOT_": _gate_with_inverted_b(Kind.AND),
    "$_ORNOT_": _gate_with_inverted_b(Kind.OR),
    "$_AOI3_": _two_levels(Kind.AND, Kind.NOR, "ABC"),
    "$_AOI4_": _two_levels(Kind.AND, Kind.NOR, "ABCD"),
    "$_OAI3_": _two_levels(Kind.OR, Kind.NAND, "ABC"),
    "$_OAI4_": _two_levels(Kind.OR, Kind.NAND, "ABCD"),
    "$_MUX4_": _mux_tree("ABCD", "ST"),
    "$_MUX8_": _mux_tree("ABCDEFGH", "STU"),
    "$_MUX16_": _mux_tree("ABCDEFGHIJKLMNOP", "STUV"),
}
_FLOP = re.compile(r"\$_(DFFE?|SDFF(?:C?E)?)_([NP])(?:([NP])([01]))?([NP])?_")
_UNSUPPORTED = (
    (r"\$(_DLATCH.*|_SR_.*|a?dlatch|dlatchsr|sr)", "is a latch, which coco does not model"),
    (r"\$(_DFFSR.*|dffsre?)", "is a flop with both set and reset, which coco does not model"),
    (r"\$(_ALDFF.*|aldffe?)", "is a flop with an asynchronous load, which coco does not model"),
    (r"\$(_FF_|ff)", "is a flop without a clock, which coco does not model"),
    (r"\$(_TBUF_|tribuf)", "is a tristate buffer, which coco does not model"),
    (r"\$[a-z].*", "is a word-level cell; lower the design with Yosys's `memory_map; techmap`"),
)


@cache
def builder_of(cell_type: str) -> Builder | None:
    """What adds a cell of this type to a draft, or None if coco does not model it."""
    if flop := _FLOP.fullmatch(cell_type):
        family, edge, reset, value, enable = flop.groups()
        if family.endswith("E") == bool(enable) and (reset or not family.startswith("S")):
            return _flop(family, edge, reset, value, enable)
    return _GATES.get(cell_type)


def why_unsupported(cell_type: str) -> str:
    """The end of a sentence that begins with a cell of this type."""
    reasons = (reason for pattern, reason in _UNSUPPORTED if re.fullmatch(pattern, cell_type))
    return next(reasons, "is unknown; coco reads Yosys's one-bit gates and flops, such as $_AND_")

"""Yosys's one-bit cells, decomposed into the gates, flops and latches of the leakage model."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from coco.netlist.draft import Draft, Pins
from coco.netlist.model import ONE, ZERO, Kind

IGNORED = frozenset(
    {"$scopeinfo", "$print", "$check", "$assert", "$assume", "$cover", "$live", "$fair"}
    | {"$specify2", "$specify3", "$specrule"}
)
"""Cells that drive nothing and stand for no hardware."""

TRISTATE = "is a tristate driver, which coco does not model"

Builder = Callable[[Draft, Pins], None]
"""Adds one cell to a draft, given what its pins are connected to."""


def _gate(kind: Kind, inputs: str) -> Builder:
    names = f"Y{inputs}"

    def build(draft: Draft, pins: Pins) -> None:
        known = draft.nets
        nets = []
        for name in names:  # as `draft.pin`, without two calls for each pin of a large netlist
            (bit,) = pins[name]
            nets.append(known.get(bit) or draft.net(bit))
        draft.drive(nets[0], kind, *nets[1:])

    return build


def _gate_with_inverted_b(kind: Kind) -> Builder:
    def build(draft: Draft, pins: Pins) -> None:
        a, b, y = (draft.pin(pins, name) for name in "ABY")
        draft.drive(y, kind, a, draft.add(Kind.NOT, b))

    return build


def _two_levels(inner: Kind, outer: Kind, inputs: str) -> Builder:
    """Returns the builder of `outer(inner(A, B), C)`, or else of `outer(inner(A, B), inner(C, D))`."""

    def build(draft: Draft, pins: Pins) -> None:
        a, b, *rest = (draft.pin(pins, name) for name in inputs)
        second = rest[0] if len(rest) == 1 else draft.add(inner, *rest)
        draft.drive(draft.pin(pins, "Y"), outer, draft.add(inner, a, b), second)

    return build


def _inverting_mux(draft: Draft, pins: Pins) -> None:
    a, b, select, y = (draft.pin(pins, name) for name in "ABSY")
    draft.drive(y, Kind.NOT, draft.add(Kind.MUX, a, b, select))


def _mux_tree(data: str, selects: str) -> Builder:
    """Returns the builder of a tree of MUXes. The first select chooses between neighbouring inputs."""

    def build(draft: Draft, pins: Pins) -> None:
        level = [draft.pin(pins, name) for name in data]
        *inner, last = (draft.pin(pins, name) for name in selects)
        for select in inner:
            level = [draft.add(Kind.MUX, a, b, select) for a, b in zip(level[::2], level[1::2], strict=True)]
        draft.drive(draft.pin(pins, "Y"), Kind.MUX, level[0], level[1], last)

    return build


@dataclass(frozen=True)
class _StateCell:
    """A type of flop or latch.

    Its controls are the clock C, the enable E, the load L, the set S and the reset R. V is no pin, but stands
    for the value of the reset.
    """

    letters: dict[str, str]  # N or P for each control that it has, and 0 or 1 for V
    synchronous: str  # the controls that are MUXes before the flop, the last one nearest to it

    @property
    def kind(self) -> Kind:
        if "C" not in self.letters:
            return Kind.LATCH
        return Kind.RISING if self.letters["C"] == "P" else Kind.FALLING

    @property
    def reset_value(self) -> int:
        return ONE if self.letters.get("V") == "1" else ZERO

    def build(self, draft: Draft, pins: Pins) -> None:
        kind = self.kind
        flop = draft.pin(pins, "Q")
        data = ZERO if kind is Kind.LATCH else self._next_value(draft, pins, flop)
        draft.drive(flop, kind, data, *self._asynchronous_load(draft, pins))
        if kind is not Kind.LATCH:
            draft.clock_pins[flop] = draft.pin(pins, "C")

    def _next_value(self, draft: Draft, pins: Pins, flop: int) -> int:
        """Adds a MUX for each synchronous control, and returns the net that the flop takes at its edge."""
        data = draft.pin(pins, "D")
        for control in self.synchronous:
            if control == "E":
                when_idle, when_active = flop, data
            else:
                when_idle, when_active = data, self.reset_value
            select = draft.pin(pins, control)
            if self.letters[control] == "P":
                data = draft.add(Kind.MUX, when_idle, when_active, select)
            else:
                data = draft.add(Kind.MUX, when_active, when_idle, select)
        return data

    def _asynchronous_load(self, draft: Draft, pins: Pins) -> tuple[int, int]:
        """Returns the net that says when the cell is overwritten, and the net that says with what."""
        load = loaded = ZERO
        for control in "ELSR":  # each overrides those before it
            if control not in self.letters or control in self.synchronous:
                continue
            active = draft.pin(pins, control)
            if self.letters[control] == "N":
                active = draft.inverted(active)
            value = self._loaded_by(control, draft, pins)
            if load == ZERO or active == ONE:
                load, loaded = active, value
            elif active != ZERO:
                load = draft.add(Kind.OR, load, active)
                loaded = draft.add(Kind.MUX, loaded, value, active)
        if load == ZERO:
            return ZERO, ZERO
        return load, loaded

    def _loaded_by(self, control: str, draft: Draft, pins: Pins) -> int:
        if control == "S":
            return ONE
        if control == "R":
            return self.reset_value
        return draft.pin(pins, "D" if control == "E" else "AD")


def _flop_of_any_clock(draft: Draft, pins: Pins) -> None:
    draft.drive(draft.pin(pins, "Q"), Kind.RISING, draft.pin(pins, "D"))


FIXED_CELLS: dict[str, Builder] = {
    **{f"$_{name}_": _gate(Kind[name], "A") for name in ("BUF", "NOT")},
    **{f"$_{name}_": _gate(Kind[name], "AB") for name in ("AND", "OR", "XOR", "NAND", "NOR", "XNOR")},
    "$_FF_": _flop_of_any_clock,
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


class _Family(NamedTuple):
    """The types of flop or latch that share a name, such as DFFE in `$_DFFE_PN0P_`."""

    layouts: tuple[str, ...]  # the controls that the letters after the name may stand for
    synchronous: str = ""


_FAMILIES = {
    "DFF": _Family(("C", "CRV")),
    "DFFE": _Family(("CE", "CRVE"), synchronous="E"),
    "SDFF": _Family(("CRV",), synchronous="R"),
    "SDFFE": _Family(("CRVE",), synchronous="ER"),
    "SDFFCE": _Family(("CRVE",), synchronous="RE"),
    "ALDFF": _Family(("CL",)),
    "ALDFFE": _Family(("CLE",), synchronous="E"),
    "DFFSR": _Family(("CSR",)),
    "DFFSRE": _Family(("CSRE",), synchronous="E"),
    "DLATCH": _Family(("E", "ERV")),
    "DLATCHSR": _Family(("ESR",)),
    "SR": _Family(("SR",)),
}
_STATE_TYPE = re.compile(r"\$_(?P<family>[A-Z]+)_(?P<letters>[NP01]+)_")


@cache
def builder_of(cell_type: str) -> Builder | None:
    """Returns the builder for a type of cell, or None if it is no one-bit cell that coco models."""
    match = _STATE_TYPE.fullmatch(cell_type)
    if match and match["family"] in _FAMILIES:
        family = _FAMILIES[match["family"]]
        for layout in family.layouts:
            pattern = "".join("[01]" if control == "V" else "[NP]" for control in layout)
            if re.fullmatch(pattern, match["letters"]):
                letters = dict(zip(layout, match["letters"], strict=True))
                return _StateCell(letters, family.synchronous).build
    return FIXED_CELLS.get(cell_type)

"""Yosys's one-bit cells, decomposed into the gates, flops and latches of the leakage model."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache

from coco.netlist.draft import Draft, Pins
from coco.netlist.model import ONE, ZERO, Kind

IGNORED = frozenset(
    {"$scopeinfo", "$print", "$check", "$assert", "$assume", "$cover", "$live", "$fair"}
    | {"$specify2", "$specify3", "$specrule"}
)
"""Cells that drive nothing and stand for no hardware."""

TRISTATE = "is a tristate driver, which coco does not model"

Builder = Callable[[Draft, Pins], None]


def _gate(kind: Kind, inputs: str) -> Builder:
    names = f"Y{inputs}"

    def build(draft: Draft, pins: Pins) -> None:
        known, nets = draft.nets, []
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


def _state(pins_in_name: str, letters: str, synchronous: str) -> Builder:
    """`letters` has a polarity for each of `pins_in_name`, or for V the reset's value, as in the cell's type.

    The `synchronous` pins are MUXes before the flop, the last one nearest to it.
    """
    polarity = dict(zip(pins_in_name, letters, strict=True))
    cleared = ONE if polarity.get("V") == "1" else ZERO
    loads = [name for name in "ELSR" if name in polarity and name not in synchronous]
    kind = {"P": Kind.RISING, "N": Kind.FALLING, "": Kind.LATCH}[polarity.get("C", "")]

    def active(draft: Draft, pins: Pins, name: str) -> int:
        net = draft.pin(pins, name)
        return net if polarity[name] == "P" else draft.inverted(net)

    def asynchronous(draft: Draft, pins: Pins) -> tuple[int, int]:
        """When the cell is overwritten, and with what. Each of `loads` overrides those before it."""
        load, loaded = ZERO, ZERO
        for name in loads:
            acts = active(draft, pins, name)
            value = {"S": ONE, "R": cleared}.get(name)
            value = draft.pin(pins, "D" if name == "E" else "AD") if value is None else value
            if load == ZERO or acts == ONE:
                load, loaded = acts, value
            elif acts != ZERO:
                load, loaded = draft.add(Kind.OR, load, acts), draft.add(Kind.MUX, loaded, value, acts)
        return load, loaded if load != ZERO else ZERO

    def build(draft: Draft, pins: Pins) -> None:
        flop, data = draft.pin(pins, "Q"), ZERO if kind is Kind.LATCH else draft.pin(pins, "D")
        for name in synchronous:
            idle, chosen = (flop, data) if name == "E" else (data, cleared)
            low, high = (idle, chosen) if polarity[name] == "P" else (chosen, idle)
            data = draft.add(Kind.MUX, low, high, draft.pin(pins, name))
        draft.drive(flop, kind, data, *asynchronous(draft, pins))
        if kind is not Kind.LATCH:
            draft.clock_pins[flop] = draft.pin(pins, "C")

    return build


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
_STATE = re.compile(r"\$_([A-Z]+)_([NP01]+)_")
_FAMILIES = {  # the pins that the letters of a type stand for, and which of them are synchronous
    "DFF": (("C", "CRV"), ""),
    "DFFE": (("CE", "CRVE"), "E"),
    "SDFF": (("CRV",), "R"),
    "SDFFE": (("CRVE",), "ER"),
    "SDFFCE": (("CRVE",), "RE"),
    "ALDFF": (("CL",), ""),
    "ALDFFE": (("CLE",), "E"),
    "DFFSR": (("CSR",), ""),
    "DFFSRE": (("CSRE",), "E"),
    "DLATCH": (("E", "ERV"), ""),
    "DLATCHSR": (("ESR",), ""),
    "SR": (("SR",), ""),
}


@cache
def builder_of(cell_type: str) -> Builder | None:
    """What adds a cell of this type to a draft, or None if it is no one-bit cell that coco models."""
    if (match := _STATE.fullmatch(cell_type)) and match[1] in _FAMILIES:
        layouts, synchronous = _FAMILIES[match[1]]
        for layout in layouts:
            if re.fullmatch("".join("[01]" if pin == "V" else "[NP]" for pin in layout), match[2]):
                return _state(layout, match[2], synchronous)
    return FIXED_CELLS.get(cell_type)

"""The parts of Liberty that change what a cell does in ways that coco does not model."""

from __future__ import annotations

import re
from collections.abc import Mapping

from coco.netlist.cells import TRISTATE
from coco.netlist.liberty.function import evaluate, function_of, names_in
from coco.netlist.liberty.syntax import Group, UnusableCell

_ASYNCHRONOUS = {"clear", "preset", "clear_preset_var1", "clear_preset_var2"}
_STORAGE_ATTRIBUTES = {
    "ff": {"clocked_on", "next_state", "power_down_function", *_ASYNCHRONOUS},
    "latch": {"enable", "data_in", "power_down_function", *_ASYNCHRONOUS},
    "statetable": {"table", "power_down_function"},
}
"""All that a group of each kind may say."""

_PIN_ATTRIBUTES = {
    *("direction", "function", "state_function", "internal_node", "input_map", "inverted_output"),
    *("driver_type", "power_down_function", "pg_type"),
}
"""What coco reads of a pin."""

_DESCRIPTIVE_GROUPS = {
    *("leakage_power", "internal_power", "leakage_current", "dynamic_current", "intrinsic_parasitic"),
    *("test_cell", "mode_definition", "type", "routing_track", "edif_name", "char_config"),
    "functional_yield_metric",
}
"""These say nothing about a cell's logic. A `test_cell` repeats it, without the scan chain."""

_UNMODELLED = {
    "x_function": "an output that can be unknown",
    "contention_condition": "inputs that must not occur together",
    "complementary_pin": "a differential input",
    "pull_up_function": "a pulled pin",
    "pull_down_function": "a pulled pin",
    "pulse_clock": "a pulse generator",
    "is_analog": "an analog pin",
    "is_macro_cell": "a macro whose gates are not known",
    "timing_model_type": "a macro whose gates are not known",
    "switch_cell_type": "a power switch",
    "switch_function": "a power switch",
    "switch_pin": "a power switch",
    "pg_function": "a power switch",
    "retention_cell": "state that outlasts its supply",
    "retention_pin": "state that outlasts its supply",
    "power_gating_cell": "state that outlasts its supply",
    "power_gating_pin": "state that outlasts its supply",
}
"""Attributes of a cell or a pin, each with what it stands for."""

_TIE_DRIVERS = ("open_drain", "open_source", "pull_up", "pull_down")
"""Libraries mark a tie cell with one of these as its `driver_type`, beside a constant function."""


def refuse_unmodelled(cell: Group, pins: Mapping[str, Group]) -> None:
    """Raises UnusableCell unless the cell's functions and storage say all that it does."""
    for pin in pins.values():
        _check_pin(pin)
    for group in cell.groups:
        _check_group(group)
    for group in (cell, *pins.values()):
        for attribute, meaning in _UNMODELLED.items():
            if group.attributes.get(attribute, "false") != "false":
                raise UnusableCell(f"has `{attribute}`: coco does not model {meaning}")
    for group in (*pins.values(), *cell.of_kind(*_STORAGE_ATTRIBUTES)):
        _check_power_down(group, pins)
    _check_related_inputs(cell, pins)


def _check_pin(pin: Group) -> None:
    attributes = pin.attributes
    if pin.kind == "pin" and ("three_state" in attributes or attributes.get("direction") == "inout"):
        raise UnusableCell(TRISTATE)
    if ambiguous := pin.ambiguous & _PIN_ATTRIBUTES:
        raise UnusableCell(f"has several values for `{min(ambiguous)}` of its pin '{pin.names[0]}'")
    if driver := attributes.get("driver_type"):
        is_tie = driver in _TIE_DRIVERS and function_of(pin, "function") in ("0", "1")
        if not is_tie:
            raise UnusableCell(f"has `driver_type` {driver}: coco does not model pulled or floating pins")


def _check_group(group: Group) -> None:
    if group.kind in ("pin", "pg_pin") or group.kind in _DESCRIPTIVE_GROUPS:
        return
    if group.kind not in _STORAGE_ATTRIBUTES:
        raise UnusableCell(f"has a `{group.kind}` group, which coco does not read")
    unread = group.attributes.keys() - _STORAGE_ATTRIBUTES[group.kind]
    unread |= {inner.kind for inner in group.groups}
    if unread:
        raise UnusableCell(f"has `{min(unread)}` in its `{group.kind}`, which coco does not model")
    if group.ambiguous:
        raise UnusableCell(f"has several values for `{min(group.ambiguous)}` in its `{group.kind}`")


def _check_power_down(group: Group, pins: Mapping[str, Group]) -> None:
    """Refuses a cell that anything but its supplies can switch off. Those are taken to be on."""
    is_off = function_of(group, "power_down_function")
    if is_off is None:
        return
    levels = {}
    for name in sorted(names_in(is_off) & pins.keys()):
        if pins[name].kind != "pg_pin":
            raise UnusableCell(f"has a `power_down_function` of '{name}', which is no supply")
        supply_type = pins[name].attributes.get("pg_type", "")
        levels[name] = 0 if supply_type.endswith(("ground", "pwell")) else 1
    if levels.keys() == names_in(is_off) and evaluate(is_off, levels):
        raise UnusableCell("has a `power_down_function` that holds while its supplies are on")


def _check_related_inputs(cell: Group, pins: Mapping[str, Group]) -> None:
    """Refuses a cell for which the library rules out some inputs, since its functions need not hold there."""
    for attribute in ("pin_equal", "pin_opposite"):
        named = pins.keys() & re.findall(r"\w+", cell.attributes.get(attribute, ""))
        has_input = any(pins[name].attributes.get("direction") == "input" for name in named)
        if has_input or attribute in cell.ambiguous:
            raise UnusableCell(f"has `{attribute}`: coco does not model inputs that depend on each other")

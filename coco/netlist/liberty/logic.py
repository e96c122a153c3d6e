"""What a Liberty cell does: its flops and latches, and the function of each output."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from coco.netlist.liberty.banks import bit_by_bit, buses_of
from coco.netlist.liberty.function import Function, Gate, are_equivalent, function_of, names_in, negated
from coco.netlist.liberty.limits import refuse_unmodelled
from coco.netlist.liberty.state_table import latch_of
from coco.netlist.liberty.syntax import Group, UnusableCell

_CLOCK_AND_DATA = {"ff": ("clocked_on", "next_state"), "latch": ("enable", "data_in")}


class Storage(NamedTuple):
    """A flop or a latch. Its `clear` overrides its `preset`."""

    is_flop: bool
    clock: Function  # or the latch's enable
    data: Function
    clear: Function = "0"
    preset: Function = "0"


@dataclass
class CellLogic:
    """What a cell does. Its functions name inputs, storage, and the entries of `definitions`."""

    inputs: list[str]  # with the supplies
    storage: dict[str, Storage] = field(default_factory=dict)  # by its variable
    definitions: dict[str, Function] = field(default_factory=dict)  # of pins, and of complements of state
    outputs: list[str] = field(default_factory=list)
    buses: dict[str, list[str]] = field(default_factory=dict)  # the pins of each, from left to right

    def agrees_with(self, other: CellLogic) -> bool:
        """Tells whether two libraries describe the same logic, as the corners of one library do."""
        if set(self.outputs) != set(other.outputs) or self.buses != other.buses:
            return False
        mine, theirs = self.functions(), other.functions()
        return mine.keys() == theirs.keys() and all(are_equivalent(mine[key], theirs[key]) for key in mine)

    def functions(self) -> dict[str, Function]:
        """Returns every function of the cell, by what it drives."""
        functions = dict(self.definitions)
        for variable, storage in self.storage.items():
            functions[f"{variable} {'clock' if storage.is_flop else 'enable'}"] = storage.clock
            functions[f"{variable} data"] = storage.data
            functions[f"{variable} clear"] = storage.clear
            functions[f"{variable} preset"] = storage.preset
        return functions


def cell_logic(cell: Group) -> CellLogic:
    """Returns what the cell does, or raises UnusableCell."""
    buses = buses_of(cell)
    cell = bit_by_bit(cell)
    pins = _pins(cell)
    refuse_unmodelled(cell, pins)
    inputs = [name for name, pin in pins.items() if _direction(pin) == "input"]
    logic = CellLogic(inputs, buses=buses)
    for group in cell.of_kind("ff", "latch"):
        _add_storage(logic, group)
    for table in cell.of_kind("statetable"):
        _add_state_table(logic, table, pins)
    for name, pin in pins.items():
        if _direction(pin) in ("internal", "output"):
            _add_pin(logic, name, pin)
    _require_described_state(logic, cell)
    return logic


def _pins(cell: Group) -> dict[str, Group]:
    """Returns one group for each pin. A library may describe several pins in a group, or a pin in several."""
    pins: dict[str, Group] = {}
    for group in cell.of_kind("pin", "pg_pin"):
        for name in group.names:
            pins.setdefault(name, Group(group.kind, [name])).merge(group)
    return pins


def _direction(pin: Group) -> str | None:
    return "input" if pin.kind == "pg_pin" else pin.attributes.get("direction")


def _require_new(logic: CellLogic, name: str) -> None:
    if name in (*logic.inputs, *logic.storage, *logic.definitions, "0", "1"):
        raise UnusableCell(f"gives the name '{name}' two meanings")


def _add_storage(logic: CellLogic, group: Group) -> None:
    """Adds the flop or latch of an `ff` or `latch` group, which names the state and its complement."""
    if len(group.names) != 2 or group.names[0] == group.names[1]:
        raise UnusableCell(f"has a `{group.kind}` without its two variables")
    variable, complement = group.names
    _require_new(logic, variable)
    _require_new(logic, complement)
    clock_attribute, data_attribute = _CLOCK_AND_DATA[group.kind]
    clock = function_of(group, clock_attribute)
    data = function_of(group, data_attribute)
    if (clock is None) != (data is None):
        raise UnusableCell(f"has only one of `{clock_attribute}` and `{data_attribute}`")
    clear = function_of(group, "clear") or "0"
    preset = function_of(group, "preset") or "0"
    logic.definitions[complement] = negated(variable)
    if "0" not in (clear, preset):
        level = _level_under_both(group, "clear_preset_var1")
        # While both are active, the library may give the complement the same level as the state.
        both = Gate("AND", (clear, preset))
        if group.attributes.get("clear_preset_var2") == level == "H":
            logic.definitions[complement] = Gate("OR", (negated(variable), both))
        elif group.attributes.get("clear_preset_var2") == level == "L":
            logic.definitions[complement] = Gate("AND", (negated(variable), negated(both)))
        if level == "H":  # the preset wins
            clear = Gate("AND", (clear, negated(preset)))
    logic.storage[variable] = Storage(group.kind == "ff", clock or "0", data or "0", clear, preset)


def _level_under_both(group: Group, attribute: str) -> str:
    """Returns a variable's level, L or H, while the clear and the preset are both active."""
    level = group.attributes.get(attribute, "X")
    if level in ("L", "H"):
        return level
    behaviour = {"N": "keeps its value", "T": "toggles"}.get(level, "has no known value")
    raise UnusableCell(f"{behaviour} under a clear and a preset (`{attribute}`), which coco does not model")


def _add_state_table(logic: CellLogic, table: Group, pins: dict[str, Group]) -> None:
    if len(table.names) != 2 or len(table.names[1].split()) != 1:
        raise UnusableCell("has a `statetable` that does not have exactly one node")
    columns = table.names[0].split()
    node = table.names[1]
    _require_new(logic, node)
    readers = [pin for pin in pins.values() if pin.attributes.get("internal_node") == node]
    mappings = {_mapped_columns(columns, node, pin) for pin in readers} or {tuple(columns)}
    if len(mappings) > 1:
        raise UnusableCell("uses its `statetable` for several bits of state, which coco does not read")
    enable, data = latch_of(table.attributes.get("table", ""), mappings.pop())
    logic.storage[node] = Storage(is_flop=False, clock=enable, data=data)


def _mapped_columns(columns: list[str], node: str, pin: Group) -> tuple[str, ...]:
    """Returns the pin behind each input column. An `input_map` lists them, and then the node's own pin."""
    listed = pin.attributes.get("input_map", "").split()
    input_pins, node_pins = listed[: len(columns)], listed[len(columns) :]
    if node_pins not in ([], ["-"], [node], pin.names):
        raise UnusableCell(f"has an `input_map` that gives its pin '{pin.names[0]}' another pin's state")
    if "-" in input_pins:
        raise UnusableCell("has an `input_map` that leaves an input of its `statetable` open")
    return (*input_pins, *columns[len(input_pins) :])


def _add_pin(logic: CellLogic, name: str, pin: Group) -> None:
    function = _pin_function(name, pin)
    if _direction(pin) == "output":
        if function is None:
            raise UnusableCell(f"is a black box: the library gives no function for its pin '{name}'")
        logic.outputs.append(name)
    if function is not None and function != name:
        _require_new(logic, name)
        logic.definitions[name] = function


def _pin_function(name: str, pin: Group) -> Function | None:
    """Returns a pin's function. The pin may give it in three ways, which must agree."""
    if "internal_node" in pin.attributes and pin.attributes.get("inverted_output", "false") != "false":
        raise UnusableCell(f"has `inverted_output` on its pin '{name}', which coco does not read")
    given = {key: function_of(pin, key) for key in ("function", "state_function", "internal_node")}
    stated = [(attribute, function) for attribute, function in given.items() if function is not None]
    if not stated:
        return None
    first_attribute, first = stated[0]
    for attribute, function in stated[1:]:
        if not are_equivalent(first, function):
            raise UnusableCell(f"has a `{first_attribute}` and a `{attribute}` that differ on pin '{name}'")
    return first


def _require_described_state(logic: CellLogic, cell: Group) -> None:
    """Refuses a cell whose state the library leaves open.

    A clock gate's style is not enough, as it does not give the polarity of the pins. The complement of a
    state may be unknown under a clear and a preset, but only if nothing reads it.
    """
    style = cell.attributes.get("clock_gating_integrated_cell", "")
    if style.startswith(("latch", "ff")) and not logic.storage:
        raise UnusableCell(f"is a clock gate of style {style}, but has no `latch`, `ff` or `statetable`")
    read = set(logic.outputs)
    for function in logic.functions().values():
        read |= names_in(function)
    for group in cell.of_kind("ff", "latch"):
        variable, complement = group.names
        storage = logic.storage[variable]
        if complement in read and "0" not in (storage.clear, storage.preset):
            _level_under_both(group, "clear_preset_var2")

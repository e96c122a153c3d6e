"""Writes the module that behaves as a user-defined primitive does."""

from __future__ import annotations

from collections.abc import Sequence

from coco.netlist.cell_models.expression import expression_of
from coco.netlist.cell_models.storage import Control, Storage, storage_of
from coco.netlist.cell_models.table import Table, parse_table
from coco.netlist.liberty.syntax import UnusableCell


def primitive_as_module(name: str, code: str) -> str:
    """Returns the module, in one line, for a primitive's definition. It may raise UnusableCell."""
    table = parse_table(code)
    if not table.signal_columns():
        raise UnusableCell("has a table whose output follows none of its inputs")
    pins = [f"in{column}" for column in range(len(table.inputs))]
    if table.is_sequential:
        first_value = "" if table.initial is None else f" = 1'b{table.initial}"
        body = f"reg state{first_value}; assign out = state; {_process(storage_of(table), pins)}"
    else:
        body = f"assign out = {_function(table, pins)};"
    return f"module \\{name} (output wire out, input wire {', '.join(pins)}); {body} endmodule"


def _function(table: Table, pins: Sequence[str]) -> str:
    truth = {}
    for levels in table.all_levels():
        output = table.output(levels)
        if output is None:
            raise UnusableCell(f"has a table that gives an x for {table.describe(levels)}")
        truth[levels] = output
    return expression_of(truth, pins)


def _process(storage: Storage, pins: Sequence[str]) -> str:
    """Returns the statements that write `state`. The resets, and a latch's enable, make one load."""

    def active(control: Control) -> str:
        return pins[control.column] if control.level else f"~{pins[control.column]}"

    loads = [(active(reset), f"1'b{value}") for reset, value in storage.resets.items()]
    events, at_edge = "*", ""
    if storage.clock:
        data = expression_of(storage.data, [*pins, "state"])
        if storage.is_flop:
            edge = f"{'posedge' if storage.clock.level else 'negedge'} {pins[storage.clock.column]}"
            if not loads:
                return f"always @({edge}) state <= {data};"
            events, at_edge = f"({edge} or posedge load)", f" else state <= {data};"
        else:
            loads.append((active(storage.clock), data))
    _, loaded = loads[-1]
    for condition, value in reversed(loads[:-1]):
        loaded = f"{condition} ? {value} : ({loaded})"
    load = " | ".join(condition for condition, _ in loads)
    return f"wire load = {load}, loaded = {loaded}; always @{events} if (load) state <= loaded;{at_edge}"

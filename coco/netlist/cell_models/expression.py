"""Writes a truth table as a Verilog expression."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from coco.netlist.cell_models.table import Levels

Truth = Mapping[Levels, int]
"""A function's value for each combination of its inputs. An input may have one level in all of them."""


def expression_of(truth: Truth, names: Sequence[str]) -> str:
    """Returns the function as ANDs, ORs, XORs and MUXes, split on one input after another.

    Such gates hide an input from a probe only while steady inputs make the function independent of it.
    """
    columns = _support(truth)
    if not columns:
        return f"1'b{next(iter(truth.values()))}"
    column = min(columns, key=lambda column: sum(len(_support(half)) for half in _halves(truth, column)))
    name = names[column]
    low, high = _halves(truth, column)
    when_low, when_high = expression_of(low, names), expression_of(high, names)
    if len(columns) == 1:
        return name if when_high == "1'b1" else f"(~{name})"
    if when_low == "1'b0":
        return f"({name} & {when_high})"
    if when_low == "1'b1":
        return f"(~{name} | {when_high})"
    if when_high == "1'b0":
        return f"(~{name} & {when_low})"
    if when_high == "1'b1":
        return f"({name} | {when_low})"
    if all(high[levels] != value for levels, value in low.items()):
        return f"({name} ^ {when_low})"
    return f"({name} ? {when_high} : {when_low})"


def _halves(truth: Truth, column: int) -> tuple[Truth, Truth]:
    """Returns the function while an input is 0, and while it is 1. Both have a 0 in that column."""
    halves: tuple[dict[Levels, int], dict[Levels, int]] = {}, {}
    for levels, value in truth.items():
        halves[levels[column]][*levels[:column], 0, *levels[column + 1 :]] = value
    return halves


def _support(truth: Truth) -> list[int]:
    """Returns the columns of the inputs on which the function depends."""
    columns = []
    for column in range(len(next(iter(truth)))):
        low, high = _halves(truth, column)
        if low and high and low != high:
            columns.append(column)
    return columns

"""Reads the latch that a Liberty `statetable` describes, as those of clock gates do."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

from coco.netlist.liberty.function import MAX_ENUMERATED, Function, Gate, assignments, negated
from coco.netlist.liberty.syntax import UnusableCell

Levels = Mapping[str, int]

_MATCHED_LEVELS = {"L": (0,), "H": (1,), "-": (0, 1)}
_EDGES = {"R", "F", "~R", "~F"}
_ALTERNATIVES = ({"L/H": "L", "H/L": "H"}, {"L/H": "H", "H/L": "L"})
"""A row with these symbols stands for two rows."""

_NO_LATCH = "has a `statetable` that is no latch with one enable pin and an AND or OR of pins as its data"


class _Row(NamedTuple):
    inputs: list[str]
    current: str
    following: str


def latch_of(table: str, pins: Sequence[str]) -> tuple[Function, Function]:
    """Returns the enable and the data of a table with one node. `pins` are those of its input columns."""
    if len(pins) > MAX_ENUMERATED:
        raise UnusableCell(f"has a `statetable` with more than the limit of {MAX_ENUMERATED} inputs")
    rows = list(_rows(table, len(pins)))
    holding: list[Levels] = []  # the inputs under which the node keeps its value
    loading: dict[int, list[Levels]] = {0: [], 1: []}  # and those under which it takes a 0, or a 1
    for levels in assignments(sorted(set(pins))):
        after_low, after_high = (_next_state(rows, pins, levels, state) for state in (0, 1))
        if after_low == after_high:
            loading[after_low].append(levels)
        elif after_low == 0:
            holding.append(levels)
        else:
            raise UnusableCell(_NO_LATCH)
    enable, open_level = _enable_pin(pins, holding, [*loading[0], *loading[1]])
    data_pins = [pin for pin in dict.fromkeys(pins) if pin != enable]
    return _is_at(enable, open_level), _data(data_pins, loading)


def _rows(table: str, width: int) -> Iterator[_Row]:
    """Yields the rows of a table with `width` inputs. Each is written as `inputs : current : following`."""
    for text in table.replace("\\", " ").split(","):
        fields = [field.split() for field in text.split(":")]
        if fields == [[]]:
            continue
        malformed = UnusableCell(f"has the malformed `statetable` row {' '.join(text.split())[:40]!r}")
        if [len(field) for field in fields] != [width, 1, 1]:
            raise malformed
        symbols = [symbol for field in fields for symbol in field]
        if _EDGES.intersection(symbols):
            raise UnusableCell("has a `statetable` with clock edges; coco reads a flop only from an `ff`")
        has_alternatives = [symbol in _ALTERNATIVES[0] for symbol in symbols]
        if has_alternatives[-1] and not any(has_alternatives[:-1]):  # nothing would choose the next state
            raise malformed
        for choice in _ALTERNATIVES:
            *inputs, current, following = (choice.get(symbol, symbol) for symbol in symbols)
            if not {*inputs, current} <= _MATCHED_LEVELS.keys():
                raise malformed
            yield _Row(inputs, current, following)


def _next_state(rows: Sequence[_Row], pins: Sequence[str], levels: Levels, state: int) -> int:
    """Returns the state that follows `state` under these inputs. The first row that matches decides."""
    present = [*(levels[pin] for pin in pins), state]
    following = "X"
    for row in rows:
        columns = zip(present, [*row.inputs, row.current], strict=True)
        if all(level in _MATCHED_LEVELS[symbol] for level, symbol in columns):
            following = row.following
            break
    if following not in ("L", "H", "N"):
        inputs = " ".join(f"{pin}={levels[pin]}" for pin in pins)
        raise UnusableCell(f"has a `statetable` that gives no next state for {inputs}")
    return {"L": 0, "H": 1, "N": state}[following]


def _enable_pin(pins: Sequence[str], holding: list[Levels], loading: list[Levels]) -> tuple[str, int]:
    """Returns the pin that alone decides whether the latch is open, and the level that opens it."""
    for pin in pins:
        when_closed = {levels[pin] for levels in holding}
        when_open = {levels[pin] for levels in loading}
        if len(when_closed) == len(when_open) == 1 and when_closed != when_open:
            return pin, when_open.pop()
    raise UnusableCell(_NO_LATCH)


def _data(pins: Sequence[str], loading: Mapping[int, list[Levels]]) -> Function:
    """Returns the function of the pins that the open latch takes.

    It must be an AND or an OR: a table does not show through which gates other functions glitch.
    """
    if not loading[0] or not loading[1]:
        raise UnusableCell(_NO_LATCH)
    if levels_for_low := _sole_condition(pins, loading[0]):
        return _chained("OR", [_is_at(pin, 1 - level) for pin, level in levels_for_low.items()])
    if levels_for_high := _sole_condition(pins, loading[1]):
        return _chained("AND", [_is_at(pin, level) for pin, level in levels_for_high.items()])
    raise UnusableCell(_NO_LATCH)


def _sole_condition(pins: Sequence[str], cases: Sequence[Levels]) -> Levels | None:
    """Returns the levels that all cases share, if the cases are all the inputs that have those levels."""
    shared = {}
    for pin in pins:
        seen = {levels[pin] for levels in cases}
        if len(seen) == 1:
            shared[pin] = seen.pop()
    free_pins = len(pins) - len(shared)
    return shared if len(cases) == 2**free_pins else None


def _chained(kind: str, terms: Sequence[Function]) -> Function:
    return reduce(lambda left, right: Gate(kind, (left, right)), terms)


def _is_at(pin: str, level: int) -> Function:
    return pin if level else negated(pin)

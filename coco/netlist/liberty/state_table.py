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
    """The enable and the data of a table with one node. `pins` are those of its input columns."""
    if len(pins) > MAX_ENUMERATED:
        raise UnusableCell(f"has a `statetable` with more than the limit of {MAX_ENUMERATED} inputs")
    rows = list(_rows(table, len(pins)))
    holding: list[Levels] = []
    loading: dict[int, list[Levels]] = {0: [], 1: []}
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
        if symbols[-1] in _ALTERNATIVES[0] and not _ALTERNATIVES[0].keys() & symbols[:-1]:
            raise malformed
        for choice in _ALTERNATIVES:
            *inputs, current, following = (choice.get(symbol, symbol) for symbol in symbols)
            if not {*inputs, current} <= _MATCHED_LEVELS.keys():
                raise malformed
            yield _Row(inputs, current, following)


def _next_state(rows: Sequence[_Row], pins: Sequence[str], levels: Levels, state: int) -> int:
    """The first row that matches decides."""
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
    """The pin that alone decides whether the latch is open, and the level that opens it."""
    for pin in pins:
        when_closed = {levels[pin] for levels in holding}
        when_open = {levels[pin] for levels in loading}
        if len(when_closed) == len(when_open) == 1 and when_closed != when_open:
            return pin, when_open.pop()
    raise UnusableCell(_NO_LATCH)


def _data(pins: Sequence[str], loading: Mapping[int, list[Levels]]) -> Function:
    """Only an AND or an OR is taken: a table does not show through which gates other functions glitch."""
    if not loading[0] or not loading[1]:
        raise UnusableCell(_NO_LATCH)
    for kind, loaded in (("OR", 0), ("AND", 1)):
        fixed = {pin: {levels[pin] for levels in loading[loaded]} for pin in pins}
        deciding = {pin: levels.pop() for pin, levels in fixed.items() if len(levels) == 1}
        if len(loading[loaded]) == 2 ** (len(pins) - len(deciding)):
            terms = [_is_at(pin, level if kind == "AND" else 1 - level) for pin, level in deciding.items()]
            return _chained(kind, terms)
    raise UnusableCell(_NO_LATCH)


def _chained(kind: str, terms: Sequence[Function]) -> Function:
    return reduce(lambda left, right: Gate(kind, (left, right)), terms)


def _is_at(pin: str, level: int) -> Function:
    return pin if level else negated(pin)

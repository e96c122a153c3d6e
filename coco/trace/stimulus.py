"""A trace from a stimulus file, whose lines are `CYCLES: NAME=VALUE ...`."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from coco.netlist.model import STATE, UNKNOWN, Kind, Netlist
from coco.netlist.targets import NoSuchSignal, declared_otherwise, target_nets
from coco.support.errors import CocoError, suggest
from coco.support.files import read_text
from coco.trace.model import Trace
from coco.trace.schedule import scheduled_trace

MAX_BYTES = 2**26
MAX_CYCLES = 10_000_000

_COUNT = re.compile(r"([0-9]{1,12})\s*:")
_ASSIGNMENT = re.compile(r"[\s,]*+([^\s=,]++(?:\s++\[[^\]]*+\])?)\s*+=\s*+([^\s,]++)[\s,]*+")
_VALUE = re.compile(r"0x[0-9a-f_]+|0b[01_]+|[0-9]{1,4000}|x", re.IGNORECASE)


def read_stimulus(path: Path, netlist: Netlist, dispensable: Collection[int]) -> tuple[Netlist, Trace]:
    """Returns the netlist with the initial values that the first line gives its flops, and the trace.

    The inputs that are `dispensable` need no value.
    """
    initial = netlist.initial.copy()
    schedule: dict[int, dict[int, int]] = {}
    cycles = 0
    for number, line in enumerate(read_text(path, "stimulus", MAX_BYTES).split("\n"), 1):
        statement = line.partition("#")[0].strip()
        if not statement:
            continue
        is_first = cycles == 0
        try:
            duration, given = _statement(statement, netlist, is_first)
            if is_first:
                _require_inputs(netlist, {*given, *dispensable})
            if cycles + duration > MAX_CYCLES:
                raise CocoError(f"the stimulus is longer than the limit of {MAX_CYCLES:,} cycles")
        except CocoError as error:
            raise CocoError(str(error), path, number) from error
        schedule[cycles] = {}
        for net, level in given.items():
            if netlist.kind[net] != Kind.INPUT:
                initial[net] = level
            else:
                schedule[cycles][net] = level
        cycles += duration
    if cycles == 0:
        raise CocoError("the stimulus has no cycle; a line such as '10: enable=1' gives ten", path)
    return replace(netlist, initial=initial), scheduled_trace(netlist, schedule, cycles)


def _statement(statement: str, netlist: Netlist, is_first: bool) -> tuple[int, dict[int, int]]:
    """Returns how many cycles a line lasts, and the level of each net that it names."""
    head = _COUNT.match(statement)
    if not head or int(head[1]) == 0:
        raise CocoError(
            f"expected 'CYCLES: NAME=VALUE ...' with at least one cycle, found {statement[:40]!r}"
        )
    given: dict[int, int] = {}
    others: dict[int, int] = {}  # what `*` gives the inputs
    for name, value in _assignments(statement, head.end()):
        if name == "*":
            others = {net: _levels(name, value, 1)[0] for net in netlist.nets_of(Kind.INPUT).tolist()}
            continue
        nets = _nets(netlist, name, is_first)
        if not given.keys().isdisjoint(nets):
            raise CocoError(f"'{name}' is set twice in one line")
        given.update(zip(nets, _levels(name, value, len(nets)), strict=True))
    return int(head[1]), others | given


def _assignments(statement: str, position: int) -> Iterator[tuple[str, str]]:
    while position < len(statement):
        if not (match := _ASSIGNMENT.match(statement, position)):
            raise CocoError(f"expected NAME=VALUE, found {statement[position:].strip()[:40]!r}")
        yield match[1], match[2]
        position = match.end()


def _nets(netlist: Netlist, name: str, is_first: bool) -> tuple[int, ...]:
    """Returns the nets that a name stands for, if the line may set them."""
    try:
        nets = target_nets(netlist, name, needs_range=False)
    except NoSuchSignal as error:
        raise CocoError(f"{error}{suggest(name, netlist.inputs)}") from None
    if declared := declared_otherwise(netlist, name):
        raise CocoError(
            f"'{name}' would set {declared}, as ranges count from the right; set the whole signal"
        )
    kinds = set(netlist.kind[list(nets)].tolist())
    if Kind.CLOCK in kinds:
        raise CocoError(f"'{name}' is the clock, which coco drives")
    settable = {Kind.INPUT, *STATE} if is_first else {Kind.INPUT}
    if not kinds <= settable:
        raise CocoError(f"'{name}' is no input; only the first line may set flops too")
    return nets


def _levels(name: str, value: str, width: int) -> list[int]:
    """Returns the bits of a value, least significant first."""
    digits = value.lower().replace("_", "")
    if not _VALUE.fullmatch(value) or digits in ("0x", "0b"):
        raise CocoError(
            f"the value of '{name}' must be a number such as 10, 0xa or 0b1010, or x, not {value[:40]!r}"
        )
    if digits == "x":
        return [UNKNOWN] * width
    number = int(digits) if digits.isdigit() else int(digits, 0)
    if number >> width:
        bits = "1 bit" if width == 1 else f"{width} bits"
        raise CocoError(f"{value[:40]} does not fit in the {bits} of '{name}'")
    return [number >> bit & 1 for bit in range(width)]


def _require_inputs(netlist: Netlist, known: set[int]) -> None:
    for net in netlist.nets_of(Kind.INPUT).tolist():
        if net not in known:
            raise CocoError(
                f"input '{netlist.names[net]}' has no value; give it one, or add *=0 for all the rest"
            )

"""The `[cpu]` table of a description: how a bare CPU joins coco's memories and test bench."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from coco.support.toml_table import Table

SIGNAL = re.compile(r"(?<![\w'$])[A-Za-z_][\w$]*(?:(?:\[\d+\])*\.[A-Za-z_][\w$]*)*", re.ASCII)
"""A signal of the CPU, at any depth, within a Verilog expression."""

STATUS = ("halt", "trap", "trap_pc", "trap_cause")

_EXPRESSION = r"[\w\s.$'\[\](){}:,?!~&|^=<>+*-]+"
_PORT = r"[A-Za-z_][A-Za-z0-9_$]*"
_RESET = rf"{_PORT} *= *[01]"
_WORDS = range(2**32)
_WORD_ADDRESSES = range(0, 2**32, 4)
_MAX_SLOTS = 32
_BUS_WIDTHS = range(32, 65, 32)


class Protocol(NamedTuple):
    """The ports of an adapter in cores/common/adapters. A CPU need not take the `optional` answers."""

    reading: tuple[str, ...]
    writing: tuple[str, ...]
    answers: tuple[str, ...]
    optional: tuple[str, ...] = ()
    submodules: tuple[str, ...] = ()


PROTOCOLS = {
    "obi": Protocol(("req", "addr"), ("we", "be", "wdata"), ("rdata",), ("gnt", "rvalid")),
    "valid_ready": Protocol(("valid", "addr"), ("wstrb", "wdata"), ("ready", "rdata")),
    "wishbone": Protocol(("cyc", "stb", "adr"), ("we", "sel", "wdata"), ("ack", "rdata")),
    "axi4_lite": Protocol(
        ("arvalid", "araddr", "rready"),
        ("awvalid", "awaddr", "wvalid", "wstrb", "wdata", "bready"),
        ("arready", "rvalid", "rdata"),
        ("awready", "wready", "bvalid"),
    ),
    "axi4": Protocol(
        ("arvalid", "araddr", "arlen", "arsize", "arburst", "arid", "rready"),
        ("awvalid", "awaddr", "awlen", "awsize", "awburst", "awid", "wvalid", "wstrb", "wdata", "bready"),
        ("arready", "rvalid", "rdata"),
        ("rid", "rlast", "awready", "wready", "bvalid", "bid"),
        submodules=("axi4_burst",),
    ),
    "ahb_lite": Protocol(("htrans", "haddr"), ("hwrite", "hsize", "hwdata"), ("hready", "hrdata")),
}
READ_DATA = ("rdata", "hrdata")
"""The answers that are as wide as the bus."""
IDS = ("rid", "bid")
"""The answers that are as wide as the CPU likes. Every other answer has one bit."""


@dataclass(frozen=True)
class Bus:
    """One memory port of the CPU."""

    name: str  # "instructions", "data", or "bus" for both
    protocol: str
    requests: Mapping[str, str]  # an expression for each input of the adapter
    answers: Mapping[str, str]  # the CPU's input for each output of the adapter that it takes
    width: int = 32


@dataclass(frozen=True)
class Wiring:
    """What drives the CPU's inputs, and the Verilog expressions that tell coco what the CPU does."""

    clocks: tuple[str, ...]  # the inputs that take the one clock
    resets: tuple[tuple[str, int], ...]  # each input with its active level
    boot: str | int  # the input that takes the boot address, or the address if it is fixed
    ties: Mapping[str, int]  # "*" stands for every other input
    buses: tuple[Bus, ...]
    status: Mapping[str, str]  # for each name in STATUS
    retire: tuple[tuple[str, str], ...]  # valid and pc, oldest first
    stages: Mapping[str, Mapping[str, str]]  # valid and pc, or enters and leaves

    @property
    def fetch_width(self) -> int:
        return self.buses[0].width

    @property
    def data_width(self) -> int:
        return self.buses[-1].width

    def signals(self) -> list[str]:
        """Returns every signal that an expression reads."""
        expressions = list(self.status.values())
        for stage in self.stages.values():
            expressions += stage.values()
        for bus in self.buses:
            expressions += bus.requests.values()
        for slot in self.retire:
            expressions += slot
        return sorted({name for expression in expressions for name in SIGNAL.findall(expression)})


def read_wiring(cpu: Table) -> Wiring:
    cpu.allow("clock", "reset", "boot", "ties", "instructions", "data", "bus", "status", "retire", "stages")
    resets = [text.partition("=") for text in _one_or_more(cpu, "reset", _RESET, "like 'rst_n=0'")]
    ties = cpu.table("ties", required=False)
    status = cpu.table("status").allow(*STATUS)
    bus_names = _bus_names(cpu)
    retire = [slot.allow("valid", "pc") for slot in cpu.tables("retire")]
    _check_slot_count(cpu, "retire", len(retire))
    return Wiring(
        clocks=_one_or_more(cpu, "clock", _PORT, "an input's name"),
        resets=tuple((port.strip(), int(level)) for port, _, level in resets),
        boot=_boot(cpu),
        ties={name: ties.number(name, _WORDS) for name in ties.values},
        buses=tuple(_bus(name, cpu.table(name)) for name in bus_names),
        status={name: _expression(status, name) for name in STATUS},
        retire=tuple((_expression(slot, "valid"), _expression(slot, "pc")) for slot in retire),
        stages=_stages(cpu),
    )


def _input(table: Table, key: str) -> str:
    return table.matching(key, _PORT, "an input's name")


def _one_or_more(table: Table, key: str, pattern: str, expected: str) -> tuple[str, ...]:
    """Returns the key's string, or those in its list. Each must match the pattern."""
    if not isinstance(table.values.get(key), list):
        return (table.matching(key, pattern, expected),)
    entries = [table.with_values({key: text}) for text in table.strings(key, required=True)]
    return tuple(entry.matching(key, pattern, expected) for entry in entries)


def _boot(cpu: Table) -> str | int:
    if isinstance(cpu.values.get("boot"), int):
        return cpu.number("boot", _WORD_ADDRESSES)
    return _input(cpu, "boot")


def _check_slot_count(cpu: Table, key: str, count: int) -> None:
    if not 1 <= count <= _MAX_SLOTS:
        raise cpu.refuse(key, f"must have from 1 to {_MAX_SLOTS} entries")


def _expression(table: Table, key: str) -> str:
    """Returns a Verilog expression on one line. It cannot break out of brackets that are put around it."""
    text = " ".join(table.matching(key, _EXPRESSION, "a Verilog expression").split())
    if not text or not _has_balanced_brackets(text):
        raise table.refuse(key, f"must be a Verilog expression, not '{text}'")
    return text


def _has_balanced_brackets(text: str) -> bool:
    depth = 0
    for character in text:
        if character == "(":
            depth += 1
        elif character == ")":
            depth -= 1
        if depth < 0:
            return False
    return depth == 0


def _bus_names(cpu: Table) -> tuple[str, ...]:
    if "bus" not in cpu.values:
        return "instructions", "data"
    if "instructions" in cpu.values or "data" in cpu.values:
        raise cpu.refuse("bus", "carries instructions and data, so there can be no other bus")
    return ("bus",)


def _bus(name: str, table: Table) -> Bus:
    protocol_name = table.matching("protocol", "|".join(PROTOCOLS), f"one of {', '.join(PROTOCOLS)}")
    protocol = PROTOCOLS[protocol_name]
    request_keys = list(protocol.reading)
    if name != "instructions":
        request_keys += protocol.writing
    if name == "bus":
        request_keys.append("fetch")
    table.allow("protocol", "width", *request_keys, *protocol.answers, *protocol.optional)

    # The adapter has every input of its protocol. Those that this bus does not have are constants.
    requests = dict.fromkeys(protocol.writing, "0")
    requests["fetch"] = "1" if name == "instructions" else "0"
    requests |= {key: _expression(table, key) for key in request_keys}

    answer_keys = [*protocol.answers, *(key for key in protocol.optional if key in table.values)]
    answers = {key: _input(table, key) for key in answer_keys}
    width = table.number("width", _BUS_WIDTHS) if "width" in table.values else 32
    return Bus(name, protocol_name, requests, answers, width)


def _stages(cpu: Table) -> dict[str, Mapping[str, str]]:
    tables = cpu.table("stages")
    _check_slot_count(cpu, "stages", len(tables.values))
    stages: dict[str, Mapping[str, str]] = {}
    for index, name in enumerate(tables.values):
        table = tables.table(name)
        follows_previous = index > 0 and "enters" in table.values
        keys = ("enters", "leaves") if follows_previous else ("valid", "pc")
        table.allow(*keys)
        stages[name] = {key: _expression(table, key) for key in keys}
    return stages

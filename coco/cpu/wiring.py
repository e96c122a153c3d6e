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
_WORDS = range(2**32)
_WORD_ADDRESSES = range(0, 2**32, 4)
_MAX_SLOTS = 32


class Protocol(NamedTuple):
    """The ports of an adapter in cores/common/adapters. A CPU need not take the `optional` answers."""

    reading: tuple[str, ...]
    writing: tuple[str, ...]
    answers: tuple[str, ...]
    optional: tuple[str, ...] = ()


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
}


@dataclass(frozen=True)
class Bus:
    """One memory port of the CPU."""

    name: str  # "instructions", "data", or "bus" for both
    protocol: str
    requests: Mapping[str, str]  # an expression for each input of the adapter
    answers: Mapping[str, str]  # the CPU's input for each output of the adapter that it takes


@dataclass(frozen=True)
class Wiring:
    """What drives the CPU's inputs, and the Verilog expressions that tell coco what the CPU does."""

    clock: str
    reset: str
    reset_level: int
    boot: str | int  # the input that takes the boot address, or the address if it is fixed
    ties: Mapping[str, int]  # "*" stands for every other input
    buses: tuple[Bus, ...]
    status: Mapping[str, str]  # for each name in STATUS
    retire: tuple[tuple[str, str], ...]  # valid and pc, oldest first
    stages: Mapping[str, Mapping[str, str]]  # valid and pc, or enters and leaves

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
    reset, _, level = cpu.matching("reset", rf"{_PORT} *= *[01]", "like 'rst_n=0'").partition("=")
    ties = cpu.table("ties", required=False)
    status = cpu.table("status").allow(*STATUS)
    bus_names = _bus_names(cpu)
    retire = [slot.allow("valid", "pc") for slot in cpu.tables("retire")]
    _check_slot_count(cpu, "retire", len(retire))
    return Wiring(
        clock=_input(cpu, "clock"),
        reset=reset.strip(),
        reset_level=int(level),
        boot=_boot(cpu),
        ties={name: ties.number(name, _WORDS) for name in ties.values},
        buses=tuple(_bus(name, cpu.table(name)) for name in bus_names),
        status={name: _expression(status, name) for name in STATUS},
        retire=tuple((_expression(slot, "valid"), _expression(slot, "pc")) for slot in retire),
        stages=_stages(cpu),
    )


def _input(table: Table, key: str) -> str:
    return table.matching(key, _PORT, "an input's name")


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
    table.allow("protocol", *request_keys, *protocol.answers, *protocol.optional)

    # The adapter has every input of its protocol. Those that this bus does not have are constants.
    requests = dict.fromkeys(protocol.writing, "0")
    requests["fetch"] = "1" if name == "instructions" else "0"
    requests |= {key: _expression(table, key) for key in request_keys}

    answer_keys = [*protocol.answers, *(key for key in protocol.optional if key in table.values)]
    answers = {key: _input(table, key) for key in answer_keys}
    return Bus(name, protocol_name, requests, answers)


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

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
    name: str  # "instructions", "data", or "bus" for both
    protocol: str
    requests: Mapping[str, str]  # an expression for each input of the adapter
    answers: Mapping[str, str]  # the CPU's input for each output of the adapter that it takes


@dataclass(frozen=True)
class Wiring:
    clock: str
    reset: str
    reset_level: int
    boot: str | int  # the input that takes the boot address, or the address if it is fixed
    ties: Mapping[str, int]  # "*" stands for every other input
    buses: tuple[Bus, ...]
    status: Mapping[str, str]
    retire: tuple[tuple[str, str], ...]  # valid and pc, oldest first
    stages: Mapping[str, Mapping[str, str]]  # valid and pc, or enters and leaves

    def signals(self) -> list[str]:
        """Every signal that an expression reads."""
        groups = [self.status, *self.stages.values(), *(bus.requests for bus in self.buses)]
        texts = [text for group in groups for text in group.values()]
        texts += [text for slot in self.retire for text in slot]
        return sorted({name for text in texts for name in SIGNAL.findall(text)})


def read_wiring(cpu: Table) -> Wiring:
    cpu.allow("clock", "reset", "boot", "ties", "instructions", "data", "bus", "status", "retire", "stages")
    reset, _, level = cpu.matching("reset", rf"{_PORT} *= *[01]", "like 'rst_n=0'").partition("=")
    is_fixed = isinstance(cpu.values.get("boot"), int)
    ties, status = cpu.table("ties", required=False), cpu.table("status").allow(*STATUS)
    if "bus" in cpu.values and cpu.values.keys() & {"instructions", "data"}:
        raise cpu.refuse("bus", "carries instructions and data, so there can be no other bus")
    names = ("bus",) if "bus" in cpu.values else ("instructions", "data")
    retire = [it.allow("valid", "pc") for it in cpu.tables("retire")]
    if not 1 <= len(retire) <= 32:
        raise cpu.refuse("retire", "must have from 1 to 32 entries")
    return Wiring(
        clock=cpu.matching("clock", _PORT, "an input's name"),
        reset=reset.strip(),
        reset_level=int(level),
        boot=cpu.number("boot", _WORDS[::4]) if is_fixed else cpu.matching("boot", _PORT, "an input's name"),
        ties={name: ties.number(name, _WORDS) for name in ties.values},
        buses=tuple(_bus(name, cpu.table(name)) for name in names),
        status={name: _expression(status, name) for name in STATUS},
        retire=tuple((_expression(it, "valid"), _expression(it, "pc")) for it in retire),
        stages=_stages(cpu),
    )


def _expression(table: Table, key: str) -> str:
    text = " ".join(table.matching(key, _EXPRESSION, "a Verilog expression").split())
    depths = [0]
    for bracket in re.findall(r"[()]", text):
        depths.append(depths[-1] + (1 if bracket == "(" else -1))
    if min(depths) or depths[-1] or not text:
        raise table.refuse(key, f"must be a Verilog expression, not '{text}'")
    return text


def _bus(name: str, table: Table) -> Bus:
    kind = table.matching("protocol", "|".join(PROTOCOLS), f"one of {', '.join(PROTOCOLS)}")
    protocol = PROTOCOLS[kind]
    asked = protocol.reading + protocol.writing * (name != "instructions") + ("fetch",) * (name == "bus")
    table.allow("protocol", *asked, *protocol.answers, *protocol.optional)
    unused = {**dict.fromkeys(protocol.writing, "0"), "fetch": str(int(name == "instructions"))}
    answers = [*protocol.answers, *(key for key in protocol.optional if key in table.values)]
    return Bus(
        name,
        kind,
        unused | {key: _expression(table, key) for key in asked},
        {key: table.matching(key, _PORT, "an input's name") for key in answers},
    )


def _stages(cpu: Table) -> dict[str, Mapping[str, str]]:
    tables, stages = cpu.table("stages"), dict[str, Mapping[str, str]]()
    if not 1 <= len(tables.values) <= 32:
        raise cpu.refuse("stages", "must have from 1 to 32 entries")
    for name in tables.values:
        table = tables.table(name)
        keys = ("enters", "leaves") if stages and "enters" in table.values else ("valid", "pc")
        stages[name] = {key: _expression(table.allow(*keys), key) for key in keys}
    return stages

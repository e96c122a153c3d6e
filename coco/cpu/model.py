"""What a core's description says."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fnmatch import translate
from functools import cache
from pathlib import Path
from typing import ClassVar

from coco.cpu.wiring import Wiring
from coco.netlist.model import Netlist

CLOCK = "clk_i"
BLOCKS_PARAMETER = "DataBlocks"
RAMS = ("gates", "macro")
"""What data memory can be: flops and multiplexers, or an array without gates."""
DEFAULT_RAM = "gates"
DATA_MEMORY_UNIT = "data memory"
"""Findings in data memory name this unit, whichever kind it is."""

WARM = "warm"
"""A core with an instruction cache has this parameter, which runs a program once before it is checked."""


def _matches(patterns: tuple[str, ...], name: str) -> bool:
    """Tells whether one of the patterns matches the name. Without patterns, every name matches."""
    return not patterns or _compiled(patterns).match(name) is not None


@cache
def _compiled(patterns: tuple[str, ...]) -> re.Pattern[str]:
    """Joins patterns with `*` and `?` into one expression. A bracket stands for itself, as in `mem[3]`."""
    return re.compile("|".join(translate(pattern.replace("[", "[[]")) for pattern in patterns))


@dataclass(frozen=True)
class Parameter:
    """A choice that `--param` makes, passed on to a parameter of the top module."""

    name: str
    rtl_name: str | None  # None for `warm`, which the test bench takes
    default: bool | int
    doc: str


@dataclass(frozen=True)
class Unit:
    """A part of the core, in a person's words."""

    name: str
    stage: str  # one of the core's stages
    advice: str  # what to try against a leak here
    files: tuple[str, ...] = ()  # patterns for the names of its RTL files
    nets: tuple[str, ...] = ()  # patterns for the names of its nets
    instructions: tuple[str, ...] = ()  # patterns for the mnemonics that use it, where pipes share it
    value_advice: str = ""  # what to try against a leak by value, if not the usual

    def holds(self, file: str, net: str) -> bool:
        """Tells whether the unit has the net of this name, whose cell stands in this RTL file."""
        return _matches(self.files, file) and _matches(self.nets, net)


@dataclass(frozen=True)
class Sources:
    """RTL in one folder, which is absolute unless it lies in a Python package."""

    package: str | None
    folder: str
    files: tuple[str, ...]
    include_dirs: tuple[str, ...]


@dataclass(frozen=True)
class Caches:
    """The caches that lie between a CPU's pipeline and its buses."""

    instructions: bool = False
    data: bool = False
    clear_data: str = ""  # assembly that empties the data cache


@dataclass(frozen=True)
class Core:
    """A description, with a value chosen for each parameter."""

    path: Path
    name: str
    summary: str
    isa: str
    parameters: tuple[Parameter, ...]
    params: Mapping[str, bool | int]
    top: str
    defines: tuple[str, ...]
    sources: tuple[Sources, ...]
    boot_offset: int  # from boot_addr_i to the first instruction
    stages: tuple[str, ...]  # the slots of stage_pc_o
    drain: int  # cycles to check after halt_o's first
    control_outputs: tuple[str, ...]
    register_signal: str  # the flops of register {n}
    memory_signal: str  # the flops of {word} in {block}
    units: tuple[Unit, ...]
    fixed: Mapping[str, int] = field(default_factory=dict)  # further parameters of the top module
    liberty: tuple[Path, ...] = ()
    wiring: Wiring | None = None  # if the top module is a bare CPU
    bases: tuple[Path, ...] = ()  # the descriptions that this one extends
    ram: str = DEFAULT_RAM
    device_slots: int = 0  # for how many devices data memory has room
    odd_memory_signal: str | None = None  # the flops of the odd words, if those lie in a memory of their own
    setup: str = ""  # assembly that runs before every program
    caches: Caches = Caches()

    architecture: ClassVar[str] = "rv32"

    @property
    def has_macro(self) -> bool:
        """Whether data memory is an SRAM macro."""
        return self.ram == "macro"

    @property
    def is_warm(self) -> bool:
        """Whether a program runs once to fill the instruction cache, before the run that counts."""
        return self.caches.instructions and bool(self.params[WARM])

    def with_warmth(self, is_warm: bool) -> Core:
        """Returns this core for warm or for cold runs. Without an instruction cache, it stays as it is."""
        if not self.caches.instructions:
            return self
        return replace(self, params={**self.params, WARM: is_warm})

    @property
    def fixed_boot(self) -> int | None:
        """The address of the first fetch, if no input sets it."""
        if self.wiring and isinstance(self.wiring.boot, int):
            return self.wiring.boot + self.boot_offset
        return None

    def unit_of(self, netlist: Netlist, net: int) -> Unit | None:
        """Returns the first unit that holds the cell which drives `net`."""
        file, _, _ = (netlist.location(net) or "").rpartition(":")
        name = netlist.names[net]
        for unit in self.units:
            if unit.holds(file, name):
                return unit
        return None

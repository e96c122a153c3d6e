"""From a core's description to its netlist, and to the flops that hold a program's data."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from coco.cpu.devices import FIELDS_PER_SLOT, check_slots, slot_defines, slot_files
from coco.cpu.macro import PORT_FILE, REGIONS, MacroNetlist, find_port, with_macro
from coco.cpu.model import BLOCKS_PARAMETER, CLOCK, Core, Sources
from coco.cpu.shell import blaming_expressions, shell_design, shell_files
from coco.netlist.design import Design
from coco.netlist.model import STATE, Netlist
from coco.netlist.yosys.inputs import current_lookups, note_inputs
from coco.netlist.yosys.lower import Lowered, lower
from coco.support.errors import CocoError, suggest
from coco.support.monitor import SILENT, Monitor, Step
from coco.support.reads import Reads, note_file, recording_reads

MAX_DATA_BLOCKS = 128

_USUAL_DATA_BLOCKS = 4
_BLOCK_BITS = 2048
_REGISTER_BITS = 32
_SLICE = re.compile(
    r"""(?P<vector>.+) \[
        (?: (?P<start>\d{1,6}) (?P<sign>[+-]) )? 32\*(?P<word>\d+) (?P<shift>-\d{1,6})? \+:32 \]""",
    re.VERBOSE,
)
"""A word of a longer vector, as in `mem[32*5+:32]`, `mem[32*5-32+:32]` or `mem[992-32*5+:32]`."""


@dataclass(frozen=True)
class BuiltCore:
    """A core with a data memory of `data_blocks` blocks of 256 bytes, or with an SRAM macro."""

    core: Core
    data_blocks: int  # with a macro, this counts the bounds of its regions
    _lowered: Lowered
    macro: MacroNetlist | None = None

    @property
    def netlist(self) -> Netlist:
        return self._lowered.netlist if self.macro is None else self.macro

    def with_regions(self, regions: Sequence[range]) -> BuiltCore:
        """Returns this core with a macro that answers these addresses. Nothing is built again."""
        assert self.macro is not None
        return replace(self, macro=replace(self.macro, regions=tuple(regions)))

    @property
    def macro_bits(self) -> range:
        """The numbers of the macro's bits, if there is one. They follow those of the nets."""
        return range(len(self.netlist), len(self.netlist)) if self.macro is None else self.macro.cells

    @property
    def memory_net(self) -> int:
        """One net of data memory, by which to find its unit."""
        return int(self.memory_nets()[0, 0]) if self.macro is None else self.macro.port.probe

    @property
    def key(self) -> str:
        """A hash of everything that the netlist was made from."""
        return self._lowered.folder.name

    @property
    def verilog(self) -> Path:
        """The same design as one word-level module, `netlist.module`."""
        return self._lowered.verilog

    def verilog_registers(self) -> dict[str, list[int]]:
        """Returns, for each `reg` of `verilog`, the flop of each bit from the lowest up.

        A bit that is constant or unused has NO_FLOP. Every flop of the netlist appears once.
        """
        return self._lowered.verilog_registers()

    def register_nets(self, register: int) -> list[int]:
        """Returns the flops of one of x1 to x31, least significant first."""
        name = self.core.register_signal.replace("{n}", str(register))
        nets = self._flops("state.register", name)
        if len(nets) != _REGISTER_BITS:
            raise CocoError(f"'state.register': '{name}' has {len(nets)} bits, not 32", self.core.path)
        return list(nets)

    def memory_nets(self) -> NDArray[np.uint32]:
        """Returns the flop of each bit of each block, in address order. A macro has no such flops."""
        return self._memory_nets if self.macro is None else np.empty((0, _BLOCK_BITS), np.uint32)

    def block_bits(self, block: int) -> NDArray[np.uint32]:
        """Returns the flops of a block of data memory, or its cells in the macro."""
        if self.macro is None:
            return np.asarray(self._memory_nets[block])
        first = self.macro_bits[block * _BLOCK_BITS]
        return np.arange(first, first + _BLOCK_BITS, dtype=np.uint32)

    def memory_position(self, net: int) -> int | None:
        """Returns which bit of data memory a flop or a cell is, counted through all blocks."""
        if net in self.macro_bits:
            return self.macro_bits.index(net)
        found = np.flatnonzero(self.memory_nets().reshape(-1) == net)
        return int(found[0]) if len(found) else None

    @cached_property
    def _memory_nets(self) -> NDArray[np.uint32]:
        blocks = np.array([self._block_nets(block) for block in range(self.data_blocks)], np.uint32)
        blocks.flags.writeable = False
        return blocks

    def _block_nets(self, block: int) -> list[int]:
        pattern = self.core.memory_signal.replace("{block}", str(block))
        odd_pattern = (self.core.odd_memory_signal or pattern).replace("{block}", str(block))
        nets = list(self._flops("state.memory", pattern.replace("{word}", "0")))
        if "{word}" in pattern:
            for word in range(1, _BLOCK_BITS // len(nets)):
                name = odd_pattern if word % 2 else pattern
                nets += self._flops("state.memory", name.replace("{word}", str(word)))
        if len(nets) != _BLOCK_BITS:
            raise CocoError(f"'state.memory': '{pattern}' does not make a block of 256 bytes", self.core.path)
        return nets

    def _flops(self, key: str, name: str) -> tuple[int, ...]:
        """Returns the nets of a signal, or of a word of it, which the description's `key` says are flops."""
        word = _SLICE.fullmatch(name.replace(" ", ""))
        vector = word["vector"] if word else name
        if vector not in self.netlist.signals:
            raise CocoError(f"'{key}': there is no signal '{vector}'{self._hint(vector)}", self.core.path)
        nets = self.netlist.signals[vector].nets
        if word:
            low = _lowest_bit(word)
            nets = nets[low : low + _REGISTER_BITS] if low >= 0 else ()
        if not set(self.netlist.kind[list(nets)].tolist()).issubset(STATE):
            raise CocoError(f"'{key}': not every bit of '{name}' is a flop", self.core.path)
        return nets

    def _hint(self, name: str) -> str:
        """Returns what to add to an error about a missing signal."""
        array = name.rpartition("[")[0]
        if array not in self.netlist.signals:
            return suggest(name, self.netlist.signals)
        return f"; '{array}' is one vector, so take slices, as in [32*{{n}} +: 32] or [992-32*{{n}} +: 32]"


def _lowest_bit(word: re.Match[str]) -> int:
    """Evaluates the start of a `_SLICE`."""
    distance = _REGISTER_BITS * int(word["word"])
    if word["sign"] == "-":
        distance = -distance
    return int(word["start"] or 0) + distance + int(word["shift"] or 0)


def build_core(core: Core, data_blocks: int, monitor: Monitor = SILENT) -> BuiltCore:
    """Lowers the core with Yosys, or finds it in the cache. A macro takes its size only afterwards."""
    if core.has_macro:
        lowered = _lower(core, 2 * REGIONS, Step(monitor, f"Building {core.name} with an SRAM macro"))
        macro = MacroNetlist.of(lowered.netlist, find_port(core, lowered.netlist), regions=())
        return BuiltCore(core, 2 * REGIONS, lowered, macro)
    if not 1 <= data_blocks <= MAX_DATA_BLOCKS:
        limit = f"from 1 to {MAX_DATA_BLOCKS} ({MAX_DATA_BLOCKS // 4} KiB)"
        raise CocoError(f"data memory needs {data_blocks} blocks of 256 bytes, but a core can have {limit}")
    monitor = Step(monitor, f"Building {core.name} with {data_blocks * 256 / 1024:g} KiB of data memory")
    return BuiltCore(core, data_blocks, _lower(core, data_blocks, monitor))


def _lower(core: Core, data_blocks: int, monitor: Monitor) -> Lowered:
    design = design_of(core, data_blocks)
    if core.wiring:
        design = shell_design(core, design, _port_fields(core, data_blocks), monitor)
    with blaming_expressions(core, design):
        lowered = lower(design, core.path, monitor)
    check_slots(core, lowered.netlist)
    return lowered


def _port_fields(core: Core, data_blocks: int) -> int:
    """Returns the top module's parameter, which counts the fields of `block_addr_i`."""
    return data_blocks + FIELDS_PER_SLOT * core.device_slots


def core_reads(core: Core, monitor: Monitor) -> Reads:
    """Returns the core's description and RTL, with all that they include, found without lowering it."""
    with recording_reads() as reads:
        for description in (core.path, *core.bases):
            note_file(description)
        note_inputs(current_lookups(design_of(core, _USUAL_DATA_BLOCKS), core.path, monitor))
        for file in shell_files(core):
            note_file(file)
    return reads


def design_of(core: Core, data_blocks: int) -> Design:
    """Returns the core's files and parameters, for a tool that reads RTL. A bare CPU has no shell yet."""
    files: list[Path] = []
    include_dirs: list[Path] = []
    for sources in core.sources:
        folder = _folder(core, sources)
        files += [folder / file for file in sources.files]
        include_dirs += [folder / name for name in sources.include_dirs]
    if core.has_macro and not core.wiring:
        files = with_macro(files)
        if PORT_FILE not in files:
            cause = f"{core.name} has a data memory of its own, so --ram macro needs a replacement for it"
            raise CocoError(f"{cause}: put a NAME.macro.sv beside its NAME.sv", core.path)
    parameters = dict(core.fixed)
    for parameter in core.parameters:
        if parameter.rtl_name is not None:
            parameters[parameter.rtl_name] = int(core.params[parameter.name])
    defines = core.defines
    if not core.wiring:  # else the shell has the memory
        parameters[BLOCKS_PARAMETER] = _port_fields(core, data_blocks)
        files += slot_files(core)
        defines += slot_defines(core)
    return Design(
        top=core.top,
        clock=core.wiring.clocks[0] if core.wiring else CLOCK,
        files=tuple(file for file in files if file.suffix.lower() != ".json"),
        netlists=tuple(file for file in files if file.suffix.lower() == ".json"),
        liberty=core.liberty,
        include_dirs=tuple(include_dirs),
        defines=defines,
        parameters=parameters,
    )


def _folder(core: Core, sources: Sources) -> Path:
    if sources.package is None:
        return Path(sources.folder).resolve()
    spec = find_spec(sources.package)
    if spec is None or not spec.submodule_search_locations:
        raise CocoError(f"the Python package '{sources.package}' is not installed", core.path)
    return (Path(spec.submodule_search_locations[0]) / sources.folder).resolve()

"""Lowers a core to one-bit gates, keeping its structure, names and lines, and caches the result."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple

from coco.netlist.design import Design
from coco.netlist.model import Netlist
from coco.netlist.store import load_netlist, save_netlist
from coco.netlist.yosys.inputs import contents, current_lookups, note_inputs, recipe, remember_lookups
from coco.support.cache import cached_folder
from coco.support.errors import CocoError
from coco.support.monitor import SILENT, Monitor
from coco.support.reads import forget_reads

if TYPE_CHECKING:
    from coco.netlist.yosys.front_end import Yosys

NO_FLOP = -1

_NETLIST = "netlist.npz"
_VERILOG = "design.v"
_REGISTERS = "registers.json"
_MODULE = "module.il"
_PORTS = "ports.json"

_SOURCE_ATTRIBUTE = re.compile(rb'^ *attribute \\\w*src ".*', re.MULTILINE)
_FOLDER = re.compile(rb'[^"|]*/')


@dataclass(frozen=True)
class Lowered:
    """A design as gates, and as flat word-level Verilog with the same flops."""

    folder: Path
    netlist: Netlist

    @property
    def verilog(self) -> Path:
        return self.folder / _VERILOG

    def verilog_registers(self) -> dict[str, list[int]]:
        """Returns, for each `reg` of the Verilog, the flop of each bit from the lowest up.

        A bit that is constant or unused has NO_FLOP. Every flop of the netlist appears once.
        """
        registers: dict[str, list[int]] = json.loads((self.folder / _REGISTERS).read_bytes())
        return registers


class Port(NamedTuple):
    is_input: bool
    width: int
    offset: int  # the lowest declared index


def lower(design: Design, origin: Path, monitor: Monitor = SILENT) -> Lowered:
    """Lowers the design, or finds it in the cache. Errors that have no RTL line name the file `origin`."""

    def build(yosys: Yosys, folder: Path, scratch: Path) -> None:
        from coco.netlist.yosys.document import load_document
        from coco.netlist.yosys.gates import Background, read_module

        gates = scratch / "gates.json"
        registers = folder / _REGISTERS
        yosys.run(
            ["to_words", True],
            # The word-level Verilog is written from a copy of the design.
            ["design", "-push-copy"],
            ["own_registers", str(registers)],
            ["simplemap", "t:$bwmux"],
            ["rename", "-hide", "w:*", "w:coco_state_*", "%d"],
            ["write_verilog", "-noattr", str(folder / _VERILOG)],
            ["design", "-pop"],
            ["to_gates", True],
            ["write_json", str(gates)],
        )
        monitor.tick(f"Reading the gates of {design.top}")
        background = Background(yosys.cell_types())
        netlist = read_module(load_document(gates), design.clock, None, origin, background)
        register_bits = json.loads(registers.read_bytes())
        registers.write_text(json.dumps(_register_flops(register_bits, netlist, origin)))
        save_netlist(netlist, folder / _NETLIST)

    folder = _cached("netlists", design, "", build, origin, monitor)
    return Lowered(folder, load_netlist(folder / _NETLIST))


def elaborate(
    design: Design, exposed: Mapping[str, str], origin: Path, monitor: Monitor
) -> tuple[Path, dict[str, Port]]:
    """Flattens the design into one module for another design to use. Returns its file and its ports.

    `exposed` maps signals of the design to the names of new output ports that lead them out.
    """

    def build(yosys: Yosys, folder: Path, _scratch: Path) -> None:
        module = folder / _MODULE
        yosys.run(
            ["expose", dict(exposed), str(folder / _PORTS)],
            ["setattr", "-mod", "-unset", "top"],
            ["rename", "-enumerate", "-pattern", "$inner%"],
            ["write_rtlil", str(module)],
        )
        # The generated names had paths in them. Their replacements must be private names again.
        rtlil = module.read_bytes().replace(b"\\$inner", b"$inner")
        module.write_bytes(_without_folders(rtlil))

    folder = _cached("modules", design, repr(exposed), build, origin, monitor)
    ports = json.loads((folder / _PORTS).read_bytes())
    return folder / _MODULE, {name: Port(*port) for name, port in ports.items()}


def _without_folders(rtlil: bytes) -> bytes:
    """Returns the RTLIL with plain file names in its `src` attributes, so that it may move."""
    return _SOURCE_ATTRIBUTE.sub(lambda attribute: _FOLDER.sub(b"", attribute[0]), rtlil)


def _cached(
    kind: str,
    design: Design,
    extra: str,
    build: Callable[[Yosys, Path, Path], None],
    origin: Path,
    monitor: Monitor,
) -> Path:
    """Returns the cache's entry for the design as its files are now.

    If there is none, `build` gets a folder to fill, and one for scratch. `extra` goes into the key.
    """
    lookups = current_lookups(design, origin, monitor)
    note_inputs(lookups)

    def build_unchanged(folder: Path) -> None:
        from coco.netlist.yosys.front_end import Yosys

        with TemporaryDirectory(dir=folder) as scratch:
            yosys = Yosys(design, origin, Path(scratch), monitor)
            build(yosys, folder, Path(scratch))
            found = yosys.lookups()
            forget_reads(Path(scratch))
        if contents(found) != contents(lookups):
            remember_lookups(design, found)
            raise CocoError("the RTL changed while it was being lowered; run the command again", origin)

    return cached_folder(kind, [recipe(design), extra, *contents(lookups)], build_unchanged, monitor)


def _register_flops(
    registers: Mapping[str, list[tuple[str, int]]], netlist: Netlist, origin: Path
) -> dict[str, list[int]]:
    """Returns the flop of each bit of each register. `registers` gives a bit as a signal and a position."""
    unclaimed = set(netlist.flops.tolist())
    flops: dict[str, list[int]] = {}
    for register, bits in registers.items():
        flops[register] = []
        for name, position in bits:
            signal = netlist.signals.get(name)
            if signal is not None and signal.nets[position] in unclaimed:
                unclaimed.remove(signal.nets[position])
                flops[register].append(signal.nets[position])
            else:
                flops[register].append(NO_FLOP)
    if unclaimed:
        raise CocoError(f"flop '{netlist.names[min(unclaimed)]}' has no name in the RTL", origin)
    return flops

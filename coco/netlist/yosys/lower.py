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

_NETLIST, _VERILOG, _REGISTERS = "netlist.npz", "design.v", "registers.json"
_MODULE, _PORTS = "module.il", "ports.json"


@dataclass(frozen=True)
class Lowered:
    """A design as gates, and as flat word-level Verilog with the same flops."""

    folder: Path
    netlist: Netlist

    @property
    def verilog(self) -> Path:
        return self.folder / _VERILOG

    def verilog_registers(self) -> dict[str, list[int]]:
        """For each `reg` of the Verilog, the flop of each bit from the lowest up, or NO_FLOP for a bit
        that is constant or unused. Every flop of the netlist appears once."""
        registers: dict[str, list[int]] = json.loads((self.folder / _REGISTERS).read_bytes())
        return registers


class Port(NamedTuple):
    is_input: bool
    width: int
    offset: int


def lower(design: Design, origin: Path, monitor: Monitor = SILENT) -> Lowered:
    """Lower the design, or find it in the cache. Errors that have no RTL line name the file `origin`."""

    def build(yosys: Yosys, folder: Path, scratch: Path) -> None:
        from coco.netlist.yosys.document import load_document
        from coco.netlist.yosys.gates import Background, read_module

        gates, registers = scratch / "gates.json", folder / _REGISTERS
        yosys.run(
            *(["to_words", True], ["design", "-push-copy"], ["own_registers", str(registers)]),
            *(["simplemap", "t:$bwmux"], ["rename", "-hide", "w:*", "w:coco_state_*", "%d"]),
            *(["write_verilog", "-noattr", str(folder / _VERILOG)], ["design", "-pop"]),
            *(["to_gates", True], ["write_json", str(gates)]),
        )
        monitor.tick(f"Reading the gates of {design.top}")
        netlist = read_module(
            load_document(gates), design.clock, None, origin, Background(yosys.cell_types())
        )
        registers.write_text(json.dumps(_register_flops(json.loads(registers.read_bytes()), netlist, origin)))
        save_netlist(netlist, folder / _NETLIST)

    folder = _cached("netlists", design, "", build, origin, monitor)
    return Lowered(folder, load_netlist(folder / _NETLIST))


def elaborate(
    design: Design, exposed: Mapping[str, str], origin: Path, monitor: Monitor
) -> tuple[Path, dict[str, Port]]:
    """A flat module for another design to use, and its ports. `exposed` gives some of its signals a port."""

    def build(yosys: Yosys, folder: Path, _scratch: Path) -> None:
        module = folder / _MODULE
        yosys.run(
            ["expose", dict(exposed), str(folder / _PORTS)],
            *(["setattr", "-mod", "-unset", "top"], ["rename", "-enumerate", "-pattern", "$inner%"]),
            ["write_rtlil", str(module)],
        )
        places = re.compile(rb'^ *attribute \\\w*src ".*', re.MULTILINE)
        text = module.read_bytes().replace(b"\\$inner", b"$inner")  # private again, and without paths
        module.write_bytes(places.sub(lambda it: re.sub(rb'[^"|]*/', b"", it[0]), text))

    folder = _cached("modules", design, repr(exposed), build, origin, monitor)
    ports = json.loads((folder / _PORTS).read_bytes())
    return folder / _MODULE, {name: Port(*port) for name, port in ports.items()}


def _cached(
    kind: str,
    design: Design,
    extra: str,
    build: Callable[[Yosys, Path, Path], None],
    origin: Path,
    monitor: Monitor,
) -> Path:
    """The entry for what the front end reads today. `build` gets a folder to fill, and one for scratch."""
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
    missing = set(netlist.flops.tolist())

    def claim(name: str, position: int) -> int:
        signal = netlist.signals.get(name)
        if signal is None or signal.nets[position] not in missing:
            return NO_FLOP
        missing.remove(signal.nets[position])
        return signal.nets[position]

    flops = {register: [claim(*bit) for bit in bits] for register, bits in registers.items()}
    if missing:
        raise CocoError(f"flop '{netlist.names[min(missing)]}' has no name in the RTL", origin)
    return flops

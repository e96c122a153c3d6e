"""Data memory as an SRAM macro: the RTL that `--ram macro` swaps in, and its port in the netlist.

The macro's array has no gates, and the kernel holds it. Each of its bits is a *cell*. Labels and traces name
a cell as they name a flop, by a net's number: the cells take the numbers after the netlist's own.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

from coco import _kernel
from coco.cpu.model import Core
from coco.netlist.model import Kind, Netlist
from coco.support.errors import CocoError
from coco.support.resources import CORES

REGIONS = 6
"""The macro answers this many stretches of addresses. Inputs set their bounds, so one build serves all."""

PORT_FILE = CORES / "common" / "ram_macro.sv"

_PROBE = "sram_array_q"


def with_macro(files: Sequence[Path]) -> list[Path]:
    """Returns the files with each NAME.macro.sv in place of the NAME.sv beside it, and the macro's port."""
    variants = [file.with_suffix(f".macro{file.suffix}") for file in files]
    chosen = [variant if variant.is_file() else file for file, variant in zip(files, variants, strict=True)]
    return chosen if chosen == list(files) else [*chosen, PORT_FILE]


@dataclass(frozen=True)
class MacroPort:
    """A port has the nets that show an access, in the cycle after its request."""

    probe: int  # a probe on this flop is the probe on the array
    address: tuple[int, ...]  # of the word
    written_bytes: tuple[int, ...]
    is_read: int
    write_data: tuple[int, ...]
    read_data: tuple[int, ...]
    replaced: tuple[int, ...]

    @property
    def flops(self) -> set[int]:
        """The nets that belong to the macro. The write data is the core's."""
        return {self.probe, self.is_read, *self.address, *self.written_bytes, *self.read_data, *self.replaced}


def find_port(core: Core, netlist: Netlist) -> MacroPort:
    """Returns the port of the core's one macro."""
    scopes = [name.removesuffix(_PROBE) for name in netlist.signals if name.endswith(f".{_PROBE}")]
    if len(scopes) != 1:
        raise CocoError(
            f"--ram macro needs one instance of ram_macro, but there are {len(scopes)}", core.path
        )

    def nets(name: str) -> tuple[int, ...]:
        return netlist.signals[scopes[0] + name].nets

    port = MacroPort(
        probe=nets(_PROBE)[0],
        address=nets("sram_addr_q"),
        written_bytes=nets("sram_write_bytes_q"),
        is_read=nets("sram_read_q")[0],
        write_data=nets("sram_wdata"),
        read_data=nets("sram_rdata_q"),
        replaced=nets("sram_replaced_q"),
    )
    has_gated_clock = not port.flops.isdisjoint(flop for flop, _ in netlist.gated)
    if has_gated_clock or netlist.kind[port.probe] != Kind.RISING:
        raise CocoError("ram_macro must take the core's clock as it is, without a gate", core.path)
    return port


@dataclass(frozen=True, kw_only=True)
class MacroNetlist(Netlist):
    """This netlist has an array behind its macro's port, which answers `regions` of byte addresses."""

    gates_only: Netlist  # the same netlist without the array
    port: MacroPort
    regions: tuple[range, ...]

    @staticmethod
    def of(netlist: Netlist, port: MacroPort, regions: Sequence[range]) -> MacroNetlist:
        parts = {field.name: getattr(netlist, field.name) for field in fields(Netlist)}
        return MacroNetlist(**parts, gates_only=netlist, port=port, regions=tuple(regions))

    @property
    def cells(self) -> range:
        """The numbers of the array's bits, in address order."""
        return range(len(self), len(self) + 8 * sum(map(len, self.regions)))

    @cached_property
    def compiled(self) -> _kernel.Netlist:
        port = self.port
        return self.gates_only.compiled.with_ram(
            {
                "probe": port.probe,
                "request": [*port.address, *port.written_bytes, port.is_read],
                "write_data": list(port.write_data),
                "read_data": list(port.read_data),
                "replaced": list(port.replaced),
            },
            [(region.start // 4, region.stop // 4) for region in self.regions],
        )

"""The files of a design, and how to elaborate them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

VHDL_SUFFIXES = (".vhd", ".vhdl", ".vho")
RTL_SUFFIXES = (".v", ".sv", ".vh", ".svh", ".vg", *VHDL_SUFFIXES)


def is_vhdl(file: Path) -> bool:
    return file.suffix.lower() in VHDL_SUFFIXES


@dataclass(frozen=True)
class Design:
    top: str | None
    clock: str | None
    files: tuple[Path, ...]  # Verilog, SystemVerilog and VHDL
    include_dirs: tuple[Path, ...] = ()
    defines: tuple[str, ...] = ()  # NAME or NAME=VALUE
    parameters: Mapping[str, int | str] = field(default_factory=dict)
    netlists: tuple[Path, ...] = ()  # JSON, RTLIL or Verilog, whose modules `files` may use
    liberty: tuple[Path, ...] = ()
    lenient: bool = False  # whether the RTL may depart from its standard as commercial tools allow
    kept_apart: tuple[tuple[str, int], ...] = ()  # bits of wires, by name and position, that get a net each
    takes_other_clocks: bool = False  # whether their flops become inputs, instead of an error

    @property
    def vhdl_files(self) -> tuple[Path, ...]:
        return tuple(filter(is_vhdl, self.files))

    @property
    def named_files(self) -> tuple[Path, ...]:
        """The files that it lists. Only the front end knows what they include."""
        return *self.files, *self.netlists, *self.liberty

"""The files of a design, and how to elaborate them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

RTL_SUFFIXES = (".v", ".sv", ".vh", ".svh", ".vg")


@dataclass(frozen=True)
class Design:
    top: str | None
    clock: str | None
    files: tuple[Path, ...]  # Verilog and SystemVerilog
    include_dirs: tuple[Path, ...] = ()
    defines: tuple[str, ...] = ()  # NAME or NAME=VALUE
    parameters: Mapping[str, int | str] = field(default_factory=dict)
    netlists: tuple[Path, ...] = ()  # JSON, RTLIL or Verilog, whose modules `files` may use
    liberty: tuple[Path, ...] = ()
    lenient: bool = False  # whether the RTL may depart from its standard as commercial tools allow
    kept_apart: tuple[tuple[str, int], ...] = ()  # bits of wires, by name and position, that get a net each

    @property
    def named_files(self) -> tuple[Path, ...]:
        """The files that it lists. Only the front end knows what they include."""
        return *self.files, *self.netlists, *self.liberty

"""Builds the steps with which the Yosys process reads a design. `child.py` carries them out."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any

from coco.netlist.cell_models.copies import Copies
from coco.netlist.design import Design
from coco.netlist.liberty.cells import Library
from coco.netlist.yosys import sources
from coco.netlist.yosys.defines import as_source

Step = Sequence[Any]
"""A Yosys command as a list of words, or the name of a method of `child.Session` with its arguments."""

IGNORE_TIMING = "--ignore-timing"
PARAMETER_CHECK = "coco_parameters.sv"
"""The name of a generated file whose line n fails unless the top module has the nth given parameter."""
PARAMETER_SETTER = "coco_parameters.v"
"""The name of a generated file that instantiates the top module with the given parameters."""
ENUM_MEMBER = re.compile(r"(?:[A-Za-z_]\w*::)?[A-Za-z_]\w*", re.ASCII)

_SLANG_OPTIONS = (
    "--single-unit",
    "--ignore-assertions",
    "--empty-blackboxes",
    "--allow-use-before-declare",
    *("--timescale", "1ns/1ps"),
    *("--unroll-limit", "1000000"),
    *("--threads", "1"),  # so that the files are read in one order
)
_LENIENT_OPTIONS = ("--compat", "all")
_NETLIST_COMMANDS = {".json": ["read_json"], ".il": ["read_rtlil"]}


class Reader(Enum):
    """A way to read RTL."""

    VERILOG = auto()  # Yosys's own front end
    SLANG = auto()  # slang, which takes every file as SystemVerilog
    MIXED = auto()  # slang, with only the keywords of Verilog-2005 in .v files
    VERILOG_AS_SV = auto()  # Yosys's own front end, with the part of SystemVerilog that it knows

    @property
    def is_slang(self) -> bool:
        return self in (Reader.SLANG, Reader.MIXED)


def readers_for(design: Design) -> list[Reader]:
    """Returns the readers to try on a design, in order.

    Plain Verilog goes to Yosys's own front end first, which knows `full_case` and names things as other
    Yosys flows do. SystemVerilog goes to slang, and so does a file with a pragma that Yosys would miss.
    Only slang knows the members of enums.
    """
    files = design.files
    if not files:
        return [Reader.VERILOG]
    is_system_verilog = [file.suffix.lower() == ".sv" for file in files]
    if all(is_system_verilog):
        return [Reader.SLANG]
    if any(is_system_verilog) or _needs_slang(design):
        return [Reader.SLANG, Reader.MIXED]
    return [Reader.VERILOG, Reader.SLANG, Reader.MIXED]


def lenient_readers_for(design: Design) -> list[Reader]:
    """Returns the readers to try on a design that breaks its standard. Each forgives other things."""
    readers = [reader for reader in readers_for(design) if reader.is_slang]
    return readers if _needs_slang(design) else [*readers, Reader.VERILOG_AS_SV]


def _needs_slang(design: Design) -> bool:
    names_a_member = any(ENUM_MEMBER.fullmatch(str(value)) for value in design.parameters.values())
    return names_a_member or sources.has_pragma_that_only_slang_knows(design.files)


@dataclass
class Reading:
    """A design, with the choices for reading it. The files that its steps need go into `scratch`."""

    design: Design
    library: Library
    macros: Mapping[str, str]  # the value of each define that has one
    scratch: Path
    top: str | None  # the design's, or else the one that slang found in an earlier run
    wants_tree: bool  # whether slang must print its syntax tree
    copies: Copies
    ignores_timing: bool = False  # whether slang may ignore delays and waits
    is_lenient: bool = False  # whether slang may take what only commercial tools do
    keeps_hierarchy: bool = False  # whether slang must leave each instance a module of its own

    def steps(self, reader: Reader) -> list[Step]:
        """Returns the steps that read the design, choose its top and put in the library's cells."""
        steps: list[Step] = []
        if self.library.modules:
            steps.append(self._read_modules("library.json", self.library.modules))
            steps.append(["design", "-stash", "library"])
        steps += self._netlist_steps()
        steps += self._slang_steps(reader) if reader.is_slang else self._verilog_steps(reader)
        if self.library.modules:
            steps.append(["map_library"])
        return steps

    def _netlist_steps(self) -> list[Step]:
        steps: list[Step] = []
        for netlist in self.design.netlists:
            command = _NETLIST_COMMANDS.get(netlist.suffix.lower(), ["read_verilog", "-icells"])
            steps.append([*command, _quoted(netlist)])
        if self.design.netlists and self.design.files:
            steps.append(["refuse_second_bodies", sources.modules_with_bodies(self.design.files)])
        return steps

    def _verilog_steps(self, reader: Reader) -> list[Step]:
        design = self.design
        steps: list[Step] = []
        if design.files:
            options = ["-sv"] if reader is Reader.VERILOG_AS_SV else []
            if design.top:
                options.append("-defer")
            steps.append(self._read_verilog(design.files, options))
            steps.append(["verilog_defines", "-list"])  # for `refuse_redefined`
        steps.append(
            ["choose_top", design.top, dict(design.parameters), str(self.scratch / PARAMETER_SETTER)]
        )
        return steps

    def _read_verilog(self, files: Sequence[Path], options: Sequence[str]) -> Step:
        defines = [f"-D{define}" for define in self.design.defines]
        folders = [f"-I{folder.absolute()}" for folder in self.design.include_dirs]
        return ["read_verilog", "-icells", *options, *defines, *folders, *map(_quoted, files)]

    def _slang_steps(self, reader: Reader) -> list[Step]:
        steps: list[Step] = []
        if self.library.modules:  # slang must know the pins of each cell
            boxes = {
                name: {"attributes": {"blackbox": 1}, "ports": module["ports"]}
                for name, module in self.library.modules.items()
            }
            steps.append(self._read_modules("boxes.json", boxes))
        steps.append(["read_slang", *self._slang_options(reader), *self._slang_files(), *self._slang_top()])
        if self.copies.cell_files:
            options = ["-sv"] if reader is Reader.SLANG else []
            steps.append(self._read_verilog(self.copies.cell_files, ["-overwrite", *options]))
        steps.append(["choose_top", self.top])
        return steps

    def _slang_options(self, reader: Reader) -> list[str]:
        options = list(_SLANG_OPTIONS)
        if self.is_lenient:
            options += _LENIENT_OPTIONS
        if self.keeps_hierarchy:
            options.append("--best-effort-hierarchy")
        for cell in sorted(self.copies.cells):
            options += ["--blackboxed-module", cell]
        if self.ignores_timing:
            options.append(IGNORE_TIMING)
        if self.wants_tree or self.ignores_timing:
            options += ["--dump-ast", "--disable-instance-caching"]
        if reader is Reader.MIXED:
            options += ["--map-keyword-version", "1364-2005+/.../*.v"]
        for folder in self.design.include_dirs:
            options += ["-I", str(folder.absolute())]
        for define in self.design.defines:
            if define.partition("=")[0] not in self.macros:
                options += ["-D", define]
        return options

    def _slang_files(self) -> list[str]:
        files = [str(file.absolute()) for file in self.design.files]
        if self.macros:
            files.insert(0, self._write("coco_macros.sv", as_source(self.macros)))
        return files

    def _slang_top(self) -> list[str]:
        """Returns the arguments that name the top module and set its parameters, once the top is known."""
        if self.top is None:
            return []
        arguments = ["--top", self.top]
        for name, value in self.design.parameters.items():
            arguments += ["-G", f"{name}={value}"]
        if self.design.parameters:
            arguments.append("--relax-enum-conversions")  # so that a number may stand for a member
            arguments.append(self._write(PARAMETER_CHECK, self._parameter_check()))
        return arguments

    def _parameter_check(self) -> str:
        """Returns RTL that uses each given parameter, since `read_slang` ignores one that the top lacks."""
        names = self.design.parameters
        lines = [f"bind {self.top} coco_parameter #({name}) coco_parameter_{name} ();" for name in names]
        lines.append("module coco_parameter #(parameter Value = 0); wire unused; endmodule")
        return "\n".join(lines)

    def _read_modules(self, file_name: str, modules: Mapping[str, Any]) -> Step:
        return ["read_json", self._write(file_name, json.dumps({"modules": modules}))]

    def _write(self, file_name: str, text: str) -> str:
        """Writes a file into the scratch folder, and returns its path."""
        path = self.scratch / file_name
        path.write_text(text)
        return str(path)


def _quoted(path: Path) -> str:
    return f'"{path.absolute()}"'

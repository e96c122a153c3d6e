"""Replaces a design's VHDL by Verilog. Each language may instantiate the other."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from coco.netlist.design import Design
from coco.netlist.outline import Outline
from coco.netlist.vhdl.generics import arrays_among, generic_values
from coco.netlist.vhdl.ghdl import Ghdl
from coco.netlist.vhdl.sources import Entity, Sources
from coco.netlist.vhdl.verilog import Conversion
from coco.netlist.vhdl.wrappers import Wrapper
from coco.support.errors import CocoError, suggest
from coco.support.monitor import Monitor

MOST_ROUNDS = 32

Elaborator = Callable[[Design], Mapping[str, Sequence[int | str]]]
"""Flattens a design of Verilog, and returns the bits of each wire as Yosys's JSON has them."""


class Translation:
    """The VHDL of one design on its way to Verilog. All files that this takes go into `scratch`."""

    def __init__(self, design: Design, scratch: Path, monitor: Monitor) -> None:
        self._design = design
        self._origin = design.vhdl_files[0]
        self._target = scratch / "coco_vhdl.v"
        self._sources = Sources(design.vhdl_files)
        self._ghdl = Ghdl(self._sources, scratch, monitor)
        self._verilog_files = tuple(file for file in design.files if file not in design.vhdl_files)
        self._outline = Outline(design.include_dirs)
        for file in self._verilog_files:
            self._outline.add(file)
        self._modules = {name.lower(): name for name in self._outline.defined}
        if both := self._modules.keys() & self._sources.entities.keys():
            entity = self._sources.entities[min(both)]
            raise CocoError(
                f"'{entity.name}' is both an entity and a module; give only one of them", entity.file
            )
        self._conversions: list[Conversion] = []

    @property
    def assumptions(self) -> list[str]:
        assumptions = [f"It holds for the VHDL as {self._ghdl.version} synthesises it."]
        for entity, architectures in self._sources.architectures.items():
            if len(architectures) > 1:
                assumptions.append(
                    f"Unless the VHDL names another, the architecture of {entity} is {architectures[-1]}."
                )
        return assumptions

    def as_verilog(self, elaborate: Elaborator) -> Design:
        """Returns the design with one generated file in place of its VHDL."""
        top = self._design.top or self._only_top()
        design = replace(self._design, files=(*self._verilog_files, self._target), top=top)
        if entity := self._sources.entities.get(top.lower()):
            self._convert(entity, design.parameters, entity.name)
            design = replace(design, top=entity.name, parameters={})
        elif top.lower() in self._sources.configurations:
            if design.parameters:
                raise CocoError(f"--param cannot set the generics of the configuration '{top}'", self._origin)
            self._conversions.append(Conversion(self._ghdl, top, {}, top, self._modules))
        elif not self._verilog_files and not design.netlists:
            names = [entity.name for entity in self._sources.entities.values()]
            raise CocoError(f"there is no entity '{top}'{suggest(top, names)}", self._origin)

        wrappers = []
        for name in dict.fromkeys(self._outline.used):
            entity = self._sources.entities.get(name.lower())
            if entity is None or name.lower() == top.lower():
                continue
            if entity.generics:
                wrappers.append(Wrapper(name, entity))
            else:
                self._convert(entity, {}, name)
        if wrappers:
            self._convert_variants(wrappers, design, elaborate)
        self._write(wrappers, is_final=True)
        return design

    def _only_top(self) -> str:
        """Returns the one entity or module that no other instantiates."""
        used = self._sources.instantiated | {name.lower() for name in self._outline.used}
        names = {key: entity.name for key, entity in self._sources.entities.items()} | self._modules
        tops = sorted(name for key, name in names.items() if key not in used)
        if len(tops) != 1:
            listed = ", ".join(tops[:10]) or "none stands out"
            raise CocoError(f"choose the top entity with --top: {listed}", self._origin)
        return tops[0]

    def _convert(self, entity: Entity, parameters: Mapping[str, int | str], name: str) -> Conversion:
        generics = generic_values(self._sources, entity, parameters)
        if arrays := arrays_among(self._sources, entity, generics):
            self._ghdl.check_lengths(entity, arrays, generics)
        self._conversions.append(Conversion(self._ghdl, entity.name, generics, name, self._modules))
        return self._conversions[-1]

    def _convert_variants(self, wrappers: Sequence[Wrapper], design: Design, elaborate: Elaborator) -> None:
        """Converts the entities for each setting that the Verilog gives them. Each may lead to more."""
        for _ in range(MOST_ROUNDS):
            known = len(self._conversions)
            self._write(wrappers, is_final=False)
            wires = elaborate(design)
            for wrapper in wrappers:
                for setting in wrapper.settings_in(wires):
                    if setting not in wrapper.variants:
                        name = f"{wrapper.name}${len(wrapper.variants)}"
                        wrapper.variants[setting] = self._convert(
                            wrapper.entity, wrapper.parameters(setting), name
                        )
            if len(self._conversions) == known:
                return
        raise CocoError(f"the hierarchy changes its language more than {MOST_ROUNDS} times", self._origin)

    def _write(self, wrappers: Sequence[Wrapper], is_final: bool) -> None:
        modules = [wrapper.verilog(is_final) for wrapper in wrappers]
        modules += [conversion.verilog for conversion in self._conversions]
        self._target.write_text("".join(modules), "utf-8", "surrogateescape")

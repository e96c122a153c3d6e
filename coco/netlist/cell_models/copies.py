"""Gives a design rewritten copies of its files with cell models, and the primitives that it lacks."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from coco.netlist.cell_models import rewriting
from coco.netlist.cell_models.files import SourceFiles, read_source
from coco.netlist.cell_models.primitive import primitive_as_module
from coco.netlist.cell_models.text import NAME, Edit, Source, names_in
from coco.netlist.cell_models.xilinx import xilinx_modules
from coco.netlist.design import Design
from coco.netlist.liberty.syntax import UnusableCell
from coco.netlist.supplies import SUPPLY_NAME
from coco.support.reads import note_file

_SIGNS_OF_MODELS = ("`celldefine", "endprimitive", "endspecify")
_CAPITAL_TYPE = re.compile(rf"\b[A-Z][A-Z0-9_]++(?=\s*+#|\s++{NAME}\s*+[(\[])")  # as in an instance
_BARE_INSTANCE = re.compile(rf"\(\s*(?:\)\s*;|\.{SUPPLY_NAME}\s*\()")
_SUPPLY_PIN = re.compile(rf'\.({SUPPLY_NAME})\s*\(|"({SUPPLY_NAME})"\s*:')
_TYPE_IN_JSON = re.compile(r'"type"\s*:\s*"([^"]*)"')
_TYPE_IN_RTLIL = re.compile(r"\n *cell \\(\S+)")
_DEFINITION = re.compile(r"\b(?:module|primitive|interface|program|checker)\s+(?:automatic\s+)?\\?([\w$]+)")


@dataclass
class Copies:
    """A design that Yosys can read.

    slang would dissolve its `cells` into the logic around them. So it takes them as black boxes, and Yosys's
    own front end reads them from the `cell_files`.
    """

    design: Design
    originals: dict[Path, Path] = field(default_factory=dict)  # of each copy
    unusable: dict[str, str] = field(default_factory=dict)  # primitives, each with the reason
    supply_pins: list[str] = field(default_factory=list)  # those to which the design connects anything
    assumptions: list[str] = field(default_factory=list)  # for the report
    cells: set[str] = field(default_factory=set)
    cell_files: list[Path] = field(default_factory=list)


def with_cell_models(
    design: Design,
    library_cells: Collection[str],
    modules_in_json: Callable[[Path], list[str]],
    scratch: Path,
) -> Copies:
    """Returns the design as Yosys must get it. The new files go into `scratch`.

    `modules_in_json` gives the modules that have a body in a JSON netlist.
    """
    files = SourceFiles(design)
    sources = list(files.sources.values())
    netlist_texts = [read_source(netlist) for netlist in design.netlists]
    netlist_types = set[str]().union(*map(_cell_types, design.netlists, netlist_texts))
    copies = Copies(design)
    if library_cells:
        texts = [*netlist_texts, *(source.text for source in sources)]
        found = {verilog or json for text in texts for verilog, json in _SUPPLY_PIN.findall(text)}
        copies.supply_pins = sorted(found)

    xilinx = xilinx_modules().keys() - set(library_cells)
    if xilinx.isdisjoint(netlist_types) and not any(_may_need_work(source, xilinx) for source in sources):
        return copies
    used = _used_names(sources, netlist_types, design.top)
    defined = {name for source in sources for name in _DEFINITION.findall(source.code)}
    defined.update(library_cells)
    for netlist, text in zip(design.netlists, netlist_texts, strict=True):
        is_json = netlist.suffix.lower() == ".json"
        defined.update(modules_in_json(netlist) if is_json else _DEFINITION.findall(text))
    _rewrite(files, used, defined, copies, scratch)
    instantiated = netlist_types.union(*(_CAPITAL_TYPE.findall(source.code) for source in sources))
    if lacking := (instantiated & used & xilinx) - defined:
        _add_xilinx_modules(copies, lacking, not lacking.isdisjoint(netlist_types), scratch)
    return copies


def _add_xilinx_modules(copies: Copies, names: set[str], is_for_netlist: bool, scratch: Path) -> None:
    """Adds a file with these primitives. As a netlist, it replaces the black boxes of the netlists before."""
    design = copies.design
    models = scratch / "xilinx_primitives.v"
    models.write_text("".join(xilinx_modules()[name] for name in sorted(names)))
    listed = ", ".join(sorted(names))
    copies.assumptions.append(f"It holds if these modules, which the design lacks, are Xilinx's: {listed}.")
    if is_for_netlist:
        copies.design = replace(design, netlists=(*design.netlists, models))
    else:
        copies.design = replace(design, files=(*design.files, models))
        copies.cells |= names
        copies.cell_files.append(models)


def _cell_types(netlist: Path, text: str) -> set[str]:
    """Returns names among which are the types of a netlist's cells."""
    pattern = {".json": _TYPE_IN_JSON, ".il": _TYPE_IN_RTLIL}.get(netlist.suffix.lower())
    return set(pattern.findall(text)) if pattern else names_in(text)


def _may_need_work(source: Source, xilinx: set[str]) -> bool:
    """Tells quickly whether a file may hold a model, or an instance of a primitive or a fill cell."""
    if any(sign in source.text for sign in _SIGNS_OF_MODELS):
        return True
    return bool(_BARE_INSTANCE.search(source.text)) or not xilinx.isdisjoint(
        _CAPITAL_TYPE.findall(source.text)
    )


def _used_names(sources: Sequence[Source], netlist_types: set[str], top: str | None) -> set[str]:
    """Returns each name that stands outside the cells, or in a cell that is named so in turn."""
    used = netlist_types.union(*(names_in(source.code_outside_cells()) for source in sources))
    bodies: dict[str, list[str]] = {}
    for source in sources:
        for cell in source.cells:
            bodies.setdefault(cell.name, []).append(source.code_of(cell))
    if top:
        used.add(top)
    elif not netlist_types and "module" not in used:  # so the top is one of the cells
        used |= bodies.keys()
    while reached := used & bodies.keys():
        for name in reached:
            used |= names_in(" ".join(bodies.pop(name)))
    return used


def _rewrite(files: SourceFiles, used: set[str], defined: set[str], copies: Copies, scratch: Path) -> None:
    """Writes the copies of the design's files, and enters them into `copies`."""
    design = copies.design
    cells = [cell for source in files.sources.values() for cell in source.cells if cell.name in used]
    primitives = {cell.name for cell in cells if cell.is_primitive}
    edits = {
        path: [
            *_definition_edits(source, used, copies.unusable),
            *rewriting.timing_edits(source),
            *rewriting.instance_edits(source, primitives),
            *rewriting.filler_edits(source, defined),
        ]
        for path, source in files.sources.items()
    }
    places = files.write_edited(edits, scratch / "edited")
    copies.design = replace(design, files=tuple(places.get(file.resolve(), file) for file in design.files))
    copies.cells = {cell.name for cell in cells} - {design.top, *copies.unusable}
    extracts = files.write_extracts(copies.cells, edits, places, scratch / "cells") if copies.cells else {}
    copies.cell_files = [extracts[file.resolve()] for file in design.files if extracts]
    copies.originals = {copy: files.sources[path].path for path, copy in (*places.items(), *extracts.items())}
    for original in set(copies.originals.values()):
        if not original.is_relative_to(scratch):
            note_file(original)


def _definition_edits(source: Source, used: set[str], unusable: dict[str, str]) -> Iterator[Edit]:
    """Removes the cells that are not used, since Yosys need not be able to read those."""
    for cell in source.cells:
        if cell.name not in used:
            yield Edit(cell.start, cell.end)
        elif not cell.is_primitive:
            yield from rewriting.cell_edits(source, cell)
        else:
            try:
                module = primitive_as_module(cell.name, source.code_of(cell))
                yield Edit(cell.start, cell.end, f"{rewriting.PRIMITIVE_MARK} {module}")
            except UnusableCell as reason:
                line = source.text.count("\n", 0, cell.start) + 1
                unusable[cell.name] = f"{reason} ({source.path.name}:{line})"
                yield Edit(cell.start, cell.end)

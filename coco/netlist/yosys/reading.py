"""Reads a user's circuit in any of the forms that coco takes."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from coco.netlist import file_list
from coco.netlist.cell_models.copies import with_cell_models
from coco.netlist.cell_models.xilinx import xilinx_modules
from coco.netlist.design import Design
from coco.netlist.hierarchy import Instance
from coco.netlist.model import Netlist
from coco.netlist.module_folders import files_of_missing_modules
from coco.netlist.yosys import silver_list
from coco.netlist.yosys.document import MAX_BYTES, Document, load_document, modules_in_json
from coco.netlist.yosys.front_end import Yosys
from coco.netlist.yosys.gates import Background, read_module
from coco.netlist.yosys.inputs import note_inputs
from coco.netlist.yosys.instances import instances_in
from coco.netlist.yosys.steps import ENUM_MEMBER
from coco.support.errors import CocoError
from coco.support.files import read_bytes
from coco.support.monitor import SILENT, Monitor
from coco.support.reads import forget_reads, note_file

Paths = Sequence[str | Path] | str | Path

_NAME = re.compile(r"[A-Za-z_][\w$]*", re.ASCII)
_VALUE = re.compile(r"""-?\d{1,100}|\d*'s?[bodh][0-9a-f_]+|"[^"\\\n]*" """, re.IGNORECASE | re.VERBOSE)
_BOOLEANS = {"true": "1", "false": "0"}
_WORD_LEVEL_CELL = re.compile(r"\$[a-z]")


def as_paths(given: Paths) -> list[Path]:
    if isinstance(given, str | Path):
        return [Path(given)]
    return [Path(path) for path in given]


def gather_design(
    files: Paths,
    clock: str | None,
    top: str | None = None,
    include_dirs: Paths = (),
    defines: Sequence[str] = (),
    params: Mapping[str, str | int] = {},
    liberty: Paths = (),
    lenient: bool = False,
) -> Design:
    """Sorts what a user names into a design: RTL, file lists and JSON netlists."""
    listed = file_list.Listed(include_dirs=as_paths(include_dirs), defines=list(defines))
    for file in as_paths(files):
        if file.suffix.lower() in file_list.SUFFIXES:
            listed.add_list(file)
        else:
            listed.files.append(file)
    if listed.module_folders:
        listed.files += _files_from_module_folders(listed, top)
    if not listed.files:
        raise CocoError("the design has no file")
    unique = _without_repeats(listed.files)
    instruction_lists = [file for file in unique if silver_list.is_instruction_list(file)]
    if instruction_lists and len(unique) > 1:
        raise CocoError(
            "a netlist of SILVER is a whole design, and takes no other file", instruction_lists[0]
        )
    netlists = instruction_lists or [file for file in unique if _is_json(file)]
    rtl = tuple(file for file in unique if file not in netlists)
    if not rtl and (params or listed.defines):
        raise CocoError("parameters and defines have no effect on a JSON netlist", netlists[0])
    for define in listed.defines:
        if not _NAME.fullmatch(define.partition("=")[0]):
            raise CocoError(f"the define '{define}' is not of the form NAME or NAME=VALUE")
    return Design(
        top=top,
        clock=clock,
        files=rtl,
        include_dirs=tuple(dict.fromkeys([*listed.include_dirs, *(file.parent for file in rtl)])),
        defines=tuple(listed.defines),
        parameters={name: _parameter(name, value) for name, value in params.items()},
        netlists=tuple(netlists),
        liberty=tuple(as_paths(liberty)),
        lenient=lenient,
    )


def _files_from_module_folders(listed: file_list.Listed, top: str | None) -> list[Path]:
    """Returns the files that `-y` adds. A macro's value may name a module too."""
    macro_values = [define.partition("=")[2] for define in listed.defines]
    return files_of_missing_modules(
        listed.files,
        [top or "", *macro_values],
        listed.module_folders,
        listed.module_suffixes,
        listed.include_dirs,
    )


def _without_repeats(files: Sequence[Path]) -> list[Path]:
    """Returns each file once: in the place of its last mention, and spelled as in its first."""
    by_real_path = {os.path.realpath(file): file for file in reversed(files)}
    return list(reversed(by_real_path.values()))


def _is_json(file: Path) -> bool:
    try:
        with file.open("rb") as content:
            return ".json" in file.name.lower() or content.read(64).lstrip().startswith(b"{")
    except OSError as error:
        raise CocoError(f"cannot read the design: {error.strerror}", file) from error


def _parameter(name: str, value: str | int) -> str:
    """Returns a parameter's value as a Verilog literal, or as the name of an enum's member."""
    text = str(value).strip()
    if text.lower() in _BOOLEANS:
        text = _BOOLEANS[text.lower()]
    text = re.sub("^0[xX]", "'h", text)
    if not _NAME.fullmatch(name) or not (_VALUE.fullmatch(text) or ENUM_MEMBER.fullmatch(text)):
        raise CocoError(
            f"the parameter {name}={value} must be a name with a number, such as 3 or 8'hff, "
            'with a member of an enum, or with a "string"'
        )
    return text


def origin_of(design: Design) -> Path:
    """Returns the file that an error names if it has no RTL line: the design's first."""
    return (*design.files, *design.netlists)[0]


def read_design(design: Design, monitor: Monitor = SILENT) -> Netlist:
    """Returns the design's gates. A flat gate-level JSON netlist is read directly, and the rest by Yosys."""
    monitor.tick("Reading the design")
    origin = origin_of(design)
    if silver_list.is_instruction_list(origin):
        return read_module(
            silver_list.read_instruction_list(origin), design.clock, design.top, origin, Background()
        )
    if not design.files and len(design.netlists) == 1:
        document = load_document(origin)
        try:
            top = document.top_name(design.top)
        except CocoError as error:
            raise CocoError(str(error), origin) from error
        if not _needs_yosys(document, top, has_library=bool(design.liberty)):
            background = Background(takes_other_clocks=design.takes_other_clocks)
            return read_module(document, design.clock, top, origin, background)
        del document  # which may be large
        design = replace(design, top=top)
    return _read_through_yosys(design, monitor)


def _needs_yosys(document: Document, top: str, has_library: bool) -> bool:
    """Tells whether the top module has a cell that Yosys must flatten, map or lower."""
    with_bodies = {name for name, module in document.modules.items() if not module.is_box}
    return any(
        has_library
        or cell_type in with_bodies
        or cell_type in xilinx_modules()
        or _WORD_LEVEL_CELL.match(cell_type)
        for cell_type in document.modules[top].foreign_types()
    )


def _read_through_yosys(design: Design, monitor: Monitor) -> Netlist:
    for file in design.files:  # beforehand, so that an edit meanwhile shows
        note_file(file)
    with _opened(design, monitor) as (yosys, scratch):
        gates = scratch / "gates.json"
        x_marker = scratch / "has_x"
        lowering = ["lower_unless_gates", design.kept_apart]
        yosys.run(["note_x", str(x_marker)], lowering, ["write_json", str(gates)])
        note_inputs(yosys.lookups())
        monitor.tick("Reading the gates")
        background = Background(
            yosys.cell_types(), yosys.arrays, x_marker.exists(), design.takes_other_clocks
        )
        netlist = read_module(load_document(gates), design.clock, None, origin_of(design), background)
        return replace(netlist, assumptions=tuple(yosys.assumptions))


def read_instances(design: Design, monitor: Monitor) -> list[Instance]:
    """Returns the design's instances, each before those within it."""
    if silver_list.is_instruction_list(origin_of(design)):
        return []
    with _opened(design, monitor) as (yosys, scratch):
        yosys.write_hierarchy(scratch / "hierarchy.json")
        return instances_in(scratch / "hierarchy.json")


def has_cell_models(design: Design) -> bool:
    """Tells whether the design has cells that a simulator may not take, or has no model of."""
    with TemporaryDirectory(prefix="coco-") as scratch:
        return bool(with_cell_models(design, (), modules_in_json, Path(scratch)).cells)


def write_verilog(design: Design, target: Path, monitor: Monitor) -> None:
    """Writes the design's gates as Verilog, for a simulator that cannot read its files."""
    with _opened(design, monitor) as (yosys, _):
        yosys.run(["lower_unless_gates"], ["write_verilog", "-noattr", str(target)])


@contextmanager
def _opened(design: Design, monitor: Monitor) -> Iterator[tuple[Yosys, Path]]:
    """Yields Yosys for the design, and a scratch folder.

    Yosys gets a JSON netlist only after coco has checked its form, and as a copy in plain UTF-8.
    """
    with TemporaryDirectory(prefix="coco-") as name:
        scratch = Path(name)
        copies = tuple(scratch / f"netlist{index}.json" for index in range(len(design.netlists)))
        for netlist, copy in zip(design.netlists, copies, strict=True):
            load_document(netlist)
            copy.write_bytes(read_bytes(netlist, "netlist", MAX_BYTES))
        readable = replace(design, netlists=copies)
        if design.vhdl_files:
            from coco.netlist.yosys.mixed import MixedYosys

            yosys: Yosys = MixedYosys(readable, origin_of(design), scratch, monitor)
        else:
            yosys = Yosys(readable, origin_of(design), scratch, monitor, with_arrays=True)
        yield yosys, scratch
        forget_reads(scratch)

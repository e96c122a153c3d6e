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
from coco.netlist.design import Design
from coco.netlist.model import Netlist
from coco.netlist.yosys.document import MAX_BYTES, load_document
from coco.netlist.yosys.front_end import Yosys
from coco.netlist.yosys.gates import Background, read_module
from coco.netlist.yosys.inputs import note_inputs
from coco.support.errors import CocoError
from coco.support.files import read_bytes
from coco.support.monitor import SILENT, Monitor
from coco.support.reads import forget_reads, note_file

Paths = Sequence[str | Path] | str | Path

_NAME = re.compile(r"[A-Za-z_][\w$]*", re.ASCII)
_VALUE = re.compile(r"""-?\d{1,100}|\d*'s?[bodh][0-9a-f_]+|"[^"\\\n]*" """, re.IGNORECASE | re.VERBOSE)


def as_paths(given: Paths) -> list[Path]:
    return [Path(it) for it in ([given] if isinstance(given, str | Path) else given)]


def gather_design(
    files: Paths,
    clock: str | None,
    top: str | None = None,
    include_dirs: Paths = (),
    defines: Sequence[str] = (),
    params: Mapping[str, str | int] = {},
    liberty: Paths = (),
) -> Design:
    """Sort out what a user names: RTL, file lists and JSON."""
    listed = file_list.Listed(include_dirs=as_paths(include_dirs), defines=list(defines))
    for file in as_paths(files):
        if file.suffix.lower() in file_list.SUFFIXES:
            listed.add_list(file)
        else:
            listed.files.append(file)
    if not listed.files:
        raise CocoError("the design has no file")
    for file in listed.files:
        if file.suffix.lower() in (".vhd", ".vhdl"):
            raise CocoError("coco does not read VHDL; convert it to Verilog or to Yosys JSON", file)
    unique = list({os.path.realpath(file): file for file in reversed(listed.files)}.values())[::-1]
    netlists = [file for file in unique if _is_json(file)]
    rtl = tuple(file for file in unique if file not in netlists)
    if not rtl and (params or listed.defines):
        raise CocoError("parameters and defines have no effect on a JSON netlist", netlists[0])
    for define in listed.defines:
        if not _NAME.fullmatch(define.partition("=")[0]):
            raise CocoError(f"the define '{define}' is not of the form NAME or NAME=VALUE")
    parameters = {name: _parameter(name, value) for name, value in params.items()}
    folders = tuple(dict.fromkeys([*listed.include_dirs, *(file.parent for file in rtl)]))
    return Design(
        top, clock, rtl, folders, tuple(listed.defines), parameters, tuple(netlists), tuple(as_paths(liberty))
    )


def _is_json(file: Path) -> bool:
    try:
        with file.open("rb") as content:
            return ".json" in file.name.lower() or content.read(64).lstrip().startswith(b"{")
    except OSError as error:
        raise CocoError(f"cannot read the design: {error.strerror}", file) from error


def _parameter(name: str, value: str | int) -> str:
    text = str(value).strip()
    text = {"true": "1", "false": "0"}.get(text.lower(), re.sub("^0[xX]", "'h", text))
    if not _NAME.fullmatch(name) or not _VALUE.fullmatch(text):
        raise CocoError(
            f'the parameter {name}={value} must be a name with a number, such as 3 or 8\'hff, or a "string"'
        )
    return text


def origin_of(design: Design) -> Path:
    return (*design.files, *design.netlists)[0]


def read_design(design: Design, monitor: Monitor = SILENT) -> Netlist:
    """A flat gate-level JSON netlist is read directly, and anything else through Yosys."""
    monitor.tick("Reading the design")
    origin = origin_of(design)
    if not design.files and len(design.netlists) == 1:
        document = load_document(origin)
        try:
            design = replace(design, top=(top := document.top_name(design.top)))
        except CocoError as error:
            raise CocoError(str(error), origin) from error
        inner = {name for name, module in document.modules.items() if not module.is_box}
        foreign = document.modules[top].foreign_types()
        if not any(design.liberty or kind in inner or re.match(r"\$[a-z]", kind) for kind in foreign):
            return read_module(document, design.clock, top, origin, Background())
        del document
    for file in design.files:  # beforehand, so that an edit meanwhile shows
        note_file(file)
    with _opened(design, monitor) as (yosys, scratch):
        gates, mark = scratch / "gates.json", scratch / "has_x"
        yosys.run(["note_x", str(mark)], ["lower_unless_gates"], ["write_json", str(gates)])
        note_inputs(yosys.lookups())
        monitor.tick("Reading the gates")
        background = Background(yosys.cell_types(), yosys.arrays, mark.exists())
        return read_module(load_document(gates), design.clock, None, origin, background)


def write_verilog(design: Design, target: Path, monitor: Monitor) -> None:
    """The design's gates, for a simulator that cannot read its files."""
    with _opened(design, monitor) as (yosys, _):
        yosys.run(["lower_unless_gates"], ["write_verilog", "-noattr", str(target)])


@contextmanager
def _opened(design: Design, monitor: Monitor) -> Iterator[tuple[Yosys, Path]]:
    """Yosys gets JSON only after coco has checked its form, and as plain UTF-8."""
    with TemporaryDirectory(prefix="coco-") as name:
        scratch = Path(name)
        copies = tuple(scratch / f"netlist{index}.json" for index in range(len(design.netlists)))
        for netlist, copy in zip(design.netlists, copies, strict=True):
            load_document(netlist)
            copy.write_bytes(read_bytes(netlist, "netlist", MAX_BYTES))
        yosys = Yosys(replace(design, netlists=copies), origin_of(design), scratch, monitor, with_arrays=True)
        yield yosys, scratch
        forget_reads(scratch)

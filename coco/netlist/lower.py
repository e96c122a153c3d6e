"""Lowers SystemVerilog to one-bit gates with Yosys, keeping its structure, names and lines."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from coco.cache import cached_folder
from coco.errors import CocoError
from coco.monitor import SILENT, Monitor
from coco.netlist import yosys_child
from coco.netlist.model import Netlist
from coco.netlist.store import load_netlist, save_netlist

NO_FLOP = -1

_NETLIST = "netlist.npz"
_PARAMETER_CHECK = "coco_parameters.sv"
_POLL_SECONDS = 0.1
_INCLUDE = re.compile(rb'`include\s*(?:"([^"\n]+)"|(`\w+))')
_LOCATED_ERROR = re.compile(r"(.+?):(\d+)(?:[:.][\d.-]+)?: (?:fatal )?error: (.*)", re.IGNORECASE)
_ERROR = re.compile(r"error: (.*)", re.IGNORECASE)


@dataclass(frozen=True)
class Design:
    """What to elaborate."""

    top: str
    clock: str
    files: tuple[Path, ...]
    include_dirs: tuple[Path, ...] = ()
    defines: tuple[str, ...] = ()  # NAME or NAME=VALUE
    parameters: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Lowered:
    """A design as gates, and as flat word-level Verilog with the same flops."""

    folder: Path
    netlist: Netlist

    @property
    def verilog(self) -> Path:
        return self.folder / yosys_child.VERILOG

    def verilog_registers(self) -> dict[str, list[int]]:
        """For each `reg` of the Verilog, the flop of each bit from the lowest up, or NO_FLOP for a bit
        that is constant or unused. Every flop of the netlist appears once."""
        registers: dict[str, list[int]] = json.loads((self.folder / yosys_child.REGISTERS).read_bytes())
        return registers


def lower(design: Design, origin: Path, monitor: Monitor = SILENT) -> Lowered:
    """Lower the design, or find it in the cache. Errors that have no RTL line name the file `origin`."""
    rtl = list(rtl_texts(design))

    def build(folder: Path) -> None:
        _build(design, origin, folder, monitor)
        if rtl != list(rtl_texts(design)):
            raise CocoError("the RTL changed while it was being lowered; run the command again", origin)

    texts = [part for path, text in rtl for part in (path.name.encode(errors="replace"), text)]
    folder = cached_folder("netlists", [*_recipe(design), *texts], build, monitor)
    return Lowered(folder, load_netlist(folder / _NETLIST))


def _recipe(design: Design) -> Iterator[str | bytes]:
    """All that a netlist depends on, apart from its RTL."""
    yield repr((design.top, design.clock, design.defines, sorted(design.parameters.items())))
    yield _yosys_version()
    here = Path(__file__).parent
    code = [here / "lower.py", here / "model.py", here / "store.py", *sorted(here.glob("yosys_*.py"))]
    yield from (path.read_bytes() for path in code)


def _yosys_version() -> str:
    """From the name of pyosys's metadata folder where possible: asking importlib takes 30 ms."""
    spec = find_spec("pyosys")
    if spec is None or spec.origin is None:
        raise CocoError("the Python package 'pyosys' is not installed")
    found = list(Path(spec.origin).parent.parent.glob("pyosys-*.dist-info"))
    if len(found) == 1:
        return found[0].stem.removeprefix("pyosys-")
    from importlib.metadata import version

    return version("pyosys")


def rtl_texts(design: Design) -> Iterator[tuple[Path, bytes]]:
    """The source files, and every file that one of their `include lines could mean."""
    paths = list(design.files)
    for path in paths:
        try:
            text = path.read_bytes()
        except OSError as error:
            raise CocoError(f"cannot read the RTL: {error.strerror}", path) from error
        yield path, text
        for match in _INCLUDE.finditer(text):
            if match[2]:
                line = text.count(b"\n", 0, match.start()) + 1
                raise CocoError("an `include must name its file in quotes, not through a macro", path, line)
            for folder in (path.parent, *design.include_dirs):
                included = folder / os.fsdecode(match[1])
                if included.is_file() and included.resolve() not in paths:
                    paths.append(included.resolve())


def _build(design: Design, origin: Path, folder: Path, monitor: Monitor) -> None:
    from coco.netlist.yosys_json import read_yosys_json

    with TemporaryDirectory(dir=folder) as name:
        scratch = Path(name)
        (scratch / yosys_child.READ_ARGUMENTS).write_text("\n".join(_read_arguments(design)), "utf-8")
        (scratch / _PARAMETER_CHECK).write_text("\n".join(_parameter_check(design)))
        _run_yosys(scratch, design, origin, monitor)
        monitor.tick(f"Reading the gates of {design.top}")
        try:
            netlist = read_yosys_json(scratch / yosys_child.GATES, design.clock, design.top)
        except CocoError as error:
            raise CocoError(str(error).removeprefix(f"{scratch / yosys_child.GATES}: "), origin) from error
        registers = _register_flops(
            json.loads((scratch / yosys_child.REGISTERS).read_bytes()), netlist, origin
        )
        (scratch / yosys_child.VERILOG).rename(folder / yosys_child.VERILOG)
    (folder / yosys_child.REGISTERS).write_text(json.dumps(registers))
    save_netlist(netlist, folder / _NETLIST)


def _read_arguments(design: Design) -> Iterator[str]:
    def quoted(word: object) -> str:
        return '"' + str(word).replace("\\", "\\\\").replace('"', '\\"') + '"'

    yield f"--top {quoted(design.top)} --ignore-assertions --unroll-limit 1000000"
    yield from (f"-I {quoted(folder)}" for folder in design.include_dirs)
    yield from (f"-D {quoted(define)}" for define in design.defines)
    yield from (f"-G {name}={value}" for name, value in design.parameters.items())
    yield from map(quoted, [*design.files, _PARAMETER_CHECK])


def _parameter_check(design: Design) -> Iterator[str]:
    """Source whose line n fails unless the top has parameter n: `read_slang` ignores one that it lacks."""
    for name in design.parameters:
        yield f"bind {design.top} coco_parameter #({name}) coco_parameter_{name} ();"
    yield "module coco_parameter #(parameter Value = 0); wire unused; endmodule"


def _run_yosys(scratch: Path, design: Design, origin: Path, monitor: Monitor) -> None:
    log = scratch / "yosys.log"
    with log.open("wb") as output:
        command = [sys.executable, "-P", yosys_child.__file__]
        child = subprocess.Popen(command, cwd=scratch, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        try:
            while child.returncode is None:
                monitor.tick(f"Lowering {design.top} to gates")
                try:
                    child.wait(_POLL_SECONDS)
                except subprocess.TimeoutExpired:
                    continue
        finally:
            child.kill()
            child.wait()
    if child.returncode != 0:
        raise _failure(log, child.returncode, design, origin)


def _failure(log: Path, status: int, design: Design, origin: Path) -> CocoError:
    for report in log.read_text("utf-8", errors="replace").splitlines():
        if located := _LOCATED_ERROR.match(report):
            file, line, cause = located[1], int(located[2]), located[3]
            if file != _PARAMETER_CHECK:
                return CocoError(cause, (log.parent / file).resolve(), line)
            name = list(design.parameters)[line - 1]
            return CocoError(f"module '{design.top}' has no parameter '{name}'", origin)
        if error := _ERROR.match(report):
            return CocoError(f"Yosys: {error[1]}", origin)
    return CocoError(f"Yosys ended with status {status}, perhaps for lack of memory", origin)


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

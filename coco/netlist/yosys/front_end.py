"""Runs Yosys on a design, in a child process whose look-ups of files are watched.

`steps.py` says what the process does to read the design, and `diagnosis.py` explains its errors.
"""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from coco.netlist.cell_models.copies import with_cell_models
from coco.netlist.design import Design
from coco.netlist.liberty.cells import read_library
from coco.netlist.yosys import child
from coco.netlist.yosys.aliases import Shape, array_shapes
from coco.netlist.yosys.defines import macro_values
from coco.netlist.yosys.diagnosis import DESIGN_IS_READ, Diagnosis, Unreadable
from coco.netlist.yosys.document import modules_in_json
from coco.netlist.yosys.steps import IGNORE_TIMING, Reader, Reading, Step, lenient_readers_for, readers_for
from coco.netlist.yosys.waits import refuse_inner_waits
from coco.support.errors import CocoError
from coco.support.monitor import Monitor
from coco.support.processes import run_logged
from coco.support.reads import file_digest, recording_reads
from coco.support.watching import LOG_VARIABLE, Lookup, logged_lookups, watched

_TOPS = re.compile(r"^Top level design units:\n((?: +\S+\n)+)", re.MULTILINE)
_TREE_START = '{\n  "name": "$root"'


class _HasTiming(Exception):
    """slang met a delay or an event control that it takes only if it may ignore both."""


class Yosys:
    """Runs Yosys on one design. An error that has no RTL line names the file `origin`.

    With `with_arrays`, a run fills `arrays` with the shapes of the design's unpacked arrays.
    """

    def __init__(
        self, design: Design, origin: Path, scratch: Path, monitor: Monitor, with_arrays: bool = False
    ) -> None:
        self._origin = origin
        self._scratch = scratch.absolute()
        self._monitor = monitor
        with recording_reads() as self._library_reads:
            library = read_library(design.liberty)
            copies = with_cell_models(design, library.cell_types, modules_in_json, self._scratch)
        library.add_supply_pins(copies.supply_pins)
        library.cell_types |= copies.unusable
        self._design = design = copies.design
        self._lookup_log = self._scratch / "lookups.log"
        self._lookup_log.write_bytes(b"")
        macros = macro_values(design.defines, origin)
        self._reading = Reading(design, library, macros, self._scratch, design.top, with_arrays, copies)
        self._diagnosis = Diagnosis(self._reading, origin)
        self.arrays: dict[str, Shape] = {}
        self.assumptions = list(copies.assumptions)  # for the report

    def run(self, *steps: Step) -> None:
        """Reads and flattens the design, and then takes these steps."""
        self.read(["flatten"], *steps)

    def write_hierarchy(self, target: Path) -> None:
        """Writes the design's modules as JSON, without flattening them."""
        self._reading.keeps_hierarchy = True
        delete_logic = ["delete", "p:*", "t:$*", "t:$paramod*", "%d"]
        self.read(delete_logic, ["write_json", str(target)])

    def read(self, *steps: Step) -> None:
        """Reads the design with the first reader that takes it, and then takes these steps."""
        errors = self._try_readers(readers_for(self._design), steps)
        if errors and self._design.lenient:
            self._reading.is_lenient = True
            forgiven = str(errors.get(Reader.SLANG) or next(iter(errors.values())))
            errors = self._try_readers(lenient_readers_for(self._design), steps)
            self.assumptions += [f"It holds as --lenient reads {fault}" for fault in forgiven.splitlines()]
        if Reader.VERILOG in errors and Reader.SLANG in errors:
            raise CocoError(f"{errors[Reader.VERILOG]}\nRead as SystemVerilog: {errors[Reader.SLANG]}")
        if errors:
            raise CocoError(str(next(iter(errors.values()))))

    def _try_readers(self, readers: Sequence[Reader], steps: Sequence[Step]) -> dict[Reader, Unreadable]:
        """Returns each reader's error, or none as soon as one of them takes the design."""
        errors = {}
        for reader in readers:
            try:
                self._read_with_or_without_timing(reader, steps)
                return {}
            except Unreadable as error:
                errors[reader] = error
        return errors

    def lookups(self) -> list[Lookup]:
        """Returns every path that reading the design has tried, with what is there now."""
        lookups = logged_lookups(self._lookup_log, self._scratch)
        seen = {lookup.sha256 for lookup in lookups}
        for file in (*self._design.files, *self._design.netlists):
            if not file.is_relative_to(self._scratch) and file_digest(file) not in seen:
                raise CocoError("cannot tell which files Yosys read; is LD_PRELOAD switched off here?", file)
        libraries = [
            Lookup(str(Path(path).absolute()), sha256, None) for path, sha256 in self._library_reads.items()
        ]
        return libraries + lookups

    def cell_types(self) -> dict[str, str]:
        """Returns the design's modules and the library's cells, each with why it is unusable, or ""."""
        return self._diagnosis.cell_types()

    def _read_with_or_without_timing(self, reader: Reader, steps: Sequence[Step]) -> None:
        try:
            self._read_with(reader, steps)
        except _HasTiming:
            self._reading.ignores_timing = True
            self._read_with(reader, steps)

    def _read_with(self, reader: Reader, steps: Sequence[Step]) -> None:
        if reader.is_slang and self._reading.top is None and self._design.parameters:
            # slang sets parameters only for a top that is named, so a first run finds the top.
            self._execute(self._reading.steps(reader))
        start_watching = ["set_variable", LOG_VARIABLE, str(self._lookup_log)]
        stop_watching = ["set_variable", LOG_VARIABLE, None]
        reading_steps = self._reading.steps(reader)
        self._execute([start_watching, *reading_steps, stop_watching, ["log", DESIGN_IS_READ], *steps])

    def _execute(self, steps: Sequence[Step]) -> None:
        """Takes the steps, raises an error for any fault in the log, and keeps what the log tells."""
        reading = self._reading
        status, output = self._run_child(steps)
        tree, log = _split_off_tree(output)
        if status and IGNORE_TIMING in log and not reading.ignores_timing:
            raise _HasTiming
        self._diagnosis.refuse_warnings(log)
        if status:
            raise self._diagnosis.failure(log, status)
        if reading.ignores_timing:
            refuse_inner_waits(tree, self._origin)
        if tree and reading.wants_tree:
            self.arrays |= array_shapes(tree)
        if not reading.top and (tops := _TOPS.search(log)):
            reading.top = tops[1].split()[0]

    def _run_child(self, steps: Sequence[Step]) -> tuple[int, str]:
        """Returns the exit status of the process, and all that it printed."""
        job = self._scratch / "steps.json"
        job.write_text(json.dumps(steps))
        log = self._scratch / "yosys.log"
        command = watched([sys.executable, "-P", child.__file__, job])
        stage = f"Lowering {self._reading.top or 'the design'} to gates"
        status = run_logged(command, log, stage, _DepthGuard(self._monitor, log, self._origin))
        return status, log.read_text("utf-8", errors="replace")


class _DepthGuard(Monitor):
    """A monitor that stops Yosys when it expands a module that contains itself, which would never end."""

    _TOO_DEEP = b"Used module: " + b"    " * (child.MAX_DEPTH + 1)  # the log indents each level by four

    def __init__(self, monitor: Monitor, log: Path, origin: Path) -> None:
        self._monitor = monitor
        self._log = log
        self._origin = origin
        self._bytes_seen = 0

    def tick(self, stage: str, done: int = 0, total: int | None = None) -> None:
        self._monitor.tick(stage)
        with self._log.open("rb") as log:
            log.seek(self._bytes_seen)
            if self._TOO_DEEP in log.read():
                raise CocoError(f"the hierarchy is deeper than the limit of {child.MAX_DEPTH}", self._origin)
            self._bytes_seen = log.tell()


def _split_off_tree(output: str) -> tuple[dict[str, Any] | None, str]:
    """Returns slang's syntax tree, if the output has one that can be read, and the rest of the output."""
    start = output.find(_TREE_START)
    if start < 0:
        return None, output
    try:
        tree, end = json.JSONDecoder(strict=False).raw_decode(output, start)
    except (ValueError, RecursionError):
        return None, output
    return tree, output[:start] + output[end:]

"""Has Yosys read a design into one flat module, and puts its errors in the user's terms."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from coco.netlist.design import Design
from coco.netlist.liberty.cells import read_library
from coco.netlist.yosys import child as yosys_child
from coco.netlist.yosys.aliases import Shape, array_shapes
from coco.netlist.yosys.defines import as_source, macro_values, refuse_redefined
from coco.netlist.yosys.waits import module_with_inner_wait
from coco.support.errors import CocoError, suggest
from coco.support.monitor import Monitor
from coco.support.processes import run_logged
from coco.support.reads import file_digest, recording_reads
from coco.support.watching import LOG_VARIABLE, Lookup, logged_lookups, watched

Step = Sequence[Any]

_READ = "coco: the design is read"
_PARAMETER_CHECK = "coco_parameters.sv"
_MACROS = "coco_macros.sv"
_IGNORE_TIMING = "--ignore-timing"
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_MODULE_OR_BOX = re.compile(r"(\(\*[^()]*\bblackbox\b[^()]*\*\)\s*)?\bmodule\s+(\w+)")
_SKIPPED_BY_SLANG_ONLY = re.compile(rb"(//|/\*)\s*pragma\s+(translate|synthesis)_off")
_LOCATED_ERROR = re.compile(r"(.+?):(\d+)(?:[:.][\d.-]+)?: (?:fatal )?error: ?(.*)", re.IGNORECASE)
_ERROR = re.compile(r"error: (.*)", re.IGNORECASE)
_HIERARCHICAL = re.compile(r"(.+?):(\d+): Warning: Identifier `\\(.*\..*)' is implicitly declared")
_CONSTANT_DRIVER = re.compile(r"Drivers conflicting with a constant 1'[01] driver:\n +(.*)")
_DRIVERS = re.compile(r"Warning: multiple conflicting drivers for [^.]*\.\\?(.*):")
_PULLED_NET = re.compile(r"^[ \t]*(?:(?:input|output)\s+)?(supply[01]|tri[01]|trireg)\b", re.MULTILINE)
_TOPS = re.compile(r"^Top level design units:\n((?: +\S+\n)+)", re.MULTILINE)


class _Unreadable(CocoError):
    """One front end does not take the RTL. Another may."""


class _HasTiming(Exception):
    """slang met a delay or an event control that it takes only if it may ignore both."""


class _DepthGuard(Monitor):
    """Yosys expands a module that contains itself without end. Its log indents each level by four."""

    def __init__(self, monitor: Monitor, log: Path, origin: Path) -> None:
        self._monitor, self._log, self._origin, self._seen = monitor, log, origin, 0

    def tick(self, stage: str, done: int = 0, total: int | None = None) -> None:
        self._monitor.tick(stage)
        with self._log.open("rb") as log:
            log.seek(self._seen)
            if b"Used module: " + b"    " * (yosys_child.MAX_DEPTH + 1) in log.read():
                raise CocoError(
                    f"the hierarchy is deeper than the limit of {yosys_child.MAX_DEPTH}", self._origin
                )
            self._seen = log.tell()


class Yosys:
    """Errors that have no RTL line name the file `origin`. With `with_arrays`, `arrays` gets filled."""

    def __init__(
        self, design: Design, origin: Path, scratch: Path, monitor: Monitor, with_arrays: bool = False
    ) -> None:
        self._design, self._origin, self._scratch, self._monitor = design, origin, scratch.absolute(), monitor
        self._with_arrays, self._top = with_arrays, design.top
        with recording_reads() as self._library_reads:
            self._library = read_library(design.liberty)
        self._lookup_log = self._scratch / "lookups.log"
        self._lookup_log.write_bytes(b"")
        self._macros = macro_values(design.defines, origin)
        self._ignores_timing = False
        self.arrays: dict[str, Shape] = {}

    def run(self, *steps: Step) -> None:
        """Read and flatten the design, and take these steps."""
        self.read(["flatten"], *steps)

    def read(self, *steps: Step) -> None:
        """Read the design, and take these steps.

        Plain Verilog goes to Yosys's own front end first, which knows `full_case` and names things as other
        Yosys flows do. SystemVerilog goes to slang, and so does a file with a pragma that Yosys would miss.
        """
        files, errors = self._design.files, list[_Unreadable]()
        plain = [file.suffix.lower() != ".sv" for file in files]
        readers = ["verilog"] * all(plain) + ["slang"] * bool(files) + ["mixed"] * any(plain)
        if all(plain) and any(_SKIPPED_BY_SLANG_ONLY.search(file.read_bytes()) for file in files):
            readers.remove("verilog")
        for reader in readers:
            try:
                return self._attempt(reader, steps)
            except _Unreadable as error:
                errors.append(error)
        also = f"\nRead as SystemVerilog: {errors[1]}" if len(readers) == 3 else ""
        raise CocoError(f"{errors[0]}{also}")

    def lookups(self) -> list[Lookup]:
        """Every path that reading the design has tried, and what is there now."""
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
        """The design's modules and the library's cells, each with why it is unusable, if it is."""
        return dict.fromkeys(self._declared(r"\bmodule\s+(\w+)"), "") | self._library.cell_types

    def _attempt(self, reader: str, steps: Sequence[Step]) -> None:
        try:
            self._read_with(reader, steps)
        except _HasTiming:
            self._ignores_timing = True
            self._read_with(reader, steps)

    def _read_with(self, reader: str, steps: Sequence[Step]) -> None:
        if reader != "verilog" and self._top is None and self._design.parameters:
            self._execute(list(self._read(reader)))
        watch, unwatch = (["set_variable", LOG_VARIABLE, log] for log in (str(self._lookup_log), None))
        self._execute([watch, *self._read(reader), unwatch, ["log", _READ], *steps])

    def _read(self, reader: str) -> Iterator[Step]:
        design, cells = self._design, self._scratch / "library.json"
        if modules := self._library.modules:
            cells.write_text(json.dumps({"modules": modules}))
            yield from (["read_json", str(cells)], ["design", "-stash", "library"])
        for netlist in design.netlists:
            command = {".json": ["read_json"], ".il": ["read_rtlil"]}.get(netlist.suffix.lower())
            yield [*(command or ["read_verilog", "-icells"]), _quoted(netlist.absolute())]
        if design.netlists and design.files:
            yield ["refuse_second_bodies", self._modules_with_bodies()]
        if reader == "verilog":
            options = ["-defer"] * bool(design.top) + [f"-D{it}" for it in design.defines]
            options += [f"-I{it.absolute()}" for it in design.include_dirs]
            if design.files:
                yield ["read_verilog", "-icells", *options, *(_quoted(it.absolute()) for it in design.files)]
                yield ["verilog_defines", "-list"]
            changes = [word for it in design.parameters.items() for word in ("-chparam", it[0], str(it[1]))]
            yield ["choose_top", design.top, changes]
        else:
            if modules:
                boxes = {
                    name: {"attributes": {"blackbox": 1}, "ports": it["ports"]}
                    for name, it in modules.items()
                }
                (self._scratch / "boxes.json").write_text(json.dumps({"modules": boxes}))
                yield ["read_json", str(self._scratch / "boxes.json")]
            yield ["read_slang", *self._slang_arguments(reader == "mixed")]
            yield ["choose_top", self._top, []]
        if modules:
            yield ["map_library"]

    def _modules_with_bodies(self) -> list[str]:
        texts = (_COMMENT.sub(" ", file.read_text(errors="replace")) for file in self._design.files)
        return [name for text in texts for box, name in _MODULE_OR_BOX.findall(text) if not box]

    def _slang_arguments(self, old_keywords: bool) -> Iterator[str]:
        design, top = self._design, self._top
        yield from ("--single-unit", "--ignore-assertions", "--empty-blackboxes")
        yield from ("--allow-use-before-declare", "--timescale", "1ns/1ps", "--unroll-limit", "1000000")
        yield from ("--threads", "1")  # so that the files are read in one order
        if self._ignores_timing:
            yield _IGNORE_TIMING
        if self._with_arrays or self._ignores_timing:
            yield from ("--dump-ast", "--disable-instance-caching")
        yield from ["--map-keyword-version", "1364-2005+/.../*.v"] * old_keywords
        yield from (word for folder in design.include_dirs for word in ("-I", str(folder.absolute())))
        for define in design.defines:
            if define.partition("=")[0] not in self._macros:
                yield from ("-D", define)
        if self._macros:
            (self._scratch / _MACROS).write_text(as_source(self._macros))
            yield str(self._scratch / _MACROS)
        yield from (str(file.absolute()) for file in design.files)
        if top is not None:
            yield from ("--top", top)
        if top is not None and design.parameters:
            yield from (
                word for name, value in design.parameters.items() for word in ("-G", f"{name}={value}")
            )
            # Line n fails unless the top has parameter n: `read_slang` ignores one that it lacks.
            lines = [f"bind {top} coco_parameter #({it}) coco_parameter_{it} ();" for it in design.parameters]
            lines.append("module coco_parameter #(parameter Value = 0); wire unused; endmodule")
            (self._scratch / _PARAMETER_CHECK).write_text("\n".join(lines))
            yield str(self._scratch / _PARAMETER_CHECK)

    def _execute(self, steps: list[Step]) -> None:
        job, log = self._scratch / "steps.json", self._scratch / "yosys.log"
        job.write_text(json.dumps(steps))
        stage = f"Lowering {self._top or 'the design'} to gates"
        status = run_logged(
            watched([sys.executable, "-P", yosys_child.__file__, job]),
            log,
            stage,
            _DepthGuard(self._monitor, log, self._origin),
        )
        tree, text = _split_off_tree(log.read_text("utf-8", errors="replace"))
        if status and _IGNORE_TIMING in text and not self._ignores_timing:
            raise _HasTiming
        refuse_redefined(self._macros, text, self._origin)
        if reference := _HIERARCHICAL.search(text):  # it would be an undriven wire
            raise _Unreadable(f"cannot resolve '{reference[3]}'", reference[1], int(reference[2]))
        if conflict := _DRIVERS.search(text):
            cause = f"net '{conflict[1]}' has several drivers; coco does not model tristate or wired nets"
            raise CocoError(cause, self._origin)
        if conflict := _CONSTANT_DRIVER.search(text):  # the constant would win
            place = re.search(r"([^\s/$]+):(\d+)\$", conflict[1])
            other = f"the cell in {place[1]}:{place[2]}" if place else conflict[1]
            raise CocoError(f"a net has several drivers: a constant and {other}", self._origin)
        if status:
            raise self._failure(text, status)
        if self._ignores_timing:
            self._refuse_inner_waits(tree)
        if tree and self._with_arrays:
            self.arrays |= array_shapes(tree)
        if tops := _TOPS.search(text):
            self._top = self._top or tops[1].split()[0]

    def _refuse_inner_waits(self, tree: dict[str, Any] | None) -> None:
        if tree is None:
            raise CocoError("cannot tell the design's delays from its waits; remove the delays", self._origin)
        if module := module_with_inner_wait(tree):
            raise CocoError(
                f"an `always` in module '{module}' waits for a second event; give its states a register",
                self._origin,
            )

    def _failure(self, log: str, status: int) -> CocoError:
        kind = CocoError if _READ in log else _Unreadable
        for report in log.splitlines():
            if report.startswith(yosys_child.REFUSAL):
                return CocoError(report.removeprefix(yosys_child.REFUSAL), self._origin)
            if located := _LOCATED_ERROR.match(report):
                file, line, cause = Path(located[1]), int(located[2]), located[3]
                if file.name == _PARAMETER_CHECK:
                    return self._no_parameter(list(self._design.parameters)[line - 1])
                if unknown := re.search(r"Can't find object for defparam `\\?(\w+)", cause):
                    return self._no_parameter(unknown[1])
                return kind(cause + self._hint(cause), self._as_given(file), line)
            for source in self._design.files if "Assert `" in report else ():
                if net := _PULLED_NET.search(text := source.read_text(errors="replace")):
                    cause = f"a `{net[1]}` net is not supported here; make it a wire, and assign it"
                    return kind(cause, source, text.count("\n", 0, net.start()) + 1)
            if error := _ERROR.match(report):
                return kind(f"Yosys: {error[1]}{self._hint(error[1])}", self._origin)
        return CocoError(
            f"Yosys ended with status {status}; the design may be malformed or too large", self._origin
        )

    def _as_given(self, file: Path) -> Path:
        return next((it for it in self._design.files if it.resolve() == file.resolve()), file.resolve())

    def _declared(self, keyword: str) -> list[str]:
        texts = (file.read_text(errors="replace") for file in self._design.files)
        return [name for text in texts for name in re.findall(keyword, text)]

    def _no_parameter(self, name: str) -> CocoError:
        hint = suggest(name, set(self._declared(r"\b(\w+)\s*=")) - {name})
        return CocoError(
            f"module '{self._top or 'at the top'}' has no parameter '{name}'{hint}", self._origin
        )

    def _hint(self, cause: str) -> str:
        missing = re.search(r"unknown module '(.*)'|'(.*)' is not a valid top-level module", cause)
        if not missing:
            return ""
        name, known = missing[1] or missing[2], self.cell_types()
        if known.get(name):
            return f": the cell {known[name]}"
        return suggest(name, known.keys() - {name})


def _split_off_tree(log: str) -> tuple[dict[str, Any] | None, str]:
    """slang's syntax tree, if the log has one that can be read, and the rest of the log."""
    start = log.find('{\n  "name": "$root"')
    if start < 0:
        return None, log
    try:
        tree, end = json.JSONDecoder(strict=False).raw_decode(log, start)
    except (ValueError, RecursionError):
        return None, log
    return tree, log[:start] + log[end:]


def _quoted(path: Path) -> str:
    return f'"{path}"'

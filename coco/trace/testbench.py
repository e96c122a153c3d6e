"""Builds a user's C++ bench around their design with Verilator, runs it, and records the waveform."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from coco.netlist.design import Design
from coco.netlist.yosys.inputs import note_inputs
from coco.netlist.yosys.reading import has_cell_models, write_verilog
from coco.support.errors import CocoError
from coco.support.files import read_text
from coco.support.installed import missing_tool
from coco.support.monitor import Monitor
from coco.support.processes import first_error, run_logged
from coco.support.reads import forget_reads
from coco.support.watching import LOG_VARIABLE, logged_lookups, watched
from coco.trace.object_cache import make_argument
from coco.trace.waveform_names import verilator_name

MAX_BYTES = 2**24
MOST_EVALUATIONS = 10_000_000

_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include\s*["<]([^">\n]+)[">]', re.MULTILINE)
_MODEL_HEADER = re.compile(r"(V\w+?)(__\w+)?\.h")
_VERILATE = [
    *("verilator", "--cc", "--exe", "-Mdir", ".", "-o", "bench", "--no-timing", "-DSYNTHESIS"),
    *("--x-assign", "0", "--x-initial", "0", "-Wno-fatal", "-Wno-lint", "-Wno-style", "--trace-underscore"),
    *("--trace-max-width", "65536", "--trace-max-array", "65536", "--language", "1800-2017"),
]
_FST_AS_VCD = ["-CFLAGS", "-DVerilatedFstC=VerilatedVcdC"]
"""The bench's own waveform is never written, so it needs no FST writer, nor the zlib and lz4 behind one."""
_SYSTEM_FOLDERS = ("/proc/", "/sys/")
"""Verilator's own runtime looks at these, and they are no inputs of the bench."""
_MAKE = ["make", "CXX=c++", "LINK=c++", "AR=ar", "OPT_FAST=-O0", "OPT_GLOBAL=-O0"]


@contextmanager
def recorded_bench(bench: Path, design: Design, top: str, monitor: Monitor) -> Iterator[Path]:
    """Runs the bench in the current folder, and yields its waveform. Its own, if any, is not written."""
    if tool := missing_tool():
        raise CocoError(f"--testbench needs `{tool}`; install it, or give --trace or --stimulus")
    model = _model_class(bench, top)
    with TemporaryDirectory(prefix="coco-") as name:
        scratch = Path(name)
        waveform = scratch / "trace.vcd"
        lookup_log = scratch / "lookups.log"
        lookup_log.touch()

        def run(stage: str, command: Sequence[str | Path], folder: Path | None) -> None:
            log = scratch / "log.txt"
            if status := run_logged(command, log, stage, monitor, folder, has_children=True):
                cause = first_error(log, status).removeprefix("user/")
                raise CocoError(f"{stage.lower()} failed with status {status}: {cause}", bench)

        symbols = _write_recorder(scratch, model, str(design.clock))
        _write_bench(scratch, bench)
        wrapping = " ".join(f"-Wl,--wrap={symbol}" for symbol in symbols)
        verilate = [*_VERILATE, *_FST_AS_VCD, "--prefix", model, "--top-module", top, "--trace"]
        verilate += ["-CFLAGS", "-Iuser", "-LDFLAGS", wrapping]
        verilate += [*_design_arguments(design, scratch, monitor), "bench.cpp", "recorder.cpp"]
        run("Verilating the design", verilate, scratch)
        make = [*_MAKE, make_argument(scratch), "-f", f"{model}.mk", f"-j{os.cpu_count() or 1}"]
        run("Compiling the bench", make, scratch)
        variables = f"{LOG_VARIABLE}={lookup_log}", f"COCO_WAVEFORM={waveform}"
        run("Running the bench", watched(["env", *variables, scratch / "bench"]), None)

        if not waveform.exists():
            raise CocoError("the bench never evaluates the design", bench)
        lookups = logged_lookups(lookup_log, scratch)
        note_inputs(lookup for lookup in lookups if not lookup.path.startswith(_SYSTEM_FOLDERS))
        try:
            yield waveform
            forget_reads(scratch)
        except CocoError as error:
            raise CocoError(str(error).removeprefix(f"{waveform}: "), bench) from error


def _model_class(bench: Path, top: str) -> str:
    """Returns the name that the bench expects of Verilator's class, going by the header that it includes."""
    for header in _headers(bench):
        if match := _MODEL_HEADER.fullmatch(header):
            return match[1]
    raise CocoError(f"the bench includes no model; Verilator's header for this design is V{top}.h", bench)


def _headers(bench: Path) -> list[str]:
    """Returns the file names that the bench includes, itself or through the headers beside it."""
    names = []
    files = [bench.resolve()]
    for file in files:  # which grows meanwhile
        for name in _INCLUDE.findall(read_text(file, "bench", MAX_BYTES)):
            names.append(name.rpartition("/")[2])
            header = file.parent / name
            if os.path.isfile(header) and header.resolve() not in files:
                files.append(header.resolve())
    return names


def _write_bench(scratch: Path, bench: Path) -> None:
    """Writes a bench.cpp that includes the user's by a link, as a makefile takes no space in a path."""
    (scratch / "user").symlink_to(bench.resolve().parent)
    (scratch / "bench.cpp").write_text(f'#include "user/{bench.resolve().name}"\n')
    (scratch / "verilated_fst_c.h").write_text('#include "verilated_vcd_c.h"\n')  # see _FST_AS_VCD


def _write_recorder(scratch: Path, model: str, clock: str) -> tuple[str, str]:
    """Writes the recorder's sources, and returns the symbols of the two methods that it takes over."""
    evaluate = f"_ZN{len(model)}{model}9eval_stepEv"  # Model::eval_step()
    opens = "_ZN12VerilatedVcd4openEPKc"  # VerilatedVcd::open(const char*)
    lines = [
        f'#include "{model}.h"',
        '#include "verilated_vcd_c.h"',
        f"using Model = {model};",
        "using Waveform = VerilatedVcdC;",
        f"#define CLOCK {verilator_name(clock)}",
        f"#define MOST_EVALUATIONS {MOST_EVALUATIONS}",
    ]
    for role, symbol in (("EVALUATE", evaluate), ("OPEN", opens)):
        lines.append(f"#define REAL_{role} __real_{symbol}")
        lines.append(f"#define WRAP_{role} __wrap_{symbol}")
    (scratch / "recorder.h").write_text("\n".join(lines) + "\n")
    shutil.copyfile(Path(__file__).with_name("recorder.cpp"), scratch / "recorder.cpp")
    return evaluate, opens


def _design_arguments(design: Design, scratch: Path, monitor: Monitor) -> list[str]:
    """Returns Verilator's arguments for the design. Yosys first rewrites what Verilator cannot read."""
    if design.netlists or design.liberty or design.vhdl_files or has_cell_models(design):
        write_verilog(design, scratch / "design.v", monitor)
        return ["design.v"]
    arguments = []
    # Verilator reads every file as SystemVerilog, in which `rand` is a keyword.
    verilog_files = [file for file in design.files if file.suffix == ".v"]
    if any(re.search(rb"\brand\b", file.read_bytes()) for file in verilog_files):
        arguments.append("+1364-2005ext+v")
    arguments += [f"-I{folder.absolute()}" for folder in design.include_dirs]
    arguments += [f"-D{define}" for define in design.defines]
    arguments += [f"-G{name}={value}" for name, value in design.parameters.items()]
    arguments += [str(file.absolute()) for file in design.files]
    return [*arguments, "--no-MMD"]

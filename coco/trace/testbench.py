"""Builds a user's C++ bench around their design with Verilator, runs it, and records the waveform."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from coco.netlist.design import Design
from coco.netlist.yosys.inputs import note_inputs
from coco.netlist.yosys.reading import write_verilog
from coco.support.errors import CocoError
from coco.support.files import read_text
from coco.support.installed import missing_tool
from coco.support.monitor import Monitor
from coco.support.processes import first_error, run_logged
from coco.support.reads import forget_reads
from coco.support.watching import LOG_VARIABLE, logged_lookups, watched
from coco.trace.waveform_names import verilator_name

MAX_BYTES = 2**24
MOST_EVALUATIONS = 10_000_000

_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include\s*["<]([^">\n]+)[">]', re.MULTILINE)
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
    """The waveform of one run, in the current folder. The bench's own, if any, is not written."""
    if tool := missing_tool():
        raise CocoError(f"--testbench needs `{tool}`; install it, or give --trace or --stimulus")
    headers = _headers(bench)
    prefix = next((it[1] for name in headers if (it := re.fullmatch(r"(V\w+?)(__\w+)?\.h", name))), None)
    if prefix is None:
        raise CocoError(f"the bench includes no model; Verilator's header for this design is V{top}.h", bench)
    with TemporaryDirectory(prefix="coco-") as name:
        scratch, waveform = Path(name), Path(name, "trace.vcd")
        symbols = _write_recorder(scratch, prefix, str(design.clock), waveform)
        (scratch / "verilated_fst_c.h").write_text('#include "verilated_vcd_c.h"\n')
        # Verilator's makefiles cannot cope with a space in a path.
        (scratch / "user").symlink_to(bench.resolve().parent)
        (scratch / "bench.cpp").write_text(f'#include "user/{bench.resolve().name}"\n')
        verilate = [
            *(*_VERILATE, *_FST_AS_VCD, "--prefix", prefix, "--top-module", top, "--trace"),
            *("-CFLAGS", "-Iuser", "-LDFLAGS", " ".join(f"-Wl,--wrap={symbol}" for symbol in symbols)),
            *(*_design_arguments(design, scratch, monitor), "bench.cpp", "recorder.cpp"),
        ]
        lookup_log = scratch / "lookups.log"
        lookup_log.touch()
        for stage, command, folder in (
            ("Verilating the design", verilate, scratch),
            ("Compiling the bench", [*_MAKE, "-f", f"{prefix}.mk", f"-j{os.cpu_count() or 1}"], scratch),
            ("Running the bench", watched(["env", f"{LOG_VARIABLE}={lookup_log}", scratch / "bench"]), None),
        ):
            if status := run_logged(command, scratch / "log.txt", stage, monitor, folder, has_children=True):
                cause = first_error(scratch / "log.txt", status).removeprefix("user/")
                raise CocoError(f"{stage.lower()} failed with status {status}: {cause}", bench)
        if not waveform.exists():
            raise CocoError("the bench never evaluates the design", bench)
        lookups = logged_lookups(lookup_log, scratch)
        note_inputs(lookup for lookup in lookups if not lookup.path.startswith(_SYSTEM_FOLDERS))
        try:
            yield waveform
            forget_reads(scratch)
        except CocoError as error:
            raise CocoError(str(error).removeprefix(f"{waveform}: "), bench) from error


def _headers(bench: Path) -> list[str]:
    """What the bench includes, itself or through the headers beside it."""
    files, names = [bench.resolve()], []
    for file in files:  # which grows meanwhile
        for name in _INCLUDE.findall(read_text(file, "bench", MAX_BYTES)):
            names.append(name.rpartition("/")[2])
            if os.path.isfile(header := file.parent / name) and header.resolve() not in files:
                files.append(header.resolve())
    return names


def _write_recorder(scratch: Path, prefix: str, clock: str, waveform: Path) -> tuple[str, str]:
    """Returns the symbols of the model's `eval_step` and of the waveform's `open`."""
    evaluate, opens = f"_ZN{len(prefix)}{prefix}9eval_stepEv", "_ZN12VerilatedVcd4openEPKc"
    lines = [
        f'#include "{prefix}.h"',
        '#include "verilated_vcd_c.h"',
        f"using Model = {prefix};",
        "using Waveform = VerilatedVcdC;",
        f"#define CLOCK {verilator_name(clock)}",
        f'#define PATH R"({waveform})"',
        f"#define MOST_EVALUATIONS {MOST_EVALUATIONS}",
    ]
    for role, symbol in (("EVALUATE", evaluate), ("OPEN", opens)):
        lines += [f"#define {side}_{role} __{side.lower()}_{symbol}" for side in ("REAL", "WRAP")]
    (scratch / "recorder.h").write_text("\n".join(lines) + "\n")
    shutil.copyfile(Path(__file__).with_name("recorder.cpp"), scratch / "recorder.cpp")
    return evaluate, opens


def _design_arguments(design: Design, scratch: Path, monitor: Monitor) -> list[str]:
    if design.netlists or design.liberty:
        write_verilog(design, scratch / "design.v", monitor)
        return ["design.v"]
    # Verilator reads every file as SystemVerilog, in which `rand` is a keyword.
    has_rand = any(re.search(rb"\brand\b", it.read_bytes()) for it in design.files if it.suffix == ".v")
    return [
        *["+1364-2005ext+v"] * has_rand,
        *(f"-I{folder.absolute()}" for folder in design.include_dirs),
        *(f"-D{define}" for define in design.defines),
        *(f"-G{name}={value}" for name, value in design.parameters.items()),
        *(str(file.absolute()) for file in design.files),
        "--no-MMD",
    ]

"""Verifying masked hardware along one run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from coco.labels.label_file import read_label_file
from coco.labels.model import Labels
from coco.netlist.yosys.reading import Paths, as_paths, gather_design, read_design
from coco.report.model import Report
from coco.report.waivers import apply_waivers, read_waivers
from coco.support.errors import CocoError
from coco.support.monitor import SILENT, Monitor
from coco.support.reads import recording_reads
from coco.trace.comparison import compared
from coco.trace.stimulus import read_stimulus
from coco.trace.testbench import recorded_bench
from coco.trace.waveform import first_cycle_after_reset, read_waveform
from coco.verification.explain.horizon import short_run_notes
from coco.verification.flows.session import Session
from coco.verification.settings import DEFAULT_MODEL, DEFAULT_NOTION, DEFAULT_PROBING, Settings
from coco.verification.subject import Subject


def verify_circuit(
    design: Paths,
    *,
    labels: str | Path,
    clock: str,
    trace: str | Path | None = None,
    stimulus: str | Path | None = None,
    testbench: str | Path | None = None,
    top: str | None = None,
    include_dirs: Paths = (),
    defines: Sequence[str] = (),
    params: Mapping[str, str | int] = {},
    liberty: Paths = (),
    reset: tuple[str, int] | None = None,
    from_cycle: int = 0,
    cycles: int | None = None,
    order: int = 1,
    model: str = DEFAULT_MODEL,
    probing: str = DEFAULT_PROBING,
    notion: str = DEFAULT_NOTION,
    compose: bool = False,
    solver: str = "ladder",
    jobs: int | None = None,
    timeout: float | None = None,
    memory: int | None = None,
    exhaustive: bool = False,
    waivers: str | Path | None = None,
    monitor: Monitor = SILENT,
) -> Report:
    """Verify a design, given as RTL, file lists, Yosys JSON or a netlist of `liberty` cells.

    The run is a VCD or FST `trace`, a `stimulus` file, or a Verilator `testbench`. `reset` is a port and its
    active level. Checking starts `from_cycle` cycles after that is released, and goes on for `cycles` cycles
    or to the end of the run. With `compose`, the proof is by composition of PINI gadgets. The other
    arguments are those of `verify`.
    """
    settings = Settings(order, model, solver, jobs, timeout, memory, exhaustive, probing, notion, compose)
    options: dict[str, Any] = {
        "design": [str(file) for file in as_paths(design)],
        "labels": str(labels),
        "trace": trace and str(trace),
        "stimulus": stimulus and str(stimulus),
        "testbench": testbench and str(testbench),
        "clock": clock,
        "reset": reset and f"{reset[0]}={reset[1]}",
        "from_cycle": from_cycle,
        "cycles": cycles,
        "top": top,
        "include_dirs": [str(folder) for folder in as_paths(include_dirs)],
        "defines": list(defines),
        "params": dict(params),
        "liberty": [str(file) for file in as_paths(liberty)],
    }
    session = Session(settings, monitor, circuit_description(design, trace, stimulus, testbench), options)
    with recording_reads() as reads:
        patterns = read_waivers(waivers)
        with session.within_budget():
            subject = circuit_subject(
                design,
                labels=labels,
                clock=clock,
                trace=trace,
                stimulus=stimulus,
                testbench=testbench,
                top=top,
                include_dirs=include_dirs,
                defines=defines,
                params=params,
                liberty=liberty,
                reset=reset,
                from_cycle=from_cycle,
                cycles=cycles,
                monitor=session.budget,
            )
            session.options.update(top=subject.netlist.module, defines=list(subject.defines))
            session.prove(subject)
            if session.is_secure:
                session.add_notes(short_run_notes(subject, session.budget))
    return apply_waivers(session.finish(reads), patterns)


def circuit_subject(
    design: Paths,
    *,
    labels: str | Path,
    clock: str,
    trace: str | Path | None = None,
    stimulus: str | Path | None = None,
    testbench: str | Path | None = None,
    top: str | None = None,
    include_dirs: Paths = (),
    defines: Sequence[str] = (),
    params: Mapping[str, str | int] = {},
    liberty: Paths = (),
    reset: tuple[str, int] | None = None,
    from_cycle: int = 0,
    cycles: int | None = None,
    monitor: Monitor = SILENT,
) -> Subject:
    runs = [Path(it) for it in (trace, stimulus, testbench) if it is not None]
    if len(runs) != 1:
        raise CocoError("give exactly one of --trace, --stimulus and --testbench")
    if from_cycle < 0 or (cycles is not None and cycles < 1):
        raise CocoError("the first cycle cannot be negative, and at least one cycle must be checked")
    sources, run = gather_design(design, clock, top, include_dirs, defines, params, liberty), runs[0]
    netlist = design_netlist = read_design(sources, monitor)
    marks = read_label_file(labels, netlist, names_may_differ=bool(sources.files))
    always = {net for net, when in marks.places() if when is None}
    if stimulus is not None:
        netlist, recorded = read_stimulus(run, netlist, always)
    elif testbench is not None:
        with recorded_bench(run, sources, netlist.module, monitor) as waveform:
            recorded = read_waveform(waveform, netlist, clock, always, monitor)
    else:
        recorded = read_waveform(run, netlist, clock, always, monitor)
    first = from_cycle + (first_cycle_after_reset(recorded, netlist, *reset) if reset else 0)
    length = recorded.cycles(netlist.steps_per_cycle)
    if first + (cycles or 1) > length:
        wanted = f"cycles {first} to {first + cycles - 1}" if cycles else f"cycle {first}"
        raise CocoError(f"the trace has {length} cycles, which is too few to check its {wanted}", run)
    checked = cycles or length - first
    _require_labels_in_window(marks, checked, labels)
    subject = Subject(*compared(netlist, recorded, first + checked, monitor), marks, first, checked)
    subject.design_netlist, subject.defines = design_netlist, sources.defines
    subject.rtl_folders = [*(it.parent for it in sources.netlists), *sources.include_dirs, Path()]
    return subject


def circuit_description(design: Paths, *runs: str | Path | None) -> dict[str, str]:
    files = as_paths(design)
    title = ", ".join(map(str, files)) if len(files) < 4 else f"{files[0]} and {len(files) - 1} more files"
    return {"design": title, "trace": str(next(filter(None, runs), ""))}


def _require_labels_in_window(labels: Labels, cycles: int, path: str | Path) -> None:
    """A share that never arrives would make its secret look safe."""
    starts = [when.start for _, when in labels.places() if when]
    last = max([0, *starts, *(cycle or 0 for output in labels.outputs for _, cycle in output.shares)])
    if last >= cycles:
        raise CocoError(f"a label is for cycle {last}, but only cycles 0 to {cycles - 1} are checked", path)

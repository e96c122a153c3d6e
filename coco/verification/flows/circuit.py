"""Verifies masked hardware along one run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from coco.labels.cutting import with_cuts
from coco.labels.model import Labels
from coco.labels.places import bits_of
from coco.labels.source import LabelSource
from coco.netlist.design import Design
from coco.netlist.ideal_gates import with_ideal_clock_gates
from coco.netlist.model import Netlist
from coco.netlist.yosys.reading import Paths, as_paths, gather_design, read_design
from coco.report.model import Report
from coco.report.waivers import apply_waivers, read_waivers
from coco.support.errors import CocoError
from coco.support.monitor import SILENT, Monitor
from coco.support.reads import recording_reads
from coco.trace.comparison import compared
from coco.trace.implied import implied_trace, unread_inputs
from coco.trace.model import Trace
from coco.trace.stimulus import read_stimulus
from coco.trace.testbench import recorded_bench
from coco.trace.waveform import first_cycle_after_reset, read_waveform
from coco.verification.explain.horizon import short_run_notes
from coco.verification.flows.label_formats import labels_in_design, open_labels
from coco.verification.flows.other_clocks import refuse_labels_on_other_clocks, without_other_clocks
from coco.verification.flows.session import Session
from coco.verification.settings import DEFAULT_MODEL, DEFAULT_NOTION, DEFAULT_PROBING, Settings
from coco.verification.subject import Subject

_DEFAULT_SETTINGS = Settings()


@dataclass(frozen=True, kw_only=True)
class Circuit:
    """A design with its labels and its run, as a user names them. `verify_circuit` explains each field."""

    design: Paths
    labels: str | Path | None = None
    trace: str | Path | None = None
    stimulus: str | Path | None = None
    testbench: str | Path | None = None
    clock: str | None = None
    reset: tuple[str, int] | None = None
    from_cycle: int = 0
    cycles: int | None = None
    top: str | None = None
    include_dirs: Paths = ()
    defines: Sequence[str] = ()
    params: Mapping[str, str | int] = field(default_factory=dict)
    liberty: Paths = ()
    lenient: bool = False
    ideal_clock_gates: bool = False

    @property
    def runs(self) -> list[str | Path]:
        """The files that are given for the run. There should be at most one."""
        return [run for run in (self.trace, self.stimulus, self.testbench) if run is not None]

    def description(self) -> dict[str, str]:
        """Returns how a report names the design and its run."""
        files = as_paths(self.design)
        title = ", ".join(map(str, files))
        if len(files) > 3:
            title = f"{files[0]} and {len(files) - 1} more files"
        return {"design": title, "trace": str(self.runs[0] if self.runs else self.labels or "")}

    def options(self) -> dict[str, Any]:
        """Returns the fields as the provenance lists them."""
        options = dict(vars(self))
        for name in ("design", "include_dirs", "liberty"):
            options[name] = [str(path) for path in as_paths(options[name])]
        for name in ("labels", "trace", "stimulus", "testbench"):
            if options[name] is not None:
                options[name] = str(options[name])
        if self.reset:
            port, active_level = self.reset
            options["reset"] = f"{port}={active_level}"
        return options | {"defines": list(self.defines), "params": dict(self.params)}


def verify_circuit(
    design: Paths,
    *,
    labels: str | Path | None = None,
    clock: str | None = None,
    trace: str | Path | None = None,
    stimulus: str | Path | None = None,
    testbench: str | Path | None = None,
    top: str | None = None,
    include_dirs: Paths = (),
    defines: Sequence[str] = (),
    params: Mapping[str, str | int] = {},
    liberty: Paths = (),
    lenient: bool = False,
    ideal_clock_gates: bool = False,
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

    A design without flops needs no `clock`, and one whose inputs are all labelled needs no run. With
    `lenient`, the RTL may depart from its standard as commercial tools allow. With `ideal_clock_gates`, logic
    on a clock is assumed to give no pulse and no late edge.

    `labels` may be a configuration of PROLEAD, which gives the clock and the run too. A design in one of
    SILVER's formats needs none of the three.
    """
    circuit = Circuit(
        design=design,
        labels=labels,
        trace=trace,
        stimulus=stimulus,
        testbench=testbench,
        clock=clock,
        reset=reset,
        from_cycle=from_cycle,
        cycles=cycles,
        top=top,
        include_dirs=include_dirs,
        defines=defines,
        params=params,
        liberty=liberty,
        lenient=lenient,
        ideal_clock_gates=ideal_clock_gates,
    )
    settings = Settings(order, model, solver, jobs, timeout, memory, exhaustive, probing, notion, compose)
    session = Session(settings, monitor, circuit.description(), circuit.options())
    with recording_reads() as reads:
        patterns = read_waivers(waivers)
        with session.within_budget():
            subject = circuit_subject(circuit, session.budget, settings)
            session.options.update(top=subject.netlist.module, defines=list(subject.defines))
            session.prove(subject)
            session.add_notes(_notes_on_other_settings(subject.stated_question, settings))
            if session.is_secure:
                session.add_notes(short_run_notes(subject, session.budget))
    return apply_waivers(session.finish(reads), patterns)


def circuit_subject(
    circuit: Circuit, monitor: Monitor = SILENT, settings: Settings = _DEFAULT_SETTINGS
) -> Subject:
    """Reads the design and its labels, gets the run, and chooses the cycles to check with these settings."""
    design = _gather(circuit)
    if circuit.labels is None:
        source = labels_in_design([*design.files, *design.netlists], circuit.cycles)
    else:
        source = open_labels(Path(circuit.labels), circuit.cycles)
    _require_one_run_and_a_window(circuit, source)
    design = replace(design, clock=_clock_of(circuit, source), takes_other_clocks=True)
    design_netlist = _read_for_labels(design, source, monitor)
    if circuit.ideal_clock_gates:
        design_netlist = with_ideal_clock_gates(design_netlist)
    _require_clock_for_flops(design, design_netlist)
    labels = source.labels(design_netlist, names_may_differ=bool(design.files))
    refuse_labels_on_other_clocks(design_netlist, labels, design.clock)
    if source.gives_run:
        netlist, trace, window = source.run(design_netlist)
    else:
        netlist, trace = _get_run(circuit, design, design_netlist, labels, monitor, settings)
        window = _choose_window(circuit, netlist, trace)
    if circuit.trace is None and circuit.testbench is None:
        trace = without_other_clocks(netlist, trace)
    _require_labels_in_window(labels, len(window), source.path)
    netlist, trace = compared(netlist, trace, window.stop, monitor)
    netlist, trace, labels = with_cuts(netlist, trace, labels, window.start)

    subject = Subject(netlist, trace, labels, window.start, len(window))
    subject.design_netlist = design_netlist
    subject.stated_question = source.question
    subject.design = design
    subject.defines = design.defines
    subject.has_library_cells = bool(design.liberty) or netlist.has_cells
    subject.rtl_folders = [*(file.parent for file in design.netlists), *design.include_dirs, Path()]
    return subject


def _notes_on_other_settings(stated: Mapping[str, int | str], settings: Settings) -> list[str]:
    others = [f"{name} {value}" for name, value in stated.items() if settings.question[name] != value]
    return (
        [f"The configuration asks for {' and '.join(others)}, which this run did not use."] if others else []
    )


def _clock_of(circuit: Circuit, source: LabelSource) -> str | None:
    if circuit.clock and source.clock and circuit.clock != source.clock:
        raise CocoError(f"the clock is '{source.clock}' here, but '{circuit.clock}' in --clock", source.path)
    return circuit.clock or source.clock


def _require_clock_for_flops(design: Design, netlist: Netlist) -> None:
    if design.clock is None and len(netlist.flops):
        flop = netlist.names[netlist.flops[0]]
        raise CocoError(f"the design holds state, such as '{flop}'; give the clock's input with --clock")


def _require_one_run_and_a_window(circuit: Circuit, source: LabelSource) -> None:
    if source.gives_run:
        if circuit.runs or circuit.reset or circuit.from_cycle:
            flags = "--trace, --stimulus, --testbench, --reset or --from-cycle"
            raise CocoError(f"this file gives the run and its start, so it takes no {flags}", source.path)
    elif len(circuit.runs) > 1:
        raise CocoError("give only one of --trace, --stimulus and --testbench")
    elif circuit.reset and not circuit.runs:
        raise CocoError("--reset needs the reset's values; give one of --trace, --stimulus and --testbench")
    if circuit.from_cycle < 0 or (circuit.cycles is not None and circuit.cycles < 1):
        raise CocoError("the first cycle cannot be negative, and at least one cycle must be checked")


def _gather(circuit: Circuit) -> Design:
    return gather_design(
        circuit.design,
        circuit.clock,
        circuit.top,
        circuit.include_dirs,
        circuit.defines,
        circuit.params,
        circuit.liberty,
        circuit.lenient,
    )


def _read_for_labels(design: Design, source: LabelSource, monitor: Monitor) -> Netlist:
    """Returns the design's gates, with a net of its own for each labelled wire.

    Lowering merges equal gates and folds inverters. So a design with such a wire is read a second time.
    """
    netlist = read_design(design, monitor)
    if wires := source.wires(netlist):
        return read_design(replace(design, kept_apart=bits_of(netlist, wires)), monitor)
    return netlist


def _get_run(
    circuit: Circuit, design: Design, netlist: Netlist, labels: Labels, monitor: Monitor, settings: Settings
) -> tuple[Netlist, Trace]:
    """Returns the netlist and the run's trace. A stimulus may give the netlist's flops first values."""
    always_labelled = {net for net, when in labels.places() if when is None}
    always_labelled |= {net for net, leader in labels.complements.items() if leader in always_labelled}
    dispensable = always_labelled | unread_inputs(netlist) | set(netlist.foreign_nets)
    if not circuit.runs:
        cycles = circuit.cycles or _cycles_that_show_all(netlist, labels, settings)
        if circuit.from_cycle == 0:
            dispensable |= _labelled_throughout(labels, cycles or 1)
        trace = implied_trace(netlist, dispensable, circuit.from_cycle + (cycles or 1))
        if cycles is None:
            raise CocoError("say how many cycles to check with --cycles, or give a run")
        return netlist, trace
    file = Path(circuit.runs[0])
    if circuit.stimulus is not None:
        return read_stimulus(file, netlist, dispensable)
    if circuit.testbench is not None:
        if design.clock is None:
            raise CocoError("--testbench needs --clock, to mark the cycles")
        with recorded_bench(file, design, netlist.module, monitor) as waveform:
            return netlist, read_waveform(waveform, netlist, design.clock, dispensable, monitor)
    has_vhdl = bool(design.vhdl_files)
    return netlist, read_waveform(file, netlist, design.clock, dispensable, monitor, ignores_case=has_vhdl)


def _cycles_that_show_all(netlist: Netlist, labels: Labels, settings: Settings) -> int | None:
    """Returns a length beyond which a run shows nothing new, if the design has no state and no timed label.

    Only volatile masks then tell cycles apart, and a time-constrained probe sees at most two cycles.
    """
    has_times = any(when is not None for _, when in labels.places())
    has_times |= any(cycle is not None for output in labels.outputs for _, cycle in output.shares)
    if len(netlist.flops) or netlist.foreign_flops or has_times:
        return None
    if not labels.volatile:
        return 1
    return 2 * settings.order if settings.probing == DEFAULT_PROBING else None


def _labelled_throughout(labels: Labels, cycles: int) -> set[int]:
    """Returns the nets that have a timed label in each of the first cycles. A net's labels never overlap."""
    covered = Counter[int]()
    for net, when in labels.places():
        if when is not None:
            covered[net] += len(range(when.start, min(when.stop, cycles)))
    return {net for net, count in covered.items() if count == cycles}


def _choose_window(circuit: Circuit, netlist: Netlist, trace: Trace) -> range:
    """Returns the cycles to check, counted from the start of the trace. There is at least one."""
    first = circuit.from_cycle
    if circuit.reset:
        first += first_cycle_after_reset(trace, netlist, *circuit.reset)
    length = trace.cycles(netlist.steps_per_cycle)
    if circuit.cycles is None:
        window = range(first, length)
        wanted = f"cycle {first}"
    else:
        window = range(first, first + circuit.cycles)
        wanted = f"cycles {first} to {window.stop - 1}"
    if not window or window.stop > length:
        cause = f"the trace has {length} cycles, which is too few to check its {wanted}"
        raise CocoError(cause, Path(circuit.runs[0]))
    return window


def _require_labels_in_window(labels: Labels, cycles: int, path: str | Path) -> None:
    """Refuses a label for a later cycle. A share that never arrives would make its secret look safe."""
    starts = [when.start for _, when in labels.places() if when]
    output_cycles = [cycle or 0 for output in labels.outputs for _, cycle in output.shares]
    last = max([0, *starts, *output_cycles])
    if last >= cycles:
        raise CocoError(f"a label is for cycle {last}, but only cycles 0 to {cycles - 1} are checked", path)

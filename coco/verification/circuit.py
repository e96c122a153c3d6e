"""Verifying a gate-level netlist along a recorded trace."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from coco.errors import CocoError
from coco.labels.label_file import read_label_file
from coco.monitor import SILENT, Monitor
from coco.netlist.yosys_json import read_yosys_json
from coco.report.model import Report
from coco.trace.waveform import first_cycle_after_reset, read_waveform
from coco.verification.session import conduct
from coco.verification.settings import DEFAULT_MODEL, Settings
from coco.verification.subject import Subject
from coco.waivers import apply_waivers, read_waivers


def verify_circuit(
    design: Sequence[str | Path] | str | Path,
    *,
    labels: str | Path,
    clock: str,
    trace: str | Path,
    top: str | None = None,
    reset: tuple[str, int] | None = None,
    from_cycle: int = 0,
    cycles: int | None = None,
    order: int = 1,
    model: str = DEFAULT_MODEL,
    solver: str = "ladder",
    jobs: int | None = None,
    timeout: float | None = None,
    memory: int | None = None,
    exhaustive: bool = False,
    waivers: str | Path | None = None,
    monitor: Monitor = SILENT,
) -> Report:
    """Verify a design, given as gate-level Yosys JSON, along a VCD trace.

    `reset` is a port and its active level. Checking starts `from_cycle` cycles after that is released,
    and goes on for `cycles` cycles or to the end of the trace. The other arguments are those of `verify`.
    """
    settings = Settings(order, model, solver, jobs, timeout, memory, exhaustive)
    patterns = read_waivers(waivers)
    files = [design] if isinstance(design, str | Path) else list(design)
    if len(files) != 1 or Path(files[0]).suffix.lower() in (".v", ".sv"):
        raise CocoError(
            "the design must be one gate-level Yosys JSON file; docs/circuits.md shows how to make it"
        )
    if from_cycle < 0 or (cycles is not None and cycles < 1):
        raise CocoError("the first cycle cannot be negative, and at least one cycle must be checked")

    def prepare(monitor: Monitor) -> Subject:
        monitor.tick("Reading the netlist")
        netlist = read_yosys_json(files[0], clock, top)
        marks = read_label_file(labels, netlist)
        recorded = read_waveform(trace, netlist, clock, marks.nets(), monitor)
        first = from_cycle + (first_cycle_after_reset(recorded, netlist, *reset) if reset else 0)
        length = recorded.cycles(netlist.steps_per_cycle)
        if first + (cycles or 1) > length:
            wanted = f"cycles {first} to {first + cycles - 1}" if cycles else f"cycle {first}"
            raise CocoError(f"the trace has {length} cycles, which is too few to check its {wanted}", trace)
        subject = Subject(netlist, recorded, marks, first, cycles or length - first)
        subject.rtl_folders = [Path(files[0]).parent, Path()]
        return subject

    return apply_waivers(
        conduct(prepare, {"design": str(files[0]), "trace": str(trace)}, settings, monitor), patterns
    )

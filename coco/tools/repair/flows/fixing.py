"""From a program that leaks on a core to assembly that is proved secure there."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from coco.cpu import Processor, load_processor
from coco.cpu.model import DEFAULT_RAM
from coco.labels.program import require_secret
from coco.program.loading.load import load_program
from coco.program.model import BuildOptions, Program
from coco.program.targets import target_of
from coco.report.model import Report
from coco.report.repair import Cost, RepairRecord, Row
from coco.simulation.runner import MAX_CYCLES
from coco.support.errors import CocoError
from coco.support.monitor import SILENT, Monitor
from coco.tools.repair.code.building import Workshop
from coco.tools.repair.code.quick_runs import quick_run
from coco.tools.repair.comparison.equivalence import RUNS
from coco.tools.repair.flows.comparing import Comparer
from coco.tools.repair.flows.costs import LineCost, changes_of, costs_of
from coco.tools.repair.flows.progress import Progress
from coco.tools.repair.flows.search import Found, Search
from coco.tools.repair.flows.side_by_side import side_by_side
from coco.tools.repair.judging.judge import Judge
from coco.tools.repair.judging.refusals import Incurable, Unrepairable
from coco.tools.repair.listing.expansion import expand
from coco.tools.repair.listing.line import Line
from coco.tools.repair.moves.editing import Editor
from coco.verification.budget import STOPS, Budget, reason_for
from coco.verification.flows.program import Setup
from coco.verification.settings import DEFAULT_MODEL, Settings

MOST_INSTRUCTIONS = 200_000
AS_WRITTEN = "The compiler's own code could not be repaired, so the C was compiled --as-written."
MAY_BE_SHORTER = "A shorter repair may exist."

Tracer = Callable[[list[Line]], list[Line]]
"""A tracer may follow the origins of a listing further back than to the files that it was made of."""

_BUILD = BuildOptions()


@dataclass(frozen=True)
class Repair:
    text: str  # the assembly
    report: Report  # its proof
    cycles_before: int
    changes: Mapping[str, int]  # how many lines have each reason
    trials: int
    runs: int  # on random inputs, with the original's results
    costs: Sequence[LineCost] = ()  # by source line, the dearest first
    notes: Sequence[str] = ()

    @property
    def cycles(self) -> int:
        return self.report.cycles


def fix(
    program: Sequence[str | Path] | str | Path,
    core: str | Path,
    *,
    options: BuildOptions = _BUILD,
    params: Mapping[str, str | int] = {},
    ram: str = DEFAULT_RAM,
    order: int = 1,
    model: str = DEFAULT_MODEL,
    simulator: str | None = None,
    stack: int | None = None,
    max_cycles: int = MAX_CYCLES,
    jobs: int | None = None,
    timeout: float | None = None,
    monitor: Monitor = SILENT,
) -> Repair:
    """Repair assembly or C whose masking is right value by value. The arguments are those of `verify`.

    The search uses the built-in simulator, and the final proof `simulator`. Failure raises `Unrepairable`.
    After a timeout or a KeyboardInterrupt, the result is the best version that was proved, if there is one.
    """
    settings = Settings(order, model, jobs=jobs, timeout=timeout)
    files = [os.fspath(file) for file in ([program] if isinstance(program, str | Path) else program)]
    job = Job(load_processor(core, params, ram), settings, Setup(simulator, stack, max_cycles), monitor)
    return job.repair(files, options)


class Job:
    """A job repairs one program on one processor, within one limit of time."""

    def __init__(self, processor: Processor, settings: Settings, setup: Setup, monitor: Monitor) -> None:
        self._processor, self._settings, self._setup, self._monitor = processor, settings, setup, monitor
        self._progress = Progress(Budget(settings, monitor))

    def repair(self, files: list[str], options: BuildOptions, with_origins: Tracer = list) -> Repair:
        """Repairs C a second time, as it is written, if the compiler's own code cannot be repaired."""
        try:
            original = self._load(files, options)
            try:
                return self._attempt(original, options, with_origins, ())
            except Incurable:
                if original.is_as_written or not original.has_c_sources:
                    raise
            options = replace(options, as_written=True)
            return self._attempt(self._load(files, options), options, with_origins, (AS_WRITTEN,))
        except STOPS as stop:
            raise Unrepairable(f"{reason_for(stop, self._settings)} before a repair was found", 3) from None

    def _load(self, files: list[str], options: BuildOptions) -> Program:
        self._progress.begin("Building")
        program = load_program(files, options, self._progress, self._processor.architecture)
        require_secret(program)
        return program

    def _attempt(
        self, original: Program, options: BuildOptions, with_origins: Tracer, remarks: Sequence[str]
    ) -> Repair:
        with TemporaryDirectory(prefix="coco-") as folder:
            lines, workshop = self.expanded(original, options, Path(folder))
            with _errors_in_user_terms(workshop):
                editor = Editor(original, with_origins(lines), workshop)
                comparer = Comparer(original, editor)
                judge = Judge(workshop, self._settings, self._setup.simulator, remarks)
                search = Search(comparer, judge, self._progress)
                (entries, proof), notes = self._best_found(search)
                self._progress.begin("Comparing")
                if differs := comparer.difference(entries, proof.program):
                    cause = f"the repair would change {differs}; does the program rely on its layout?"
                    raise CocoError(cause, original.name)
                layout = editor.laid_out(entries)
                repair = Repair(
                    proof.text,
                    proof.report,
                    search.cycles_before,
                    changes_of(layout),
                    judge.trials,
                    RUNS,
                    costs_of(layout, quick_run(workshop, layout.program)),
                    (*remarks, *notes),
                )
                return _with_record(repair, side_by_side(editor.plain, layout, workshop.numbered))

    def expanded(self, original: Program, options: BuildOptions, folder: Path) -> tuple[list[Line], Workshop]:
        """Returns a program as one listing, with a workshop that builds its drafts in a folder."""
        target, setup = target_of(self._processor.architecture), self._setup
        lines, numbered = expand(original.files, options, folder, self._progress, target)
        _refuse_too_many(lines, original)
        remaining = BuildOptions(cflags=options.cflags, entry=options.entry, args=options.args)
        return lines, Workshop(
            self._processor, remaining, folder, numbered, setup.stack, setup.max_cycles, self._progress
        )

    def _best_found(self, search: Search) -> tuple[Found, list[str]]:
        """Returns a repair with any notes on it. Once one is proved, no limit keeps it from the user."""
        try:
            found = search.run()
        except STOPS as stop:
            self._progress.inner = self._monitor
            best = search.proof_of_best()
            if best is None:
                raise
            reason = reason_for(stop, self._settings)
            return best, [f"The search ended early, since {reason}. {MAY_BE_SHORTER}"]
        self._progress.inner = self._monitor
        return found, []


def _with_record(repair: Repair, code: tuple[Row, ...]) -> Repair:
    """Returns a repair whose report tells of it, and not only of its proof."""
    costs = tuple(Cost(cost.origin, cost.instructions, cost.reasons) for cost in repair.costs)
    record = RepairRecord(
        repair.cycles_before, repair.changes, repair.trials, costs, tuple(repair.notes), code
    )
    return replace(repair, report=replace(repair.report, repair=record))


@contextmanager
def _errors_in_user_terms(workshop: Workshop) -> Iterator[None]:
    """Surrounds a search. An error that names a draft, which the user never sees, gets the user's lines."""
    try:
        yield
    except CocoError as error:
        message = workshop.in_user_terms(str(error))
        if message == str(error):
            raise
        raise CocoError(message) from error


def _refuse_too_many(lines: Sequence[Line], original: Program) -> None:
    count = len([line for line in lines if line.is_instruction])
    if count > MOST_INSTRUCTIONS:
        cause = f"it has {count:,} instructions; the limit for a repair is {MOST_INSTRUCTIONS:,}"
        raise CocoError(cause, original.name)

"""From a program that leaks on a core to assembly that is proved secure there."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from coco.cpu import Core, Processor, load_processor
from coco.cpu.model import DEFAULT_RAM
from coco.labels.program import require_secret
from coco.program.loading.flags import DIALECTS
from coco.program.loading.load import load_program
from coco.program.model import BuildOptions, Program
from coco.program.source_files import write_text
from coco.program.targets import target_of
from coco.report.model import Report
from coco.report.terminal import headline
from coco.simulation.runner import MAX_CYCLES
from coco.support.errors import CocoError
from coco.support.monitor import SILENT, Monitor
from coco.tools.repair.equivalence import RUNS
from coco.tools.repair.expansion import expand
from coco.tools.repair.flows.on_model import ModelSearch
from coco.tools.repair.flows.on_netlist import NetlistSearch
from coco.tools.repair.flows.search import Search, Unrepairable
from coco.tools.repair.listing import Line, printed
from coco.tools.repair.trial import Trials
from coco.verification.budget import STOPS, Budget, reason_for
from coco.verification.flows.program import verify
from coco.verification.settings import DEFAULT_MODEL, Settings

MOST_INSTRUCTIONS = 20_000

_BUILD = BuildOptions()


@dataclass(frozen=True)
class Repair:
    text: str  # the assembly
    report: Report  # its proof
    cycles_before: int
    changes: Mapping[str, int]  # how many lines have each reason
    trials: int
    runs: int  # on random inputs, with the original's results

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
    """
    settings = Settings(order, model, jobs=jobs, timeout=timeout)
    files = [os.fspath(it) for it in ([program] if isinstance(program, str | Path) else program)]
    processor, budget = load_processor(core, params, ram), Budget(settings, monitor)
    rest = BuildOptions(cflags=options.cflags, entry=options.entry, args=options.args)
    with TemporaryDirectory(prefix="coco-") as name:
        try:
            original = _load_repairable(files, options, processor, budget)
            lines, numbered = expand(files, options, Path(name), budget, target_of(processor.architecture))
            if (count := sum(line.is_instruction for line in lines)) > MOST_INSTRUCTIONS:
                raise CocoError(
                    f"it has {count:,} instructions; the limit for a repair is {MOST_INSTRUCTIONS:,}",
                    original.name,
                )
            trials = Trials(processor, rest, settings, Path(name), numbered, stack, max_cycles, budget)
            with _errors_in_user_terms(trials):
                search = _search(original, lines, trials)
                draft = search.run()
            listed = list(draft.listed())
            head = f"// Repaired for {_title(processor)} at order {order}, in the {model} model."
            rows = [row for row, _ in printed(listed, numbered, trials.comment_mark)]
            text = "".join(f"{row}\n" for row in (head, *rows))
            write_text(path := Path(name, "repaired.S"), text)
            repaired = load_program([path], rest, budget, processor.architecture)
            if differs := search.difference(draft, repaired, RUNS):
                raise CocoError(
                    f"the repair would change {differs}; does the program rely on its layout?", original.name
                )
        except STOPS as stop:
            raise Unrepairable(f"{reason_for(stop, settings)} before a repair was found", 3) from None
        report = verify(
            repaired,
            core,
            params=params,
            ram=ram,
            order=order,
            model=model,
            simulator=simulator,
            stack=stack,
            max_cycles=max_cycles,
            jobs=jobs,
            monitor=budget,
        )
    if report.verdict != "secure":
        raise Unrepairable(
            f"the repair is not proved: {report.incomplete or headline(report.findings[0])}", 3
        )
    changes = Counter(reason for line in listed for reason in line.reason.split("; ") if reason)
    return Repair(text, report, search.cycles_before, dict(changes.most_common()), trials.count, RUNS)


def _search(original: Program, lines: list[Line], trials: Trials) -> Search:
    if isinstance(trials.core, Core):
        return NetlistSearch(original, lines, trials, trials.core)
    return ModelSearch(original, lines, trials)


@contextmanager
def _errors_in_user_terms(trials: Trials) -> Iterator[None]:
    """Surrounds a search. An error that names a draft, which the user never sees, gets the user's lines."""
    try:
        yield
    except CocoError as error:
        message = trials.in_user_terms(str(error))
        if message == str(error):
            raise
        raise CocoError(message) from error


def _title(processor: Processor) -> str:
    if not isinstance(processor, Core):
        return f"{processor.name} (instruction-level, no netlist checked)"
    return f"{processor.name} with --ram macro" if processor.has_macro else processor.name


def _load_repairable(
    files: list[str], options: BuildOptions, processor: Processor, monitor: Monitor
) -> Program:
    program = load_program(files, options, monitor, processor.architecture)
    require_secret(program)
    if any(Path(file).suffix not in DIALECTS for file in files):
        raise CocoError("a linked program cannot be repaired; give its assembly or its C", program.name)
    if program.starts or program.declassifications or program.random_sources:
        cause = "a program with `start`, `declassify` or `random from` cannot be repaired"
        raise CocoError(f"{cause}; repair its routines alone", program.name)
    return program

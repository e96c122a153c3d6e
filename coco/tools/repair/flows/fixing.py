"""From a program that leaks on a core to assembly that is proved secure there."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from coco.cpu import load_core
from coco.cpu.model import DEFAULT_RAM
from coco.isa.registers import SP
from coco.labels.program import require_secret
from coco.program.loading.flags import DIALECTS
from coco.program.loading.load import load_program
from coco.program.model import BuildOptions, Program
from coco.program.source_files import write_text
from coco.report.model import Report
from coco.report.terminal import headline
from coco.simulation.runner import MAX_CYCLES
from coco.simulation.values import labelled_places
from coco.support.errors import CocoError
from coco.support.monitor import SILENT, Monitor
from coco.tools.repair.causes import Cause, causes_of
from coco.tools.repair.draft import Draft, Pad
from coco.tools.repair.equivalence import RUNS, difference
from coco.tools.repair.expansion import expand
from coco.tools.repair.flow import final_registers
from coco.tools.repair.growing import Grower, Stuck
from coco.tools.repair.listing import Line, printed
from coco.tools.repair.relocation import Moves
from coco.tools.repair.schedule import Scheduler
from coco.tools.repair.shares import Share, handled_shares
from coco.tools.repair.trial import LONG_RUN, Trials
from coco.tools.repair.trimming import Trimmer
from coco.verification.budget import STOPS, Budget, reason_for
from coco.verification.flows.program import verify
from coco.verification.settings import DEFAULT_MODEL, Settings

MOST_INSTRUCTIONS = 20_000
WINDOW, LONGEST_TRIMMED = 1200, 6000
"""Cycles of a long run: how far behind its first leak the search looks at first, and up to where it trims."""
ON_STACK, ON_RNG = "-8(sp)", "%lo(coco_rng)(zero)"

_BUILD = BuildOptions()


class Unrepairable(CocoError):
    """The program has no repair that coco can find. `exit_code` is that of a leak, or of `unproven`."""

    def __init__(self, cause: str, exit_code: int) -> None:
        super().__init__(cause)
        self.exit_code = exit_code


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
    processor, budget = load_core(core, params, ram), Budget(settings, monitor)
    rest = BuildOptions(cflags=options.cflags, entry=options.entry, args=options.args)
    with TemporaryDirectory(prefix="coco-") as name:
        try:
            original = _load_repairable(files, options, budget)
            lines, numbered = expand(files, options, Path(name), budget)
            if (count := sum(line.is_instruction for line in lines)) > MOST_INSTRUCTIONS:
                raise CocoError(
                    f"it has {count:,} instructions; the limit for a repair is {MOST_INSTRUCTIONS:,}",
                    original.name,
                )
            trials = Trials(processor, rest, settings, Path(name), numbered, stack, max_cycles, budget)
            search = _Search(original, lines, trials)
            draft = search.run()
            listed = list(draft.listed())
            target = f"{processor.name} with --ram macro" if processor.has_macro else processor.name
            head = f"// Repaired for {target} at order {order}, in the {model} model."
            text = "".join(f"{it}\n" for it in (head, *(text for text, _ in printed(listed, numbered))))
            write_text(path := Path(name, "repaired.S"), text)
            repaired = load_program([path], rest, budget)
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


def _load_repairable(files: list[str], options: BuildOptions, monitor: Monitor) -> Program:
    program = load_program(files, options, monitor)
    require_secret(program)
    if any(Path(file).suffix not in DIALECTS for file in files):
        raise CocoError("a linked program cannot be repaired; give its assembly or its C", program.name)
    if program.starts or program.declassifications or program.random_sources:
        cause = "a program with `start`, `declassify` or `random from` cannot be repaired"
        raise CocoError(f"{cause}; repair its routines alone", program.name)
    return program


class _Search:
    def __init__(self, original: Program, lines: list[Line], trials: Trials) -> None:
        self.original, self.trials, self.final = original, trials, final_registers(original)
        self.labelled = frozenset(place.register for place in labelled_places(original) if place.register)
        self.spots = self._spots(lines)
        self.plain = Draft(tuple(lines), self.spots[0])
        self.distance = max(len(trials.core.stages) - 1, 1)
        self.cycles_before = trials.run(original).cycles

    def run(self) -> Draft:
        self.trials.horizon = WINDOW if self.cycles_before > LONG_RUN else None
        while (causes := causes_of(self.plain, self.trials)) is None:
            if not self._look_further():
                return self.plain
        if self.cycles_before > LONG_RUN and causes:
            self.trials.horizon = min(it.finding.cycle for it in causes) + WINDOW
        self._require_sound_masking()
        first_horizon = self.trials.horizon
        for start in (
            self._scheduled(causes),
            *(replace(self.plain, spot=it) for it in self.spots[::-1]),
        ):
            self.trials.horizon = first_horizon
            try:
                return self._repaired(start)
            except Stuck as stuck:
                (causes,) = stuck.args
        if self.trials.horizon != first_horizon:
            self._require_sound_masking()
        raise self._refusal("no remedy helps against this", causes)

    def difference(self, draft: Draft, built: Program, runs: int) -> str | None:
        """What the draft, which is `built`, computes differently from the original."""
        moves = Moves(self.original, self.plain, draft, self.trials)
        return difference(self.original, built, moves, self.final, self.trials, runs)

    def _look_further(self) -> bool:
        if (horizon := self.trials.horizon) is None:
            return False
        self.trials.horizon = 4 * horizon if 4 * horizon < self.cycles_before else None
        return True

    def _repaired(self, start: Draft) -> Draft:
        """Trimming takes many trials, so it is done only while they are short."""
        draft = self._grown(start)
        if (self.trials.horizon or self.cycles_before) <= LONGEST_TRIMMED:
            self.trials.stage = "Removing what is not needed"
            draft = Trimmer(draft, self.trials, self.final, self.labelled).trim()
        while self._look_further():
            draft = self._grown(draft)
        return draft

    def _grown(self, start: Draft) -> Draft:
        self.trials.stage = "Adding remedies"
        return Grower(start, self.trials, self.final, self.distance, self._is_same).grow()

    def _spots(self, lines: list[Line]) -> list[str]:
        """Where dummy accesses may go: below the stack pointer if it is one, or to the random word."""
        moves = all(it.op == "addi" and it.reads == {SP} for it in lines if SP in it.writes)
        below = any(it.is_access and it.operands[-1].startswith("-") and SP in it.reads for it in lines)
        spots = [ON_STACK] * (moves and not below and SP not in {*self.labelled, *self.original.registers})
        return [ON_RNG, *spots] if self.original.rng_address else [*spots, ON_RNG]

    def _require_sound_masking(self) -> None:
        """Settled values that leak even with all instructions apart are the algorithm's own.

        Only a wide memory combines two symbols that no instruction reads together.
        """
        settings, draft = replace(self.trials.settings, model="value"), self.plain
        for _ in range(2):
            causes = causes_of(draft, self.trials, settings)
            if not causes or all(len(cause.symbols) > 1 and not cause.registers for cause in causes):
                return
            draft = replace(
                draft, pads={it.key: Pad(nops=self.distance + 2) for it in draft.lines if it.is_instruction}
            )
        if causes and causes[0].finding.mechanism == "control":
            raise self._refusal("the masking itself is wrong: no padding hides a branch on a share", causes)
        if causes and any(cause.finding.status == "leak" for cause in causes):
            raise self._refusal(
                "the masking itself is wrong: this leaks with no glitch or transition", causes
            )

    def _scheduled(self, causes: list[Cause]) -> Draft:
        built, shares = self.trials.build(self.plain), dict[int, frozenset[Share]]()
        for pc, handled in handled_shares(self.trials.run(built.program)):
            if line := built.line_at(pc):
                shares[line.key] = shares.get(line.key, frozenset()) | handled
        scheduler = Scheduler(shares, self.distance, self.trials.settings.order)
        lines, nops = scheduler.arrange(
            self.plain.lines, {it.key for cause in causes for it in cause.culprits}
        )
        unit = causes[0].finding.unit or "" if causes else ""
        return Draft(tuple(lines), self.spots[0], {key: Pad(unit, nops=count) for key, count in nops.items()})

    def _is_same(self, draft: Draft) -> bool:
        """Whether data may move so. Only runs can tell, and they must reach every instruction."""
        built = self.trials.build(self.plain)
        lines = map(built.line_at, set(self.trials.run(built.program, to_end=True).retired.tolist()))
        if {it.key for it in self.plain.lines if it.is_plain} - {it.key for it in lines if it}:
            return False
        return not self.difference(draft, self.trials.build(draft).program, runs=2)

    def _refusal(self, summary: str, causes: list[Cause]) -> Unrepairable:
        if not causes:
            return Unrepairable("the verifier reaches no verdict on this program; `coco verify` says why", 3)
        first = next((it for it in causes if it.finding.status == "leak"), causes[0])
        own = {line.key: line for line in self.plain.lines}
        culprits = [it for it in first.culprits if not it.reason or it.origin] or first.culprits
        lines = dict.fromkeys(
            f"{own[it.key].origin}  {' '.join(own[it.key].text(self.trials.numbered).split())}"
            for it in culprits
        )
        text = "\n  ".join([f"{summary}:", headline(first.finding), *lines])
        return Unrepairable(text, 1 if first.finding.status == "leak" else 3)

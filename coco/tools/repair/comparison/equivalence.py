"""Runs the original and the repair on the same inputs, and names the first result that differs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from coco.program.model import Program
from coco.simulation.memory_map import STACK_ROOM
from coco.simulation.program_run import ExecutionError, ProgramRun
from coco.simulation.values import recombine
from coco.tools.repair.code.building import Workshop
from coco.tools.repair.code.quick_runs import quick_run
from coco.tools.repair.comparison.final_state import differing_words
from coco.tools.repair.comparison.relocation import Relocation
from coco.tools.repair.listing.line import Line

RUNS = 8


def difference(
    original: Program,
    plain: Sequence[Line],
    repaired: Sequence[Line],
    built: Program,
    final: frozenset[int],
    workshop: Workshop,
    runs: int = RUNS,
) -> str | None:
    """Names what the repair changes, if anything.

    `plain` is the listing before any change, and `built` the program of `repaired`. A repair may add loads of
    a random device, so in general only recombined outputs are comparable. In every other run the devices
    therefore repeat one word, and then all data and the `final` registers must agree too. A function that
    `random from` names gives both programs the same words in those runs, call by call.
    """
    comparison = _Comparison(original, built, final, Relocation(original, plain, repaired, built, workshop))
    for seed in range(runs):
        runner = _Runner(workshop, seed, one_draw=seed % 2 == 0)
        if changed := comparison.difference(runner):
            return changed
    return None


@dataclass
class _Runner:
    """A runner runs programs on one input."""

    workshop: Workshop
    seed: int
    one_draw: bool
    to_end: bool = True
    is_quick: bool = True

    def run(self, program: Program) -> ProgramRun:
        if self.is_quick:
            return quick_run(
                self.workshop, program, to_end=self.to_end, seed=self.seed, one_draw=self.one_draw
            )
        return self.workshop.run(program, to_end=self.to_end, seed=self.seed, one_draw=self.one_draw)

    def run_original(self, program: Program) -> ProgramRun:
        """Runs to the program's end, or only to its stop if what follows that cannot run."""
        try:
            return self.run(program)
        except ExecutionError:
            if not program.stops:
                raise
        self.to_end = False
        return self.run(program)


@dataclass(frozen=True)
class _Comparison:
    original: Program
    built: Program
    final: frozenset[int]
    relocation: Relocation

    def difference(self, runner: _Runner) -> str | None:
        old = runner.run_original(self.original)
        try:
            new = runner.run(self.built)
        except ExecutionError as error:
            return f"how it ends ({error})"
        if new.simulator != old.simulator:  # A model and a core draw different masks from one seed.
            runner.is_quick = False
            return self.difference(runner)

        new_outputs = _outputs(new)
        for name, expected in _outputs(old).items():
            if new_outputs.get(name) != expected:
                return f"output {name}"
        return self._changed_word(old, new, runner) if runner.one_draw else None

    def _changed_word(self, old: ProgramRun, new: ProgramRun, runner: _Runner) -> str | None:
        """Names a register or a word of data that differs, unless it points to the same place in both."""
        registers = self.final if runner.to_end else frozenset()
        code_pointers = []
        for name, (before, after) in differing_words(old, new, registers).items():
            if _is_same_on_stack(old, before, new, after) or self.relocation.is_same_datum(before, after):
                continue
            if not self.relocation.is_same_code(before, after):
                return name
            code_pointers.append(name)
        if not code_pointers:
            return None
        # A number may equal an address by chance. Only a true address changes when all the code moves.
        addresses = differing_words(old, runner.run(self.relocation.displaced), registers)
        return next((name for name in code_pointers if name not in addresses), None)


def _is_same_on_stack(old: ProgramRun, before: int, new: ProgramRun, after: int) -> bool:
    """Says whether two words point equally deep into the stacks, which lie above each program's data."""
    depth = old.memory_map.stack_top - before
    return 0 <= depth <= STACK_ROOM and new.memory_map.stack_top - after == depth


def _outputs(run: ProgramRun) -> dict[str, int]:
    return {
        annotation.name: recombine(annotation, [run.read(place) for place in annotation.places])
        for annotation in run.program.annotations
        if annotation.kind == "output"
    }

"""Finds out why a program leaks by value, by verifying variants of it.

The masking may be wrong. But the compiler may also have regrouped it, or its masks may lack a label. The
variants only choose the advice, and never change a verdict.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from coco.isa.instruction import Flow
from coco.program.loading.load import load_program
from coco.program.model import BuildOptions, Program
from coco.program.source_files import read_text, write_text
from coco.report.model import Finding, Report
from coco.simulation.program_run import ExecutionError, ProgramRun
from coco.support.errors import CocoError
from coco.support.monitor import Monitor, Step
from coco.verification.advice import MASKING_FAILS, REMASK
from coco.verification.budget import STOPS, Budget
from coco.verification.explain.unlabelled_masks import has_masks, possible_masks
from coco.verification.flows.session import Session
from coco.verification.flows.start import labelled_run

SECONDS = 30
"""All variants together may take this long."""
SPARE_CYCLES = 20_000
"""A variant may run for twice as long as the original took to leak, and then for this many cycles."""
MOST_MASKS = 6
MOST_MASKS_TRIED_ALONE = 3

_C_SUFFIXES = (".c", ".h", ".cc", ".cpp", ".hpp")
_KEEP_APART = 'Keep the terms apart with `__asm__ volatile("" : "+r"(term))`.'
_UNMASKED_AT_START = (
    "This holds a secret without a mask when checking starts, and the run still reads it. "
    "Put the `start` behind the last use of the plain secret."
)


Simulate = Callable[[Program, int, Monitor], ProgramRun]


def diagnose(
    session: Session, execution: ProgramRun, options: BuildOptions | None, simulate: Simulate
) -> None:
    """Gives the session's leaks by value the advice that fits their cause.

    `options` are None if coco cannot build the program again.
    """
    leaks = [finding for finding in session.report.findings if finding.advice == MASKING_FAILS]
    if leaks:
        diagnosis = _Diagnosis(session, execution, leaks[0], options, simulate)
        session.replace_advice(MASKING_FAILS, diagnosis.advice())


class _Diagnosis:
    """A diagnosis looks into the first leak by value of one run."""

    def __init__(
        self,
        session: Session,
        execution: ProgramRun,
        leak: Finding,
        options: BuildOptions | None,
        simulate: Simulate,
    ) -> None:
        self._execution, self._program = execution, execution.program
        self._leak = leak
        self._options = options
        self._simulate = simulate
        self._settings = replace(session.settings, model="value", timeout=SECONDS, exhaustive=False)
        self._budget = Budget(self._settings, Step(session.budget, "Looking for the cause of the leak"))
        self._is_stopped = session.was_stopped

    def advice(self) -> str:
        """Returns what to say in place of `MASKING_FAILS`."""
        leak = self._leak
        is_at_start = self._execution.start is not None and leak.cycle == 0
        may_be_regrouped = _is_in_c(leak) and not self._program.is_as_written and not is_at_start
        as_written = self._variant() if may_be_regrouped and self._program.has_c_sources else None
        if as_written is not None and as_written.verdict != "leak" and as_written.cycles:
            return _about_the_compiler(as_written)

        masks = [*self._likely_sources(), *possible_masks(self._execution)][:MOST_MASKS]
        if missing := self._masks_that_help(masks):
            return f"The leak goes away with {_quoted(missing)}. Add that if it is true, or else {REMASK}"
        if masks and not has_masks(self._execution):
            return (
                "No mask has a label, so each counts as a constant. Name their source, as perhaps in "
                f"{_quoted(masks[:1])}, or with `random from FUNCTION`. If the code needs none, {REMASK}"
            )
        if is_at_start:
            return _UNMASKED_AT_START
        if as_written is not None and as_written.verdict == "leak":
            place = _place_of(as_written.ranked[0])
            return f"The masking itself fails: the code leaks {place} even with --as-written. There, {REMASK}"
        if may_be_regrouped:
            return (
                "Either the masking is wrong, or the compiler has regrouped it. "
                "To tell which, verify the C sources with --as-written."
            )
        return MASKING_FAILS

    def _likely_sources(self) -> list[str]:
        """Returns `random from` for each function that looks like a source of masks."""
        from coco.program.template.drafting import likely_sources

        options = self._options
        if options is None:
            return []
        if self._program.has_c_sources:  # An inlined function may leave no trace in the optimised build.
            options = replace(options, cflags=(*options.cflags, "-O0"), as_written=False)
        elif not _calls_a_function(self._execution):
            return []
        with self._attempt():
            return likely_sources(
                self._program.files, options, self._budget, self._program.instruction_set.name
            )
        return []

    def _masks_that_help(self, masks: Sequence[str]) -> Sequence[str]:
        """Returns annotations with which the run no longer leaks by value: one of these, all, or none."""
        choices: list[Sequence[str]] = [[mask] for mask in masks[:MOST_MASKS_TRIED_ALONE]]
        if len(masks) > 1:
            choices.append(masks)
        for chosen in choices:
            report = self._variant(chosen)
            if report is None or report.findings:
                continue
            # Of a long run, there is time for only the beginning.
            if report.verdict == "secure" or report.cycles > 2 * self._leak.cycle:
                return chosen
        return ()

    def _variant(self, annotations: Sequence[str] = ()) -> Report | None:
        """Verifies the program as written, with further annotations. Returns None if that is not possible."""
        if self._options is not None and not self._is_stopped:
            with self._attempt():
                return self._verify_beginning(self._rebuilt(self._options, annotations))
        return None

    def _verify_beginning(self, program: Program) -> Report:
        """Verifies a short program in full, and a long one until well behind the leak."""
        most_cycles = 2 * (self._execution.first_cycle + self._leak.cycle) + SPARE_CYCLES
        try:
            return self._up_to_first_leak(self._simulate(program, most_cycles, self._budget))
        except ExecutionError as error:
            if len(error.execution.stage_pcs) < most_cycles:
                raise
            return replace(self._up_to_first_leak(error.execution), incomplete="the run is long")

    @contextmanager
    def _attempt(self) -> Iterator[None]:
        """Ends the block if a guess is refused. A limit or Ctrl-C also ends the whole diagnosis."""
        try:
            yield
        except CocoError:
            pass
        except STOPS:
            self._is_stopped = True

    def _rebuilt(self, options: BuildOptions, annotations: Sequence[str]) -> Program:
        given = "" if options.labels is None else read_text(str(options.labels))
        with TemporaryDirectory(prefix="coco-") as scratch:
            labels = Path(scratch, "labels.txt")
            write_text(labels, "\n".join([given, *annotations]))
            options = replace(options, labels=labels, as_written=self._program.has_c_sources)
            return load_program(
                self._program.files, options, self._budget, self._program.instruction_set.name
            )

    def _up_to_first_leak(self, execution: ProgramRun) -> Report:
        session = Session(replace(self._settings, timeout=None), self._budget, {}, {})
        with session.checking(labelled_run(execution, self._budget)) as checker:
            for batch in checker.batches():
                checker.propagate(batch)
                checker.solve()
                checker.explain()
                if checker.first_leak is not None:
                    checker.ended_by = "there is a leak"
            checker.conclude()
        self._is_stopped = session.was_stopped
        return session.report


def _about_the_compiler(as_written: Report) -> str:
    if as_written.verdict == "secure":
        return (
            f"The compiler has regrouped this code: with --as-written, it is secure by value. {_KEEP_APART}"
        )
    return (
        "The compiler may have regrouped this code: with --as-written, a short check of "
        f"{as_written.cycles:,} cycles found no leak by value. Verify it so in full. {_KEEP_APART}"
    )


def _calls_a_function(execution: ProgramRun) -> bool:
    instructions = map(execution.program.instruction_at, set(execution.retired.tolist()))
    return any(instruction.flow is Flow.CALL for instruction in instructions)


def _is_in_c(leak: Finding) -> bool:
    return any((culprit.file or "").endswith(_C_SUFFIXES) for culprit in leak.instructions)


def _place_of(leak: Finding) -> str:
    located = [culprit for culprit in leak.instructions if culprit.file]
    if not located:
        return f"in cycle {leak.cycle}"
    place = f"at {located[-1].file}:{located[-1].line}"
    calls = located[-1].inlined
    return f"{place}, inlined at {calls[-1].file}:{calls[-1].line}," if calls else place


def _quoted(annotations: Sequence[str]) -> str:
    return " and ".join(f"`{annotation}`" for annotation in annotations)

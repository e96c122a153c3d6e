"""The direct method: checks every probe of a run alone, and then sets of probes.

A run is checked in batches of cycles, so that memory stays bounded and a leak is found early. Each batch goes
through three steps: `propagate`, `solve` and `explain`.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import takewhile
from time import monotonic

from coco import _kernel
from coco.netlist.model import Kind
from coco.report.model import Report
from coco.solver.judgement import Judgement
from coco.solver.ladder import Ladder
from coco.solver.probes import ProbeSearch
from coco.solver.screening import SCREENED, judge_or_screen
from coco.solver.workers import Workers
from coco.support.monitor import Monitor, Stopped
from coco.trace.faults import explained_faults
from coco.verification.advice import note_too_few_shares
from coco.verification.budget import STOPS, reason_for
from coco.verification.checkpoint_file import CheckpointFile
from coco.verification.engine import start_engine
from coco.verification.explain.findings import Findings
from coco.verification.explain.recorder import Recorder
from coco.verification.explain.vacuity import note_unread_secrets, refuse_wiped_secrets
from coco.verification.methods.checkpoints import Checkpoints, Prover
from coco.verification.methods.domains import DomainProof, domain_prover, proofs_by_domains
from coco.verification.methods.history import History
from coco.verification.methods.joint import JointSearch
from coco.verification.scouting import find_declassified
from coco.verification.settings import DEFAULT_NOTION, Settings
from coco.verification.subject import Subject

LONGEST_BATCH = 1024
"""Cycles. Batches start short and shrink after a leak, since a view that is known to leak costs nothing."""
LONG_RUN = 100_000
"""Cycles. The progress of a longer run names the function that it has come to."""
MOST_SPANS = 1_000_000
"""A run ends once its report holds this many runs of cycles in which a net leaks."""
MOST_EFFORT = 10_000_000
"""A run with a confirmed leak ends once the ladder has worked this much, unless it is exhaustive."""
MOST_FUTILE_EFFORT = 4_000_000
"""Deep views are screened once the ladder has worked this much on views that it has left unproven."""
WORD_COST = 4
"""A view of whole words takes about this many times the work that the ladder counts for it."""
STEPS = (
    "domains",
    "support",
    "sweep",
    "rebasing",
    "words",
    "sat",
    "exact",
    "cut",
    "sampling",
    "unproven",
    "same shape",
    "same component",
)


def check(checker: Checker, blank: Report) -> Report:
    """Runs a checker and fills in the report. A run that is stopped reports what it has checked."""
    with checker.until_stopped():
        checker.run()
    return checker.fill_in(blank)


class Checker:
    """A checker steers the kernel and the solver through one run, and gathers the findings.

    A *view* is the set of labelled values that a probe sees. It is *doubtful* if it leaks or is unproven.
    """

    is_for_people = True
    """Whether someone may browse a report with findings, so that it needs trails and a context."""

    def __init__(self, subject: Subject, settings: Settings, monitor: Monitor) -> None:
        self.subject, self.settings, self.monitor = subject, settings, monitor
        self.started = monotonic()
        self.engine = start_engine(subject, settings)
        self.assumptions = subject.assumptions() + find_declassified(self.engine, subject, monitor)
        self.release_cycles = [value.cycle for value in subject.labels.declassified[: self.engine.visits]]
        self.ladder = Ladder(self.engine, Workers(settings.threads, self.tick), settings.solver == "sat")
        self.probe_search = ProbeSearch(self.engine, self.ladder, settings.order)
        self.by_domains = DomainProof()
        self.checkpoints: Checkpoints | None = None
        self.history = History(self.engine, self.ladder, self.tick)
        self.recorder = Recorder(subject, self.engine)
        self.findings = Findings(subject, settings, self.engine, self.ladder, self.recorder)
        self.doubts: list[Judgement] = []  # one for each doubtful view; the kernel keeps its index
        self.checked = 0  # how many cycles are done
        self.notes = subject.notes()
        self.first_leak: int | None = None  # the earliest cycle with a confirmed leak
        self.ended_by: str | None = None  # why no further batch is played
        self.stop_reason: str | None = None  # why the run was left unfinished
        self.cut_short: int | None = None  # from this cycle on, views were left unjudged
        self.components_done: tuple[int, int] | None = None  # above order 1: how many, and out of how many

    def run(self) -> None:
        """Checks the whole run. Raises `Stopped` if cycles are left."""
        for batch in self.batches():
            self.propagate(batch)
            self.solve()
            self.explain()
        self.conclude()

    def resume(self, file: CheckpointFile) -> None:
        """Goes on from the proof that the file holds, if it exists, and saves the rest of the run in it."""
        self.checkpoints = Checkpoints(file)
        self.checkpoints.resume(self.engine)
        self.assumptions += self.checkpoints.assumptions(self.unit)
        self.checked = self.checkpoints.resumed_cycles

    def _note_proof(self, prover: Prover) -> None:
        is_in_doubt = self.doubts or self.engine.tainted is not None or self.subject.labels.is_provisional
        if self.checkpoints and self.checked > 0 and not is_in_doubt:
            self.checkpoints.note_proof(prover, self.checked, self.settled())

    def prove_by_domains(self) -> None:
        """Takes the cycles that need no engine, and brings the engine up to any that are left."""
        if prover := domain_prover(self.engine, self.subject.labels, self.settings):
            if self.checkpoints:
                self.checkpoints.resume(prover)
            for proof in proofs_by_domains(prover, self.settings):
                self.by_domains, self.checked = proof, proof.cycles
                self._note_proof(prover)
                self.tick()
        if 0 < self.checked < self.subject.cycles:
            self._hand_over_to_engine()

    def _hand_over_to_engine(self) -> None:
        """Leads the engine to the first cycle that is not proved, or else has it check all of them."""
        self.history.pass_over(self.checked, lambda: self._note_proof(self.engine))
        if self.engine.tainted is not None:  # It cannot follow a branch that only tables show to be constant.
            self.checked, self.by_domains = 0, DomainProof()
            self.history.start_again()

    def batches(self) -> Iterator[range]:
        """Yields the cycles to take next. Batches grow for as long as nothing is doubtful."""
        self.prove_by_domains()
        if self.checked == self.subject.cycles:
            return
        length = 1
        while self.engine.cycle < self.subject.cycles - 1 and not self.ended_by:
            self.tick()
            self.history.free_if_due()
            self._note_proof(self.engine)
            if self.may_run_ahead():
                self.run_ahead()
                continue
            earlier_doubts = len(self.doubts)
            first = self.engine.cycle + 1
            # Nothing is checked before cycle 0, so those cycles go by in long batches.
            end_of_lead_in = min(first + LONGEST_BATCH, 0)
            end = max(first + length, end_of_lead_in)
            # One batch is judged by one rule, so it ends where another value is declassified.
            self.ladder.declassify(self.values_known_in(first))
            yield range(first, min(end, *self.ends_after(first)))
            self.note_checked()
            is_clean = len(self.doubts) == earlier_doubts
            is_sampled_whole = self.is_screening and self.first_leak is None  # One sample serves a batch.
            length = min(2 * length, self.longest_batch()) if is_clean or is_sampled_whole else 1

    def may_run_ahead(self) -> bool:
        # Tests take every third cycle this way.
        is_held_back = self.settings.forgets_always and self.engine.cycle % 3 != 1
        return not (self.release_cycles or self.doubts or is_held_back) and self.engine.may_run_ahead

    def run_ahead(self) -> None:
        """Lets the kernel take a stretch of cycles alone, in which propagation and proofs overlap."""
        last = self.engine.cycle + 1 if self.settings.forgets_always else self.subject.cycles - 1
        while self.engine.run_ahead(last):
            self.tick()
        self.note_checked()

    def longest_batch(self) -> int:
        return 1 if self.settings.forgets_always else LONGEST_BATCH * self.engine.batch_scale

    def values_known_in(self, cycle: int) -> int:
        """Returns how many of the declassified values the attacker knows in a cycle."""
        return len(list(takewhile(lambda release: release <= cycle, self.release_cycles)))

    def ends_after(self, cycle: int) -> list[int]:
        """Returns the later cycles in which a value is declassified, and the end of the run."""
        return sorted({release for release in self.release_cycles if release > cycle} | {self.subject.cycles})

    def propagate(self, batch: range) -> None:
        """Follows the labels through a batch of cycles, which gives each probe its view."""
        self.history.propagate(batch)

    def solve(self) -> None:
        """Judges the batch's new views. If the run is stopped meanwhile, a confirmed leak is not lost."""
        earlier_doubts = len(self.doubts)
        try:
            self._judge_new_views()
        except STOPS:
            if any(judgement.evidence for judgement in self.doubts[earlier_doubts:]):
                self._explain_in_a_hurry()
            raise

    def explain(self) -> None:
        """Turns the batch's doubtful views, and a label on a control output, into findings."""
        if not self.batch_has_doubts():
            return
        for _ in self._blame_cycles(all_judged=True):
            self.note_checked()
            if self.findings:  # a stop must not lose the first one
                self.tick()
        if self.engine.tainted is not None:
            self.findings.add_control(self.engine.tainted)
            self.ended_by = "the run's control flow depends on a labelled value"

    def conclude(self) -> None:
        """Goes on from single probes to sets of them, above order 1. Raises `Stopped` if cycles are left."""
        if self.settings.order > 1:
            self.check_sets_of_probes()
        if self.checked < self.subject.cycles:
            raise Stopped(self.ended_by)
        if self.subject.labels.is_provisional and not self.findings:
            raise Stopped(
                "a branch may depend on a label, so it is not known which labels the start may drop"
            )

    @contextmanager
    def until_stopped(self) -> Iterator[None]:
        """Surrounds the checking. A limit or Ctrl-C ends the block and leaves its `stop_reason`."""
        subject = self.subject
        with closing(self.ladder.workers), explained_faults(subject.netlist, subject.trace.starts_low):
            try:
                yield
            except STOPS as stop:
                self.stop_reason = reason_for(stop, self.settings)

    @property
    def unit(self) -> str:
        return "cycles" if self.subject.has_gates else "steps"

    @property
    def was_stopped(self) -> bool:
        """Whether a limit or Ctrl-C has ended the run, and not the checker itself."""
        return self.stop_reason not in (None, self.ended_by)

    def fill_in(self, blank: Report) -> Report:
        """Returns the report of the checking. Refuses a proof whose labels had no effect."""
        subject, netlist = self.subject, self.subject.netlist
        if self.checkpoints and self.was_stopped:
            self.notes += self.checkpoints.keep(self.unit)
        if not self.stop_reason and not self.findings:
            refuse_wiped_secrets(subject, set(self.engine.wiped))
            self.notes += subject.check_label_use()
        tick = None if self.was_stopped else self.tick
        findings = self.findings.finish(tick if self.is_for_people else None)
        if self.is_screening:
            self.notes.append(SCREENED)
        if findings and self.settings.notion == DEFAULT_NOTION:
            self.notes += note_too_few_shares(subject.labels, self.settings.order)
        if self.checked == subject.cycles:
            self.notes += note_unread_secrets(subject, self.unread_secrets(), findings)
        report = replace(
            blank,
            cycles=self.checked,
            gates=netlist.gates,
            findings=findings,
            incomplete=f"{self.stop_reason}; {self.what_is_left()}" if self.stop_reason else None,
            assumptions=tuple(self.assumptions),
            notes=tuple(self.notes),
            tied_nets=tuple(netlist.names[net] for net in netlist.nets_of(Kind.TIED)),
            settled=self.settled(),
            seconds={"verify": monotonic() - self.started},
        )
        if not self.is_for_people and findings:
            return report
        return self.recorder.with_context(report, tick)

    def unread_secrets(self) -> set[int]:
        if self.by_domains.cycles == self.subject.cycles:
            return set(self.by_domains.unread_secrets or ())
        return set(self.engine.unread_secrets())

    def batch_has_doubts(self) -> bool:
        return self.engine.has_doubtful_views() or self.engine.tainted is not None

    def check_sets_of_probes(self) -> None:
        """Checks sets of probes up to the first leak of a single one. What matters after it is that leak."""
        end = self.checked if self.first_leak is None else self.first_leak
        joint = JointSearch(self.probe_search, self.findings)
        try:
            for components in self.components_by_rule(end):
                for done, component in enumerate(components):
                    self.components_done = done, len(components)
                    joint.search(component)
                    self.tick()
                if joint.has_leaks():
                    break
            self.components_done = 1, 1
        except STOPS:
            self.findings.hurried = True
            raise
        finally:
            # What was found before a stop is still reported.
            self.monitor = Monitor()
            joint.report()
        if self.probe_search.has_skipped:
            self.notes.append("Beside an unproven set of probes, not all others were judged. Some may leak.")

    def components_by_rule(self, end: int) -> Iterator[list[_kernel.Component]]:
        """Yields the components up to each cycle that declassifies a value, and last up to the `end`.

        Each time, the ladder knows the values that are declassified before that cycle, and no others.
        """
        for bound in [*(cycle for cycle in self.ends_after(0) if cycle < end), end]:
            self.ladder.declassify(self.values_known_in(bound - 1))
            yield self.probe_search.components(bound)

    def _judge_new_views(self) -> None:
        """Asks the ladder about each view that the kernel's own quick proofs leave open."""
        self.engine.begin_triage()
        while (views := self.engine.triage()) is not None:
            self.tick()
            self._take_offer()
            judgements = self.judgements_of([nodes for _, nodes in views])
            for (view, _), judgement in zip(views, judgements, strict=True):
                if self.needs_history(judgement):
                    self.history.recall()
                    self.engine.begin_triage()
                    break
                self.record(view, judgement)
                if self.give_up_if_due():
                    break

    def judgements_of(self, views: list[list[int]]) -> Iterator[Judgement]:
        return judge_or_screen(self.engine, self.ladder, views, lambda: self.is_screening)

    @property
    def is_screening(self) -> bool:
        """Whether the ladder has toiled so long in vain that deep views must be screened for it."""
        return bool(self.doubts) and self._exceeds(self.ladder.futile_effort, MOST_FUTILE_EFFORT)

    def _exceeds(self, effort: int, limit: int) -> bool:
        cost = effort if self.subject.has_gates else effort * WORD_COST
        return cost > limit and not self.settings.exhaustive

    def needs_history(self, judgement: Judgement) -> bool:
        """Says whether a view must be judged again, since only a proof counts once the history is freed."""
        return judgement.status != "secure" and self.engine.has_forgotten

    def _take_offer(self) -> None:
        """Tries the steps for arithmetic on the views that the kernel offers before any dearer step."""
        for view in self.ladder.proved_in_haste(self.engine.take_offer()):
            self.engine.set_secure(view)

    def record(self, view: int, judgement: Judgement) -> None:
        """Tells the kernel how a view was judged."""
        if judgement.status == "secure":
            self.engine.set_secure(view)
            return
        self.engine.set_doubtful(view, len(self.doubts), judgement.status == "leak")
        self.doubts.append(judgement)
        if judgement.status == "leak":
            cycle = self.engine.first_cycle(view)
            self.first_leak = cycle if self.first_leak is None else min(self.first_leak, cycle)

    def give_up_if_due(self) -> bool:
        """Ends the search for more leaks once it has cost too much. Returns whether it did so just now.

        The cycles before the first leak are still judged.
        """
        is_too_costly = self._exceeds(self.ladder.effort, MOST_EFFORT)
        if not is_too_costly or self.first_leak is None or self.cut_short is not None:
            return False
        self.cut_short = max(self.first_leak, self.checked)
        self.engine.skip_from(self.cut_short)
        self.ended_by = "there are many leaks, and only --exhaustive goes on to find them all"
        return True

    def _blame_cycles(self, all_judged: bool) -> Iterator[list[Judgement]]:
        """Plays the batch again, and traces each leaking net to its cause. Yields each cycle's new leaks."""
        engine, end = self.engine, self.engine.cycle
        engine.rewind()
        while engine.cycle < end:
            engine.film_cycle()
            if engine.cycle < 0:
                continue
            roots = [(net, self.doubts[index]) for net, index in engine.find_roots(all_judged)]
            causes = self.findings.add_roots(roots)
            span_count = engine.blame(causes)
            if span_count > MOST_SPANS:
                self.ended_by = "so many gates leak that the report is full"
            yield [judgement for _, judgement in roots]

    def _explain_in_a_hurry(self) -> None:
        """Reports the first leak that was confirmed before the run was stopped."""
        self.findings.hurried = True
        for judgements in self._blame_cycles(all_judged=False):
            if any(judgement.evidence for judgement in judgements):
                break

    def tick(self) -> None:
        """Shows progress, which is also when the monitor may stop the run."""
        if self.components_done:
            self.monitor.tick(f"Searching sets of {self.settings.order} probes", *self.components_done)
        else:
            function = self.subject.function_in(self.checked) if self.subject.cycles > LONG_RUN else None
            stage = f"Verifying, in {function}" if function else "Verifying"
            self.monitor.tick(stage, self.checked, self.subject.cycles)

    def note_checked(self) -> None:
        """Counts the cycles played so far as checked, except those whose views were skipped."""
        played = max(0, self.engine.cycle + 1)
        self.checked = played if self.cut_short is None else min(played, self.cut_short)

    def what_is_left(self) -> str:
        """Says what a run that ended early has not checked."""
        left = []
        if self.checked < self.subject.cycles:
            left.append(f"{self.unit} {self.checked} to {self.subject.cycles - 1} were not checked")
        done, total = self.components_done or (0, 1)
        if self.settings.order > 1 and done < total:
            left.append("sets of two or more probes were not all checked")
        return ", and ".join(left) or "the findings may be incomplete"

    def settled(self) -> dict[str, int]:
        """Returns how many views there were, and how much each step of the ladder settled."""
        views, support, sweep, cut, rebasing = self.engine.tally
        counts = self.ladder.settled.copy()
        counts.update(
            self.by_domains.settled, views=views, support=support, sweep=sweep, cut=cut, rebasing=rebasing
        )
        if self.checkpoints:
            counts += self.checkpoints.earlier_settled
        return {step: counts[step] for step in ("views", *STEPS)}

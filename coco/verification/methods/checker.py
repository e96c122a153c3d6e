"""Steers the kernel through a run: every probe alone, and then sets of probes."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from time import monotonic

from coco.netlist.model import Kind
from coco.report.model import Report
from coco.solver.judgement import Judgement
from coco.solver.ladder import Ladder
from coco.solver.workers import Workers
from coco.support.monitor import Monitor, Stopped
from coco.trace.faults import explained_faults
from coco.verification.budget import STOPS, reason_for
from coco.verification.engine import start_engine
from coco.verification.explain.findings import Findings
from coco.verification.explain.recorder import Recorder
from coco.verification.explain.vacuity import note_unread_secrets, refuse_wiped_secrets
from coco.verification.methods.joint import JointSearch
from coco.verification.settings import Settings
from coco.verification.subject import Subject

LONGEST_BATCH = 1024
"""Cycles. Batches start short and shrink after a leak, since a view that is known to leak costs nothing."""
MOST_SPANS = 1_000_000
"""A run ends once its report holds this many runs of cycles in which a net leaks."""
MOST_EFFORT = 10_000_000
"""A run with a confirmed leak ends once the ladder has worked this much, unless it is exhaustive."""
STEPS = ("support", "sweep", "sat", "exact", "cut", "sampling", "unproven", "same shape", "same component")


def check(checker: Checker, blank: Report) -> Report:
    """Fill in a report. A run that is stopped or interrupted reports what it has checked."""
    subject, settings, incomplete = checker.subject, checker.settings, None
    with closing(checker.ladder.workers), explained_faults(subject.netlist, subject.trace.starts_low):
        try:
            checker.run()
        except STOPS as stop:
            incomplete = reason_for(stop, settings)
    if not incomplete and not checker.findings:
        refuse_wiped_secrets(subject, set(checker.engine.wiped))
        checker.notes += subject.check_label_use()
    netlist, findings = subject.netlist, checker.findings.finish()
    if checker.checked == subject.cycles:
        checker.notes += note_unread_secrets(subject, set(checker.engine.unread_secrets()), findings)
    return replace(
        blank,
        cycles=checker.checked,
        gates=netlist.gates,
        findings=findings,
        incomplete=incomplete and f"{incomplete}; {checker.what_is_left()}",
        assumptions=tuple(subject.assumptions()),
        notes=tuple(checker.notes),
        tied_nets=tuple(netlist.names[net] for net in netlist.nets_of(Kind.TIED)),
        settled=checker.settled(),
        seconds={"verify": monotonic() - checker.started},
        context=checker.recorder.context(findings, checker.checked),
    )


class Checker:
    def __init__(self, subject: Subject, settings: Settings, monitor: Monitor) -> None:
        self.subject, self.settings, self.monitor = subject, settings, monitor
        self.started = monotonic()
        self.engine = start_engine(subject, settings)
        self.ladder = Ladder(self.engine, Workers(settings.threads, self.tick), settings.solver == "sat")
        self.recorder = Recorder(subject, self.engine)
        self.findings = Findings(subject, settings, self.engine, self.ladder, self.recorder)
        self.explanations: list[Judgement] = []
        self.checked = 0
        self.notes = subject.notes()
        self.first_leak: int | None = None
        self.ended_by: str | None = None
        self.cut_short: int | None = None  # from this cycle on, views were left unjudged
        self.components_done: tuple[int, int] | None = None

    def tick(self) -> None:
        if self.components_done:
            self.monitor.tick(f"Searching sets of {self.settings.order} probes", *self.components_done)
        else:
            self.monitor.tick("Verifying", self.checked, self.subject.cycles)

    def run(self) -> None:
        self.check_single_probes()
        if self.settings.order > 1:
            self.check_sets_of_probes()
        if self.checked < self.subject.cycles:
            raise Stopped(self.ended_by)

    def what_is_left(self) -> str:
        left = []
        if self.checked < self.subject.cycles:
            left.append(f"cycles {self.checked} to {self.subject.cycles - 1} were not checked")
        done, total = self.components_done or (0, 1)
        if self.settings.order > 1 and done < total:
            left.append("sets of two or more probes were not all checked")
        return ", and ".join(left) or "the findings may be incomplete"

    def settled(self) -> dict[str, int]:
        views, support, sweep = self.engine.tally
        counts = self.ladder.settled.copy()
        counts.update(support=support, sweep=sweep)
        return {"views": views} | {step: counts[step] for step in STEPS}

    def check_single_probes(self) -> None:
        engine, size, last = self.engine, 1, self.subject.cycles - 1
        while engine.cycle < last and not self.ended_by:
            self.tick()
            known = len(self.explanations)
            early = min(engine.cycle + LONGEST_BATCH, -1)
            engine.play_batch(min(last, max(engine.cycle + size, early)))
            try:
                self.judge_new_views()
            except STOPS:
                if any(judgement.evidence for judgement in self.explanations[known:]):
                    self.explain_in_a_hurry()
                raise
            if engine.has_doubtful_views() or engine.tainted is not None:
                self.explain_batch()
            self.note_checked()
            size = min(2 * size, LONGEST_BATCH) if known == len(self.explanations) else 1

    def note_checked(self) -> None:
        played = max(0, self.engine.cycle + 1)
        self.checked = played if self.cut_short is None else min(played, self.cut_short)

    def judge_new_views(self) -> None:
        engine = self.engine
        engine.begin_triage()
        while (views := engine.triage()) is not None:
            self.tick()
            for (view, _), judgement in zip(views, self.ladder.judge([it for _, it in views]), strict=True):
                self.record(view, judgement)
                if self.has_seen_enough():
                    break

    def record(self, view: int, judgement: Judgement) -> None:
        if judgement.status == "secure":
            self.engine.set_secure(view)
            return
        self.engine.set_doubtful(view, len(self.explanations), judgement.status == "leak")
        self.explanations.append(judgement)
        if judgement.status == "leak":
            cycle = self.engine.first_cycle(view)
            self.first_leak = cycle if self.first_leak is None else min(self.first_leak, cycle)

    def has_seen_enough(self) -> bool:
        """Whether this is the moment to give up on more leaks. Cycles before the first are still judged."""
        spent = self.ladder.effort > MOST_EFFORT and not self.settings.exhaustive
        if not spent or self.first_leak is None or self.cut_short is not None:
            return False
        self.cut_short = max(self.first_leak, self.checked)
        self.engine.skip_from(self.cut_short)
        self.ended_by = "there are many leaks, and only --exhaustive goes on to find them all"
        return True

    def blame_cycles(self, all_judged: bool) -> Iterator[list[Judgement]]:
        """Play the batch again, and trace each leaking net to its cause. Yields each cycle's new leaks."""
        engine, end = self.engine, self.engine.cycle
        engine.rewind()
        while engine.cycle < end:
            engine.film_cycle()
            if engine.cycle >= 0:
                roots = [(net, self.explanations[index]) for net, index in engine.find_roots(all_judged)]
                if engine.blame(self.findings.add_roots(roots)) > MOST_SPANS:
                    self.ended_by = "so many gates leak that the report is full"
                yield [judgement for _, judgement in roots]

    def explain_in_a_hurry(self) -> None:
        """Report the first leak that was confirmed before the run was stopped."""
        self.findings.hurried = True
        for judgements in self.blame_cycles(all_judged=False):
            if any(judgement.evidence for judgement in judgements):
                break

    def explain_batch(self) -> None:
        engine = self.engine
        for _ in self.blame_cycles(all_judged=True):
            self.note_checked()
            if self.findings:  # a stop must not lose the first one
                self.tick()
        if engine.tainted is not None:
            self.findings.add_control(engine.tainted)
            self.ended_by = "the run's control flow depends on a labelled value"

    def check_sets_of_probes(self) -> None:
        """Only up to the first leak of a single probe: what matters after it is that leak."""
        components = self.engine.components(self.checked if self.first_leak is None else self.first_leak)
        joint = JointSearch(self.ladder, self.findings, self.settings.order)
        try:
            for done, component in enumerate(components):
                self.components_done = done, len(components)
                joint.search(component)
            self.components_done = len(components), len(components)
        except STOPS:
            self.findings.hurried = True
            raise
        finally:
            # What was found before a stop is still reported.
            self.monitor = Monitor()
            joint.report()
        if joint.has_doubts():
            self.notes.append("Beside an unproven set of probes, not all others were judged. Some may leak.")

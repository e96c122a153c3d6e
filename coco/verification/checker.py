"""Steers the kernel through a run: every probe alone, and then sets of probes."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from time import monotonic

from coco.errors import CocoError
from coco.monitor import Monitor, Stopped
from coco.netlist.model import Kind
from coco.report.model import Report
from coco.solver.judgement import Judgement
from coco.solver.ladder import Ladder
from coco.solver.workers import Workers
from coco.verification.budget import STOPS, reason_for
from coco.verification.engine import explained_faults, start_engine
from coco.verification.findings import Findings
from coco.verification.joint import JointSearch
from coco.verification.settings import Settings
from coco.verification.subject import Subject

LONGEST_BATCH = 1024
"""Cycles. Batches start short and shrink after a leak, since a view that is known to leak costs nothing."""
MOST_SPANS = 1_000_000
"""A run ends once its report holds this many runs of cycles in which a net leaks."""
MOST_EFFORT = 10_000_000
"""A run with a confirmed leak ends once the ladder has worked this much, unless it is exhaustive."""
STEPS = ("support", "sweep", "sat", "exact", "cut", "sampling", "unproven", "same shape", "same component")


def check(subject: Subject, settings: Settings, monitor: Monitor, blank: Report) -> Report:
    """Fill in a report. A run that is stopped or interrupted reports what it has checked."""
    started, incomplete = monotonic(), None
    checker = _Checker(subject, settings, monitor)
    with closing(checker.ladder.workers), explained_faults(subject):
        try:
            checker.run()
        except STOPS as stop:
            incomplete = reason_for(stop, settings)
    if not incomplete and not checker.findings:
        _refuse_wiped_secrets(subject, set(checker.engine.wiped))
    netlist = subject.netlist
    return replace(
        blank,
        cycles=checker.checked,
        gates=netlist.gates,
        findings=checker.findings.finish(),
        incomplete=incomplete and f"{incomplete}; {checker.what_is_left()}",
        assumptions=tuple(subject.assumptions()),
        notes=(*checker.notes, *checker.unread_secrets()),
        tied_nets=tuple(netlist.names[net] for net in netlist.nets_of(Kind.TIED)),
        settled=checker.settled(),
        seconds={"verify": monotonic() - started},
    )


def _refuse_wiped_secrets(subject: Subject, wiped: set[int]) -> None:
    for secret in subject.labels.secrets if wiped else ():
        if all(net in wiped for nets in secret.shares for net in nets):
            flop = subject.netlist.names[secret.shares[0][0]]
            raise CocoError(
                f"an asynchronous reset clears every share of {secret.name} in cycle 0, {flop} among them, "
                "so nothing was checked; start later, with --reset or --from-cycle"
            )


class _Checker:
    def __init__(self, subject: Subject, settings: Settings, monitor: Monitor) -> None:
        self.subject, self.settings, self.monitor = subject, settings, monitor
        self.engine = start_engine(subject, settings)
        self.ladder = Ladder(self.engine, Workers(settings.threads, self.tick), settings.solver == "sat")
        self.findings = Findings(subject, settings, self.engine, self.ladder)
        self.explanations: list[Judgement] = []
        self.checked = 0
        self.notes = subject.notes()
        self.first_leak: int | None = None
        self.ended_by: str | None = None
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

    def unread_secrets(self) -> list[str]:
        """A proof about a secret that the run never touches most likely has its labels in the wrong place."""
        if self.checked < self.subject.cycles:
            return []
        unread = set(self.engine.unread_secrets())
        secrets = self.subject.labels.secrets
        read = {secret.family for number, secret in enumerate(secrets) if number not in unread}
        idle = dict.fromkeys(secret.family for secret in secrets if secret.family not in read)
        return [f"No gate computes on the shares of {', '.join(idle)}. Are the labels right?"] if idle else []

    def settled(self) -> dict[str, int]:
        views, support, sweep = self.engine.tally
        counts = self.ladder.settled.copy()
        counts.update(support=support, sweep=sweep)
        return {"views": views} | {step: counts[step] for step in STEPS}

    def check_single_probes(self) -> None:
        engine, size, last = self.engine, 1, self.subject.cycles - 1
        while engine.cycle < last and not self.has_seen_enough():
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
            self.checked = max(0, engine.cycle + 1)
            size = min(2 * size, LONGEST_BATCH) if known == len(self.explanations) else 1

    def judge_new_views(self) -> None:
        self.engine.begin_triage()
        while (views := self.engine.triage()) is not None:
            self.tick()
            for (view, _), judgement in zip(views, self.ladder.judge([it for _, it in views]), strict=True):
                if judgement.status == "secure":
                    self.engine.set_secure(view)
                else:
                    self.engine.set_doubtful(view, len(self.explanations), judgement.status == "leak")
                    self.explanations.append(judgement)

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
        for judgements in self.blame_cycles(all_judged=True):
            if self.first_leak is None and any(judgement.evidence for judgement in judgements):
                self.first_leak = engine.cycle
            self.checked = engine.cycle + 1
            if self.findings:  # a stop must not lose the first one
                self.tick()
        if engine.tainted is not None:
            self.findings.add_control(engine.tainted)
            self.ended_by = "the run's control flow depends on a labelled value"

    def has_seen_enough(self) -> bool:
        spent = self.ladder.effort > MOST_EFFORT and not self.settings.exhaustive
        if spent and self.first_leak is not None and not self.ended_by:
            self.ended_by = "there are many leaks, and only --exhaustive goes on to find them all"
        return self.ended_by is not None

    def check_sets_of_probes(self) -> None:
        """Only up to the first leak of a single probe: what matters after it is that leak."""
        components = self.engine.components(self.checked if self.first_leak is None else self.first_leak)
        joint = JointSearch(self.engine, self.ladder, self.findings, self.settings.order)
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

"""`coco verify-circuit --compose`: the proof, and what to report where it fails."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from time import monotonic

from coco.netlist.model import ZERO, Kind
from coco.report.model import Finding, Probe, Report
from coco.support.errors import CocoError
from coco.support.monitor import Monitor
from coco.verification.budget import STOPS, reason_for
from coco.verification.methods.checker import check
from coco.verification.methods.composition.conditions import Failure, failures
from coco.verification.methods.composition.gadgets import MOST_SHARES, Gadget, Shape, find_gadgets
from coco.verification.methods.composition.leaves import why_not_pini
from coco.verification.methods.composition.marks import find_marks
from coco.verification.methods.decision import HastyChecker
from coco.verification.settings import DEFAULT_NOTION, DEFAULT_PROBING, Settings
from coco.verification.subject import Subject

LOOKAHEAD = 16
"""The search for a witness goes on for this many cycles after the first failed condition."""
SMALL_RUN = 50_000
"""Gates times cycles. On a larger run, the search for a witness has one probe."""
MOST_FINDINGS = 1000

_ADVICE = {
    "domain": "Keep each share's logic apart from the others, and give a gadget share i at bit i.",
    "random": "Give each gadget inputs of its own that are labelled volatile_random, from the trace's start.",
    "bubble": "Feed the gadget no share for a cycle, behind a steady select, before its results come round.",
    "reset": "Drive the reset from unlabelled inputs and flops alone.",
    "control": "Stall all flops of a gadget together, and reset it only while it holds no share.",
    "gadget": "Verify the gadget alone, with --notion pini.",
}
_NO_GADGET = "No gadget is marked. Name each module that is one in the label file, as in 'MODULE = gadget'."


def compose(subject: Subject, settings: Settings, monitor: Monitor, blank: Report) -> Report:
    """Fills in a report: finds the gadgets, proves each PINI, and checks how the run joins them."""
    started, netlist = monotonic(), subject.netlist
    _refuse_what_it_cannot_judge(subject, settings)
    report = replace(
        blank,
        gates=netlist.gates,
        assumptions=tuple(subject.assumptions()),
        notes=tuple(subject.notes()),
        tied_nets=tuple(netlist.names[net] for net in netlist.nets_of(Kind.TIED)),
    )
    try:
        monitor.tick("Finding the gadgets")
        gadgets = find_gadgets(netlist, subject.labels, find_marks(subject, monitor))
        settled = _prove_leaves(gadgets, settings, monitor)
        failed = failures(
            subject, settings, gadgets, lambda cycle: monitor.tick("Composing", cycle, subject.cycles)
        )
    except STOPS as stop:
        report = replace(report, incomplete=f"{reason_for(stop, settings)}; the composition was not checked")
    else:
        findings = tuple(_finding(subject, failure) for failure in failed[:MOST_FINDINGS])
        report = replace(report, cycles=subject.cycles, settled=settled, findings=findings)
        if failed and not gadgets:
            report = replace(report, notes=(*report.notes, _NO_GADGET))
        if failed:
            report = _with_witness(subject, settings, monitor, report, failed[0].cycle)
    return replace(report, seconds={"verify": monotonic() - started})


def _refuse_what_it_cannot_judge(subject: Subject, settings: Settings) -> None:
    netlist, secrets = subject.netlist, subject.labels.secrets
    if (settings.probing, settings.notion) != (DEFAULT_PROBING, DEFAULT_NOTION):
        raise CocoError("--compose proves probing security, with probes that each watch one cycle")
    if netlist.steps_per_cycle > 1 or netlist.gated:
        raise CocoError(
            "--compose takes only rising-edge flops on an ungated clock; verify this design directly"
        )
    for secret in secrets:
        if not settings.order < len(secret.shares) <= MOST_SHARES:
            cause = f"needs more shares than the order, and at most {MOST_SHARES}"
            raise CocoError(f"--compose {cause}, but {secret.name} has {len(secret.shares)}")
    for net in subject.labels.nets():
        if netlist.fanin[net, 1] != ZERO:
            raise CocoError(
                f"--compose takes no label on a flop with an asynchronous reset: {netlist.names[net]}"
            )


def _prove_leaves(gadgets: Sequence[Gadget], settings: Settings, monitor: Monitor) -> dict[str, int]:
    """Gives a fault to each gadget that is not PINI, judging each shape once. Returns the report's counts."""
    faults: dict[Shape, str] = {}
    for gadget in gadgets:
        if gadget.fault:
            continue
        if gadget.shape not in faults:
            faults[gadget.shape] = why_not_pini(gadget.shape, settings, monitor)
        gadget.fault = faults[gadget.shape]
    proved_shapes = [shape for shape, fault in faults.items() if not fault]
    proved_gadgets = [gadget for gadget in gadgets if not gadget.fault]
    return {"PINI": len(proved_shapes), "same gadget": len(proved_gadgets) - len(proved_shapes)}


def _finding(subject: Subject, failure: Failure) -> Finding:
    netlist = subject.netlist
    probe = Probe(netlist.names[failure.net], failure.cycle, netlist.location(failure.net), failure.gadget)
    advice = _ADVICE[failure.condition]
    return Finding("unproven", (probe,), (), (), unit=failure.gadget, advice=advice, violation=failure.text)


class _Witnesser(HastyChecker):
    """This checker's findings go into the report, so they need their context."""

    is_for_people = True


def _with_witness(
    subject: Subject, settings: Settings, monitor: Monitor, report: Report, cycle: int
) -> Report:
    """Returns the report with the leaks that the direct method confirms up to shortly after `cycle`."""
    start = copy(subject)
    start.cycles = min(subject.cycles, cycle + LOOKAHEAD)
    order = settings.order if start.cycles * report.gates <= SMALL_RUN else 1
    try:
        direct = check(_Witnesser(start, replace(settings, order=order), monitor), report)
    except CocoError as error:
        return replace(report, notes=(*report.notes, f"The direct method refuses this run: {error}"))
    leaks = [finding for finding in direct.findings if finding.status == "leak"]
    if not leaks:
        return report
    findings = tuple(sorted([*leaks, *report.findings], key=lambda finding: finding.cycle))
    return replace(report, findings=findings, context=direct.context)

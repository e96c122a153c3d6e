"""The verifier's findings in the terms of a listing."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from coco.report.model import Finding
from coco.simulation.execution import Execution
from coco.tools.repair.draft import Draft
from coco.tools.repair.listing import Line
from coco.tools.repair.trial import Built, Trials
from coco.verification.settings import Settings


class Cause(NamedTuple):
    finding: Finding
    culprits: list[Line]  # in the order of their execution
    meetings: Sequence[Line] = ()  # of several probes: the last culprit of each that a remedy may help
    registers: frozenset[int] = frozenset()  # in which the witness's bits lie
    symbols: frozenset[str] = frozenset()


def causes_of(draft: Draft, trials: Trials, settings: Settings | None = None) -> list[Cause] | None:
    """None if the draft is secure."""
    built = trials.build(draft)
    execution = trials.watched(built.program)
    assert isinstance(execution, Execution)
    report = trials.report(execution, settings)
    return None if report.verdict == "secure" else [_cause(it, built, execution) for it in report.findings]


def _cause(finding: Finding, built: Built, execution: Execution) -> Cause:
    holders = {bit.holder or "" for bit in finding.witness.bits} if finding.witness else set(finding.holders)
    return Cause(
        finding,
        list(filter(None, (built.line_at(it.pc) for it in finding.instructions))),
        list(_meetings(finding, built, execution)),
        frozenset(int(it[1:]) for it in holders if re.fullmatch(r"x\d+", it)),
        frozenset(it.partition("+")[0] for it in holders if not re.fullmatch(r"x\d+|", it)),
    )


def _meetings(finding: Finding, built: Built, execution: Execution) -> Iterator[Line]:
    """A probe that sees one value, or the operands of one instruction, cannot be helped."""
    if not finding.witness or len(finding.probes) < 2:
        return
    pcs = execution.stage_pcs[execution.first_cycle :]
    busy = [it.pc for it in finding.instructions if it.text != "nop"]
    for cycle in {it.cycle for it in finding.probes}:
        bits = [it for it in finding.witness.bits if 0 <= cycle - it.cycle <= 1]
        rows = ([pc for pc in busy if pc in row] for row in pcs[cycle::-1].tolist())
        for line in filter(None, map(built.line_at, next(filter(None, rows), [])[-1:])):
            operands = {f"x{it}" for it in line.reads}
            sources = {"" if it.holder in operands else it.net.rpartition("[")[0] for it in bits}
            if len(sources) > 1 or len({it.cycle for it in bits}) > 1:
                yield line

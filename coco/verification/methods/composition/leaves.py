"""Asks the solver whether a gadget is PINI."""

from __future__ import annotations

from contextlib import closing
from dataclasses import replace

import numpy as np

from coco.labels.model import Labels, Output, Sharing
from coco.netlist.model import Kind, Netlist
from coco.support.monitor import Monitor
from coco.trace.model import Trace
from coco.verification.methods.composition.gadgets import RANDOM, Cell, Shape
from coco.verification.methods.simulatability import Simulatability
from coco.verification.settings import Settings
from coco.verification.subject import Subject


def why_not_pini(shape: Shape, settings: Settings, monitor: Monitor) -> str:
    """Returns why a gadget of this shape cannot be composed, or "" if it is PINI.

    Every input keeps its label until the pipeline is full, and so the one checked cycle shows one product.
    """
    cells = [Cell(Kind.CONST), Cell(Kind.CONST), *shape.cells]
    netlist = _netlist(cells)
    secrets, domains, masks = [], [], []
    for net, cell in enumerate(cells):
        if cell.domain == RANDOM:
            masks.append(net)
        elif cell.domain is not None:
            secrets.append(Sharing(f"n{net}", ((net,),)))
            domains.append(cell.domain)
    output = Output("out", tuple((net, None) for net in shape.outputs))
    labels = Labels(tuple(secrets), tuple(masks), outputs=(output,))
    trace = Trace(np.zeros(0, np.uint32), np.zeros(shape.latency + 2, np.uint64))
    # A stalled gadget joins the same flops with ever new inputs, which can show as much as a glitch.
    model = "glitch" if settings.glitch or shape.can_hold else "value"
    checker = Simulatability(
        Subject(netlist, trace, labels, shape.latency, 1),
        replace(settings, model=model, notion="pini"),
        monitor,
    )
    checker.origins = list(enumerate(domains))
    with closing(checker.ladder.workers):
        checker.run()

    findings = checker.findings.finish()
    if findings:
        verdict = "not" if findings[0].status == "leak" else "not proved"
        return f"is {verdict} PINI at order {settings.order}"
    # Such a flop would block glitches here, but not in the cycle in which it takes its constant.
    if any(not checker.engine.view(flop) for flop in netlist.flops.tolist()):
        return "has a flop that holds a constant"
    return ""


def _netlist(cells: list[Cell]) -> Netlist:
    return Netlist(
        kind=np.array([cell.kind for cell in cells], np.uint8),
        fanin=np.array([cell.operands for cell in cells], np.uint32),
        initial=np.zeros(len(cells), np.uint8),
        names=[f"n{net}" for net in range(len(cells))],
        source=np.full(len(cells), -1, np.int32),
        locations=(),
        signals={},
        inputs=(),
        outputs=(),
    )

"""Asks the solver whether a gadget is PINI."""

from __future__ import annotations

from contextlib import closing
from dataclasses import replace

import numpy as np

from coco.labels.model import Labels, Output, Sharing
from coco.netlist.model import Kind, Netlist
from coco.support.monitor import Monitor
from coco.trace.model import Trace
from coco.verification.methods.composition.gadgets import RANDOM, Shape
from coco.verification.methods.simulatability import Simulatability
from coco.verification.settings import Settings
from coco.verification.subject import Subject


def why_not_pini(shape: Shape, settings: Settings, monitor: Monitor) -> str:
    """Empty if it is. Every input keeps its label until the pipeline is full, and so shows one product."""
    netlist, inputs = _netlist(shape)
    secrets, domains = list[Sharing](), list[int]()
    for net, domain in inputs.items():
        if domain != RANDOM:
            secrets.append(Sharing(f"n{net}", ((net,),)))
            domains.append(domain)
    masks = tuple(net for net, domain in inputs.items() if domain == RANDOM)
    labels = Labels(
        tuple(secrets), masks, outputs=(Output("out", tuple((it, None) for it in shape.outputs)),)
    )
    trace = Trace(np.zeros(0, np.uint32), np.zeros(shape.latency + 2, np.uint64))
    model = "glitch" if settings.glitch else "value"
    checker = Simulatability(
        Subject(netlist, trace, labels, shape.latency, 1),
        replace(settings, model=model, notion="pini"),
        monitor,
    )
    checker.origins = list(enumerate(domains))
    with closing(checker.ladder.workers):
        checker.run()
    if not (findings := checker.findings.finish()):
        # It would block glitches here, but not in the cycle in which it takes its constant.
        is_constant = any(not checker.engine.view(it) for it in netlist.flops.tolist())
        return "has a flop that holds a constant" * is_constant
    return f"is {'not' if findings[0].status == 'leak' else 'not proved'} PINI at order {settings.order}"


def _netlist(shape: Shape) -> tuple[Netlist, dict[int, int]]:
    """And the domain of each input."""
    cells = np.array([(Kind.CONST, 0, 0, 0)] * 2 + list(shape.cells))
    inputs = {net: int(cells[net, 1]) for net in np.flatnonzero(cells[:, 0] == Kind.INPUT).tolist()}
    cells[list(inputs), 1] = 0
    netlist = Netlist(
        kind=cells[:, 0].astype(np.uint8),
        fanin=np.ascontiguousarray(cells[:, 1:], np.uint32),
        initial=np.zeros(len(cells), np.uint8),
        names=[f"n{it}" for it in range(len(cells))],
        source=np.full(len(cells), -1, np.int32),
        locations=(),
        signals={},
        inputs=(),
        outputs=(),
    )
    return netlist, inputs

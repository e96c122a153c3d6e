"""Follows the share domains through the logic around the gadgets, step by step."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coco.netlist.model import ONE, UNKNOWN, ZERO, Kind
from coco.trace.model import NET_SHIFT, PULSE
from coco.verification.engine import timed_places
from coco.verification.methods.composition.dependencies import Dependencies, Nodes
from coco.verification.methods.composition.gadgets import Gadget
from coco.verification.methods.composition.gates import PINS, STEADY, apply_rules
from coco.verification.settings import Settings
from coco.verification.subject import Subject


class Taint(NamedTuple):
    """A taint says what goes into each net: a bitset of share domains, and a node for the products."""

    domains: NDArray[np.int64]
    products: Nodes

    @staticmethod
    def none(nets: int) -> Taint:
        return Taint(np.zeros(nets, np.int64), np.zeros(nets, np.int64))


class _LabelRow(NamedTuple):
    net: int
    first_cycle: int
    end_cycle: int
    domains: int
    is_fresh: bool  # whether it is drawn anew in every cycle


class Flow:
    """A flow holds the level and the taints of every net in one step.

    `value` is the taint of each net's settled value, and `seen` that of all that a probe on it sees.
    """

    def __init__(
        self, subject: Subject, settings: Settings, gadgets: Sequence[Gadget], graph: Dependencies
    ) -> None:
        self.subject, self.settings, self.graph = subject, settings, graph
        netlist = self.netlist = subject.netlist
        self.is_outside = np.ones(len(netlist), bool)
        self.is_outside[[net for gadget in gadgets for net in gadget.inner]] = False
        self.outputs = np.array([net for gadget in gadgets for net in gadget.outputs], np.int64)
        self.flops = np.flatnonzero((netlist.kind == Kind.RISING) & self.is_outside)
        self.inputs = netlist.nets_of(Kind.INPUT)
        self.sources = np.concatenate([self.inputs, self.flops, self.outputs])
        self.layers = self._layers()
        self.level = np.full(len(netlist), UNKNOWN, np.int64)
        self.level[ZERO] = STEADY
        self.level[ONE] = STEADY + 1
        self.level[netlist.nets_of(Kind.TIED)] = 0
        self.value, self.seen = Taint.none(len(netlist)), Taint.none(len(netlist))
        self.traced = netlist.initial.astype(np.int64)
        self.is_fresh = np.zeros(len(netlist), bool)
        self._labels = np.array(self._label_rows(), np.int64).T

    def _label_rows(self) -> list[_LabelRow]:
        subject, labels = self.subject, self.subject.labels
        rows = []
        for secret in labels.secrets:
            for domain, nets in enumerate(secret.shares):
                places = [(net, secret.cycles.get(domain)) for net in nets]
                for place in timed_places(subject, places):
                    rows.append(_LabelRow(*place, domains=1 << domain, is_fresh=False))
        for place in timed_places(subject, labels.places("random", "public")):
            rows.append(_LabelRow(*place, domains=0, is_fresh=False))
        for place in timed_places(subject, labels.places("volatile"), lasting=True):
            rows.append(_LabelRow(*place, domains=0, is_fresh=True))
        return rows

    def _layers(self) -> list[NDArray[np.int64]]:
        """Groups the gates, and the flops with asynchronous loads, so that each follows what it reads."""
        kinds, fanins = self.netlist.kind.tolist(), self.netlist.fanin.tolist()
        depths = [0] * len(self.netlist)
        layers: dict[int, list[int]] = defaultdict(list)
        for net in np.flatnonzero(self.is_outside).tolist():
            if kinds[net] >= Kind.BUF:
                operands = fanins[net]
            elif kinds[net] == Kind.RISING and fanins[net][1] != ZERO:
                operands = fanins[net][1:]
            else:
                continue
            depths[net] = 1 + max(depths[operand] for operand in operands)
            layers[depths[net]].append(net)
        return [np.array(layers[depth]) for depth in sorted(layers)]

    def cycle_of(self, step: int) -> int:
        return step - self.subject.trace.starts_low - self.subject.first_cycle

    def advance(self, step: int, outputs: Taint) -> None:
        """Computes the next step. `outputs` has the taint of the gadgets' outputs in it."""
        level, value, seen = self.level, self.value, self.seen
        old_level = level % STEADY
        old = Taint(value.domains.copy(), value.products.copy())
        pulsed = self._set_inputs(step)
        self._set_flops(step, old_level, old)
        self._set_labels(self.cycle_of(step))
        value.domains[self.outputs], value.products[self.outputs] = outputs
        self._mark_steady_sources(step, old_level, pulsed)
        seen.domains[:], seen.products[:] = value
        if self.settings.transition:
            self._widen(self.sources, old)
        for nets in self.layers:
            self._evaluate(nets)
        if not self.settings.glitch:
            seen.domains[:], seen.products[:] = value
            if self.settings.transition:
                self._widen(np.arange(len(level)), old)

    def _set_inputs(self, step: int) -> NDArray[np.uint32]:
        """Takes the inputs from the trace. Returns those that toggle within the step."""
        trace = self.subject.trace
        events = trace.events[trace.offsets[step] : trace.offsets[step + 1]]
        self.traced[events >> NET_SHIFT] = events & (PULSE - 1)
        self.level[self.inputs] = self.traced[self.inputs]
        self.value.domains[self.inputs] = 0
        pulsed: NDArray[np.uint32] = events[(events & PULSE) != 0] >> NET_SHIFT
        return pulsed

    def _set_flops(self, step: int, old_level: NDArray[np.int64], old: Taint) -> None:
        """Lets each flop take its input, unless an asynchronous load holds it."""
        flops = self.flops
        if step == 0:
            self.level[flops] = self.traced[flops]
            return
        data, load = self.netlist.fanin[flops, 0], self.netlist.fanin[flops, 1]
        taken = np.where(old_level[load] == 1, flops, data)
        may_be_held = old_level[load] == UNKNOWN
        held_domains = np.where(may_be_held, old.domains[flops], 0)
        held_products = np.where(may_be_held, old.products[flops], 0)
        self.level[flops] = np.where(may_be_held, UNKNOWN, old_level[taken])
        self.value.domains[flops] = old.domains[taken] | held_domains
        self.value.products[flops] = self.graph.union(old.products[taken], held_products)

    def _set_labels(self, cycle: int) -> None:
        nets, first_cycles, end_cycles, domains, is_fresh = self._labels
        applies = (first_cycles <= cycle) & (cycle < end_cycles)
        labelled = nets[applies]
        self.level[labelled] = UNKNOWN
        self.value.domains[labelled] = domains[applies]
        self.value.products[labelled] = 0
        self.is_fresh[:] = False
        self.is_fresh[labelled] = is_fresh[applies]

    def _mark_steady_sources(
        self, step: int, old_level: NDArray[np.int64], pulsed: NDArray[np.uint32]
    ) -> None:
        """Marks as steady each concrete flop or input that keeps the previous step's value throughout."""
        level, sources = self.level, self.sources
        is_unchanged = (level[sources] == old_level[sources]) | (step == 0)
        is_concrete = level[sources] != UNKNOWN
        level[sources[is_unchanged & is_concrete]] += STEADY
        level[pulsed] %= STEADY

    def _widen(self, nets: NDArray[np.int64], old: Taint) -> None:
        """Lets the probes on these nets see the previous step's value too."""
        self.seen.domains[nets] |= old.domains[nets]
        self.seen.products[nets] = self.graph.union(self.seen.products[nets], old.products[nets])

    def _evaluate(self, nets: NDArray[np.int64]) -> None:
        """Computes the levels and the taints of one layer."""
        kinds = self.netlist.kind[nets].astype(np.int64)
        fanin = self.netlist.fanin[nets].T.astype(np.int64)
        fanin[0] = np.where(kinds == Kind.RISING, nets, fanin[0])  # a flop reads what it has just captured
        self.level[nets], value_pins, glitch_pins = apply_rules(kinds, self.level[fanin])
        for taint, pins in ((self.value, value_pins), (self.seen, glitch_pins)):
            passes = (pins >> np.arange(PINS)[:, None]) & 1
            read = np.where(passes, fanin, ZERO)
            taint.domains[nets] = np.bitwise_or.reduce(taint.domains[read])
            first, second, third = taint.products[read]
            taint.products[nets] = self.graph.union(self.graph.union(first, second), third)

"""Follows the share domains through the logic around the gadgets, step by step."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coco.netlist.model import ONE, UNKNOWN, ZERO, Kind
from coco.trace.model import NET_SHIFT, PULSE
from coco.verification.engine import timed_places
from coco.verification.methods.composition.dependencies import Dependencies, Nodes
from coco.verification.methods.composition.gadgets import Gadget
from coco.verification.methods.composition.gates import LEVELS, RULES, STEADY
from coco.verification.settings import Settings
from coco.verification.subject import Subject


class Taint(NamedTuple):
    """By net: a bitset of the share domains that go into it, and the products that do."""

    domains: NDArray[np.int64]
    products: Nodes

    @staticmethod
    def none(nets: int) -> Taint:
        return Taint(np.zeros(nets, np.int64), np.zeros(nets, np.int64))


class Flow:
    """`value` is the taint of each net's settled value, and `seen` that of all that a probe on it sees."""

    def __init__(
        self, subject: Subject, settings: Settings, gadgets: Sequence[Gadget], graph: Dependencies
    ) -> None:
        self.subject, self.settings, self.graph = subject, settings, graph
        netlist = self.netlist = subject.netlist
        self.is_outside = np.ones(len(netlist), bool)
        self.is_outside[[net for it in gadgets for net in it.inner]] = False
        self.outputs = np.array([net for it in gadgets for net in it.outputs], np.int64)
        self.flops = np.flatnonzero((netlist.kind == Kind.RISING) & self.is_outside)
        self.inputs = netlist.nets_of(Kind.INPUT)
        self.sources = np.concatenate([self.inputs, self.flops, self.outputs])
        self.layers = self._layers()
        self.level = np.full(len(netlist), UNKNOWN, np.int64)
        self.level[[ZERO, ONE]], self.level[netlist.nets_of(Kind.TIED)] = (STEADY, STEADY + 1), 0
        self.value, self.seen = Taint.none(len(netlist)), Taint.none(len(netlist))
        self.traced = netlist.initial.astype(np.int64)
        self.is_fresh = np.zeros(len(netlist), bool)
        self._labels = np.array(list(self._label_rows()), np.int64).T

    def _label_rows(self) -> Iterator[tuple[int, ...]]:
        """A net, its first cycle and its end, its domains, and whether it is drawn in every cycle."""
        subject, labels = self.subject, self.subject.labels
        for secret in labels.secrets:
            for domain, nets in enumerate(secret.shares):
                places = timed_places(subject, ((net, secret.cycles.get(domain)) for net in nets))
                yield from ((*it, 1 << domain, False) for it in places)
        yield from ((*it, 0, False) for it in timed_places(subject, labels.places("random", "public")))
        yield from ((*it, 0, True) for it in timed_places(subject, labels.places("volatile"), lasting=True))

    def _layers(self) -> list[NDArray[np.int64]]:
        """The gates and the flops with asynchronous loads, so that each comes after what it reads."""
        depths, layers = [0] * len(self.netlist), defaultdict[int, list[int]](list)
        cells = zip(
            self.netlist.kind.tolist(), self.netlist.fanin.tolist(), self.is_outside.tolist(), strict=True
        )
        for net, (kind, fanin, is_outside) in enumerate(cells):
            if is_outside and (kind >= Kind.BUF or (kind == Kind.RISING and fanin[1] != ZERO)):
                depths[net] = 1 + max(depths[it] for it in fanin[kind == Kind.RISING :])
                layers[depths[net]].append(net)
        return [np.array(layers[it]) for it in sorted(layers)]

    def cycle_of(self, step: int) -> int:
        return step - self.subject.trace.starts_low - self.subject.first_cycle

    def advance(self, step: int, outputs: Taint) -> None:
        """`outputs` has the taint of the gadgets' outputs in this step."""
        level, value, seen, sources = self.level, self.value, self.seen, self.sources
        old_level, old = level % STEADY, Taint(value.domains.copy(), value.products.copy())
        pulsed = self._set_sources(step, old_level, old)
        value.domains[self.outputs], value.products[self.outputs] = outputs
        rests = (level[sources] != UNKNOWN) & ((level[sources] == old_level[sources]) | (step == 0))
        level[sources] += STEADY * rests
        level[pulsed] %= STEADY
        seen.domains[:], seen.products[:] = value
        if self.settings.transition:
            self._widen(sources, old)
        for nets in self.layers:
            self._evaluate(nets)
        if not self.settings.glitch:
            seen.domains[:], seen.products[:] = value
            if self.settings.transition:
                self._widen(np.arange(len(level)), old)

    def _set_sources(self, step: int, old_level: NDArray[np.int64], old: Taint) -> NDArray[np.uint32]:
        """Returns the inputs that toggle within the step."""
        level, value, flops, trace = self.level, self.value, self.flops, self.subject.trace
        events = trace.events[trace.offsets[step] : trace.offsets[step + 1]]
        self.traced[events >> NET_SHIFT] = events & PULSE - 1
        level[self.inputs], value.domains[self.inputs] = self.traced[self.inputs], 0
        if step:
            data, load = self.netlist.fanin[flops, 0], self.netlist.fanin[flops, 1]
            taken = np.where(old_level[load] == 1, flops, data)
            is_open = old_level[load] == UNKNOWN  # it may have kept its value, or not
            level[flops] = np.where(is_open, UNKNOWN, old_level[taken])
            value.domains[flops] = old.domains[taken] | old.domains[flops] * is_open
            value.products[flops] = self.graph.union(old.products[taken], old.products[flops] * is_open)
        else:
            level[flops] = self.traced[flops]
        nets, first, end, domains, is_fresh = self._labels
        now = (first <= self.cycle_of(step)) & (self.cycle_of(step) < end)
        level[nets[now]], value.domains[nets[now]], value.products[nets[now]] = UNKNOWN, domains[now], 0
        self.is_fresh[:] = False
        self.is_fresh[nets[now]] = is_fresh[now]
        pulsed: NDArray[np.uint32] = events[events & PULSE != 0] >> NET_SHIFT
        return pulsed

    def _widen(self, nets: NDArray[np.int64], old: Taint) -> None:
        self.seen.domains[nets] |= old.domains[nets]
        self.seen.products[nets] = self.graph.union(self.seen.products[nets], old.products[nets])

    def _evaluate(self, nets: NDArray[np.int64]) -> None:
        kinds, fanin = self.netlist.kind[nets].astype(np.int64), self.netlist.fanin[nets].T.astype(np.int64)
        fanin[0] = np.where(kinds == Kind.RISING, nets, fanin[0])
        a, b, c = self.level[fanin]
        self.level[nets], *passing = RULES[:, ((kinds * LEVELS + a) * LEVELS + b) * LEVELS + c]
        for taint, inputs in zip((self.value, self.seen), passing, strict=True):
            read = fanin * (inputs >> np.arange(3)[:, None] & 1)
            taint.domains[nets] = np.bitwise_or.reduce(taint.domains[read])
            x, y, z = taint.products[read]
            taint.products[nets] = self.graph.union(self.graph.union(x, y), z)

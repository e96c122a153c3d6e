"""Checks along the trace what the composition needs of each gadget, and of the logic around them.

A *product* is one pass through a gadget, and has the number of the step in which its result is valid. It is
*sensitive* if a share goes into it, and else a *bubble*. Sensitive products in a row make a *burst*.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import numpy as np

from coco.netlist.model import UNKNOWN, Kind, Netlist
from coco.support.bitsets import bits_of
from coco.verification.methods.composition.dependencies import Dependencies
from coco.verification.methods.composition.flow import Flow, Taint
from coco.verification.methods.composition.gadgets import RANDOM, Gadget
from coco.verification.methods.composition.gates import STEADY
from coco.verification.settings import Settings
from coco.verification.subject import Subject


class Failure(NamedTuple):
    condition: str  # "domain", "random", "bubble", "gadget" or "reset"
    gadget: str | None
    net: int
    cycle: int
    text: str


def failures(
    subject: Subject, settings: Settings, gadgets: Sequence[Gadget], tick: Callable[[int], None]
) -> list[Failure]:
    """The first of each cause, by cycle."""
    check = _Conditions(subject, settings, gadgets)
    for step in range(check.steps):
        tick(max(check.flow.cycle_of(step), 0))
        check.advance(step)
    check.finish()
    return sorted(check.found.values(), key=lambda it: it.cycle)


def _shares(domains: int) -> str:
    return " and ".join(f"share {it}" for it in bits_of(domains))


def _sources(netlist: Netlist, nets: list[int]) -> list[int]:
    """All that a glitch on these nets can come from."""
    cone, stack = set(nets), list(nets)
    while stack:
        net = stack.pop()
        fresh = set(netlist.fanin[net, int(netlist.kind[net] == Kind.RISING) :].tolist()) - cone
        cone |= fresh
        stack += fresh
    return sorted(cone)


class _Conditions:
    def __init__(self, subject: Subject, settings: Settings, gadgets: Sequence[Gadget]) -> None:
        self.subject, self.settings, self.graph = subject, settings, Dependencies()
        self.gadgets = fit = [it for it in gadgets if not it.fault]
        self.unfit = {net: it for it in gadgets if it.fault for net in it.cells}
        self.flow, self.found = Flow(subject, settings, fit, self.graph), dict[Hashable, Failure]()
        self.steps = subject.trace.starts_low + subject.first_cycle + subject.cycles
        taps = [(n, *tap, it.domains[tap.net]) for n, it in enumerate(fit) for tap in it.taps]
        self.owner, self.net, self.stage, self.domain = np.array(taps, np.int64).reshape(-1, 4).T
        self.shares = np.flatnonzero(self.domain != RANDOM)
        outputs = [(n, 1 << domain) for n, it in enumerate(fit) for domain in range(len(it.outputs))]
        self.output_owner, self.output_domains = np.array(outputs, np.int64).reshape(-1, 2).T
        # By product and gadget, and by step and tap.
        products = self.steps + int(self.stage.max(initial=0)) + 1
        self.is_sensitive, self.bursts = (
            np.zeros((products, len(fit)), bool),
            np.zeros((products, len(fit)), np.int64),
        )
        self.is_fresh = np.zeros((products, len(taps)), bool)
        self.seen_products = np.zeros((self.steps, len(self.shares)), np.int64)
        self.loads = np.unique(subject.netlist.fanin[subject.netlist.flops, 1])
        self.load_sources, self.was_unknown = _sources(subject.netlist, self.loads.tolist()), False
        self.has_mixed = False

    def fail(self, condition: str, gadget: Gadget | None, net: int, step: int, text: str) -> None:
        cycle = min(max(self.flow.cycle_of(step), 0), self.subject.cycles - 1)
        key = condition, gadget.name if gadget else self.subject.site(net, cycle)
        who = f"gadget {gadget.name}" if gadget else self.subject.netlist.names[net]
        self.found.setdefault(
            key, Failure(condition, gadget.name if gadget else None, net, cycle, f"{who} {text}")
        )

    def advance(self, step: int) -> None:
        flow, shares = self.flow, self.shares
        self._number_bursts(step)
        bursts = self.bursts[step, self.output_owner]
        flow.advance(step, Taint(self.output_domains * (bursts != 0), bursts))
        self.is_fresh[step] = flow.is_fresh[self.net]
        self.seen_products[step] = flow.seen.products[self.net[shares]]
        taken = shares[flow.value.domains[self.net[shares]] != 0]
        self.is_sensitive[step + self.stage[taken], self.owner[taken]] = True
        is_checked = flow.cycle_of(step) >= 0
        domains = (flow.seen if is_checked else flow.value).domains[self.net[shares]]
        for index in np.flatnonzero(domains & ~(1 << self.domain[shares])).tolist():
            tap, mixed = shares[index], int(domains[index])
            if mixed.bit_count() == 1 or not is_checked:
                text = f"gets {_shares(mixed)} where it takes share {self.domain[tap]}"
                self.fail("domain", self.gadgets[self.owner[tap]], int(self.net[tap]), step, text)
        self._check_resets(step, is_checked)
        if is_checked:
            self._check_domains(step)

    def _check_resets(self, step: int, is_checked: bool) -> None:
        """The flow follows settled resets alone."""
        flow, loads = self.flow, self.loads
        is_unknown = bool((flow.level[self.load_sources] == UNKNOWN).any())
        may_glitch = is_checked and self.settings.glitch and (is_unknown or self.was_unknown)
        self.was_unknown = is_unknown
        for net in loads[
            (flow.seen.domains[loads] != 0) | may_glitch & (flow.level[loads] < STEADY)
        ].tolist():
            self.fail("reset", None, net, step, "may take a label or an x to an asynchronous reset")

    def _number_bursts(self, product: int) -> None:
        """Only a transition ties one product to the next."""
        bursts, is_sensitive = self.bursts[product], self.is_sensitive[product]
        bursts[:] = self.bursts[product - 1] * is_sensitive * (self.settings.transition and product > 0)
        starting = np.flatnonzero(is_sensitive & (bursts == 0))
        bursts[starting] = self.graph.new(len(starting))

    def _check_domains(self, step: int) -> None:
        """Only where a mix starts is named, and nothing after the first cycle with one."""
        domains, netlist = self.flow.seen.domains, self.subject.netlist
        is_mixed = domains & domains - 1 != 0
        if self.has_mixed or not is_mixed.any():
            return
        starts = is_mixed & ~is_mixed[netlist.fanin].any(axis=1)
        self.has_mixed = True
        for net in np.flatnonzero(starts if starts.any() else is_mixed).tolist():
            if gadget := self.unfit.get(net):
                self.fail("gadget", gadget, net, step, gadget.fault)
            else:
                self.fail("domain", None, net, step, f"sees {_shares(int(domains[net]))} outside any gadget")

    def finish(self) -> None:
        for product in range(self.steps, len(self.bursts)):
            self._number_bursts(product)
        self._check_masks()
        self._check_bubbles()

    def _check_masks(self) -> None:
        """A product that was under way at the start of the trace lacks its masks too."""
        steps = np.arange(len(self.bursts))[:, None] - self.stage
        is_stale = (steps < 0) | (self.domain == RANDOM) & (steps < self.steps) & ~self.is_fresh[
            steps, np.arange(len(self.net))
        ]
        for product, tap in np.argwhere(is_stale & self.is_sensitive[:, self.owner]).tolist():
            net, step = int(self.net[tap]), int(steps[product, tap])
            text = f"takes {self.subject.netlist.names[net]} for a mask, but that is no fresh random bit"
            text = "gets a share before its pipeline is full" if step < 0 else text
            self.fail("random", self.gadgets[self.owner[tap]], net, step, text)

    def _check_bubbles(self) -> None:
        """A probe in a gadget belongs to the burst of its product, or of the one before. What it sees through
        the gadget's inputs must not come from that burst, however indirectly."""
        products = np.arange(self.steps)[:, None] + self.stage[self.shares]
        bursts = self.bursts[products, self.owner[self.shares]]
        if self.settings.transition:
            bursts = np.maximum(bursts, self.bursts[products - 1, self.owner[self.shares]])
        self.graph.link(self.seen_products.ravel(), bursts.ravel())
        loops = self.graph.loops()
        for step, index in np.argwhere((loops[self.seen_products] == loops[bursts]) & (bursts != 0)).tolist():
            tap, text = (
                self.shares[index],
                "sees a result of its own, with no bubble since the product that made it",
            )
            self.fail("bubble", self.gadgets[self.owner[tap]], int(self.net[tap]), step, text)

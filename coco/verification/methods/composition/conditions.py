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
    """A failure is a condition of the composition that does not hold at some net in some cycle."""

    condition: str  # "domain", "random", "bubble", "gadget" or "reset"
    gadget: str | None
    net: int
    cycle: int
    text: str


def failures(
    subject: Subject, settings: Settings, gadgets: Sequence[Gadget], tick: Callable[[int], None]
) -> list[Failure]:
    """Returns the first failure of each cause, ordered by cycle."""
    conditions = _Conditions(subject, settings, gadgets)
    for step in range(conditions.steps):
        tick(max(conditions.flow.cycle_of(step), 0))
        conditions.advance(step)
    conditions.finish()
    return sorted(conditions.found.values(), key=lambda failure: failure.cycle)


def _shares(domains: int) -> str:
    return " and ".join(f"share {domain}" for domain in bits_of(domains))


def _sources(netlist: Netlist, nets: list[int]) -> list[int]:
    """Returns every net that a glitch on these nets can come from."""
    cone, stack = set(nets), list(nets)
    while stack:
        net = stack.pop()
        fanin = netlist.fanin[net].tolist()
        if netlist.kind[net] == Kind.RISING:
            fanin = fanin[1:]  # only a flop's asynchronous load gets through
        unseen = set(fanin) - cone
        cone |= unseen
        stack += unseen
    return sorted(cone)


class _Conditions:
    """Plays the run step by step, and collects in `found` the conditions that fail.

    A tap (`gadgets.Tap`) is an input of a gadget at one stage. The taps of all fit gadgets are numbered
    together, and the `tap_` arrays describe them.
    """

    def __init__(self, subject: Subject, settings: Settings, gadgets: Sequence[Gadget]) -> None:
        self.subject, self.settings = subject, settings
        self.gadgets = [gadget for gadget in gadgets if not gadget.fault]
        self.unfit_owners = {net: gadget for gadget in gadgets if gadget.fault for net in gadget.cells}
        self.graph = Dependencies()
        self.flow = Flow(subject, settings, self.gadgets, self.graph)
        self.found: dict[Hashable, Failure] = {}
        self.steps = int(subject.trace.starts_low) + subject.first_cycle + subject.cycles

        taps, outputs = [], []
        for number, gadget in enumerate(self.gadgets):
            taps += [(number, tap.net, tap.stage, gadget.domains[tap.net]) for tap in gadget.taps]
            outputs += [(number, 1 << domain) for domain in range(len(gadget.outputs))]
        tap_columns = np.array(taps, np.int64).reshape(-1, 4).T
        self.tap_owner, self.tap_net, self.tap_stage, self.tap_domain = tap_columns
        self.share_taps = np.flatnonzero(self.tap_domain != RANDOM)
        self.output_owner, self.output_domains = np.array(outputs, np.int64).reshape(-1, 2).T

        products = self.steps + int(self.tap_stage.max(initial=0)) + 1
        # By product and gadget.
        self.is_sensitive = np.zeros((products, len(self.gadgets)), bool)
        self.bursts = np.zeros((products, len(self.gadgets)), np.int64)
        # By step and tap.
        self.is_fresh = np.zeros((products, len(taps)), bool)
        self.seen_products = np.zeros((self.steps, len(self.share_taps)), np.int64)

        self.loads = np.unique(subject.netlist.fanin[subject.netlist.flops, 1])
        self.load_sources = _sources(subject.netlist, self.loads.tolist())
        self.load_source_was_unknown = False
        self.has_mixed = False

    def advance(self, step: int) -> None:
        """Plays one step, and checks the conditions that need no later one."""
        flow = self.flow
        self._number_bursts(step)
        flow.advance(step, self._output_taint(step))
        self.is_fresh[step] = flow.is_fresh[self.tap_net]
        self.seen_products[step] = flow.seen.products[self.tap_net[self.share_taps]]
        self._mark_sensitive_products(step)

        is_checked = flow.cycle_of(step) >= 0
        self._check_taps(step, is_checked)
        self._check_resets(step, is_checked)
        if is_checked:
            self._check_domains(step)

    def finish(self) -> None:
        """Checks the conditions that need the whole run."""
        for product in range(self.steps, len(self.bursts)):
            self._number_bursts(product)
        self._check_masks()
        self._check_bubbles()

    def _output_taint(self, step: int) -> Taint:
        """Returns what the gadgets' outputs carry. One whose product is in no burst carries no domain."""
        bursts = self.bursts[step, self.output_owner]
        domains = np.where(bursts != 0, self.output_domains, 0)
        return Taint(domains, bursts)

    def _mark_sensitive_products(self, step: int) -> None:
        """A tap that holds a share now makes its gadget's product of `stage` steps later sensitive."""
        holds_share = self.flow.value.domains[self.tap_net[self.share_taps]] != 0
        fed_taps = self.share_taps[holds_share]
        products = step + self.tap_stage[fed_taps]
        self.is_sensitive[products, self.tap_owner[fed_taps]] = True

    def _fail(self, condition: str, gadget: Gadget | None, net: int, step: int, text: str) -> None:
        """Notes a failure, unless the same condition has failed at this gadget or site before."""
        cycle = min(max(self.flow.cycle_of(step), 0), self.subject.cycles - 1)
        place: Hashable
        if gadget:
            place = gadget.name
            failure = Failure(condition, gadget.name, net, cycle, f"gadget {gadget.name} {text}")
        else:
            place = self.subject.site(net, cycle)
            failure = Failure(condition, None, net, cycle, f"{self.subject.netlist.names[net]} {text}")
        self.found.setdefault((condition, place), failure)

    def _fail_at_tap(self, condition: str, tap: int, step: int, text: str) -> None:
        self._fail(condition, self.gadgets[self.tap_owner[tap]], int(self.tap_net[tap]), step, text)

    def _number_bursts(self, product: int) -> None:
        """Gives each gadget's product its burst. Only a transition ties one product to the one before."""
        bursts, is_sensitive = self.bursts[product], self.is_sensitive[product]
        if self.settings.transition and product > 0:
            bursts[is_sensitive] = self.bursts[product - 1, is_sensitive]
        starting = np.flatnonzero(is_sensitive & (bursts == 0))
        bursts[starting] = self.graph.new(len(starting))

    def _check_taps(self, step: int, is_checked: bool) -> None:
        """Checks that each input of a gadget gets only the share that it takes."""
        taint = self.flow.seen if is_checked else self.flow.value
        domains = taint.domains[self.tap_net[self.share_taps]]
        foreign_domains = domains & ~(1 << self.tap_domain[self.share_taps])
        for index in np.flatnonzero(foreign_domains).tolist():
            tap, arriving = self.share_taps[index], int(domains[index])
            if is_checked and arriving.bit_count() > 1:
                continue  # `_check_domains` names the net where the mix starts
            text = f"gets {_shares(arriving)} where it takes share {self.tap_domain[tap]}"
            self._fail_at_tap("domain", tap, step, text)

    def _check_resets(self, step: int, is_checked: bool) -> None:
        """Checks that no label or x can pulse an asynchronous reset: the flow follows only settled ones."""
        flow, loads = self.flow, self.loads
        is_unknown = bool((flow.level[self.load_sources] == UNKNOWN).any())
        may_glitch = is_checked and self.settings.glitch and (is_unknown or self.load_source_was_unknown)
        self.load_source_was_unknown = is_unknown
        is_unsafe = flow.seen.domains[loads] != 0
        if may_glitch:
            is_unsafe |= flow.level[loads] < STEADY
        for net in loads[is_unsafe].tolist():
            self._fail("reset", None, net, step, "may take a label or an x to an asynchronous reset")

    def _check_domains(self, step: int) -> None:
        """Checks that no probe outside the gadgets sees two domains.

        Only the nets where a mix starts are named, and only in the first cycle that has one.
        """
        domains, netlist = self.flow.seen.domains, self.subject.netlist
        is_mixed = (domains & (domains - 1)) != 0  # more than one bit is set
        if self.has_mixed or not is_mixed.any():
            return
        self.has_mixed = True
        starts = is_mixed & ~is_mixed[netlist.fanin].any(axis=1)
        for net in np.flatnonzero(starts if starts.any() else is_mixed).tolist():
            if gadget := self.unfit_owners.get(net):
                self._fail("gadget", gadget, net, step, gadget.fault)
            else:
                self._fail("domain", None, net, step, f"sees {_shares(int(domains[net]))} outside any gadget")

    def _check_masks(self) -> None:
        """Checks that each sensitive product has fresh masks. One that began before the trace has none."""
        # By product and tap, the step in which the product reads the tap.
        steps = np.arange(len(self.bursts))[:, None] - self.tap_stage
        is_fresh = self.is_fresh[steps, np.arange(len(self.tap_net))]
        is_stale_mask = (self.tap_domain == RANDOM) & (steps < self.steps) & ~is_fresh
        is_lacking = (steps < 0) | is_stale_mask
        for product, tap in np.argwhere(is_lacking & self.is_sensitive[:, self.tap_owner]).tolist():
            step = int(steps[product, tap])
            if step < 0:
                text = "gets a share before its pipeline is full"
            else:
                name = self.subject.netlist.names[int(self.tap_net[tap])]
                text = f"takes {name} for a mask, but that is no fresh random bit"
            self._fail_at_tap("random", tap, step, text)

    def _check_bubbles(self) -> None:
        """Checks that no burst depends on itself.

        A probe in a gadget belongs to the burst of its product, or of the one before. What it sees through
        the gadget's inputs must not come from that burst, however indirectly.
        """
        owners = self.tap_owner[self.share_taps]
        products = np.arange(self.steps)[:, None] + self.tap_stage[self.share_taps]
        bursts = self.bursts[products, owners]
        if self.settings.transition:
            bursts = np.maximum(bursts, self.bursts[products - 1, owners])
        self.graph.link(self.seen_products.ravel(), bursts.ravel())
        loops = self.graph.loops()
        sees_own_burst = (loops[self.seen_products] == loops[bursts]) & (bursts != 0)
        text = "sees a result of its own, with no bubble since the product that made it"
        for step, index in np.argwhere(sees_own_burst).tolist():
            self._fail_at_tap("bubble", self.share_taps[index], step, text)

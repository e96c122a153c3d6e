"""Checks along the trace what the composition needs of each gadget, and of the logic around them."""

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
from coco.verification.methods.composition.products import NEVER, Products
from coco.verification.settings import Settings
from coco.verification.subject import Subject


class Failure(NamedTuple):
    """A failure is a condition of the composition that does not hold at some net in some cycle."""

    condition: str  # "domain", "random", "bubble", "gadget", "control" or "reset"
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
    """Plays the run step by step, and collects in `found` the conditions that fail."""

    def __init__(self, subject: Subject, settings: Settings, gadgets: Sequence[Gadget]) -> None:
        self.subject, self.settings = subject, settings
        self.gadgets = [gadget for gadget in gadgets if not gadget.fault]
        self.unfit = [gadget for gadget in gadgets if gadget.fault]
        self.graph = Dependencies()
        self.flow = Flow(subject, settings, self.gadgets, self.graph)
        self.found: dict[Hashable, Failure] = {}
        self.steps = int(subject.trace.starts_low) + subject.first_cycle + subject.cycles

        self.products = Products(self.gadgets, self.steps, self.graph, settings.transition)
        self.share_tap_nets = self.products.tap_net[self.products.share_taps]
        self.seen_products = np.zeros((self.steps, len(self.share_tap_nets)), np.int64)  # by step and tap
        outputs = []
        for number, gadget in enumerate(self.gadgets):
            outputs += [(number, 1 << domain) for domain in range(len(gadget.outputs))]
        self.output_owner, self.output_domains = np.array(outputs, np.int64).reshape(-1, 2).T

        self.loads = np.unique(subject.netlist.fanin[subject.netlist.flops, 1])
        self.load_sources = _sources(subject.netlist, self.loads.tolist())
        self.load_source_was_unknown = False
        self.has_mixed = False

        self.mask_taps = np.flatnonzero(self.products.tap_domain == RANDOM)
        self.mask_captures_share = np.zeros(len(self.mask_taps), bool)  # at the end of the latest step

    def advance(self, step: int) -> None:
        """Plays one step, and checks the conditions that need no later one."""
        flow = self.flow
        flow.advance(step, self._output_taint())
        self.seen_products[step] = flow.seen.products[self.share_tap_nets]
        self.products.advance(step, flow)

        is_checked = flow.cycle_of(step) >= 0
        self._check_taps(step, is_checked)
        self._check_generators(step)
        self._check_resets(step, is_checked)
        if is_checked:
            self._check_domains(step)

    def finish(self) -> None:
        """Checks the conditions that need the whole run."""
        self.products.finish()
        self._check_masks()
        self._check_controls()
        self._check_bubbles()

    def _output_taint(self) -> Taint:
        """Returns what the gadgets' outputs carry. One whose product is in no burst carries no domain."""
        bursts = self.products.bursts_at_outputs()[self.output_owner]
        domains = np.where(bursts != 0, self.output_domains, 0)
        return Taint(domains, bursts)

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
        gadget = self.gadgets[self.products.tap_owner[tap]]
        self._fail(condition, gadget, int(self.products.tap_net[tap]), step, text)

    def _check_taps(self, step: int, is_checked: bool) -> None:
        """Checks that each input of a gadget gets only the share that it takes."""
        taint = self.flow.seen if is_checked else self.flow.value
        share_taps, tap_domain = self.products.share_taps, self.products.tap_domain
        domains = taint.domains[self.share_tap_nets]
        foreign_domains = domains & ~(1 << tap_domain[share_taps])
        for index in np.flatnonzero(foreign_domains).tolist():
            tap, arriving = share_taps[index], int(domains[index])
            if is_checked and arriving.bit_count() > 1:
                continue  # `_check_domains` names the net where the mix starts
            text = f"gets {_shares(arriving)} where it takes share {tap_domain[tap]}"
            self._fail_at_tap("domain", tap, step, text)

    def _check_generators(self, step: int) -> None:
        """Checks that no generator's register holds a share before it is redrawn: bubbles would carry it."""
        netlist, masks = self.subject.netlist, self.products.tap_net[self.mask_taps]
        holds_share = self.mask_captures_share & ~self.flow.is_fresh[masks]
        for tap, net in zip(self.mask_taps[holds_share].tolist(), masks[holds_share].tolist(), strict=True):
            text = f"takes {netlist.names[net]} for a mask, but that holds a share before the first cycle"
            self._fail_at_tap("random", tap, step, text)
        self.mask_captures_share = self.flow.value.domains[netlist.fanin[masks, 0]] != 0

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
            if gadget := self._unfit_owner(net):
                self._fail("gadget", gadget, net, step, gadget.fault)
            else:
                self._fail("domain", None, net, step, f"sees {_shares(int(domains[net]))} outside any gadget")

    def _unfit_owner(self, net: int) -> Gadget | None:
        """Returns a gadget with a fault that holds the net. Not all of its cells may be known."""
        name = self.subject.netlist.names[net]
        owners = (
            gadget for gadget in self.unfit if net in gadget.cells or name.startswith(f"{gadget.name}.")
        )
        return next(owners, None)

    def _check_masks(self) -> None:
        """Checks that each sensitive product has fresh masks. One that began before the trace has none."""
        products = self.products
        is_early = np.arange(len(products.stale_in))[:, None] < products.tap_stage
        is_lacking = is_early | (products.stale_in != NEVER)
        for product, tap in np.argwhere(is_lacking & products.is_sensitive[:, products.tap_owner]).tolist():
            if is_early[product, tap]:
                text = "gets a share before its pipeline is full"
            else:
                name = self.subject.netlist.names[int(products.tap_net[tap])]
                text = f"takes {name} for a mask, but that is no fresh random bit"
            self._fail_at_tap("random", tap, int(products.stale_in[product, tap]), text)

    def _check_controls(self) -> None:
        """Checks that a gadget with a share in it either runs or stalls as a whole."""
        disturbed_in = self.products.disturbed_in
        text = "is reset, or stalls only in part, while a share goes through it"
        for product, number in np.argwhere((disturbed_in != NEVER) & self.products.is_sensitive).tolist():
            gadget = self.gadgets[number]
            self._fail("control", gadget, gadget.outputs[0], int(disturbed_in[product, number]), text)

    def _check_bubbles(self) -> None:
        """Checks that no burst depends on itself.

        A probe in a gadget belongs to the burst of its product, or of one just before. What it sees through
        the gadget's inputs must not come from that burst, however indirectly.
        """
        bursts = self.products.bursts_seen_at_share_taps()
        self.graph.link(self.seen_products.ravel(), bursts.ravel())
        loops = self.graph.loops()
        sees_own_burst = (loops[self.seen_products] == loops[bursts]) & (bursts != 0)
        text = "sees a result of its own, with no bubble since the product that made it"
        for step, index in np.argwhere(sees_own_burst).tolist():
            self._fail_at_tap("bubble", self.products.share_taps[index], step, text)

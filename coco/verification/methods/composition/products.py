"""Follows each pass through the gadgets, and joins those that one probe can see together.

A *product* is one pass through a gadget. A gadget numbers its products by its own time, which stands still
while it stalls. A product is *sensitive* if a share goes into it, and else a *bubble*. Sensitive products
that probes tie together make a *burst*.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from coco.verification.methods.composition.controls import Motion
from coco.verification.methods.composition.dependencies import Dependencies, Nodes
from coco.verification.methods.composition.flow import Flow
from coco.verification.methods.composition.gadgets import RANDOM, Gadget

NEVER = -1
"""Stands in place of a step."""
_MOST_LAG = 2


class Products:
    """The products of all fit gadgets along a run.

    A tap (`gadgets.Tap`) is an input of a gadget at one stage. The taps are numbered together, and the `tap_`
    arrays describe them. A probe's *lag* says how many products before the present one it sees too: one
    through a transition, and one through the multiplexer of an enable.
    """

    def __init__(self, gadgets: Sequence[Gadget], steps: int, graph: Dependencies, transition: bool) -> None:
        self._gadgets, self._graph = gadgets, graph
        least_lag = 1 if transition else 0
        self._controlled = [number for number, gadget in enumerate(gadgets) if gadget.controls]
        taps = []
        for number, gadget in enumerate(gadgets):
            taps += [(number, tap.net, tap.stage, gadget.domains[tap.net]) for tap in gadget.taps]
        tap_columns = np.array(taps, np.int64).reshape(-1, 4).T
        self.tap_owner, self.tap_net, self.tap_stage, self.tap_domain = tap_columns
        self.share_taps = np.flatnonzero(self.tap_domain != RANDOM)
        self._latency = int(self.tap_stage.max(initial=0))

        # By gadget: the product at its output, and whether that is new there.
        self._present = np.zeros(len(gadgets), np.int64)
        self._has_moved = np.ones(len(gadgets), bool)
        # By product and gadget.
        shape = (steps + self._latency + 1, len(gadgets))
        self.is_sensitive = np.zeros(shape, bool)
        self.disturbed_in = np.full(shape, NEVER, np.int64)
        self._lags = np.full(shape, least_lag, np.int8)
        self._bursts = np.zeros(shape, np.int64)
        # By product and tap, the step in which it takes something for a mask that is not fresh.
        self.stale_in = np.full((shape[0], len(taps)), NEVER, np.int32)
        # By step and gadget.
        self._present_by_step = np.zeros((steps, len(gadgets)), np.int64)
        self._lag_by_step = np.full((steps, len(gadgets)), least_lag, np.int8)

    def bursts_at_outputs(self) -> Nodes:
        """Returns for each gadget the burst of the product that it puts out in the coming step, or 0."""
        self._number_bursts(np.flatnonzero(self._has_moved))
        return self._bursts[self._present, np.arange(len(self._gadgets))]

    def advance(self, step: int, flow: Flow) -> None:
        """Lets each gadget take its inputs and move on, unless it stalls in the step that `flow` holds."""
        self._present_by_step[step] = self._present
        for number in self._controlled:
            self._follow_controls(number, step, flow.level)
        products = self._present[self.tap_owner] + self.tap_stage
        is_taken, is_mask = self._has_moved[self.tap_owner], self.tap_domain == RANDOM
        fed = is_taken & ~is_mask & (flow.value.domains[self.tap_net] != 0)
        self.is_sensitive[products[fed], self.tap_owner[fed]] = True
        stale = np.flatnonzero(is_taken & is_mask & ~flow.is_fresh[self.tap_net])
        self.stale_in[products[stale], stale] = step
        self._present[self._has_moved] += 1

    def finish(self) -> None:
        """Gives their bursts to the products that are still under way."""
        self._number_bursts(np.flatnonzero(self._has_moved))
        for _ in range(self._latency):
            self._present += 1
            self._number_bursts(np.arange(len(self._gadgets)))

    def bursts_seen_at_share_taps(self) -> Nodes:
        """Returns, by step and share tap, the burst that a probe behind the tap belongs to, or 0."""
        owners = self.tap_owner[self.share_taps]
        products = self._present_by_step[:, owners] + self.tap_stage[self.share_taps]
        return self._burst_within(self._lag_by_step[:, owners], products, owners)

    def _follow_controls(self, number: int, step: int, levels: NDArray[np.int64]) -> None:
        gadget, present = self._gadgets[number], self._present[number]
        under_way = slice(present, present + gadget.shape.latency + 1)
        motion = gadget.controls.motion(levels)
        self._has_moved[number] = motion is not Motion.STALLS
        if motion is Motion.DISTURBED:
            self.disturbed_in[under_way, number] = step
        if gadget.controls.may_show_held_values(levels):
            self._lag_by_step[step, number] += 1
            # No multiplexer lies between the last flops and the outputs, whose product has its burst already.
            self._lags[present + 1 : under_way.stop, number] = self._lag_by_step[step, number]

    def _number_bursts(self, gadgets: NDArray[np.intp]) -> None:
        """Gives its burst to the product at the output of each of these gadgets."""
        gadgets = gadgets[self.is_sensitive[self._present[gadgets], gadgets]]
        products = self._present[gadgets]
        bursts = self._burst_within(self._lags[products, gadgets], products, gadgets)
        starting = np.flatnonzero(bursts == 0)
        bursts[starting] = self._graph.new(len(starting))
        self._bursts[products, gadgets] = bursts

    def _burst_within(
        self, lags: NDArray[np.int8], products: NDArray[np.int64], gadgets: NDArray[np.intp]
    ) -> Nodes:
        """Returns the burst of each product, or of those up to its lag before it. They have at most one."""
        bursts: Nodes = self._bursts[products, gadgets]
        for lag in range(1, _MOST_LAG + 1):
            is_seen = (lag <= lags) & (lag <= products)
            bursts = np.maximum(bursts, np.where(is_seen, self._bursts[products - lag, gadgets], 0))
        return bursts

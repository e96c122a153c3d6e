"""Simulates batches of runs in the kernel, and tests their power."""

from __future__ import annotations

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coco import _kernel
from coco._kernel import LANES
from coco.support.errors import CocoError
from coco.support.monitor import Monitor
from coco.tools.tvla import moments
from coco.tools.tvla.inputs import Inputs
from coco.tools.tvla.model import TOTAL, TvlaOptions
from coco.tools.tvla.moments import Floats
from coco.tools.tvla.power import power_of
from coco.trace.faults import explained_faults
from coco.verification.settings import Settings

CYCLES_AT_ONCE = 128
"""The kernel plays this many cycles in one call. It is also the longest window of the bivariate test."""
MOST_KEPT_BYTES = 2**31


class Tested(NamedTuple):
    """These are the arrays of a `TvlaResult`, which describes them."""

    t: Floats
    t_bivariate: Floats | None
    traces: NDArray[np.int16] | None
    classes: NDArray[np.uint16] | None


class _Batch(NamedTuple):
    """A batch is what one run in each of the kernel's lanes adds to the tests."""

    sums: Floats  # [class, power, channel, cycle]
    products: Floats | None  # only for the bivariate test


class Simulation:
    """Simulates the power in a window of cycles. Even traces have the fixed input, odd ones a random one."""

    def __init__(self, inputs: Inputs, options: TvlaOptions, window: range) -> None:
        self.inputs, self.options, self.window = inputs, options, window
        if options.bivariate and len(window) > CYCLES_AT_ONCE:
            cause = f"the bivariate test takes at most {CYCLES_AT_ONCE} cycles, not {len(window):,}"
            raise CocoError(f"{cause}; choose them with --from-cycle and --cycles")
        units, self.power = power_of(inputs, options)
        self.channels = (TOTAL, *units) if len(units) > 1 else (TOTAL,)
        kept_traces = options.traces if options.keep_traces else 0
        shape = kept_traces, len(self.channels), len(window)
        if np.dtype(np.int16).itemsize * math.prod(shape) > MOST_KEPT_BYTES:
            raise CocoError(
                f"the traces would take more than {MOST_KEPT_BYTES >> 30} GiB; take fewer, or fewer cycles"
            )
        self.traces = np.zeros(shape, np.int16)
        self.classes = np.zeros(kept_traces, np.uint16)
        # The samples are taken relative to this, so that their powers stay small.
        self.origin = np.zeros((len(self.channels), len(window), 1))

    def test(self, monitor: Monitor) -> Tested:
        """Simulates all traces, and returns their t-tests."""
        options, subject = self.options, self.inputs.subject
        batch_count = math.ceil(options.traces / LANES)
        threads = Settings(jobs=options.jobs).threads
        group_size = 2 * threads
        with explained_faults(subject.netlist, subject.trace.starts_low), ThreadPoolExecutor(threads) as pool:
            monitor.tick("Simulating power", 0, options.traces)
            sums, products = self._batch(0)
            for first in range(1, batch_count, group_size):
                monitor.tick("Simulating power", first * LANES, options.traces)
                for batch in pool.map(self._batch, range(first, min(first + group_size, batch_count))):
                    sums += batch.sums
                    if products is not None and batch.products is not None:
                        products += batch.products
        pairs = None if products is None else moments.bivariate(sums, products)
        if options.keep_traces:
            return Tested(moments.univariate(sums), pairs, self.traces, self.classes)
        return Tested(moments.univariate(sums), pairs, None, None)

    def _batch(self, number: int) -> _Batch:
        """Simulates one batch. Each has its own seed, so threads change nothing.

        Batch 0 sets `origin`, so it must end before another starts.
        """
        options = self.options
        rng = np.random.default_rng([options.seed, number])
        rows = slice(number * LANES, min((number + 1) * LANES, options.traces))
        used_lanes = rows.stop - rows.start
        is_random = np.arange(LANES) % 2 == 1
        runs = self.power.start(self.inputs.draw(is_random, rng), int(rng.integers(2**63)))
        sums, products = [], None
        for cycles, levels in self._play(runs):
            samples = levels[..., :used_lanes]
            if options.noise:
                samples = samples + rng.normal(0, options.noise, samples.shape)
            if number == 0:
                self.origin[:, cycles] = samples.mean(axis=-1, keepdims=True).round()
            centred = samples - self.origin[:, cycles]
            classes = centred[..., 0::2], centred[..., 1::2]
            sums.append([moments.power_sums(traces, options.order) for traces in classes])
            if options.bivariate:
                products = np.array([moments.product_sums(traces) for traces in classes])
            if options.keep_traces:
                if np.abs(centred).max() >= 2**15:
                    raise CocoError("the power varies too much for samples of 16 bits; lower the noise")
                self.traces[rows, :, cycles] = centred.round().transpose(2, 0, 1)
                self.classes[rows] = is_random[:used_lanes]
        return _Batch(np.concatenate(sums, axis=-1), products)

    def _play(self, runs: _kernel.Runs | _kernel.ProcessorRuns) -> Iterator[tuple[slice, Floats]]:
        """Yields the window in pieces: each piece's cycles, and its power as [channel, cycle, lane]."""
        for done in range(0, self.window.start, CYCLES_AT_ONCE):
            runs.play(min(CYCLES_AT_ONCE, self.window.start - done))
        for done in range(0, len(self.window), CYCLES_AT_ONCE):
            count = min(CYCLES_AT_ONCE, len(self.window) - done)
            units = runs.play(count).reshape(count, -1, LANES).swapaxes(0, 1).astype(np.float64)
            levels = np.concatenate([units.sum(axis=0, keepdims=True), units])
            yield slice(done, done + count), levels[: len(self.channels)]

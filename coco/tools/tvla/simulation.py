"""Simulates batches of runs in the kernel, and tests their power."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coco import _kernel
from coco._kernel import LANES
from coco.netlist.model import Kind
from coco.support.errors import CocoError
from coco.support.monitor import Monitor
from coco.tools.tvla import moments
from coco.tools.tvla.delays import gate_delays
from coco.tools.tvla.inputs import Inputs
from coco.tools.tvla.model import TOTAL, TvlaOptions
from coco.tools.tvla.moments import Floats
from coco.trace.faults import explained_faults
from coco.verification.settings import Settings
from coco.verification.subject import Subject

CYCLES_AT_ONCE = 128
"""It is also the longest window of the bivariate test."""
MOST_KEPT_BYTES = 2**31
MOST_UNITS = 24

_OTHER = "other"


class Tested(NamedTuple):
    t: Floats
    t_bivariate: Floats | None
    traces: NDArray[np.int16] | None
    classes: NDArray[np.uint16] | None


class _Batch(NamedTuple):
    sums: Floats  # [class, power, channel, cycle]
    products: Floats | None


class Simulation:
    def __init__(self, inputs: Inputs, options: TvlaOptions, window: range) -> None:
        self.inputs, self.options, self.window, subject = inputs, options, window, inputs.subject
        if options.bivariate and len(window) > CYCLES_AT_ONCE:
            cause = f"the bivariate test takes at most {CYCLES_AT_ONCE} cycles, not {len(window):,}"
            raise CocoError(f"{cause}; choose them with --from-cycle and --cycles")
        units, unit_of = _units(subject)
        self.channels = (TOTAL, *units) if len(units) > 1 else (TOTAL,)
        shape = options.traces if options.keep_traces else 0, len(self.channels), len(window)
        if 2 * shape[0] * shape[1] * shape[2] > MOST_KEPT_BYTES:
            raise CocoError(
                f"the traces would take more than {MOST_KEPT_BYTES >> 30} GiB; take fewer, or fewer cycles"
            )
        self.traces, self.classes = np.zeros(shape, np.int16), np.zeros(shape[0], np.uint16)
        self.power = _kernel.Power(
            subject.netlist.compiled,
            (subject.trace.events, subject.trace.offsets, subject.trace.starts_low),
            inputs.places(),
            {
                "first_cycle": subject.first_cycle,
                "unit_of": unit_of,
                "delays": []
                if options.delays is None
                else gate_delays(subject.netlist, Path(options.delays)),
                "weight": options.power == "weight",
            },
        )
        self.origin = np.zeros((len(self.channels), len(window), 1))

    def test(self, monitor: Monitor) -> Tested:
        options, subject = self.options, self.inputs.subject
        numbers, threads = iter(range(-(-options.traces // LANES))), Settings(jobs=options.jobs).threads
        with explained_faults(subject.netlist, subject.trace.starts_low), ThreadPoolExecutor(threads) as pool:
            monitor.tick("Simulating power", 0, options.traces)
            sums, products = self._batch(next(numbers))
            while group := list(islice(numbers, 2 * threads)):
                monitor.tick("Simulating power", group[0] * LANES, options.traces)
                for batch in pool.map(self._batch, group):
                    sums += batch.sums
                    if products is not None and batch.products is not None:
                        products += batch.products
        pairs = None if products is None else moments.bivariate(sums, products)
        if options.keep_traces:
            return Tested(moments.univariate(sums), pairs, self.traces, self.classes)
        return Tested(moments.univariate(sums), pairs, None, None)

    def _batch(self, number: int) -> _Batch:
        """The first batch sets `origin`. Each has its own seed, so threads change nothing."""
        options, rng = self.options, np.random.default_rng([self.options.seed, number])
        rows = slice(number * LANES, min((number + 1) * LANES, options.traces))
        is_random, used = np.arange(LANES) % 2 == 1, rows.stop - rows.start
        runs = self.power.start(self.inputs.draw(is_random, rng), int(rng.integers(2**63)))
        sums, products = [], None
        for cycles, levels in self._play(runs):
            samples = levels[..., :used] + (
                rng.normal(0, options.noise, (*levels.shape[:2], used)) if options.noise else 0
            )
            if not number:
                self.origin[:, cycles] = samples.mean(axis=-1, keepdims=True).round()
            centred = samples - self.origin[:, cycles]
            classes = centred[..., 0::2], centred[..., 1::2]
            sums.append([moments.power_sums(it, options.order) for it in classes])
            products = np.array([moments.product_sums(it) for it in classes]) if options.bivariate else None
            if options.keep_traces:
                if np.abs(centred).max() >= 2**15:
                    raise CocoError("the power varies too much for samples of 16 bits; lower the noise")
                self.traces[rows, :, cycles] = centred.round().transpose(2, 0, 1)
                self.classes[rows] = is_random[:used]
        return _Batch(np.concatenate(sums, axis=-1), products)

    def _play(self, runs: _kernel.Runs) -> Iterator[tuple[slice, Floats]]:
        """The window in pieces, as [channel, cycle, lane]."""
        for done in range(0, self.window.start, CYCLES_AT_ONCE):
            runs.play(min(CYCLES_AT_ONCE, self.window.start - done))
        for done in range(0, len(self.window), CYCLES_AT_ONCE):
            count = min(CYCLES_AT_ONCE, len(self.window) - done)
            units = runs.play(count).reshape(count, -1, LANES).swapaxes(0, 1).astype(np.float64)
            levels = np.concatenate([units.sum(axis=0, keepdims=True), units])
            yield slice(done, done + count), levels[: len(self.channels)]


def _units(subject: Subject) -> tuple[list[str], bytes]:
    """The largest units, and each net's index among them. In a circuit, they are the top's instances."""
    netlist = subject.netlist
    names = [
        "inputs"
        if kind < Kind.RISING
        else subject.unit(net) or (name.partition(".")[0] if "." in name else _OTHER)
        for net, (kind, name) in enumerate(zip(netlist.kind.tolist(), netlist.names, strict=True))
    ]
    distinct, sizes = np.unique(names, return_counts=True)
    large = set(distinct[np.argsort(-sizes, kind="stable")[: MOST_UNITS - 1]].tolist()) - {TOTAL}
    names = [name if name in large else _OTHER for name in names]
    indices = {name: index for index, name in enumerate(sorted(set(names)))}
    return list(indices), bytes(indices[name] for name in names)

"""What a leakage assessment asks, and what it finds."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coco.report.model import Report
from coco.support.errors import CocoError

FORMAT = 1
POWERS = ("toggles", "weight")
TOTAL = "total"
LEAST_TRACES, MOST_TRACES = 100, 10**9
MOST_ORDER = 5
USUAL_THRESHOLD = 4.5
FALSE_ALARMS = 1e-5
"""How likely any test of a run without leakage may pass the threshold."""


@dataclass(frozen=True)
class TvlaOptions:
    """These options choose the power model, the fixed input and the t-tests of an assessment."""

    traces: int = 10_000
    order: int = 1  # every order up to this is tested
    bivariate: bool = False
    power: str = POWERS[0]
    noise: float = 0.0  # the standard deviation, in toggles or bits
    values: Mapping[str, str] = field(default_factory=dict)  # the fixed input, in hex; zero where not given
    delays: str | Path | None = None  # a Liberty file
    seed: int = 0
    keep_traces: bool = False
    jobs: int | None = None
    timeout: float | None = 60.0  # for the verification whose findings are marked

    def __post_init__(self) -> None:
        if self.power not in POWERS:
            raise CocoError(f"unknown power model '{self.power}'; choose from {', '.join(POWERS)}")
        if not LEAST_TRACES <= self.traces <= MOST_TRACES:
            raise CocoError(f"traces must be from {LEAST_TRACES} to {MOST_TRACES:,}, not {self.traces}")
        if not 1 <= self.order <= MOST_ORDER:
            raise CocoError(f"the order of a t-test must be from 1 to {MOST_ORDER}, not {self.order}")
        if not 0 <= self.noise < 1e9 or self.seed < 0:
            raise CocoError("the noise must be from 0 to 1e9, and the seed at least 0")
        if self.delays is not None and self.power != "toggles":
            raise CocoError("delays change only the toggles, since the weight is that of settled values")


class Peak(NamedTuple):
    """A peak is the largest |t| of one test on one channel."""

    order: int
    channel: str
    cycles: tuple[int, ...]  # two in the bivariate test
    t: float


@dataclass(frozen=True)
class TvlaResult:
    """A result holds the t of every test, with the verifier's report on the same run."""

    options: TvlaOptions
    channels: tuple[str, ...]  # the total, and then each unit
    first_cycle: int
    t: NDArray[np.float64]  # [order - 1, channel, cycle]; positive where the fixed input gives more
    t_bivariate: NDArray[np.float64] | None  # [channel, cycle, later cycle]
    source: tuple[str, ...]  # per cycle, the line of the instruction in the first stage
    report: Report
    seconds: float  # of simulating and testing
    traces: NDArray[np.int16] | None = None  # [trace, channel, cycle]
    classes: NDArray[np.uint16] | None = None  # per trace: 0 fixed, 1 random

    @property
    def threshold(self) -> float:
        """The |t| above which a test shows a leak: 4.5, or more by Bonferroni's correction."""
        tests = self.t.size
        if self.t_bivariate is not None:
            channels, cycles = self.t.shape[1:]
            tests += channels * math.comb(cycles, 2)
        return max(USUAL_THRESHOLD, -NormalDist().inv_cdf(FALSE_ALARMS / 2 / tests))

    @property
    def peaks(self) -> list[Peak]:
        """The peak of each test on each channel, the highest first."""
        tests = list(enumerate(self.t, 1))
        if self.t_bivariate is not None:
            tests.append((2, self.t_bivariate))
        peaks = []
        for order, test in tests:
            for channel, values in zip(self.channels, np.abs(test), strict=True):
                position = np.unravel_index(values.argmax(), values.shape)
                cycles = tuple(self.first_cycle + int(index) for index in position)
                peaks.append(Peak(order, channel, cycles, values[position].item()))
        return sorted(peaks, key=lambda peak: -peak.t)

    @property
    def max_t(self) -> float:
        return self.peaks[0].t

    @property
    def leaks(self) -> bool:
        return self.max_t > self.threshold

    def leaking_cycles(self, order: int = 1) -> list[int]:
        """Returns the cycles in which a univariate test passes the threshold, on any channel."""
        found = np.flatnonzero((np.abs(self.t[order - 1]) > self.threshold).any(axis=0))
        return [self.first_cycle + int(cycle) for cycle in found]

    def formal_cycles(self) -> list[int]:
        """Returns the cycles in which the verifier has a leaking probe."""
        cycles: set[int] = set()
        spans: set[tuple[int, int]] = set()
        for finding in self.report.findings:
            if finding.status != "leak":
                continue
            cycles.update(probe.cycle for probe in finding.probes)
            for runs in finding.pairs.values():
                spans.update((first, last) for first, last in runs)
        for first, last in spans:
            cycles.update(range(first, last + 1))
        return sorted(cycles)

    def to_dict(self) -> dict[str, Any]:
        """Returns what `coco tvla --json` writes."""
        options = self.options
        return {
            "format": FORMAT,
            "subject": dict(self.report.subject),
            "max_t": self.max_t,
            "threshold": self.threshold,
            "leaks": self.leaks,
            **{key: getattr(options, key) for key in ("traces", "order", "power", "noise", "seed")},
            "fixed": dict(options.values),
            "delays": options.delays and str(options.delays),
            "first_cycle": self.first_cycle,
            "t": [dict(zip(self.channels, test.round(3).tolist(), strict=True)) for test in self.t],
            "peaks": [peak._asdict() for peak in self.peaks],
            "source": list(self.source),
            "formal": {"verdict": self.report.verdict, "cycles": self.formal_cycles()},
            "seconds": round(self.seconds, 3),
        }

"""A run for a generated design: its labels, and its inputs as a stimulus file and as a waveform."""

from __future__ import annotations

import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from vcd import VCDWriter

from coco.tools.hpc2.graph import XorAndGraph

EVALUATIONS = 2
"""A pipeline gets this many inputs in a row, so that transitions between them are checked."""

_PERIOD_NS = 10


class _Step(NamedTuple):
    """A step changes some inputs, and then holds all for some cycles. Every input starts at 0."""

    cycles: int
    changes: Mapping[str, int]


@dataclass(frozen=True)
class Run:
    """A run is what `coco verify-circuit` needs beside the design."""

    top: str
    labels: Sequence[str]  # the lines of the label file
    widths: Mapping[str, int]  # of the inputs, but for the clock
    steps: Sequence[_Step]

    def files(self) -> dict[str, str]:
        """Returns the text of each of its files, by name."""
        return {
            "labels.txt": "\n".join(self.labels) + "\n",
            "stimulus.txt": self._stimulus(),
            "trace.vcd": self._waveform(),
        }

    def _stimulus(self) -> str:
        lines = ["# CYCLES: NAME=VALUE. Labels take the place of these values."]
        for index, step in enumerate(self.steps):
            assignments = ["*=0"] if index == 0 else []
            assignments += [f"{name}={value}" for name, value in step.changes.items()]
            lines.append(f"{step.cycles}: {' '.join(assignments)}")
        return "\n".join(lines) + "\n"

    def _waveform(self) -> str:
        text, time = io.StringIO(), 0
        with VCDWriter(text, timescale="1 ns", date="") as writer:
            ports = {
                name: writer.register_var(self.top, name, "wire", width, init=0)
                for name, width in {"clk": 1, **self.widths}.items()
            }
            for step in self.steps:
                for _ in range(step.cycles):
                    for name, value in {"clk": 1, **step.changes}.items():
                        writer.change(ports[name], time, value)
                    writer.change(ports["clk"], time + _PERIOD_NS // 2, 0)
                    time += _PERIOD_NS
        return text.getvalue()


def pipeline_run(top: str, graph: XorAndGraph, shares: int, latency: int, masks: int) -> Run:
    """Returns a run that feeds a pipeline fresh secrets, and lasts until their results have left it."""
    inputs = {f"{name}_s": len(literals) for name, literals in graph.inputs.items()}
    outputs = {f"{name}_s": len(literals) for name, literals in graph.outputs.items()}
    labels = list(_share_labels(inputs, shares, "secret", f"fresh from 0 to {EVALUATIONS - 1}"))
    widths = {name: shares * width for name, width in inputs.items()}
    if masks:
        labels.append(f"rnd [{masks - 1}:0] = volatile_random")
        widths["rnd"] = masks
    labels += _share_labels(outputs, shares, "output", f"at {latency}")
    return Run(top, labels, widths, [_Step(latency + EVALUATIONS + 1, {})])


def encryption_run(top: str, shares: int, latency: int, masks: int) -> Run:
    """Returns a run of an AES core: a reset, one encryption, and a cycle with its result."""
    labels = [
        *_share_labels({"key_i": 128}, shares, "secret"),
        "text_i [127:0] = public",
        f"rnd_i [{masks - 1}:0] = volatile_random",
    ]
    widths = {"rst_n": 1, "start_i": 1, "key_i": 128 * shares, "text_i": 128, "rnd_i": masks}
    steps = [
        _Step(1, {}),
        _Step(1, {"rst_n": 1}),
        _Step(1, {"start_i": 1}),
        _Step(latency + 1, {"start_i": 0}),
    ]
    return Run(top, labels, widths, steps)


def _share_labels(widths: Mapping[str, int], shares: int, kind: str, when: str = "") -> Iterator[str]:
    """Yields a label line for each share of each port. A port's width is that of one share."""
    first_number = 0
    for port, width in widths.items():
        numbers = f"{first_number + width - 1}:{first_number}"
        for low in range(0, shares * width, width):
            yield f"{port} [{low + width - 1}:{low}] = {kind} {numbers} {when}".rstrip()
        first_number += width

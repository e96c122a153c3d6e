"""A run for a generated design: its labels, and its inputs as a stimulus file and as a waveform."""

from __future__ import annotations

import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from vcd import VCDWriter

from coco.tools.hpc2.circuit import Circuit

EVALUATIONS = 2
"""A pipeline gets this many inputs in a row, so that transitions between them are checked."""


@dataclass(frozen=True)
class Run:
    top: str
    labels: Sequence[str]
    widths: Mapping[str, int]  # of the inputs, but for the clock
    steps: Sequence[
        tuple[int, Mapping[str, int]]
    ]  # how many cycles, and the inputs that change; all start at 0

    def stimulus(self) -> str:
        lines = [
            f"{cycles}: {' '.join(['*=0'] * (not n) + [f'{k}={v}' for k, v in changes.items()])}"
            for n, (cycles, changes) in enumerate(self.steps)
        ]
        return "".join(
            f"{it}\n" for it in ("# CYCLES: NAME=VALUE. Labels take the place of these values.", *lines)
        )

    def waveform(self) -> str:
        text, time = io.StringIO(), 0
        with VCDWriter(text, timescale="1 ns", date="") as writer:
            widths = {"clk": 1, **self.widths}
            ports = {
                name: writer.register_var(self.top, name, "wire", size, init=0)
                for name, size in widths.items()
            }
            for cycles, changes in self.steps:
                for _ in range(cycles):
                    for name, value in {"clk": 1, **changes}.items():
                        writer.change(ports[name], time, value)
                    writer.change(ports["clk"], time + 5, 0)
                    time += 10
        return text.getvalue()


def _shares(ports: Mapping[str, int], shares: int, kind: str, when: str = "") -> Iterator[str]:
    first = 0
    for name, width in ports.items():
        for low in range(0, shares * width, width):
            yield f"{name} [{low + width - 1}:{low}] = {kind} {first + width - 1}:{first} {when}".rstrip()
        first += width


def pipeline_run(top: str, circuit: Circuit, shares: int, latency: int, masks: int) -> Run:
    inputs, outputs = (
        {f"{name}_s": len(it) for name, it in ports.items()} for ports in (circuit.inputs, circuit.outputs)
    )
    labels = [
        *_shares(inputs, shares, "secret", f"fresh from 0 to {EVALUATIONS - 1}"),
        *[f"rnd [{masks - 1}:0] = volatile_random"] * bool(masks),
        *_shares(outputs, shares, "output", f"at {latency}"),
    ]
    widths = {name: shares * width for name, width in inputs.items()} | ({"rnd": masks} if masks else {})
    return Run(top, labels, widths, [(latency + EVALUATIONS + 1, {})])


def encryption_run(top: str, shares: int, latency: int, masks: int) -> Run:
    """A reset, one encryption, and a cycle with its result."""
    labels = [
        *_shares({"key_i": 128}, shares, "secret"),
        "text_i [127:0] = public",
        f"rnd_i [{masks - 1}:0] = volatile_random",
    ]
    widths = {"rst_n": 1, "start_i": 1, "key_i": 128 * shares, "text_i": 128, "rnd_i": masks}
    return Run(
        top, labels, widths, [(1, {}), (1, {"rst_n": 1}), (1, {"start_i": 1}), (latency + 1, {"start_i": 0})]
    )

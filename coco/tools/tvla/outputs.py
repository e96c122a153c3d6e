"""Writes an assessment as text, as a plot and as arrays."""

from __future__ import annotations

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coco.report.terminal import printable
from coco.support.errors import CocoError
from coco.support.ranges import consecutive_runs
from coco.support.writing import write_bytes
from coco.tools.tvla.model import Peak, TvlaResult

PLOT_FORMATS = ("png", "svg", "pdf")
SHOWN_PEAKS = 5
SHOWN_RANGES = 12
MOST_LINES = 48
"""A longer run has source lines only at its highest samples."""


def summary(result: TvlaResult) -> Iterator[str]:
    """Yields the lines that `coco tvla` prints: the highest leaking peaks, and then the outcome."""
    options, report = result.options, result.report
    leaking_peaks = [peak for peak in result.peaks if peak.t > result.threshold]
    for peak in leaking_peaks[:SHOWN_PEAKS]:
        source = result.source[peak.cycles[-1] - result.first_cycle]
        yield f"|t| = {peak.t:,.1f}  {_where(peak)}  {source}".rstrip()
    yield f"{'LEAKAGE' if result.leaks else 'NO LEAKAGE SEEN'}  {_title(result)}"
    top = result.peaks[0]
    yield f"  highest  |t| = {top.t:,.1f} (threshold {result.threshold:.2f}): {_where(top)}"
    for order in range(1, options.order + 1):
        if cycles := result.leaking_cycles(order):
            yield f"  order {order}  leaks in {_cycles(cycles)}"
    fixed = ", ".join(f"{name} = {value}" for name, value in options.values.items())
    yield f"  fixed    {fixed}, and all else 0" if fixed else "  fixed    every secret and public value 0"
    formal_cycles = result.formal_cycles()
    found = f" in {_cycles(formal_cycles)}" if formal_cycles else ""
    yield f"  formal   {report.verdict}{found} ({', '.join(report.question)})"


def _title(result: TvlaResult) -> str:
    options = result.options
    words = [result.report.title, f"{options.traces:,} traces", options.power]
    if options.delays:
        words.append("timed")
    if options.noise:
        words.append(f"noise {options.noise:g}")
    return ", ".join(words)


def _where(peak: Peak) -> str:
    noun = "cycles" if len(peak.cycles) > 1 else "cycle"
    return f"order {peak.order}, {noun} {' and '.join(map(str, peak.cycles))}, {peak.channel}"


def _cycles(cycles: list[int]) -> str:
    """Returns a text like `cycles 2-4, 7`."""
    ranges = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in consecutive_runs(cycles)]
    if len(ranges) > SHOWN_RANGES:
        ranges = [*ranges[:SHOWN_RANGES], "..."]
    noun = "cycles" if len(cycles) > 1 else "cycle"
    return f"{noun} {', '.join(ranges)}"


def write_arrays(result: TvlaResult, path: str | Path) -> None:
    """Writes the traces and their t as NumPy's `.npz`. The assessment must have had `keep_traces`."""
    if result.traces is None or result.classes is None:
        raise CocoError("the traces were not kept; set keep_traces in the options")
    arrays: dict[str, Any] = {} if result.t_bivariate is None else {"t_bivariate": result.t_bivariate}
    for unit in range(1, len(result.channels)):
        arrays[f"unit_{unit}"] = np.ascontiguousarray(result.traces[:, unit])
    total = np.ascontiguousarray(result.traces[:, 0])
    content = io.BytesIO()
    np.savez(content, traces=total, classes=result.classes, channels=result.channels, t=result.t, **arrays)
    write_bytes(path, content.getvalue())


def plot_format(path: str | Path) -> str:
    """Returns the format that a plot's file name asks for."""
    form = Path(path).suffix[1:].lower()
    if form not in PLOT_FORMATS:
        raise CocoError(f"a plot's name must end in one of .{', .'.join(PLOT_FORMATS)}", path)
    return form


def write_plot(result: TvlaResult, path: str | Path) -> None:
    """Writes a plot with one panel for each order, and a map of the bivariate test."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    form, content = plot_format(path), io.BytesIO()
    orders = len(result.t)
    panels = orders if result.t_bivariate is None else orders + 1
    with rc_context({"text.parse_math": False, "svg.fonttype": "none", "font.size": 8}):
        figure = Figure(figsize=(11, 2 + 2.8 * panels), layout="constrained")
        figure.suptitle(printable(_title(result)))
        axes = figure.subplots(panels, squeeze=False)[:, 0]
        for order in range(1, orders + 1):
            _draw_test(axes[order - 1], result, order)
        _draw_source(axes[orders - 1], result)
        if result.t_bivariate is not None:
            _draw_bivariate(axes[-1], result, np.abs(result.t_bivariate).max(axis=0))
        figure.savefig(content, format=form, dpi=130)
    write_bytes(path, content.getvalue())


def _draw_bivariate(axis: Any, result: TvlaResult, heights: NDArray[np.float64]) -> None:
    """Draws the |t| of each pair of cycles as a colour."""
    start, end = result.first_cycle - 0.5, result.first_cycle + result.t.shape[-1] - 0.5
    image = axis.imshow(
        heights,
        origin="lower",
        extent=(start, end, start, end),
        aspect="auto",
        cmap="Reds",
        vmin=0,
        vmax=max(heights.max(), 2 * result.threshold),
    )
    axis.set(xlabel="cycle", ylabel="earlier cycle")
    axis.figure.colorbar(image, label="bivariate |t|, highest of any channel")


def _draw_test(axis: Any, result: TvlaResult, order: int) -> None:
    """Draws each channel's t over the formal findings. Units that stay under the threshold are grey."""
    t, threshold = result.t[order - 1], result.threshold
    cycles = result.first_cycle + np.arange(t.shape[-1])
    for index, run in enumerate(consecutive_runs(result.formal_cycles())):
        axis.axvspan(run[0] - 0.5, run[-1] + 0.5, color="#fde3cf", label=None if index else "formal finding")
    for channel, values in zip(result.channels[1:], t[1:], strict=True):
        if np.abs(values).max() > threshold:
            axis.plot(cycles, values, linewidth=0.9, label=printable(channel))
        else:
            axis.plot(cycles, values, linewidth=0.9, color="0.8", zorder=1)
    marker = "." if len(cycles) < 200 else None
    axis.plot(cycles, t[0], color="black", linewidth=1.4, marker=marker, label="total")
    axis.axhline(threshold, color="red", linestyle="--", linewidth=0.8, label=f"threshold {threshold:.2f}")
    axis.axhline(-threshold, color="red", linestyle="--", linewidth=0.8)
    axis.set_yscale("symlog", linthresh=10, linscale=2)
    axis.yaxis.set_major_formatter("{x:g}")
    axis.set(ylabel=f"t at order {order}", xlabel="cycle", xlim=(cycles[0] - 0.5, cycles[-1] + 0.5))
    axis.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def _draw_source(axis: Any, result: TvlaResult) -> None:
    """Labels the cycles with their source lines. Where not all fit, the highest samples go first."""
    if not any(result.source):
        return
    heights = np.abs(result.t).max(axis=(0, 1))
    least_gap = len(result.source) / MOST_LINES
    chosen: list[int] = []
    for index in np.argsort(-heights, kind="stable").tolist():
        if all(abs(index - other) >= least_gap for other in chosen):
            chosen.append(index)
    cycles = [result.first_cycle + index for index in chosen]
    texts = [printable(f"{result.source[index][-44:]}  {result.first_cycle + index:>3}") for index in chosen]
    axis.set_xticks(cycles, texts, rotation=90, family="monospace")

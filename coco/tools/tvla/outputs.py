"""An assessment as text, as a plot and as arrays."""

from __future__ import annotations

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from coco.report.terminal import printable
from coco.support.errors import CocoError
from coco.support.ranges import consecutive_runs
from coco.support.writing import write_bytes
from coco.tools.tvla.model import Peak, TvlaResult

PLOT_FORMATS = ("png", "svg", "pdf")
SHOWN_PEAKS = 5
MOST_LINES = 48
"""A longer run has source lines only at its highest samples."""


def summary(result: TvlaResult) -> Iterator[str]:
    options, report = result.options, result.report
    for peak in [it for it in result.peaks if it.t > result.threshold][:SHOWN_PEAKS]:
        source = result.source[peak.cycles[-1] - result.first_cycle]
        yield f"|t| = {peak.t:,.1f}  {_where(peak)}  {source}".rstrip()
    yield f"{'LEAKAGE' if result.leaks else 'NO LEAKAGE SEEN'}  {_title(result)}"
    top = result.peaks[0]
    yield f"  highest  |t| = {top.t:,.1f} (threshold {result.threshold:.2f}): {_where(top)}"
    for order in range(1, options.order + 1):
        if cycles := result.leaking_cycles(order):
            yield f"  order {order}  leaks in {_cycles(cycles)}"
    fixed = ", ".join(f"{name} = {value}" for name, value in options.values.items())
    yield f"  fixed    {fixed + ', and all else' if fixed else 'every secret and public value'} 0"
    found = f" in {_cycles(cycles)}" if (cycles := result.formal_cycles()) else ""
    yield f"  formal   {report.verdict}{found} ({', '.join(report.question)})"


def _title(result: TvlaResult) -> str:
    options = result.options
    words = [result.report.title, f"{options.traces:,} traces", options.power]
    return ", ".join(
        words + ["timed"] * bool(options.delays) + [f"noise {options.noise:g}"] * bool(options.noise)
    )


def _where(peak: Peak) -> str:
    cycles = " and ".join(map(str, peak.cycles))
    return f"order {peak.order}, cycle{'s' * (len(peak.cycles) > 1)} {cycles}, {peak.channel}"


def _cycles(cycles: list[int]) -> str:
    runs = [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in consecutive_runs(cycles)]
    return f"cycle{'s' * (len(cycles) > 1)} {', '.join(runs[:12])}{', ...' * (len(runs) > 12)}"


def write_arrays(result: TvlaResult, path: str | Path) -> None:
    """NumPy's `.npz`. It needs `keep_traces`."""
    if result.traces is None or result.classes is None:
        raise CocoError("the traces were not kept; set keep_traces in the options")
    arrays: dict[str, Any] = {} if result.t_bivariate is None else {"t_bivariate": result.t_bivariate}
    arrays |= {f"unit_{n}": np.ascontiguousarray(result.traces[:, n]) for n in range(1, len(result.channels))}
    content, total = io.BytesIO(), np.ascontiguousarray(result.traces[:, 0])
    np.savez(content, traces=total, classes=result.classes, channels=result.channels, t=result.t, **arrays)
    write_bytes(path, content.getvalue())


def plot_format(path: str | Path) -> str:
    if (form := Path(path).suffix[1:].lower()) not in PLOT_FORMATS:
        raise CocoError(f"a plot's name must end in one of .{', .'.join(PLOT_FORMATS)}", path)
    return form


def write_plot(result: TvlaResult, path: str | Path) -> None:
    """One panel for each order, and a map of the bivariate test."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    form, content = plot_format(path), io.BytesIO()
    panels = len(result.t) + (result.t_bivariate is not None)
    with rc_context({"text.parse_math": False, "svg.fonttype": "none", "font.size": 8}):
        figure = Figure(figsize=(11, 2 + 2.8 * panels), layout="constrained")
        figure.suptitle(printable(_title(result)))
        axes = figure.subplots(panels, squeeze=False)[:, 0]
        for order in range(1, len(result.t) + 1):
            _draw_test(axes[order - 1], result, order)
        _draw_source(axes[len(result.t) - 1], result)
        if result.t_bivariate is not None:
            edges = result.first_cycle - 0.5, result.first_cycle + result.t.shape[-1] - 0.5
            highest = np.abs(result.t_bivariate).max(axis=0)
            image = axes[-1].imshow(
                highest,
                origin="lower",
                extent=edges * 2,
                aspect="auto",
                cmap="Reds",
                vmin=0,
                vmax=max(highest.max(), 2 * result.threshold),
            )
            axes[-1].set(xlabel="cycle", ylabel="earlier cycle")
            figure.colorbar(image, label="bivariate |t|, highest of any channel")
        figure.savefig(content, format=form, dpi=130)
    write_bytes(path, content.getvalue())


def _draw_test(axis: Any, result: TvlaResult, order: int) -> None:
    t, threshold = result.t[order - 1], result.threshold
    cycles = result.first_cycle + np.arange(t.shape[-1])
    for index, run in enumerate(consecutive_runs(result.formal_cycles())):
        axis.axvspan(run[0] - 0.5, run[-1] + 0.5, color="#fde3cf", label=None if index else "formal finding")
    for channel, values in zip(result.channels[1:], t[1:], strict=True):
        style = (
            {"label": printable(channel)}
            if np.abs(values).max() > threshold
            else {"color": "0.8", "zorder": 1}
        )
        axis.plot(cycles, values, linewidth=0.9, **style)
    axis.plot(
        cycles, t[0], color="black", linewidth=1.4, marker="." if len(cycles) < 200 else None, label="total"
    )
    axis.axhline(threshold, color="red", linestyle="--", linewidth=0.8, label=f"threshold {threshold:.2f}")
    axis.axhline(-threshold, color="red", linestyle="--", linewidth=0.8)
    axis.set_yscale("symlog", linthresh=10, linscale=2)
    axis.yaxis.set_major_formatter("{x:g}")
    axis.set(ylabel=f"t at order {order}", xlabel="cycle", xlim=(cycles[0] - 0.5, cycles[-1] + 0.5))
    axis.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def _draw_source(axis: Any, result: TvlaResult) -> None:
    if not any(result.source):
        return
    heights, gap = np.abs(result.t).max(axis=(0, 1)), len(result.source) / MOST_LINES
    chosen: list[int] = []
    for index in np.argsort(-heights, kind="stable").tolist():
        if all(abs(index - other) >= gap for other in chosen):
            chosen.append(index)
    texts = [printable(f"{result.source[it][-44:]}  {result.first_cycle + it:>3}") for it in chosen]
    axis.set_xticks([result.first_cycle + it for it in chosen], texts, rotation=90, family="monospace")

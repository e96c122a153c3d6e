"""The report as a VCD file, for GTKWave or Surfer. docs/guides/browser.md lists its signals."""

from __future__ import annotations

import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from coco.report.context import Content, Context, Holder, Stage
from coco.report.model import Finding, Report
from coco.report.reach import activity, overlaps, spans_by_net
from coco.support.writing import write_text

PERIOD = 10
"""Nanoseconds. Cycle n starts at n times this."""
MOST_NETS = 20_000
"""This many leaking nets have a signal of their own. All are counted."""

Value = int | str
_SCOPES = {"register": "registers", "memory": "memory", "state": "state", "input": "inputs"}


class _Signal(NamedTuple):
    path: tuple[str, ...]
    width: int | None  # None for text
    changes: Iterable[tuple[float, Value]]  # by cycle


def write_vcd(report: Report, path: str | Path) -> None:
    """Write the waveform, whole or not at all."""
    write_text(path, to_vcd(report))


def to_vcd(report: Report) -> str:
    from vcd import VCDWriter

    text = io.StringIO()
    taken: set[tuple[str, ...]] = set()
    comment = _word(f"{report.verdict}: {report.title}")
    with VCDWriter(text, timescale="1 ns", date="", comment=comment, version="coco") as writer:
        changes = defaultdict(list)
        for signal in (*_leaks(report), *_pipeline(report.context), *_labels(report.context)):
            *scope, name = _free_path(signal.path, taken)
            if signal.width is None:
                variable = writer.register_var(("coco", *scope), name, "string", init="-")
            else:
                variable = writer.register_var(("coco", *scope), name, "wire", signal.width, init=0)
            for cycle, value in signal.changes:
                changes[round(cycle * PERIOD)].append((variable, value))
        for time in sorted(changes):
            for variable, value in changes[time]:
                writer.change(variable, time, value)
        writer.close(max([report.cycles * PERIOD, *changes]))
    return text.getvalue()


def _leaks(report: Report) -> Iterator[_Signal]:
    """Yields the signals that show when gates leak: for the whole run, and then for each finding."""
    for status in ("leak", "unproven"):
        counts = activity(finding for finding in report.findings if finding.status == status)
        yield _Signal((status,), 1, _flags(counts))
        yield _Signal((f"{status}_gates",), 32, counts)
    yield _Signal(("checked",), 1, [(0, 1), (report.cycles, 0)] if report.cycles else [])
    room = MOST_NETS
    for number, finding in enumerate(report.ranked, 1):
        scope, counts = ("findings", f"{finding.status}_{number}"), activity([finding])
        yield _Signal((*scope, "active"), 1, _flags(counts))
        yield _Signal((*scope, "gates"), 32, counts)
        for net, spans in _nets(finding, room):
            yield _Signal((*scope, "nets", net), 1, _flags(overlaps(spans)))
            room -= 1


def _nets(finding: Finding, room: int) -> Iterator[tuple[str, list[list[int]]]]:
    """Yields a finding's probes, and as many of its other nets as there is room for."""
    spans: dict[str, list[list[int]]] = defaultdict(list)
    probed = {probe.net for probe in finding.probes}
    for net, more in spans_by_net(finding):
        if net in probed or len(spans) < room:
            spans[net] += more
    yield from spans.items()


def _flags(counts: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """Turns counts by cycle into a signal that is 1 while the count is above 0."""
    return [(cycle, 1 if count else 0) for cycle, count in counts]


def _pipeline(context: Context) -> Iterator[_Signal]:
    """Yields the clock, the cycle's number, and the instruction in each stage."""
    timeline = context.timeline
    cycles = range(timeline.first, timeline.first + timeline.cycles)
    yield _Signal(("clk",), 1, _clock_edges(cycles))
    yield _Signal(("cycle",), 32, zip(cycles, cycles, strict=True))
    # Index -1 is an empty stage.
    pcs: list[Value] = [*(code.pc % 2**32 for code in timeline.code), "x"]
    texts: list[Value] = [*(_word(code.text.replace(", ", ",")) for code in timeline.code), "-"]
    for stage in timeline.stages:
        entries = _entries(stage, cycles)
        scope = ("stages", stage.name)
        yield _Signal((*scope, "pc"), 32, [(cycle, pcs[index]) for cycle, index in entries])
        yield _Signal((*scope, "instruction"), None, [(cycle, texts[index]) for cycle, index in entries])


def _clock_edges(cycles: range) -> Iterator[tuple[float, int]]:
    for cycle in cycles:
        yield cycle, 1
        yield cycle + 0.5, 0


def _entries(stage: Stage, cycles: range) -> list[tuple[int, int]]:
    """Returns each cycle in which a stage's instruction changes, with its index. The stage ends empty."""
    entries = []
    previous = None
    for cycle, index in enumerate(stage.code, cycles.start):
        if index != previous:
            entries.append((cycle, index))
        previous = index
    return [*entries, (cycles.stop, -1)]


def _labels(context: Context) -> Iterator[_Signal]:
    """Yields for each holder a signal that describes its content, and the flags of its shares."""
    texts = [_word(_describe(content, context)) for content in context.contents]
    end = context.timeline.first + context.timeline.cycles
    for holder in context.timeline.holders:
        changes = [(cycle, texts[content]) for cycle, content in holder.changes]
        yield _Signal(("labels", _SCOPES[holder.kind], holder.name), None, [*changes, (end, "?")])
        yield from _shares(holder, context, end)


def _shares(holder: Holder, context: Context, end: int) -> Iterator[_Signal]:
    """Yields a flag for each share that ever goes into a holder's content."""
    held = [(cycle, context.contents[content].shares) for cycle, content in holder.changes]
    for share in sorted({share for _, shares in held for share in shares}):
        flags: list[tuple[int, Value]] = [(cycle, int(share in shares)) for cycle, shares in held]
        yield _Signal(("shares", _share_name(share, context), holder.name), 1, [*flags, (end, "x")])


def _describe(content: Content, context: Context) -> str:
    """Describes a content, such as `a_0` or `f(a_0,b_1,random)`."""
    parts = [_share_name(share, context) for share in content.shares]
    if content.other_shares:
        parts.append("shares")
    if content.random:
        parts.append("random")
    if content.public:
        parts.append("public")
    text = ",".join(parts)
    if content.computed:
        return f"f({text})"
    return text or "-"


def _share_name(share: tuple[int, int], context: Context) -> str:
    label, number = share
    return f"{context.labels[label].name}_{number}"


def _word(text: str) -> str:
    """Makes one word of a text. VCD has no quoting: a space ends a value, and `$` starts a keyword."""
    return re.sub(r"[^!-~]|[$\\]", "_", text) or "-"


def _free_path(path: tuple[str, ...], taken: set[tuple[str, ...]]) -> tuple[str, ...]:
    """Takes an unused path of plain identifiers. Viewers would read dots and brackets as structure."""
    *scope, name = (re.sub(r"[^A-Za-z0-9]+", "_", part).strip("_") or "unnamed" for part in path)
    free, copy = (*scope, name), 1
    while free in taken:
        copy += 1
        free = (*scope, f"{name}__{copy}")
    taken.add(free)
    return free

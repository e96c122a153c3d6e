"""The report as one HTML page that needs no network. Its script and styles are in browser/."""

from __future__ import annotations

import base64
import gzip
import hashlib
import html
import json
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from string import Template
from typing import Any

from coco.report.model import Finding, Report
from coco.report.reach import activity
from coco.report.terminal import headline, printable, ranges
from coco.support.writing import write_text

ASSETS = Path(__file__).parent / "browser"
MODULES = (
    *("dom", "report", "state", "labels", "list", "witness", "rtl", "gates", "finding", "overview"),
    *("source", "scrubber", "timeline", "header", "keys", "main"),
)
"""Each comes after those that it imports. They end up in one scope, so their names must differ."""
STYLES = ("theme", "frame", "detail", "gates", "source", "timeline", "narrow")

MOST_SPANS = 150_000
"""The page names the gates of this many runs of leaking cycles. It counts them all."""
PLAIN_BYTES = 2_000_000
"""More data than this is compressed."""


def write_html(report: Report, path: str | Path) -> None:
    """Write the page, whole or not at all."""
    write_text(path, to_html(report))


def to_html(report: Report) -> str:
    """Returns the page. Its policy lets the browser run no script and apply no style but its own."""
    script = "\n".join(_module(name) for name in MODULES)
    style = "\n".join(_asset(f"{name}.css") for name in STYLES)
    # With no "<" in it, nothing in the data can end its element.
    data = json.dumps(_data(report), separators=(",", ":")).replace("<", "\\u003c")
    encoding = "json"
    if len(data) > PLAIN_BYTES:
        data = base64.b64encode(gzip.compress(data.encode(), 5, mtime=0)).decode()
        encoding = "gzip"
    return Template(_asset("page.html")).substitute(
        policy=f"default-src 'none'; img-src data:; script-src {_digest(script)}; style-src {_digest(style)}",
        title=html.escape(printable(f"{report.verdict}: {report.title}")),
        style=f"<style>{style}</style>",
        data=f'<script id="data" type="text/plain" data-encoding="{encoding}">{data}</script>',
        script=f'<script type="module">{script}</script>',
    )


def _data(report: Report) -> dict[str, Any]:
    """Returns the JSON report in the terminal's order, with the texts and counts that the page shows."""
    findings = report.ranked
    data = replace(report, findings=tuple(findings)).to_dict()
    for entry, finding, room in zip(data["findings"], findings, _rooms(findings), strict=True):
        entry.update(
            headline=headline(finding),
            revealed=ranges(finding.secrets),
            cycle=finding.cycle,
            activity=activity([finding]),
            gate_count=len(finding.pairs),
            pair_count=finding.pair_count,
            pairs=_first_pairs(finding.pairs, room),
        )
    return data | {
        "title": report.title,
        "question": report.question,
        "why_not_waived": report.why_not_waived,
        "waivers": [
            {
                "place": waiver.place,
                "standing": waiver.standing,
                "reason": waiver.reason,
                "stale": waiver.stale,
            }
            for waiver in report.waivers
        ],
        "tied_nets": ranges(report.tied_nets),
        "activity": activity(findings),
    }


def _rooms(findings: list[Finding]) -> list[int]:
    """Returns how many spans each finding may list. What small ones leave goes to the large."""
    sizes = [sum(map(len, finding.pairs.values())) for finding in findings]
    rooms, left = [0] * len(sizes), MOST_SPANS
    smallest_first = sorted(range(len(sizes)), key=lambda index: sizes[index])
    for served, index in enumerate(smallest_first):
        fair_share = left // (len(sizes) - served)
        rooms[index] = min(sizes[index], fair_share)
        left -= rooms[index]
    return rooms


def _first_pairs(pairs: Mapping[str, list[list[int]]], room: int) -> list[tuple[str, list[list[int]]]]:
    """Returns the first nets with their spans, for as long as those fit into `room`."""
    listed = []
    for net, spans in pairs.items():
        room -= len(spans)
        if room < 0:
            break
        listed.append((net, spans))
    return listed


def _asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def _module(name: str) -> str:
    """Returns a script without its imports and exports, so that all of them can share one scope."""
    return re.sub(
        r'^import [^;]+ from "\./\w+\.js";\n|^export ', "", _asset(f"{name}.js"), flags=re.MULTILINE
    )


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"

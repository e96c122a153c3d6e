"""Puts a page together from its data, its script and its styles."""

from __future__ import annotations

import base64
import hashlib
import html
import json
import re
from collections.abc import Sequence
from pathlib import Path
from string import Template

from coco.report.changes import Changes
from coco.report.model import Report
from coco.report.page.content import content_of
from coco.report.page.packing import Numbers, compressed
from coco.report.terminal import printable
from coco.support.writing import write_text

ASSETS = Path(__file__).parent.parent / "browser"
MODULES = (
    *("dom", "data", "report", "run", "address", "state", "controls", "labels", "list"),
    *("witness", "trails", "rtl", "gates", "reach", "finding"),
    *("scope", "calls", "annotations", "provenance", "overview", "unproven", "changes", "repair", "detail"),
    *("source", "scrubber", "timeline", "panes", "legend", "header", "keys", "main"),
)
"""Each comes after those that it imports. They end up in one scope, so their names must differ."""
STYLES = ("theme", "frame", "list", "detail", "tables", "trails", "gates", "source", "timeline", "narrow")

PLAIN_BYTES = 2_000_000
"""More data than this is compressed."""


def write_html(report: Report, path: str | Path, changes: Changes | None = None) -> None:
    """Write the page, whole or not at all."""
    write_text(path, to_html(report, changes))


def to_html(report: Report, changes: Changes | None = None, index: str | None = None) -> str:
    """Return the page. It shows any `changes` from `compare`, and links to a suite's `index` beside it."""
    numbers = Numbers()
    content = content_of(report, changes, numbers) | {"index": index}
    # With no "<" in it, nothing in the data can end its element.
    data = json.dumps(content, separators=(",", ":")).replace("<", "\\u003c")
    encoding = "json"
    if len(data) > PLAIN_BYTES:
        data, encoding = compressed(data.encode()), "gzip"
    body = Template(_asset("report.html")).substitute(
        encoding=encoding, data=data, numbers=compressed(numbers.packed)
    )
    script = "\n".join(_module(name) for name in MODULES)
    return styled_page(f"{report.verdict}: {report.title}", body, STYLES, script)


def styled_page(title: str, body: str, styles: Sequence[str], script: str = "") -> str:
    """Returns a page around the HTML of a body. Its policy allows no script and no style but its own."""
    style = "\n".join(_asset(f"{name}.css") for name in styles)
    return Template(_asset("page.html")).substitute(
        policy=f"default-src 'none'; img-src data:; script-src {_digest(script)}; style-src {_digest(style)}",
        title=html.escape(printable(title)),
        style=f"<style>{style}</style>",
        body=body,
        script=f'<script type="module">{script}</script>' if script else "",
    )


def _asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def _module(name: str) -> str:
    """Returns a script without its imports and exports, so that all of them can share one scope."""
    return re.sub(
        r'^import [^;]+ from "\./\w+\.js";\n|^export ', "", _asset(f"{name}.js"), flags=re.MULTILINE
    )


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"

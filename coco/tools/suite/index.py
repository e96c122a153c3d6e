"""Writes the page that leads to the pages of a suite's jobs."""

from __future__ import annotations

import html
from collections.abc import Sequence

from coco.report.page import styled_page
from coco.report.terminal import counted, printable
from coco.tools.suite.model import JobResult, SuiteResult

_COLUMNS = ("Job", "Status", "Outcome", "Expected", "Causes", "Seconds")
_TONES = {"passed": "secure", "failed": "leak", "error": "unproven"}


def index_page(outcome: SuiteResult, pages: Sequence[str]) -> str:
    """`pages` names the file of each result. The jobs that did not pass come first."""
    results = sorted(zip(outcome.results, pages, strict=True), key=lambda pair: pair[0].status == "passed")
    head = "".join(f'<th scope="col">{column}</th>' for column in _COLUMNS)
    rows = "\n".join(_row(result, page) for result, page in results)
    tone = "leak" if outcome.exit_code else "secure"
    body = (
        f'<main><h1>{_text(outcome.suite.path)}</h1><p class="callout {tone}">{outcome.tally}.</p>'
        f'<table class="listing jobs"><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table></main>'
    )
    return styled_page(f"{outcome.tally}: {outcome.suite.path}", body, ("theme", "detail", "tables"))


def _row(result: JobResult, page: str) -> str:
    report, name = result.report, _text(result.job.name)
    remarks = [result.problem] if result.problem else result.notes
    job = f'<a class="link" href="{_text(page)}">{name}</a>' if report else name
    cells = [
        job + "".join(f'<p class="quiet">{_text(remark)}</p>' for remark in remarks),
        f'<span class="badge {_TONES[result.status]}">{result.status}</span>',
        result.qualified_outcome,
        result.job.expect,
        counted(len(report.findings), "cause") if report and report.findings else "",
        "cached" if result.cached else f"{result.seconds:.1f}",
    ]
    return "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>"


def _text(value: object) -> str:
    return html.escape(printable(" ".join(str(value).split())))

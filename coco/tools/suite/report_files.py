"""Writes each job's report into a folder, as JSON or as a page. The pages get an index."""

from __future__ import annotations

import re
from pathlib import Path

from coco.report.page import to_html
from coco.support.cache import content_key
from coco.support.errors import CocoError
from coco.support.writing import write_json, write_text
from coco.tools.suite.index import index_page
from coco.tools.suite.model import SuiteResult

INDEX = "index.html"
_LONGEST_STEM = 100


def file_name(job_name: str, form: str) -> str:
    """Returns the name of a job's file.

    It ends in a hash, which keeps jobs apart whose names differ only in what a file's name cannot hold.
    """
    stem = re.sub(r"[^A-Za-z0-9_+]+", "-", job_name).strip("-")[:_LONGEST_STEM] or "job"
    return f"{stem}.{content_key([ascii(job_name)])[:8]}.{form}"


def write_reports(outcome: SuiteResult, folder: Path, form: str) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for result in outcome.results:
            path = folder / file_name(result.job.name, form)
            if result.report is None:  # an earlier run's verdict must not pass for this one's
                path.unlink(missing_ok=True)
            elif form == "html":
                write_text(path, to_html(result.report, index=INDEX))
            else:
                write_json(path, result.report.to_dict())
        if form == "html":
            pages = [file_name(result.job.name, form) for result in outcome.results]
            write_text(folder / INDEX, index_page(outcome, pages))
    except OSError as error:
        raise CocoError(f"cannot write the reports: {error.strerror}", folder) from error

"""Where a report goes: the terminal, and the files that the options name."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

import coco as api
from coco.cli.options import refuse_losing_files
from coco.report.model import Report
from coco.report.terminal import SHOWN_FINDINGS, render
from coco.support.errors import CocoError
from coco.support.writing import write_json


@dataclass(frozen=True)
class Outputs:
    files: dict[str, Path]  # by the option's name
    all_findings: bool

    @staticmethod
    def take(given: dict[str, Any], inputs: Iterable[str | None]) -> Outputs:
        """Remove the output options from `given`, and refuse those that would lose a file."""
        files = {kind: path for kind in ("json", "html", "vcd") if (path := given.pop(f"{kind}_file", None))}
        refuse_losing_files(files, list(inputs))
        return Outputs(files, given.pop("all_findings"))

    def deliver(self, report: Report) -> int:
        """Returns the exit code. A file that cannot be written costs none of the others."""
        failures = []
        try:
            for kind, path in self.files.items():
                try:
                    _write(kind, report, path)
                except CocoError as error:
                    failures.append(str(error))
        finally:
            click.echo(render(report, None if self.all_findings else SHOWN_FINDINGS))
        if failures:
            raise CocoError("\n".join(failures))
        return report.exit_code


def _write(kind: str, report: Report, path: Path) -> None:
    if kind == "json":
        write_json(path, report.to_dict())
    elif kind == "html":
        api.write_html(report, path)
    else:
        api.write_vcd(report, path)

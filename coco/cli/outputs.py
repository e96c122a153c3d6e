"""Sends a result to the terminal, and to the files that the flags name."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

import coco as api
from coco.report.changes import Changes, render_changes
from coco.report.model import Report
from coco.report.terminal import SHOWN_FINDINGS, render
from coco.support.errors import CocoError
from coco.support.writing import write_json, write_text


def take_files(given: dict[str, Any], *kinds: str) -> dict[str, Path]:
    """Removes the flags that `output_option` made from `given`. Returns the paths by flag, as in "--json"."""
    files = {}
    for kind in kinds:
        path = given.pop(f"{kind}_file", None)
        if path is not None:
            files[f"--{kind}"] = path
    return files


def require_assembly_name(path: Path) -> None:
    """Refuses a name under which the other commands would not read the file as assembly."""
    if path.suffix not in (".S", ".s") and not path.is_char_device():
        raise click.UsageError("the result is one assembly file, whose name ends in .S or .s")


@dataclass(frozen=True)
class Outputs:
    """The ways in which the user wants to see a report."""

    files: dict[str, Path]  # by flag
    all_findings: bool

    @staticmethod
    def take(given: dict[str, Any]) -> Outputs:
        """Removes the flags that concern the report from `given`."""
        return Outputs(take_files(given, "json", "html", "vcd", "markdown"), given.pop("all_findings"))

    def deliver(self, report: Report, against: Report | None = None) -> int:
        """Writes and prints the report, and returns the exit code.

        If one file cannot be written, the others still are, and the error comes last. With a report
        to compare it `against`, the terminal shows what has changed in place of the findings.
        """
        changes = api.compare(report, against) if against else None
        most_findings = None if self.all_findings else SHOWN_FINDINGS
        failures = []
        try:
            for flag, path in self.files.items():
                try:
                    _write(flag, report, changes, path)
                except CocoError as error:
                    failures.append(str(error))
        finally:
            click.echo(render_changes(changes, most_findings) if changes else render(report, most_findings))
        if failures:
            raise CocoError("\n".join(failures))
        return report.exit_code


def _write(flag: str, report: Report, changes: Changes | None, path: Path) -> None:
    if flag == "--json":
        write_json(path, report.to_dict())
    elif flag == "--html":
        api.write_html(report, path, changes)
    elif flag == "--markdown":
        assert changes is not None
        write_text(path, api.changes_markdown(changes))
    else:
        api.write_vcd(report, path)

"""The command that shows a saved report."""

from __future__ import annotations

from typing import Any

import click

import coco as api
from coco.cli.options import output_option, report_options
from coco.cli.outputs import Outputs
from coco.report.terminal import printable
from coco.support.overwriting import refuse_overwriting
from coco.support.version import __version__


@click.command("report")
@click.argument("file", metavar="REPORT.json")
@click.option(
    "--against",
    metavar="OLD.json",
    help="Show which causes are new, gone or unchanged since this earlier report.",
)
@output_option("markdown", "With --against, also write that as Markdown, for a pull request.")
@click.option("--check", is_flag=True, help="Also say whether the input files still match the report.")
@click.option(
    "--folder",
    type=click.Path(exists=True, file_okay=False),
    default=".",
    metavar="DIR",
    help="With --check, look for the inputs from this folder, in which the verification ran. "
    "For a suite's job, that is the suite's folder.",
)
@report_options
def show_report(file: str, against: str | None, check: bool, folder: str, **given: Any) -> int:
    """Show a saved report, compare it with another, or turn it into a page or a waveform.

    REPORT.json is what --json wrote. The exit code is that of its verdict, or 2 if --check finds a change.
    """
    outputs = Outputs.take(given)
    if "--markdown" in outputs.files and against is None:
        raise click.UsageError("--markdown needs --against")
    refuse_overwriting(outputs.files, [file] if against is None else [file, against])
    report = api.load_report(file)
    exit_code = outputs.deliver(report, None if against is None else api.load_report(against))
    if check:
        _check_inputs(report, file, folder)
    return exit_code


def _check_inputs(report: api.Report, file: str, folder: str) -> None:
    """Raises `CocoError` unless each file that the report lists still has the content that was verified."""
    if report.provenance is None or not report.provenance.inputs:
        raise api.CocoError("the report does not list its inputs; verify again to get one that does", file)
    inputs = report.provenance.inputs
    differences = []
    for input_file in inputs:
        standing = input_file.standing(folder)
        if standing != "unchanged":
            differences.append(f"{standing}: {input_file.path}")
    if differences:
        cause = f"the report is not of today's files: {len(differences)} of {len(inputs)} inputs differ"
        raise api.CocoError("\n  ".join([cause, *differences]), file)
    click.echo(f"\nAll {len(inputs)} inputs match the report.")
    if report.provenance.coco != __version__:
        click.echo(printable(f"It was made by coco {report.provenance.coco}, and this is {__version__}."))

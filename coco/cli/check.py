"""The commands for CI: running a suite, and drafting waivers."""

from __future__ import annotations

import os
import sys
import textwrap
from collections.abc import Mapping
from contextlib import suppress
from os.path import realpath
from pathlib import Path
from typing import TYPE_CHECKING

import click

import coco as api
from coco.cli.progress import progress_bar
from coco.report.terminal import printable, printable_lines, render
from coco.support.errors import CocoError
from coco.support.writing import write_text

if TYPE_CHECKING:
    from coco.tools.suite.model import JobResult, Suite, SuiteResult

_MARKS = {"passed": ("PASS ", "green"), "failed": ("FAIL ", "red"), "error": ("ERROR", "red")}
_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)
_FOLDER = click.Path(file_okay=False, writable=True, path_type=Path)
_FOLDER_OPTIONS = ("reports", "pages")


@click.command()
@click.argument("suite", metavar="SUITE.toml")
@click.option("--tag", "tags", metavar="TAG", multiple=True, help="Run only the jobs with one of these tags.")
@click.option("--skip-tag", "skip_tags", metavar="TAG", multiple=True, help="Leave out those with this tag.")
@click.option("--name", metavar="TEXT", default="", help="Run only those whose name holds this text.")
@click.option("--list", "only_list", is_flag=True, help="Print the selected jobs, and run none.")
@click.option("--jobs", type=int, metavar="N", help="How many run at once. Default: one per core.")
@click.option("--scheduler", metavar="ADDRESS", help="Run them on this Dask cluster.")
@click.option("--no-cache", is_flag=True, help="Neither use nor keep cached results.")
@click.option("--junit", type=_FILE, help="Write JUnit XML.")
@click.option("--sarif", type=_FILE, help="Write SARIF, with paths from the current folder.")
@click.option("--markdown", type=_FILE, help="Write a summary.")
@click.option("--reports", type=_FOLDER, help="Write each job's JSON report into this folder.")
@click.option("--pages", type=_FOLDER, help="Write each job's HTML page into this folder.")
def check(
    suite: str,
    tags: tuple[str, ...],
    skip_tags: tuple[str, ...],
    name: str,
    only_list: bool,
    jobs: int | None,
    scheduler: str | None,
    no_cache: bool,
    **given: Path | None,
) -> int:
    """Run a suite of verifications.

    Exit codes: 0 if every job meets its expectation, 1 if one does not, 2 if one has no verdict.
    """
    whole = api.load_suite(suite)
    chosen = whole.select(tags, skip_tags, name)
    if only_list:
        for job in chosen.jobs:
            click.echo(
                printable(
                    f"{job.expect:<7}{job.name}  {' '.join(f'[{it}]' for it in sorted(job.tags))}"
                ).rstrip()
            )
        return 0
    files = {option: path for option, path in given.items() if path}
    _prepare_outputs(files, whole)
    with progress_bar() as monitor:
        outcome = api.check(
            chosen, jobs=jobs, scheduler=scheduler, cache=not no_cache, on_result=_announce, monitor=monitor
        )
    failures = _write_outputs(outcome, files)
    _conclude(outcome)
    if failures:
        raise CocoError("\n".join(failures))
    return outcome.exit_code


def _prepare_outputs(files: Mapping[str, Path], suite: Suite) -> None:
    """Refuse before the run what would lose a result or an input after it."""
    taken = {realpath(suite.path): "the suite"}
    taken |= {realpath(job.path_to(it)): "a job's input" for job in suite.jobs for it in job.files}
    folders = []
    for option, path in files.items():
        if option in _FOLDER_OPTIONS:
            folders.append(path)
            continue
        if other := taken.get(realpath(path)):
            raise click.UsageError(f"--{option} would overwrite {other}, '{path}'")
        taken[realpath(path)] = f"the file of --{option}"
        folders += [] if path.exists() else [path.parent]
    for folder in folders:
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise CocoError("cannot write into this folder", folder)


def _write_outputs(outcome: SuiteResult, files: Mapping[str, Path]) -> list[str]:
    """One that fails does not keep the others from being written. Returns the errors."""
    forms = {"junit": outcome.junit, "sarif": outcome.sarif, "markdown": outcome.markdown}
    failures = []
    for option, path in files.items():
        try:
            if option in _FOLDER_OPTIONS:
                outcome.write_reports(path, "html" if option == "pages" else "json")
            else:
                write_text(path, forms[option]())
        except CocoError as error:
            failures.append(str(error))
    return failures


def _announce(result: JobResult) -> None:
    word, colour = _MARKS[result.status]
    time = "cached" if result.cached else f"{result.seconds:.1f} s"
    line = (
        f"{click.style(word, fg=colour, bold=True)} {printable(result.job.name)}: {result.outcome} ({time})"
    )
    line += "".join(f"\n      note: {printable(note)}" for note in result.notes)
    with suppress(OSError):  # the files are still wanted
        click.echo(line, file=sys.stdout)  # which a progress bar replaces, to print above itself


def _conclude(outcome: SuiteResult) -> None:
    for result in outcome.results:
        if result.problem:
            job, lines = result.job, printable_lines(result.problem)
            place = printable(f"{job.suite}:{job.line}" if job.line else str(job.suite))
            head = click.style(printable(job.name), bold=True)
            click.echo(f"\n{place}: {head}: {lines}", err=result.report is None)
            if result.report:
                click.echo(textwrap.indent(render(result.report), "  "))
    click.echo()
    for job, waiver in outcome.waivers:
        line = printable(f"waiver {waiver.place} in {job.name} ({waiver.standing}): {waiver.reason}")
        click.secho(line, fg="yellow" if waiver.stale else None)
    colour = "red" if outcome.exit_code else "green"
    click.secho(f"{outcome.tally} ({outcome.seconds:.1f} s)", fg=colour, bold=True)


@click.command()
@click.argument("report", metavar="REPORT.json")
@click.option(
    "--reason", metavar="TEXT", default="", help="Why they are acceptable. Default: left to fill in."
)
def waive(report: str, reason: str) -> int:
    """Print a waiver for each finding of a saved report that has none."""
    if not (stubs := api.waiver_stubs(api.load_report(report), reason)):
        click.echo("No finding is left that can have a waiver.", err=True)
    click.echo(stubs, nl=False)
    return 0

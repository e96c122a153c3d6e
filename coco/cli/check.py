"""The commands for CI: one runs a suite, and the other drafts waivers."""

from __future__ import annotations

import os
import sys
import textwrap
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

import coco as api
from coco.cli.progress import progress_bar
from coco.report.terminal import printable, printable_lines, render
from coco.support.errors import CocoError
from coco.support.overwriting import refuse_overwriting
from coco.support.writing import write_text

if TYPE_CHECKING:
    from coco.tools.suite.model import Job, JobResult, Suite, SuiteResult

_MARKS = {"passed": ("PASS ", "green"), "failed": ("FAIL ", "red"), "error": ("ERROR", "red")}
_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)
_FOLDER = click.Path(file_okay=False, writable=True, path_type=Path)
_FOLDER_FLAGS = ("--reports", "--pages")


@click.command()
@click.argument("suite", metavar="SUITE.toml")
@click.option("--tag", "tags", metavar="TAG", multiple=True, help="Run only the jobs with one of these tags.")
@click.option(
    "--skip-tag", "skip_tags", metavar="TAG", multiple=True, help="Leave out the jobs with this tag."
)
@click.option("--name", metavar="TEXT", default="", help="Run only the jobs whose name contains this text.")
@click.option("--list", "only_list", is_flag=True, help="Print the selected jobs, and run none.")
@click.option(
    "--jobs", type=int, metavar="N", help="Run this many jobs at once. The default is one for each processor."
)
@click.option("--scheduler", metavar="ADDRESS", help="Run the jobs on the Dask cluster at this address.")
@click.option("--no-cache", is_flag=True, help="Neither use nor keep cached results.")
@click.option("--junit", type=_FILE, help="Write the results as JUnit XML.")
@click.option(
    "--sarif", type=_FILE, help="Write the results as SARIF, with paths relative to the current folder."
)
@click.option("--markdown", type=_FILE, help="Write a summary in Markdown.")
@click.option("--reports", type=_FOLDER, help="Write each job's JSON report into this folder.")
@click.option("--pages", type=_FOLDER, help="Write each job's HTML page, and index.html, into this folder.")
def check(
    suite: str,
    tags: tuple[str, ...],
    skip_tags: tuple[str, ...],
    name: str,
    only_list: bool,
    jobs: int | None,
    scheduler: str | None,
    no_cache: bool,
    **output_paths: Path | None,
) -> int:
    """Run a suite of verifications.

    The exit code is 0 if every job meets its expectation, 1 if one does not, and 2 if one has no verdict.
    """
    whole = api.load_suite(suite)
    chosen = whole.select(tags, skip_tags, name)
    if only_list:
        for job in chosen.jobs:
            _print_job(job)
        return 0
    outputs = {f"--{kind}": path for kind, path in output_paths.items() if path}
    _prepare_outputs(outputs, whole)
    with progress_bar() as monitor:
        outcome = api.check(
            chosen, jobs=jobs, scheduler=scheduler, cache=not no_cache, on_result=_announce, monitor=monitor
        )
    failures = _write_outputs(outcome, outputs)
    for result in outcome.results:
        _print_problem(result)
    _print_summary(outcome)
    if failures:
        raise CocoError("\n".join(failures))
    return outcome.exit_code


def _print_job(job: Job) -> None:
    tags = " ".join(f"[{tag}]" for tag in sorted(job.tags))
    click.echo(printable(f"{job.expect:<7}{job.name}  {tags}").rstrip())


def _prepare_outputs(outputs: Mapping[str, Path], suite: Suite) -> None:
    """Makes the outputs' folders, and refuses before the run what would lose a result or an input after."""
    files = {flag: path for flag, path in outputs.items() if flag not in _FOLDER_FLAGS}
    job_inputs = [job.path_to(file) for job in suite.jobs for file in job.files]
    refuse_overwriting(files, [suite.path, *job_inputs])
    for flag, path in outputs.items():
        if flag in _FOLDER_FLAGS:
            _make_writable_folder(path)
        elif not path.exists():
            _make_writable_folder(path.parent)


def _make_writable_folder(folder: Path) -> None:
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise CocoError("cannot write into this folder", folder)


def _write_outputs(outcome: SuiteResult, outputs: Mapping[str, Path]) -> list[str]:
    """Writes every output that can be written, and returns the errors of the others."""
    renderers = {"--junit": outcome.junit, "--sarif": outcome.sarif, "--markdown": outcome.markdown}
    failures = []
    for flag, path in outputs.items():
        try:
            if flag == "--reports":
                outcome.write_reports(path, "json")
            elif flag == "--pages":
                outcome.write_reports(path, "html")
            else:
                write_text(path, renderers[flag]())
        except CocoError as error:
            failures.append(str(error))
    return failures


def _announce(result: JobResult) -> None:
    """Prints one line, and any notes, as soon as a job has ended."""
    word, colour = _MARKS[result.status]
    mark = click.style(word, fg=colour, bold=True)
    time = "cached" if result.cached else f"{result.seconds:.1f} s"
    lines = [f"{mark} {printable(result.job.name)}: {result.qualified_outcome} ({time})"]
    lines += [f"      note: {printable(note)}" for note in result.notes]
    with suppress(OSError):  # The files are still wanted if the terminal fails.
        # A progress bar replaces `sys.stdout`, so that lines appear above the bar.
        click.echo("\n".join(lines), file=sys.stdout)


def _print_problem(result: JobResult) -> None:
    """Says why a job did not pass, if it did not. A job without a verdict goes to standard error."""
    if not result.problem:
        return
    job = result.job
    place = printable(f"{job.suite}:{job.line}" if job.line else str(job.suite))
    name = click.style(printable(job.name), bold=True)
    click.echo(f"\n{place}: {name}: {printable_lines(result.problem)}", err=result.report is None)
    if result.report:
        click.echo(textwrap.indent(render(result.report), "  "))


def _print_summary(outcome: SuiteResult) -> None:
    click.echo()
    for job, waiver in outcome.waivers:
        line = printable(f"waiver {waiver.place} in {job.name} ({waiver.standing}): {waiver.reason}")
        click.secho(line, fg="yellow" if waiver.stale else None)
    colour = "red" if outcome.exit_code else "green"
    click.secho(f"{outcome.tally} ({outcome.seconds:.1f} s)", fg=colour, bold=True)


@click.command()
@click.argument("report", metavar="REPORT.json")
@click.option(
    "--reason",
    metavar="TEXT",
    default="",
    help="Say why the findings are acceptable. By default the reason is left for you to fill in.",
)
def waive(report: str, reason: str) -> int:
    """Print a waiver for each finding of a saved report that has none."""
    stubs = api.waiver_stubs(api.load_report(report), reason)
    if not stubs:
        click.echo("No finding is left that can have a waiver.", err=True)
    click.echo(stubs, nl=False)
    return 0

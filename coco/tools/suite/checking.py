"""Runs a suite's jobs, and holds each report against its waivers."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache as memoized
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from coco.report.model import Report
from coco.report.provenance import input_files
from coco.report.waivers import Pattern, apply_waivers, read_waivers, share_waivers
from coco.support.errors import CocoError
from coco.support.monitor import SILENT, Monitor, Stopped
from coco.support.reads import recording_reads
from coco.support.shortages import OUT_OF_MEMORY
from coco.tools.suite.file import load_suite
from coco.tools.suite.local import run_locally
from coco.tools.suite.model import Job, JobResult, Suite, SuiteResult
from coco.tools.suite.process import INTERRUPTED, Reply, Task
from coco.verification.settings import Settings


class _Waivers(NamedTuple):
    """The content of a job's waiver file, or nothing if it has none."""

    patterns: Sequence[Pattern] = ()
    reads: Mapping[str, str] = {}  # the file's hash, by its path from the suite's folder


def check(
    suite: Suite | str | Path,
    *,
    tags: Collection[str] = (),
    skip_tags: Collection[str] = (),
    name: str = "",
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: bool = True,
    on_result: Callable[[JobResult], None] | None = None,
    monitor: Monitor = SILENT,
) -> SuiteResult:
    """Runs the selected jobs of a suite, `jobs` at a time or on the Dask cluster at `scheduler`.

    A suite that cannot be read raises `CocoError`. Whatever goes wrong in a job is that job's `error`, and
    so is a KeyboardInterrupt in each job that had not ended.
    """
    started = monotonic()
    processes = Settings(jobs=jobs).threads
    whole = suite if isinstance(suite, Suite) else load_suite(suite)
    chosen = whole.select(tags, skip_tags, name)
    job_named = {job.name: job for job in chosen.jobs}
    if len(job_named) < len(chosen.jobs):
        raise CocoError("two jobs have the same name", chosen.path)
    results: dict[str, JobResult] = {}
    waivers: dict[str, _Waivers] = {}

    def deliver(task: Task, reply: Reply) -> None:
        job = job_named[task.job.name]  # as the suite has it, since the task's copy has its threads set
        results[job.name] = _result(job, reply, waivers.get(job.name, _Waivers()))
        if on_result:
            on_result(results[job.name])

    def tick() -> None:
        monitor.tick("Running the jobs", len(results), len(chosen.jobs))

    read_waiver_file = memoized(_read_waiver_file)
    # On this machine, the processors that a few jobs leave over become their threads.
    threads = 1 if scheduler is not None else max(1, processes // len(chosen.jobs))
    with suppress(KeyboardInterrupt, Stopped):
        tasks = []
        for job in chosen.jobs:
            task = _task(job, threads, cache)
            try:
                if job.waivers:
                    waivers[job.name] = read_waiver_file(job.suite.parent, job.waivers)
                tasks.append(task)
            except CocoError as error:
                deliver(task, Reply(error=str(error)))
        if scheduler is None:
            run_locally(tasks, processes, deliver, tick)
        else:
            from coco.tools.suite.cluster import run_on_cluster

            run_on_cluster(tasks, scheduler, processes, deliver, tick)
    ordered = [results.get(job.name) or JobResult(job, error=INTERRUPTED) for job in chosen.jobs]
    return SuiteResult(chosen, _with_shared_waivers(ordered), monotonic() - started)


def _task(job: Job, default_threads: int, cache: bool) -> Task:
    settings = replace(job.settings, jobs=job.settings.jobs or default_threads)
    return Task(replace(job, settings=settings), str(job.suite.parent.absolute()), cache)


def _with_shared_waivers(results: Sequence[JobResult]) -> tuple[JobResult, ...]:
    """Judges each waiver by all reports together, since several jobs may use one waiver file."""
    reports = {result.job.name: result.report for result in results if result.report}
    shared = dict(zip(reports, share_waivers(list(reports.values())), strict=True))
    return tuple(replace(result, report=shared.get(result.job.name)) for result in results)


def _read_waiver_file(folder: Path, name: str) -> _Waivers:
    with recording_reads() as reads:
        patterns = read_waivers(folder / name)
    (sha256,) = reads.values()
    return _Waivers(patterns, {name: sha256})


def _result(job: Job, reply: Reply, waivers: _Waivers) -> JobResult:
    """Turns the reply of a job's process into its result, with the waivers applied."""
    if reply.report is None:
        return JobResult(job, error=reply.error, seconds=reply.seconds)
    try:
        report = _with_waiver_file(Report.from_dict(reply.report), waivers)
        report = apply_waivers(report, waivers.patterns)
    except CocoError as error:
        return JobResult(job, error=str(error), seconds=reply.seconds)
    result = JobResult(job, report, cached=reply.cached, seconds=reply.seconds)
    if result.status == "failed" and _failed_for_lack_of_memory(job, report):
        return JobResult(job, error=report.incomplete, seconds=reply.seconds)
    return result


def _with_waiver_file(report: Report, waivers: _Waivers) -> Report:
    """Adds the waiver file to the report's list of inputs."""
    assert report.provenance
    inputs = (*report.provenance.inputs, *input_files(dict(waivers.reads)))
    return replace(report, provenance=replace(report.provenance, inputs=inputs))


def _failed_for_lack_of_memory(job: Job, report: Report) -> bool:
    """Returns whether the job might have met its expectation, had the system given it the memory."""
    if job.expect == "secure" and report.verdict == "leak":
        return False
    return (report.incomplete or "").startswith(OUT_OF_MEMORY)

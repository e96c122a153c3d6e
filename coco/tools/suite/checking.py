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
    patterns: Sequence[Pattern] = ()
    reads: Mapping[str, str] = {}  # their file, by its path from the suite's folder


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
    """Run the selected jobs of a suite, `jobs` at a time or on the Dask cluster at `scheduler`.

    A suite that cannot be read raises `CocoError`. Whatever goes wrong in a job is that job's `error`, and
    so is a KeyboardInterrupt in each job that had not ended.
    """
    started, processes = monotonic(), Settings(jobs=jobs).threads
    chosen = (suite if isinstance(suite, Suite) else load_suite(suite)).select(tags, skip_tags, name)
    if len({job.name for job in chosen.jobs}) < len(chosen.jobs):
        raise CocoError("two jobs have the same name", chosen.path)
    results: dict[str, JobResult] = {}
    waivers: dict[str, _Waivers] = {}
    by_name = {job.name: job for job in chosen.jobs}

    def deliver(task: Task, reply: Reply) -> None:
        job = by_name[task.job.name]
        results[job.name] = _result(job, reply, waivers.get(job.name, _Waivers()))
        if on_result:
            on_result(results[job.name])

    def tick() -> None:
        monitor.tick("Running the jobs", len(results), len(chosen.jobs))

    waivers_in = memoized(_read_waiver_file)
    threads = 1 if scheduler is not None else max(1, processes // len(chosen.jobs))
    with suppress(KeyboardInterrupt, Stopped):
        tasks = []
        for job in chosen.jobs:
            settings = replace(job.settings, jobs=job.settings.jobs or threads)
            task = Task(replace(job, settings=settings), str(job.suite.parent.absolute()), cache)
            try:
                if job.waivers:
                    waivers[job.name] = waivers_in(job.suite.parent, job.waivers)
                tasks.append(task)
            except CocoError as error:
                deliver(task, Reply(error=str(error)))
        if scheduler is None:
            run_locally(tasks, processes, deliver, tick)
        else:
            from coco.tools.suite.cluster import run_on_cluster

            run_on_cluster(tasks, scheduler, processes, deliver, tick)
    ordered = [results.get(job.name) or JobResult(job, error=INTERRUPTED) for job in chosen.jobs]
    shared = iter(share_waivers([it.report for it in ordered if it.report]))
    final = tuple(replace(it, report=next(shared)) if it.report else it for it in ordered)
    return SuiteResult(chosen, final, monotonic() - started)


def _read_waiver_file(folder: Path, name: str) -> _Waivers:
    with recording_reads() as reads:
        patterns = read_waivers(folder / name)
    (sha256,) = reads.values()
    return _Waivers(patterns, {name: sha256})


def _result(job: Job, reply: Reply, waivers: _Waivers) -> JobResult:
    if reply.report is None:
        return JobResult(job, error=reply.error, seconds=reply.seconds)
    try:
        report = apply_waivers(_with_waiver_file(Report.from_dict(reply.report), waivers), waivers.patterns)
    except CocoError as error:
        return JobResult(job, error=str(error), seconds=reply.seconds)
    result = JobResult(job, report, cached=reply.cached, seconds=reply.seconds)
    if result.status == "failed" and _failed_for_lack_of_memory(job, report):
        return JobResult(job, error=report.incomplete, seconds=reply.seconds)
    return result


def _with_waiver_file(report: Report, waivers: _Waivers) -> Report:
    assert report.provenance
    inputs = (*report.provenance.inputs, *input_files(dict(waivers.reads)))
    return replace(report, provenance=replace(report.provenance, inputs=inputs))


def _failed_for_lack_of_memory(job: Job, report: Report) -> bool:
    """Whether the job might have met its expectation, had the system given it the memory."""
    if job.expect == "secure" and report.verdict == "leak":
        return False
    return (report.incomplete or "").startswith(OUT_OF_MEMORY)

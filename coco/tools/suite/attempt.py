"""Verifies one job, or takes its report from the cache. This runs in the suite's folder."""

from __future__ import annotations

from dataclasses import replace

from coco.cpu import load_processor
from coco.program.loading.load import load_program
from coco.program.model import Program
from coco.report.model import Report
from coco.report.provenance import input_files
from coco.support.cache import read_record, write_record
from coco.support.errors import CocoError
from coco.support.monitor import SILENT, Monitor, Stopped
from coco.support.reads import Reads
from coco.tools.suite.inputs import Inputs, are_all_known, inputs_of
from coco.tools.suite.model import CircuitInput, Job, ProgramInput
from coco.tools.suite.process import Reply, Task
from coco.verification.budget import Budget

_CACHE_KIND = "results"


def attempt(task: Task) -> Reply:
    """Returns the job's report, or only the hash of its inputs if the task asks for that."""
    job = task.job
    budget = Budget(job.settings, SILENT)
    try:
        program = None
        if isinstance(job.input, ProgramInput):
            architecture = load_processor(job.input.core).architecture
            program = load_program(job.input.program, job.input.options, budget, architecture)
        before = inputs_of(job, program, budget)
    except Stopped as stop:
        if task.only_digest:
            raise CocoError(f"{stop} before the job's inputs were known") from stop
        # The verification meets the same limit at once, and makes the report that says so.
        return Reply(_verify(job, None, budget).to_dict())
    if task.only_digest:
        return Reply(digest=before.digest)
    if task.digest not in (None, before.digest):
        raise CocoError(
            "the worker has other inputs or another coco than this machine; "
            "both need the same files under the same path"
        )
    if not (task.cache and are_all_known(job)):
        return Reply(_verify(job, program, budget).to_dict())
    if cached := read_record(_CACHE_KIND, before.key):
        report = _with_inputs(Report.from_dict(cached), before.reads)  # with this machine's paths
        return Reply(report.to_dict(), cached=True)
    report = _verify(job, program, budget)
    if _may_be_cached(report, job, program, before):
        write_record(_CACHE_KIND, before.key, report.to_dict())
    return Reply(report.to_dict())


def _with_inputs(report: Report, reads: Reads) -> Report:
    assert report.provenance
    return replace(report, provenance=replace(report.provenance, inputs=input_files(reads)))


def _may_be_cached(report: Report, job: Job, program: Program | None, before: Inputs) -> bool:
    """Only a finished run is kept, and only if the key holds every file that it read, as it read it."""
    assert report.provenance
    if report.incomplete or set(report.provenance.inputs) != set(input_files(before.reads)):
        return False
    try:
        return inputs_of(job, program) == before
    except CocoError:
        return False


def _verify(job: Job, program: Program | None, monitor: Monitor) -> Report:
    """Verifies the job. `program` is the job's program, if that is already built."""
    from coco.verification.flows.circuit import verify_circuit
    from coco.verification.flows.program import verify

    arguments = {name: value for name, value in vars(job.input).items() if value is not None}
    arguments |= vars(job.settings)
    if isinstance(job.input, CircuitInput):
        return verify_circuit(**arguments, monitor=monitor)
    del arguments["program"], arguments["notion"], arguments["compose"]
    return verify(program or job.input.program, **arguments, monitor=monitor)

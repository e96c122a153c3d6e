"""One job's verification, or its report from the cache. It runs in the suite's folder."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from coco.cache import cached_folder
from coco.errors import CocoError
from coco.program import Program, load_program
from coco.report.model import Report
from coco.suite.inputs import are_all_known, inputs_of
from coco.suite.model import Job, ProgramInput
from coco.suite.process import Reply, Task

_REPORT = "report.json"


class _NotToKeep(Exception):
    pass


def attempt(task: Task) -> Reply:
    job, given = task.job, task.job.input
    program = load_program(given.program, given.options) if isinstance(given, ProgramInput) else None
    before = inputs_of(job, program)
    if task.only_digest:
        return Reply(digest=before.digest)
    if task.digest not in (None, before.digest):
        raise CocoError(
            "the worker has other inputs or another coco than this machine; "
            "both need the same files under the same path"
        )
    if not (task.cache and are_all_known(job)):
        return Reply(_verify(job, program).to_dict())
    return _through_cache(
        before.key, lambda: _verify(job, program), lambda: inputs_of(job, program) == before
    )


def _through_cache(key: list[str], verify: Callable[[], Report], is_untouched: Callable[[], bool]) -> Reply:
    fresh: list[Report] = []

    def build(folder: Path) -> None:
        fresh.append(report := verify())
        try:
            if report.incomplete or not is_untouched():
                raise _NotToKeep
            (folder / _REPORT).write_text(json.dumps(report.to_dict()))
        except (CocoError, OSError) as error:
            raise _NotToKeep from error

    with suppress(_NotToKeep):
        folder = cached_folder("results", key, build)
    if fresh:
        return Reply(fresh[0].to_dict())
    return Reply(json.loads((folder / _REPORT).read_bytes()), cached=True)


def _verify(job: Job, program: Program | None) -> Report:
    from coco.verification.circuit import verify_circuit
    from coco.verification.program import verify

    given = {name: value for name, value in vars(job.input).items() if value is not None} | vars(job.settings)
    if program is None:
        return verify_circuit(**given)
    del given["program"], given["notion"], given["compose"]
    return verify(program, **given)

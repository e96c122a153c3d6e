"""A suite's jobs, and what came of them."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from coco.program.model import BuildOptions
from coco.report.model import Report, Waiver
from coco.support.errors import CocoError, suggest
from coco.verification.settings import Settings

EXPECTATIONS = ("secure", "leak", "waived")
Status = Literal["passed", "failed", "error"]


@dataclass(frozen=True)
class ProgramInput:
    """The arguments of `verify` that say what to verify."""

    program: tuple[str, ...]
    core: str
    options: BuildOptions = field(default_factory=BuildOptions)
    params: Mapping[str, str | int] = field(default_factory=dict)
    simulator: str | None = None
    stack: int | None = None
    max_cycles: int | None = None


@dataclass(frozen=True)
class CircuitInput:
    """Those of `verify_circuit`."""

    design: tuple[str, ...]
    labels: str
    clock: str
    trace: str | None = None
    top: str | None = None
    reset: tuple[str, int] | None = None
    from_cycle: int = 0
    cycles: int | None = None
    stimulus: str | None = None
    testbench: str | None = None
    include_dirs: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()
    params: Mapping[str, str | int] = field(default_factory=dict)
    liberty: tuple[str, ...] = ()

    @property
    def run(self) -> str:
        return self.trace or self.stimulus or self.testbench or ""


@dataclass(frozen=True)
class Job:
    """One verification. Its paths, and those in its report, are relative to the suite's folder."""

    name: str  # unique in its suite
    input: ProgramInput | CircuitInput
    settings: Settings
    expect: str
    suite: Path
    line: int | None = None
    tags: frozenset[str] = frozenset()
    waivers: str | None = None

    def path_to(self, file: str) -> Path:
        """One of its files, from where the suite was named."""
        return self.suite.parent / file

    @property
    def files(self) -> list[str]:
        """Those that the suite names for it."""
        given = self.input
        if isinstance(given, CircuitInput):
            named = [*given.design, *given.liberty, given.labels, given.run, self.waivers]
        else:
            named = [*given.program, given.core, os.fspath(given.options.labels or ""), self.waivers]
        return [name for name in named if name]


@dataclass(frozen=True)
class Suite:
    path: Path
    jobs: tuple[Job, ...]

    def select(self, tags: Collection[str] = (), skip_tags: Collection[str] = (), name: str = "") -> Suite:
        """The jobs with any of `tags`, none of `skip_tags`, and `name` in their name. Some must be left."""
        wanted, unwanted = _tag_set(tags), _tag_set(skip_tags)
        known = sorted({tag for job in self.jobs for tag in job.tags})
        for tag in sorted((wanted | unwanted).difference(known)):
            raise CocoError(f"no job has the tag '{tag}'{suggest(tag, known)}", self.path)
        jobs = tuple(
            job
            for job in self.jobs
            if (job.tags & wanted or not wanted) and not job.tags & unwanted and name in job.name
        )
        if not jobs:
            raise CocoError("no job is selected", self.path)
        return replace(self, jobs=jobs)


def _tag_set(tags: Collection[str]) -> set[str]:
    return {tag.strip().lower() for tag in ([tags] if isinstance(tags, str) else tags)}


@dataclass(frozen=True)
class JobResult:
    """A job's report, or else why it has none."""

    job: Job
    report: Report | None = None
    error: str | None = None
    cached: bool = False
    seconds: float = 0.0

    @property
    def outcome(self) -> str:
        """The verdict, or `waived`, or `no verdict`."""
        if self.report is None:
            return "no verdict"
        return "waived" if self.report.waived else self.report.verdict

    @property
    def status(self) -> Status:
        if self.report is None:
            return "error"
        return "passed" if self.outcome == self.job.expect else "failed"

    @property
    def notes(self) -> tuple[str, ...]:
        """How a job that passed without a leak covers less than it seems to."""
        if self.report is None or self.status != "passed" or self.outcome == "leak":
            return ()
        return self.report.notes

    @property
    def problem(self) -> str | None:
        """Why the job did not pass."""
        if self.report is None:
            return self.error
        if self.status == "passed":
            return None
        missed = f"expected {self.job.expect}, but the verdict is {self.report.verdict}"
        if self.report.waived:
            return f'{missed} with every finding waived, which meets only expect = "waived"'
        reason = self.report.why_not_waived if self.job.expect == "waived" else self.report.incomplete
        return f"{missed}; {reason}" if reason else missed


@dataclass(frozen=True)
class SuiteResult:
    suite: Suite
    results: tuple[JobResult, ...]  # in the suite's order
    seconds: float = 0.0

    @property
    def exit_code(self) -> int:
        """0 if every job met its expectation, 2 if one has no verdict, and 1 otherwise."""
        return max({"passed": 0, "failed": 1, "error": 2}[it.status] for it in self.results)

    @property
    def tally(self) -> str:
        counts = Counter[str](it.status for it in self.results)
        counts["cached"] = sum(it.cached for it in self.results)
        counts["stale"] = len({it.place for _, it in self.waivers if it.stale})
        words = {
            "failed": "failed",
            "error": "without a verdict",
            "cached": "from the cache",
            "stale": "stale waiver" + "s" * (counts["stale"] != 1),
        }
        others = (f"{counts[key]} {word}" for key, word in words.items() if counts[key])
        return ", ".join([f"{counts['passed']} of {len(self.results)} passed", *others])

    @property
    def waivers(self) -> list[tuple[Job, Waiver]]:
        """Each waiver with each job in which it waives a finding or is stale, or else with its first job."""
        every = [(it.job, waiver) for it in self.results if it.report for waiver in it.report.waivers]
        telling = [(job, waiver) for job, waiver in every if waiver.matched or waiver.stale]
        places = {waiver.place for _, waiver in telling}
        unused = {waiver.place: (job, waiver) for job, waiver in every[::-1] if waiver.place not in places}
        return [*telling, *reversed(unused.values())]

    def junit(self) -> str:
        from coco.tools.suite.junit import junit

        return junit(self)

    def sarif(self, root: str | os.PathLike[str] = ".") -> str:
        """Files under `root`, the top of the repository, are named relative to it."""
        from coco.tools.suite.sarif import sarif

        return sarif(self, Path(root))

    def markdown(self) -> str:
        from coco.tools.suite.markdown import markdown

        return markdown(self)

    def write_reports(self, folder: str | os.PathLike[str], form: Literal["json", "html"] = "json") -> None:
        """Write each job's report into a file that is named after the job."""
        from coco.tools.suite.report_files import write_reports

        write_reports(self, Path(folder), form)

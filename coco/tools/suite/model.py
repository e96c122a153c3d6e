"""The records of a suite: its jobs, and their results."""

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

_EXIT_CODES = {"passed": 0, "failed": 1, "error": 2}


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
    ram: str | None = None


@dataclass(frozen=True)
class CircuitInput:
    """The arguments of `verify_circuit` that say what to verify."""

    design: tuple[str, ...]
    labels: str | None = None
    clock: str | None = None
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
    lenient: bool = False
    ideal_clock_gates: bool = False

    @property
    def run(self) -> str:
        """Returns the file that gives the run, whichever kind it is."""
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
        """Returns the path of one of the job's files, from the folder in which the suite was loaded."""
        return self.suite.parent / file

    @property
    def files(self) -> list[str]:
        """Returns the files that the suite names for this job."""
        subject = self.input
        if isinstance(subject, CircuitInput):
            named = [*subject.design, *subject.liberty, subject.labels, subject.run, self.waivers]
        else:
            named = [*subject.program, subject.core, os.fspath(subject.options.labels or ""), self.waivers]
        return [name for name in named if name]


@dataclass(frozen=True)
class Suite:
    """The jobs of one suite file, in its order."""

    path: Path
    jobs: tuple[Job, ...]

    def select(self, tags: Collection[str] = (), skip_tags: Collection[str] = (), name: str = "") -> Suite:
        """Returns the jobs that have any of `tags`, none of `skip_tags`, and `name` within their name.

        A tag that no job has is an error, and so is an empty selection.
        """
        wanted = _tag_set(tags)
        unwanted = _tag_set(skip_tags)
        known = sorted({tag for job in self.jobs for tag in job.tags})
        unknown = (wanted | unwanted).difference(known)
        if unknown:
            tag = min(unknown)
            raise CocoError(f"no job has the tag '{tag}'{suggest(tag, known)}", self.path)
        jobs = [job for job in self.jobs if name in job.name and not job.tags & unwanted]
        if wanted:
            jobs = [job for job in jobs if job.tags & wanted]
        if not jobs:
            raise CocoError("no job is selected", self.path)
        return replace(self, jobs=tuple(jobs))


def _tag_set(tags: Collection[str]) -> set[str]:
    """Returns the tags in lower case. A bare string counts as one tag."""
    if isinstance(tags, str):
        tags = [tags]
    return {tag.strip().lower() for tag in tags}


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
        """Returns the verdict, or `waived`, or `no verdict`."""
        if self.report is None:
            return "no verdict"
        return "waived" if self.report.waived else self.report.verdict

    @property
    def qualified_outcome(self) -> str:
        """Returns the outcome for people, who must learn if no netlist was checked."""
        is_on_model = self.report is not None and self.report.is_instruction_level
        return f"{self.outcome} at instruction level" if is_on_model else self.outcome

    @property
    def status(self) -> Status:
        """Returns `passed` if the outcome is the expected one, `error` if there is none, or else `failed`."""
        if self.report is None:
            return "error"
        return "passed" if self.outcome == self.job.expect else "failed"

    @property
    def notes(self) -> tuple[str, ...]:
        """Returns the notes of a job that passed without a leak, since it may cover less than it seems."""
        if self.report is None or self.status != "passed" or self.outcome == "leak":
            return ()
        return self.report.notes

    @property
    def problem(self) -> str | None:
        """Returns why the job did not pass, or None if it did."""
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
    """The results of the jobs that `check` ran."""

    suite: Suite
    results: tuple[JobResult, ...]  # in the suite's order
    seconds: float = 0.0

    @property
    def exit_code(self) -> int:
        """Returns 0 if every job met its expectation, 2 if one has no verdict, and 1 otherwise."""
        return max(_EXIT_CODES[result.status] for result in self.results)

    @property
    def tally(self) -> str:
        """Returns a line such as "3 of 5 passed, 2 failed, 1 from the cache"."""
        statuses = Counter(result.status for result in self.results)
        cached = [result for result in self.results if result.cached]
        stale = {waiver.place for _, waiver in self.waivers if waiver.stale}
        parts = [f"{statuses['passed']} of {len(self.results)} passed"]
        if statuses["failed"]:
            parts.append(f"{statuses['failed']} failed")
        if statuses["error"]:
            parts.append(f"{statuses['error']} without a verdict")
        if cached:
            parts.append(f"{len(cached)} from the cache")
        if stale:
            parts.append("1 stale waiver" if len(stale) == 1 else f"{len(stale)} stale waivers")
        return ", ".join(parts)

    @property
    def waivers(self) -> list[tuple[Job, Waiver]]:
        """Returns each waiver with every job in which it waives a finding or is stale.

        The waivers that do neither in any job follow, each with the first job that has it.
        """
        pairs = []
        for result in self.results:
            if result.report:
                pairs += [(result.job, waiver) for waiver in result.report.waivers]
        listed = [(job, waiver) for job, waiver in pairs if waiver.matched or waiver.stale]
        listed_places = {waiver.place for _, waiver in listed}
        for job, waiver in pairs:
            if waiver.place not in listed_places:
                listed.append((job, waiver))
                listed_places.add(waiver.place)
        return listed

    def junit(self) -> str:
        """Returns the results as JUnit XML."""
        from coco.tools.suite.junit import junit

        return junit(self)

    def sarif(self, root: str | os.PathLike[str] = ".") -> str:
        """Returns the results as SARIF. Files under `root`, the repository's top, get relative names."""
        from coco.tools.suite.sarif import sarif

        return sarif(self, Path(root))

    def markdown(self) -> str:
        """Returns a summary in Markdown."""
        from coco.tools.suite.markdown import markdown

        return markdown(self)

    def write_reports(self, folder: str | os.PathLike[str], form: Literal["json", "html"] = "json") -> None:
        """Writes each job's report into a file that is named after the job. Pages also get index.html."""
        from coco.tools.suite.report_files import write_reports

        write_reports(self, Path(folder), form)

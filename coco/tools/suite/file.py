"""Reads a suite, and expands each entry's matrix into jobs."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import TypeVar

from coco.program.model import BuildOptions
from coco.report.model import MODELS
from coco.support.errors import CocoError
from coco.support.toml_entries import Entry
from coco.tools.suite import values
from coco.tools.suite.model import EXPECTATIONS, CircuitInput, Job, ProgramInput, Suite
from coco.tools.suite.naming import UniqueNames, job_name
from coco.verification.settings import (
    DEFAULT_MODEL,
    DEFAULT_NOTION,
    DEFAULT_PROBING,
    NOTIONS,
    PROBINGS,
    SOLVERS,
    Settings,
)

MOST_SUITE_JOBS = 10_000

T = TypeVar("T")

_RUN_KEYS = ("trace", "stimulus", "testbench")
_PROGRAM_KEYS = (
    *("program", "core", "ram", "cflags", "as_written", "entry", "args"),
    *("simulator", "stack", "max_cycles"),
)
_CIRCUIT_KEYS = (
    *("design", "clock", *_RUN_KEYS, "top", "liberty", "reset", "from_cycle", "cycles"),
    *("lenient", "ideal_clock_gates", "notion", "compose"),
)
_KEYS = (
    *_PROGRAM_KEYS,
    *_CIRCUIT_KEYS,
    *("labels", "params", "include_dirs", "defines", "expect", "tags", "waivers"),
    *("order", "model", "probing", "solver", "threads", "timeout", "memory", "exhaustive"),
)


def load_suite(path: str | Path) -> Suite:
    """Reads a suite, but none of the files that it names. Bad input raises `CocoError`."""
    root = Entry.open(Path(path), "job", "defaults")
    defaults = root.entry("defaults")
    defaults.allow(*_KEYS)
    jobs: list[Job] = []
    names = UniqueNames()
    for entry in root.entries("job"):
        entry.allow("name", *_KEYS)
        for job in _expand(_Keys(entry, defaults), Path(path)):
            if len(jobs) == MOST_SUITE_JOBS:
                raise CocoError(f"a suite can have at most {MOST_SUITE_JOBS:,} jobs", path, entry.line)
            jobs.append(replace(job, name=names.take(job.name)))
    if not jobs:
        raise CocoError("the suite has no [[job]]", path)
    return Suite(Path(path), tuple(jobs))


class _Keys:
    """Looks a key up in a job's own entry, and then in the suite's defaults."""

    def __init__(self, own: Entry, defaults: Entry) -> None:
        self.own = own
        self.defaults = defaults

    def optional(self, key: str, read: Callable[[Entry, str], T]) -> T | None:
        for entry in (self.own, self.defaults):
            if key in entry.values:
                return read(entry, key)
        return None

    def required(self, key: str, read: Callable[[Entry, str], T]) -> T:
        value = self.optional(key, read)
        if value is None:
            raise self.own.refuse(key, "is missing")
        return value


def _expand(keys: _Keys, suite: Path) -> Iterator[Job]:
    """Yields one job for each combination of the entry's cores, orders, models and notions."""
    expect = keys.required("expect", values.one_of(EXPECTATIONS))
    shared_settings = _shared_settings(keys, expect)
    tags = frozenset(tag.strip().lower() for tag in keys.own.texts("tags") + keys.defaults.texts("tags"))
    title = keys.optional("name", values.text)
    waivers = keys.optional("waivers", values.text)
    subjects = _subjects(keys)
    orders = keys.optional("order", values.orders) or [1]
    models = keys.optional("model", values.some_of(MODELS)) or [DEFAULT_MODEL]
    notions = [DEFAULT_NOTION]
    if isinstance(subjects[0], CircuitInput):
        notions = keys.optional("notion", values.some_of(NOTIONS)) or notions
        shared_settings = replace(shared_settings, compose=keys.optional("compose", values.boolean) or False)

    counts = {"core": len(subjects), "order": len(orders), "model": len(models), "notion": len(notions)}
    varied = [key for key, count in counts.items() if count > 1]
    for subject, order, model, notion in product(subjects, orders, models, notions):
        settings = replace(shared_settings, order=order, model=model, notion=notion)
        name = job_name(title, subject, settings, varied)
        yield Job(name, subject, settings, expect, suite, keys.own.line, tags, waivers)


def _shared_settings(keys: _Keys, expect: str) -> Settings:
    """Returns the settings that are the same in all jobs of an entry."""
    exhaustive = keys.optional("exhaustive", values.boolean)
    if exhaustive is None:
        exhaustive = expect == "waived"  # A run that gives up on further leaks cannot be waived.
    return Settings(
        solver=keys.optional("solver", values.one_of(SOLVERS)) or "ladder",
        jobs=keys.optional("threads", values.threads),
        timeout=keys.optional("timeout", values.seconds),
        memory=keys.optional("memory", values.positive),
        exhaustive=exhaustive,
        probing=keys.optional("probing", values.one_of(PROBINGS)) or DEFAULT_PROBING,
    )


def _subjects(keys: _Keys) -> Sequence[ProgramInput | CircuitInput]:
    """Returns what the entry verifies: one circuit, or its program on each of its cores."""
    has_design = "design" in keys.own.values or "design" in keys.defaults.values
    if has_design and "program" not in keys.own.values:
        _refuse_foreign_keys(keys.own, _PROGRAM_KEYS, "a circuit")
        return [_circuit(keys)]
    _refuse_foreign_keys(keys.own, _CIRCUIT_KEYS, "a program")
    return _programs(keys)


def _refuse_foreign_keys(entry: Entry, foreign: Sequence[str], kind: str) -> None:
    for key in entry.values:
        if key in foreign:
            raise entry.refuse(key, f"has no meaning in the job of {kind}")


def _programs(keys: _Keys) -> list[ProgramInput]:
    program = keys.required("program", values.texts)
    options = BuildOptions(
        include_dirs=keys.optional("include_dirs", Entry.texts) or (),
        defines=keys.optional("defines", values.defines) or (),
        cflags=keys.optional("cflags", values.flags) or (),
        labels=keys.optional("labels", values.text),
        entry=keys.optional("entry", values.text),
        args=keys.optional("args", values.assignments) or {},
        as_written=keys.optional("as_written", values.boolean) or False,
    )
    cores = dict.fromkeys(keys.required("core", values.texts))
    return [
        ProgramInput(
            program,
            core,
            options,
            params=keys.optional("params", values.assignments) or {},
            simulator=keys.optional("simulator", values.one_of(("verilator", "builtin"))),
            ram=keys.optional("ram", values.one_of(("gates", "macro"))),
            stack=keys.optional("stack", values.positive),
            max_cycles=keys.optional("max_cycles", values.positive),
        )
        for core in cores
    ]


def _circuit(keys: _Keys) -> CircuitInput:
    run_key = _run_key(keys)
    run = {run_key: keys.optional(run_key, values.text)}
    return CircuitInput(
        design=keys.required("design", values.texts),
        labels=keys.optional("labels", values.text),
        clock=keys.optional("clock", values.text),
        trace=run.get("trace"),
        stimulus=run.get("stimulus"),
        testbench=run.get("testbench"),
        include_dirs=keys.optional("include_dirs", Entry.texts) or (),
        defines=keys.optional("defines", values.defines) or (),
        params=keys.optional("params", values.assignments) or {},
        liberty=keys.optional("liberty", values.texts) or (),
        lenient=keys.optional("lenient", values.boolean) or False,
        ideal_clock_gates=keys.optional("ideal_clock_gates", values.boolean) or False,
        top=keys.optional("top", values.text),
        reset=keys.optional("reset", values.reset),
        from_cycle=keys.optional("from_cycle", values.not_negative) or 0,
        cycles=keys.optional("cycles", values.positive),
    )


def _run_key(keys: _Keys) -> str:
    """Returns the one key that gives a circuit's run. The job's own replaces any kind in the defaults."""
    for entry in (keys.own, keys.defaults):
        present = [key for key in _RUN_KEYS if key in entry.values]
        if len(present) > 1:
            raise keys.own.refuse(present[1], f"cannot stand beside '{present[0]}'")
        if present:
            return present[0]
    return "trace"  # which is then absent

"""Reads a suite, and expands each entry's matrix into jobs."""

from __future__ import annotations

import shlex
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import TypeVar

from coco.program.model import BuildOptions
from coco.report.model import MODELS
from coco.support.errors import CocoError
from coco.support.toml_entries import Entry
from coco.tools.suite.model import EXPECTATIONS, CircuitInput, Job, ProgramInput, Suite
from coco.verification.settings import (
    DEFAULT_MODEL,
    DEFAULT_NOTION,
    DEFAULT_PROBING,
    MOST_JOBS,
    NOTIONS,
    PROBINGS,
    SOLVERS,
    Settings,
)

MOST_SUITE_JOBS = 10_000

T = TypeVar("T")
Input = ProgramInput | CircuitInput

_RUN_KEYS = ("trace", "stimulus", "testbench")
_PROGRAM_KEYS = ("program", "core", "cflags", "entry", "args", "simulator", "stack", "max_cycles")
_CIRCUIT_KEYS = (
    *("design", "clock", *_RUN_KEYS, "top", "liberty", "reset", "from_cycle", "cycles"),
    *("notion", "compose"),
)
_KEYS = (
    *_PROGRAM_KEYS,
    *_CIRCUIT_KEYS,
    *("labels", "params", "include_dirs", "defines", "expect", "tags", "waivers"),
    *("order", "model", "probing", "solver", "threads", "timeout", "memory", "exhaustive"),
)


def load_suite(path: str | Path) -> Suite:
    """Read a suite, but none of the files that it names. Bad input raises `CocoError`."""
    root = Entry.open(Path(path), "job", "defaults")
    defaults = root.entry("defaults")
    defaults.allow(*_KEYS)
    jobs: dict[str, Job] = {}
    repeats = Counter[str]()
    for entry in root.entries("job"):
        entry.allow("name", *_KEYS)
        for job in _jobs(_Keys(entry, defaults), Path(path)):
            if len(jobs) == MOST_SUITE_JOBS:
                raise CocoError(f"a suite can have at most {MOST_SUITE_JOBS:,} jobs", path, entry.line)
            name = job.name
            while name in jobs:
                repeats[job.name] += 1
                name = f"{job.name} ({repeats[job.name] + 1})"
            jobs[name] = replace(job, name=name)
    if not jobs:
        raise CocoError("the suite has no [[job]]", path)
    return Suite(Path(path), tuple(jobs.values()))


class _Keys:
    """A job's entry, and behind it the suite's defaults."""

    def __init__(self, own: Entry, defaults: Entry) -> None:
        self.own, self.defaults = own, defaults

    def optional(self, key: str, read: Callable[[Entry, str], T]) -> T | None:
        for entry in (self.own, self.defaults):
            if key in entry.values:
                return read(entry, key)
        return None

    def required(self, key: str, read: Callable[[Entry, str], T]) -> T:
        if (value := self.optional(key, read)) is None:
            raise self.own.refuse(key, "is missing")
        return value


def _jobs(keys: _Keys, suite: Path) -> Iterator[Job]:
    expect = keys.required("expect", lambda entry, key: entry.keyword(key, EXPECTATIONS))
    exhaustive = keys.optional("exhaustive", lambda entry, key: entry.get(key, bool))
    settings = Settings(
        solver=keys.optional("solver", lambda entry, key: entry.keyword(key, SOLVERS)) or "ladder",
        jobs=keys.optional("threads", lambda entry, key: entry.number(key, range(1, MOST_JOBS + 1))),
        timeout=keys.optional("timeout", _seconds),
        memory=keys.optional("memory", _positive),
        # A run that gives up on further leaks cannot be waived.
        exhaustive=expect == "waived" if exhaustive is None else exhaustive,
        probing=keys.optional("probing", lambda entry, key: entry.keyword(key, PROBINGS)) or DEFAULT_PROBING,
    )
    tags = frozenset(
        tag.strip().lower() for entry in (keys.own, keys.defaults) for tag in entry.texts("tags")
    )
    title, waivers = keys.optional("name", _text), keys.optional("waivers", _text)
    inputs = _inputs(keys)
    orders, models = (
        keys.optional("order", _orders) or [1],
        keys.optional("model", _models) or [DEFAULT_MODEL],
    )
    notions = None
    if isinstance(inputs[0], CircuitInput):
        notions = keys.optional("notion", _notions)
        settings = replace(
            settings, compose=bool(keys.optional("compose", lambda entry, key: entry.get(key, bool)))
        )
    for given, order, model, notion in product(inputs, orders, models, notions or [DEFAULT_NOTION]):
        name = title or _title(given)
        if isinstance(given, ProgramInput) and (len(inputs) > 1 or not title):
            name += f" on {' '.join([given.core, *(f'{n}={v}'.lower() for n, v in given.params.items())])}"
        name += f", order {order}" * (len(orders) > 1 or (order != 1 and not title))
        name += f", {model}" * (len(models) > 1 or (model != DEFAULT_MODEL and not title))
        name += ", classic" * (settings.probing != DEFAULT_PROBING and not title)
        name += f", {notion}" * (len(notions or ()) > 1 or (notion != DEFAULT_NOTION and not title))
        name += ", by composition" * (settings.compose and not title)
        chosen = replace(settings, order=order, model=model, notion=notion)
        yield Job(name, given, chosen, expect, suite, keys.own.line, tags, waivers)


def _title(given: Input) -> str:
    if isinstance(given, CircuitInput):
        return f"{' '.join(given.design)} along {given.run}"
    options = given.options
    entry = [f"{options.entry}()"] if options.entry else []
    return " ".join([*given.program, *entry, *options.cflags, *(f"-D{it}" for it in options.defines)])


def _inputs(keys: _Keys) -> Sequence[Input]:
    own, defaults = keys.own.values, keys.defaults.values
    is_circuit = "program" not in own and ("design" in own or "design" in defaults)
    kind, foreign = ("a circuit", _PROGRAM_KEYS) if is_circuit else ("a program", _CIRCUIT_KEYS)
    for key in own:
        if key in foreign:
            raise keys.own.refuse(key, f"has no meaning in the job of {kind}")
    return [_circuit(keys)] if is_circuit else _programs(keys)


def _programs(keys: _Keys) -> list[ProgramInput]:
    program = keys.required("program", _some_texts)
    options = BuildOptions(
        include_dirs=keys.optional("include_dirs", Entry.texts) or (),
        defines=keys.optional("defines", _defines) or (),
        cflags=keys.optional("cflags", _flags) or (),
        labels=keys.optional("labels", _text),
        entry=keys.optional("entry", _text),
        args=keys.optional("args", _assignments) or {},
    )
    return [
        ProgramInput(
            program,
            core,
            options,
            params=keys.optional("params", _assignments) or {},
            simulator=keys.optional("simulator", lambda it, key: it.keyword(key, ("verilator", "builtin"))),
            stack=keys.optional("stack", _positive),
            max_cycles=keys.optional("max_cycles", _positive),
        )
        for core in dict.fromkeys(keys.required("core", _some_texts))
    ]


def _circuit(keys: _Keys) -> CircuitInput:
    runs = [key for key in _RUN_KEYS if key in keys.own.values]
    runs = runs or [key for key in _RUN_KEYS if key in keys.defaults.values] or ["trace"]
    if len(runs) > 1:
        raise keys.own.refuse(runs[1], f"cannot stand beside '{runs[0]}'")
    run = keys.required(runs[0], _text)
    trace, stimulus, testbench = (run if key in runs else None for key in _RUN_KEYS)
    return CircuitInput(
        design=keys.required("design", _some_texts),
        labels=keys.required("labels", _text),
        clock=keys.required("clock", _text),
        trace=trace,
        stimulus=stimulus,
        testbench=testbench,
        include_dirs=keys.optional("include_dirs", Entry.texts) or (),
        defines=keys.optional("defines", _defines) or (),
        params=keys.optional("params", _assignments) or {},
        liberty=keys.optional("liberty", _some_texts) or (),
        top=keys.optional("top", _text),
        reset=keys.optional("reset", _reset),
        from_cycle=keys.optional("from_cycle", lambda entry, key: entry.at_least(key, 0)) or 0,
        cycles=keys.optional("cycles", _positive),
    )


def _text(entry: Entry, key: str) -> str:
    entry.get(key, str)
    return _some_texts(entry, key)[0]


def _some_texts(entry: Entry, key: str) -> tuple[str, ...]:
    if not (texts := entry.texts(key)) or not all(map(str.strip, texts)):
        raise entry.refuse(key, "must not be empty")
    if any("\0" in text for text in texts):
        raise entry.refuse(key, "must not hold a null character")
    return texts


def _positive(entry: Entry, key: str) -> int:
    return entry.at_least(key, 1)


def _seconds(entry: Entry, key: str) -> float:
    value = entry.values[key]
    if type(value) not in (int, float) or not 0 < value <= sys.float_info.max:
        raise entry.refuse(key, "must be a number of seconds above 0")
    return float(value)


def _orders(entry: Entry, key: str) -> list[int]:
    orders = entry.several(key)
    if not orders or not all(type(order) is int and order > 0 for order in orders):
        raise entry.refuse(key, "must be an integer above 0, or a list of them")
    return list(dict.fromkeys(orders))


def _models(entry: Entry, key: str) -> list[str]:
    return list(dict.fromkeys(entry.keyword(key, MODELS, model) for model in _some_texts(entry, key)))


def _notions(entry: Entry, key: str) -> list[str]:
    return list(dict.fromkeys(entry.keyword(key, NOTIONS, notion) for notion in _some_texts(entry, key)))


def _flags(entry: Entry, key: str) -> tuple[str, ...]:
    try:
        return tuple(flag for text in entry.texts(key) for flag in shlex.split(text))
    except ValueError as error:
        raise entry.refuse(key, f"cannot be split into flags: {error}") from error


def _defines(entry: Entry, key: str) -> tuple[str, ...]:
    if not isinstance(table := entry.values[key], dict):
        return entry.texts(key)
    # `#ifdef` would take a macro that is defined as false for true.
    if not all(type(value) in (str, int) for value in table.values()):
        raise entry.refuse(key, "must have strings or integers as its values")
    return tuple(f"{name}={value}" for name, value in table.items())


def _assignments(entry: Entry, key: str) -> dict[str, str]:
    """A table, or NAME=VALUE as on the command line."""
    if isinstance(table := entry.values[key], dict):
        if not all(isinstance(value, str | int) for value in table.values()):
            raise entry.refuse(key, "must have strings, integers, true or false as its values")
        return {name: str(value) for name, value in table.items()}
    values: dict[str, str] = {}
    for text in entry.texts(key):
        name, _, value = (part.strip() for part in text.partition("="))
        if not (name and value):
            raise entry.refuse(key, f"has '{text}', which is not of the form NAME=VALUE")
        if name in values:
            raise entry.refuse(key, f"gives '{name}' twice")
        values[name] = value
    return values


def _reset(entry: Entry, key: str) -> tuple[str, int]:
    port, _, level = (part.strip() for part in entry.get(key, str).rpartition("="))
    if not port or level not in ("0", "1"):
        raise entry.refuse(key, 'must be the port and its active level, as in "rst_n=0"')
    return port, int(level)

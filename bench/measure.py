"""Times `coco verify` as a user runs it."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

from coco.support.resources import PROGRAMS

Command = tuple[str, ...]

COCO: Command = (sys.executable, "-m", "coco")

_MAXRSS_PER_MEBIBYTE = 2**20 if sys.platform == "darwin" else 2**10  # macOS counts bytes, Linux KiB


@dataclass(frozen=True)
class Case:
    """A case is one `coco verify` command, with the verdict that it should give."""

    title: str
    arguments: str  # a file of programs/, and options
    expect: str = "secure"
    runs: int = 3
    core: str = "ibex_secured"


@dataclass(frozen=True)
class Measurement:
    """A measurement holds the figures of one run of a case."""

    verdict: str
    cycles: int
    instructions: int
    gates: int
    verify: float  # seconds of propagation and solving
    total: float  # seconds from reading the program to the finished report
    wall: float  # seconds of the whole command
    mebibytes: float  # its peak memory


Results = dict[Case, Measurement]


def measure(case: Case) -> Measurement:
    """Returns the median run by wall time, after one that fills the cache."""
    (measured,) = measure_in_turns(case, [COCO])
    return measured


def measure_in_turns(case: Case, commands: Sequence[Command]) -> list[Measurement]:
    """Does the same for several builds of coco. They take turns, since the machine's speed drifts."""
    for command in commands:
        _verify(command, case, "--max-cycles", "1")
    turns = [[_measure_once(command, case) for command in commands] for _ in range(case.runs)]
    return [sorted(runs, key=lambda run: run.wall)[len(runs) // 2] for runs in zip(*turns, strict=True)]


def _measure_once(command: Command, case: Case) -> Measurement:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.json")
        started = perf_counter()
        mebibytes, messages = _verify(command, case, "--json", str(path))
        wall = perf_counter() - started
        if not path.exists():
            sys.exit(f"{case.title}: no verdict\n{messages}")
        report = json.loads(path.read_text())
    return Measurement(
        verdict=report["verdict"],
        cycles=report["cycles"],
        instructions=report["subject"]["instructions"],
        gates=report["gates"],
        verify=report["seconds"]["verify"],
        total=report["seconds"]["total"],
        wall=wall,
        mebibytes=mebibytes,
    )


def _verify(command: Command, case: Case, *extra: str) -> tuple[float, str]:
    """Runs a case, and returns the command's peak memory in MiB and what it wrote to stderr."""
    program, *options = case.arguments.split()
    arguments = ["verify", str(PROGRAMS / program), "--core", case.core, *options, *extra]
    with subprocess.Popen([*command, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:
        assert run.stderr
        messages = run.stderr.read().decode(errors="replace")
        _, _, usage = os.wait4(run.pid, 0)
    return usage.ru_maxrss / _MAXRSS_PER_MEBIBYTE, messages

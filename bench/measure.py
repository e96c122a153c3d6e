"""Times `coco verify` as a user runs it."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

from coco.support.resources import PROGRAMS


@dataclass(frozen=True)
class Case:
    title: str
    arguments: str  # a file of programs/, and options
    expect: str = "secure"
    runs: int = 3
    core: str = "ibex_secured"


@dataclass(frozen=True)
class Measurement:
    verdict: str
    cycles: int
    instructions: int
    gates: int
    verify: float  # seconds of propagation and solving
    wall: float  # seconds of the whole command
    mebibytes: float


def measure(case: Case) -> Measurement:
    """The median run by wall time, after one that fills the cache."""
    _verify(case, "--max-cycles", "1")
    runs = sorted((_measure_once(case) for _ in range(case.runs)), key=lambda run: run.wall)
    return runs[len(runs) // 2]


def _measure_once(case: Case) -> Measurement:
    with tempfile.TemporaryDirectory() as folder:
        path, started = Path(folder, "report.json"), perf_counter()
        mebibytes, messages = _verify(case, "--json", str(path))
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
        wall=wall,
        mebibytes=mebibytes,
    )


def _verify(case: Case, *extra: str) -> tuple[float, str]:
    """The command's peak memory, and what it wrote to stderr."""
    program, *options = case.arguments.split()
    command = [sys.executable, "-m", "coco", "verify", str(PROGRAMS / program), "--core", case.core]
    with subprocess.Popen(
        [*command, *options, *extra], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as run:
        assert run.stderr
        messages = run.stderr.read().decode(errors="replace")
        usage = os.wait4(run.pid, 0)[2]
    return usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10)), messages

"""Times whole repairs: from plain C, beside the released commit, and against a verification of the result."""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

from bench.goals import Goal, missed_goals
from bench.masking import write_masked
from bench.measure import COCO, Command
from bench.release import released_command
from bench.tables import print_row
from coco.support.resources import PROGRAMS

SECONDS_FOR_AES = {"ibex_secured": 60, "swerv_secured": 180, "thumb2": 180}
MOST_VERIFICATIONS = 20
LEAST_SPEED_UP = 10
PATIENCE = 15
"""The release is stopped once it has taken this many times as long as today's coco."""
TIMED_OUT = 3


class Row(NamedTuple):
    title: str
    file: str  # in programs/; C is masked first
    core: str = "ibex_secured"
    question: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()


class Timed(NamedTuple):
    seconds: float
    cycles_before: int
    cycles: int
    instructions: int
    verifications: float  # how many `coco verify` of the result take as long


BESIDE_THE_RELEASE = (
    Row("PRESENT", "c/present.c"),
    Row("CRAX, Kogge-Stone", "c/crax.c"),
    Row(
        "Keccak S-box, order 2", "swerv/dom_keccak_order2.S", "swerv_secured", ("--order", "2"), ("-DPLAIN",)
    ),
)
OTHERS = (
    Row("32 additions, bitsliced", "bitsliced/add32.S"),
    Row("Speck64/128", "c/speck.c"),
    Row("CRAX, bitsliced", "bitsliced/crax.S"),
    Row("ChaCha20, bitsliced", "bitsliced/chacha20.S"),
    Row("ChaCha20, Kogge-Stone", "c/chacha20.c"),
)
_COLUMNS = ("Core", "Cycles before", "After", "Seconds", "In verifications")


def proved_aes() -> list[str]:
    """Prints how long `coco mask --core` takes for AES-128, once the core and its rules are in the cache."""
    _print_head("Program", *_COLUMNS)
    goals = []
    with TemporaryDirectory() as folder:
        for core, limit in SECONDS_FOR_AES.items():
            command = ["mask", str(PROGRAMS / "c" / "aes128.c")]
            _run(COCO, *command, "--core", core, "-o", Path(folder, "warm.S"))
            timed = _timed(command, core, (), folder)
            _print("AES-128", core, timed)
            goals.append(Goal(f"AES-128 from C on {core}, s", timed.seconds, "below", limit))
            goals += _goals_in_verifications(f"AES-128 on {core}", timed)
    return missed_goals(goals)


def repair_speed() -> list[str]:
    """Prints how long `coco fix` takes for other ciphers."""
    _print_head("Program", *_COLUMNS)
    goals = []
    with TemporaryDirectory() as folder:
        for row in OTHERS:
            timed = _timed(_fix_command(row, folder), row.core, row.question, folder)
            _print(row.title, row.core, timed)
            goals += _goals_in_verifications(row.title, timed)
    return missed_goals(goals)


def repair_release() -> list[str]:
    """Prints the same for three repairs, each of which the release then makes from the same file."""
    released = released_command()
    _print_head("Program", *_COLUMNS, "Release, s", "Speed-up")
    goals = []
    with TemporaryDirectory() as folder:
        for row in BESIDE_THE_RELEASE:
            command = _fix_command(row, folder)
            for each in (COCO, released):  # This fills the cache.
                _run(each, "run", *command[1:], "--core", row.core, "--simulator", "builtin")
            timed = _timed(command, row.core, row.question, folder)
            limit = ("--timeout", str(PATIENCE * timed.seconds), "-o", Path(folder, "released.S"))
            seconds, code = _run(
                released, *command, "--core", row.core, *row.question, *limit, also=TIMED_OUT
            )
            over = "over " if code == TIMED_OUT else ""
            speed_up = seconds / timed.seconds
            _print(row.title, row.core, timed, f"{over}{seconds:.0f}", f"{over}{speed_up:.0f}")
            goals.append(Goal(f"{row.title}: speed-up", speed_up, "above", LEAST_SPEED_UP))
            goals += _goals_in_verifications(row.title, timed)
    return missed_goals(goals)


def _fix_command(row: Row, folder: str) -> list[str]:
    source = PROGRAMS / row.file
    return ["fix", str(write_masked(folder, source) if source.suffix == ".c" else source), *row.defines]


def _timed(command: Sequence[str], core: str, question: Sequence[str], folder: str) -> Timed:
    """Times a repair, and then a verification of its result. Either fails unless it ends in `secure`."""
    result, report_file = Path(folder, "repaired.S"), Path(folder, "report.json")
    seconds, _ = _run(COCO, *command, "--core", core, *question, "-o", result, "--json", report_file)
    verifying, _ = _run(COCO, "verify", result, "--core", core, *question)
    report = json.loads(report_file.read_text())
    cycles_before, instructions = report["repair"]["cycles_before"], report["subject"]["instructions"]
    return Timed(seconds, cycles_before, report["cycles"], instructions, seconds / verifying)


def _run(command: Command, *arguments: str | Path, also: int = 0) -> tuple[float, int]:
    """Returns the seconds of a whole command, and its exit code, which must be 0 or `also`."""
    started = perf_counter()
    run = subprocess.run([*command, *arguments], capture_output=True, text=True, check=False)
    if run.returncode not in (0, also):
        sys.exit(f"coco {' '.join(map(str, arguments))} has failed:\n{run.stdout}{run.stderr}")
    return perf_counter() - started, run.returncode


def _goals_in_verifications(title: str, timed: Timed) -> list[Goal]:
    if timed.instructions <= 1000:
        return []
    return [Goal(f"{title}: in verifications", timed.verifications, "at most", MOST_VERIFICATIONS)]


def _print_head(*columns: str) -> None:
    print_row(*columns)
    print("|---|---|" + "--:|" * (len(columns) - 2))


def _print(title: str, core: str, timed: Timed, *further: str) -> None:
    figures = timed.cycles_before, timed.cycles, round(timed.seconds), f"{timed.verifications:.1f}"
    print_row(title, f"`{core}`", *figures, *further)

"""The speed of `coco tvla`, and the shares that glitch through one forwarding wire of swerv_secured."""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

import coco
from bench.goals import judge
from coco._kernel import LANES
from coco.program import load_program
from coco.resources import PROGRAMS
from coco.trace.runner import execute
from coco.tvla.inputs import Inputs
from coco.tvla.simulation import Simulation
from coco.verification.on_core import ProgramOnCore

LIBRARIES = sorted(Path("/usr/share/qflow/tech").glob("osu*/*_stdcells.lib"))
SHARES = 10
WIRE = "g_pipe[0].u_forward_a.operand_o"
DESTINATIONS = 32  # assignments of result registers that are tried


def power() -> list[str]:
    """Prints the figures, and returns what failed."""
    if not LIBRARIES:
        return ["the OSU libraries are missing: install Debian's qflow-tech-osu018, -osu035 and -osu050"]
    print("| Run of 100,000 traces | Whole command, s |\n|---|--:|")
    _seconds("--traces", "100")  # which fills the cache
    seconds = _seconds()
    print(f"| Toggles | {seconds:.1f} |\n| With delays | {_seconds('--delays', str(LIBRARIES[0])):.1f} |\n")
    print(
        "| Library | Shares in the cycle: fewest | median | most | At one instant: most |\n|---|--:|--:|--:|--:|"
    )
    subjects = [_ten_shares(seed) for seed in range(DESTINATIONS)]
    for library in LIBRARIES:
        seen, together = np.array([_shares_on_wire(subject, library) for subject in subjects]).T
        print(
            f"| {library.parent.name} | {seen.min()} | {np.median(seen):g} | {seen.max()} | {together.max()} |"
        )
    return judge({}, [("100,000 traces of the DOM AND, s", seconds, "below", 30)])


def _seconds(*options: str) -> float:
    command = [sys.executable, "-m", "coco", "tvla", str(PROGRAMS / "dom_and.S"), "--core", "ibex_secured"]
    started = perf_counter()
    subprocess.run([*command, "--traces", "100000", *options], check=True, capture_output=True)
    return perf_counter() - started


def _ten_shares(seed: int) -> ProgramOnCore:
    """Each share goes down the pipeline in an instruction of its own, and then one result is forwarded."""
    rng = np.random.default_rng(seed)
    registers = rng.permutation(range(3, 32)).tolist()
    sources, results, last = registers[:SHARES], registers[SHARES : 2 * SHARES], registers[-1]
    lines = [f"# coco: secret s = {' ^ '.join(f'x{it}[0:0]' for it in sources)}", "_start:"]
    lines += [f"xor x{result}, x{source}, x0" for result, source in zip(results, sources, strict=True)]
    lines += [f"xor x{last}, x{rng.choice(results)}, x0", "ebreak", ""]
    with TemporaryDirectory() as folder:
        Path(folder, "ten.S").write_text("\n".join(lines))
        program = load_program([Path(folder, "ten.S")])
    return ProgramOnCore(execute(program, coco.load_core("swerv_secured"), simulator="builtin"))


def _shares_on_wire(subject: ProgramOnCore, library: Path) -> tuple[int, int]:
    """In the cycle that decodes the last instruction: how many shares the wire depends on, and how many at once.

    The runs are all 1,024 values of the shares, so the dependence is exact.
    """
    execution, inputs = subject.execution, Inputs(subject, {})
    decoded = execution.stage_pcs[execution.first_cycle :, 0] == execution.program.entry + 4 * SHARES
    simulation, waves = Simulation(inputs, coco.TvlaOptions(delays=library), range(1)), []
    for first in range(0, 2**SHARES, LANES):
        bits = np.arange(first, first + LANES) >> np.arange(SHARES)[:, None] & 1
        runs = simulation.power.start(np.packbits(bits, bitorder="little").view(np.uint64), 0)
        runs.play(int(np.flatnonzero(decoded)[0]) + 1)
        waves.append(runs.wave(subject.netlist.signals[WIRE].nets[0]))
    depends = []
    for time in sorted({time for wave in waves for time, _ in wave}):
        words = [word for wave in waves for word in [it for when, it in wave if when <= time][-1]]
        table = np.unpackbits(np.array(words, np.uint64).view(np.uint8), bitorder="little").reshape(
            [2] * SHARES
        )
        depends.append({axis for axis in range(SHARES) if (table != np.flip(table, axis)).any()})
    return len(set().union(*depends)), max(map(len, depends))

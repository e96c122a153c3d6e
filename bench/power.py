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
from coco.labels.program import program_labels
from coco.program.loading.load import load_program
from coco.simulation.runner import execute
from coco.support.monitor import SILENT
from coco.support.resources import PROGRAMS
from coco.tools.tvla.inputs import Inputs
from coco.tools.tvla.simulation import Simulation
from coco.verification.flows.on_core import ProgramOnCore
from coco.verification.flows.session import report_on
from coco.verification.settings import Settings

LIBRARIES = sorted(Path("/usr/share/qflow/tech").glob("osu*/*_stdcells.lib"))
SHARES = 10
WIRES = "g_pipe[0].u_forward_a.operand_o[0]"  # and the anonymous nets that lead to it
DESTINATIONS = 32  # assignments of result registers that are tried


def power() -> list[str]:
    """Prints the figures, and returns what failed."""
    if not LIBRARIES:
        return ["the OSU libraries are missing: install Debian's qflow-tech-osu018, -osu035 and -osu050"]
    print("| Run of 100,000 traces | Whole command, s |\n|---|--:|")
    _seconds("--traces", "100")  # which fills the cache
    seconds = _seconds()
    print(f"| Toggles | {seconds:.1f} |\n| With delays | {_seconds('--delays', str(LIBRARIES[0])):.1f} |\n")
    print("| Library | Shares in the cycle: fewest | median | most | At one instant: most |")
    print("|---|--:|--:|--:|--:|")
    subjects = [_ten_shares(seed) for seed in range(DESTINATIONS)]
    for library in LIBRARIES:
        seen, together = np.array([_shares_on_wires(subject, library) for subject in subjects]).T
        figures = seen.min(), np.median(seen), seen.max(), together.max()
        print(f"| {library.parent.name} | {' | '.join(f'{it:g}' for it in figures)} |")
    report = report_on(subjects[0], Settings(), SILENT, {})
    units = {finding.unit for finding in report.findings if finding.witness}
    print(f"\nOne probe can see all ten in: {', '.join(sorted(map(str, units))) or 'no unit'}.")
    return judge({}, [("100,000 traces of the DOM AND, s", seconds, "below", 30)])


def _seconds(*options: str) -> float:
    command = [sys.executable, "-m", "coco", "tvla", str(PROGRAMS / "dom_and.S"), "--core", "ibex_secured"]
    started = perf_counter()
    subprocess.run([*command, "--traces", "100000", *options], check=True, capture_output=True)
    return perf_counter() - started


def _ten_shares(seed: int) -> ProgramOnCore:
    """Each share goes down the pipeline in an instruction of its own, and then one result is forwarded.

    Every bit of the operand's register number switches, so that no select of the bypass is steady.
    """
    rng = np.random.default_rng(seed)
    forwarded = int(rng.integers(3, 29))
    last, *others = rng.permutation(sorted(set(range(3, 32)) - {forwarded, 31 - forwarded})).tolist()
    sources = [*others[: SHARES - 2], 31 - forwarded, others[SHARES - 2]]
    results = rng.permutation([forwarded, *others[SHARES : 2 * SHARES - 1]]).tolist()
    lines = [f"# coco: secret s = {' ^ '.join(f'x{it}[0:0]' for it in sources)}", "_start:"]
    lines += [f"xor x{result}, x{source}, x0" for result, source in zip(results, sources, strict=True)]
    lines += [f"xor x{last}, x{forwarded}, x0", "ebreak", ""]
    with TemporaryDirectory() as folder:
        Path(folder, "ten.S").write_text("\n".join(lines))
        program = load_program([Path(folder, "ten.S")])
    execution = execute(program, coco.load_core("swerv_secured"), simulator="builtin")
    return ProgramOnCore(execution, program_labels(execution))


def _shares_on_wires(subject: ProgramOnCore, library: Path) -> tuple[int, int]:
    """In the cycle that decodes the last instruction: the most shares on a wire of its bypass, and at once.

    The runs are all 1,024 values of the shares, so the dependence is exact.
    """
    execution, netlist = subject.execution, subject.netlist
    decoded = execution.stage_pcs[execution.first_cycle :, 0] == execution.program.entry + 4 * SHARES
    simulation, halves = Simulation(Inputs(subject, {}), coco.TvlaOptions(delays=library), range(1)), []
    for first in range(0, 2**SHARES, LANES):
        bits = np.arange(first, first + LANES) >> np.arange(SHARES)[:, None] & 1
        halves.append(simulation.power.start(np.packbits(bits, bitorder="little").view(np.uint64), 0))
        halves[-1].play(int(np.flatnonzero(decoded)[0]) + 1)
    wires = [net for net, name in enumerate(netlist.names) if name.startswith(WIRES)]
    shown = [_dependences([runs.wave(net) for runs in halves]) for net in wires]
    return max(len(set().union(*it)) for it in shown), max(len(at) for it in shown for at in it)


def _dependences(waves: list[list[tuple[int, list[int]]]]) -> list[set[int]]:
    """The shares on which a wire depends, after each of its changes."""
    found = []
    for time in sorted({time for wave in waves for time, _ in wave}):
        words = [word for wave in waves for word in [it for when, it in wave if when <= time][-1]]
        table = np.unpackbits(np.array(words, np.uint64).view(np.uint8), bitorder="little").reshape(
            [2] * SHARES
        )
        found.append({axis for axis in range(SHARES) if (table != np.flip(table, axis)).any()})
    return found

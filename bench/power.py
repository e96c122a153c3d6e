"""Times `coco tvla`, and counts the shares that glitch through one forwarding wire of swerv_secured."""

from __future__ import annotations

import subprocess
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

import numpy as np

import coco
from bench.goals import Goal, missed_goals
from bench.measure import COCO
from bench.tables import print_row
from coco._kernel import LANES, Runs
from coco.labels.program import program_labels
from coco.program.loading.load import load_program
from coco.simulation.execution import Execution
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

_Wave = list[tuple[int, list[int]]]
"""A wave lists a wire's changes in one cycle: the time of each, and the words of the lanes' new values."""


class _Exposure(NamedTuple):
    """An exposure says how many shares one wire shows at most."""

    in_the_cycle: int
    at_one_instant: int


def power() -> list[str]:
    """Prints the figures, and returns what failed."""
    if not LIBRARIES:
        return ["the OSU libraries are missing: install Debian's qflow-tech-osu018, -osu035 and -osu050"]
    seconds = _print_speed()
    _print_exposures()
    return missed_goals([Goal("100,000 traces of the DOM AND, s", seconds, "below", 30)])


def _print_speed() -> float:
    """Prints the times without and with delays, and returns the first."""
    print("| Run of 100,000 traces | Whole command, s |\n|---|--:|")
    _time_tvla("--traces", "100")  # which fills the cache
    seconds = _time_tvla()
    print_row("Toggles", f"{seconds:.1f}")
    print_row("With delays", f"{_time_tvla('--delays', str(LIBRARIES[0])):.1f}")
    return seconds


def _time_tvla(*options: str) -> float:
    command = [*COCO, "tvla", str(PROGRAMS / "dom_and.S"), "--core", "ibex_secured", "--traces", "100000"]
    started = perf_counter()
    subprocess.run([*command, *options], check=True, capture_output=True)
    return perf_counter() - started


def _print_exposures() -> None:
    """Prints what each library's delays let through, and then what the verifier's model allows."""
    print("\n| Library | Shares in the cycle: fewest | median | most | At one instant: most |")
    print("|---|--:|--:|--:|--:|")
    subjects = [_ten_shares(seed) for seed in range(DESTINATIONS)]
    for library in LIBRARIES:
        exposures = [_exposure(subject, library) for subject in subjects]
        counts = [exposure.in_the_cycle for exposure in exposures]
        at_one_instant = max(exposure.at_one_instant for exposure in exposures)
        print_row(library.parent.name, min(counts), f"{median(counts):g}", max(counts), at_one_instant)
    report = report_on(subjects[0], Settings(), SILENT, {})
    units = {str(finding.unit) for finding in report.findings if finding.witness}
    print(f"\nOne probe can see all ten in: {', '.join(sorted(units)) or 'no unit'}.")


def _ten_shares(seed: int) -> ProgramOnCore:
    """Returns a run in which each share has an instruction of its own, and then one result is forwarded.

    Every bit of the operand's register number switches, so that no select of the bypass is steady.
    """
    rng = np.random.default_rng(seed)
    forwarded = int(rng.integers(3, 29))
    opposite = 31 - forwarded  # its number differs in every bit
    last, *others = rng.permutation(sorted(set(range(3, 32)) - {forwarded, opposite})).tolist()
    # Two instructions issue in each cycle, so `opposite` is the operand of the same pipe a cycle earlier.
    sources = [*others[: SHARES - 2], opposite, others[SHARES - 2]]
    results = rng.permutation([forwarded, *others[SHARES : 2 * SHARES - 1]]).tolist()
    shares = " ^ ".join(f"x{source}[0:0]" for source in sources)
    lines = [f"# coco: secret s = {shares}", "_start:"]
    lines += [f"xor x{result}, x{source}, x0" for result, source in zip(results, sources, strict=True)]
    lines += [f"xor x{last}, x{forwarded}, x0", "ebreak", ""]
    with TemporaryDirectory() as folder:
        Path(folder, "ten.S").write_text("\n".join(lines))
        program = load_program([Path(folder, "ten.S")])
    execution = execute(program, coco.load_core("swerv_secured"), simulator="builtin")
    assert isinstance(execution, Execution)
    return ProgramOnCore(execution, program_labels(execution))


def _exposure(subject: ProgramOnCore, library: Path) -> _Exposure:
    """Measures the wires of the last instruction's bypass, in the cycle that decodes it.

    The runs are all 1,024 values of the shares, so the dependence is exact.
    """
    execution = subject.execution
    last_pc = execution.program.entry + 4 * SHARES
    decoded_pcs = execution.stage_pcs[execution.first_cycle :, 0].tolist()
    simulation = Simulation(Inputs(subject, {}), coco.TvlaOptions(delays=library), range(1))
    batches = []
    for first in range(0, 2**SHARES, LANES):
        values = np.arange(first, first + LANES)
        bits = (values >> np.arange(SHARES)[:, None]) & 1  # [share, lane]
        batch = simulation.power.start(np.packbits(bits, bitorder="little").view(np.uint64), 0)
        assert isinstance(batch, Runs)
        batch.play(decoded_pcs.index(last_pc) + 1)
        batches.append(batch)

    in_the_cycle = at_one_instant = 0
    for net, name in enumerate(subject.netlist.names):
        if name.startswith(WIRES):
            instants = _dependences([batch.wave(net) for batch in batches])
            in_the_cycle = max(in_the_cycle, len(set().union(*instants)))
            at_one_instant = max([at_one_instant, *map(len, instants)])
    return _Exposure(in_the_cycle, at_one_instant)


def _dependences(waves: list[_Wave]) -> list[set[int]]:
    """Returns the shares on which a wire depends after each of its changes. It takes each batch's wave."""
    found = []
    for time in sorted({time for wave in waves for time, _ in wave}):
        words = np.array([_words_at(wave, time) for wave in waves], np.uint64)
        bits = np.unpackbits(words.view(np.uint8), bitorder="little")
        truth_table = bits.reshape([2] * SHARES)  # with an axis for each share
        found.append({axis for axis in range(SHARES) if (truth_table != np.flip(truth_table, axis)).any()})
    return found


def _words_at(wave: _Wave, time: int) -> list[int]:
    so_far = [words for changed, words in wave if changed <= time]
    return so_far[-1]

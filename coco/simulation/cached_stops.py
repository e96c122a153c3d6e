"""Ends a run at a `stop` on a core with an instruction cache.

The bench does not see which fetch from the cache is the one that counts. So the stop's instruction is an
ebreak from the beginning of the run. That would hide a leak of that instruction where the core has squashed
it earlier, as behind a loop's branch, so such a run is refused.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from coco.isa.rv32_encodings import EBREAK, SHORT_EBREAK
from coco.program.model import Section, Stop
from coco.simulation.bench import Bench
from coco.simulation.preparation import set_up
from coco.simulation.run import Ending, Run
from coco.simulation.stops import retired_before, wrong_ending
from coco.support.errors import CocoError


def run_with_ebreak_at(bench: Bench, first: Run, stop: Stop) -> tuple[Bench, Run]:
    """Repeats a run that reached `stop`, on a bench whose code has an ebreak there."""
    expected = retired_before(bench, first, stop)
    ebreaks = _ebreaks(bench, stop, executed=set(expected.tolist()))
    bench = set_up(replace(bench, code=bench.code.with_overlay(ebreaks)))
    run = bench.run()
    if run.ending is Ending.HALT and not np.array_equal(run.retired(bench.code), expected):
        raise wrong_ending(bench, stop)
    return bench, run


def _ebreaks(bench: Bench, stop: Stop, executed: set[int]) -> Section:
    """Returns ebreaks for the stop, and for the unused instructions that follow it into the pipeline."""
    code = b""
    for _ in bench.built.core.stages:
        address = stop.address + len(code)
        if address in executed or not bench.code.holds(address):
            break
        code += SHORT_EBREAK if bench.code.instruction_at(address).size == 2 else EBREAK
    return Section("stop", stop.address, code, executable=True)


def refuse_squashed_stop(bench: Bench, run: Run, stop: Stop) -> None:
    """Refuses a run in which one of the stop's ebreaks entered the pipeline before its turn."""
    in_flight = run.slots("stage_valid_o", "stage_pc_o")
    showings = np.flatnonzero(np.isin(in_flight, bench.code.overlaid).any(axis=1))
    pcs, cycles = run.retirements(bench.code)
    if not len(pcs) or not len(showings):
        return
    # In their turn, they follow the run's last instruction, on its last pass through the pipeline.
    passes = cycles[pcs == pcs[-1]]
    last_pass = int(passes[-2]) + 1 if len(passes) > 1 else 0
    if not (in_flight[last_pass : showings[0] + 1] == pcs[-1]).any():
        core = bench.built.core
        cause = (
            f"{core.name} fetches the code behind this stop earlier and squashes it, and its cache keeps "
            f"coco from ending only the last pass; put {len(core.stages)} nops before the stop"
        )
        raise CocoError(cause, stop.file, stop.line)

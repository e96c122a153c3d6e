"""Checks on random inputs that a repaired program computes what the original does."""

from __future__ import annotations

from collections.abc import Iterator

from coco.program.model import Program
from coco.program.registers import RA
from coco.repair.trial import Trials
from coco.trace.execution import Execution, ExecutionError
from coco.trace.memory_map import BLOCK_BYTES, extent_of, symbol_at
from coco.trace.values import recombine

RUNS = 8


def difference(
    old: Program, new: Program, final: frozenset[int], trials: Trials, runs: int = RUNS
) -> str | None:
    """What differs, if anything.

    The two draw from `coco_rng` in different cycles, so only recombined outputs are comparable. In every
    other run it therefore repeats one word, and then all data and the `final` registers must agree too.
    """
    for seed in range(runs):
        one_draw = seed % 2 == 0
        expected = _state(trials.run(old, True, seed, one_draw), final, one_draw)
        try:
            found = _state(trials.run(new, True, seed, one_draw), final, one_draw)
        except ExecutionError as error:
            return f"how it ends ({error})"
        for name in expected.keys() & found.keys():
            if expected[name] != found[name]:
                return name
    return None


def _state(run: Execution, final: frozenset[int], whole: bool) -> dict[str, int]:
    """Addresses of code are left out, since code moves."""
    outputs = [it for it in run.program.annotations if it.kind == "output"]
    state = {f"output {it.name}": recombine(it, [run.read(place) for place in it.places]) for it in outputs}
    if whole:
        words = {f"x{n}": run.register(n) for n in final - ({RA} if run.program.is_call else set())} | dict(
            _data(run)
        )
        code = [extent_of(it) for it in run.program.sections if it.executable]
        state |= {name: it for name, it in words.items() if not any(it in extent for extent in code)}
    return state


def _data(run: Execution) -> Iterator[tuple[str, int]]:
    for block in sorted(run.memory_map.data):
        content = run.memory(block * BLOCK_BYTES, BLOCK_BYTES)
        for offset in range(0, BLOCK_BYTES, 4):
            if symbol := symbol_at(run.program, address := block * BLOCK_BYTES + offset):
                yield (
                    f"{symbol[0]}+{address - symbol[1].start}",
                    int.from_bytes(content[offset : offset + 4], "little"),
                )

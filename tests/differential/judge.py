"""Says of each generated function whether it gives the same results masked and plain."""

import random
from typing import NamedTuple

import coco

from differential.generate import KEY_BYTES, TEXT_BYTES, program
from differential.machine import Machine

RUNS = 12
BATCH = 4
"""This many functions share a program, since starting clang takes longer than masking one of them."""


class Outcome(NamedTuple):
    kind: str  # "equal", "refused", "different" or "crashed"
    detail: str = ""


def _input(rng, size):
    """Random bytes, or bytes that make long carries and equal values likely."""
    if rng.random() < 0.7:
        return rng.randbytes(size)
    extremes = rng.sample([0x00, 0x01, 0x7F, 0x80, 0xFF], 2)
    return bytes(rng.choices(extremes, weights=[5, 1], k=size))


def differences(source, outputs, seed=0, tables="polynomial", isa="rv32"):
    """Describes the first differing run of each output that has one.

    The C must have a secret `key` and a public `text`. Its masked assembly is left beside it, as a `.s` file.
    """
    rng = random.Random(seed)
    assembly = source.with_suffix(".s")
    assembly.write_text(coco.mask(source, tables=tables, isa=isa).text)
    plain, masked = Machine(source, rng, isa), Machine(assembly, rng, isa)
    found = {}
    for _ in range(RUNS):
        key, text = _input(rng, KEY_BYTES), _input(rng, TEXT_BYTES)
        expected = plain.run({"key": key}, {"text": text}, outputs)
        actual = masked.run({"key": key}, {"text": text}, outputs)
        for name in outputs:
            if actual[name] != expected[name]:
                results = f"{actual[name].hex()} masked and {expected[name].hex()} plain"
                found.setdefault(name, f"key {key.hex()} and text {text.hex()} give {results}")
    return found


def judge(seeds, folder, isa="rv32"):
    """Returns the outcome for each seed. The folder keeps the files of those that are not equal."""
    source = folder / f"from_{seeds[0]}_to_{seeds[-1]}.c"
    source.write_text(program(seeds))
    batch_number = seeds[0] // BATCH
    tables = "recomputed" if batch_number % 2 else "polynomial"
    try:
        found = differences(source, [f"out_{seed}" for seed in seeds], seeds[0], tables, isa)
    except coco.CocoError as error:
        if len(seeds) == 1:
            return {seeds[0]: Outcome("refused", str(error))}
        # One function may have been refused, or all together may be past a limit. So each is tried alone.
        source.unlink()
        return {seed: judge([seed], folder, isa)[seed] for seed in seeds}
    except Exception as error:
        return dict.fromkeys(seeds, Outcome("crashed", f"{source}: {error!r}"))

    if not found:
        source.unlink()
        source.with_suffix(".s").unlink()
    outcomes = dict.fromkeys(seeds, Outcome("equal"))
    for seed in seeds:
        if f"out_{seed}" in found:
            outcomes[seed] = Outcome("different", f"{source}: {found[f'out_{seed}']}")
    return outcomes

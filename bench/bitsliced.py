"""The bitsliced adder and its ciphers beside Kogge-Stone additions, before and after `coco fix`."""

from __future__ import annotations

from tempfile import TemporaryDirectory
from time import perf_counter

import coco
from bench.masking import CORE, cycles, masked
from coco.support.resources import PROGRAMS

ROWS = (  # a title, the bytes of one run, and the program
    ("32 additions, bitsliced", 128, "bitsliced/add32.S"),
    ("CRAX, unmasked", 8, "c/crax.c"),
    ("CRAX, Kogge-Stone", 8, "c/crax.c"),
    ("CRAX, bitsliced", 256, "bitsliced/crax.S"),
    ("ChaCha20, unmasked", 64, "c/chacha20.c"),
    ("ChaCha20, Kogge-Stone", 64, "c/chacha20.c"),
    ("ChaCha20, bitsliced", 512, "bitsliced/chacha20.S"),
)
TOO_SLOW_TO_REPAIR = ("ChaCha20, Kogge-Stone",)


def bitsliced() -> list[str]:
    """`fix` returns only what is proved."""
    print("| Program | Bytes | Cycles per byte | After `coco fix` | Repair, s | Of which the proof |")
    print("|---|--:|--:|--:|--:|--:|")
    with TemporaryDirectory() as folder:
        for title, size, file in ROWS:
            path = PROGRAMS / file
            if "Kogge-Stone" in title:
                path = masked(folder, path)
            if "unmasked" in title or title in TOO_SLOW_TO_REPAIR:
                print(f"| {title} | {size} | {cycles(path) / size:,.0f} | | | |")
                continue
            started = perf_counter()
            repair = coco.fix(path, CORE)
            figures = (
                repair.cycles_before / size,
                repair.cycles / size,
                perf_counter() - started,
                repair.report.seconds["total"],
            )
            print(f"| {title} | {size} | {' | '.join(f'{it:,.0f}' for it in figures)} |", flush=True)
    return []

"""Measures the bitsliced adder and its ciphers beside Kogge-Stone additions, before and after `coco fix`."""

from __future__ import annotations

from tempfile import TemporaryDirectory
from typing import NamedTuple

import coco
from bench.masking import CORE, cycles_of, write_masked
from bench.tables import print_row
from coco.support.resources import PROGRAMS


class Row(NamedTuple):
    title: str
    size: int  # the bytes that one run processes
    file: str
    needs_masking: bool = False  # by `coco mask`, whose additions are Kogge-Stone's
    is_repaired: bool = True


ROWS = (
    Row("32 additions, bitsliced", 128, "bitsliced/add32.S"),
    Row("CRAX, unmasked", 8, "c/crax.c", is_repaired=False),
    Row("CRAX, Kogge-Stone", 8, "c/crax.c", needs_masking=True),
    Row("CRAX, bitsliced", 256, "bitsliced/crax.S"),
    Row("ChaCha20, unmasked", 64, "c/chacha20.c", is_repaired=False),
    Row("ChaCha20, Kogge-Stone", 64, "c/chacha20.c", needs_masking=True),
    Row("ChaCha20, bitsliced", 512, "bitsliced/chacha20.S"),
)


def bitsliced() -> list[str]:
    """Prints the cycles. There is no verdict to check, since `fix` returns only what is proved."""
    print("| Program | Bytes | Cycles per byte | After `coco fix` |")
    print("|---|--:|--:|--:|")
    with TemporaryDirectory() as folder:
        for row in ROWS:
            path = PROGRAMS / row.file
            if row.needs_masking:
                path = write_masked(folder, path)
            if not row.is_repaired:
                print_row(row.title, row.size, round(cycles_of(path) / row.size), "")
                continue
            repair = coco.fix(path, CORE)
            print_row(
                row.title, row.size, round(repair.cycles_before / row.size), round(repair.cycles / row.size)
            )
    return []

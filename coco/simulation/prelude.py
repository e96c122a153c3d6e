"""Assembles the code that a core runs between its reset and the jump to a program.

The *prelude* begins with the description's set-up code, and ends with nops. When the nop in their middle, the
*mark*, retires, the core holds nothing but nops. For a warm run, every trap leads back into the prelude, so
that the core comes to the mark again once the program has reached its ebreak.
"""

from __future__ import annotations

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from coco.cpu import Core
from coco.program.loading.load import load_program
from coco.program.model import BuildOptions
from coco.support.errors import CocoError
from coco.support.reads import forget_reads

_OPTIONS = BuildOptions(cflags=("-march=rv32im_zicsr_zifencei",))
_PAGE = 256  # the alignment of a boot address, and the strictest that a core asks of mtvec
_PREFETCHED_WORDS = 16  # how far a core may fetch beyond its first stage


class Prelude(NamedTuple):
    """A prelude is code for the address at which the core boots."""

    code: bytes
    mark: int  # the offset of that nop


def prelude_of(core: Core) -> Prelude | None:
    """Returns the core's prelude, unless it needs none."""
    if not core.setup and not core.is_warm:
        return None
    draining = _nops(min(len(core.stages), 2) * (core.drain + 1))
    lines = [f".balign {_PAGE}", _nops(core.boot_offset // 4), ".globl _start", "_start:", core.setup]
    if core.is_warm:
        lines += ["lla t0, coco_resume", "csrw mtvec, t0", f".balign {_PAGE}", "coco_resume:"]
        # The checked run ends with the same trap, and must meet only nops while it drains.
        lines += [draining, core.caches.clear_data]
    lines += [draining, "coco_mark:", _nops(len(core.stages) + _PREFETCHED_WORDS), "coco_end:", ""]
    try:
        return _assembled("\n".join(lines))
    except CocoError as error:
        keys = "'setup.code' or 'caches.clear_data'" if core.is_warm else "'setup.code'"
        raise CocoError(f"{keys}: {error.cause}", core.path) from error


def _nops(count: int) -> str:
    return f".rept {count}\nnop\n.endr"


@cache
def _assembled(source: str) -> Prelude:
    with TemporaryDirectory(prefix="coco-") as scratch:
        path = Path(scratch, "prelude.s")
        path.write_text(source)
        try:
            program = load_program([path], _OPTIONS)
        finally:
            forget_reads(Path(scratch))
    for name in program.undefined.values():
        raise CocoError(f"nothing defines '{name}'")
    text, *others = (section for section in program.sections if section.data)
    if others or not text.executable:
        raise CocoError("it may hold only instructions")
    mark, end = (program.symbols[name].address for name in ("coco_mark", "coco_end"))
    if (end - program.entry) % 4:
        raise CocoError("it must be a whole number of words")
    return Prelude(text.data[program.entry - text.address : end - text.address], mark - program.entry)

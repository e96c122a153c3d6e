"""Refuses the annotations that the bench cannot serve through a core's caches."""

from __future__ import annotations

from coco.cpu import Core
from coco.program.model import Program
from coco.support.errors import CocoError


def refuse_what_caches_hide(program: Program, core: Core, is_checked: bool) -> None:
    """Raises `CocoError` for the first such annotation. Some act only in a run that `is_checked`."""
    for source in program.random_sources:
        if source.buffer and core.caches.data:
            cause = (
                f"the data cache of {core.name} would not see the bytes that coco puts into this buffer; "
                "use a function that returns its word, or `random from ADDRESS`"
            )
            raise CocoError(cause, source.file, source.line)
    if not is_checked:
        return
    if core.caches.instructions and program.starts:
        start = program.starts[0]
        cause = (
            f"the instruction cache of {core.name} keeps coco from holding the run at this start; "
            "call the masked function with --entry instead"
        )
        raise CocoError(cause, start.file, start.line)
    if core.is_warm and program.declassifications:
        value = program.declassifications[0].value
        cause = "a warm run takes its code from the cache, so coco cannot end a copy of it at this declassify"
        raise CocoError(cause, value.file, value.line)

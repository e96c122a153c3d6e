"""Finds the lines of C behind the assembly of `coco mask`, which quotes them in comments."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

from coco.tools.repair.listing.line import Line, Role

_QUOTE = re.compile(r"// (?P<origin>.+?:\d+)  ")


def with_origins_from_comments(lines: Iterable[Line]) -> list[Line]:
    """Returns the lines, where each instruction has the origin that the latest quote of C names.

    Up to a routine's first quote, the origin is the routine's label.
    """
    traced = []
    origin = ""
    quoted = ""  # the origin in a quote since the last instruction, which a label may follow
    for line in lines:
        if line.role is Role.LABEL and not line.op.startswith(".L"):
            origin = line.op.removesuffix(":")
        for comment in (line.op,) if line.role is Role.COMMENT else line.above:
            if quote := _QUOTE.match(comment):
                quoted = quote["origin"]
        if line.is_instruction:
            origin, quoted = quoted or origin, ""
            traced.append(replace(line, origin=origin or line.origin))
        else:
            traced.append(line)
    return traced

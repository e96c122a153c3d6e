"""Measures what a program of programs/ise/ costs on ise_core."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import coco
from coco.program.loading.load import load_program
from coco.support.resources import PROGRAMS

CORE = "ise_core"

# The defines of programs/ise/common.inc.
FORMS = {"unmasked": ("UNMASKED",), "base ISA": ("BASE",), "extension": ()}


@dataclass(frozen=True)
class Cost:
    instructions: int
    cycles: int
    code: int  # bytes
    data: int

    def __sub__(self, part: Cost) -> Cost:
        """Returns what a program adds to a part of itself. The data stays that of the whole."""
        return Cost(
            self.instructions - part.instructions, self.cycles - part.cycles, self.code - part.code, self.data
        )


@cache
def cost_of(file: str, defines: tuple[str, ...]) -> Cost:
    """Builds and runs a program with these macros."""
    path = PROGRAMS / "ise" / file
    options = coco.BuildOptions(defines=defines)
    sections = load_program([path], options).sections
    code = sum(len(section.data) for section in sections if section.executable)
    data = sum(len(section.data) for section in sections if not section.executable)
    result = coco.run(path, CORE, options=options, simulator="builtin")
    return Cost(result.instructions, result.cycles, code, data)


def beside(ours: int, paper: int | None) -> str:
    """Returns our figure with the paper's in brackets. Bold marks one over 1.5 times the paper's."""
    if paper is None:
        return f"{ours:,}"
    if ours > 1.5 * paper:
        return f"**{ours:,}** ({paper:,})"
    return f"{ours:,} ({paper:,})"

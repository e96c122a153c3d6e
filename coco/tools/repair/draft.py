"""A listing with what has been added to it, in a form that can grow and shrink."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from coco.isa.registers import ABI_NAMES
from coco.tools.repair.listing import Line, Role

COUNTS = (
    "alignment",
    "loads",
    "stores",
    "fences_before",
    "fences_after",
    "blanks",
    "dummies",
    "lead",
    "nops",
    "spacing",
)
"""The fields of a `Pad` that are numbers."""


@dataclass(frozen=True)
class Pad:
    """What stands before one line, in this order."""

    cause: str = ""  # the unit in which shares met
    alignment: int = 0  # before a label of data, as a power of two
    lead: int = 0  # nops
    clears: tuple[int, ...] = ()
    fences_before: int = 0
    loads: int = 0
    stores: int = 0
    blanks: int = 0  # stores of zero to where the line stores
    fences_after: int = 0
    dummies: int = 0  # the line's operation on zeros
    nops: int = 0
    detour: int = 0  # a register that takes the line's result until the old value is cleared
    spacing: int = 0  # nops around that clearing

    @property
    def size(self) -> int:
        return sum(getattr(self, it) for it in COUNTS) + len(self.clears) + 2 * bool(self.detour)

    def around(self, line: Line, spot: str) -> Iterator[Line]:
        """The added lines have the key of this one. `spot` is the address of dummy accesses."""
        unit = f" in the {self.cause}" if self.cause else ""

        def added(count: int, reason: str, op: str, *operands: str) -> list[Line]:
            role = Role.DIRECTIVE if op.startswith(".") else None
            return [Line(line.key, op, operands, role, reason=reason)] * count

        def cleared(register: int) -> list[Line]:
            return added(1, "clears a share", "li", ABI_NAMES[register], "0")

        apart, flush = f"keeps shares apart{unit}", f"flushes a share{unit}"
        before = [
            *added(bool(self.alignment), "moves data away from another share", f".p2align {self.alignment}"),
            *added(self.lead, apart, "nop"),
            *(it for register in self.clears for it in cleared(register)),
            *added(self.fences_before, "waits for earlier accesses", "fence"),
            *added(self.loads, flush, "lw", "zero", spot),
            *added(self.stores, flush, "sw", "zero", spot),
            *added(
                self.blanks, "clears a share before it is overwritten", line.op, "zero", *line.operands[1:]
            ),
            *added(self.fences_after, "waits for earlier accesses", "fence"),
            *added(self.dummies, flush, line.op, "zero", "zero", "zero"),
            *added(self.nops, apart, "nop"),
        ]
        yield from before
        if not self.detour:
            yield line
            return
        (result,) = line.writes
        yield line.renamed(
            result, self.detour, False, "a detour, so that the result does not replace its operand"
        )
        yield from (*added(self.spacing, apart, "nop"), *cleared(result), *added(self.spacing, apart, "nop"))
        yield from added(1, "ends the detour", "mv", ABI_NAMES[result], ABI_NAMES[self.detour])


@dataclass(frozen=True)
class Draft:
    lines: tuple[Line, ...]
    spot: str = ""  # the address of the dummy accesses in its pads
    pads: Mapping[int, Pad] = field(default_factory=dict)  # by key

    def pad(self, key: int) -> Pad:
        return self.pads.get(key, Pad())

    def padded(self, key: int, pad: Pad | None = None, **changes: Any) -> Draft:
        return replace(self, pads={**self.pads, key: replace(pad or self.pad(key), **changes)})

    def index(self, key: int) -> int:
        return next(index for index, line in enumerate(self.lines) if line.key == key)

    def listed(self) -> Iterator[Line]:
        for line in self.lines:
            yield from self.pads[line.key].around(line, self.spot) if line.key in self.pads else (line,)

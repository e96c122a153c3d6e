"""The moves of a repair in RV32, where x0 gives a public value and takes a result that nothing needs."""

from __future__ import annotations

from collections.abc import Iterator

from coco.isa.instruction import Flow
from coco.isa.registers import ABI_NAMES, REGISTERS
from coco.tools.repair.listing import Line
from coco.tools.repair.planning.layout import Site
from coco.tools.repair.planning.moves import (
    LOAD_WORDS,
    STORE_WORDS,
    Code,
    Filler,
    Moves,
    Rewrite,
    Statement,
    renamed,
)

_ADDITION_WORDS = frozenset({("operand", 0), ("operand", 1), ("result", 0)})


class Rv32Moves(Moves):
    role = None
    working_registers = tuple(range(5, 32))

    def clear_register(self, site: Site, register: int) -> Code:
        return [Statement("li", (ABI_NAMES[register], "0"))]

    def clear_word(self, site: Site) -> Filler:
        store = Statement(site.line.op, ("zero", *site.line.operands[1:]))
        return Filler([store], site.instruction.mnemonic, STORE_WORDS)

    def fillers(self, site: Site) -> Iterator[Filler]:
        """A load reads the code at its own address. Only a byte is surely aligned there."""
        instruction, scratch = site.instruction, self._scratch(site)
        stores, loads = ["sw"], ["lbu"]
        if instruction.access:
            (stores if instruction.access.is_store else loads).append(instruction.mnemonic)
        if self.has_stack:
            for op in stores:
                yield Filler([Statement(op, ("zero", "-4(sp)"))], op, STORE_WORDS)
        if scratch is not None:
            for op in loads:
                yield Filler([Statement(op, (ABI_NAMES[scratch], "."))], op, LOAD_WORDS, scratch)
        if not instruction.access and instruction.flow is Flow.NONE and instruction.reads:
            operands = tuple("zero" if operand in REGISTERS else operand for operand in site.line.operands)
            yield Filler([Statement(site.line.op, operands)], instruction.mnemonic, None)
        yield Filler([Statement("add", ("zero", "zero", "zero"))], "add", _ADDITION_WORDS)

    def detour(self, site: Site, register: int) -> Rewrite | None:
        spare = self._spare(site)
        if spare is None or site.instruction.flow is not Flow.NONE:
            return None
        old, new = ABI_NAMES[register], ABI_NAMES[spare]
        result, *sources = site.line.operands
        copy = Statement("mv", (new, old), is_optional=False)
        changed = Statement(site.line.op, (result, *renamed(sources, old, new)))
        return Rewrite([copy, *self.clear_register(site, register)], changed)

    def swapped(self, line: Line) -> Statement | None:
        swapped = line.swapped()
        return Statement(swapped.op, swapped.operands) if swapped else None

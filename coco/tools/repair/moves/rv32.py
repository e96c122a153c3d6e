"""The moves of a repair in RV32, where x0 gives a public value and takes a result that nothing needs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from coco.isa.instruction import Flow, Instruction
from coco.isa.registers import ABI_NAMES, REGISTERS
from coco.program.model import Program
from coco.tools.repair.code.layout import Site
from coco.tools.repair.listing.line import Line
from coco.tools.repair.listing.rv32 import with_names
from coco.tools.repair.moves.base import (
    LOAD_WORDS,
    STORE_WORDS,
    Code,
    Filler,
    Moves,
    Rewrite,
    Statement,
)

FENCE = Statement("fence")
_COMMUTING = ("add", "and", "or", "xor", "mul", "mulh", "mulhu")
_BELOW_STACK, RANDOM_WORD = "-8(sp)", "%lo(coco_rng)(zero)"
_ADDITION_WORDS = frozenset({("operand", 0), ("operand", 1), ("result", 0)})


class Rv32Moves(Moves):
    working_registers = tuple(range(5, 32))

    def __init__(self, program: Program, instructions: Sequence[Instruction]) -> None:
        super().__init__(program, instructions)
        self.flushes_without_memory = program.rng_address is not None or not self.has_stack
        """Whether a dummy access goes to `coco_rng`, where it shows no word of memory."""

    def dummy_access(self, is_store: bool) -> Statement:
        """Returns a load or a store of nothing secret, which takes an entry in the buffers of a core."""
        address = RANDOM_WORD if self.flushes_without_memory else _BELOW_STACK
        return Statement("sw" if is_store else "lw", ("zero", address))

    def wipe_below_stack(self) -> Code:
        """Returns stores that clear the doubleword which a dummy load reads."""
        addresses = () if self.flushes_without_memory else (_BELOW_STACK, "-4(sp)")
        return [Statement("sw", ("zero", address)) for address in addresses]

    def dummy_operation(self, site: Site) -> Statement:
        """Returns the site's computation on zeros."""
        return Statement(
            site.line.op, tuple("zero" if text in REGISTERS else text for text in site.line.operands)
        )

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
            yield Filler([self.dummy_operation(site)], instruction.mnemonic, None)
        yield Filler([Statement("add", ("zero", "zero", "zero"))], "add", _ADDITION_WORDS)

    def detour(self, site: Site, register: int) -> Rewrite | None:
        spare = self._spare(site)
        if spare is None or site.instruction.flow is not Flow.NONE or not self.may_rename(site):
            return None
        copy = Statement("mv", (ABI_NAMES[spare], ABI_NAMES[register]), is_optional=False)
        changed = self.renamed(site, register, {register: spare})
        return Rewrite([copy, *self.clear_register(site, register)], changed)

    def swapped(self, line: Line) -> Statement | None:
        if line.op not in _COMMUTING or len(set(line.operands[1:])) != 2:
            return None
        result, left, right = line.operands
        return Statement(line.op, (result, right, left))

    def may_rename(self, site: Site) -> bool:
        is_store = site.instruction.access is not None and site.instruction.access.is_store
        return len(site.writes) == (0 if is_store else 1) and site.line.op.replace(".", "").isalnum()

    def renamed(self, site: Site, result: int | None, sources: Mapping[int, int]) -> Statement:
        names = {ABI_NAMES[old]: ABI_NAMES[new] for old, new in sources.items()}
        operands = with_names(site.line.op, site.line.operands, names)
        return Statement(site.line.op, operands if result is None else (ABI_NAMES[result], *operands[1:]))

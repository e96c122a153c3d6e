"""The moves of a repair in Thumb-2.

No register is wired to zero, so a move takes a public value from the stack pointer, or from the code. Only
`clear_flags` changes a flag. A move that is harmless only if the site runs gets the site's condition.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from coco.isa.instruction import UNKNOWN, Flow, Instruction
from coco.isa.thumb_registers import FLAGS, LR, NAMES, REGISTERS, S0, SP
from coco.program.model import Program
from coco.tools.repair.code.entries import Entry
from coco.tools.repair.code.flags import GE, NZ, NZCV, use_of_flags
from coco.tools.repair.code.layout import Site
from coco.tools.repair.listing.line import Line
from coco.tools.repair.listing.thumb import OWN_WORD
from coco.tools.repair.moves import thumb_reach, thumb_transfers
from coco.tools.repair.moves.base import (
    LOAD_WORDS,
    STORE_WORDS,
    Code,
    Filler,
    Moves,
    Rewrite,
    Statement,
)
from coco.tools.repair.moves.thumb_transfers import conditional

_BELOW_STACK = "[sp, #-4]"
_STORES = {1: "strb", 2: "strh", 4: "str"}
_NARROW_LOADS = ("ldrb", "ldrh", "ldrsb", "ldrsh")
_COMMUTING = ("add", "and", "orr", "eor")
# The narrow forms of these name their result only once, although it is also their first operand.
_WITH_TWO_ADDRESSES = (*_COMMUTING, "adc", "sub", "sbc", "bic", "lsl", "lsr", "asr", "ror", "mul")
_WITH_OPTIONAL_FLAGS = (*_WITH_TWO_ADDRESSES, "rsb", "orn", "mov", "mvn", "rrx")
_KEEPING_BITS = ("movt", "bfi", "bfc")
_MULTIPLY_ADD_WORDS = frozenset({("operand", 0), ("operand", 1), ("operand", 2), ("result", 0)})


class ThumbMoves(Moves):
    working_registers = (*range(SP), LR)

    def __init__(self, program: Program, instructions: Sequence[Instruction]) -> None:
        super().__init__(program, instructions)
        self._sets_lane_flags = any(use_of_flags(each, program).written & GE for each in instructions)

    def clear_register(self, site: Site, register: int) -> Code | None:
        if register >= S0:
            return [conditional(site, "vldr", NAMES[register], OWN_WORD)]
        return [conditional(site, "mov", NAMES[register], "#0")] if register != SP else None

    def clear_word(self, site: Site) -> Filler | None:
        access = site.instruction.access
        address = thumb_transfers.address_of(access) if access else None
        if not access or not address or access.width not in _STORES or site.instruction.has_hidden_state:
            return None
        op, scratch = _STORES[access.width], self._spare(site)
        if op == "str" and self.has_stack:
            return Filler([conditional(site, op, "sp", address)], op, STORE_WORDS)
        if scratch is not None:
            return Filler([_zero(scratch), conditional(site, op, NAMES[scratch], address)], op, STORE_WORDS)
        if access.base != SP:
            return Filler([conditional(site, op, NAMES[access.base], address)], op, STORE_WORDS)
        return None

    def fillers(self, site: Site) -> Iterator[Filler]:
        scratch = self._scratch(site)
        if scratch is not None:
            yield _dummy_load("ldr", scratch)
        if self.has_stack:
            yield Filler([Statement("str", ("sp", _BELOW_STACK))], "str", STORE_WORDS)
        if scratch is not None:
            yield from self._dear_fillers(site, scratch)
        elif borrowed := self._borrowed(site):
            name, push, pop = borrowed
            for filler in (_dummy_load("ldr", REGISTERS[name]), *self._dear_fillers(site, REGISTERS[name])):
                yield Filler([push, *filler.code, pop], filler.mnemonic, filler.words)

    def _dear_fillers(self, site: Site, scratch: int) -> Iterator[Filler]:
        """Yields fillers for storage that only the site's mnemonic writes, or a third operand."""
        instruction, name = site.instruction, NAMES[scratch]
        mnemonic = instruction.mnemonic
        if mnemonic in _NARROW_LOADS:
            yield _dummy_load(mnemonic, scratch)
        elif mnemonic in ("strb", "strh") and self.has_stack:
            store = Statement(mnemonic, (name, _BELOW_STACK))
            yield Filler([_zero(scratch), store], mnemonic, STORE_WORDS, scratch)
        elif _is_computation(site) and (mnemonic in _WITH_OPTIONAL_FLAGS or not site.written_flags):
            operands = tuple(name if operand in REGISTERS else operand for operand in _full_operands(site))
            yield Filler([_zero(scratch), Statement(mnemonic, operands)], mnemonic, None, scratch)
        yield Filler([_zero(scratch), Statement("mla", (name,) * 4)], "mla", _MULTIPLY_ADD_WORDS, scratch)

    def detour(self, site: Site, register: int) -> Rewrite | None:
        instruction, op = site.instruction, site.line.op
        results = [written for written in instruction.writes if written != FLAGS]
        is_loaded = instruction.access is not None and instruction.access.moved == (register,)
        if results != [register] or register not in self.working_registers or op.startswith("."):
            return None
        if instruction.mnemonic in _KEEPING_BITS or not (is_loaded or _is_computation(site)):
            return None
        if instruction.mnemonic == "mul" and site.written_flags:  # `muls` must overwrite an operand.
            if site.written_flags & site.live_after.flags:
                return None
            op = "mul"

        spare = self._spare(site)
        if spare is not None:
            new, before, after = NAMES[spare], [], []
        elif borrowed := self._borrowed(site):
            new, push, pop = borrowed
            before, after = [push], [pop]
        else:
            return None
        old, *sources = _full_operands(site)
        before.append(Statement("mov", (new, old), is_optional=False))
        before.append(conditional(site, "mov", old, "#0"))
        return Rewrite(before, Statement(op, (old, *_with_names(sources, {old: new}))), after)

    def swapped(self, line: Line) -> Statement | None:
        mnemonic = line.op.removesuffix(".w").removesuffix("s")
        operands = line.operands if len(line.operands) != 2 else (line.operands[0], *line.operands)
        if mnemonic not in _COMMUTING or len(operands) != 3 or operands[1] == operands[2]:
            return None
        if any(REGISTERS.get(operand) not in self.working_registers for operand in operands):
            return None
        result, left, right = operands
        return Statement(line.op, (result, right, left))

    def may_rename(self, site: Site) -> bool:
        """A narrow form that sets the flags has a wide one for any registers, except `muls`."""
        instruction, access = site.instruction, site.instruction.access
        if instruction.mnemonic in _KEEPING_BITS or site.line.op.endswith(".n"):
            return False
        if access is None:
            is_three_address = instruction.mnemonic in _WITH_OPTIONAL_FLAGS or not site.reads & site.writes
            has_wide_form = not (instruction.mnemonic == "mul" and site.written_flags)
            return _is_computation(site) and is_three_address and has_wide_form
        is_single = (
            instruction.mnemonic in (*_STORES.values(), "ldr", *_NARROW_LOADS) and len(access.moved) == 1
        )
        has_write_back = "!" in site.line.operands[-1] or len(site.line.operands) > 2
        return is_single and not has_write_back and access.moved[0] in self.working_registers

    def renamed(self, site: Site, result: int | None, sources: Mapping[int, int]) -> Statement:
        names = {NAMES[old]: NAMES[new] for old, new in sources.items()}
        operands = _with_names(_full_operands(site), names)
        return Statement(site.line.op, operands if result is None else (NAMES[result], *operands[1:]))

    def clear_flags(self, site: Site) -> Iterator[Code]:
        live, scratch = site.live.flags, self._scratch(site)
        if not live & NZCV:
            yield [Statement("cmp", ("sp", "#0") if self.has_stack else ("r0", "r0"))]
        elif not live & NZ:
            yield [Statement("tst", ("r0", "#0"))]
        if live & GE or not self._sets_lane_flags:
            return
        if scratch is not None:
            yield _clear_lane_flags(scratch)
        elif borrowed := self._borrowed(site):
            name, push, pop = borrowed
            yield [push, *_clear_lane_flags(REGISTERS[name]), pop]

    def without_flags(self, site: Site) -> Statement | None:
        instruction = site.instruction
        if instruction.mnemonic not in _WITH_OPTIONAL_FLAGS or not _is_computation(site):
            return None
        if not site.written_flags or site.written_flags & site.live_after.flags:
            return None
        return conditional(site, instruction.mnemonic, *_full_operands(site))

    def split(self, site: Site) -> Code | None:
        return thumb_transfers.split(site)

    def within_reach(self, entries: Sequence[Entry], failed: Line) -> list[Entry] | None:
        return thumb_reach.within_reach(entries, failed)

    def _borrowed(self, site: Site) -> tuple[str, Statement, Statement] | None:
        """Returns a register that the site does not use, with the instructions that save and restore it."""
        used = {*site.instruction.reads, *site.instruction.writes}
        unused = [register for register in self.working_registers if register not in used]
        if not self.has_stack or SP in used or not unused:
            return None
        name = NAMES[unused[-1]]
        push, pop = (Statement(op, (f"{{{name}}}",), is_optional=False) for op in ("push", "pop"))
        return name, push, pop


def _with_names(operands: Iterable[str], names: Mapping[str, str]) -> tuple[str, ...]:
    """Returns the operands with each word that `names` has a key for replaced by that key's value."""
    return tuple(re.sub(r"[\w.$:]+", lambda word: names.get(word[0], word[0]), text) for text in operands)


def _zero(register: int) -> Statement:
    return Statement("mov", (NAMES[register], "#0"))


def _clear_lane_flags(register: int) -> Code:
    return [_zero(register), Statement("uadd8", (NAMES[register],) * 3)]


def _dummy_load(op: str, register: int) -> Filler:
    return Filler([Statement(op, (NAMES[register], OWN_WORD))], op, LOAD_WORDS, register)


def _is_computation(site: Site) -> bool:
    """Says whether the site makes one general register of others, and names them in its text."""
    instruction = site.instruction
    if instruction.access or instruction.flow is not Flow.NONE or instruction.has_hidden_state:
        return False
    results = [register for register in instruction.writes if register != FLAGS]
    is_general = all(register < S0 and register != SP for register in (*instruction.reads, *results))
    is_named = instruction.mnemonic != UNKNOWN and not site.line.op.startswith(".")
    return len(results) == 1 and is_general and is_named and "pc" not in site.line.operands


def _full_operands(site: Site) -> tuple[str, ...]:
    """Returns the site's result, and then all its sources."""
    operands = site.line.operands
    if site.instruction.mnemonic in _WITH_TWO_ADDRESSES and len(operands) == 2:
        return operands[0], *operands
    return operands

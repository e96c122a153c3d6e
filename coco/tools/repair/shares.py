"""A guess at the shares that each instruction handles. It guides the search, and proves nothing."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from coco.isa.instruction import Flow, Instruction, MemoryAccess
from coco.isa.rv32 import RV32
from coco.program.model import Place
from coco.simulation.devices import random_addresses
from coco.simulation.memory_map import contents
from coco.simulation.program_run import ProgramRun
from coco.simulation.start import start_registers

_WORD = 2**32
_ADDRESS_ARITHMETIC = (
    *("lui", "auipc", "add", "addi", "sub", "mul"),
    *("and", "andi", "or", "ori", "xor", "xori", "sll", "slli", "srl", "srli"),
)
_MASKING = ("xor", "xori", "add", "addi", "sub")


class Share(NamedTuple):
    secret: tuple[str, int]  # its name, and the word of it
    number: int
    of: int


class _Value(NamedTuple):
    number: int | None = None  # if it is known, as an address would be
    shares: frozenset[Share] = frozenset()
    is_masked: bool = False


def handled_shares(execution: ProgramRun, masks_hide: bool = True) -> Iterator[tuple[int, frozenset[Share]]]:
    """Each retired instruction's address, with the shares in its operands and its result."""
    program, places = execution.program, dict(_labelled(execution))
    known = start_registers(program, execution.memory_map.stack_top, 0)
    for number in range(32):
        places.setdefault(f"x{number}", _Value(known.get(number, 0)))
    for pc in execution.retired.tolist():
        instruction = program.instruction_at(pc)
        reads, writes = instruction.reads, instruction.writes
        if instruction.mnemonic.startswith("mask."):  # The first register of a pair stands for both.
            reads, writes = reads[::2], writes[::2]
        operands = [places[f"x{number}"] for number in reads]
        overwritten = [places[f"x{number}"] for number in writes]
        if instruction.access:
            operands.append(_move_word(execution, instruction, instruction.access, places))
        elif writes:
            places[f"x{writes[0]}"] = _computed(execution, instruction, operands, masks_hide)
        yield pc, _shares_of(operands + overwritten)


def _shares_of(values: list[_Value]) -> frozenset[Share]:
    return frozenset[Share]().union(*(value.shares for value in values))


def _move_word(
    execution: ProgramRun, instruction: Instruction, access: MemoryAccess, places: dict[str, _Value]
) -> _Value:
    """Plays a load or a store on `places`, and returns what the word of memory held before."""
    base = places[f"x{access.base}"]
    word = "" if base.number is None else str((base.number + access.offset) % _WORD & ~3)
    held = places.get(word) or _initial(execution, word)
    if access.is_store:
        moved = places[f"x{access.stored}"]
        targets = [word] if word else []
    else:
        moved = held
        targets = [f"x{number}" for number in instruction.writes]
    known = moved.number if access.width == 4 else None
    places |= dict.fromkeys(targets, _Value(known, moved.shares | base.shares, moved.is_masked))
    return held


def _initial(execution: ProgramRun, word: str) -> _Value:
    if not word or int(word) in random_addresses(execution.program):
        return _Value(is_masked=bool(word))
    return _Value(
        int.from_bytes(contents(execution.program.sections, range(int(word), int(word) + 4)), "little")
    )


def _computed(
    execution: ProgramRun, instruction: Instruction, values: list[_Value], masks_hide: bool
) -> _Value:
    """Returns what an instruction that accesses no memory makes of these operands."""
    if instruction.flow is Flow.CALL:
        return _Value()
    if instruction.mnemonic in _ADDRESS_ARITHMETIC:
        known = RV32.result(instruction, [value.number for value in values])
        if known is not None:
            return _Value(known)
    if masks_hide and instruction.mnemonic in _MASKING and any(value.is_masked for value in values):
        return _Value(is_masked=True)
    return _Value(None, _shares_of(values))


def _labelled(execution: ProgramRun) -> Iterator[tuple[str, _Value]]:
    for label in execution.program.annotations:
        for number, place in enumerate(label.places if label.kind != "output" else ()):
            for index, name in enumerate(_names(place)):
                shares = [Share((label.name, index), number, len(label.places))] * (label.kind == "secret")
                yield name, _Value(None, frozenset(shares), label.kind == "random")


def _names(place: Place) -> list[str]:
    if place.register is not None:
        return [f"x{place.register}"]
    return [str(it) for it in range(place.start // 32 * 4, (place.start + place.bits + 7) // 8, 4)]

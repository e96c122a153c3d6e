"""Finds the registers and the words of memory in which the runs of two programs end differently."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator

from coco.program.model import Program
from coco.simulation.interpretation import Interpretation
from coco.simulation.memory_map import addresses_of, blocks_of, contents, extent_of, overlap, symbol_at
from coco.simulation.program_run import ProgramRun

_WORD_BYTES = 4


def differing_words(
    old: ProgramRun, new: ProgramRun, registers: frozenset[int]
) -> dict[str, tuple[int, int]]:
    """Returns the name of each of the registers and of each word that differs, with its two values."""
    words = [*_registers(old, new, registers), *_data(old, new), *_data_among_code(old, new)]
    return {name: (before, after) for name, before, after in words if before != after}


def has_same_layout(old: Program, new: Program) -> bool:
    """Says whether all data has kept its address."""
    if data_extents(old) != data_extents(new):
        return False
    old_symbols, new_symbols = _data_symbols(old), _data_symbols(new)
    return all(
        old_symbols[name].start == new_symbols[name].start for name in old_symbols.keys() & new_symbols
    )


def data_extents(program: Program) -> list[range]:
    return [extent_of(section) for section in program.sections if not section.executable]


def _registers(old: ProgramRun, new: ProgramRun, registers: frozenset[int]) -> Iterator[tuple[str, int, int]]:
    instruction_set = old.program.instruction_set
    if old.program.is_call:
        registers -= {instruction_set.link_register}
    for register in sorted(registers):
        yield instruction_set.register_name(register), old.register(register), new.register(register)


def _data(old: ProgramRun, new: ProgramRun) -> Iterator[tuple[str, int, int]]:
    """Yields the words of the data sections that differ."""
    spent_stack = _spent_stack(old)
    for old_extent, new_extent in _matching_extents(old.program, new.program):
        size = min(len(old_extent), len(new_extent))
        old_bytes, new_bytes = _final_bytes(old, old_extent[:size]), _final_bytes(new, new_extent[:size])
        if old_bytes == new_bytes:
            continue
        for offset in range(0, size, _WORD_BYTES):
            before, after = _word(old_bytes, offset), _word(new_bytes, offset)
            if before != after and old_extent[offset] not in spent_stack:
                yield _name(old.program, old_extent[offset]), before, after


def _matching_extents(old: Program, new: Program) -> list[tuple[range, range]]:
    """Pairs the data of two programs: by address, or else symbol by symbol if some of it has moved."""
    if has_same_layout(old, new):
        return [(extent, extent) for extent in data_extents(old)]
    new_symbols = _data_symbols(new)
    return [
        (extent, new_symbols[name])
        for name, extent in _data_symbols(old).items()
        if name in new_symbols and old.symbols[name].size == new.symbols[name].size
    ]


def _data_symbols(program: Program) -> dict[str, range]:
    """Returns the extent of each symbol of data. One without a size reaches to the next."""
    extents = {}
    for section in data_extents(program):
        inside = {name: symbol for name, symbol in program.symbols.items() if symbol.address in section}
        inside.pop("__global_pointer$", None)  # The linker puts it amid whatever lies there.
        bounds = sorted({section.stop, *(symbol.address for symbol in inside.values())})
        for name, symbol in inside.items():
            following = bounds[bisect_right(bounds, symbol.address)]
            extents[name] = range(symbol.address, symbol.address + symbol.size if symbol.size else following)
    return extents


def _spent_stack(run: ProgramRun) -> range:
    """Returns what lies below the final stack pointer, if the program keeps a stack among its data."""
    stack_pointer = run.register(run.program.instruction_set.stack_pointer)
    symbol = symbol_at(run.program, stack_pointer - 1)
    if symbol is None:
        return range(0)
    _, extent = symbol
    return range(extent.start, stack_pointer)


def _data_among_code(old: ProgramRun, new: ProgramRun) -> Iterator[tuple[str, int, int]]:
    """Yields the words that either run has stored into the code's sections. They go by their symbols."""
    for run in (old, new):
        for address in _altered_code(run):
            symbol = symbol_at(run.program, address)
            if symbol is None:
                continue
            name, extent = symbol
            if name in old.program.symbols and name in new.program.symbols:
                offset = address - extent.start
                yield f"{name}+{offset}", _word_at(old, name, offset), _word_at(new, name, offset)


def _altered_code(run: ProgramRun) -> list[int]:
    """Returns the addresses of the words in the code's sections that a run has changed."""
    if isinstance(run, Interpretation):  # It knows them, which saves reading all the code.
        stores = [address for _, address, _, _, _, alters_code in run.processor.touches() if alters_code]
        return sorted({address - address % _WORD_BYTES for address in stores})
    altered = []
    for section in run.program.sections:
        if section.executable:
            final = _final_bytes(run, extent_of(section))
            offsets = range(0, len(final), _WORD_BYTES)
            altered += [section.address + at for at in offsets if _word(final, at) != _word(section.data, at)]
    return altered


def _word_at(run: ProgramRun, symbol: str, offset: int) -> int:
    address = run.program.symbols[symbol].address + offset
    return _word(_final_bytes(run, range(address, address + _WORD_BYTES)), 0)


def _final_bytes(run: ProgramRun, extent: range) -> bytes:
    """Returns the final contents of some addresses. A block that the run had no memory for is unchanged."""
    pieces = []
    for block in blocks_of(extent):
        piece = overlap(extent, addresses_of(block))
        if block in run.memory_map.data:
            pieces.append(run.memory(piece.start, len(piece)))
        else:
            pieces.append(contents(run.program.sections, piece))
    return b"".join(pieces)


def _word(data: bytes, offset: int) -> int:
    return int.from_bytes(data[offset : offset + _WORD_BYTES], "little")


def _name(program: Program, address: int) -> str:
    symbol = symbol_at(program, address)
    if symbol is None:
        return f"the word at {address:#x}"
    name, extent = symbol
    return f"{name}+{address - extent.start}"

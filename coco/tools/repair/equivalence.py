"""Checks on random inputs that a repaired program computes what the original does."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from coco.program.model import Program
from coco.simulation.macro_map import MacroMap
from coco.simulation.memory_map import BLOCK_BYTES, addresses_of, blocks_of, contents, extent_of, symbol_at
from coco.simulation.program_run import ExecutionError, ProgramRun
from coco.simulation.values import recombine
from coco.tools.repair.relocation import Relocation
from coco.tools.repair.trial import Trials

RUNS = 8


def difference(
    old: Program,
    new: Program,
    relocation: Relocation,
    final: frozenset[int],
    trials: Trials,
    runs: int = RUNS,
) -> str | None:
    """What differs, if anything.

    The two draw from `coco_rng` in different cycles, so only recombined outputs are comparable. In every
    other run it therefore repeats one word, and then all data and the `final` registers must agree too.
    """
    for seed in range(runs):
        one_draw = seed % 2 == 0
        old_run = trials.run(old, True, seed, one_draw)
        try:
            new_run = trials.run(new, True, seed, one_draw)
        except ExecutionError as error:
            return f"how it ends ({error})"
        new_outputs = _outputs(new_run)
        for name, expected in _outputs(old_run).items():
            if new_outputs.get(name) != expected:
                return f"output {name}"
        changed = _changed_words(old_run, new_run, final) if one_draw else {}
        for name, (expected, found) in changed.items():
            if not relocation.is_same_place(expected, found):
                return name
        if changed:
            addresses = _changed_words(old_run, trials.run(relocation.displaced, True, seed, one_draw), final)
            for name in changed:
                if name not in addresses:
                    return name
    return None


def _outputs(run: ProgramRun) -> dict[str, int]:
    return {
        annotation.name: recombine(annotation, [run.read(place) for place in annotation.places])
        for annotation in run.program.annotations
        if annotation.kind == "output"
    }


def _changed_words(old: ProgramRun, new: ProgramRun, final: frozenset[int]) -> dict[str, tuple[int, int]]:
    return {name: (before, after) for name, before, after in _final_words(old, new, final) if before != after}


def _final_words(old: ProgramRun, new: ProgramRun, final: frozenset[int]) -> Iterator[tuple[str, int, int]]:
    """The name of each register and word of data, with its last value in the two runs."""
    instruction_set = old.program.instruction_set
    for register in sorted(final - {instruction_set.link_register} if old.program.is_call else final):
        yield instruction_set.register_name(register), old.register(register), new.register(register)
    blocks = _blocks_in_use(old) | _blocks_in_use(new)
    by_address = _data_layout(old.program, new.program) == _data_layout(new.program, old.program)
    if by_address:
        blocks -= _equal_data_blocks(old, new)
    old_words, new_words = dict(_data(old, blocks, by_address)), dict(_data(new, blocks, by_address))
    for name in old_words:
        if name in new_words:
            yield name, old_words[name], new_words[name]


def _blocks_in_use(run: ProgramRun) -> frozenset[int]:
    """Returns the blocks that hold data. A macro holds all code too, which counts only where it changed."""
    if not isinstance(run.memory_map, MacroMap):
        return run.memory_map.data
    code_blocks = run.memory_map.data.difference(*map(blocks_of, _data_extents(run.program)))
    unchanged = {
        block
        for block in code_blocks
        if _final_block(run, block) == contents(run.program.sections, addresses_of(block))
    }
    return run.memory_map.data - unchanged


def _equal_data_blocks(old: ProgramRun, new: ProgramRun) -> set[int]:
    """Returns the blocks without code that both runs leave alike. Naming their words would only cost time."""
    sections = (*old.program.sections, *new.program.sections)
    code = [blocks_of(extent_of(section)) for section in sections if section.executable]
    shared = (old.memory_map.data & new.memory_map.data).difference(*code)
    return {block for block in shared if _final_block(old, block) == _final_block(new, block)}


def _final_block(run: ProgramRun, block: int) -> bytes:
    return run.memory(block * BLOCK_BYTES, BLOCK_BYTES)


def _data_layout(program: Program, other: Program) -> tuple[list[range], dict[str, int]]:
    """The program's data sections, and the addresses of those symbols in them that `other` has too."""
    extents = _data_extents(program)
    addresses = {
        name: symbol.address
        for name, symbol in program.symbols.items()
        if name in other.symbols and any(symbol.address in extent for extent in extents)
    }
    return extents, addresses


def _data_extents(program: Program) -> list[range]:
    return [extent_of(section) for section in program.sections if not section.executable]


def _data(run: ProgramRun, blocks: Iterable[int], by_address: bool) -> Iterator[tuple[str, int]]:
    """The final words in these blocks. They go by their symbols, unless all data has kept its address."""
    extents = _data_extents(run.program)
    for block in sorted(blocks):
        addresses = range(block * BLOCK_BYTES, (block + 1) * BLOCK_BYTES)
        if block in run.memory_map.data:
            content = _final_block(run, block)
        else:
            content = contents(run.program.sections, addresses)
        for offset in range(0, BLOCK_BYTES, 4):
            address, word = addresses[offset], int.from_bytes(content[offset : offset + 4], "little")
            if symbol := symbol_at(run.program, address):
                name, extent = symbol
                yield f"{name}+{address - extent.start}", word
            if by_address and any(address in extent for extent in extents):
                yield f"the word at {address:#x}", word

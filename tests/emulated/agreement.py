"""Holds coco's run of a random sequence against Unicorn's, in every register, flag and byte.

It does so twice: for the concrete run, and for the functions that the run makes of labelled inputs, which
are evaluated for other values than the run had.
"""

from collections import defaultdict
from contextlib import suppress
from random import Random

import numpy as np

from coco import _kernel
from coco.isa.instruction import Flow
from coco.isa.instruction_sets import instruction_set
from coco.isa.semantics.effect import REGISTER_COUNT
from coco.isa.semantics.lifting import semantics_of
from coco.simulation.cells import FIRST_MEMORY_HOLDER
from coco.simulation.interpretation import NO_TRACE

from emulated.machines import CODE, FLAG_BITS, FLAGS, RAM, State, UnfitError
from emulated.sequences import draw_state

_CONSTANT_NETS = 2
_MOST_STEPS = 1000
_FIRST_RAM_HOLDER = FIRST_MEMORY_HOLDER + len(CODE) // 4
_RAM_HOLDERS = range(_FIRST_RAM_HOLDER, _FIRST_RAM_HOLDER + len(RAM) // 4)
_ALL_RAM = REGISTER_COUNT  # stands for it among the registers
_SETTINGS = {
    **dict.fromkeys(("glitch", "transition", "classic", "forget", "forced", "collect"), False),
    **{"first_cycle": 0, "control": [_CONSTANT_NETS], "timed_control": [], "architectural": []},
    **{"quick": True, "jobs": 1, "bytes": 1 << 30},
}


def disagreements(sequence, seed):
    """Yields each way in which coco differs from Unicorn."""
    random = Random(seed)
    processor = _finished_processor(sequence)
    holders = [*sequence.start.registers, *_RAM_HOLDERS]
    first_cell = _CONSTANT_NETS + len(processor.probes)
    cells = first_cell + (32 * np.array(holders)[:, None] + np.arange(32)).ravel()
    pc, _ = processor.location
    concrete = _state(pc, sequence, processor.levels(cells.tolist(), processor.steps))
    yield from _differences("concretely", concrete, sequence.end)

    is_labelled = _draw_labels(random, sequence)
    engine = _finished_engine(processor, cells[is_labelled].tolist())
    if engine.tainted is not None:
        yield "a label steers the run"
        return
    functions = engine.functions_of(cells.tolist())
    other_bits, expected = _other_run(random, sequence, is_labelled)
    publics = other_bits[is_labelled][functions.publics].astype(bool).tolist()
    evaluated = _state(pc, sequence, functions.sample([], publics, 1, 0)[:, 0] & np.uint64(1))
    yield from _differences("with labels", evaluated, expected)


def _other_run(random, sequence, is_labelled):
    """Returns the bits of a first state that has new values for the labels, and Unicorn's end from there."""
    pc = sequence.start.pc
    while True:
        bits = np.where(
            is_labelled, _bits(draw_state(random, sequence.architecture, pc)), _bits(sequence.start)
        )
        with suppress(UnfitError):
            return bits, sequence.run(_state(pc, sequence, bits))


def _finished_processor(sequence):
    start, semantics = sequence.start, semantics_of(sequence.architecture)
    processor = _kernel.Processor(
        {
            "regions": [(region.start // 4, region.stop // 4) for region in (CODE, RAM)],
            "executable": [(CODE.start, CODE.stop)],
            "contents": [(CODE.start, bytes(sequence.image)), (RAM.start, start.ram)],
            "registers": list(start.registers.items()),
            "stack_pointer": instruction_set(sequence.architecture).stack_pointer,
            "entry": start.pc,
            **{"devices": [], "storages": [], "watched": [], "seed": 0, "one_draw": False},
        }
    )
    while processor.run(_MOST_STEPS)[0] == "unknown" and processor.location[0] in sequence.encodings:
        pc, state = processor.location
        processor.supply(semantics.effect(sequence.encodings[pc], pc, state), 0)
    return processor


def _finished_engine(processor, labelled_cells):
    labels = {
        "public": [(cell, 0, 1) for cell in labelled_cells],
        **{kind: [] for kind in ("secrets", "random", "random_words", "volatile")},
        **{kind: [] for kind in ("concrete", "marked", "declassified")},
    }
    engine = _kernel.Engine(processor.netlist(), NO_TRACE.for_kernel(), labels, _SETTINGS)
    engine.scout(processor.steps - 1)
    return engine


def _draw_labels(random, sequence):
    """Says for each bit of the state whether it gets a label. None does that could change the path."""
    steering, used = _steering_and_used(sequence)
    masks = []
    for holder in [*sequence.start.registers, *len(_RAM_HOLDERS) * [_ALL_RAM]]:
        mask = 0
        if holder not in steering and (holder in used or random.random() < 0.05):
            mask = random.choice((0, 0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF, random.getrandbits(32)))
        is_flags = holder == FLAGS and sequence.architecture == "thumb2"
        masks.append(mask & FLAG_BITS if is_flags else mask)
    return _bits_of_words(masks).astype(bool)


def _steering_and_used(sequence):
    """Returns the inputs that aim an access or may steer the run, and those that are used at all."""
    origins = defaultdict(set, {holder: {holder} for holder in [*sequence.start.registers, _ALL_RAM]})
    steering, used = set(sequence.aiming), set()
    has_flags = sequence.architecture == "thumb2"
    for instruction in sequence.instructions:
        reads, writes = list(instruction.reads), list(instruction.writes)
        if instruction.access:
            (writes if instruction.access.is_store else reads).append(_ALL_RAM)
        sources = set().union(*(origins[holder] for holder in reads))
        used |= sources | set(writes)
        if instruction.flow is not Flow.NONE:
            steering |= sources
        if instruction.condition:
            steering |= origins[FLAGS]
        for holder in writes:
            may_keep_bits = instruction.condition or holder == _ALL_RAM or (has_flags and holder == FLAGS)
            origins[holder] = sources | origins[holder] if may_keep_bits else sources
    return steering, used


def _bits_of_words(words):
    return np.unpackbits(np.array(words, "<u4").view(np.uint8), bitorder="little")


def _bits(state):
    return _bits_of_words([*state.registers.values(), *np.frombuffer(state.ram, "<u4")])


def _state(pc, sequence, bits):
    words = np.packbits(bits.astype(np.uint8), bitorder="little").view("<u4")
    count = len(sequence.start.registers)
    registers = dict(zip(sequence.start.registers, words[:count].tolist(), strict=True))
    return State(pc, registers, words[count:].tobytes())


def _differences(way, found, expected):
    if found.pc != expected.pc:
        yield f"{way}, the run ends at {found.pc:#x} and not at {expected.pc:#x}"
    for number, value in expected.registers.items():
        if found.registers[number] != value:
            yield f"{way}, register {number} is {found.registers[number]:#x} and not {value:#x}"
    if found.ram != expected.ram:
        yield f"{way}, the RAM differs"

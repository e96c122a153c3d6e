"""Runs a program on an instruction-level model.

The kernel runs until it meets an instruction that it has not seen. The interpreter then gives it the effect
of that instruction, or ends the run there.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from math import ceil
from random import Random

import numpy as np
from numpy.typing import NDArray

from coco import _kernel
from coco.cpu import InstructionModel
from coco.isa.instruction import Flow, Instruction
from coco.isa.semantics.lifting import semantics_of
from coco.program.loading.stand_ins import is_variable
from coco.program.model import Place, Program, Stop
from coco.simulation import interpreter_failures as failures
from coco.simulation.cells import Cells
from coco.simulation.demand import map_for_fault
from coco.simulation.devices import device_words
from coco.simulation.interpretation import NO_TRACE, Interpretation, StepDraw
from coco.simulation.machine import bits_of
from coco.simulation.macro_map import MacroMap, plan_macro
from coco.simulation.memory_map import extent_of
from coco.simulation.program_run import Visit, unreached_start
from coco.simulation.source_effects import call_effect
from coco.simulation.start import start_registers
from coco.simulation.visits import declassified_at
from coco.support.errors import CocoError
from coco.support.monitor import Monitor

SIMULATOR = "interpreter"
_STEPS_PER_TICK = 1 << 18
_INSTRUCTIONS_PER_TICK = 256
_CONSTANT_NETS = 2
_SHORTEST_INSTRUCTION = 2


@dataclass(frozen=True)
class Conditions:
    """The conditions of a run are what `execute` is told, apart from the program and the processor."""

    places: Mapping[Place, int]  # what each labelled place starts with
    seed: int
    stack: int | None
    max_cycles: int
    until_stop: bool
    one_draw: bool


def interpret(
    program: Program, model: InstructionModel, conditions: Conditions, monitor: Monitor
) -> Interpretation:
    """Runs a program to its end. A run is repeated if it needs more memory."""
    memory_map = plan_macro(program, conditions.stack)
    while True:
        interpreter = _Interpreter(program, model, conditions, memory_map)
        failure = interpreter.run(monitor)
        wider_map = interpreter.wider_map(failure)
        if wider_map is None:
            break
        memory_map = wider_map
    run = interpreter.interpretation()
    failures.refuse_altered_code(run, interpreter.fetched)
    failures.refuse_null_pointer(run)
    if failure is not None:
        raise failures.explain(failure, run)
    if conditions.until_stop and program.starts and run.start is None:
        raise unreached_start(program.starts[0])
    return replace(run, visits=tuple(_visits(run))) if conditions.until_stop else run


class _Interpreter:
    """An interpreter takes one processor through one run, in one memory map."""

    def __init__(
        self, program: Program, model: InstructionModel, conditions: Conditions, memory_map: MacroMap
    ) -> None:
        self._program, self._model = program, model
        self._conditions = conditions
        self._semantics = semantics_of(model.architecture)
        self._return_address = memory_map.stack_top  # No section lies there.
        self._processor = _new_processor(program, model, conditions, memory_map, self._return_address)
        self._cells = Cells(_CONSTANT_NETS + len(self._processor.probes), memory_map)
        for place, value in conditions.places.items():
            bits = bits_of(value.to_bytes(ceil(place.bits / 8), "little"))[: place.bits]
            self._processor.set_labelled(self._cells.of_place(place), bits.astype(bool).tolist())
        self._sources = {source.address: source for source in program.random_sources}
        stops = reversed(program.stops) if conditions.until_stop else ()
        self._stops = {stop.address: stop for stop in stops}
        self._stop: Stop | None = None
        self._annotated = _annotated_addresses(program) if conditions.until_stop else set()
        self._decoded = cache(self._decode)
        self._storages_written_by = cache(model.storages_written_by)
        self.fetched: dict[int, int] = {}  # the size of each instruction so far, by its address

    def run(self, monitor: Monitor) -> failures.Failure | None:
        """Runs to the program's end. Returns why it could not, if so."""
        processor, max_cycles = self._processor, self._conditions.max_cycles
        while True:
            halt = processor.run(min(processor.steps + _STEPS_PER_TICK, max_cycles + 1))
            if halt is None or len(self.fetched) % _INSTRUCTIONS_PER_TICK == 0:
                monitor.tick("Simulating", processor.steps)
            if processor.steps > max_cycles:
                return failures.Failure("limit", max_cycles)
            if halt is None:
                continue
            if halt[0] != "unknown":
                return failures.Failure(*halt)
            pc, state = processor.location
            if state and pc in self._annotated:
                return failures.Failure("annotated in a block", pc)
            if self._ends_at(pc):
                return None
            if failure := self._serve(pc, state):
                return failure

    def _ends_at(self, pc: int) -> bool:
        """Says whether the run ends before the instruction at an address, and notes a stop there."""
        self._stop = self._stops.get(pc)
        if self._stop or (self._program.is_call and pc == self._return_address):
            return True
        instruction = None if pc in self._sources else self._decoded(pc)
        return instruction is not None and instruction.flow is Flow.HALT

    def _decode(self, pc: int) -> Instruction | None:
        """Returns the instruction at an address, or None if the program has none there."""
        code = _code_at(self._program, pc)
        if len(code) < _SHORTEST_INSTRUCTION or pc in self._program.undefined:
            return None
        instruction = self._program.instruction_set.decode(code, pc)
        self.fetched[pc] = instruction.size
        return instruction

    def _serve(self, pc: int, state: int) -> failures.Failure | None:
        """Gives the processor the effect of its next instruction. Returns why it cannot, if so."""
        if pc in self._sources:
            effect, fill = call_effect(self._sources[pc], self._program.instruction_set)
            self._processor.supply(effect, 0, fill)
            return None
        instruction = self._decoded(pc)
        if instruction is None:
            return failures.Failure("no code", pc)
        if instruction.flow is Flow.JUMP and instruction.target == pc and not state:
            return failures.Failure("endless", pc)
        try:
            effect = self._semantics.effect(_code_at(self._program, pc), pc, state)
        except CocoError as error:
            return failures.Failure("refused", pc, str(error))
        self._processor.supply(effect, self._storages_written_by(instruction.mnemonic))
        return None

    def wider_map(self, failure: failures.Failure | None) -> MacroMap | None:
        """Returns the map to run again with, if the run failed at an address that the program may use."""
        if failure is None or failure.kind != "outside":
            return None
        memory_map, stack_pointers = self._cells.memory_map, set(self._processor.stack_pointers())
        wider = map_for_fault(self._program, memory_map, failure.number, stack_pointers)
        return wider if isinstance(wider, MacroMap) and wider != memory_map and wider.fits else None

    def interpretation(self) -> Interpretation:
        """Returns the run as far as it has come."""
        step_pcs, is_first = self._processor.history()
        pcs = step_pcs.astype(np.int64)
        starts = {start.address: start for start in reversed(self._program.starts)}
        at_starts = np.flatnonzero(np.isin(step_pcs, list(starts)))
        is_started = self._conditions.until_stop and len(at_starts) > 0
        first_cycle = int(at_starts[0]) if is_started else 0
        return Interpretation(
            program=self._program,
            model=self._model,
            processor=self._processor,
            cells=self._cells,
            memory_map=self._cells.memory_map,
            simulator=SIMULATOR,
            entry_cycle=0,
            first_cycle=first_cycle,
            retired=pcs if is_first.all() else pcs[is_first],
            stage_pcs=pcs.reshape(-1, 1),
            stop=self._stop,
            start=starts[int(pcs[first_cycle])] if is_started else None,
            unchecked=int(np.count_nonzero(is_first[:first_cycle])),
            draws=tuple(self._draws(pcs)),
        )

    def _draws(self, pcs: NDArray[np.int64]) -> Iterator[StepDraw]:
        name_of = self._program.instruction_set.register_name
        for step, address, length in self._processor.draws():
            source = self._sources[int(pcs[step])]
            if source.buffer is None:
                places = [Place(name_of(register), register, 0, 32) for register in source.results]
            else:
                places = [Place(f"the buffer of {source.name}", None, 8 * address, 8 * length)]
            yield StepDraw(source, step, tuple(place for place in places if place.bits))


def _annotated_addresses(program: Program) -> set[int]:
    stops = {stop.address for stop in program.stops}
    starts = {start.address for start in program.starts}
    return stops | starts | {declassification.address for declassification in program.declassifications}


def _new_processor(
    program: Program, model: InstructionModel, conditions: Conditions, memory_map: MacroMap, end: int
) -> _kernel.Processor:
    """Returns a processor with the program in its memory. A called function returns to the address `end`."""
    instruction_set = program.instruction_set
    executable = [extent_of(section) for section in program.sections if section.executable]
    contents = [(section.address, section.data) for section in program.sections]
    if program.stack_arguments:
        contents.append((memory_map.stack_top - len(program.stack_arguments), program.stack_arguments))
    registers = start_registers(program, memory_map.stack_top, instruction_set.code_pointer(end))
    return _kernel.Processor(
        {
            "regions": [(region.start // 4, region.stop // 4) for region in memory_map.regions],
            "executable": [(extent.start, extent.stop) for extent in executable],
            "devices": list(device_words(program).items()),
            "storages": [(storage.slots, storage.holds) for storage in model.storages],
            "contents": contents,
            "registers": list(registers.items()),
            "stack_pointer": instruction_set.stack_pointer,
            "watched": [address for address in program.undefined if is_variable(address)],
            "entry": program.entry,
            "seed": Random(f"rng {conditions.seed}").getrandbits(64),
            "one_draw": conditions.one_draw,
        }
    )


def _code_at(program: Program, pc: int) -> bytes:
    """Returns up to four bytes of code, and none outside the executable sections."""
    for section in program.sections:
        offset = pc - section.address
        if section.executable and 0 <= offset < len(section.data):
            return section.data[offset : offset + 4]
    return b""


def _visits(run: Interpretation) -> Iterator[Visit]:
    """Yields the run's passes through the `declassify` annotations, each just before its instruction."""
    if not run.program.declassifications:
        return
    first_steps = run.instruction_cycles()
    for index, values in declassified_at(run.retired, run.program.declassifications):
        step = int(first_steps[index])
        yield Visit(values, step, step, NO_TRACE)

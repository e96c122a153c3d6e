"""Follows the labels along the path of a run, one instruction at a time."""

from __future__ import annotations

from coco.isa.instruction import Instruction
from coco.isa.semantics import effect
from coco.isa.semantics.effect import Effect, Operator
from coco.isa.semantics.lifting import semantics_of
from coco.program.model import Operand, RandomSource
from coco.simulation.memory_map import contents
from coco.simulation.program_run import ProgramRun
from coco.support.errors import CocoError
from coco.tools.repair.learning.operations import computed
from coco.tools.repair.learning.state import WORD, State
from coco.tools.repair.learning.steps import Step, Transfer
from coco.tools.repair.learning.values import Arithmetic, Seen, Value, number_of, opaque, seen


class Follower:
    """A follower is told which instruction comes next, so it never has to decide a branch.

    A load shows all the bytes of an aligned run of `span`.
    """

    def __init__(self, run: ProgramRun, span: int) -> None:
        self._program, self._span = run.program, span
        self._semantics = semantics_of(run.program.instruction_set.name)
        self._sources = {source.address: source for source in run.program.random_sources}
        self._arithmetic = Arithmetic()
        self._state = State(run, self._arithmetic)
        self._it_state = 0
        self._effects: dict[tuple[int, int], Effect | None] = {}

    def registers(self) -> dict[int, Seen]:
        """Returns what the labelled registers hold."""
        held = enumerate(map(seen, self._state.registers))
        return {register: forms for register, forms in held if forms}

    def follow(self, pc: int, steps: list[Step] | None) -> None:
        """Carries out the instruction at an address, and adds its steps to the list if there is one."""
        if pc in self._sources:
            self._draw(self._sources[pc])
        elif known := self._effect_at(pc):
            self._carry_out(known, pc, steps)
            return
        else:
            self._guess(self._program.instruction_at(pc))
        if steps is not None:
            steps.append(Step(self._program.instruction_at(pc).mnemonic))

    def _effect_at(self, pc: int) -> Effect | None:
        location = pc, self._it_state
        if location not in self._effects:
            try:
                code = contents(self._program.sections, range(pc, pc + 4))
                self._effects[location] = self._semantics.effect(code, *location)
            except CocoError:
                self._effects[location] = None
        return self._effects[location]

    def _carry_out(self, known: Effect, pc: int, steps: list[Step] | None) -> None:
        values: list[Value] = []
        taken = known.steps
        self._it_state = known.next_state
        if known.condition is not None:
            self._compute(known, known.skipped, values)
            if not number_of(values[known.condition]):
                taken = (known.skipped,)
        for step in taken:
            self._compute(known, step, values)
            transfer = self._transfer(step.transfer, values, steps is not None) if step.transfer else None
            self._write(step, values)
            if steps is not None:
                steps.append(self._recorded(self._program.instruction_at(pc), step, values, transfer))

    def _compute(self, known: Effect, step: effect.Step, values: list[Value]) -> None:
        for operation in known.operations[len(values) : step.end]:
            operator = operation.operator
            if operator is Operator.REGISTER:
                values.append(self._state.registers[operation.first])
            elif operator is Operator.CONSTANT:
                values.append(operation.first)
            elif operator is Operator.LOAD:
                values.append(self._state.load(values[operation.first], operation.bits // 8))
            else:
                values.append(computed(operation, values, known.operations, self._arithmetic))

    def _transfer(self, transfer: effect.Transfer, values: list[Value], is_recorded: bool) -> Transfer | None:
        state, address = self._state, values[transfer.address]
        extent = number_of(address), transfer.size
        if transfer.stored is None:
            shown = state.seen_at(*extent, self._span) if is_recorded else ()
            return Transfer(False, seen(address), shown, location=extent[0])
        span = min(self._span, 4)
        replaced = state.seen_at(*extent, span) if is_recorded else ()
        state.store(*extent, values[transfer.stored])
        if not is_recorded:
            return None
        return Transfer(
            True, seen(address), seen(values[transfer.stored]), replaced, state.seen_at(*extent, span)
        )

    def _write(self, step: effect.Step, values: list[Value]) -> None:
        registers = self._state.registers
        for register, value, written in step.writes:
            registers[register] = self._state.merged(registers[register], values[value], written)

    def _recorded(
        self, instruction: Instruction, step: effect.Step, values: list[Value], transfer: Transfer | None
    ) -> Step:
        results = tuple(seen(values[value]) for value in step.results)
        if transfer and not transfer.is_store:  # A device has no word in memory.
            transfer = transfer._replace(data=transfer.data or results[0])
        return Step(
            instruction.mnemonic,
            instruction.reads,
            tuple(seen(values[value]) for value in step.operands),
            results,
            tuple((write.register, seen(self._state.registers[write.register])) for write in step.writes),
            transfer,
        )

    def _draw(self, source: RandomSource) -> None:
        """Does what a call of a source of randomness is assumed to do."""
        state = self._state
        if source.buffer is None:
            for register in source.results:
                state.registers[register] = state.fresh(min(source.element_bits, 32))
            return
        start = number_of(state.registers[source.buffer.pointer])
        end = start + self._number(source.buffer.length)
        for address in range(start, end, 4):
            size = min(end - address, 4)
            state.store(address, size, state.fresh(8 * size))
        if source.buffer.status is not None:
            state.registers[source.results[0]] = self._number(source.buffer.status)

    def _number(self, operand: Operand) -> int:
        if operand.register is None:
            return operand.number & WORD
        return number_of(self._state.registers[operand.register])

    def _guess(self, instruction: Instruction) -> None:
        """Gives results to an instruction that the models lack. A pair of results is taken for a sharing."""
        registers = self._state.registers
        operands = tuple(registers[register] for register in instruction.reads)
        results: list[Value] = [0] * len(instruction.writes)
        if len(results) > 1:
            results = list(self._arithmetic.shares([0] * len(results), WORD))
        elif results and any(map(seen, operands)):
            results = [opaque(0, WORD, operands)]
        for register, result in zip(instruction.writes, results, strict=True):
            registers[register] = result

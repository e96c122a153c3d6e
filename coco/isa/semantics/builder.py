"""Turns the words of an instruction's steps into its `Effect`.

Only what a step needs becomes an operation, and equal words become the same one.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from coco.isa.semantics.effect import (
    MOST_OPERANDS,
    MOST_RESULTS,
    Effect,
    Operation,
    Operator,
    Step,
    Transfer,
    Value,
    Write,
)
from coco.isa.semantics.words import Word
from coco.support.errors import CocoError


class UnsupportedError(Exception):
    """An instruction cannot be interpreted. The message is the reason, as a clause about "it"."""

    def naming(self, text: str) -> CocoError:
        """Returns the error for the user, given the disassembly of the instruction."""
        return CocoError(f"`{text}` cannot be interpreted: {self}")


class Access(NamedTuple):
    """An access is a `Transfer` in words."""

    address: Word
    data: Word  # what it stores, or else the word from `loaded`
    is_store: bool
    must_align: bool = False


class Assignment(NamedTuple):
    """An assignment is a `Write` in words."""

    register: int
    word: Word
    mask: int = 0xFFFFFFFF


class Action(NamedTuple):
    """An action is a `Step` in words."""

    operands: Sequence[Word] = ()
    results: Sequence[Word] = ()
    assignments: Sequence[Assignment] = ()
    access: Access | None = None


def build_effect(
    size: int,
    actions: Sequence[Action],
    condition: Word | None = None,
    jump: Word | None = None,
    next_state: int = 0,
) -> Effect:
    """Returns the effect of an instruction. If its condition fails, it still reads its first operands.

    A probe would miss a register that is read without being an operand, so such an effect is refused.
    """
    builder = _Builder()
    for action in actions:
        builder.admit_registers(action.operands)
    condition_value = None
    skipped = Step(0)
    if condition is not None:
        condition_value = builder.value(condition)
        skipped = builder.step(Action(actions[0].operands))
    steps = [builder.step(action) for action in actions]
    jump_value = None
    if jump is not None:
        jump_value = builder.value(jump)
        steps[-1] = steps[-1]._replace(end=len(builder.operations))
    operations = tuple(builder.operations)
    return Effect(size, operations, tuple(steps), condition_value, skipped, jump_value, next_state)


class _Builder:
    def __init__(self) -> None:
        self.operations: dict[Operation, Value] = {}
        self._values: dict[Word, Value] = {}

    def admit_registers(self, operands: Sequence[Word]) -> None:
        for word in operands:
            if word.operator is Operator.REGISTER:
                self._add(word, Operation(Operator.REGISTER, 32, word.number))

    def step(self, action: Action) -> Step:
        assert len(action.operands) <= MOST_OPERANDS
        assert len(action.results) <= MOST_RESULTS
        value = self.value
        operands = tuple(map(value, action.operands))
        transfer = None if action.access is None else self._transfer(action.access)
        results = tuple(map(value, action.results))
        writes = tuple([Write(register, value(word), mask) for register, word, mask in action.assignments])
        return Step(len(self.operations), operands, results, writes, transfer)

    def value(self, word: Word) -> Value:
        """Returns the value of a word, and adds the operations that it still lacks."""
        value = self._values.get(word)
        if value is not None:
            return value
        kind = word.operator
        if word.known is not None:
            return self._add(word, Operation(kind, word.bits, word.known))
        if kind is Operator.EXTRACT:
            return self._add(word, Operation(kind, word.bits, self.value(word.inputs[0]), word.number))
        if kind is Operator.REGISTER:
            raise UnsupportedError(f"its semantics read register {word.number}, which is not an operand")
        if kind is Operator.LOAD:
            raise UnsupportedError("its semantics use a word of memory before the step that loads it")
        return self._add(word, Operation(kind, word.bits, *map(self.value, word.inputs)))

    def _transfer(self, access: Access) -> Transfer:
        address = self.value(access.address)
        stored = None
        if access.is_store:
            stored = self.value(access.data)
        else:
            self._add(access.data, Operation(Operator.LOAD, access.data.bits, address))
        return Transfer(address, access.data.bits // 8, stored, access.must_align)

    def _add(self, word: Word, operation: Operation) -> Value:
        value = self._values[word] = self.operations.setdefault(operation, len(self.operations))
        return value

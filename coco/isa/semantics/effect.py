"""The effect of one instruction: what it computes, and which of those words a probe can see.

The records are plain tuples, since the kernel reads them as they are. `kernel/src/processor/code.rs` has
their counterparts.
"""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple, Protocol

REGISTER_COUNT = 64
"""Every register has 32 bits, and a number below this one."""
MOST_BITS = 64
MOST_OPERANDS = 6
MOST_RESULTS = 3

Value = int
"""A value is the index of the operation that makes it, among those of its effect."""


class Operator(IntEnum):
    """An operator makes a value of the operation's `bits`.

    Its inputs have as many bits, unless the comment says otherwise.
    """

    CONSTANT = 0  # the number `first`
    REGISTER = 1  # what the register of the number `first` holds before the instruction
    AND = 2
    OR = 3
    XOR = 4
    ADD = 5
    SUBTRACT = 6
    MULTIPLY = 7
    DIVIDE = 8  # without sign; a division by zero gives all ones
    # The amount of a shift is `second`. It may have any width, and be larger than `bits`.
    SHIFT_LEFT = 9
    SHIFT_RIGHT = 10
    SHIFT_RIGHT_SIGNED = 11
    EQUAL = 12  # one bit, from two inputs of any one width
    LESS = 13  # likewise, without sign
    EXTRACT = 14  # the bits of `first` from the number `second` on, with zeros above its top
    EXTEND_SIGN = 15  # `first`, which is narrower
    CHOOSE = 16  # `second` if the one bit `first` is 0, and else `third`
    LOAD = 17  # what the transfer of its step loads, in 8, 16 or 32 bits; `first` is that transfer's address


class Operation(NamedTuple):
    """An operation reads only values that come before it."""

    operator: Operator
    bits: int
    first: int = 0
    second: int = 0
    third: int = 0


class Transfer(NamedTuple):
    """A transfer is one load or store of 1, 2 or 4 bytes."""

    address: Value
    size: int  # in bytes
    stored: Value | None = None  # it has `8 * size` bits; None for a load
    must_align: bool = False  # whether the processor faults unless the address is a multiple of the size


class Write(NamedTuple):
    """A write replaces the bits `mask` of a register by the same bits of a value."""

    register: int
    value: Value
    mask: int = 0xFFFFFFFF


class Step(NamedTuple):
    """A step is a whole instruction, or one transfer of a multiple load or store.

    It carries out the operations up to the index `end`, and then its store and its writes. Each operand and
    each result has at most 32 bits.
    """

    end: int
    operands: tuple[Value, ...] = ()  # by their position: each register that it reads, and a shifted one
    results: tuple[Value, ...] = ()  # the words that it computes or loads, kept or not, apart from the flags
    writes: tuple[Write, ...] = ()
    transfer: Transfer | None = None


class Effect(NamedTuple):
    """An effect is all that an instruction does.

    Each REGISTER operation comes before the first step's `end`, and is an operand of some step.

    With a `condition`, the operations up to `skipped.end` are carried out first. If the condition's one bit
    is 0, then `skipped` is the only step, and there is no jump. That step has no transfer and no write.
    """

    size: int  # of the instruction, in bytes
    operations: tuple[Operation, ...]
    steps: tuple[Step, ...]
    condition: Value | None = None
    skipped: Step = Step(0)
    jump: Value | None = None  # the address of the next instruction, which then runs in state 0
    next_state: int = 0  # without a jump, the state in which the next instruction runs


class Semantics(Protocol):
    """The semantics of an instruction set."""

    def effect(self, code: bytes, pc: int, state: int) -> Effect:
        """Returns the effect of the instruction at the start of `code`, whose address is `pc`.

        The `state` is a byte that earlier instructions leave, such as the rest of an IT block. It is 0 at
        the start of a run. An instruction that cannot be interpreted raises `CocoError` with the reason.
        """

"""Works out what an instruction computes, from the p-code of Ghidra's SLEIGH specification."""

from __future__ import annotations

import atexit
import operator
from collections.abc import Callable
from dataclasses import dataclass, field

import pypcode
from pypcode import OpCode

from coco.isa import thumb_registers
from coco.isa.semantics import arithmetic
from coco.isa.semantics import thumb_flags as flags
from coco.isa.semantics.builder import Access, UnsupportedError
from coco.isa.semantics.words import REGISTERS, Word, constant, loaded

_REGISTER_NUMBERS = {
    name: number for number, name in thumb_registers.NAMES.items() if name not in ("pc", "apsr")
}
_FLAG_BITS = dict(
    zip(
        ("NG", "ZR", "CY", "OV", "Q", "GE1", "GE2", "GE3", "GE4"),
        (*flags.CONDITION_FLAGS, *flags.LANE_FLAGS),
        strict=True,
    )
)
_TEMPORARIES = 1 << 32  # where they lie among the bytes of a machine, above the registers


def _on_truths(operation: Callable[..., Word]) -> Callable[..., Word]:
    """Returns an operation on truth values, which p-code keeps in bytes."""
    return lambda *inputs: operation(*(word.resized(1) for word in inputs))


# A result that is narrower than its output is filled up with zeros.
_OPERATIONS: dict[OpCode, Callable[..., Word]] = {
    OpCode.COPY: lambda word: word,
    OpCode.INT_ZEXT: lambda word: word,
    OpCode.INT_AND: operator.and_,
    OpCode.INT_OR: operator.or_,
    OpCode.INT_XOR: operator.xor,
    OpCode.INT_NEGATE: operator.invert,
    OpCode.INT_2COMP: operator.neg,
    OpCode.INT_ADD: operator.add,
    OpCode.INT_SUB: operator.sub,
    OpCode.INT_MULT: operator.mul,
    OpCode.INT_LEFT: operator.lshift,
    OpCode.INT_RIGHT: operator.rshift,
    OpCode.INT_SRIGHT: Word.shifted_right_signed,
    OpCode.INT_EQUAL: Word.equals,
    OpCode.INT_NOTEQUAL: lambda left, right: ~left.equals(right),
    OpCode.INT_LESS: arithmetic.borrow,
    OpCode.INT_LESSEQUAL: lambda left, right: ~arithmetic.borrow(right, left),
    OpCode.INT_SLESS: arithmetic.is_less,
    OpCode.INT_SLESSEQUAL: lambda left, right: ~arithmetic.is_less(right, left),
    OpCode.INT_CARRY: arithmetic.carry,
    OpCode.INT_SCARRY: arithmetic.sum_overflows,
    OpCode.INT_SBORROW: arithmetic.difference_overflows,
    OpCode.LZCOUNT: arithmetic.leading_zeros,
    OpCode.BOOL_AND: _on_truths(operator.and_),
    OpCode.BOOL_OR: _on_truths(operator.or_),
    OpCode.BOOL_XOR: _on_truths(operator.xor),
    OpCode.BOOL_NEGATE: _on_truths(operator.invert),
}
_INDIRECT_JUMPS = (OpCode.BRANCHIND, OpCode.CALLIND, OpCode.RETURN)

_Bytes = dict[int, tuple[Word, int]]
"""Each byte of a machine is given as a word, and the index of the byte within that."""


@dataclass
class Outcome:
    """An outcome is all that an instruction computes, before it is arranged in steps."""

    registers: dict[int, Word] = field(default_factory=dict)  # the new value of each that it writes
    flags: dict[int, Word] = field(default_factory=dict)  # likewise, by their bits
    accesses: list[Access] = field(default_factory=list)
    condition: Word | None = None  # of a branch
    jump: Word | None = None  # it is odd if it leaves the Thumb state


class Sleigh:
    """This class holds the specification, and the places that it gives to the registers."""

    def __init__(self) -> None:
        self._context = pypcode.Context("ARM:LE:32:Cortex")
        # pypcode prints a page of warnings if any of its objects outlives the interpreter.
        atexit.register(delattr, self, "_context")
        places = self._context.registers
        self._registers = {places[name].offset: number for name, number in _REGISTER_NUMBERS.items()}
        self._flags = {places[name].offset: bit for name, bit in _FLAG_BITS.items()}
        self._thumb_state = places["ISAModeSwitch"].offset
        self._start: _Bytes = {self._thumb_state: (constant(1, 8), 0)}
        for offset, number in self._registers.items():
            self._start |= {offset + index: (REGISTERS[number], index) for index in range(4)}
        for offset, bit in self._flags.items():
            self._start[offset] = (flags.BEFORE[bit].resized(8), 0)

    def outcome(self, encoding: bytes, pc: int) -> Outcome:
        """Returns the outcome outside an IT block. An `it` must not come here, since SLEIGH would keep it."""
        try:
            translation = self._context.translate(encoding, pc, max_instructions=1)
        except (pypcode.BadDataError, pypcode.UnimplError, pypcode.LowlevelError):
            raise UnsupportedError("it is no valid encoding of ARMv7E-M") from None
        machine = _Machine(self._start.copy(), self._thumb_state)
        for operation in translation.ops:
            machine.carry_out(operation)
        outcome = machine.outcome
        for offset in machine.written:
            if offset in self._flags:
                outcome.flags[self._flags[offset]] = machine.held(offset, 1).resized(1)
            elif offset in self._registers:
                outcome.registers[self._registers[offset]] = machine.held(offset, 4)
        return outcome


class _Machine:
    """A machine carries out p-code on words."""

    def __init__(self, start: _Bytes, thumb_state: int) -> None:
        self._bytes = start
        self._thumb_state = thumb_state
        self.written: dict[int, None] = {}  # the places of the bytes, in the order of their first writes
        self.outcome = Outcome()

    def carry_out(self, operation: pypcode.PcodeOp) -> None:
        opcode, inputs, output = operation.opcode, operation.inputs, operation.output
        if self.outcome.jump is not None:
            raise UnsupportedError("its p-code goes on after a branch")
        if output is not None:
            self._write(output, self._computed(opcode, inputs, 8 * output.size))
        elif opcode is OpCode.STORE:
            self._store(self._read(inputs[1]), self._read(inputs[2]))
        elif opcode is OpCode.BRANCH or opcode is OpCode.CALL:
            self.outcome.jump = constant(inputs[0].offset)
        elif opcode is OpCode.CBRANCH:
            self.outcome.jump = constant(inputs[0].offset)
            self.outcome.condition = self._read(inputs[1]).resized(1)
        elif opcode in _INDIRECT_JUMPS:
            leaves_thumb = ~self.held(self._thumb_state, 1).resized(1)
            self.outcome.jump = (self._read(inputs[0]) & ~1) ^ leaves_thumb.resized(32)
        elif opcode is not OpCode.IMARK and inputs[0].getUserDefinedOpName() != "setISAMode":
            raise UnsupportedError("its p-code leaves a part of it undefined")

    def held(self, place: int, size: int) -> Word:
        """Returns the bytes from a place on."""
        try:
            word, first = self._bytes[place]
            for index in range(1, size):
                if self._bytes[place + index] != (word, first + index):
                    return arithmetic.joined([self.held(byte, 1) for byte in range(place, place + size)])
        except KeyError:
            raise UnsupportedError("its p-code reads state that the model lacks") from None
        return word.field(8 * first, 8 * size)

    def _computed(self, opcode: OpCode, inputs: list[pypcode.Varnode], bits: int) -> Word:
        operation = _OPERATIONS.get(opcode)
        if operation is not None:
            return operation(*map(self._read, inputs)).resized(bits)
        if opcode is OpCode.SUBPIECE:
            return self._read(inputs[0]).field(8 * inputs[1].offset, bits)
        if opcode is OpCode.INT_SEXT:
            return self._read(inputs[0]).sign_extended(bits)
        if opcode is OpCode.LOAD:
            return self._load(self._read(inputs[1]), bits // 8)
        raise UnsupportedError(f"its p-code has the operation {opcode}")

    def _read(self, varnode: pypcode.Varnode) -> Word:
        space = varnode.space.name
        if space == "const":
            return constant(varnode.offset, 8 * varnode.size)
        if space == "ram":
            return self._load(constant(varnode.offset), varnode.size)
        return self.held(varnode.offset + (_TEMPORARIES if space == "unique" else 0), varnode.size)

    def _write(self, varnode: pypcode.Varnode, word: Word) -> None:
        space, place = varnode.space.name, varnode.offset
        if space == "unique":
            place += _TEMPORARIES
        elif space == "register":
            self.written |= dict.fromkeys(range(place, place + varnode.size))
        else:
            raise UnsupportedError("its p-code writes to a fixed address")
        for index in range(word.bits // 8):
            self._bytes[place + index] = (word, index)

    def _load(self, address: Word, size: int) -> Word:
        data = loaded(address, size)
        self.outcome.accesses.append(Access(address, data, is_store=False))
        return data

    def _store(self, address: Word, data: Word) -> None:
        self.outcome.accesses.append(Access(address, data, is_store=True))

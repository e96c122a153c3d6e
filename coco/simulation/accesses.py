"""The loads and stores of a run, whatever the core.

A core's ports show which instructions retire, but not what each one accesses. So the retired instructions
are replayed on the values that depend on no label, which are the same in every run.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from coco.isa import extension
from coco.isa.disassemble import disassemble, instruction_size
from coco.program.model import Program
from coco.simulation.execution import Execution
from coco.simulation.start import start_registers
from coco.simulation.values import labelled_places

_WORD = 0xFFFFFFFF
_LOAD_BYTES = {"lb": 1, "lbu": 1, "lh": 2, "lhu": 2, "lw": 4}
_STORE_BYTES = {"sb": 1, "sh": 2, "sw": 4}
_WRITES_NOTHING = ("beq", "bne", "blt", "bge", "bltu", "bgeu")


def _signed(value: int) -> int:
    return value - (1 << 32) if value >> 31 else value


def _quotient(left: int, right: int) -> int:
    """Rounded toward zero, and -1 for a division by zero."""
    if right == 0:
        return -1
    magnitude = abs(left) // abs(right)
    return magnitude if (left < 0) == (right < 0) else -magnitude


def _remainder(left: int, right: int) -> int:
    return left - right * _quotient(left, right)


_OPERATIONS: dict[str, Callable[[int, int], int]] = {
    **dict.fromkeys(("add", "addi"), operator.add),
    **dict.fromkeys(("and", "andi"), operator.and_),
    **dict.fromkeys(("or", "ori"), operator.or_),
    **dict.fromkeys(("xor", "xori"), operator.xor),
    **dict.fromkeys(("sll", "slli"), lambda left, right: left << (right & 31)),
    **dict.fromkeys(("srl", "srli"), lambda left, right: left >> (right & 31)),
    **dict.fromkeys(("sra", "srai"), lambda left, right: _signed(left) >> (right & 31)),
    **dict.fromkeys(("slt", "slti"), lambda left, right: int(_signed(left) < _signed(right))),
    **dict.fromkeys(("sltu", "sltiu"), lambda left, right: int(left < right)),
    "sub": operator.sub,
    "mul": operator.mul,
    "mulh": lambda left, right: _signed(left) * _signed(right) >> 32,
    "mulhsu": lambda left, right: _signed(left) * right >> 32,
    "mulhu": lambda left, right: left * right >> 32,
    "div": lambda left, right: _quotient(_signed(left), _signed(right)),
    "divu": _quotient,
    "rem": lambda left, right: _remainder(_signed(left), _signed(right)),
    "remu": _remainder,
}


class Access(NamedTuple):
    pc: int
    is_store: bool
    addresses: range | None  # of its bytes; None where they depend on a label


class _Decoded(NamedTuple):
    name: str
    registers: list[int]  # in the order of the disassembly
    immediate: int
    size: int
    written: list[int]


def accesses(execution: Execution) -> Iterator[Access]:
    """In the program's order."""
    replay = _Replay(execution.program, execution.memory_map.stack_top)
    for pc in execution.retired.tolist():
        if access := replay.step(pc):
            yield access


class _Replay:
    """Registers and memory, with None for each value that is not known."""

    def __init__(self, program: Program, stack_top: int) -> None:
        self._program = program
        start = start_registers(program, stack_top, return_address=0)
        self._registers: list[int | None] = [start.get(register, 0) for register in range(32)]
        self._memory: dict[int, int | None] = {}  # the bytes that differ from the program's image
        for place in labelled_places(program):
            if place.register is None:
                self._memory |= dict.fromkeys(range(place.start // 8, (place.start + place.bits) // 8))
            else:
                self._registers[place.register] = None
        self._decoded = cache(self._decode)

    def step(self, pc: int) -> Access | None:
        instruction = self._decoded(pc)
        if instruction.name in _STORE_BYTES:
            addresses = self._addresses(instruction, _STORE_BYTES[instruction.name])
            self._store(addresses, self._registers[instruction.registers[0]])
            return Access(pc, True, addresses)
        access = None
        if instruction.name in _LOAD_BYTES:
            access = Access(pc, False, self._addresses(instruction, _LOAD_BYTES[instruction.name]))
            result = self._load(access.addresses, is_signed=not instruction.name.endswith("u"))
        else:
            result = self._compute(instruction, pc)
        for register in instruction.written:
            self._registers[register] = None if result is None else result & _WORD
        return access

    def _compute(self, instruction: _Decoded, pc: int) -> int | None:
        match instruction.name:
            case "lui":
                return instruction.immediate << 12
            case "auipc":
                return pc + (instruction.immediate << 12)
            case "jal" | "jalr":
                return pc + instruction.size
        if instruction.name not in _OPERATIONS:
            return None
        sources = [self._registers[register] for register in instruction.registers[1:]]
        left, right = [*sources, instruction.immediate & _WORD][:2]
        return None if left is None or right is None else _OPERATIONS[instruction.name](left, right)

    def _addresses(self, instruction: _Decoded, size: int) -> range | None:
        base = self._registers[instruction.registers[1]]
        if base is None:
            return None
        first = (base + instruction.immediate) & _WORD
        return range(first, first + size)

    def _store(self, addresses: range | None, value: int | None) -> None:
        for index, address in enumerate(addresses or ()):
            self._memory[address] = None if value is None else value >> 8 * index & 0xFF

    def _load(self, addresses: range | None, is_signed: bool) -> int | None:
        if addresses is None or addresses.start & ~3 == self._program.rng_address:
            return None
        data = bytearray()
        for address in addresses:
            byte = self._memory[address] if address in self._memory else self._image(address, 1)[0]
            if byte is None:
                return None
            data.append(byte)
        return int.from_bytes(data, "little", signed=is_signed)

    def _image(self, address: int, size: int) -> bytes:
        for section in self._program.sections:
            offset = address - section.address
            if 0 <= offset < len(section.data):
                return section.data[offset : offset + size]
        return bytes(size)

    def _decode(self, pc: int) -> _Decoded:
        code = self._image(pc, 4)
        text = disassemble(code, pc)
        name = text.partition(" ")[0]
        operands = [[int(register[1:]) for register in named] for named in extension.named_registers(text)]
        written = operands[0] if operands and name not in _WRITES_NOTHING else []
        number = re.search(r" (-?\d\w*)", text)
        return _Decoded(
            name=name,
            registers=[operand[0] for operand in operands],
            immediate=int(number[1], 0) if number else 0,
            size=instruction_size(code),
            written=[register for register in written if register != 0],
        )

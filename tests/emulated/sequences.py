"""Draws a short sequence of random instructions, with a state to start from.

Each instruction lies where the one before it goes under Unicorn, and each access is aimed at the RAM. coco
only says which encodings it accepts, and which registers they name.
"""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from random import Random

from coco.isa.instruction import Flow, Instruction
from coco.isa.instruction_sets import instruction_set
from coco.isa.semantics.lifting import semantics_of
from coco.support.errors import CocoError

from emulated.encodings import EXTREMES, draw_encoding, draw_values, wide_thumb
from emulated.machines import CODE, FLAG_BITS, FLAGS, RAM, State, UnfitError, machine_for

_PC = 15
_LITERAL_REACH = 0x1010
_INSTRUCTIONS = range(CODE.start + _LITERAL_REACH, CODE.stop - _LITERAL_REACH)
_MOST_GROUP_BYTES = 128
_MOST_LIST_BYTES = 128
_UNALIGNED = {"lh", "lhu", "lw", "sh", "sw", "ldr", "ldrh", "ldrsh", "str", "strh", "tbh"}
# Each batch of so many seeds shares as many encodings, since a new encoding takes longer than a run.
_BATCH = 1000
_VALUES = draw_values(10_000)


@dataclass
class Sequence:
    architecture: str
    start: State
    image: bytearray  # all of `CODE`
    end: State | None = None  # under Unicorn
    encodings: dict[int, bytes] = field(default_factory=dict)  # by address, in the order in which they run
    instructions: list[Instruction] = field(default_factory=list)  # in that order, decoded at any address
    aiming: set[int] = field(default_factory=set)  # the registers whose first values aim an access or a jump
    drawn: list[str] = field(default_factory=list)  # the mnemonics, without those that only aim an access

    def run(self, start):
        machine = machine_for(self.architecture)
        machine.load(self.image, self.encodings)
        return machine.run(start)

    def listing(self):
        decode = instruction_set(self.architecture).decode
        return "\n".join(f"{pc:#x}: {decode(encoding, pc).text}" for pc, encoding in self.encodings.items())


def draw_sequence(architecture, seed):
    """Returns a sequence in which no instruction runs twice."""
    random = Random(f"{architecture} {seed}")
    drawing = _Thumb2Drawing if architecture == "thumb2" else _Rv32Drawing
    while True:
        try:
            return drawing(random, seed // _BATCH).sequence()
        except UnfitError:
            continue


def draw_state(random, architecture, pc):
    # Some overflows need several extreme operands at once.
    values = random.sample(EXTREMES, 3) if random.random() < 0.3 else _VALUES
    numbers = machine_for(architecture).REGISTERS
    registers = dict(zip(numbers, random.choices(values, k=len(numbers)), strict=True))
    if architecture == "thumb2":
        registers[FLAGS] = random.getrandbits(32) & FLAG_BITS
    return State(pc, registers, random.randbytes(len(RAM)))


@lru_cache(maxsize=_BATCH)
def _accepted(architecture, number):
    """Returns a random encoding that coco accepts and that a sequence can hold, and its decoding."""
    random = Random(f"encoding {architecture} {number}")
    while True:
        code = draw_encoding(random, architecture).ljust(4, b"\0")
        try:
            size = semantics_of(architecture).effect(code, CODE.start, 0).size
        except CocoError:
            continue
        instruction = instruction_set(architecture).decode(code, CODE.start)
        is_absolute = architecture == "rv32" and instruction.access and instruction.access.base == 0
        if not is_absolute and instruction.mnemonic not in ("it", "yield"):  # Unicorn stops at a `yield`.
            return code[:size], instruction


def _address_registers(access):
    return {access.base, access.index} - {None} if access else set()


class _Drawing:
    """A subclass encodes the few instructions that aim an access."""

    def __init__(self, random, batch):
        self._random = random
        self._numbers = range(batch * _BATCH, (batch + 1) * _BATCH)
        self._pc = random.randrange(_INSTRUCTIONS.start + 0x400, _INSTRUCTIONS.stop - 0x400, 2)
        image = bytearray(machine_for(self.ARCHITECTURE).HALT * (len(CODE) // 2))
        self._sequence = Sequence(self.ARCHITECTURE, draw_state(random, self.ARCHITECTURE, self._pc), image)
        self._taken = set()  # the addresses of the bytes that hold instructions or literals
        self._named = set()  # the registers that an instruction has read or written so far

    def sequence(self):
        sequence = self._sequence
        for _ in range(self._random.randint(3, 8)):
            room = range(self._pc, self._pc + _MOST_GROUP_BYTES)
            if self._pc % 2 or self._pc not in _INSTRUCTIONS or not self._taken.isdisjoint(room):
                break
            self._add_group()
            if sequence.instructions[-1].flow is not Flow.NONE:
                self._pc = sequence.run(sequence.start).pc
        sequence.end = sequence.run(sequence.start)
        return sequence

    def _draw(self):
        return _accepted(self.ARCHITECTURE, self._random.choice(self._numbers))

    def _add_group(self):
        encoding, instruction = self._draw()
        self._aim(instruction, spared=_address_registers(instruction.access))
        self._add_drawn(encoding, instruction)

    def _aim(self, instruction, spared):
        """Sees to it that an access lands in the RAM, and that most jumps land among the instructions."""
        random, access = self._random, instruction.access
        if access is None:
            if instruction.steers_by_register and instruction.target is None and random.random() < 0.8:
                for register in set(instruction.reads) - {*spared, self.CONSTANT_REGISTER}:
                    self._set(register, random.choice(_INSTRUCTIONS) | 1)
        elif not self._is_literal(access):
            self._aim_at_ram(
                access, 1 if instruction.mnemonic in _UNALIGNED else min(access.width, 4), spared
            )
        elif access.index is not None:
            self._set(access.index, random.randrange(256))

    def _aim_at_ram(self, access, alignment, spared):
        random = self._random
        base = random.randrange(RAM.start + 8, RAM.stop - _MOST_LIST_BYTES - 16, alignment) - access.offset
        if access.index == access.base:
            self._set(access.base, base // (1 + access.scale))
            return
        if access.index is not None:
            index = random.choice(_VALUES)
            self._set(access.index, index)
            base -= index * access.scale
        self._set(access.base, base % (1 << 32))
        scratch = random.randrange(1, 13)
        if random.random() < 0.25 and scratch not in spared:  # The address can then have a label.
            masking, adding = self._scattering(access.base, scratch, mask=0b1101 & -alignment)
            self._add_own(masking, reads=(scratch,), written=scratch)
            self._add_own(adding, reads=(access.base, scratch), written=access.base)

    def _set(self, register, value):
        if register in self._named:
            self._add_own(b"".join(self._setting(register, value)), reads=(), written=register)
        else:
            self._sequence.start.registers[register] = value
            self._sequence.aiming.add(register)
            self._named.add(register)

    def _add_own(self, code, reads, written):
        """Adds instructions of four bytes each."""
        for start in range(0, len(code), 4):
            self._add(code[start : start + 4], Instruction(self._pc, 4, "", "", reads, (written,)))

    def _add_drawn(self, encoding, instruction):
        if instruction.access and self._is_literal(instruction.access):
            access = instruction_set(self.ARCHITECTURE).decode(encoding, self._pc).access
            literal = range(self._pc + access.offset, self._pc + access.offset + access.width)
            is_near = literal.start - self._pc in range(-8, _MOST_GROUP_BYTES)
            if not is_near and self._taken.isdisjoint(literal):
                self._write(literal.start, self._random.randbytes(len(literal)))
        self._sequence.drawn.append(instruction.mnemonic)
        self._add(encoding, instruction)

    def _add(self, encoding, instruction):
        self._write(self._pc, encoding)
        self._sequence.encodings[self._pc] = encoding
        self._sequence.instructions.append(instruction)
        self._named |= {*instruction.reads, *instruction.writes}
        self._pc += len(encoding)

    def _write(self, address, contents):
        offset = address - CODE.start
        self._sequence.image[offset : offset + len(contents)] = contents
        self._taken.update(range(address, address + len(contents)))

    def _is_literal(self, access):
        return access.base == self.CONSTANT_REGISTER


class _Rv32Drawing(_Drawing):
    ARCHITECTURE = "rv32"
    CONSTANT_REGISTER = 0

    def _setting(self, register, value):
        lui = (value + 0x800) & 0xFFFFF000 | register << 7 | 0x37
        addi = (value & 0xFFF) << 20 | register << 15 | register << 7 | 0x13
        return lui.to_bytes(4, "little"), addi.to_bytes(4, "little")

    def _scattering(self, base, scratch, mask):
        andi = mask << 20 | scratch << 15 | scratch << 7 | 0x7013
        add = scratch << 20 | base << 15 | base << 7 | 0x33
        return andi.to_bytes(4, "little"), add.to_bytes(4, "little")


class _Thumb2Drawing(_Drawing):
    ARCHITECTURE = "thumb2"
    CONSTANT_REGISTER = _PC

    def _setting(self, register, value):
        for opcode, half in ((0xF2400000, value & 0xFFFF), (0xF2C00000, value >> 16)):  # movw and movt
            fields = (half >> 12) << 16 | (half >> 11 & 1) << 26 | (half >> 8 & 7) << 12 | half & 0xFF
            yield wide_thumb(opcode | fields | register << 8)

    def _scattering(self, base, scratch, mask):
        masking = 0xF0000000 | scratch << 16 | scratch << 8 | mask
        adding = 0xEB000000 | base << 16 | base << 8 | scratch
        return wide_thumb(masking), wide_thumb(adding)

    def _add_group(self):
        if self._random.random() < 0.07:
            self._add_it_block()
        else:
            super()._add_group()

    def _add_it_block(self):
        condition = self._random.randrange(15)
        mask = self._random.choice((1, 2, 4, 8)) if condition == 14 else self._random.randrange(1, 16)
        opening = bytes((condition << 4 | mask, 0xBF))
        block = self._block(state=opening[0])
        spared = set().union(*(_address_registers(instruction.access) for _, instruction in block))
        for _, instruction in block:
            self._aim(instruction, spared)
        self._add_drawn(opening, Instruction(self._pc, 2, "it", "it"))
        for encoding, instruction in block:
            self._add_drawn(encoding, replace(instruction, condition="any"))

    def _block(self, state):
        """Returns the instructions of an IT block, of which none disturbs the address of a later one."""
        block, spoilt = [], set()
        while state:
            encoding, instruction = self._draw()
            if instruction.mnemonic == "isb":  # Unicorn loses its place in the block after one.
                continue
            if not spoilt.isdisjoint(_address_registers(instruction.access)):
                continue
            try:
                state = semantics_of("thumb2").effect(encoding, CODE.start, state).next_state
            except CocoError:
                continue
            block.append((encoding, instruction))
            spoilt |= {*instruction.writes, *_address_registers(instruction.access)}
        return block

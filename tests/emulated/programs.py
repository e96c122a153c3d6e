"""Draws a short program with few labelled bits, and runs it under Unicorn for every value of those."""

from dataclasses import dataclass
from itertools import pairwise, product
from random import Random

from emulated.lines import BUFFER, MIDDLE, Line
from emulated.machines import State, machine_for
from emulated.rv32_lines import Rv32Lines
from emulated.thumb2_lines import Thumb2Lines

_CODE = range(0x1000)
_MOST_LABELLED_BITS = 7
_LABELLED_WORDS = (MIDDLE, MIDDLE + 4, MIDDLE + 8)  # their offsets in the buffer


@dataclass(frozen=True)
class Place:
    """A place is some bits of a register, or else of the buffer."""

    register: int | None
    low: int
    bits: int


@dataclass
class Program:
    dialect: Rv32Lines | Thumb2Lines
    secrets: list[list[Place]]  # the shares of each
    masks: list[Place]
    publics: list[Place]
    lines: list[Line]
    buffer: bytes

    def text(self):
        notes = [
            f"secret s{index} = {' ^ '.join(map(self._spelling, shares))}"
            for index, shares in enumerate(self.secrets)
        ]
        notes += [f"random {self._spelling(place)}" for place in self.masks]
        notes += [f"public p = {self._spelling(place)}" for place in self.publics]
        lines = [f"{self.dialect.COMMENT} coco: {note}" for note in notes]
        lines += [".global _start", *self.dialect.HEADER]
        for index, line in enumerate(self.lines):
            lines.append(f"line{index}: {line.text}")
        lines += [f"line{len(self.lines)}: {self.dialect.HALT}", ".data"]
        lines += [f"buffer: .byte {', '.join(map(str, self.buffer))}", f".size buffer, {len(BUFFER)}", ""]
        return "\n".join(lines)

    def starts(self, pc):
        """Returns every first state, by the public values, then by the secrets, and then by chance."""
        hidden = [share for shares in self.secrets for share in shares[1:]] + self.masks
        return [
            [
                [self._start(pc, public, secret, chance) for chance in _assignments(hidden)]
                for secret in _assignments([shares[0] for shares in self.secrets])
            ]
            for public in _assignments(self.publics)
        ]

    def states_around_lines(self, code, addresses, starts):
        """Yields, for each first state, the state before each line and the one after the last.

        `addresses` has those of the lines, and then that of the halt. `code` starts with the first line.
        """
        machine = machine_for(self.dialect.ARCHITECTURE, _CODE, BUFFER)
        image = (bytes(addresses[0]) + code).ljust(len(_CODE), b"\0")
        ends = dict(pairwise(addresses))
        machine.load(image, {start: image[start:end] for start, end in ends.items()})
        for start in starts:
            seen = []
            seen.append(machine.run(start, watch=seen.append))
            # A line that is skipped leaves the state that the next one finds.
            yield [next(state for state in seen if state.pc >= address) for address in addresses]

    def _start(self, pc, public, secret, chance):
        values = public | secret | chance
        for first, *others in self.secrets:
            for share in others:
                values[first] ^= values[share]
        registers = dict.fromkeys(self.dialect.REGISTERS, 0)
        buffer = int.from_bytes(self.buffer, "little")
        for place, value in values.items():
            if place.register is None:
                buffer = buffer & ~((1 << place.bits) - 1 << place.low) | value << place.low
            else:
                registers[place.register] |= value << place.low
        return State(pc, registers, buffer.to_bytes(len(BUFFER), "little"))

    def _spelling(self, place):
        holder = "buffer" if place.register is None else self.dialect.name(place.register)
        return f"{holder}[{place.low + place.bits - 1}:{place.low}]"


def _assignments(places):
    choices = product(*(range(1 << place.bits) for place in places))
    return [dict(zip(places, values, strict=True)) for values in choices]


def draw_program(architecture, seed):
    random = Random(f"{architecture} {seed}")
    dialect = (Thumb2Lines if architecture == "thumb2" else Rv32Lines)(random)
    bits = random.choice((1, 1, 2))
    places = _draw_places(random, dialect.data, bits)
    secrets = [[places.pop() for _ in range(random.choice((2, 2, 3)))]]
    if len(places) >= 3 and random.random() < 0.4:
        secrets.append([places.pop(), places.pop()])
    publics = [places.pop()] if places and random.random() < 0.3 else []
    lines = dialect.opening()
    pausing = random.choice((0, 0, 0.3, 0.9))
    for _ in range(random.randint(3, 14)):
        lines += dialect.draw()
        if random.random() < pausing:
            lines += dialect.pause()
    buffer = bytes(random.choices((0, 0, 0, 1, 0x80, 0xFF), k=len(BUFFER)))
    return Program(dialect, secrets, places[: random.randint(0, 2)], publics, lines, buffer)


def _draw_places(random, registers, bits):
    """Returns places that do not overlap, with registers mostly last. Most lie at the same bits."""
    words = [(register, 0) for register in random.sample(registers, len(registers))]
    for offset in _LABELLED_WORDS:
        words.insert(random.choice((0, 1, 2, *5 * [len(words)])), (None, 8 * offset))
    usual = random.choice((0, 0, 0, 0, 32 - bits))
    places = []
    for register, start in reversed(words[: _MOST_LABELLED_BITS // bits]):
        places.append(Place(register, start + random.choice((usual,) * 8 + (1, 8)), bits))
    if random.random() < 0.15:  # Two labels share a word.
        neighbour = places[-1]
        other = random.randrange(len(places) - 1)
        places[other] = Place(neighbour.register, neighbour.low // 32 * 32 + 16, bits)
    return places

"""The record of a line of assembly that knows the words of its own steps, given the states around it."""

from collections.abc import Callable
from dataclasses import dataclass, field

BUFFER = range(0x10000000, 0x10000040)  # where coco links a program's only data
MIDDLE = 24  # the offset in it at which the pointer starts
WORD_MASK = 0xFFFFFFFF


@dataclass
class Access:
    address: int
    size: int
    stored: int | None = None  # the register's whole value


@dataclass
class Step:
    operands: list[int] = field(default_factory=list)
    results: list[int] = field(default_factory=list)
    written: list[int] = field(default_factory=list)  # the numbers of registers
    access: Access | None = None
    decision: bool | None = None  # of a branch, or of a condition


@dataclass
class Line:
    text: str
    steps: Callable  # from the registers before it and after it, to its steps


def computing(text, sources, destinations, shifted=None, reads=(), writes=()):
    """Returns a line of one step, whose results all land in registers.

    `shifted` works out a further operand from the registers. `reads` and `writes` may name the flags.
    """

    def steps(before, after):
        operands = [before[number] for number in sources]
        if shifted:
            operands.append(shifted(before) & WORD_MASK)
        operands += [before[number] for number in reads]
        return [Step(operands, [after[number] for number in destinations], [*destinations, *writes])]

    return Line(text, steps)


def moving(text, is_store, sources, moved, size, address, shifted=None, written_back=None):
    """Returns a line with a step for each register that it moves, from `address(before)` on."""

    def steps(before, after):
        made = []
        for position, number in enumerate(moved):
            step = Step([before[source] for source in sources])
            step.access = Access(address(before) + size * position, size)
            if is_store:
                step.operands.append(before[number])
                step.access.stored = before[number]
            else:
                step.results.append(after[number])
                step.written.append(number)
            if shifted:
                step.operands.append(shifted(before))
            made.append(step)
        if written_back is not None:
            made[-1].results.append(after[written_back])
            made[-1].written.append(written_back)
        return made

    return Line(text, steps)


def without_words(text):
    return Line(text, lambda before, after: [Step()])

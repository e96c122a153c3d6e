"""Writes a gadget as a listing on named wires, and as a program."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping, Sequence
from itertools import count
from typing import NamedTuple

from coco.isa.registers import ABI_NAMES
from coco.tools.gadget_search.code import GadgetCode


class Dialect(NamedTuple):
    """A dialect is what a gadget's program looks like in one instruction set."""

    registers: Sequence[str]  # those that wires may use
    comment: str
    directives: tuple[str, ...]  # before `_start`
    port_setup: tuple[str, ...]  # what a program that draws masks starts with
    draw: str  # loads a fresh mask into the register {0}
    stop: str


DIALECTS = {
    "rv32i": Dialect(ABI_NAMES[5:], "#", (".globl _start",), (), "lw {0}, %lo(coco_rng)(zero)", "ebreak"),
    "thumb2": Dialect(
        registers=[f"r{number}" for number in range(13)],
        comment="@",
        directives=(".syntax unified", ".thumb", ".globl _start", ".thumb_func"),
        port_setup=("ldr lr, =coco_rng",),
        draw="ldr {0}, [lr]",
        stop="bkpt",
    ),
}
"""The instruction sets in which a gadget can be written as a program."""


def listing_text(code: GadgetCode, mnemonics: Mapping[str, str]) -> str:
    """Returns a line for each step and each output. Shares are named like `a.0`, other wires like `t1`."""
    names = [f"{name}.{share}" for name in code.function.inputs for share in (0, 1)]
    temporaries = (f"t{number}" for number in count(1))
    free_names = (name for name in temporaries if name not in code.outputs)
    lines = []
    for step in code.steps:
        result = next(free_names)
        names.append(result)
        operands = [result, *(names[wire] for wire in step.operands)]
        lines.append(f"{mnemonics.get(step.op, step.op):<7} {', '.join(operands)}")
    lines += [f"{name} = {names[a]} ^ {names[b]}" for name, (a, b) in code.outputs.items()]
    return "\n".join(lines) + "\n"


def assembly_text(
    code: GadgetCode, equations: Sequence[str], mnemonics: Mapping[str, str], dialect: Dialect
) -> str | None:
    """Returns an annotated program that `coco verify` and `coco fix` take, if the registers suffice."""
    registers = _registers_in_rotation(code, dialect.registers)
    if registers is None:
        return None
    lines = ["// A first-order gadget from coco gadget, for 32 bits at once:"]
    for equation in equations:
        without_comment = equation.partition("#")[0]
        lines.append(f"//   {' '.join(without_comment.split())}")
    lines.append("")
    annotation = f"{dialect.comment} coco:"
    for index, name in enumerate(code.function.inputs):
        lines.append(f"{annotation} secret {name} = {registers[2 * index]} ^ {registers[2 * index + 1]}")
    for name, (a, b) in code.outputs.items():
        lines.append(f"{annotation} output {name} = {registers[a]} ^ {registers[b]}")

    body = list(dialect.port_setup) if code.mask_count else []
    for wire, step in enumerate(code.steps, code.first_step_wire):
        if step.op == "random":
            body.append(dialect.draw.format(registers[wire]))
        else:
            operands = ", ".join(registers[operand] for operand in (wire, *step.operands))
            body.append(f"{mnemonics[step.op]} {operands}")
    body.append(dialect.stop)
    lines += ["", *map(_in_columns, dialect.directives), "_start:", *map(_in_columns, body)]
    return "\n".join(lines) + "\n"


def _in_columns(statement: str) -> str:
    mnemonic, _, operands = statement.partition(" ")
    return f"        {mnemonic:<7} {operands}".rstrip()


def _registers_in_rotation(code: GadgetCode, available: Sequence[str]) -> list[str] | None:
    """Returns each wire's register, the one that has been free for the longest, or None if they run out.

    The compiler's allocator, like any graph colouring, uses a register again as soon as it can. Here that
    would put one share over another, and leave `coco fix` more to clear.
    """
    last_reader = {wire: index for index, step in enumerate(code.steps) for wire in step.operands}
    for shares in code.outputs.values():
        last_reader |= dict.fromkeys(shares, len(code.steps))
    registers = list(available[: code.first_step_wire])
    free = deque(available[code.first_step_wire :])
    for index in range(len(code.steps)):
        if not free:
            return None
        registers.append(free.popleft())
        free.extend(registers[wire] for wire, reader in last_reader.items() if reader == index)
    return registers

"""Writes a gadget as a listing on named wires, and as an RV32I program."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping, Sequence
from itertools import count

from coco.isa.registers import ABI_NAMES
from coco.tools.gadget_search.code import GadgetCode

_REGISTERS = ABI_NAMES[5:]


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


def assembly_text(code: GadgetCode, equations: Sequence[str]) -> str:
    """Returns an annotated program that `coco verify` and `coco fix` take."""
    registers = _registers_in_rotation(code)
    lines = ["// A first-order gadget from coco gadget, for 32 bits at once:"]
    for equation in equations:
        without_comment = equation.partition("#")[0]
        lines.append(f"//   {' '.join(without_comment.split())}")
    lines.append("")
    for index, name in enumerate(code.function.inputs):
        lines.append(f"# coco: secret {name} = {registers[2 * index]} ^ {registers[2 * index + 1]}")
    for name, (a, b) in code.outputs.items():
        lines.append(f"# coco: output {name} = {registers[a]} ^ {registers[b]}")
    lines += ["", "        .globl  _start", "_start:"]
    for wire, step in enumerate(code.steps, code.first_step_wire):
        if step.op == "random":
            mnemonic, sources = "lw", "%lo(coco_rng)(zero)"
        else:
            mnemonic, sources = step.op, ", ".join(registers[operand] for operand in step.operands)
        lines.append(f"        {mnemonic:<7} {registers[wire]}, {sources}")
    lines.append("        ebreak")
    return "\n".join(lines) + "\n"


def _registers_in_rotation(code: GadgetCode) -> list[str]:
    """Returns each wire's register, which is the one that has been free for the longest.

    The compiler's allocator, like any graph colouring, uses a register again as soon as it can. Here that
    would put one share over another, and leave `coco fix` more to clear.
    """
    last_reader = {wire: index for index, step in enumerate(code.steps) for wire in step.operands}
    for shares in code.outputs.values():
        last_reader |= dict.fromkeys(shares, len(code.steps))
    registers = list(_REGISTERS[: code.first_step_wire])
    free = deque(_REGISTERS[code.first_step_wire :])
    for index in range(len(code.steps)):
        registers.append(free.popleft())
        free.extend(registers[wire] for wire, reader in last_reader.items() if reader == index)
    return registers

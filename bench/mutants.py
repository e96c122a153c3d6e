"""Makes random edits of the shipped programs that keep their shares in registers and have no branches."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import pairwise
from random import Random

from coco.cpu import load_core
from coco.program.loading.load import load_program
from coco.simulation.runner import execute
from coco.support.resources import PROGRAMS

REGISTER = re.compile(r"\bx[1-9]\d*\b")


class Listing:
    """A listing is a shipped program's labels, and the instructions that its macros expand to."""

    def __init__(self, core: str, name: str) -> None:
        program = load_program([PROGRAMS / f"{name}.S"])
        self.execution = execute(program, load_core(core), simulator="builtin")
        self.code = [program.instruction_at(int(pc)).text for pc in self.execution.retired]
        self.labels: list[str] = []
        self.masks: list[str] = []
        self.shares: list[str] = []
        for annotation in program.annotations:
            registers = [f"x{place.register}" for place in annotation.places]
            if annotation.kind == "secret":
                self.labels.append(f"# coco: secret {annotation.name} = {' ^ '.join(registers)}")
                self.shares += registers
            elif annotation.kind == "random":
                self.labels.append(f"# coco: random {registers[0]}")
                self.masks += registers

    @property
    def registers(self) -> list[str]:
        """The registers that the code names, apart from x0."""
        return sorted(set(REGISTER.findall("\n".join(self.code))))

    def source(self, code: list[str]) -> str:
        return "\n".join([*self.labels, ".globl _start", "_start:", *code, "ebreak", ""])


Mutation = Callable[[Listing, Random], list[str]]


def drop_a_separator(program: Listing, rng: Random) -> list[str]:
    index = rng.choice([index for index, line in enumerate(program.code) if not REGISTER.search(line)])
    return program.code[:index] + program.code[index + 1 :]


def drop_an_instruction(program: Listing, rng: Random) -> list[str]:
    index = rng.randrange(len(program.code))
    return program.code[:index] + program.code[index + 1 :]


def reuse_a_mask(program: Listing, rng: Random) -> list[str]:
    """Another mask, or a share, takes the place of a mask."""
    old = rng.choice(program.masks)
    new = rng.choice([register for register in program.masks + program.shares if register != old])
    return [re.sub(rf"\b{old}\b", new, line) for line in program.code]


def swap_a_register(program: Listing, rng: Random) -> list[str]:
    """One operand becomes another of the program's registers."""
    text = "\n".join(program.code)
    operand = rng.choice(list(REGISTER.finditer(text)))
    new = rng.choice([register for register in program.registers if register != operand[0]])
    return (text[: operand.start()] + new + text[operand.end() :]).splitlines()


def drop_all_separators(program: Listing, rng: Random) -> list[str]:
    """Drops all that separates two instructions. On the SweRV, one separator is often to spare."""
    kept = [index for index, line in enumerate(program.code) if REGISTER.search(line)]
    before, after = rng.choice([(first, second) for first, second in pairwise(kept) if second > first + 1])
    return program.code[: before + 1] + program.code[after:]


def drop_a_refresh(program: Listing, rng: Random) -> list[str]:
    """Replaces a refresh by a masked instruction that draws no randomness."""
    index = rng.choice([index for index, line in enumerate(program.code) if ".remask " in line])
    code = list(program.code)
    code[index] = code[index].replace(".remask ", ".not ")
    return code


def swap_neighbours(program: Listing, rng: Random) -> list[str]:
    index = rng.randrange(len(program.code) - 1)
    code = list(program.code)
    code[index], code[index + 1] = code[index + 1], code[index]
    return code


def add_computations(program: Listing, rng: Random) -> list[str]:
    """Two shares pass through some unit, each between nops, and their results are dropped."""
    forms = ("add x0, {}, x0", "srai x0, {}, 3", "sltu x0, x0, {}", "mul x0, {}, x2", "mulhu x0, x2, {}")
    form = rng.choice([*forms, "divu x0, {}, x2"])
    return _with_insertions(program, rng, [[form.format(share)] for share in rng.sample(program.shares, 2)])


def add_spills(program: Listing, rng: Random) -> list[str]:
    """Two shares go to the stack and back. A public access follows each, to clear the data bus."""
    insertions = []
    for share, offset in zip(rng.sample(program.shares, 2), rng.sample(range(-32, 0, 4), 2), strict=True):
        store, load = rng.choice([("sw", "lw"), ("sh", "lhu"), ("sb", "lbu")])
        clear = rng.choice(["lw x0, -64(x2)", "sw x0, -64(x2)"])
        insertions.append([f"{store} {share}, {offset}(x2)", f"{load} x0, {offset}(x2)", clear])
    return _with_insertions(program, rng, insertions)


def add_a_jump(program: Listing, rng: Random) -> list[str]:
    """A jump or a branch skips an instruction that would combine two shares."""
    first, second = rng.sample(program.shares, 2)
    jump = rng.choice(["j 1f", "beq x0, x0, 1f"])
    return _with_insertions(program, rng, [[jump, f"xor x0, {first}, {second}", "1:"]])


def _with_insertions(program: Listing, rng: Random, insertions: list[list[str]]) -> list[str]:
    code = list(program.code)
    positions = sorted((rng.randrange(len(code) + 1) for _ in insertions), reverse=True)
    for position, lines in zip(positions, insertions, strict=True):
        code[position:position] = ["nop", *lines, "nop"]
    return code

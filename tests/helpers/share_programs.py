"""Random programs that never combine two shares of a secret, but pass them through the same places.

Each value has a *domain*: the number of the shares that it is made from, or PUBLIC. An instruction takes its
operands from one domain. Only Thumb-2's flags may come to hold several, which a repair must mend too.

To repair many programs, run `python -m helpers.share_programs FIRST_SEED COUNT` in `tests/`.
"""

import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import coco
from coco.program.loading.load import load_program

from helpers.circuits import write
from helpers.repairs import assert_same_outputs

PUBLIC, UNKNOWN = "public", "unknown"
WORDS = 12
CORES = ("thumb2", "rv32", "ibex_secured")
MODELS = ("transition", "glitch+transition", "transition", "glitch+transition", "glitch", "value")


class _Writer:
    """A writer knows the domain of each register and of each word of the buffer."""

    def __init__(self, random, shares):
        self.random, self.shares = random, shares
        self.registers = self.REGISTERS[: random.choice([6, len(self.REGISTERS)])]
        self.domains = dict.fromkeys([*self.registers, *range(WORDS)], PUBLIC)
        for share in range(shares):
            for place in (self.registers[share], share, shares + share):
                self.domains[place] = share
        self.lines, self.routines, self.labels = [], [], 0

    def program(self, length):
        shares, mark = range(self.shares), self.MARK
        for word in shares:  # The verifier refuses a secret that is overwritten before it is read.
            self.lines.append(self.access(self.LOADS[0], self.registers[-1], word))
            self.domains[self.registers[-1]] = word
        self.block(length, may_nest=True)
        kept = self.random.sample(self.registers, self.random.choice([1, len(self.registers)]))
        notes = [
            "secret a = " + " ^ ".join(self.registers[share] for share in shares),
            "secret b = " + " ^ ".join(f"buffer+{4 * share}[4]" for share in shares),
            "secret c = " + " ^ ".join(f"buffer+{4 * (self.shares + share)}[4]" for share in shares),
            f"output words = buffer[{4 * WORDS}]",
            *(f"output in_{register} = {register}" for register in kept),
        ]
        code = [*self.HEAD, *self.lines, self.HALT, *self.routines]
        data = [".data", "buffer:", *(f".word {self.random.getrandbits(32)}" for _ in range(WORDS))]
        return "\n".join([*(f"{mark} coco: {note}" for note in notes), *code, *data, ""])

    def block(self, length, may_nest=False):
        kinds = [self.compute] * 3 + [self.load, self.store, *self.specialities()]
        for _ in range(length):
            is_nested = may_nest and self.random.random() < 0.2
            self.random.choice([self.loop, self.call, self.skip] if is_nested else kinds)()

    def operands(self, count):
        """Returns a domain, and registers that hold its values or public ones."""
        known = [register for register in self.registers if self.domains[register] != UNKNOWN]
        secret = [register for register in known if self.domains[register] != PUBLIC]
        if not secret:
            self.load_from(
                self.random.choice(self.registers), self.shares + self.random.randrange(self.shares)
            )
            return self.operands(count)
        first = self.random.choice(secret)
        fitting = [register for register in known if self.domains[register] in (self.domains[first], PUBLIC)]
        return self.domains[first], [first, *self.random.choices(fitting, k=count - 1)]

    def result(self, domain, operand=None):
        overwrites = operand is not None and self.random.random() < 0.4
        register = operand if overwrites else self.random.choice(self.registers)
        self.domains[register] = domain
        return register

    def writable_words(self):
        """The shares of `c` stay in place, so that there is always a share to load."""
        return [word for word in range(WORDS) if not self.shares <= word < 2 * self.shares]

    def load(self):
        known = [word for word in range(WORDS) if self.domains[word] not in (UNKNOWN, PUBLIC)]
        self.load_from(self.random.choice(self.registers), self.random.choice(known))

    def load_from(self, register, word):
        self.domains[register] = self.domains[word]
        self.lines.append(self.access(self.random.choice(self.LOADS), register, word))

    def store(self):
        domain, (register,) = self.operands(1)
        word = self.random.choice(self.writable_words())
        op = self.random.choice(self.STORES) if self.domains[word] in (domain, PUBLIC) else self.STORES[0]
        self.domains[word] = domain
        self.lines.append(self.access(op, register, word))

    def label(self):
        self.labels += 1
        return f"place{self.labels}"

    def merge(self, other):
        """Takes the domains as they are where two paths join."""
        for place, domain in other.items():
            if self.domains[place] == PUBLIC:
                self.domains[place] = domain
            elif domain not in (self.domains[place], PUBLIC):
                self.domains[place] = UNKNOWN

    def loop(self):
        """The body relies only on the shares of `c`, so that its second turn is as sound as its first."""
        for place in (*self.registers, *self.writable_words()):
            self.domains[place] = UNKNOWN
        start = self.label()
        self.lines += [self.constant(self.COUNTER, 2), f"{start}:"]
        self.block(4)
        self.lines += self.repeat(start)

    def skip(self):
        end, before = self.label(), dict(self.domains)
        self.lines += [self.constant(self.COUNTER, self.random.randrange(2)), self.branch_if_zero(end)]
        self.block(3)
        self.lines.append(f"{end}:")
        self.merge(before)

    def call(self):
        name, outer = self.label(), self.lines
        known = [register for register in self.registers if self.domains[register] != UNKNOWN]
        saved = {register: self.domains[register] for register in known[: self.random.randint(1, 4)]}
        self.lines = []
        self.block(3)
        self.routines += self.routine(name, list(saved), self.lines)
        self.lines = [*outer, f"{self.CALL} {name}"]
        self.domains |= saved


class _Rv32Writer(_Writer):
    REGISTERS = tuple(f"x{number}" for number in range(10, 22))
    COUNTER, MARK, HALT, CALL = "x9", "#", "ebreak", "call"
    HEAD = ("_start: la x8, buffer",)
    LOADS, STORES = ("lw", "lw", "lbu", "lh"), ("sw", "sb", "sh")

    def specialities(self):
        return [self.compute_with_constant]

    def compute(self):
        domain, (left, right) = self.operands(2)
        op = self.random.choice(["xor", "xor", "and", "or", "add", "sub"])
        self.lines.append(f"{op} {self.result(domain, left)}, {left}, {right}")

    def compute_with_constant(self):
        domain, (source,) = self.operands(1)
        op = self.random.choice(["xori", "slli", "srai", "andi"])
        self.lines.append(f"{op} {self.result(domain, source)}, {source}, {self.random.randrange(1, 32)}")

    def access(self, op, register, word):
        return f"{op} {register}, {4 * word}(x8)"

    def constant(self, register, value):
        return f"li {register}, {value}"

    def repeat(self, label):
        return ["addi x9, x9, -1", f"bnez x9, {label}"]

    def branch_if_zero(self, label):
        return f"beqz x9, {label}"

    def routine(self, name, saved, body):
        spills = [f"{register}, {4 * slot}(sp)" for slot, register in enumerate(saved)]
        saves, restores = ([f"{op} {spill}" for spill in spills] for op in ("sw", "lw"))
        return [f"{name}: addi sp, sp, -16", *saves, *body, *restores, "addi sp, sp, 16", "ret"]


class _ThumbWriter(_Writer):
    REGISTERS = tuple(f"r{number}" for number in (*range(6), *range(8, 13)))
    COUNTER, MARK, HALT, CALL = "r6", "@", "bkpt", "bl"
    HEAD = (".syntax unified", ".thumb", ".thumb_func", "_start: ldr r7, =buffer")
    LOADS, STORES = ("ldr", "ldr", "ldrb", "ldrsh"), ("str", "strb", "strh")

    def specialities(self):
        return [self.if_then, self.load_several, self.store_several, self.add_with_carry, self.park]

    def compute(self):
        self.lines.append(self.computation(self.random.choice(["", "s"])))

    def computation(self, suffix):
        domain, (left, right) = self.operands(2)
        op = self.random.choice(["eor", "eor", "and", "orr", "bic", "add", "sub"])
        shift = self.random.choice(["", "", ", ror #8", ", lsl #1"])
        return f"{op}{suffix} {self.result(domain, left)}, {left}, {right}{shift}"

    def if_then(self):
        self.operands(1)
        letters = "t" + "".join(self.random.choices("te", k=self.random.randrange(4)))
        block = []
        for letter in letters:
            before, length = dict(self.domains), len(self.lines)
            block.append(self.computation("eq" if letter == "t" else "ne"))
            if len(self.lines) > length:  # It had to load an operand, which spoils those before it.
                self.domains |= dict.fromkeys(self.registers, UNKNOWN)
                return
            self.merge(before)
        self.lines += [f"cmp r6, #{self.random.randrange(2)}", f"i{letters} eq", *block]

    def load_several(self):
        registers = sorted(self.random.sample(self.registers, 2), key=self.registers.index)
        first = self.random.choice([0, self.shares])
        if UNKNOWN in (self.domains[first], self.domains[first + 1]):
            first = self.shares
        for word, register in enumerate(registers, first):
            self.domains[register] = self.domains[word]
        self.lines.append(self.pair("ldrd", "ldm", registers, first))

    def store_several(self):
        known = [register for register in self.registers if self.domains[register] != UNKNOWN]
        if len(known) < 2:
            return
        registers = sorted(self.random.sample(known, 2), key=self.registers.index)
        first = self.random.choice([0, WORDS - 2])
        for word, register in enumerate(registers, first):
            self.domains[word] = self.domains[register]
        self.lines.append(self.pair("strd", "stm", registers, first))

    def pair(self, double, multiple, registers, first):
        names = ", ".join(registers)
        if first:
            return f"{double} {names}, [r7, #{4 * first}]"
        forms = [f"{multiple} r7, {{{names}}}", f"{multiple} r7!, {{{names}}}", f"{double} {names}, [r7], #8"]
        form = self.random.randrange(len(forms))
        return forms[form] + ("; sub r7, #8" if form else "")

    def add_with_carry(self):
        domain, (left, right) = self.operands(2)
        self.lines += [f"adds {left}, {left}, {right}", f"adc {self.result(domain)}, {left}, #1"]

    def park(self):
        domain, (source,) = self.operands(1)
        self.lines += [f"vmov s0, {source}", f"vmov {self.result(domain)}, s0"]

    def access(self, op, register, word):
        return f"{op} {register}, [r7, #{4 * word}]"

    def constant(self, register, value):
        return f"mov {register}, #{value}"

    def repeat(self, label):
        return ["subs r6, #1", f"bne {label}"]

    def branch_if_zero(self, label):
        return f"cbz r6, {label}"

    def routine(self, name, saved, body):
        names = "".join(f"{register}, " for register in saved)
        return [".thumb_func", f"{name}: push {{{names}lr}}", *body, f"pop {{{names}pc}}"]


def repair_random_program(folder, core, seed, length=12):
    """Returns the repair of a seed's program, after a proof and a comparison that do not rely on `fix`."""
    question = {"model": MODELS[seed % len(MODELS)], "order": 2 if seed % 5 == 4 else 1}
    architecture = coco.load_processor(core).architecture
    writer = _ThumbWriter if architecture == "thumb2" else _Rv32Writer
    path = write(folder, "input.S", writer(Random(seed), question["order"] + 1).program(length))
    repair = coco.fix(path, core, **question)
    old = load_program([path], architecture=architecture)
    new = load_program([write(folder, "output.S", repair.text)], architecture=architecture)
    assert coco.verify(new, core, **question).verdict == "secure"
    assert_same_outputs(old, new)
    return repair


def main(first_seed, count):
    for seed in range(first_seed, first_seed + count):
        for core in CORES:
            print(core, seed, end=" ", flush=True)
            with TemporaryDirectory() as folder:
                repair = repair_random_program(Path(folder), core, seed)
            print(f"{repair.cycles_before} -> {repair.cycles} cycles, {repair.trials} trials")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

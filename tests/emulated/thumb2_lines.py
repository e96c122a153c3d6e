"""Draws lines of Thumb-2 assembly. r0 to r5 hold data, r7 points into the buffer, and r6 is for indices."""

import operator
from dataclasses import replace

from emulated.lines import BUFFER, MIDDLE, WORD_MASK, Line, Step, computing, moving, without_words
from emulated.machines import FLAGS

_SCRATCH, _POINTER, _S0, _S1 = 6, 7, 32, 33
_SHIFTABLE = ["eor"] * 6 + ["and", "and", "orr", "bic", "orn", "add", "sub", "rsb", "adc", "sbc"]
_NARROW = ("eor", "eor", "and", "orr", "bic", "adc", "sbc", "lsl", "ror")
_KEEP_OR_USE_CARRY = ("adc", "sbc", "lsl", "ror")  # A shift by a register that holds zero keeps it.
_COMPARES = {"cmp": operator.sub, "cmn": operator.add, "tst": operator.and_, "teq": operator.xor}
_SHIFTS = {
    "lsl": operator.lshift,
    "lsr": operator.rshift,
    "asr": lambda word, amount: (word ^ 1 << 31) - (1 << 31) >> amount,
    "ror": lambda word, amount: (word << 32 | word) >> amount,
}
# The flag that each condition tests, and the value that it asks for.
_CONDITIONS = {"eq": (30, 1), "ne": (30, 0), "cs": (29, 1), "cc": (29, 0), "mi": (31, 1), "pl": (31, 0)}
_OPPOSITES = {"eq": "ne", "ne": "eq", "cs": "cc", "cc": "cs", "mi": "pl", "pl": "mi"}
_SIZES = {"ldrb": 1, "ldrsb": 1, "ldrh": 2, "ldr": 4, "strb": 1, "strh": 2, "str": 4}


class Thumb2Lines:
    ARCHITECTURE = "thumb2"
    HEADER = (".syntax unified", ".fpu fpv4-sp-d16", ".thumb_func", "_start:")
    COMMENT = "@"
    HALT = "bkpt"
    REGISTERS = (*range(8), FLAGS, _S0, _S1)

    def __init__(self, random):
        self._random = random
        self.data = range(random.choice((3, 3, 4, 6)))  # Shares meet sooner in fewer registers.
        self._pointer = MIDDLE  # its offset in the buffer

    def name(self, number):
        return f"r{number}"

    def opening(self):
        return [
            computing(f"movw r{_POINTER}, #{MIDDLE}", [], [_POINTER]),
            computing(f"movt r{_POINTER}, #{BUFFER.start >> 16}", [_POINTER], [_POINTER]),
        ]

    def draw(self):
        kinds = {self._wide: 8, self._narrow: 3, self._constant: 3, self._compare: 2, self._special: 4}
        kinds |= {self._access: 5, self._indexed: 2, self._pair: 1, self._list: 3, self._block: 3}
        (kind,) = self._random.choices(list(kinds), list(kinds.values()))
        return kind(*self._random.choices(self.data, k=3))

    def pause(self):
        return [without_words(self._random.choice(("nop", "nop", "dmb")))]

    def _second_operand(self, register):
        """Returns its text, and how to work out its shifted value if it has a shift."""
        if self._random.random() < 0.6:
            return f"r{register}", None
        kind, amount = self._random.choice(list(_SHIFTS)), self._random.choice((1, 1, 7, 8, 31))
        return f"r{register}, {kind} #{amount}", lambda before: _SHIFTS[kind](before[register], amount)

    def _wide(self, target, left, right, condition=""):
        mnemonic = self._random.choice(_SHIFTABLE)
        suffix = "" if condition else self._random.choice(("", "", "s"))
        width = "" if mnemonic == "orn" else ".w"
        operand, shifted = self._second_operand(right)
        text = f"{mnemonic}{suffix}{condition}{width} r{target}, r{left}, {operand}"
        reads = [FLAGS] if mnemonic in ("adc", "sbc") or condition else []
        return [computing(text, [left, right], [target], shifted, reads, [FLAGS] if suffix else [])]

    def _narrow(self, target, source, _, condition=""):
        mnemonic = self._random.choice(_NARROW)
        text = f"{mnemonic}{condition or 's'} r{target}, r{source}"
        reads = [FLAGS] if mnemonic in _KEEP_OR_USE_CARRY or condition else []
        return [computing(text, [target, source], [target], reads=reads, writes=[] if condition else [FLAGS])]

    def _constant(self, target, source, _):
        mnemonic = self._random.choice(("lsls", "lsrs", "adds", "subs", "ands", "eor", "and"))
        text = f"{mnemonic} r{target}, r{source}, #{self._random.choice((1, 2, 7, 31))}"
        return [computing(text, [source], [target], writes=[FLAGS] if mnemonic.endswith("s") else [])]

    def _compare(self, _, left, right):
        mnemonic = self._random.choice(list(_COMPARES))
        operand, shifted = self._second_operand(right)

        def steps(before, after):
            operands = [before[left], before[right]]
            if shifted:
                operands.append(shifted(before) & WORD_MASK)
            return [Step(operands, [_COMPARES[mnemonic](operands[0], operands[-1]) & WORD_MASK], [FLAGS])]

        return [Line(f"{mnemonic} r{left}, {operand}", steps)]

    def _special(self, target, left, right):
        other = self._random.choice([number for number in self.data if number != target])
        two, three = f"r{target}, r{left}", f"r{target}, r{left}, r{right}"
        long = f"r{target}, r{other}, r{left}, r{right}"

        def through_carry(before):
            return before[right] >> 1 | (before[FLAGS] >> 29 & 1) << 31

        lines = (
            computing(f"mov {two}", [left], [target]),
            computing(f"movs r{target}, #0", [], [target], writes=[FLAGS]),
            computing(f"bfi {two}, #1, #2", [target, left], [target]),
            computing(
                f"uxtb {two}, ror #8", [left], [target], lambda before: _SHIFTS["ror"](before[left], 8)
            ),
            computing(f"eor {three}, rrx", [left, right], [target], through_carry, reads=[FLAGS]),
            computing(f"mla {three}, r{other}", [left, right, other], [target]),
            computing(f"umull {long}", [left, right], [target, other]),
            computing(f"umlal {long}", [target, other, left, right], [target, other]),
            computing(f"usub8 {three}", [left, right], [target], writes=[FLAGS]),
            computing(f"sel {three}", [left, right], [target], reads=[FLAGS]),
            computing(f"usat r{target}, #1, r{left}", [left], [target], reads=[FLAGS], writes=[FLAGS]),
            computing(f"mrs r{target}, apsr", [], [target], reads=[FLAGS]),
            computing(f"msr apsr_nzcvq, r{left}", [left], [], writes=[FLAGS]),
            computing(f"vmov s0, r{left}", [left], [_S0]),
            computing(f"vmov d0, r{left}, r{right}", [left, right], [_S0, _S1]),
            computing(f"vmov r{target}, s0", [_S0], [target]),
        )
        return [self._random.choice(lines)]

    def _moving(self, text, moved, size, offset, advance=0):
        """Returns a transfer at an offset from the pointer, which it then moves by `advance`."""
        self._pointer += advance
        is_store = text.startswith(("st", "vst"))
        written_back = _POINTER if advance else None
        return moving(
            text,
            is_store,
            [_POINTER],
            moved,
            size,
            lambda before: before[_POINTER] + offset,
            None,
            written_back,
        )

    def _access(self, moved, *_):
        mnemonic = self._random.choice(list(_SIZES))
        size = _SIZES[mnemonic]
        if self._random.random() < 0.2:
            advance = 4 if self._pointer <= MIDDLE else -4
            return [
                self._moving(f"{mnemonic} r{moved}, [r{_POINTER}], #{advance}", [moved], size, 0, advance)
            ]
        offset = self._random.randrange(0, 12, self._random.choice((1, size, 4, 4)))
        return [self._moving(f"{mnemonic} r{moved}, [r{_POINTER}, #{offset}]", [moved], size, offset)]

    def _indexed(self, moved, index, _):
        mnemonic = self._random.choice(list(_SIZES))
        scale = self._random.randrange(_SIZES[mnemonic] // 2, 3)
        shift = f", lsl #{scale}" if scale else ""
        access = moving(
            f"{mnemonic} r{moved}, [r{_POINTER}, r{_SCRATCH}{shift}]",
            mnemonic.startswith("st"),
            [_POINTER, _SCRATCH],
            [moved],
            _SIZES[mnemonic],
            address=lambda before: before[_POINTER] + (before[_SCRATCH] << scale),
            shifted=(lambda before: before[_SCRATCH] << scale) if scale else None,
        )
        masking = f"and r{_SCRATCH}, r{index}, #{self._random.choice((1, 3))}"
        return [computing(masking, [index], [_SCRATCH]), access]

    def _pair(self, *_):
        first, second = self._random.sample(self.data, 2)
        mnemonic = self._random.choice(("ldrd", "strd", "vldr", "vstr"))
        if mnemonic.startswith("v"):
            return [self._moving(f"{mnemonic} d0, [r{_POINTER}]", [_S0, _S1], 4, 0)]
        return [self._moving(f"{mnemonic} r{first}, r{second}, [r{_POINTER}, #4]", [first, second], 4, 4)]

    def _list(self, *_):
        moved = sorted(self._random.sample(self.data, self._random.randint(2, 3)))
        goes_down = self._pointer > MIDDLE
        mnemonic = self._random.choice(("ldm", "stm")) + ("db" if goes_down else "")
        span = 4 * len(moved) * (-1 if goes_down else 1)
        advance = self._random.choice((0, span))
        listed = ", ".join(map(self.name, moved))
        text = f"{mnemonic} r{_POINTER}{'!' if advance else ''}, {{{listed}}}"
        return [self._moving(text, moved, 4, min(span, 0), advance)]

    def _block(self, *_):
        """Returns an IT block. Most follow a move that makes their condition free of labels."""
        lines = []
        condition = self._random.choice(list(_CONDITIONS))
        if self._random.random() < 0.8:
            condition = self._random.choice(("eq", "ne", "mi", "pl"))
            text = f"movs r{_SCRATCH}, #{self._random.randrange(2)}"
            lines.append(computing(text, [], [_SCRATCH], writes=[FLAGS]))
        pattern = self._random.choice(("", "t", "e"))
        lines.append(without_words(f"it{pattern} {condition}"))
        for own in (condition, _OPPOSITES[condition] if pattern == "e" else condition)[: len(pattern) + 1]:
            kind = self._random.choice((self._wide, self._narrow, self._conditional_access))
            (line,) = kind(*self._random.choices(self.data, k=3), own)
            lines.append(_guarded(line, own))
        return lines

    def _conditional_access(self, moved, *arguments):
        mnemonic = self._random.choice(("ldr", "str"))
        line = self._moving(f"{mnemonic}{arguments[-1]} r{moved}, [r{_POINTER}]", [moved], 4, 0)

        def steps(before, after):
            (step,) = line.steps(before, after)
            return [replace(step, operands=[*step.operands, before[FLAGS]])]

        return [Line(line.text, steps)]


def _guarded(line, condition):
    """Returns a line that only reads its operands, unless the condition holds."""
    bit, wanted = _CONDITIONS[condition]

    def steps(before, after):
        (step,) = line.steps(before, after)
        if before[FLAGS] >> bit & 1 == wanted:
            return [replace(step, decision=True)]
        return [Step(step.operands, decision=False)]

    return Line(line.text, steps)

"""Draws lines of RV32 assembly. x5 to x10 hold data, x11 points into the buffer, and x12 is for addresses."""

from emulated.lines import BUFFER, MIDDLE, Line, Step, computing, moving, without_words

_POINTER, _SCRATCH = 11, 12
_BINARY = (
    *8 * ["xor"],
    *("and", "and", "or", "add", "sub", "sll", "srl", "sltu", "mul", "divu"),
    *("andn", "xnor", "minu", "ror", "pack"),
)
_UNARY = ("cpop", "clz", "rev8", "sext.b", "orc.b", "zip")
_IMMEDIATES = {
    **dict.fromkeys(("xori", "andi", "addi", "ori"), (0, 1, 2, 3, -1, 0x100)),
    **dict.fromkeys(("slli", "srli", "srai", "rori"), (1, 7, 8, 31)),
}
_SIZES = {"lb": 1, "lbu": 1, "lhu": 2, "lw": 4, "sb": 1, "sh": 2, "sw": 4}


class Rv32Lines:
    ARCHITECTURE = "rv32"
    HEADER = ("_start:",)
    COMMENT = "#"
    HALT = "ebreak"
    REGISTERS = range(5, 13)

    def __init__(self, random):
        self._random = random
        self.data = range(5, 5 + random.choice((3, 3, 4, 6)))  # Shares meet sooner in fewer registers.

    def name(self, number):
        return f"x{number}"

    def opening(self):
        return [
            computing(f"lui x{_POINTER}, {BUFFER.start >> 12}", [], [_POINTER]),
            computing(f"addi x{_POINTER}, x{_POINTER}, {MIDDLE}", [_POINTER], [_POINTER]),
        ]

    def draw(self):
        kinds = {self._binary: 8, self._immediate: 3, self._unary: 1, self._access: 6}
        kinds |= {self._indexed: 2, self._discarded: 1, self._branch: 0.3}
        (kind,) = self._random.choices(list(kinds), list(kinds.values()))
        return kind(*self._random.choices(self.data, k=3))

    def pause(self):
        return [without_words(self._random.choice(("nop", "nop", "fence")))]

    def _binary(self, target, left, right):
        left = self._random.choice((left,) * 7 + (0,))
        text = f"{self._random.choice(_BINARY)} x{target}, x{left}, x{right}"
        return [computing(text, [left, right], [target])]

    def _unary(self, target, source, _):
        return [computing(f"{self._random.choice(_UNARY)} x{target}, x{source}", [source], [target])]

    def _immediate(self, target, source, _):
        mnemonic = self._random.choice(list(_IMMEDIATES))
        text = f"{mnemonic} x{target}, x{source}, {self._random.choice(_IMMEDIATES[mnemonic])}"
        return [computing(text, [source], [target])]

    def _discarded(self, _, left, right):
        def steps(before, after):
            return [Step([before[left], before[right]], [before[left] ^ before[right]])]

        return [Line(f"xor x0, x{left}, x{right}", steps)]

    def _branch(self, _, left, right):
        def steps(before, after):
            return [Step([before[left], before[right]], decision=before[left] != before[right])]

        return [Line(f"bne x{left}, x{right}, . + 4", steps)]

    def _access(self, moved, *_):
        mnemonic = self._random.choice(list(_SIZES))
        alignment = self._random.choice((1, _SIZES[mnemonic], 4, 4))
        return [self._moving(mnemonic, moved, _POINTER, self._random.randrange(0, 12, alignment))]

    def _indexed(self, moved, index, _):
        mnemonic = self._random.choice(list(_SIZES))
        scale = self._random.randrange(_SIZES[mnemonic] // 2, 3)
        return [
            computing(f"andi x{_SCRATCH}, x{index}, {self._random.choice((1, 3))}", [index], [_SCRATCH]),
            computing(f"slli x{_SCRATCH}, x{_SCRATCH}, {scale}", [_SCRATCH], [_SCRATCH]),
            computing(f"add x{_SCRATCH}, x{_SCRATCH}, x{_POINTER}", [_SCRATCH, _POINTER], [_SCRATCH]),
            self._moving(mnemonic, moved, _SCRATCH, 0),
        ]

    def _moving(self, mnemonic, moved, base, offset):
        text = f"{mnemonic} x{moved}, {offset}(x{base})"
        is_store = mnemonic.startswith("s")
        return moving(text, is_store, [base], [moved], _SIZES[mnemonic], lambda before: before[base] + offset)

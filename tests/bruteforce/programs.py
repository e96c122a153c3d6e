"""Draws small programs with modular and signed labels, declassified values, and branches on those."""

from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

SECRET_BITS = 2
BOOLEAN_SHARES = ("s2", "s3")
WORD_SHARES = ("s4", "s5")
MASK = "s6"
_FREE_REGISTERS = [f"x{number}" for number in (*range(5, 10), *range(11, 18), *range(23, 32), 3, 4)]
_GAP = "nop; nop"


class Word(NamedTuple):
    """A word is uniform modulo `modulus`. A signed one is a byte in two's complement."""

    modulus: int
    is_signed: bool

    @property
    def clauses(self):
        return f"mod {self.modulus} as {'i8' if self.is_signed else 'u8'}"


class Compute(NamedTuple):
    mnemonic: str
    result: str
    left: str
    right: str | int


class Draw(NamedTuple):
    """This calls the source of randomness, which writes a0."""


class Declassify(NamedTuple):
    shares: tuple[str, str]


class Branch(NamedTuple):
    """This skips a nop if the register is zero."""

    register: str


@dataclass
class Program:
    """The secret `k` has Boolean shares, and `w` arithmetic ones. Only a0 is ever written twice."""

    shares: Word
    mask: Word
    source: Word
    statements: list[Compute | Draw | Declassify | Branch] = field(default_factory=list)

    def text(self):
        boolean_shares = " ^ ".join(f"{share}[{SECRET_BITS - 1}:0]" for share in BOOLEAN_SHARES)
        word_shares = " - ".join(f"{share}[7:0]" for share in WORD_SHARES)
        lines = [
            f"# coco: secret k = {boolean_shares}",
            f"# coco: secret w = {word_shares} {self.shares.clauses}",
            f"# coco: random {MASK}[7:0] {self.mask.clauses}",
            f"# coco: random from fresh {self.source.clauses}",
            f"_start: {_GAP}",
            *(f"{_text_of(statement)}; {_GAP}" for statement in self.statements),
            "ebreak",
            "fresh: ret",
        ]
        return "".join(f"{line}\n" for line in lines)


def _text_of(statement):
    match statement:
        case Compute(mnemonic, result, left, right):
            return f"{mnemonic} {result}, {left}, {right}"
        case Draw():
            return "call fresh"
        case Declassify(shares):
            return f"# coco: declassify {' ^ '.join(shares)}\nnop"
        case Branch(register):
            return f"beqz {register}, 1f; nop; 1: nop"


def draw_program(seed):
    return _Writer(Random(seed)).write()


class _Writer:
    """A writer grows one program, in which each result takes a register of its own."""

    def __init__(self, rng):
        self._rng = rng
        words = [Word(rng.choice((2, 3, 4, 5, 6)), rng.random() < 0.5) for _ in range(3)]
        self._program = Program(*words)
        self._free = list(_FREE_REGISTERS)
        self._known = []  # the registers that hold a declassified value, or a function of one
        self._draws = 0

    def write(self):
        rng = self._rng
        parts = [self._release] * rng.choice((0, 1, 1, 2))
        parts += rng.choices(
            (self._show_bits, self._mask_a_share, self._mix_word_shares), k=rng.randint(1, 2)
        )
        if rng.random() < 0.5:
            rng.shuffle(parts)
        for part in parts:
            part()
        return self._program

    def _compute(self, mnemonic, left, right):
        result = self._free.pop()
        self._program.statements.append(Compute(mnemonic, result, left, right))
        return result

    def _linear_function(self):
        """Computes some bits of `k`, or their parity, share by share. Returns the registers."""
        bits = self._rng.choice((1, 2, 3, None))
        if bits:
            return tuple(self._compute("andi", share, bits) for share in BOOLEAN_SHARES)
        # Adding 1 to two bits carries their parity into bit 1.
        return tuple(self._compute("andi", self._compute("addi", share, 1), 2) for share in BOOLEAN_SHARES)

    def _release(self):
        shares = self._linear_function()
        self._program.statements.append(Declassify(shares))
        value = self._compute("xor", *shares)
        if self._known and self._rng.random() < 0.4:
            value = self._compute(self._rng.choice(("and", "xor", "sltu")), value, self._known[-1])
        self._known.append(value)
        if self._rng.random() < 0.6:
            self._program.statements.append(Branch(value))

    def _show_bits(self):
        """Unmasks bits of `k`, which may follow from the known values, or be chosen by one."""
        if self._known and self._rng.random() < 0.4:
            choice = self._rng.choice(self._known)
            shares = [self._compute("and", share, choice) for share in BOOLEAN_SHARES]
        else:
            shares = self._linear_function()
        self._compute("xor", *shares)

    def _mask(self):
        if self._draws == 2 or self._rng.random() < 0.4:
            return MASK
        self._draws += 1
        self._program.statements.append(Draw())
        return "a0"

    def _mask_a_share(self):
        """Hides a share of `k` under a mask that may be biased, and adds the other."""
        first, second = self._linear_function()
        self._compute("xor", self._compute("xor", first, self._mask()), second)

    def _mix_word_shares(self):
        """Combines one bit of each share of `w`. Bit 7 is the sign, if there is one."""
        rng = self._rng
        first, second = (self._compute("srli", share, rng.choice((0, 1, 2, 7))) for share in WORD_SHARES)
        if rng.random() < 0.5:
            first = self._compute(rng.choice(("xor", "add", "sub")), first, self._mask())
        self._compute(rng.choice(("xor", "and")), first, self._compute("andi", second, 1))

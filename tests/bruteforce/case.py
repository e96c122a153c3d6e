"""A circuit with its labels, its stimulus and the question asked of it."""

from dataclasses import dataclass, field
from itertools import product

CLOCK = "clk"
MODELS = ("value", "transition", "glitch", "glitch+transition")
X = "x"


def is_part_of_a_cell(net):
    """Returns whether a net is an enable, an inverter or an x within the cell that drives another net."""
    return "$" in net


def part_of(net):
    """Returns the name for the one inner net that the cell which drives `net` may have."""
    return f"{net}$1"


def word_of(residue, modulus, is_signed):
    """Returns the number that stands for a residue: itself, or with a sign the one nearest zero."""
    if not is_signed:
        return residue
    return (residue + modulus // 2) % modulus - modulus // 2


@dataclass
class Gate:
    kind: str  # as in Yosys, or TIED for an x constant
    inputs: list[str]  # for a MUX: chosen by 0, chosen by 1, select


@dataclass
class Flop:
    data: str
    falling: bool = False
    reset: str | None = None  # asynchronous, active high
    reset_value: int = 0
    start: int | str = 0  # its value in the first step, or X
    recorded: bool = True  # if not, `start` is its declared initial value
    clock: str = CLOCK  # or the AND of the clock and a latch, for a rising-edge flop


@dataclass
class Latch:
    data: str
    enable: str
    start: int | str = 0
    recorded: bool = True


@dataclass
class Sharing:
    name: str
    shares: list[list[str]]  # the nets of each, least significant first
    signs: list[int]
    modulus: int = 2
    is_signed: bool = False


@dataclass
class RandomWord:
    nets: list[str]  # flops, least significant first
    modulus: int
    is_signed: bool
    cycle: int  # in which the flops take it


@dataclass
class Declassified:
    words: list[Sharing]  # of flops
    held_in: int  # the cycle in which those hold the shares
    fork: int  # from which the verifier plays ahead to that cycle
    cycle: int  # from which the value is known


@dataclass
class Case:
    """A case is all that one verification needs. Its cells are listed in the order of evaluation."""

    family: str = ""
    cells: dict[str, Gate | Flop | Latch | None] = field(default_factory=dict)  # None for an input
    sharings: list[Sharing] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)  # net -> static_random, volatile_random or public
    windows: dict[str, range] = field(default_factory=dict)  # net -> the cycles of its label, if it says
    waves: dict[str, list[tuple]] = field(default_factory=dict)  # input -> its values within each step
    random_words: list[RandomWord] = field(default_factory=list)
    declassified: list[Declassified] = field(default_factory=list)
    branches: list[str] = field(default_factory=list)  # the nets that the environment reacts to
    steps: int = 1
    starts_low: bool = False
    from_cycle: int = 0
    order: int = 1
    model: str = "glitch+transition"
    probing: str = "time-constrained"

    def of_type(self, kind):
        return {net: cell for net, cell in self.cells.items() if isinstance(cell, kind)}

    @property
    def inputs(self):
        return list(self.of_type(type(None)))

    @property
    def labelled(self):
        nets = set(self.labels)
        for sharing in self.sharings:
            nets.update(*sharing.shares)
        return nets

    @property
    def has_program_labels(self):
        """Whether it has labels that only a program's annotations can state."""
        return bool(self.random_words or self.declassified or any(word.is_signed for word in self.sharings))

    @property
    def has_phases(self):
        """Whether a cycle takes two steps, because something acts on the clock's level or falling edge."""
        if self.of_type(Latch):
            return True
        if any(flop.falling or flop.data == CLOCK for flop in self.of_type(Flop).values()):
            return True
        return any(CLOCK in gate.inputs for gate in self.of_type(Gate).values())

    @property
    def phases(self):
        """The steps of one cycle. A whole cycle counts as "high"."""
        return ("high", "low") if self.has_phases else ("high",)

    def timeline(self):
        """Returns the cycle and the phase of each step. Checking starts in cycle 0."""
        first_cycle = -self.from_cycle
        moments = [(first_cycle - 1, "low")] if self.starts_low else []
        moments += product(range(first_cycle, first_cycle + self.steps), self.phases)
        return moments[: self.steps]

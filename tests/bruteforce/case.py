"""A circuit with its labels, its stimulus and the question asked of it."""

from dataclasses import dataclass, field

CLOCK = "clk"
MODELS = ("value", "transition", "glitch", "glitch+transition")
X = "x"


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


@dataclass
class Case:
    """A net called `OWNER$1` is part of the cell that drives OWNER: an enable, an inverter or an x."""

    family: str = ""
    cells: dict[str, Gate | Flop | Latch | None] = field(default_factory=dict)  # None for an input
    sharings: list[Sharing] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)  # net -> static_random, volatile_random or public
    windows: dict[str, range] = field(default_factory=dict)  # net -> the cycles of its label, if it says
    waves: dict[str, list[tuple]] = field(default_factory=dict)  # input -> its values within each step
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
        return {
            *self.labels,
            *(net for sharing in self.sharings for share in sharing.shares for net in share),
        }

    @property
    def has_phases(self):
        flops = self.of_type(Flop).values()
        read = [flop.data for flop in flops] + [
            n for gate in self.of_type(Gate).values() for n in gate.inputs
        ]
        return CLOCK in read or bool(self.of_type(Latch)) or any(flop.falling for flop in flops)

    def timeline(self):
        """The cycle and phase of each step. Checking starts in cycle 0. A whole cycle counts as "high"."""
        phases = ("high", "low") if self.has_phases else ("high",)
        moments = [(cycle - self.from_cycle, phase) for cycle in range(self.steps) for phase in phases]
        return ([(-1 - self.from_cycle, "low")] * self.starts_low + moments)[: self.steps]

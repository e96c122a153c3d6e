"""Works out the value of every net in every step, as a function of the labels."""

from dataclasses import dataclass

import numpy as np

from bruteforce.case import CLOCK, Flop, Gate, Latch, X, word_of
from bruteforce.tables import Secret, Table

FUNCTIONS = {
    "BUF": lambda a: a,
    "NOT": lambda a: ~a,
    "AND": lambda a, b: a & b,
    "NAND": lambda a, b: ~(a & b),
    "OR": lambda a, b: a | b,
    "NOR": lambda a, b: ~(a | b),
    "XOR": lambda a, b: a != b,
    "XNOR": lambda a, b: a == b,
    "MUX": lambda a, b, select: (b & select) | (a & ~select),
}
_DECIDED_BY = {"AND": 0, "NAND": 0, "OR": 1, "NOR": 1}


@dataclass(frozen=True)
class Value:
    table: Table
    plain: bool  # constant propagation alone shows that it depends on no label


@dataclass(frozen=True)
class Step:
    values: dict[str, Value]
    captured: dict[str, Value]  # of each flop and latch, before its reset or its enable acts


def deciding_inputs(gate, known):
    """Returns the inputs that matter to a gate when `known` gives the level of some of them."""
    if gate.kind == "MUX":
        low, high, select = gate.inputs
        if select in known:
            return [high if known[select] else low, select]
    for net in gate.inputs:
        if net in known and known[net] == _DECIDED_BY.get(gate.kind):
            return [net]
    return gate.inputs


def simulate(case, space, with_labels=True):
    """Returns one `Step` for each step of the case. Without labels, this is the run that a trace records."""
    run = _Run(case, space, with_labels)
    for cycle, phase in case.timeline():
        run.add_step(cycle, phase)
    return run.steps


class _Run:
    """A run holds the steps so far, and the labels that may replace an input or the content of a flop."""

    def __init__(self, case, space, with_labels):
        self.case, self.space = case, space
        self.steps = []
        self.static = {}  # net -> its label's value
        self.volatile = {}  # net -> its label's value in this cycle
        self.volatile_nets = []
        self.windows = case.windows | {net: [word.cycle] for word in case.random_words for net in word.nets}
        if with_labels:
            self.static = _static_labels(case, space)
            self.volatile_nets = [net for net, kind in case.labels.items() if kind == "volatile_random"]

    def add_step(self, cycle, phase):
        case, space = self.case, self.space
        if phase == "high" or not self.steps:
            self.volatile = {net: Value(space.bit(space.variable()), False) for net in self.volatile_nets}
        values = {CLOCK: Value(space.constant(phase == "high"), True)}
        for net in case.inputs:
            values[net] = self._input(net, cycle)
        captured = {net: self._captured(net, cycle, phase) for net in case.of_type(Flop | Latch)}
        for net, cell in case.cells.items():
            if isinstance(cell, Latch):
                values[net] = self._choose(captured[net], values[cell.data], values[cell.enable])
            elif isinstance(cell, Flop) and cell.reset:
                reset_value = self._level(net, cell.reset_value)
                values[net] = self._choose(captured[net], reset_value, values[cell.reset])
            elif isinstance(cell, Flop):
                values[net] = captured[net]
            elif isinstance(cell, Gate):
                values[net] = _evaluate(cell, values, space)
        self.steps.append(Step(values, captured))

    def _input(self, net, cycle):
        label = self.volatile.get(net) or self.static.get(net)
        if label and self._is_within_window(net, cycle):
            return label
        levels = self.case.waves[net][len(self.steps)]
        return self._level(net, levels[-1])

    def _captured(self, net, cycle, phase):
        """Returns what a flop or a latch holds in the new step, before its reset or its enable acts."""
        if phase == "high":
            if net in self.volatile and cycle >= 0 and self._is_within_window(net, cycle):
                return self.volatile[net]
            if net in self.static and cycle in self.windows.get(net, [0]):
                return self.static[net]
        if not self.steps:
            return self._level(net, self.case.cells[net].start)
        return self._after_edge(net, is_falling=phase == "low")

    def _after_edge(self, net, is_falling):
        cell = self.case.cells[net]
        before = self.steps[-1].values
        if isinstance(cell, Latch) or cell.falling != is_falling:
            return before[net]
        taken = before[cell.data]
        if cell.clock != CLOCK:
            _, clock_enable = self.case.cells[cell.clock].inputs
            taken = self._choose(before[net], taken, before[clock_enable])
        if cell.reset:
            taken = self._choose(taken, before[net], before[cell.reset])
        return taken

    def _is_within_window(self, net, cycle):
        return net not in self.case.windows or cycle in self.case.windows[net]

    def _level(self, net, level):
        """Returns the value of a 0 or a 1. An x is a new public variable."""
        if level == X:
            return Value(self.space.public_bit(f"{net}@{len(self.steps)}"), False)
        return Value(self.space.constant(level), True)

    def _choose(self, low, high, select):
        inputs = {"low": low, "high": high, "select": select}
        return _evaluate(Gate("MUX", list(inputs)), inputs, self.space)


def _evaluate(gate, values, space):
    if gate.kind == "TIED":
        return Value(space.constant(0), True)
    known = {net: values[net].table.constant for net in gate.inputs if values[net].plain}
    table = space.apply(FUNCTIONS[gate.kind], *(values[net].table for net in gate.inputs))
    return Value(table, all(net in known for net in deciding_inputs(gate, known)))


def _bits_of_word(space, axis, nets, is_signed):
    """Returns the table of each net of a word that holds a variable, in two's complement if it is signed."""
    modulus = space.sizes[axis]
    words = word_of(np.arange(modulus), modulus, is_signed)
    return {net: space.function_of(axis, (words >> position) & 1) for position, net in enumerate(nets)}


def _static_labels(case, space):
    """Adds the variables of the shares, static masks and public bits, and returns each net's value."""
    tables = {}
    for sharing in case.sharings:
        axes = tuple(space.variable(sharing.modulus) for _ in sharing.shares)
        space.secrets.append(Secret(sharing.name, axes, tuple(sharing.signs), sharing.modulus))
        for axis, share in zip(axes, sharing.shares, strict=True):
            tables |= _bits_of_word(space, axis, share, sharing.is_signed)
    for word in case.random_words:
        tables |= _bits_of_word(space, space.variable(word.modulus), word.nets, word.is_signed)
    for net, kind in case.labels.items():
        if kind == "public":
            name = f"{net}@{case.windows[net][0]}" if net in case.windows else net
            tables[net] = space.public_bit(name)
        elif kind != "volatile_random":
            tables[net] = space.bit(space.variable())
    return {net: Value(table, False) for net, table in tables.items()}

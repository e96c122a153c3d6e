"""The value of every net in every step, as a function of the labels."""

from dataclasses import dataclass

from bruteforce.case import CLOCK, Flop, Gate, Latch, X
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
    """The inputs that matter to a gate when `known` gives the level of some of them."""
    if gate.kind == "MUX" and gate.inputs[2] in known:
        return [gate.inputs[known[gate.inputs[2]]], gate.inputs[2]]
    blockers = [net for net in gate.inputs if net in known and known[net] == _DECIDED_BY.get(gate.kind)]
    return blockers[:1] or gate.inputs


def simulate(case, space, with_labels=True):
    """One `Step` for each step of the case. Without labels, this is the run that a simulator would record."""
    static = _static_labels(case, space) if with_labels else {}
    volatile = [net for net, kind in case.labels.items() if kind == "volatile_random" and with_labels]
    steps, draws = [], {}

    def from_trace(net, level):
        table = space.public_bit(f"{net}@{len(steps)}") if level == X else space.constant(level)
        return Value(table, level != X)

    def choose(low, high, select):
        return _evaluate(Gate("MUX", [0, 1, 2]), [low, high, select], space)

    def clocked(net, flop, phase):
        before = steps[-1].values
        if isinstance(flop, Latch) or flop.falling != (phase == "low"):
            return before[net]
        taken = before[flop.data]
        if flop.clock != CLOCK:
            taken = choose(before[net], taken, before[case.cells[flop.clock].inputs[1]])
        return choose(taken, before[net], before[flop.reset]) if flop.reset else taken

    for index, (cycle, phase) in enumerate(case.timeline()):
        if phase == "high" or index == 0:
            draws = {net: Value(space.bit(space.variable()), False) for net in volatile}
        now = {CLOCK: Value(space.constant(phase == "high"), True)}
        for net in case.inputs:
            label = (draws.get(net) or static.get(net)) if cycle in case.windows.get(net, [cycle]) else None
            now[net] = label or from_trace(net, case.waves[net][index][-1])
        captured = {}
        for net, flop in case.of_type(Flop | Latch).items():
            if phase == "high" and cycle >= 0 and net in draws and cycle in case.windows.get(net, [cycle]):
                captured[net] = draws[net]
            elif phase == "high" and net in static and cycle in case.windows.get(net, [0]):
                captured[net] = static[net]
            else:
                captured[net] = clocked(net, flop, phase) if index else from_trace(net, flop.start)
        for net, cell in case.cells.items():
            if isinstance(cell, Latch):
                now[net] = choose(captured[net], now[cell.data], now[cell.enable])
            elif isinstance(cell, Flop) and cell.reset:
                now[net] = choose(captured[net], from_trace(net, cell.reset_value), now[cell.reset])
            elif isinstance(cell, Flop):
                now[net] = captured[net]
            elif isinstance(cell, Gate):
                now[net] = _evaluate(cell, now, space)
        steps.append(Step(now, captured))
    return steps


def _evaluate(gate, values, space):
    if gate.kind == "TIED":
        return Value(space.constant(0), True)
    known = {net: values[net].table.constant for net in gate.inputs if values[net].plain}
    table = space.apply(FUNCTIONS[gate.kind], *(values[net].table for net in gate.inputs))
    return Value(table, all(net in known for net in deciding_inputs(gate, known)))


def _static_labels(case, space):
    tables = {}
    for sharing in case.sharings:
        axes = tuple(space.variable(sharing.modulus) for _ in sharing.shares)
        space.secrets.append(Secret(sharing.name, axes, tuple(sharing.signs), sharing.modulus))
        for axis, share in zip(axes, sharing.shares, strict=True):
            tables |= {net: space.bit(axis, position) for position, net in enumerate(share)}
    for net, kind in case.labels.items():
        if kind != "volatile_random":
            name = f"{net}@{case.windows[net][0]}" if net in case.windows else net
            tables[net] = space.public_bit(name) if kind == "public" else space.bit(space.variable())
    return {net: Value(table, False) for net, table in tables.items()}

"""The value of every net in every step, as a function of the labels."""

from dataclasses import dataclass

from bruteforce.case import CLOCK, Flop, Gate, X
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
    captured: dict[str, Value]  # of each flop, before its asynchronous reset acts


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
    flops, steps, draws = case.of_type(Flop), [], {}

    def from_trace(net, level):
        table = space.public_bit(f"{net}@{len(steps)}") if level == X else space.constant(level)
        return Value(table, level != X)

    for index, (cycle, phase) in enumerate(case.timeline()):
        if phase == "high" or index == 0:
            draws = {net: Value(space.bit(space.variable()), False) for net in volatile}
        now = {CLOCK: Value(space.constant(phase == "high"), True)}
        for net in case.inputs:
            now[net] = draws.get(net) or static.get(net) or from_trace(net, case.waves[net][index][-1])
        captured = {}
        for net, flop in flops.items():
            if phase == "high" and cycle >= 0 and net in draws:
                captured[net] = draws[net]
            elif phase == "high" and cycle == 0 and net in static:
                captured[net] = static[net]
            elif index == 0:
                captured[net] = from_trace(net, flop.start)
            else:
                before = steps[-1].values
                takes_input = flop.falling == (phase == "low") and not _is_reset(flop, before)
                captured[net] = before[flop.data if takes_input else net]
        for net, cell in case.cells.items():
            if isinstance(cell, Flop):
                now[net] = from_trace(net, cell.reset_value) if _is_reset(cell, now) else captured[net]
            elif isinstance(cell, Gate):
                now[net] = _evaluate(cell, now, space)
        steps.append(Step(now, captured))
    return steps


def _is_reset(flop, values):
    return flop.reset is not None and values[flop.reset].table.constant == 1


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
            tables[net] = space.public_bit(net) if kind == "public" else space.bit(space.variable())
    return {net: Value(table, False) for net, table in tables.items()}

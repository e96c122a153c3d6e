"""Looks for first-order leaks by simulating a netlist on many random shares and masks at once.

This is the tests' second opinion, and uses nothing of coco's kernel or solver. A net's value is a Python
integer with one bit per sample: the low half for one value of the secrets, the high half for another.

Each probe's observation is a handful of such integers. Two distributions on bits differ exactly when the XOR
of some of the bits has different means, so every XOR is tested, against Hoeffding's bound. Only views of up
to MAX_VIEW bits are tested in full, and only biases above about 0.09 show: silence here proves nothing.
"""

import heapq
import math
import random
from functools import cache
from typing import NamedTuple

import numpy as np

from coco.labels.program import program_labels
from coco.netlist.model import Kind
from coco.trace.model import NET_SHIFT

HALF = 4096
"""Samples for each value of the secrets."""
ONES = (1 << 2 * HALF) - 1
LOW_HALF = (1 << HALF) - 1
CONSTANTS = (0, ONES)
MAX_VIEW = 8
FALSE_ALARM = 1e-9
"""The chance that one simulation of a secure program reports a leak."""

INVERTING = (Kind.NOT, Kind.NAND, Kind.NOR, Kind.XNOR)
CONTROLLING = {Kind.AND: 0, Kind.NAND: 0, Kind.OR: ONES, Kind.NOR: ONES}
NOTHING = frozenset()
EDGES = (Kind.RISING, Kind.FALLING)
MODELS = ("value", "transition", "glitch", "glitch+transition")


class Wire(NamedTuple):
    """A wire is the state of a net in one step: a cycle, or half of one on a core with falling-edge flops."""

    value: int
    steady: bool = True
    cone: frozenset = NOTHING  # the flops and inputs that glitches show, unless they are constant


class Leak(NamedTuple):
    model: str
    net: str
    cycle: int
    bias: float


def gate_output(kind, a, b, select):
    if kind == Kind.MUX:
        if select.steady:
            return b if select.value else a
        value = (a.value & ~select.value) | (b.value & select.value)
        return Wire(value, False, a.cone | b.cone | select.cone)
    invert = ONES if kind in INVERTING else 0
    controlling = CONTROLLING.get(kind)
    if (a.steady and a.value == controlling) or (b.steady and b.value == controlling):
        return Wire(controlling ^ invert)
    if controlling is None:
        value = a.value ^ b.value  # BUF and NOT have the constant 0 as their second input
    elif controlling:
        value = a.value | b.value
    else:
        value = a.value & b.value
    return Wire(value ^ invert, a.steady and b.steady, a.cone | b.cone)


class Circuit:
    """A circuit is a netlist that evaluates only the gates whose inputs have changed."""

    def __init__(self, netlist):
        assert Kind.LATCH not in netlist.kind
        assert not netlist.gated
        assert not np.isin(netlist.fanin, netlist.nets_of(Kind.CLOCK)).any()
        self.kind, self.fanin = netlist.kind.tolist(), netlist.fanin.tolist()
        self.gates = np.flatnonzero(netlist.kind >= Kind.BUF).tolist()
        self.resets = {self.fanin[flop][1] for flop in netlist.flops.tolist()}
        self.readers = [[] for _ in self.kind]  # net -> the gates that read it
        self.takers = {}  # net -> the flops that take it as their data
        for gate in self.gates:
            for net in set(self.fanin[gate]):
                self.readers[net].append(gate)
        for flop in netlist.flops.tolist():
            self.takers.setdefault(self.fanin[flop][0], []).append(flop)

    def start(self, values, with_glitches):
        """Settles on the values that a trace gives the flops and inputs."""
        self.with_glitches = with_glitches
        low, high = Wire(0), Wire(ONES)
        self.wires = [high if value else low for value in values]
        self.wires[1] = high
        for net, kind in enumerate(self.kind):
            if kind == Kind.TIED:
                self.wires[net] = Wire(0, steady=False)
        for gate in self.gates:
            self.wires[gate] = self._evaluate(gate)
        self.unsteady, self.before = set(), {}
        self.with_cones = set()  # the nets whose cones are not empty
        self.due = {flop for flops in self.takers.values() for flop in flops}  # may differ from their inputs

    def step(self, edge, forced):
        """Plays a clock edge, at which `forced` overrides flops and inputs. `before` gets what changed."""
        wires = self.wires
        assert not any(wires[net].value for net in self.resets)
        sources = {net: wires[net].value for net in self.unsteady}
        clocked = {flop for flop in self.due if self.kind[flop] == edge}
        sources |= {flop: wires[self.fanin[flop][0]].value for flop in clocked}
        self.before, self.unsteady = {}, set()
        pending = []  # a heap of the gates to evaluate; each has a higher number than its inputs
        for net, value in (sources | forced).items():
            old = wires[net].value
            varies = value not in CONSTANTS or old not in CONSTANTS
            cone = frozenset([net]) if varies and self.with_glitches else NOTHING
            wire = Wire(value, value == old and not varies, cone)
            if not wire.steady:
                self.unsteady.add(net)
            self._drive(net, wire, pending)
        last = None
        while pending:
            gate = heapq.heappop(pending)
            if gate != last:
                self._drive(gate, self._evaluate(gate), pending)
            last = gate
        self.due -= clocked
        self.due.update(flop for net in self.before for flop in self.takers.get(net, ()))
        self.due.update(net for net in forced if self.kind[net] in EDGES)

    def previous(self, net):
        return self.before.get(net, self.wires[net]).value

    def _evaluate(self, gate):
        a, b, select = self.fanin[gate]
        return gate_output(self.kind[gate], self.wires[a], self.wires[b], self.wires[select])

    def _drive(self, net, wire, pending):
        if wire != self.wires[net]:
            self.before[net], self.wires[net] = self.wires[net], wire
            if wire.cone:
                self.with_cones.add(net)
            else:
                self.with_cones.discard(net)
            for gate in self.readers[net]:
                heapq.heappush(pending, gate)


def observations(circuit):
    """Yields what probes see in this step, as (model, net, values). An unchanged value was seen before."""
    wires = circuit.wires
    for net, old in circuit.before.items():
        if wires[net].value != old.value and wires[net].value not in CONSTANTS:
            yield "value", net, [wires[net].value]
            yield "transition", net, [wires[net].value, old.value]
    cones = {wires[net].cone: net for net in sorted(circuit.with_cones)}
    for cone, net in cones.items():
        if len(cone) <= 2 * MAX_VIEW:
            now = [wires[source].value for source in cone]
            yield "glitch", net, now
            yield "glitch+transition", net, now + [circuit.previous(source) for source in cone]


def largest_gap(view):
    """Returns by how many ones the two halves differ at most, over all XORs of the values."""
    parity, gap = LOW_HALF, 0  # with one half inverted, equal halves have HALF ones together
    for index in range(1, 1 << len(view)):
        flipped = (index & -index).bit_length() - 1  # as in a Gray code, which visits every subset
        parity ^= view[flipped]
        gap = max(gap, abs(parity.bit_count() - HALF))
    return gap


def draw(traced, rng):
    """Returns uniform samples. The first is the trace's own draw, so that the two can be compared."""
    return (rng.getrandbits(2 * HALF) & ~1) | traced


def draw_labels(labels, state, rng):
    """Samples the shares and masks. The low half has the trace's secrets, the high half random ones."""
    assert not labels.public
    values = {net: draw(state[net], rng) for net in labels.random}
    for secret in labels.secrets:
        assert secret.modulus == 2
        first, *others = (net for (net,) in secret.shares)
        traced = sum(state[net] for net in (first, *others)) % 2
        low_half = LOW_HALF if traced else 0
        high_half = rng.choice((0, ONES ^ LOW_HALF))
        values[first] = low_half | high_half
        for net in others:
            values[net] = draw(state[net], rng)
            values[first] ^= values[net]
    return values


def trace_states(execution):
    """Yields the traced value of each flop and input in each step, from the one before the labels appear."""
    trace, netlist = execution.trace, execution.built.netlist
    labelled_step = execution.first_cycle * netlist.steps_per_cycle
    if trace.starts_low:
        labelled_step += 1
    state = np.zeros(len(netlist), np.uint8)
    for step in range(trace.steps):
        events = trace.events[trace.offsets[step] : trace.offsets[step + 1]]
        state[events >> NET_SHIFT] = events & 1
        if step >= labelled_step - 1:
            yield state.tolist()


_circuits = {}  # by the key of the built core


def _circuit_of(built):
    if built.key not in _circuits:
        _circuits[built.key] = Circuit(built.netlist)
    return _circuits[built.key]


def _observed_views(execution, seed, models):
    """Plays the run on all samples, and yields (model, net, cycle, view) for each view that is tested."""
    netlist = execution.built.netlist
    inputs, flops = netlist.nets_of(Kind.INPUT).tolist(), netlist.flops.tolist()
    labels = program_labels(execution)
    rng = random.Random(seed)
    states = trace_states(execution)
    circuit = _circuit_of(execution.built)
    circuit.start(next(states), with_glitches=any("glitch" in model for model in models))
    for step, state in enumerate(states):
        cycle, phase = divmod(step, netlist.steps_per_cycle)
        if phase == 0:
            fresh = {net: draw(state[net], rng) for net in labels.volatile}
        forced = {net: CONSTANTS[state[net]] for net in inputs} | fresh
        if step == 0:
            forced |= draw_labels(labels, state, rng)
        circuit.step(EDGES[phase], forced)
        assert all(circuit.wires[flop].value & 1 == state[flop] for flop in flops)
        for model, net, values in observations(circuit):
            if model not in models:
                continue
            view = frozenset(values).difference(CONSTANTS)
            if 0 < len(view) <= MAX_VIEW:
                yield model, net, cycle, view


def simulate(execution, seed=0, models=MODELS):
    """Returns the leaks that a simulation of this run shows in these models, earliest first."""
    gap_of = cache(lambda view: largest_gap(list(view)))
    gaps = []
    test_count = 0
    for model, net, cycle, view in _observed_views(execution, seed, models):
        test_count += (1 << len(view)) - 1
        gaps.append((model, net, cycle, gap_of(view)))
    # Hoeffding: the halves differ by t or more with probability at most 2 exp(-t^2 / HALF).
    threshold = math.sqrt(HALF * math.log(2 * test_count / FALSE_ALARM))
    names = execution.built.netlist.names
    return [Leak(model, names[net], cycle, gap / HALF) for model, net, cycle, gap in gaps if gap > threshold]

"""When each gate works, so that the pipeline has the least latency and then the fewest registers.

An AND takes its early operand two cycles before its result, and its late one a cycle after that. Operand
switching (Momin, Cassiers and Standaert) gives it the operand that is ready last as the late one, which
sets the latency. A linear program then moves the gates within it. Each wire has one chain of registers for
all its readers.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import coo_array

from coco.tools.hpc2.circuit import Circuit, Gate, bits

MOST_SWITCHED = 100
"""With up to this many ANDs, the program may also switch operands where that costs no latency."""
MOST_BRANCHES = 200


class Schedule(NamedTuple):
    latency: int
    gates: dict[int, Gate]  # an AND's late operand is `a`
    ready: dict[int, int]  # the cycle of each node

    def reads(self, node: int) -> tuple[tuple[int, int], tuple[int, int]]:
        """A gate's literals, each with the cycle in which it is read."""
        is_and, a, b = self.gates[node]
        return (a, self.ready[node] - is_and), (b, self.ready[node] - 2 * is_and)

    def delays(self, circuit: Circuit) -> dict[int, int]:
        """The length of each node's chain."""
        delays = dict.fromkeys(self.ready, 0)
        outputs = ((it, self.latency) for it in bits(circuit.outputs) if it >> 1)
        for literal, cycle in (*outputs, *(it for node in self.gates for it in self.reads(node))):
            delays[literal >> 1] = max(delays[literal >> 1], cycle - self.ready[literal >> 1])
        return delays


def schedule(circuit: Circuit) -> Schedule:
    ready, gates = {it >> 1: 0 for it in bits(circuit.inputs)}, dict[int, Gate]()
    for node, (is_and, *operands) in circuit.gates().items():
        gate = gates[node] = Gate(is_and, *sorted(operands, key=lambda it: -ready[it >> 1]))
        ready[node] = max(ready[gate.a >> 1] + is_and, ready[gate.b >> 1] + 2 * is_and)
    soonest = Schedule(max(ready.get(it >> 1, 0) for it in bits(circuit.outputs)), gates, ready)
    choices = (False, True)[: 1 + (sum(it.is_and for it in gates.values()) <= MOST_SWITCHED)]
    found = [soonest, *filter(None, (_moved(circuit, soonest, it) for it in choices))]
    return min(found, key=lambda it: sum(it.delays(circuit).values()))


def _moved(circuit: Circuit, old: Schedule, may_switch: bool) -> Schedule | None:
    """Each node has three unknowns: its cycle, that of its last reader, and whether its operands switch."""
    born = {node: 3 * index for index, node in enumerate(old.ready)}
    low, high = np.zeros(3 * len(born)), np.tile([0.0, old.latency, 0], len(born))
    rows: list[tuple[dict[int, int], int]] = [({it + 1: 1, it: -1}, 0) for it in born.values()]
    for node, (is_and, a, b) in old.gates.items():
        at, switch = born[node], born[node] + 2
        high[at], high[switch] = old.latency, is_and and may_switch
        for operand, before, sign in ((born[a >> 1], is_and, -1), (born[b >> 1], 2 * is_and, 1)):
            rows.append(({at: 1, switch: sign, operand: -1}, before))
            rows.append(({operand + 1: 1, at: -1, switch: -sign}, -before))
    low[[born[it >> 1] + 1 for it in bits(circuit.outputs) if it >> 1]] = old.latency
    row, column, factor = zip(
        *((n, *it) for n, (terms, _) in enumerate(rows) for it in terms.items()), strict=True
    )
    result = milp(
        np.tile([-1, 1, 0], len(born)),
        integrality=np.ones(len(low), np.int64),
        bounds=Bounds(low, high),
        constraints=LinearConstraint(
            coo_array((factor, (row, column)), (len(rows), len(low))), [it for _, it in rows]
        ),
        options={"node_limit": MOST_BRANCHES},
    )
    if result.x is None:
        return None
    values = np.rint(result.x).astype(int).tolist()
    gates = {
        node: it._replace(a=it.b, b=it.a) if values[born[node] + 2] else it for node, it in old.gates.items()
    }
    return Schedule(old.latency, gates, {node: values[at] for node, at in born.items()})

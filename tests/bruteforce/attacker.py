"""What each probe sees, and the first cycle in which a set of them learns something."""

from functools import reduce
from itertools import combinations
from operator import or_

from bruteforce.case import CLOCK, Flop, Gate, Latch
from bruteforce.simulate import deciding_inputs, simulate
from bruteforce.tables import Space


def _gathered(views, counts):
    """Each probe also sees what it saw in the other cycles that count."""
    cycles = {cycle for _, cycle in views}
    return {
        (net, cycle): frozenset().union(*(views[net, other] for other in cycles if counts(other, cycle)))
        for net, cycle in views
    }


class Attacker:
    """The model leaves open how hard a verifier looks for concrete nets, so each probe has two views.

    In `least`, every net that is in fact constant is concrete: what leaks there must be reported. In `most`,
    only constant propagation makes a net concrete: what does not leak there must not be called a leak.
    """

    def __init__(self, case, allowance=float("inf")):
        self.case, self.space = case, Space(allowance)
        self.steps = simulate(case, self.space)
        self.least = self._views(lambda value: value.table.constant is not None, "glitch" in case.model)
        self.most = self._views(lambda value: value.plain, True)
        if case.probing == "classic":
            self.least = _gathered(self.least, lambda earlier, cycle: earlier <= cycle)
            self.most = _gathered(self.most, lambda earlier, cycle: True)
        self.first_leak = self._first_leak()
        self.space.allowance = float("inf")

    def may_see(self, probes):
        return frozenset().union(*(self.most[probe] for probe in probes))

    def settled(self, net, cycle, phase, captured):
        """A net's table in a cycle's last step, or its high one. Cycle -1 is the step before cycle 0."""
        timeline = self.case.timeline()
        if cycle == -1:
            index = max(timeline.index((0, "high")) - 1, 0)
        else:
            index = timeline.index((cycle, phase if self.case.has_phases else "high"))
        step = self.steps[index]
        return (step.captured if captured else step.values)[net].table

    def _views(self, is_concrete, shows_captured):
        """(net, cycle) -> the tables that a probe there sees."""
        views = {}
        for index, (cycle, _) in enumerate(self.case.timeline()):
            if cycle < 0:
                continue
            for net, sources in self._sources(index, is_concrete).items():
                shown = [self.steps[index].values[source] for source in sources]
                if "transition" in self.case.model:
                    shown += [self.steps[max(index - 1, 0)].values[source] for source in sources]
                if shows_captured:
                    shown += filter(None, map(self.steps[index].captured.get, sources))
                tables = {value.table for value in shown if value.table.axes}
                views[net, cycle] = views.get((net, cycle), frozenset()) | tables
        return views

    def _sources(self, index, is_concrete):
        """For each net, the nets whose values a probe on it sees in this step."""
        sources = {net: {net} for net in (CLOCK, *self.case.cells)}
        if "glitch" not in self.case.model:
            return sources
        steady = {}  # net -> level
        for net, cell in self.case.cells.items():
            if isinstance(cell, Gate):
                inputs = deciding_inputs(cell, steady)
                sources[net] = set().union(*(sources[source] for source in inputs))
                is_steady = cell.kind != "TIED" and all(source in steady for source in inputs)
            else:
                passing = self._passing(cell, self.steps[index].values, is_concrete)
                sources[net] = sources[net].union(*(sources[source] for source in passing))
                is_steady = self._holds_still(net, index, is_concrete) and all(it in steady for it in passing)
            if is_steady:
                steady[net] = self.steps[index].values[net].table.constant
        return sources

    def _passing(self, cell, values, is_concrete):
        """What shows through an open latch, or through a flop with a labelled reset."""
        load = cell.enable if isinstance(cell, Latch) else cell and cell.reset
        data = [cell.data] if isinstance(cell, Latch) else []
        if load and not is_concrete(values[load]):
            return [load, *data]
        return data if load and values[load].table.constant else []

    def _holds_still(self, net, index, is_concrete):
        step = self.steps[index]
        history = [self.steps[max(index - 1, 0)].values[net], step.values[net]]
        if isinstance(self.case.cells[net], Flop | Latch):
            history.append(step.captured[net])
        elif len(set(self.case.waves[net][index])) > 1:
            return False
        return all(is_concrete(value) and value.table is history[0].table for value in history)

    def _first_leak(self):
        needed = [sum(1 << axis for axis in secret.axes) for secret in self.space.secrets]
        widest = {}  # view -> the axes under it, as bits
        for cycle in sorted({cycle for _, cycle in self.least}):
            for view in (view for (_, when), view in self.least.items() if when == cycle):
                if not any(view <= other for other in widest):
                    widest = {other: axes for other, axes in widest.items() if not other < view}
                    widest[view] = sum(1 << axis for axis in {axis for table in view for axis in table.axes})
            for views in combinations(widest, min(self.case.order, len(widest))):
                self.space.spend(200)
                axes = reduce(or_, map(widest.get, views))
                has_all_shares = any(axes & shares == shares for shares in needed)
                if has_all_shares and self.space.reveals_a_secret(frozenset().union(*views)):
                    return cycle
        return None

"""Works out what each probe sees, and the first cycle in which a set of them learns something.

A probe is a net and a cycle. Its view is the set of the tables that it sees.
"""

from functools import partial, reduce
from itertools import combinations
from operator import or_

from bruteforce.case import CLOCK, Flop, Gate, Latch
from bruteforce.knowledge import Knowledge
from bruteforce.simulate import deciding_inputs, simulate
from bruteforce.tables import Space

_WORK_PER_COMBINATION = 200


def _plain_level(value, cycle):
    return value.table.constant if value.plain else None


def _over_cycles(views, with_later_cycles):
    """Returns the views of probes that stay in place: each also sees the earlier cycles, or all of them."""
    cycles = {cycle for _, cycle in views}
    gathered = {}
    for net, cycle in views:
        seen = [views[net, other] for other in cycles if with_later_cycles or other <= cycle]
        gathered[net, cycle] = frozenset().union(*seen)
    return gathered


def _as_bits(axes):
    return sum(1 << axis for axis in set(axes))


class Attacker:
    """An attacker enumerates all values of the labels, to see what probes on a case learn.

    The model leaves open how hard a verifier looks for concrete nets, so each probe has two views.
    In `least`, every net that is in fact constant is concrete: what leaks there must be reported. In `most`,
    only constant propagation makes a net concrete: what does not leak there must not be called a leak.
    """

    def __init__(self, case, allowance=float("inf")):
        self.case, self.space = case, Space(allowance)
        self.steps = simulate(case, self.space)
        self.knowledge = Knowledge(case, self.space, self.steps)
        self.least = self._views(self._level_on_the_path, shows_captured="glitch" in case.model)
        self.most = self._views(_plain_level, shows_captured=True)
        if case.probing == "classic":
            self.least = _over_cycles(self.least, with_later_cycles=False)
            self.most = _over_cycles(self.most, with_later_cycles=True)
        self.first_leak = self._first_leak()
        self.space.allowance = float("inf")

    def may_see(self, probes):
        return frozenset().union(*(self.most[probe] for probe in probes))

    def _level_on_the_path(self, value, cycle):
        return self.space.level(value.table, self.knowledge.least(cycle).where)

    def settled(self, net, cycle, phase, captured):
        """Returns a net's table in one step. Cycle -1 is the step before cycle 0."""
        timeline = self.case.timeline()
        if cycle == -1:
            index = max(timeline.index((0, "high")) - 1, 0)
        else:
            index = timeline.index((cycle, phase if self.case.has_phases else "high"))
        step = self.steps[index]
        values = step.captured if captured else step.values
        return values[net].table

    def _step_before(self, index):
        """Returns the step before this one. The first step stands in for its own past."""
        return self.steps[max(index - 1, 0)]

    def _views(self, level_in, shows_captured):
        """Returns the view of each probe. `level_in` gives a value's level in a cycle, if it is concrete."""
        views = {}
        for index, (cycle, _) in enumerate(self.case.timeline()):
            if cycle < 0:
                continue
            step, before = self.steps[index], self._step_before(index)
            for net, sources in self._sources(index, partial(level_in, cycle=cycle)).items():
                shown = [step.values[source] for source in sources]
                if "transition" in self.case.model:
                    shown += [before.values[source] for source in sources]
                if shows_captured:
                    shown += [step.captured[source] for source in sources if source in step.captured]
                tables = {value.table for value in shown if value.table.axes}
                views[net, cycle] = views.get((net, cycle), frozenset()) | tables
        return views

    def _sources(self, index, level_of):
        """Returns, for each net, the nets whose values a probe on it sees in this step."""
        sources = {net: {net} for net in (CLOCK, *self.case.cells)}
        if "glitch" not in self.case.model:
            return sources
        values = self.steps[index].values
        steady = {}  # net -> level
        for net, cell in self.case.cells.items():
            if isinstance(cell, Gate):
                inputs = deciding_inputs(cell, steady)
                sources[net] = set()
                may_be_steady = cell.kind != "TIED"
            else:
                inputs = self._passing(cell, values, level_of)
                may_be_steady = self._holds_still(net, index, level_of)
            for source in inputs:
                sources[net] |= sources[source]
            if may_be_steady and all(source in steady for source in inputs):
                steady[net] = level_of(values[net])
        return sources

    def _passing(self, cell, values, level_of):
        """Returns the nets that show through an open latch, or through a flop with a labelled reset."""
        if isinstance(cell, Latch):
            enable = values[cell.enable]
            if level_of(enable) is None:
                return [cell.enable, cell.data]
            if level_of(enable):
                return [cell.data]
        elif isinstance(cell, Flop) and cell.reset and level_of(values[cell.reset]) is None:
            return [cell.reset]
        return []

    def _holds_still(self, net, index, level_of):
        """Returns whether an input, a flop or a latch is concrete, and keeps its level through a step."""
        step = self.steps[index]
        history = [self._step_before(index).values[net], step.values[net]]
        if isinstance(self.case.cells[net], Flop | Latch):
            history.append(step.captured[net])
        elif len(set(self.case.waves[net][index])) > 1:
            return False
        return set(map(level_of, history)) in ({0}, {1})

    def _first_leak(self):
        """Returns the first cycle by which as many probes as the order allows reveal a secret, or None.

        A branch that no declassified value decides counts too.
        """
        stray_branch = self.knowledge.first_stray_branch
        widest = {}  # each view so far that is part of no other -> the axes under it, as bits
        if stray_branch is not None and stray_branch < 0:
            return stray_branch
        for cycle in sorted({cycle for _, cycle in self.least}):
            for (_, probed_cycle), view in self.least.items():
                if probed_cycle == cycle and not any(view <= other for other in widest):
                    widest = {other: axes for other, axes in widest.items() if not other < view}
                    widest[view] = _as_bits(axis for table in view for axis in table.axes)
            if cycle == stray_branch or self._some_combination_leaks(widest, self.knowledge.least(cycle)):
                return cycle
        return None

    def _some_combination_leaks(self, axes_by_view, given):
        sharings = [_as_bits(secret.axes) for secret in self.space.secrets]
        for views in combinations(axes_by_view, min(self.case.order, len(axes_by_view))):
            self.space.spend(_WORK_PER_COMBINATION)
            axes = reduce(or_, map(axes_by_view.get, views))
            has_all_shares = any(axes & shares == shares for shares in sharings)
            if has_all_shares and self.space.reveals_a_secret(frozenset().union(*views), given):
                return True
        return False

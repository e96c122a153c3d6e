"""Higher orders: finds the sets of probes that leak together, one component at a time."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from coco import _kernel
from coco.solver import choices
from coco.solver.choices import Found
from coco.solver.judgement import Judgement
from coco.solver.ladder import Ladder
from coco.solver.shapes import shape_of

MOST_SPLIT_NODES = 400_000
"""At order 2, a longer run with many views is searched in one piece, since splitting it takes seconds."""
MOST_FALSE_ALARMS = 200_000
"""SAT is asked once the trails have left this many pairs of a component to the sweep."""
JUDGEMENT_COST = 100
"""A pair that the sweep leaves to the ladder counts as this many false alarms."""
FEW_VIEWS = 3000
"""Up to this many views are cheap to sweep pair by pair, so SAT gets only one call on them."""


@dataclass(frozen=True)
class Hit:
    """Probes that leak together, or may. No probe can be left out."""

    probes: tuple[tuple[int, int], ...]  # net and cycle, earliest first
    judgement: Judgement

    @property
    def cycle(self) -> int:
        """The cycle of the last probe."""
        return self.probes[-1][1]


class ProbeSearch:
    """A probe search finds sets of at most `order` probes that are not secure."""

    def __init__(self, engine: _kernel.Engine, ladder: Ladder, order: int) -> None:
        self._engine, self._ladder, self._order = engine, ladder, order
        self._follows_trails = order == 2 and not ladder.baseline
        self._known: dict[object, list[Found]] = {}  # the results for the components so far, by shape
        self.has_skipped = False  # whether sets beside an unproven one were left unjudged

    def components(self, end: int) -> list[_kernel.Component]:
        """Returns the views of the cycles before `end`, in pieces that can be searched one by one."""
        nodes, views = self._engine.history_size
        if self._follows_trails and nodes > MOST_SPLIT_NODES and views > choices.MOST_VIEWS:
            return [self._engine.whole(end)]
        return self._engine.components(end)

    def hits(self, component: _kernel.Component) -> Iterator[Hit]:
        """Yields sets of a component's probes that are not secure, the earliest among them."""
        for views, judgement in self._recalled_or_found(component):
            if judgement.status != "secure":
                yield Hit(tuple(map(component.probe, views)), judgement)

    def _recalled_or_found(self, component: _kernel.Component) -> Iterator[Found]:
        # A shape says nothing of what is declassified, so it is of no use once a value is.
        if self._ladder.known_values or not component.problem.key():
            yield from self._find(component)
            return
        cycles = tuple(cycle for _, cycle in component.probes)
        shape = shape_of(component.problem), repr(component.views), cycles
        if shape in self._known:
            self._ladder.settled["same component"] += 1
            sets = [views for views, _ in self._known[shape]]
            judgements = self._ladder.judge([component.nodes(list(views)) for views in sets])
            yield from zip(sets, judgements, strict=True)
            return
        kept = []
        for found in self._find(component):
            kept.append(found)
            yield found
        self._known[shape] = kept

    def _find(self, component: _kernel.Component) -> Iterator[Found]:
        return self._pairs(component) if self._follows_trails else self._choices(component)

    def _choices(self, component: _kernel.Component) -> Iterator[Found]:
        for views, judgement in choices.earliest_sets(component, self._order, self._ladder):
            self.has_skipped |= judgement.status == "unproven"
            yield views, judgement

    def _pairs(self, component: _kernel.Component) -> Iterator[Found]:
        """Judges the pairs that the kernel leaves open, in the order of time, up to the first that leaks."""
        search = self._engine.pair_search(component)
        may_ask_sat = len(component) <= choices.MOST_VIEWS
        judged = 0
        try:
            while progress := self._ladder.workers.map(_kernel.PairSearch.advance, [search])[0]:
                pairs, swept = progress
                judgements = self._ladder.judge(list(map(component.nodes, pairs)))
                for pair, judgement in zip(pairs, judgements, strict=True):
                    if judgement.status != "secure":
                        yield tuple(pair), judgement
                    if judgement.status == "leak":
                        return
                judged += len(pairs)
                if not may_ask_sat or swept + JUDGEMENT_COST * judged <= MOST_FALSE_ALARMS:
                    continue
                may_ask_sat = False
                if len(component) > FEW_VIEWS:
                    yield from self._choices(component)
                    return
                if choices.is_uncorrelated(component, self._order, self._ladder):
                    return
        finally:
            search.stop()

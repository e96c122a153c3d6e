"""Any order: SAT chooses the probes, and the ladder judges them."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random
from typing import Any

from coco import _kernel
from coco.solver.correlation import Formula, encode, solve
from coco.solver.judgement import Judgement
from coco.solver.ladder import Ladder
from coco.support.monitor import Stopped

MOST_VIEWS = 20_000
"""The most views in one component."""
MOST_NODES = 100_000
"""A larger component is searched without its correlation sets."""
CANDIDATES = 8
"""How many sets of probes are judged at a time. It does not follow --jobs, and so neither do findings."""
CONFLICTS = 10_000
"""Per call of the solver."""
GUIDED_CALLS = 10
"""How many calls may end without an answer before the correlation sets are set aside."""

Found = tuple[tuple[int, ...], Judgement]
"""Views of a component, ascending and so by cycle, and what they show together."""


def is_uncorrelated(component: _kernel.Component, order: int, ladder: Ladder) -> bool:
    """Returns whether one call of SAT proves that no correlation set of `order` views reaches a secret."""
    search = _Search(component, component.widest(list(range(len(component)))), order, ladder)
    answers = ladder.workers.map(
        lambda solver: solve(solver, CONFLICTS, search.guide), [search.formula.solver()]
    )
    return answers == [False]


def earliest_sets(component: _kernel.Component, order: int, ladder: Ladder) -> Iterator[Found]:
    """Search the whole run. Then halve the time, to the first confirmed leak and to the first doubt."""
    cycles = [cycle for _, cycle in component.probes]
    found: dict[tuple[int, ...], str] = {}
    searched: list[int] = []

    def search_until(bound: int) -> Iterator[Found]:
        views = component.widest([view for view, cycle in enumerate(cycles) if cycle <= bound])
        if len(views) > 1:
            for doubtful, judgement in _Search(component, views, order, ladder).run():
                if doubtful not in found:
                    found[doubtful] = judgement.status
                    yield doubtful, judgement
        searched.append(bound)

    yield from search_until(cycles[-1])
    for wanted in (("leak",), ("leak", "unproven")):
        while ends := [cycles[views[-1]] for views, status in found.items() if status in wanted]:
            clean = max((bound for bound in searched if bound < min(ends)), default=-1)
            if clean == min(ends) - 1:
                break
            yield from search_until((clean + min(ends)) // 2)


class _Search:
    """Covers all sets of `order` views with sets that are proved, or finds one that cannot be."""

    def __init__(self, component: _kernel.Component, views: list[int], order: int, ladder: Ladder) -> None:
        if len(views) > MOST_VIEWS:
            raise Stopped(
                f"{len(views):,} views depend on one another; SAT can search at most {MOST_VIEWS:,}"
            )
        self.component, self.ladder = component, ladder
        self.formula = Formula()
        self.chosen = {view: self.formula.variable() for view in views}
        self.formula.exactly(min(order, len(views)), list(self.chosen.values()))
        # While this is assumed, only probes whose correlation sets reach a secret are proposed.
        self.guide = [self._correlated()] if ladder.baseline or len(component.problem) <= MOST_NODES else []
        self.patience = GUIDED_CALLS
        self.rng = Random(0)

    def _correlated(self) -> int:
        """Returns a variable that is true only where the chosen views' correlation sets reach a secret."""
        picks, wholes = encode(self.formula, self.component.problem)
        seen_by: list[list[int]] = [[] for _ in picks]
        roots = self.component.views
        for view, chosen in self.chosen.items():
            for root in roots[view]:
                seen_by[root].append(chosen)
        self.formula.clauses += [[-pick, *views] for pick, views in zip(picks, seen_by, strict=True)]
        correlated = self.formula.variable()
        self.formula.clauses.append([-correlated, *wholes])
        return correlated

    def run(self) -> Iterator[Found]:
        """Sets of views that are not secure, up to the first round that confirms one."""
        solver = self.formula.solver()
        while candidates := self.ladder.workers.map(self._propose, [solver])[0]:
            judgements = self.ladder.judge(list(map(self.component.nodes, candidates)))
            judged = list(zip(candidates, judgements, strict=True))
            for views, judgement in judged:
                if judgement.status == "secure":
                    continue
                fewest, their_judgement = self._fewest(views, judgement)
                yield fewest, their_judgement
                if judgement.status == "unproven":
                    # The run cannot be secure any more. Without this view, the search moves on to others.
                    solver.add_clause([-self.chosen[fewest[-1]]])
            if any(judgement.status == "leak" for _, judgement in judged):
                return
            cleared = [views for views, judgement in judged if judgement.status == "secure"]
            self._block_around(cleared, solver)

    def _propose(self, solver: Any) -> list[list[int]]:
        """Asks SAT for the next few sets of views that nothing has ruled out."""
        candidates: list[list[int]] = []
        while len(candidates) < CANDIDATES:
            self.ladder.workers.checkpoint()
            answer = solve(solver, CONFLICTS, self.guide)
            if answer is None:
                self.patience -= 1
                if self.patience <= 0 and not self.ladder.baseline:
                    self.guide = []
            elif answer:
                model = solver.get_model()
                candidates.append([view for view, chosen in self.chosen.items() if model[chosen - 1] > 0])
                solver.add_clause([-self.chosen[view] for view in candidates[-1]])
            else:
                break
        return candidates

    def _block_around(self, cleared: list[list[int]], solver: Any) -> None:
        """Grow each cleared set as far as it stays secure, and rule out all the probes inside it."""
        if self.ladder.baseline:
            return
        orders = [self.rng.sample(list(self.chosen), len(self.chosen)) for _ in cleared]
        tasks = zip(cleared, orders, strict=True)
        for grown in self.ladder.workers.map(lambda task: self.component.grow(*task), tasks):
            if grown:
                inside = set(grown)
                solver.add_clause([chosen for view, chosen in self.chosen.items() if view not in inside])

    def _fewest(self, views: list[int], judgement: Judgement) -> Found:
        """Leave out views, the latest first, for as long as the status stays."""
        for view in reversed(views):
            rest = [other for other in views if other != view]
            if len(rest) < 2:
                continue
            judgement_of_rest = self.ladder.judge_one(self.component.nodes(rest))
            if judgement_of_rest.status == judgement.status:
                views, judgement = rest, judgement_of_rest
        return tuple(views), judgement

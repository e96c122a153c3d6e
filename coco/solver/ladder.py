"""The steps of the ladder after the kernel's support and sweep, with each shape solved once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from time import monotonic

from coco import _kernel
from coco.solver.correlation import suspect_roots
from coco.solver.exact import LARGE_TABLE, SMALL_TABLE, judge_exactly
from coco.solver.faint import LongSampling
from coco.solver.given import Given
from coco.solver.judgement import SECURE, Judgement
from coco.solver.sampling import judge_by_sampling
from coco.solver.shapes import shape_of
from coco.solver.wider import WiderTables
from coco.solver.words import WordProver
from coco.solver.workers import POLL_SECONDS, Workers

# Budgets count work, never time, so that a verdict is the same on every machine.
MOST_SAT_NODES = 5000
SAT_CONFLICTS = 20_000
BASELINE_CONFLICTS = 2_000_000
CUT_TABLES = 400
LIGHT_SAMPLING, FULL_SAMPLING = 1 << 20, 1 << 28
LEAST_EFFORT, SHAPE_EFFORT = 200, 50_000
"""A problem counts as at least this many nodes, and solving a new shape as this many more."""
WORK_PER_EFFORT = 1 << 13
"""This many word operations of long sampling count as one node."""
VIEWS_AT_ONCE = 16
"""Per thread, and fewer where reducing them is slow: nothing can interrupt that."""


@dataclass(frozen=True)
class _Solved:
    step: str
    judgement: Judgement
    secrets: list[int]
    publics: list[int]


class Ladder:
    """Judges sets of nodes. With `baseline`, only by correlation sets, which confirm nothing."""

    def __init__(self, engine: _kernel.Engine, workers: Workers, baseline: bool) -> None:
        self.workers, self.baseline = workers, baseline
        self.settled = Counter[str]()
        self.effort = 0  # the nodes of all the problems so far
        self.futile_effort = 0  # the part of that which has left its problems unproven
        self.most_nodes: int | None = None  # if set, a larger problem gets only the cuts
        self._engine = engine
        self._words = WordProver(engine, workers)
        self._wider_tables = WiderTables(engine, workers)
        self._long_sampling = LongSampling(workers.checkpoint)
        self._shapes: dict[bytes, _Solved] = {}
        self._counted: set[bytes] = set()
        self.known_values = 0  # how many of the engine's declassified values the attacker knows
        self._given: Given | None = None
        self._has_forgotten = False  # as the engine says; the workers must not ask it themselves

    def declassify(self, known_values: int) -> None:
        """Lets the attacker know the engine's first declassified values, in all that is judged next."""
        if known_values != self.known_values:
            self.known_values, self._given = known_values, None

    def drop_doubts(self) -> None:
        """Forgets each shape that was not proved. With the history freed, those got no fair trial."""
        doubted = [shape for shape, solved in self._shapes.items() if solved.judgement.status != "secure"]
        for shape in doubted:
            step = self._shapes.pop(shape).step
            if shape in self._counted:
                self._counted.remove(shape)
                self.settled[step] -= 1
                self.effort -= SHAPE_EFFORT

    def judge(self, views: list[list[int]]) -> Iterator[Judgement]:
        """One for each view, a few at a time. The evidence of a leak observes nodes of its view."""
        self._has_forgotten = self._engine.has_forgotten
        if self.baseline:
            yield from self._judge_bits(views)
            return
        by_words = self._words.proved(views)
        others = self._judge_bits([view for view, proved in zip(views, by_words, strict=True) if not proved])
        for proved in by_words:
            if proved:
                self.settled["words"] += 1
            yield SECURE if proved else next(others)

    def proved_in_haste(self, views: list[tuple[int, list[int]]]) -> Iterator[int]:
        """Takes views with their nodes, and yields those that words or a shared table prove."""
        others = []
        by_words = self._words.proved([nodes for _, nodes in views], in_haste=True)
        for (view, nodes), is_proved in zip(views, by_words, strict=True):
            if is_proved:
                self.settled["words"] += 1
                yield view
            else:
                others.append((view, nodes))
        for view in self._wider_tables.proved_by_cycle(others):
            self.settled["exact"] += 1
            yield view

    def _judge_bits(self, views: list[list[int]]) -> Iterator[Judgement]:
        """Judges views by the steps that work on single bits."""
        start, size = 0, self.workers.jobs
        while start < len(views):
            started = monotonic()
            in_hand = views[start : start + size]
            by_terms = [not self.baseline and self._wider_tables.is_proved_by_terms(view) for view in in_hand]
            unproved = [[] if is_proved else view for view, is_proved in zip(in_hand, by_terms, strict=True)]
            problems = self._engine.reduce(unproved)
            start += size
            quick = monotonic() - started < POLL_SECONDS
            size = min(2 * size, VIEWS_AT_ONCE * self.workers.jobs) if quick else self.workers.jobs
            reduced = [[(shape_of(part), part) for part in parts] for parts in problems]
            self._solve_new(chain.from_iterable(reduced))
            for view, parts, is_proved in zip(in_hand, reduced, by_terms, strict=True):
                if is_proved:
                    self.settled["exact"] += 1
                elif not parts:
                    self.settled["support" if self.baseline else "sweep"] += 1
                judgement = _combine([self._recall(shape, part) for shape, part in parts])
                if self.known_values and judgement.status != "secure":
                    judgement = self._judge_given_the_values(view)
                yield judgement

    def _judge_given_the_values(self, view: list[int]) -> Judgement:
        """Judges a view that is not secure for all values of the stand-ins, which need not be a real leak."""
        parts = [(shape_of(part), part) for part in self._engine.reduce_real(view)]
        self._solve_new(parts)
        given = self._given = self._given or Given(self._engine.declassified(self.known_values))
        judgements = [self._recall(shape, part) for shape, part in parts]
        if self.baseline:
            return _combine(judgements)
        return _combine(
            [given.narrow(part, plain) for (_, part), plain in zip(parts, judgements, strict=True)]
        )

    def judge_one(self, view: list[int]) -> Judgement:
        return next(self.judge([view]))

    def _solve_new(self, parts: Iterable[tuple[bytes, _kernel.Problem]]) -> None:
        new: dict[bytes, _kernel.Problem] = {}
        for shape, part in parts:
            if shape not in self._shapes:
                new.setdefault(shape, part)
        results = self.workers.map(self._climb, new.values())
        for (shape, part), (step, judgement) in zip(new.items(), results, strict=True):
            self._shapes[shape] = _Solved(step, judgement, _secrets(part), part.publics)

    def _recall(self, shape: bytes, part: _kernel.Problem) -> Judgement:
        """Returns the judgement of a solved shape in the terms of one of its problems.

        The work is counted here, so that the counts do not depend on how many views were in hand.
        """
        solved, first_use = self._shapes[shape], shape not in self._counted
        self._counted.add(shape)
        if first_use and solved.step == "unproven":
            solved = self._shapes[shape] = self._sample_longer(part, solved)
        self.settled[solved.step if first_use else "same shape"] += 1
        effort = max(len(part), LEAST_EFFORT)
        if first_use:
            effort += SHAPE_EFFORT
        self.effort += effort
        if solved.judgement.status == "unproven" and not self._has_forgotten:
            self.futile_effort += effort
        if solved.judgement.status == "secure":
            return SECURE
        judgement = solved.judgement.renamed(
            dict(zip(solved.secrets, _secrets(part), strict=True)),
            dict(zip(solved.publics, part.publics, strict=True)),
        ).without(_kernel.NO_SECRET)
        if judgement.evidence:
            return judgement.observing(part.origin(list(judgement.evidence.observed)))
        return judgement

    def _sample_longer(self, problem: _kernel.Problem, unproven: _Solved) -> _Solved:
        """Gives a problem its last chance. The run has one allowance for that, so problems take turns."""
        if self.baseline or self._is_too_large(problem) or self._has_forgotten:
            return unproven

        earlier_work = self._long_sampling.work
        (leak,) = self.workers.map(self._long_sampling.judge, [problem])
        if leak is None:
            return unproven
        self.effort += (self._long_sampling.work - earlier_work) // WORK_PER_EFFORT
        return _Solved("sampling", leak, _secrets(problem), problem.publics)

    def _is_too_large(self, problem: _kernel.Problem) -> bool:
        return self.most_nodes is not None and len(problem) > self.most_nodes

    def _climb(self, problem: _kernel.Problem) -> tuple[str, Judgement]:
        """The step that settles a problem, and how."""
        unproven = "unproven", Judgement("unproven", tuple(_secrets(problem)))
        if self.baseline:
            return ("sat", SECURE) if suspect_roots(problem, BASELINE_CONFLICTS) == [] else unproven
        # Neither correlation sets nor cuts can use a mask below a modulus, so they would toil in vain.
        if _kernel.NO_SECRET in _secrets(problem) and (judgement := judge_exactly(problem, LARGE_TABLE)):
            return "exact", judgement
        if self._is_too_large(problem):
            return ("cut", SECURE) if problem.prove_by_cuts(CUT_TABLES) else unproven
        suspects = suspect_roots(problem, SAT_CONFLICTS) if len(problem) <= MOST_SAT_NODES else None
        if suspects == []:
            return "sat", SECURE
        steps: tuple[tuple[str, Callable[[], Judgement | None]], ...] = (
            ("exact", lambda: judge_exactly(problem, SMALL_TABLE)),
            ("sampling", lambda: judge_by_sampling(problem, suspects or [], LIGHT_SAMPLING)),
            ("cut", lambda: SECURE if problem.prove_by_cuts(CUT_TABLES) else None),
            ("exact", lambda: judge_exactly(problem, LARGE_TABLE)),
            ("exact", lambda: _confirm_exactly(problem, suspects)),
            ("sampling", lambda: judge_by_sampling(problem, suspects or [], FULL_SAMPLING)),
        )
        for step, attempt in steps:
            if step == "sampling" and self._has_forgotten:  # It proves nothing, and no witness would count.
                continue
            self.workers.checkpoint()
            if judgement := attempt():
                return step, judgement
        return unproven


def _secrets(problem: _kernel.Problem) -> list[int]:
    return [name for name, *_ in problem.sharings]


def _confirm_exactly(problem: _kernel.Problem, suspects: list[int] | None) -> Judgement | None:
    """The XOR that SAT suspects often has a small table where the whole view has not."""
    if not suspects or len(problem.roots) == 1:
        return None
    for part in problem.parity(suspects):
        judgement = judge_exactly(part, SMALL_TABLE)
        if judgement and judgement.evidence:
            return replace(judgement.observing(suspects), suspects=tuple(_secrets(problem)))
    return None


def _combine(parts: list[Judgement]) -> Judgement:
    """Independent parts are secure if each is. Of several leaks, the largest is the witness."""
    for status in ("leak", "unproven"):
        if worst := [part for part in parts if part.status == status]:
            secrets = tuple(sorted({name for part in worst for name in part.secrets}))
            chances = [part.evidence.probabilities if part.evidence else (0, 0) for part in worst]
            biases = [abs(first - second) for first, second in chances]
            suspects = {name for part in parts for name in (*part.secrets, *part.suspects)}
            evidence = worst[biases.index(max(biases))].evidence
            unsure = tuple(name for part in worst for name in part.unsure)
            return Judgement(worst[0].status, secrets, evidence, tuple(sorted(suspects)), unsure)
    return SECURE

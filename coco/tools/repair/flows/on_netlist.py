"""The search for a repair on a core's netlist, where only trials show what a remedy does."""

from __future__ import annotations

from dataclasses import replace

from coco.cpu import Core
from coco.isa.registers import SP
from coco.program.model import Program
from coco.simulation.values import labelled_places
from coco.tools.repair.causes import Cause, causes_of
from coco.tools.repair.draft import Draft, Pad
from coco.tools.repair.flows.search import (
    LONGEST_TRIMMED,
    NO_REMEDY,
    WINDOW,
    WRONG_BRANCH,
    WRONG_VALUE,
    Search,
)
from coco.tools.repair.growing import Grower, Stuck
from coco.tools.repair.listing import Line
from coco.tools.repair.schedule import Scheduler
from coco.tools.repair.shares import Share, handled_shares
from coco.tools.repair.trial import LONG_RUN, Trials
from coco.tools.repair.trimming import Trimmer

ON_STACK, ON_RNG = "-8(sp)", "%lo(coco_rng)(zero)"


class NetlistSearch(Search):
    """This search adds ever stronger padding where the findings point, and then takes out what it can."""

    def __init__(self, original: Program, lines: list[Line], trials: Trials, core: Core) -> None:
        self.labelled = frozenset(place.register for place in labelled_places(original) if place.register)
        self.spots = self._spots(original, lines)
        self.distance = max(len(core.stages) - 1, 1)
        super().__init__(original, Draft(tuple(lines), self.spots[0]), trials)

    def run(self) -> Draft:
        self.trials.horizon = WINDOW if self.cycles_before > LONG_RUN else None
        while (causes := causes_of(self.plain, self.trials)) is None:
            if not self._look_further():
                return self.plain
        if self.cycles_before > LONG_RUN and causes:
            self.trials.horizon = min(it.finding.cycle for it in causes) + WINDOW
        self._require_sound_masking()
        first_horizon = self.trials.horizon
        for start in (
            self._scheduled(causes),
            *(replace(self.plain, spot=it) for it in self.spots[::-1]),
        ):
            self.trials.horizon = first_horizon
            try:
                return self._repaired(start)
            except Stuck as stuck:
                (causes,) = stuck.args
        if self.trials.horizon != first_horizon:
            self._require_sound_masking()
        raise self._refusal(NO_REMEDY, causes)

    def _repaired(self, start: Draft) -> Draft:
        """Trimming takes many trials, so it is done only while they are short."""
        draft = self._grown(start)
        if (self.trials.horizon or self.cycles_before) <= LONGEST_TRIMMED:
            self.trials.stage = "Removing what is not needed"
            draft = Trimmer(draft, self.trials, self.final, self.labelled).trim()
        while self._look_further():
            draft = self._grown(draft)
        return draft

    def _grown(self, start: Draft) -> Draft:
        self.trials.stage = "Adding remedies"
        return Grower(start, self.trials, self.final, self.distance, self._is_same).grow()

    def _require_sound_masking(self) -> None:
        """Settled values that leak even with all instructions apart are the algorithm's own.

        Only a wide memory combines two symbols that no instruction reads together.
        """
        settings, draft = replace(self.trials.settings, model="value"), self.plain
        for _ in range(2):
            causes = causes_of(draft, self.trials, settings)
            if not causes or all(len(cause.symbols) > 1 and not cause.registers for cause in causes):
                return
            draft = replace(
                draft, pads={it.key: Pad(nops=self.distance + 2) for it in draft.lines if it.is_instruction}
            )
        if causes and causes[0].finding.mechanism == "control":
            raise self._refusal(WRONG_BRANCH, causes)
        if causes and any(cause.finding.status == "leak" for cause in causes):
            raise self._refusal(WRONG_VALUE, causes)

    def _scheduled(self, causes: list[Cause]) -> Draft:
        built, shares = self.trials.build(self.plain), dict[int, frozenset[Share]]()
        for pc, handled in handled_shares(self.trials.run(built.program)):
            if line := built.line_at(pc):
                shares[line.key] = shares.get(line.key, frozenset()) | handled
        scheduler = Scheduler(shares, self.distance, self.trials.settings.order)
        lines, nops = scheduler.arrange(
            self.plain.lines, {it.key for cause in causes for it in cause.culprits}
        )
        unit = causes[0].finding.unit or "" if causes else ""
        return Draft(tuple(lines), self.spots[0], {key: Pad(unit, nops=count) for key, count in nops.items()})

    def _is_same(self, draft: Draft) -> bool:
        """Whether data may move so. Only runs can tell, and they must reach every instruction."""
        built = self.trials.build(self.plain)
        lines = map(built.line_at, set(self.trials.run(built.program, to_end=True).retired.tolist()))
        if {it.key for it in self.plain.lines if it.is_plain} - {it.key for it in lines if it}:
            return False
        return not self.difference(draft, self.trials.build(draft).program, runs=2)

    def _spots(self, original: Program, lines: list[Line]) -> list[str]:
        """Where dummy accesses may go: below the stack pointer if it is one, or to the random word."""
        moves = all(it.op == "addi" and it.reads == {SP} for it in lines if SP in it.writes)
        below = any(it.is_access and it.operands[-1].startswith("-") and SP in it.reads for it in lines)
        spots = [ON_STACK] * (moves and not below and SP not in {*self.labelled, *original.registers})
        return [ON_RNG, *spots] if original.rng_address else [*spots, ON_RNG]

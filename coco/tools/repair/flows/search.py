"""What the search for a repair needs on any processor."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence

from coco.program.model import Program
from coco.report.terminal import headline
from coco.support.errors import CocoError
from coco.tools.repair.causes import Cause
from coco.tools.repair.draft import Draft
from coco.tools.repair.equivalence import difference
from coco.tools.repair.flow import final_registers
from coco.tools.repair.relocation import Relocation
from coco.tools.repair.trial import Trials

WINDOW = 1200
"""How many cycles of a long run the search sees at first, behind its first leak."""
LONGEST_TRIMMED = 6000
"""Cycles. Trimming takes many trials, so the search trims no longer run, nor a longer part of one."""

NO_REMEDY = "no remedy helps against this"
WRONG_VALUE = "the masking itself is wrong: this leaks with no glitch or transition"
WRONG_BRANCH = "the masking itself is wrong: no padding hides a branch on a share"


class Unrepairable(CocoError):
    """The program has no repair that coco can find. `exit_code` is that of a leak, or of `unproven`."""

    def __init__(self, cause: str, exit_code: int) -> None:
        super().__init__(cause)
        self.exit_code = exit_code


class Search(ABC):
    """A search turns `plain`, the listing of the original program, into a draft that is secure."""

    def __init__(self, original: Program, plain: Draft, trials: Trials) -> None:
        self.original, self.plain, self.trials = original, plain, trials
        self.final = final_registers(original)
        self.cycles_before = trials.run(original).cycles

    @abstractmethod
    def run(self) -> Draft:
        """Returns the secure draft, or raises `Unrepairable`."""

    def difference(self, draft: Draft, built: Program, runs: int) -> str | None:
        """Returns what the draft, which is `built`, computes differently from the original."""
        relocation = Relocation(self.original, self.plain, draft, self.trials)
        return difference(self.original, built, relocation, self.final, self.trials, runs)

    def _look_further(self) -> bool:
        """Lets the trials see more of the run. Returns False if they see all of it already."""
        if (horizon := self.trials.horizon) is None:
            return False
        self.trials.horizon = 4 * horizon if 4 * horizon < self.cycles_before else None
        return True

    def _refusal(self, summary: str, causes: Sequence[Cause]) -> Unrepairable:
        """Returns the error that names the user's lines behind the first cause."""
        if not causes:
            return Unrepairable("the verifier reaches no verdict on this program; `coco verify` says why", 3)
        first = next((cause for cause in causes if cause.finding.status == "leak"), causes[0])
        own = {line.key: line for line in self.plain.lines}
        culprits = [line for line in first.culprits if not line.reason or line.origin] or first.culprits
        lines = dict.fromkeys(
            f"{own[line.key].origin}  {' '.join(own[line.key].text(self.trials.numbered).split())}"
            for line in culprits
        )
        text = "\n  ".join([f"{summary}:", headline(first.finding), *lines])
        return Unrepairable(text, 1 if first.finding.status == "leak" else 3)

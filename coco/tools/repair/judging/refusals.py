"""Tells a fault of the masking itself from a leak that no remedy reaches, and names the user's lines."""

from __future__ import annotations

import re
from collections.abc import Sequence

from coco.cpu import Core
from coco.report.model import Finding
from coco.report.terminal import headline
from coco.support.errors import CocoError
from coco.tools.repair.code.layout import Layout
from coco.tools.repair.judging.judge import Judge
from coco.tools.repair.moves.changes import separation, with_changes
from coco.tools.repair.moves.editing import Editor

NO_REMEDY = "no remedy helps against this"
WRONG_VALUE = "the masking itself is wrong: this leaks with no glitch or transition"
WRONG_BRANCH = "the masking itself is wrong: no padding hides a branch on a share"


class Unrepairable(CocoError):
    """The program has no repair that coco can find. `exit_code` is that of a leak, or of `unproven`."""

    def __init__(self, cause: str, exit_code: int) -> None:
        super().__init__(cause)
        self.exit_code = exit_code


class Incurable(Unrepairable):
    """The program's own instructions are the cause, and not a limit of the search."""


class Examiner:
    """An examiner words a refusal only from what the verifier finds with the run's whole history."""

    def __init__(self, editor: Editor, judge: Judge) -> None:
        self._editor, self._judge = editor, judge

    def require_sound_masking(self, layout: Layout, cycles: int) -> None:
        """Refuses settled values that leak within so many cycles, even with all instructions apart."""
        core = self._editor.workshop.core
        findings = self._faults(layout, cycles)
        if findings and isinstance(core, Core):
            gap = len(core.stages) + 2
            apart = {index: [separation(gap)] for index in layout.extents}
            layout = self._editor.laid_out(with_changes(layout.entries, apart))
            findings = self._faults(layout, (gap + 1) * cycles)
        if findings:
            summary = WRONG_BRANCH if findings[0].mechanism == "control" else WRONG_VALUE
            raise self.refusal(summary, layout, findings)

    def refusal(self, summary: str, layout: Layout, findings: Sequence[Finding]) -> Unrepairable:
        """Returns the error that names the user's lines behind a finding, if possible a confirmed one."""
        first = next((finding for finding in findings if finding.status == "leak"), findings[0])
        indices = [layout.index_at(culprit.pc) for culprit in first.instructions]
        blamed = [layout.entries[index].line for index in indices if index is not None]
        own = {entry.line.key: entry.line for entry in self._editor.plain.entries}
        lines = [own[line.key] for line in [line for line in blamed if line.origin] or blamed]
        numbered = self._editor.workshop.numbered
        named = dict.fromkeys(f"{line.origin}  {' '.join(line.text(numbered).split())}" for line in lines)
        return Incurable(
            "\n  ".join([f"{summary}:", headline(first), *named]), 1 if first.status == "leak" else 3
        )

    def _faults(self, layout: Layout, cycles: int) -> list[Finding]:
        """Only a wide memory combines two symbols that no instruction reads together, and data can move."""
        findings = self._judge.report(layout.program, cycles, model="value").findings
        certain = [each for each in findings if each.status == "leak" or each.mechanism == "control"]
        return [each for each in certain if len(symbols_of(each)) < 2 or registers_of(each)]


def registers_of(finding: Finding) -> set[int]:
    """Returns the registers of RV32 in which the bits of a finding lie."""
    return {int(holder[1:]) for holder in _holders(finding) if re.fullmatch(r"x\d+", holder)}


def symbols_of(finding: Finding) -> set[str]:
    """Returns the data in which the bits of a finding lie."""
    return {holder.partition("+")[0] for holder in _holders(finding) if not re.fullmatch(r"[xr]\d+", holder)}


def _holders(finding: Finding) -> set[str]:
    if finding.witness is None:
        return set(finding.holders)
    return {bit.holder for bit in finding.witness.bits if bit.holder}

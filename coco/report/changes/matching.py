"""Pairs the causes of two reports. A cause that may be another one counts as new."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from coco.report.changes.lines import LineMap
from coco.report.context import Mark
from coco.report.model import Culprit, Finding, Report

_Key = Callable[[Finding], Hashable]
_Places = Callable[[Finding], frozenset[Hashable]]
_Locator = Callable[[str, int], Hashable]


@dataclass(frozen=True)
class Changes:
    """Each number is that of a finding in its own report, as the terminal and the page count them from 1."""

    report: Report
    old: Report
    new: tuple[int, ...]
    unchanged: tuple[tuple[int, int], ...]  # its number now, and the old one
    gone: tuple[int, ...]  # old numbers
    not_seen: tuple[int, ...]  # the same, in place of `gone` for those that may still be there

    @property
    def tally(self) -> str:
        """Returns a line such as "1 new, 2 gone, 0 unchanged"."""
        parts = [f"{len(self.new):,} new", f"{len(self.gone):,} gone", f"{len(self.unchanged):,} unchanged"]
        if self.not_seen:
            parts.append(f"{len(self.not_seen):,} not seen again")
        return ", ".join(parts)

    @property
    def caveats(self) -> list[str]:
        """Says why a change may not come from the code."""
        caveats = []
        asked, once_asked = _question(self.report), _question(self.old)
        if asked != once_asked:
            caveats.append(f"The reports answer different questions: now {asked}; before {once_asked}.")
            caveats.append("No cause counts as gone, since the new question may not cover it.")
        if reason := self.report.why_findings_may_be_left:
            caveats.append(f"No cause counts as gone, since in the new report {reason}.")
        if annotations := _new_exemptions(self.report, self.old):
            caveats.append(f"No cause counts as gone, since these may hide it: {', '.join(annotations)}.")
        if self.new and (reason := self.old.why_findings_may_be_left):
            caveats.append(f"A new cause may have been there before, since in the old report {reason}.")
        if self.new and self.gone:
            caveats.append(
                "One cause can hide another: a new one may be old, and one that is gone may return."
            )
        return caveats


def compare(report: Report, old: Report) -> Changes:
    """Say which causes of a report are new since an earlier one, which are unchanged, and which are gone."""
    line_map = LineMap(old.context.sources, report.context.sources)
    unpaired, old_unpaired = dict(enumerate(report.ranked, 1)), dict(enumerate(old.ranked, 1))
    by_place = _by_place(lambda file, line: (file, line)), _by_place(line_map.today)
    keys: list[tuple[_Key, _Key]] = [by_place, (_by_text, partial(_by_text_if_moved, line_map))]
    unchanged: list[tuple[int, int]] = []
    for key, old_key in keys:
        for number, old_number in list(_pairs(unpaired, key, old_unpaired, old_key)):
            unchanged.append((number, old_number))
            del unpaired[number], old_unpaired[old_number]
    gone: tuple[int, ...] = ()
    if _has_covered(report, old):
        gone = tuple(_without_successors(unpaired.values(), old_unpaired, *by_place))
    not_seen = tuple(number for number in old_unpaired if number not in gone)
    return Changes(report, old, tuple(unpaired), tuple(sorted(unchanged)), gone, not_seen)


def _has_covered(report: Report, old: Report) -> bool:
    """Returns whether the new search would have found each old cause that is still there."""
    if report.why_findings_may_be_left or _new_exemptions(report, old):
        return False
    return _question(report) == _question(old)


def _new_exemptions(report: Report, old: Report) -> list[str]:
    """Returns the annotations, added or edited since, that take code or a value out of the check."""
    earlier = _exemptions(old)
    exemptions = _exemptions(report).items()
    return [f"the {mark.kind} in {mark.file}:{mark.line}" for key, mark in exemptions if key not in earlier]


def _exemptions(report: Report) -> dict[Hashable, Mark]:
    """Returns them by their kind, their name and the words of their line."""
    exemptions: dict[Hashable, Mark] = {}
    for mark in report.context.marks:
        if mark.kind in ("start", "stop", "declassify"):
            text = "".join(report.context.sources.get(mark.file, ())[mark.line - 1 : mark.line])
            exemptions[mark.kind, mark.name, *text.split()] = mark
    return exemptions


def _without_successors(
    new_findings: Iterable[Finding], old_findings: dict[int, Finding], places: _Places, old_places: _Places
) -> Iterator[int]:
    """Yields the old causes that live on in no other form, such as unproven or with a further secret."""
    by_place = defaultdict(list)
    for finding in new_findings:
        for place in places(finding):
            by_place[finding.unit, place].append(finding)
    for number, old_finding in old_findings.items():
        alike = (each for place in old_places(old_finding) for each in by_place[old_finding.unit, place])
        if not any(_may_share_a_secret(finding, old_finding) for finding in alike):
            yield number


def _may_share_a_secret(finding: Finding, other: Finding) -> bool:
    if finding.status == other.status == "leak":
        return not _families(finding).isdisjoint(_families(other))
    return True


def _pairs(
    findings: dict[int, Finding], key: _Key, old_findings: dict[int, Finding], old_key: _Key
) -> Iterator[tuple[int, int]]:
    """Pairs findings of one kind and key, by their numbers. One that reveals a further secret is new."""
    candidates = defaultdict(list)
    for old_number, old_finding in old_findings.items():
        candidates[_kind(old_finding), old_key(old_finding)].append(old_number)
    for number, finding in findings.items():
        alike = candidates[_kind(finding), key(finding)]
        fitting = [each for each in alike if _families(finding) <= _families(old_findings[each])]
        if fitting:
            alike.remove(fitting[0])
            yield number, fitting[0]


def _kind(finding: Finding) -> Hashable:
    return finding.status, finding.mechanism, finding.unit, finding.violation, len(finding.probes)


def _families(finding: Finding) -> set[str]:
    return {secret.partition("[")[0] for secret in finding.secrets}


def _by_place(locate: _Locator) -> _Places:
    """Returns the key of the lines to blame: those of the instructions, or else of the probes' RTL."""

    def place_of(culprit: Culprit) -> Hashable:
        if culprit.file is None or culprit.line is None:
            return culprit.text
        return locate(culprit.file, culprit.line), culprit.text.partition(" ")[0]

    def key(finding: Finding) -> frozenset[Hashable]:
        if finding.instructions:
            return frozenset(map(place_of, finding.instructions))
        places = [(probe.rtl or ":0").rpartition(":") for probe in finding.probes]
        lines = [locate(file, int(line)) if file and line.isdigit() else None for file, _, line in places]
        return frozenset([(tuple(lines), _signals(finding))])

    return key


def _by_text(finding: Finding) -> Hashable:
    """This key finds code that has moved past other code, or whose source a report lacks."""
    if not finding.instructions:
        return _signals(finding)
    return tuple((" ".join((each.source or "").split()), each.text) for each in finding.instructions)


def _by_text_if_moved(line_map: LineMap, finding: Finding) -> Hashable:
    """If all its lines still stand, an old cause is not the one on other lines with the same text."""
    places = [(each.file, each.line) for each in finding.instructions]
    stands = [file and line and line_map.keeps(file, line) for file, line in places]
    return None if stands and all(stands) else _by_text(finding)


def _signals(finding: Finding) -> tuple[str, ...]:
    """Returns the probed nets without their bits, and without the numbers that synthesis gives."""
    return tuple(re.sub(r"\[\d+\]|\$\d+$", "", probe.net) for probe in finding.probes)


def _question(report: Report) -> str:
    core = [str(report.subject["core"])] if "core" in report.subject else []
    return ", ".join([*core, *report.question])

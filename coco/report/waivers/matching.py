"""Marks the findings of a report that have a waiver."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from coco.report.model import Report, Waiver
from coco.report.waivers.pattern import Pattern, Site, sites_of

_NO_FINDING = "no finding fits it"


def apply_waivers(report: Report, patterns: Sequence[Pattern]) -> Report:
    """Returns the report with these waivers in place of any that it had. Its verdict stays."""
    waivers: list[Waiver] = []
    waiver_of: dict[int, Waiver] = {}
    findings_at = _findings_by_site(report) if patterns else {}
    for pattern in patterns:
        waiver, matches = _match(pattern, report, findings_at.get(pattern.site, []))
        waivers.append(waiver)
        for index in matches:
            waiver_of.setdefault(index, waiver)
    findings = tuple(
        replace(finding, waiver=waiver_of.get(index)) for index, finding in enumerate(report.findings)
    )
    return replace(report, findings=findings, waivers=tuple(waivers))


def share_waivers(reports: Sequence[Report]) -> list[Report]:
    """Returns the reports with no waiver called stale for lack of a finding that another of them has."""
    used = {_identity(waiver) for report in reports for waiver in report.waivers if waiver.matched}

    def excused(waiver: Waiver) -> Waiver:
        is_excused = waiver.note == _NO_FINDING and _identity(waiver) in used
        return replace(waiver, stale=False, note="it serves another job") if is_excused else waiver

    return [replace(report, waivers=tuple(map(excused, report.waivers))) for report in reports]


def _identity(waiver: Waiver) -> tuple[str, int | None, str]:
    return os.path.abspath(waiver.file), waiver.line, waiver.reason


def _findings_by_site(report: Report) -> dict[Site, list[int]]:
    indices: dict[Site, list[int]] = defaultdict(list)
    for index, finding in enumerate(report.findings):
        for site in sites_of(finding):
            indices[site].append(index)
    return indices


def _match(pattern: Pattern, report: Report, at_its_site: Sequence[int]) -> tuple[Waiver, list[int]]:
    """Returns how a waiver fares in a report, and the indices of the findings that it waives."""
    waiver = pattern.waiver
    if pattern.core is not None and pattern.core.casefold() != report.subject.get("core", "").casefold():
        return replace(waiver, note=f"it is for the core {pattern.core}"), []
    modelled_effects = {"value", *report.model.split("+")}
    if not modelled_effects.issuperset(pattern.mechanism.split("+")):
        return replace(waiver, note=f"the model {report.model} cannot show its finding"), []
    objections = {index: pattern.objection_to(report.findings[index]) for index in at_its_site}
    matches = [index for index, objection in objections.items() if objection is None]
    if matches:
        return _weigh_matches(pattern, report, matches)
    if objections:
        first_objection = objections[at_its_site[0]]
        return replace(waiver, stale=True, note=f"its finding {first_objection}"), []
    if report.incomplete:
        return replace(waiver, note="checking ended early"), []
    return replace(waiver, stale=True, note=_NO_FINDING), []


def _weigh_matches(pattern: Pattern, report: Report, matches: list[int]) -> tuple[Waiver, list[int]]:
    """Waives the findings that fit a pattern, unless they are too many or lack one of its secrets."""
    waiver = pattern.waiver
    if len(matches) > pattern.count:
        # Nothing tells the new finding from the accepted ones.
        note = f"{len(matches)} findings fit it, but its count is {pattern.count}"
        return replace(waiver, stale=True, note=note), []
    absent = pattern.absent_secret([report.findings[index] for index in matches])
    if absent:
        return replace(waiver, stale=True, note=f"its finding no longer involves {absent}"), []
    if len(matches) < pattern.count and not report.incomplete:
        note = f"its count of {pattern.count} leaves room for a new leak"
        return replace(waiver, matched=len(matches), stale=True, note=note), matches
    return replace(waiver, matched=len(matches)), matches

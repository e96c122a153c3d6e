"""Makes the page's data: the JSON report in the terminal's order, with the texts and counts that it shows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from msgspec import to_builtins

from coco.report.changes import Changes
from coco.report.changes.text import groups, places
from coco.report.context import Timeline
from coco.report.model import Finding, Report
from coco.report.page.packing import Numbers, deferred
from coco.report.page.secret_names import SecretNames, has_only_numbers
from coco.report.reach import activity
from coco.report.repair import RepairRecord
from coco.report.terminal import headline
from coco.support.ranges import bit_ranges

MOST_SPANS = 150_000
"""The page names the gates of this many runs of leaking cycles. It counts them all."""
_GAP = "\0"
"""Stands in a headline where the page puts the secrets."""


def content_of(report: Report, changes: Changes | None, numbers: Numbers) -> dict[str, Any]:
    findings, context = report.ranked, report.context
    names = SecretNames(context)
    short_context = replace(context, timeline=Timeline(), further_timelines=())
    short_findings = tuple(replace(finding, trails=(), pairs={}) for finding in findings)
    content = replace(report, findings=short_findings, context=short_context, repair=None).to_dict()
    for entry, finding, room in zip(content["findings"], findings, _rooms(findings), strict=True):
        entry.update(
            _wording(finding, names),
            cycle=finding.cycle,
            activity=numbers.add_changes(activity([finding])),
            gate_count=len(finding.pairs),
            pair_count=finding.pair_count,
            pairs=deferred(_first_pairs(finding.pairs, room)),
            trails=deferred(to_builtins(finding.trails)) if finding.trails else None,
        )
    for entry, label in zip(content["context"]["labels"], context.labels, strict=True):
        entry.update(has_only_numbers=has_only_numbers(label))
    for entry, waiver in zip(content["waivers"], report.waivers, strict=True):
        entry.update(place=waiver.place, standing=waiver.standing)
    timelines = sorted([context.timeline, *context.further_timelines], key=lambda timeline: timeline.first)
    return content | {
        "title": report.title,
        "question": report.question,
        "why_not_waived": report.why_not_waived,
        "why_findings_may_be_left": report.why_findings_may_be_left,
        "tied_nets": bit_ranges(report.tied_nets),
        "activity": numbers.add_changes(activity(findings)) if len(findings) != 1 else None,
        "timelines": [_timeline(timeline, numbers) for timeline in timelines if timeline.cycles],
        "changes": changes and _changes(changes),
        "repair": report.repair and _repair(report.repair),
    }


def _wording(finding: Finding, names: SecretNames) -> dict[str, Any]:
    witnessed = finding.witness.secrets[0] if finding.witness else ()
    return {
        "headline": headline(finding, _GAP if finding.secrets else None).split(_GAP),
        "revealed": names.listed(finding.secrets),
        "suspected": names.listed(finding.suspects),
        "families": list(dict.fromkeys(map(names.family, finding.secrets))),
        "secret_names": [(secret, names.single(secret)) for secret in witnessed],
    }


def _timeline(timeline: Timeline, numbers: Numbers) -> dict[str, Any]:
    return {
        "first": timeline.first,
        "cycles": timeline.cycles,
        "code": to_builtins(timeline.code),
        "stages": [{"name": stage.name, "code": numbers.add(stage.code)} for stage in timeline.stages],
        "holders": [
            {"name": holder.name, "kind": holder.kind, "changes": numbers.add_changes(holder.changes)}
            for holder in timeline.holders
        ],
    }


def _repair(repair: RepairRecord) -> dict[str, Any]:
    content: dict[str, Any] = to_builtins(repair)
    return content | {"code": deferred(content["code"])}


def _changes(changes: Changes) -> dict[str, Any]:
    listed = []
    for group in groups(changes):
        names = SecretNames((changes.old if group.is_old else changes.report).context)
        causes = [
            {
                "number": number,
                "status": finding.status,
                "places": places(finding),
                **_wording(finding, names),
            }
            for number, finding in group.findings
        ]
        listed.append({"title": group.title, "is_old": group.is_old, "causes": causes})
    return {
        "title": changes.old.title,
        "verdict": changes.old.verdict,
        "tally": changes.tally,
        "caveats": changes.caveats,
        "new": changes.new,
        "groups": listed,
    }


def _rooms(findings: Sequence[Finding]) -> list[int]:
    """Returns how many spans each finding may list. What small ones leave goes to the large."""
    sizes = [sum(map(len, finding.pairs.values())) for finding in findings]
    rooms, left = [0] * len(sizes), MOST_SPANS
    smallest_first = sorted(range(len(sizes)), key=lambda index: sizes[index])
    for served, index in enumerate(smallest_first):
        fair_share = left // (len(sizes) - served)
        rooms[index] = min(sizes[index], fair_share)
        left -= rooms[index]
    return rooms


def _first_pairs(pairs: Mapping[str, list[list[int]]], room: int) -> list[tuple[str, list[list[int]], int]]:
    """Returns the first nets, each with an even part of the `room` for its spans, and with their number."""
    per_net = max(1, room // max(1, len(pairs)))
    fits = sum(map(len, pairs.values())) <= room
    listed = [(net, spans if fits else spans[:per_net], len(spans)) for net, spans in pairs.items()]
    return listed[:room]

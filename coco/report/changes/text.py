"""Shows what has changed between two reports, in the terminal and as Markdown."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from click import style, unstyle

from coco.report.changes.matching import Changes
from coco.report.markdown import escaped, table
from coco.report.model import Finding
from coco.report.terminal import counted, field, headline, printable, summary

MOST_IN_MARKDOWN = 50
"""Causes of each group. A comment on a pull request has a limited length."""
_COLOURS = {"New": "red", "Gone": "green", "Not seen again": "yellow"}


class Group(NamedTuple):
    title: str
    is_old: bool  # whether its findings, with their numbers and lines, are those of the old report
    findings: list[tuple[int, Finding]]


def groups(changes: Changes) -> list[Group]:
    """Returns the groups that have any finding, the most pressing first."""
    now, before = changes.report.ranked, changes.old.ranked
    every_group = [
        Group("New", False, [(number, now[number - 1]) for number in changes.new]),
        Group("Not seen again", True, [(number, before[number - 1]) for number in changes.not_seen]),
        Group("Gone", True, [(number, before[number - 1]) for number in changes.gone]),
        Group("Unchanged", False, [(number, now[number - 1]) for number, _ in changes.unchanged]),
    ]
    return [group for group in every_group if group.findings]


def places(finding: Finding) -> list[str]:
    """Returns the lines of a finding's instructions, or else its probes."""
    lines = [f"{each.file}:{each.line}" if each.file else f"{each.pc:#x}" for each in finding.instructions]
    probes = [f"{probe.net} ({probe.rtl})" if probe.rtl else probe.net for probe in finding.probes]
    return list(dict.fromkeys(lines or probes))


def changes_text(changes: Changes, most_findings: int | None = None) -> str:
    """The changes as the terminal shows them, without colours."""
    return unstyle(render_changes(changes, most_findings))


def render_changes(changes: Changes, most_findings: int | None) -> str:
    """Returns each group, and then the new report's verdict. `most_findings` holds for each group."""
    blocks = ["\n".join(_group_lines(group, most_findings)) for group in groups(changes)]
    verdict, *details = summary(changes.report)
    against = field("against", f"{changes.old.title} ({changes.old.verdict}): {changes.tally}")
    caveats = [field("caution", caveat) for caveat in changes.caveats]
    return "\n\n".join([*blocks, "\n".join([verdict, against, *caveats, *details])])


def _group_lines(group: Group, most_findings: int | None) -> Iterator[str]:
    yield style(f"{group.title}: {len(group.findings):,}", fg=_COLOURS.get(group.title), bold=True)
    shown = group.findings[:most_findings]
    for number, finding in shown:
        yield f"  {_name(group, number, finding)}: {printable(headline(finding))}"
        yield f"    {style(printable(', '.join(places(finding))), fg='cyan')}"
    if len(shown) < len(group.findings):
        yield f"  ... and {counted(len(group.findings) - len(shown), 'more cause')}: see --all-findings."


def _name(group: Group, number: int, finding: Finding) -> str:
    name = f"old {finding.status} {number}" if group.is_old else f"{finding.status} {number}"
    return f"{name.capitalize()} (waived)" if finding.waiver else name.capitalize()


def changes_markdown(changes: Changes) -> str:
    """The changes as Markdown, for a pull request."""
    report = changes.report
    lines = [f"## coco: {escaped(report.title)}", ""]
    lines.append(
        f"**{report.verdict}** ({escaped(', '.join(report.question))}), and before {changes.old.verdict}."
    )
    lines.append(f"Causes: {changes.tally}.")
    for remark in (*changes.caveats, *report.notes):
        lines += ["", f"> {escaped(remark)}"]
    for group in groups(changes):
        rows = [
            (_name(group, number, finding), escaped(headline(finding)), escaped(", ".join(places(finding))))
            for number, finding in group.findings[:MOST_IN_MARKDOWN]
        ]
        lines += ["", f"### {group.title}", ""]
        lines += table(("Cause", "What", "Where it was" if group.is_old else "Where"), rows)
        if len(rows) < len(group.findings):
            lines += ["", f"The table leaves out {len(group.findings) - len(rows):,} more."]
    return "\n".join(lines) + "\n"

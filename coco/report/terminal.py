"""The report as a person reads it in a terminal."""

from __future__ import annotations

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from click import style, unstyle

from coco.report.model import Culprit, Finding, Report, Witness
from coco.support.ranges import consecutive_runs

SHOWN_FINDINGS = 5
SHOWN_ITEMS = 6
WIDTH = 100
_COLOURS = {"secure": "green", "leak": "red", "unproven": "yellow"}
_MECHANISMS = {
    "value": "by value",
    "transition": "by a transition",
    "glitch": "by a glitch",
    "glitch+transition": "by a glitch across a transition",
}


def printable(text: str) -> str:
    """Users' text with its control characters spelt out, so that it cannot steer the terminal."""
    return "".join(char if char.isprintable() else " " if char == "\t" else repr(char)[1:-1] for char in text)


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def to_text(report: Report, most_findings: int | None = None) -> str:
    """The report as the terminal shows it, without colours."""
    return unstyle(render(report, most_findings))


def render(report: Report, most_findings: int | None = SHOWN_FINDINGS) -> str:
    """Findings first and the verdict last, where the eye ends up. Confirmed leaks are shown before doubts."""
    ordered = report.ranked
    shown = ordered[:most_findings]
    advice = [finding.advice for finding in shown]
    blocks = []
    for index, finding in enumerate(shown):
        first = advice.index(finding.advice)
        tip = finding.advice if first == index else f"As for cause {first + 1}."
        tips = [_field("try", tip)] if finding.advice else []
        blocks.append("\n".join([*_finding(index + 1, finding, len(ordered)), *tips]))
    if len(shown) < len(ordered):
        blocks.append(
            f"... and {_count(len(ordered) - len(shown), 'more cause')}: see --all-findings or --json."
        )
    return "\n\n".join([*blocks, "\n".join(_summary(report))])


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _some(items: Iterable[str], separator: str = ", ") -> str:
    listed = list(items)
    more = [f"({len(listed) - SHOWN_ITEMS} more)"] * (len(listed) > SHOWN_ITEMS)
    return separator.join(listed[:SHOWN_ITEMS] + more)


def ranges(names: Iterable[str]) -> str:
    """Such as `a[31:0], b[3]`."""
    indices: dict[str, list[int]] = defaultdict(list)
    for name in names:
        match = re.fullmatch(r"(.*)\[(\d+)\]", name)
        indices[match[1] if match else name] += [int(match[2])] if match else []
    parts = []
    for stem, numbers in indices.items():
        runs = consecutive_runs(sorted(numbers))
        parts += [f"{stem}[{run[-1]}:{run[0]}]" if run[1:] else f"{stem}[{run[0]}]" for run in runs] or [stem]
    return _some(parts)


def _field(label: str, text: str) -> str:
    lines = textwrap.wrap(printable(text), WIDTH - 11, break_long_words=False, break_on_hyphens=False)
    return f"  {style(f'{label:<8}', dim=True)} " + f"\n{'':11}".join(lines)


def headline(finding: Finding) -> str:
    where = f" in the {finding.unit}" if finding.unit else ""
    if finding.violation:
        return f"{finding.violation} {ranges(finding.secrets)}".rstrip()
    if finding.mechanism == "control":
        return "the control flow depends on a labelled value"
    if finding.status != "leak":
        return f"{ranges(finding.secrets)} may leak{where}; neither a proof nor a witness was found"
    least = "at least " if finding.suspects else ""
    count = len(finding.probes)
    who = f"a gate{where} reveals" if count == 1 else f"{count} gates together reveal"
    return f"{who} {least}{ranges(finding.secrets)} {_MECHANISMS.get(finding.mechanism or '', '')}".rstrip()


def _finding(number: int, finding: Finding, total: int) -> Iterator[str]:
    head = style(f"{finding.status.capitalize()} {number}/{total}:", fg=_COLOURS[finding.status], bold=True)
    yield f"{head} {style(printable(headline(finding)), bold=True)}"
    for index, probe in enumerate(finding.probes):
        rtl = f" ({probe.rtl})" if probe.rtl else ""
        yield _field("" if index else "probe", f"cycle {probe.cycle}, {probe.net}{rtl}")
    for index, culprit in enumerate(finding.instructions[-SHOWN_ITEMS:]):
        yield f"  {style('' if index else 'source', dim=True)}{'':{9 if index else 3}}{_culprit(culprit)}"
    if finding.witness:
        yield _field("witness", _witness(finding.witness))
    if finding.waiver:
        yield _field("waived", f"{finding.waiver.reason} ({finding.waiver.place})")
    if finding.pair_count > 1:
        yield _field(
            "reach", f"{_count(len(finding.pairs), 'gate')}, {finding.pair_count:,} gate/cycle pairs"
        )


def _culprit(culprit: Culprit) -> str:
    place = f"{culprit.file}:{culprit.line}" if culprit.file else f"{culprit.pc:#010x}"
    source = " ".join((culprit.source or "").split())
    same = culprit.text.partition(" ")[0] in re.split(r"[ :]", source)
    code = source if same else f"{source}  -> {culprit.text}" if source else culprit.text
    role = style(printable(f"({culprit.role})"), dim=True) if culprit.role else ""
    return f"{style(printable(place), fg='cyan')}  {printable(code)}  {role}"


def _witness(witness: Witness) -> str:
    def values(secrets: Mapping[str, int]) -> str:
        return _some(f"{name} = {secrets[name]}" for name in differing)

    first, second = witness.secrets
    differing = [name for name in first if first[name] != second[name]]
    times = {(bit.cycle, bit.phase) for bit in witness.bits}
    bits = [
        (bit.holder or bit.net) + (f"@{bit.cycle}{(bit.phase or ' ')[0]}".rstrip() if len(times) > 1 else "")
        for bit in witness.bits
    ]
    observed = ("a bit of " if witness.bits[0].holder else "") + _some(bits, " ^ ")
    fixed = [
        f"{name} = {value}"
        for name, value in {**first, **witness.public}.items()
        if value and name not in differing
    ]
    method = f"{witness.samples:,} samples each, p < 1e-12" if witness.samples else "exact"
    return (
        f"{observed} is 1 with probability {witness.probabilities[0]:.4g} if {values(first)}, "
        f"and {witness.probabilities[1]:.4g} if {values(second)}"
        + (f", given {_some(fixed)} and all else 0" if fixed else "")
        + f" (bias {witness.bias:.3g}, {method})"
    )


def _summary(report: Report) -> Iterator[str]:
    verdict = style(report.verdict.upper(), fg=_COLOURS[report.verdict], bold=True)
    causes = f", {_count(len(report.findings), 'cause')}" if report.findings else ""
    causes += ", waived" * report.waived
    yield f"{verdict}  {printable(', '.join([report.title, *report.question]))}{causes}"
    size = f"{_count(report.cycles, 'cycle')} of {_count(report.gates, 'gate')}"
    yield _field(
        "checked", f"{size} in {report.seconds['verify']:.2f} s ({report.seconds['total']:.2f} s in all)"
    )
    if steps := [f"{count:,} {step}" for step, count in report.settled.items() if count and step != "views"]:
        views = f"{_count(report.settled['views'], 'view')}; " if "views" in report.settled else ""
        yield _field("solver", views + ", ".join(steps))
    if report.incomplete:
        yield _field("stopped", report.incomplete)
    if report.tied_nets:
        yield _field("tied", f"x or undriven, taken as 0 and never steady: {ranges(report.tied_nets)}")
    for index, assumption in enumerate(report.assumptions if report.verdict == "secure" else ()):
        yield _field("" if index else "scope", assumption)
    yield from (_field("note", note) for note in report.notes)
    yield from (_field("waiver", f"{it.place} ({it.standing}): {it.reason}") for it in report.waivers)
    if any(it.matched for it in report.waivers) and not report.waived:
        yield _field("", f"The run is not waived: {report.why_not_waived}.")

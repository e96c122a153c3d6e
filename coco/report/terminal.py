"""The report as a person reads it in a terminal."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from click import style, unstyle

from coco.program.model import InlinedCall
from coco.report.model import Bit, Culprit, Finding, Probe, Report, Witness
from coco.support.ranges import bit_ranges

SHOWN_FINDINGS = 5
SHOWN_ITEMS = 6
WIDTH = 100
_MARGIN = 11
"""The column in which the text of a field starts."""
_COLOURS = {"secure": "green", "leak": "red", "unproven": "yellow"}
_MECHANISMS = {
    "value": "by value",
    "transition": "by a transition",
    "glitch": "by a glitch",
    "glitch+transition": "by a glitch across a transition",
}


def printable(text: str) -> str:
    """Spells out the control characters in users' text, so that it cannot steer the terminal."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text.replace("\t", " "))


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def to_text(report: Report, most_findings: int | None = None) -> str:
    """The report as the terminal shows it, without colours."""
    return unstyle(render(report, most_findings))


def render(report: Report, most_findings: int | None = SHOWN_FINDINGS) -> str:
    """Returns the findings and then the verdict, where the eye ends up. Leaks come before doubts."""
    ranked = report.ranked
    shown = ranked[:most_findings]
    first_with_advice: dict[str, int] = {}
    blocks = []
    for number, finding in enumerate(shown, 1):
        lines = list(_finding(number, finding, len(ranked)))
        if finding.advice:
            first = first_with_advice.setdefault(finding.advice, number)
            lines.append(field("try", finding.advice if first == number else f"As for cause {first}."))
        blocks.append("\n".join(lines))
    if len(shown) < len(ranked):
        hidden = counted(len(ranked) - len(shown), "more cause")
        blocks.append(f"... and {hidden}: see --all-findings or --json.")
    blocks.append("\n".join(summary(report)))
    return "\n\n".join(blocks)


def counted(number: int, noun: str) -> str:
    """Returns a number with its noun, such as `1 gate` or `1,024 gates`."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def _some(items: Iterable[str], separator: str = ", ") -> str:
    """Joins the first few items, and says how many more there are."""
    listed = list(items)
    shown = listed[:SHOWN_ITEMS]
    if len(listed) > SHOWN_ITEMS:
        shown.append(f"({len(listed) - SHOWN_ITEMS} more)")
    return separator.join(shown)


def ranges(names: Iterable[str]) -> str:
    """Lists the first few names with their bits joined into ranges, such as `a[31:0], b[3]`."""
    return _some(bit_ranges(names))


def field(label: str, text: str) -> str:
    """Returns a label in the margin, with the text wrapped beside it."""
    lines = textwrap.wrap(printable(text), WIDTH - _MARGIN, break_long_words=False, break_on_hyphens=False)
    line_break = "\n" + " " * _MARGIN
    return f"  {style(f'{label:<8}', dim=True)} {line_break.join(lines)}"


def fields(label: str, texts: Iterable[str]) -> Iterator[str]:
    """Yields a field for each text. Only the first has the label."""
    for index, text in enumerate(texts):
        yield field(label if index == 0 else "", text)


def headline(finding: Finding, secrets: str | None = None) -> str:
    """Says in one line what leaks, where and how. `secrets` stands in for the list of their names."""
    secrets = secrets or ranges(finding.secrets)
    where = f" in the {finding.unit}" if finding.unit else ""
    if finding.place:
        where = f" in {finding.place}"
    if finding.violation:
        return f"{finding.violation} {secrets}".rstrip()
    if finding.mechanism == "control":
        return "the control flow depends on a labelled value"
    if finding.status != "leak":
        return f"{secrets} may leak{where}; neither a proof nor a witness was found"
    count = len(finding.probes)
    if finding.place:
        who = f"{finding.place} reveals" if count == 1 else f"{count} probes together reveal"
    else:
        who = f"a gate{where} reveals" if count == 1 else f"{count} gates together reveal"
    what = f"at least {secrets}" if finding.suspects else secrets
    how = _MECHANISMS[finding.mechanism] if finding.mechanism else ""
    return f"{who} {what} {how}".rstrip()


def _finding(number: int, finding: Finding, total: int) -> Iterator[str]:
    """Yields the lines of a finding, without its advice."""
    head = style(f"{finding.status.capitalize()} {number}/{total}:", fg=_COLOURS[finding.status], bold=True)
    yield f"{head} {style(printable(headline(finding)), bold=True)}"
    time, watched = ("step", "probe") if finding.place else ("cycle", "gate")
    yield from fields("probe", (_probe(probe, time) for probe in finding.probes))
    for index, line in enumerate(_source_lines(finding.instructions[-SHOWN_ITEMS:])):
        label = "source" if index == 0 else ""
        padding = " " * (_MARGIN - len(f"  {label}"))
        yield f"  {style(label, dim=True)}{padding}{line}"
    if finding.witness:
        yield field("witness", _witness(finding.witness, by_holder=not finding.place))
    if finding.waiver:
        yield field("waived", f"{finding.waiver.reason} ({finding.waiver.place})")
    if finding.pair_count > 1:
        reached = counted(len(finding.pairs), watched)
        yield field("reach", f"{reached}, {finding.pair_count:,} {watched}/{time} pairs")


def _probe(probe: Probe, time: str) -> str:
    rtl = f" ({probe.rtl})" if probe.rtl else ""
    return f"{time} {probe.cycle}, {probe.net}{rtl}"


def _source_lines(culprits: Sequence[Culprit]) -> Iterator[str]:
    """Yields each instruction, and below it the calls that were inlined around it."""
    previous_calls: tuple[InlinedCall, ...] = ()
    for culprit in culprits:
        yield _culprit(culprit)
        if culprit.inlined and culprit.inlined == previous_calls:
            yield f"  in {printable(culprit.inlined[0].function)}, inlined as above"
        else:
            yield from map(_inlined_call, culprit.inlined)
        previous_calls = culprit.inlined


def _inlined_call(call: InlinedCall) -> str:
    place = style(printable(f"{call.file}:{call.line}"), fg="cyan")
    source = " ".join((call.source or "").split())
    return f"  in {printable(call.function)}, inlined at {place}  {printable(source)}".rstrip()


def _culprit(culprit: Culprit) -> str:
    """Shows an instruction by its source line, and adds its text where the line does not name it."""
    place = f"{culprit.file}:{culprit.line}" if culprit.file else f"{culprit.pc:#010x}"
    source = " ".join((culprit.source or "").split())
    mnemonic = culprit.text.partition(" ")[0]
    if mnemonic in re.split(r"[ :]", source):
        code = source
    elif source:
        code = f"{source}  -> {culprit.text}"
    else:
        code = culprit.text
    role = style(printable(f"({culprit.role})"), dim=True) if culprit.role else ""
    return f"{style(printable(place), fg='cyan')}  {printable(code)}  {role}"


def _witness(witness: Witness, by_holder: bool) -> str:
    """Says which XOR of bits has which probability under the two values of the secrets."""
    first, second = witness.secrets
    differing = [name for name in first if first[name] != second[name]]

    def case(chance: float, secrets: Mapping[str, int]) -> str:
        return f"{chance:.4g} if " + _some(f"{name} = {secrets[name]}" for name in differing)

    first_chance, second_chance = witness.probabilities
    cases = f"{case(first_chance, first)}, and {case(second_chance, second)}"
    values = {**first, **witness.public}
    fixed = [f"{name} = {value}" for name, value in values.items() if value and name not in differing]
    given = f", given {_some(fixed)} and all else 0" if fixed else ""
    method = f"{witness.samples:,} samples each, p < 1e-12" if witness.samples else "exact"
    bits = witness.bits if by_holder else [replace(bit, holder=None) for bit in witness.bits]
    return f"{_xor_of(bits)} is 1 with probability {cases}{given} (bias {witness.bias:.3g}, {method})"


def _xor_of(bits: Sequence[Bit]) -> str:
    """Writes an XOR of bits. Where their steps differ, each gets its own, as in `x5@3` or `q@3h`."""
    steps_differ = len({(bit.cycle, bit.phase) for bit in bits}) > 1
    terms = []
    for bit in bits:
        term = bit.holder or bit.net
        if steps_differ:
            phase_letter = bit.phase[0] if bit.phase else ""
            term += f"@{bit.cycle}{phase_letter}"
        terms.append(term)
    xor = _some(terms, " ^ ")
    return f"a bit of {xor}" if bits[0].holder else xor


def _extent(report: Report) -> str:
    """Says how much was checked, and in what time. A run may have ended before its gates were known."""
    if report.incomplete and not (report.cycles or report.gates):
        return f"nothing in {report.seconds['total']:.2f} s"
    size = f"{counted(report.cycles, 'cycle')} of {counted(report.gates, 'gate')}"
    if report.is_instruction_level:
        size = counted(report.cycles, "step")
    return f"{size} in {report.seconds['verify']:.2f} s ({report.seconds['total']:.2f} s in all)"


def summary(report: Report) -> Iterator[str]:
    """Yields the line with the verdict, and then what the verdict rests on."""
    verdict = style(report.verdict.upper(), fg=_COLOURS[report.verdict], bold=True)
    parts = [report.title, *report.question]
    if report.findings:
        parts.append(counted(len(report.findings), "cause"))
    if report.waived:
        parts.append("waived")
    yield f"{verdict}  {printable(', '.join(parts))}"
    yield field("checked", _extent(report))
    steps = [f"{count:,} {step}" for step, count in report.settled.items() if count and step != "views"]
    if steps:
        views = f"{counted(report.settled['views'], 'view')}; " if "views" in report.settled else ""
        yield field("solver", views + ", ".join(steps))
    if report.incomplete:
        yield field("stopped", report.incomplete)
    if report.tied_nets:
        yield field("tied", f"x or undriven, taken as 0 and never steady: {ranges(report.tied_nets)}")
    if report.verdict == "secure":
        yield from fields("scope", report.assumptions)
    for note in report.notes:
        yield field("note", note)
    for waiver in report.waivers:
        yield field("waiver", f"{waiver.place} ({waiver.standing}): {waiver.reason}")
    if any(waiver.matched for waiver in report.waivers) and not report.waived:
        yield field("", f"The run is not waived: {report.why_not_waived}.")

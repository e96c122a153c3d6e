"""The result of a verification. docs/reference/reports.md describes its JSON form."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from coco.program.model import InlinedCall
from coco.report.context import Context, Gate, Trail
from coco.report.provenance import Provenance
from coco.report.repair import RepairRecord

FORMAT = 1
COMPOSITION = "composition"
"""The `solver` of a proof by composition."""
Verdict = Literal["secure", "leak", "unproven"]
MODELS = ("value", "transition", "glitch", "glitch+transition")
Mechanism = Literal["value", "transition", "glitch", "glitch+transition", "control"]
EXIT_CODES: Mapping[Verdict, int] = {"secure": 0, "leak": 1, "unproven": 3}


@dataclass(frozen=True)
class Probe:
    net: str
    cycle: int
    rtl: str | None = None  # the file and line of its gate
    unit: str | None = None


@dataclass(frozen=True)
class Bit:
    """The settled value of a net at the end of a step."""

    net: str
    cycle: int  # -1 is the step before cycle 0
    phase: Literal["high", "low"] | None  # None in a design with one step per cycle
    holder: str | None = None  # the register or the byte of memory, such as "x5"
    captured: bool = False  # not the settled value, but the one that a reset or an open latch replaced


@dataclass(frozen=True)
class Witness:
    """The XOR of `bits` is 1 with `probabilities[i]` when the secrets have the values `secrets[i]`.

    Secrets and public bits that are not listed are 0.
    """

    bits: tuple[Bit, ...]
    secrets: tuple[Mapping[str, int], Mapping[str, int]]
    public: Mapping[str, int]
    probabilities: tuple[float, float]
    bias: float  # the difference between the two
    method: Literal["exact", "sampling"]
    samples: int | None = None  # per value of the secrets
    p_value: float | None = None


@dataclass(frozen=True)
class Culprit:
    """An instruction that helped to bring the shares together."""

    pc: int
    text: str
    file: str | None
    line: int | None
    source: str | None = None
    role: str = ""  # such as "executing" or "wrote x7"
    cycle: int | None = None  # in which it had that role
    inlined: tuple[InlinedCall, ...] = ()  # the calls that lead to its line, the innermost first


@dataclass(frozen=True)
class Waiver:
    """Why some findings are accepted, and how that fared in this run."""

    reason: str
    file: str
    line: int | None = None
    matched: int = 0  # how many findings it waives
    stale: bool = False  # it no longer describes a finding
    note: str | None = None  # why it waives none

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    @property
    def standing(self) -> str:
        """How the waiver fared, in a few words."""
        if not self.matched:
            return f"stale: {self.note}" if self.stale else f"unused: {self.note}"
        waives = "waives 1 finding" if self.matched == 1 else f"waives {self.matched} findings"
        return f"{waives}, but is stale: {self.note}" if self.stale else waives


@dataclass(frozen=True)
class Finding:
    """One cause: the first probes that show it, and all the gates and cycles that it reaches."""

    status: Literal["leak", "unproven"]
    probes: tuple[Probe, ...]
    secrets: tuple[str, ...]
    instructions: tuple[Culprit, ...]
    mechanism: Mechanism | None = None  # None with a `violation`, and in some reports from files
    witness: Witness | None = None
    unit: str | None = None
    advice: str = ""
    pairs: Mapping[str, list[list[int]]] = field(default_factory=dict)  # net -> [first, last] cycles
    suspects: tuple[str, ...] = ()  # further secrets that go into what the probes see, and may leak too
    waiver: Waiver | None = None
    holders: tuple[str, ...] = ()  # those of the timeline in which the values that meet lie
    drawings: tuple[tuple[Gate, ...], ...] = field(default=(), repr=False)  # one for each probe
    violation: str | None = None  # the notion or condition that it breaks; `secrets` may end the sentence
    place: str | None = None  # on an instruction-level model, what the last probe watches: "register r5"
    trails: tuple[Trail, ...] = field(default=(), repr=False)  # one for each of the values that meet
    calls: tuple[int, ...] = field(default=(), repr=False)  # those of `Context.calls` that it touches

    @property
    def cycle(self) -> int:
        """The cycle by whose end the probes have seen it."""
        return max(probe.cycle for probe in self.probes)

    @property
    def pair_count(self) -> int:
        """How many pairs of a gate and a cycle the finding reaches."""
        return sum(last - first + 1 for spans in self.pairs.values() for first, last in spans)


@dataclass(frozen=True)
class Report:
    """A report says what was asked, what was checked, and what was found. Its verdict follows from that."""

    order: int
    model: str
    solver: str
    subject: Mapping[str, Any]  # what was verified: a program and a core, or a design
    seconds: Mapping[str, float]
    cycles: int = 0  # how many were checked
    gates: int = 0
    findings: tuple[Finding, ...] = ()
    incomplete: str | None = None  # why checking ended early, and what is left
    assumptions: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # what a reader should know whatever the verdict
    tied_nets: tuple[str, ...] = ()
    settled: Mapping[str, int] = field(default_factory=dict)  # per step of the ladder
    waivers: tuple[Waiver, ...] = ()
    context: Context = field(default_factory=Context, repr=False)
    probing: str = "time-constrained"
    notion: str = "probing"
    provenance: Provenance | None = None  # None in a report from a version that recorded none
    repair: RepairRecord | None = field(default=None, repr=False)  # if this is the proof of one

    @property
    def verdict(self) -> Verdict:
        if any(finding.status == "leak" for finding in self.findings):
            return "leak"
        if self.findings or self.incomplete or not self.cycles:
            return "unproven"
        return "secure"

    @property
    def why_findings_may_be_left(self) -> str | None:
        """None if the search ran to its end."""
        if self.incomplete:
            return f"checking ended early: {self.incomplete}"
        if not self.findings:
            return None
        if self.notion != "probing":
            return "the search ends at the first violation of a notion, so others may be left"
        if self.solver == COMPOSITION:
            return "a composition proves nothing once one of its conditions fails"
        if self.order > 1:
            return "above order 1 the search ends at the first findings, so others may be left"
        return None

    @property
    def why_not_waived(self) -> str | None:
        """None if every finding has a waiver, and the search for others ran to its end."""
        if self.why_findings_may_be_left:
            return self.why_findings_may_be_left
        if not self.findings:
            return "there is no finding to waive"
        bare = [finding for finding in self.findings if finding.waiver is None]
        if bare:
            verb = "has" if len(bare) == 1 else "have"
            return f"{len(bare)} of {len(self.findings)} findings {verb} no waiver"
        return None

    @property
    def waived(self) -> bool:
        return self.why_not_waived is None

    @property
    def ranked(self) -> list[Finding]:
        """The findings as they are numbered for people: confirmed leaks, then doubts, then what is waived."""
        return sorted(self.findings, key=lambda finding: (bool(finding.waiver), finding.status != "leak"))

    @property
    def title(self) -> str:
        """What was verified, in a few words."""
        if "core" in self.subject:
            return f"{', '.join(self.subject.get('program', ()))} on {self.subject['core']}"
        return str(self.subject.get("design", "a design"))

    @property
    def is_instruction_level(self) -> bool:
        """Whether the program ran on a model without a netlist. A cycle is then a step."""
        return self.subject.get("level") == "instruction"

    @property
    def question(self) -> list[str]:
        """What was asked of it, in a few words each."""
        if self.notion == "uniform":
            return ["uniform outputs"]
        parts = [f"order {self.order}", self.model]
        if self.probing == "classic":
            parts.append("classic probes")
        if self.notion != "probing":
            parts.append(self.notion.upper())
        if self.solver == COMPOSITION:
            parts.append("by composition")
        if self.is_instruction_level:
            parts.append("instruction-level model (no netlist checked)")
        return parts

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.verdict]

    @staticmethod
    def from_dict(content: object) -> Report:
        """The inverse of `to_dict`. Anything but a consistent report of a known format raises `CocoError`."""
        from coco.report.reading import parse_report

        return parse_report(content)

    def to_dict(self) -> dict[str, Any]:
        """Returns the report as `--json` writes it."""
        from msgspec import to_builtins

        # `asdict` is slow, so the parts that can be large are taken out and converted apart.
        findings = []
        for finding in self.findings:
            entry = asdict(replace(finding, pairs={}, drawings=(), trails=()))
            entry.update(pairs=finding.pairs, drawings=to_builtins(finding.drawings))
            entry.update(trails=to_builtins(finding.trails))
            findings.append(entry)
        fields = asdict(replace(self, findings=(), context=Context(), repair=None))
        fields.update(context=to_builtins(self.context), repair=to_builtins(self.repair))
        return {
            "format": FORMAT,
            "verdict": self.verdict,
            "waived": self.waived,
            **fields,
            "findings": findings,
        }

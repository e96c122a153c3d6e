"""The result of a verification. docs/reports.md describes its JSON form."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

FORMAT = 1
Verdict = Literal["secure", "leak", "unproven"]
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
    captured: bool = False  # not the settled value, but the one that an asynchronous reset cleared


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
    source: str | None
    role: str  # such as "executing" or "wrote x7"


@dataclass(frozen=True)
class Finding:
    """One cause: the first probes that show it, and all the gates and cycles that it reaches."""

    status: Literal["leak", "unproven"]
    mechanism: Mechanism
    probes: tuple[Probe, ...]
    secrets: tuple[str, ...]
    instructions: tuple[Culprit, ...]
    witness: Witness | None
    unit: str | None
    advice: str
    pairs: Mapping[str, list[list[int]]] = field(default_factory=dict)  # net -> [first, last] cycles

    @property
    def cycle(self) -> int:
        """The cycle by whose end the probes have seen it."""
        return max(probe.cycle for probe in self.probes)

    @property
    def pair_count(self) -> int:
        return sum(last - first + 1 for spans in self.pairs.values() for first, last in spans)


@dataclass(frozen=True)
class Report:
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

    @property
    def verdict(self) -> Verdict:
        if any(finding.status == "leak" for finding in self.findings):
            return "leak"
        return "unproven" if self.findings or self.incomplete or not self.cycles else "secure"

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.verdict]

    def to_dict(self) -> dict[str, Any]:
        # The pairs can be many, and need no copying.
        findings = [asdict(replace(it, pairs={})) | {"pairs": it.pairs} for it in self.findings]
        fields = asdict(replace(self, findings=()))
        return {"format": FORMAT, "verdict": self.verdict, **fields, "findings": findings}

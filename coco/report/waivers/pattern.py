"""What a waiver says of a finding: only things that outlast moved lines and renumbered nets."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import PurePath
from typing import NamedTuple

from coco.report.model import Culprit, Finding, Waiver

_COMMENT = re.compile(r"/\*.*?(?:\*/|$)|//.*|#.*")
_LABELS = re.compile(r"^(?:\s*[\w.$]+\s*:)+")
_BITS = re.compile(r"(.*)\[(\d{1,9})(?::(\d{1,9}))?\]", re.DOTALL)


class Site(NamedTuple):
    """Where a finding arises, and from which instructions. A field that is None is left open."""

    unit: str | None
    signal: str | None
    files: frozenset[str] | None
    instructions: tuple[str, ...]


@dataclass(frozen=True)
class Pattern:
    """One waiver of a file. A field that is None allows anything."""

    waiver: Waiver
    status: str
    mechanism: str
    unit: str | None
    signal: str | None
    secrets: tuple[str, ...]
    instructions: tuple[str, ...]
    files: tuple[str, ...] | None
    core: str | None
    count: int  # the most findings that it may match
    reach: int | None  # the most gates that each may reach
    pairs: int | None  # the most gate/cycle pairs, which grow if its instructions run more often

    @cached_property
    def site(self) -> Site:
        return Site(
            unit=None if self.unit is None else self.unit.casefold(),
            signal=self.signal,
            files=None if self.files is None else frozenset(self.files),
            instructions=tuple(_squeezed(code_in(line)) for line in self.instructions),
        )

    def objection_to(self, finding: Finding) -> str | None:
        """Says how a finding at the waiver's site goes beyond what was accepted, if it does."""
        if (finding.status, finding.mechanism) != (self.status, self.mechanism):
            return f"now has the status {finding.status} and the mechanism {finding.mechanism}"
        for verb, secrets in (("also reveals", finding.secrets), ("may also reveal", finding.suspects)):
            for secret in secrets:
                if not any(_covers(listed, secret) for listed in self.secrets):
                    return f"{verb} {secret}"
        if self.reach is not None and len(finding.pairs) > self.reach:
            return f"now reaches {len(finding.pairs)} gates, not {self.reach}"
        if self.pairs is not None and finding.pair_count > self.pairs:
            return f"now has {finding.pair_count} gate/cycle pairs, not {self.pairs}"
        return None

    def absent_secret(self, findings: Sequence[Finding]) -> str | None:
        """Returns a listed secret that the findings lack.

        Without it, some other value leaks than the accepted one: a key, say, in place of a ciphertext.
        """
        present = {secret for finding in findings for secret in (*finding.secrets, *finding.suspects)}
        for listed in self.secrets:
            if not any(_covers(listed, secret) for secret in present):
                return listed
        return None


def sites_of(finding: Finding) -> list[Site]:
    """Returns every way in which a waiver can name the site of a finding."""
    if not can_be_waived(finding):
        return []
    units = (None, (finding.unit or "").casefold())
    signals = (None, signal_of(finding))
    files = (None, frozenset(files_of(finding)))
    instructions = tuple(_squeezed(code_of(culprit)) for culprit in finding.instructions)
    return [Site(*place, instructions) for place in product(units, signals, files)]


def can_be_waived(finding: Finding) -> bool:
    """Returns whether a finding is one probe's leak or doubt.

    Any other may hide more: checking ends at a control finding, and a set of probes is only the earliest of
    its kind.
    """
    return finding.mechanism not in (None, "control") and len(finding.probes) == 1


def code_in(line: str) -> str:
    """Returns a source line without its labels, its comments and its alignment."""
    return " ".join(_LABELS.sub("", _COMMENT.sub(" ", line)).split())


def code_of(culprit: Culprit) -> str:
    return code_in(culprit.source or "") or code_in(culprit.text)


def files_of(finding: Finding) -> list[str]:
    names = {PurePath(culprit.file).name for culprit in finding.instructions if culprit.file}
    return sorted(name.encode(errors="backslashreplace").decode() for name in names)


def signal_of(finding: Finding) -> str:
    """Returns the probe's net without its bit index, and without the numbers that synthesis gives out."""
    return re.sub(r"\[\d+\]|\$\d+|(?<![^.])_\d+_(?=$|[\[$])", "", finding.probes[0].net) or "unnamed"


def _squeezed(code: str) -> str:
    return code.replace(" ", "")


def _covers(listed: str, secret: str) -> bool:
    """Returns whether `a`, `a[3]` or `a[7:0]` takes in a secret's bit or word."""
    if listed == secret:
        return True
    secret_match = _BITS.fullmatch(secret)
    if not secret_match:
        return False
    name, bit, _ = secret_match.groups()
    if listed == name:
        return True
    listed_match = _BITS.fullmatch(listed)
    if not listed_match:
        return False
    listed_name, one_end, other_end = listed_match.groups()
    low, high = sorted((int(one_end), int(other_end or one_end)))
    return listed_name == name and low <= int(bit) <= high

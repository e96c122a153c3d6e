"""Says what to try about a finding, as far as the finding and the labels tell its cause."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from coco.cpu.model import DATA_MEMORY_UNIT
from coco.labels.model import Labels, Sharing
from coco.report.model import Finding, Mechanism

REMASK = "mask one operand afresh, or combine the terms in another order."
MASKING_FAILS = f"The masking itself fails here: {REMASK}"

BY_MECHANISM: dict[Mechanism, str] = {
    "value": MASKING_FAILS,
    "transition": "One net carries both shares in turn: let it carry something unrelated in between.",
    "glitch": "The shares meet before a mask has settled: put a register between them and this gate.",
    "glitch+transition": "The shares reach this gate in consecutive steps: leave an idle cycle between them.",
    "control": "Nothing may branch on a labelled value, or take its timing or its alignment from one.",
}

_UNDECIDED = (
    "This may well be secure, but it is too large for the solver. "
    "A fresh mask on the values that meet here, or a shorter run, often lets it finish."
)
_LEFT_IN_MEMORY = (
    "This word holds a secret without a mask when checking starts, and a later load may touch one of its "
    "bytes. Clear it before the `start`, as well as any copy on the stack, or put the `start` later."
)
_REJECTION = (
    "If this is rejection sampling, name the function that returns the accepted value as a source, "
    "with `random from FUNCTION mod q`."
)


def with_cause(finding: Finding, secrets: Sequence[Sharing], is_split_by_the_run: bool) -> str:
    """Returns a finding's advice, or better advice where the fault does not lie in the probed gate.

    `secrets` are those that the finding names. With `is_split_by_the_run`, the run masks a plain one itself.
    """
    if finding.mechanism in ("control", None):
        return finding.advice
    if finding.status == "unproven":
        return _UNDECIDED if finding.mechanism == "value" else f"{_UNDECIDED} If it leaks: {finding.advice}"
    unmasked = [secret for secret in secrets if len(secret.shares) == 1]
    if unmasked and not is_split_by_the_run:
        return _never_masked(_families(unmasked), is_in_program=bool(finding.instructions or finding.unit))
    is_stored_value = finding.unit == DATA_MEMORY_UNIT and finding.mechanism == "value"
    if unmasked and is_stored_value and finding.cycle == 0:
        return _LEFT_IN_MEMORY
    probes = len(finding.probes)
    too_few = [secret for secret in secrets if 1 < len(secret.shares) <= probes]
    if too_few:
        return f"{_share_count(too_few)}, so {probes} probes can see all of them. {_needs(probes)}"
    return finding.advice


def note_too_few_shares(labels: Labels, order: int) -> list[str]:
    """Returns a note if the order is too high for the number of shares of some secret."""
    too_few = [secret for secret in labels.secrets if 1 < len(secret.shares) <= order]
    return [f"{_share_count(too_few)}. {_needs(order)}"] if too_few else []


def branch_without_secret(labels: Labels) -> str:
    """Returns the advice for a control flow that depends on labels, but on no share."""
    if labels.public:
        return (
            "No secret steers this, only a mask or a public value, but one run no longer stands for all. "
            f"Give a public value that steers the run a constant in place of its label. {_REJECTION}"
        )
    return f"No secret steers this, only a mask, but one run no longer stands for all. {_REJECTION}"


def _never_masked(names: str, is_in_program: bool) -> str:
    advice = f"The label of {names} has only one share, so it was never masked. Name all of its shares"
    if is_in_program:
        return f"{advice}; or, if the program splits it into shares, put a `start` behind that code."
    return f"{advice}, by giving them the same secret number."


def _share_count(secrets: Sequence[Sharing]) -> str:
    fewest = min(len(secret.shares) for secret in secrets)
    names = _families(secret for secret in secrets if len(secret.shares) == fewest)
    return f"There are only {_spelt(fewest)} shares of {names}"


def _needs(order: int) -> str:
    return f"Order {order} needs {_spelt(order + 1)} shares."


def _spelt(number: int) -> str:
    return {2: "two", 3: "three", 4: "four", 5: "five"}.get(number, str(number))


def _families(secrets: Iterable[Sharing]) -> str:
    first, *others = dict.fromkeys(secret.family for secret in secrets)
    if len(others) > 2:
        return f"{first} and {len(others):,} other secrets"
    return " and ".join([first, *others])

"""Catches proofs that say nothing, because the labels were in the wrong place or at the wrong time."""

from __future__ import annotations

from collections.abc import Sequence

from coco.report.model import Finding
from coco.support.errors import CocoError
from coco.verification.subject import Subject


def refuse_wiped_secrets(subject: Subject, wiped: set[int]) -> None:
    """Refuses a secret that lies wholly in `wiped`: flops that a load overwrote as they were labelled."""
    if not wiped:
        return
    for secret in subject.labels.secrets:
        if all(net in wiped for nets in secret.shares for net in nets):
            flop = subject.netlist.names[secret.shares[0][0]]
            raise CocoError(
                f"a reset or an open latch clears every share of {secret.name} as it is labelled, {flop} "
                "among them, so nothing was checked; start later, with --reset or --from-cycle"
            )


def note_unread_secrets(subject: Subject, unread: set[int], findings: Sequence[Finding]) -> list[str]:
    """Notes the families of secrets with which the run computes nothing.

    `unread` numbers the secrets of which no gate combined a share with another labelled value.
    """
    secrets = subject.labels.secrets
    leaked = {name for finding in findings for name in finding.secrets}
    used_families = set()
    for number, secret in enumerate(secrets):
        if number not in unread or secret.name in leaked:
            used_families.add(secret.family)
    idle_families = dict.fromkeys(secret.family for secret in secrets if secret.family not in used_families)
    if not idle_families:
        return []
    return [f"The shares of {', '.join(idle_families)} are at most copied or inverted. Are the labels right?"]

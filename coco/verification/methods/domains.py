"""Proves the first cycles of a model's run without gates for its words modulo q."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from coco import _kernel
from coco.labels.model import Labels
from coco.verification.settings import Settings


class DomainProof(NamedTuple):
    cycles: int = 0
    settled: Mapping[str, int] = {}  # how many views there were, and how many each step has proved
    unread_secrets: list[int] | None = None  # once the prover has ended


def domain_prover(engine: _kernel.Engine, labels: Labels, settings: Settings) -> _kernel.DomainProver | None:
    """Returns None where the method does not apply."""
    moduli = {secret.modulus for secret in labels.secrets} | {word.modulus for word in labels.random_words}
    is_modular = any(modulus.bit_count() > 1 for modulus in moduli)
    if is_modular and settings.may_forget and not labels.declassified:
        return engine.domain_prover()
    return None


def proofs_by_domains(prover: _kernel.DomainProver, settings: Settings) -> Iterator[DomainProof]:
    """Yields ever longer proofs, several times a second."""
    goes_on = True
    while goes_on:
        goes_on = prover.advance(one_step=settings.forgets_always)
        words, views = prover.tally
        settled = {"views": words + views, "domains": words, "sweep": views}
        yield DomainProof(prover.steps, settled, None if goes_on else prover.unread_secrets())

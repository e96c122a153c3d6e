"""What the ladder concludes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

Status = Literal["secure", "unproven", "leak"]


@dataclass(frozen=True)
class Evidence:
    """The XOR of some observed bits is 1 with two different probabilities under two values of the secrets.

    Secrets and public bits go by their numbers in the labels. Those that are not listed are 0.
    """

    observed: tuple[int, ...]  # the roots of a problem, or the nodes of a view
    secrets: tuple[Mapping[int, int], Mapping[int, int]]
    public: Mapping[int, int]
    probabilities: tuple[float, float]
    samples: int | None = None  # per value of the secrets; None where the probabilities are exact
    p_value: float | None = None


@dataclass(frozen=True)
class Judgement:
    status: Status
    secrets: tuple[int, ...] = ()  # those that leak, or may
    evidence: Evidence | None = None
    suspects: tuple[int, ...] = ()  # of a leak, the secrets that nothing has ruled out
    unsure: tuple[
        int, ...
    ] = ()  # those of `secrets` that a sample changed together, so that only one need matter

    def renamed(self, secret: Mapping[int, int], public: Mapping[int, int]) -> Judgement:
        """The same judgement of a problem of the same shape."""
        evidence = self.evidence
        if evidence:
            first, second = (_with_keys(values, secret) for values in evidence.secrets)
            evidence = replace(evidence, secrets=(first, second), public=_with_keys(evidence.public, public))
        secrets = tuple(secret[name] for name in self.secrets)
        suspects = tuple(secret[name] for name in self.suspects)
        return Judgement(
            self.status, secrets, evidence, suspects, tuple(secret[name] for name in self.unsure)
        )

    def without(self, left_out: int) -> Judgement:
        """Returns the same judgement with no word of one name, which is not a secret's."""
        evidence = self.evidence
        if evidence:
            first, second = (
                {name: value for name, value in values.items() if name != left_out}
                for values in evidence.secrets
            )
            evidence = replace(evidence, secrets=(first, second))
        secrets = tuple(name for name in self.secrets if name != left_out)
        suspects = tuple(name for name in self.suspects if name != left_out)
        return Judgement(self.status, secrets, evidence, suspects, self.unsure)

    def observing(self, observed: list[int]) -> Judgement:
        """The same judgement, with the evidence's bits named in other terms."""
        assert self.evidence
        return replace(self, evidence=replace(self.evidence, observed=tuple(observed)))


SECURE = Judgement("secure")


def _with_keys(values: Mapping[int, int], new_keys: Mapping[int, int]) -> dict[int, int]:
    return {new_keys[key]: value for key, value in values.items()}

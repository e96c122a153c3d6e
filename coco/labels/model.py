"""Which nets hold shares, masks and public values."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Sharing:
    """One secret: the sum of its shares, each with its sign, modulo `modulus`.

    A Boolean secret is one bit, shared modulo 2. Each share has as many nets as `modulus - 1` has bits.
    """

    name: str  # "a[3]" for a bit; "c" or "s[5]" for an arithmetic word
    shares: tuple[tuple[int, ...], ...]  # the nets of each share, least significant first
    modulus: int = 2
    subtracted: frozenset[int] = frozenset()  # the indices of the shares with a minus sign

    @property
    def family(self) -> str:
        """The name without its index."""
        return self.name.partition("[")[0]


@dataclass(frozen=True)
class Labels:
    """The labels of one run. Each net is an input or a flop, and has at most one."""

    secrets: tuple[Sharing, ...]
    random: tuple[int, ...] = ()  # drawn once
    volatile: tuple[int, ...] = ()  # drawn anew in every cycle
    public: Mapping[int, str] = field(default_factory=dict)  # net -> the bit's name, such as "p[3]"

    def nets(self) -> set[int]:
        """Every net that has a label."""
        shares = (net for secret in self.secrets for nets in secret.shares for net in nets)
        return {*shares, *self.random, *self.volatile, *self.public}

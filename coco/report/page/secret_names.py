"""Names a circuit's secrets by their signals. Its label file gives them only numbers."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable

from coco.report.context import Context, Label
from coco.support.ranges import bit_ranges

_NUMBERED = re.compile(r"secret (\d+)(@\d+)?")
_NUMBERS = re.compile(r"secret \d+(-\d+)?(, \d+(-\d+)?)*")


def has_only_numbers(label: Label) -> bool:
    return bool(_NUMBERS.fullmatch(label.name))


class SecretNames:
    """A report without `signals` has only the labels, which name the signals without their bits."""

    def __init__(self, context: Context) -> None:
        self._signals = context.signals
        self._labels = [label for label in context.labels if has_only_numbers(label)]

    def listed(self, secrets: Iterable[str]) -> list[str]:
        """Returns the secrets with their bits joined into ranges, such as `a0[7:0] ^ a1[7:0]`."""
        plain = []
        by_label: dict[Label, list[tuple[str, ...]]] = defaultdict(list)
        for secret in secrets:
            if label := self._label_of(secret):
                by_label[label].append(self._signals.get(secret, label.places))
            else:
                plain.append(secret)
        names = bit_ranges(plain)
        for label, shares in by_label.items():
            ranges = [bit_ranges(dict.fromkeys(nets)) for nets in zip(*shares, strict=False)]
            names.append(_sum_of(label, [_bracketed(parts) for parts in ranges]))
        return names

    def single(self, secret: str) -> str:
        label = self._label_of(secret)
        if label is None:
            return secret
        if secret in self._signals:
            return _sum_of(label, self._signals[secret])
        return f"{secret} in {_sum_of(label, label.places)}"

    def family(self, secret: str) -> str:
        """Returns the name of a secret without its bit."""
        label = self._label_of(secret)
        return _sum_of(label, label.places) if label else re.sub(r"\[\d+\]$", "", secret)

    def _label_of(self, secret: str) -> Label | None:
        numbered = _NUMBERED.fullmatch(secret)
        if numbered is None:
            return None
        for label in self._labels:
            for first, last in re.findall(r"(\d+)(?:-(\d+))?", label.name):
                if int(first) <= int(numbered[1]) <= int(last or first):
                    return label
        return None


def _sum_of(label: Label, shares: Iterable[str]) -> str:
    return (" ^ " if label.modulus == 2 else " ± ").join(shares)


def _bracketed(parts: list[str]) -> str:
    return parts[0] if len(parts) == 1 else f"{{{', '.join(parts)}}}"

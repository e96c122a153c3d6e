"""The labelled values of each run: fixed or random secrets, in fresh shares."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from coco._kernel import LANES
from coco.labels.model import Labels, Sharing
from coco.simulation.values import parse_value
from coco.support.errors import CocoError, suggest
from coco.verification.engine import timed_places
from coco.verification.flows.on_core import ProgramOnCore
from coco.verification.subject import Subject


@dataclass(frozen=True)
class Inputs:
    subject: Subject
    fixed: Mapping[str, int]  # by the name of a secret or a public bit; the others are 0

    def places(self) -> list[tuple[int, int, int, int | None]]:
        """Each label with its row in `draw`."""
        labels = self.subject.labels
        static = [
            *(it for secret in labels.secrets for it in secret.places()),
            *labels.places("random", "public"),
        ]
        rows = [(*place, row) for row, place in enumerate(timed_places(self.subject, static))]
        return [
            *rows,
            *((*it, None) for it in timed_places(self.subject, labels.places("volatile"), lasting=True)),
        ]

    def draw(self, is_random: NDArray[np.bool_], rng: np.random.Generator) -> NDArray[np.uint64]:
        labels = self.subject.labels
        rows = [self._shares(secret, is_random, rng) for secret in labels.secrets]
        publics = dict(zip(labels.places("public"), labels.public_names(), strict=True))
        for place in labels.places("random", "public"):
            level = self.fixed.get(publics[place], 0) if place in publics else rng.integers(0, 2, LANES)
            rows.append(np.broadcast_to(level, (1, LANES)).astype(np.uint8))
        return np.packbits(np.concatenate(rows), bitorder="little").view(np.uint64)

    def _shares(
        self, secret: Sharing, is_random: NDArray[np.bool_], rng: np.random.Generator
    ) -> NDArray[np.uint8]:
        terms = rng.integers(0, secret.modulus, (len(secret.shares), LANES))
        terms[0] = np.where(is_random, terms[0], self.fixed.get(secret.name, 0)) - terms[1:].sum(axis=0)
        terms[list(secret.subtracted)] *= -1
        bits = terms[:, None] % secret.modulus >> np.arange(len(secret.shares[0]))[:, None] & 1
        return np.asarray(bits.reshape(-1, LANES), np.uint8)


def program_inputs(subject: ProgramOnCore, values: Mapping[str, str]) -> Inputs:
    """`values` are as for `coco run`."""
    settable = {
        it.name: it for it in subject.execution.program.annotations if it.kind in ("secret", "public")
    }
    fixed = {}
    for name, text in values.items():
        if name not in settable:
            raise CocoError(f"the program has no secret or public value '{name}'{suggest(name, settable)}")
        value, step = parse_value(settable[name], text), settable[name].element_bits
        fixed[name] = value
        for index in range(settable[name].places[0].bits // step):
            fixed[f"{name}[{index}]"] = value >> step * index & (1 << step) - 1
    return Inputs(subject, fixed)


def circuit_inputs(subject: Subject, values: Mapping[str, str]) -> Inputs:
    """Bit N of `secret` is secret N. An arithmetic secret and a public signal go by their names."""
    labels, fixed = subject.labels, dict[str, int]()
    known = _settable(labels)
    for name, text in values.items():
        if name not in known:
            raise CocoError(f"the labels have no secret or public value '{name}'{suggest(name, known)}")
        try:
            value = int(text, 16)
        except ValueError:
            raise CocoError(f"the value of '{name}' must be hexadecimal, not '{text}'") from None
        moduli = [it.modulus for it in labels.secrets if it.name.partition("@")[0] == name]
        if not 0 <= value < (moduli[0] if moduli else 2 << max(known[name].values())):
            raise CocoError(f"{text} is too large for '{name}'")
        fixed |= {full: value if moduli else value >> bit & 1 for full, bit in known[name].items()}
    return Inputs(subject, fixed)


def _settable(labels: Labels) -> dict[str, dict[str, int]]:
    """For each name that takes a value, the bit of it that each label has."""
    known: dict[str, dict[str, int]] = {}
    for full in (secret.name for secret in labels.secrets):
        name, _, number = full.partition("@")[0].partition(" ")
        known.setdefault(name, {})[full] = int(number or 0)
    for full in labels.public_names():
        plain = full.partition("@")[0]
        name, _, index = plain.rpartition("[") if plain.endswith("]") else (plain, "", "0]")
        known.setdefault(name, {})[full] = abs(int(index[:-1]))
    return known

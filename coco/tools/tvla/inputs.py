"""The labelled values of each run: fixed or random secrets, in fresh shares."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coco._kernel import LANES
from coco.labels.model import Labels, Sharing
from coco.simulation.execution import Execution
from coco.simulation.interpretation import Interpretation
from coco.simulation.values import elements, parse_value
from coco.support.errors import CocoError, suggest
from coco.verification.engine import timed_places, word_places
from coco.verification.flows.running_program import RunningProgram
from coco.verification.subject import Subject


class _LabelledNet(NamedTuple):
    """This is how the kernel learns of one label, and where it finds that label's values."""

    net: int
    first_cycle: int
    end_cycle: int
    row: int | None  # in what `Inputs.draw` returns; None for a volatile label, which the kernel draws


@dataclass(frozen=True)
class Inputs:
    """Draws the values of a subject's labels, for one batch of runs at a time. Each run is a lane."""

    subject: Subject
    fixed: Mapping[str, int]  # by the name of a secret or a public bit; the others are 0
    concrete: Sequence[NDArray[np.uint8]] = ()  # the values of the flops in each of `labels.concrete`

    def places(self) -> list[tuple[int, int, int, int | None]]:
        """Returns where and when each label holds, in the order of the rows of `draw`."""
        labels = self.subject.labels
        shares = [place for secret in labels.secrets for place in secret.places()]
        static = timed_places(self.subject, [*shares, *labels.places("random", "public")])
        static += [place for word in labels.random_words for place in word_places(word)]
        static += [(net, flops.cycle, flops.cycle + 1) for flops in labels.concrete for net in flops.nets]
        volatile = timed_places(self.subject, labels.places("volatile"), lasting=True)
        return [
            *(_LabelledNet(*place, row=row) for row, place in enumerate(static)),
            *(_LabelledNet(*place, row=None) for place in volatile),
        ]

    def draw(self, is_random: NDArray[np.bool_], rng: np.random.Generator) -> NDArray[np.uint64]:
        """Returns a row of bits for each static label. Secrets are fixed in lanes that are not random."""
        labels = self.subject.labels
        rows = [self._share_bits(secret, is_random, rng) for secret in labels.secrets]
        public_names = dict(zip(labels.places("public"), labels.public_names(), strict=True))
        for place in labels.places("random", "public"):
            if place in public_names:
                row = np.full(LANES, self.fixed.get(public_names[place], 0))
            else:
                row = rng.integers(0, 2, LANES)
            rows.append(row.reshape(1, LANES).astype(np.uint8))
        for word in labels.random_words:
            residues = rng.integers(0, word.modulus, (1, LANES), np.uint64)
            rows.append(_bit_rows(residues, word.modulus, word.is_signed, len(word.nets)))
        rows += [np.repeat(values[:, None], LANES, axis=1) for values in self.concrete]
        return np.packbits(np.concatenate(rows), bitorder="little").view(np.uint64)

    def _share_bits(
        self, secret: Sharing, is_random: NDArray[np.bool_], rng: np.random.Generator
    ) -> NDArray[np.uint8]:
        """Returns a fresh sharing of a secret in each lane, with a row for each bit of each share."""
        drawn = rng.integers(0, secret.modulus, (len(secret.shares), LANES), _integer_type(secret.modulus))
        if drawn.dtype == np.uint64:  # Their sums would overflow.
            drawn = drawn.astype(object)
        values = np.where(is_random, drawn[0], np.array(self.fixed.get(secret.name, 0), drawn.dtype))
        shares = np.vstack([values - drawn[1:].sum(axis=0), drawn[1:]])
        shares[list(secret.subtracted)] *= -1
        residues = (shares % secret.modulus).astype(np.uint64)
        return _bit_rows(residues, secret.modulus, secret.is_signed, len(secret.shares[0]))


def _integer_type(modulus: int) -> type[np.int64 | np.uint64]:
    return np.int64 if modulus <= 1 << 32 else np.uint64


def _bit_rows(residues: NDArray[np.uint64], modulus: int, is_signed: bool, bits: int) -> NDArray[np.uint8]:
    """Returns a row for each bit of each word. The residues are [word, lane]."""
    if is_signed:
        is_negative = residues >= (modulus + 1) // 2
        residues = np.where(is_negative, residues - np.uint64(modulus % (1 << 64)), residues)
    positions = np.arange(bits, dtype=np.uint64)
    by_word_and_bit = (residues[:, None, :] >> positions[:, None]) & 1
    return np.asarray(by_word_and_bit.reshape(-1, LANES), np.uint8)


def program_inputs(subject: RunningProgram, values: Mapping[str, str]) -> Inputs:
    """Returns a program's inputs with these fixed values, which are written as for `coco run`."""
    annotations = subject.execution.program.annotations
    settable = {each.name: each for each in annotations if each.kind in ("secret", "public")}
    fixed = {}
    for name, text in values.items():
        if name not in settable:
            raise CocoError(f"the program has no secret or public value '{name}'{suggest(name, settable)}")
        annotation = settable[name]
        value = parse_value(annotation, text)
        for index, element in enumerate(elements(annotation, value)):
            fixed[f"{name}[{index}]"] = element % annotation.modulus
        fixed[name] = fixed[f"{name}[0]"]  # A sharing of one word has no index.
    return Inputs(subject, fixed, _concrete_values(subject))


def _concrete_values(subject: RunningProgram) -> list[NDArray[np.uint8]]:
    """Returns the traced values of the flops that lose their labels. Those that a draw clears are zeros."""
    execution = subject.execution
    if isinstance(execution, Interpretation):
        steps = execution.first_cycle
        return [
            execution.processor.levels(list(nets), steps + cycle) for cycle, nets in subject.labels.concrete
        ]
    assert isinstance(execution, Execution)
    cleared_in = {draw.cycle - 1 - execution.first_cycle for draw in execution.draws}
    values = []
    for cycle, nets in subject.labels.concrete:
        if cycle in cleared_in:
            values.append(np.zeros(len(nets), np.uint8))
        else:
            step = (execution.first_cycle + cycle) * subject.netlist.steps_per_cycle
            values.append(execution.state_in(step)[list(nets)])
    return values


def circuit_inputs(subject: Subject, values: Mapping[str, str]) -> Inputs:
    """Returns a circuit's inputs with these fixed values, in hexadecimal.

    Bit N of the value `secret` is secret N. An arithmetic secret and a public signal go by their names.
    """
    settable = _settable(subject.labels)
    fixed: dict[str, int] = {}
    for name, text in values.items():
        if name not in settable:
            raise CocoError(f"the labels have no secret or public value '{name}'{suggest(name, settable)}")
        try:
            value = int(text, 16)
        except ValueError:
            raise CocoError(f"the value of '{name}' must be hexadecimal, not '{text}'") from None
        bit_of_label = settable[name]
        modulus = _modulus_of(name, subject.labels)
        width = max(bit_of_label.values()) + 1
        if not 0 <= value < (modulus or 1 << width):
            raise CocoError(f"{text} is too large for '{name}'")
        if modulus:
            fixed |= dict.fromkeys(bit_of_label, value)
        else:
            fixed |= {label: (value >> bit) & 1 for label, bit in bit_of_label.items()}
    return Inputs(subject, fixed)


def _modulus_of(name: str, labels: Labels) -> int | None:
    """Returns the modulus of the secret that has this name as a whole, if there is one."""
    for secret in labels.secrets:
        if _without_cycle(secret.name) == name:
            return secret.modulus
    return None


def _settable(labels: Labels) -> dict[str, dict[str, int]]:
    """Returns the labels behind each name that takes a value, each with its bit of that value."""
    settable: dict[str, dict[str, int]] = {}
    for secret in labels.secrets:
        name, _, number = _without_cycle(secret.name).partition(" ")
        settable.setdefault(name, {})[secret.name] = int(number or 0)
    for label in labels.public_names():
        name, bit = _without_cycle(label), 0
        if name.endswith("]"):
            name, _, index = name.removesuffix("]").rpartition("[")
            bit = abs(int(index))
        settable.setdefault(name, {})[label] = bit
    return settable


def _without_cycle(label: str) -> str:
    return label.partition("@")[0]

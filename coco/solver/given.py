"""Judges a problem given the declassified values.

It leaks only if two values of the secrets tell it apart, give the same declassified values, and take the
traced path. SAT looks for such a pair.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from coco import _kernel
from coco.solver.exact import strongest_xor
from coco.solver.gates import Gates, Leaf, Mask, PublicBit, SecretBit
from coco.solver.judgement import SECURE, Evidence, Judgement

MOST_NODES = 100_000
"""Beside a larger declassified function, no leak of its secrets is confirmed."""
MOST_KNOBS = 14
TABLE_BUDGET = 1 << 27
CONFLICTS = 20_000
_SIDES = (0, 1)
_TRUE = 1  # as a root of a problem


class Given:
    """These are the values that are declassified so far, as `Engine.declassified` returns them."""

    def __init__(self, declassified: _kernel.Problem) -> None:
        self._declassified = declassified
        self._moduli = _moduli(declassified)
        self._publics = set(declassified.publics)
        self._gates = Gates()

    def narrow(self, part: _kernel.Problem, judgement: Judgement) -> Judgement:
        """Returns what remains of a part's plain judgement, whose evidence observes nodes of the engine."""
        is_unrelated = self._moduli.keys().isdisjoint(_moduli(part)) and self._publics.isdisjoint(
            part.publics
        )
        if judgement.status == "secure":
            return judgement
        if is_unrelated:
            return self._on_the_path(part, judgement)
        unproven = Judgement("unproven", judgement.secrets)
        if len(self._declassified) > MOST_NODES:
            return unproven
        table = part.table(TABLE_BUDGET)
        if table is not None and len(table.knobs) <= MOST_KNOBS:
            return self._judge_table(part, table) or unproven
        if judgement.evidence:
            return self._complete(part, judgement, judgement.evidence) or unproven
        return unproven

    def _on_the_path(self, part: _kernel.Problem, judgement: Judgement) -> Judgement:
        """Adds to the witness of an unrelated part the values with which a run takes the traced path."""
        evidence = judgement.evidence
        has_branches = self._declassified.roots[-1] != _TRUE
        if evidence is None or not has_branches or len(self._declassified) > MOST_NODES:
            return judgement
        if not self._gates.can_hold(self._is_allowed_pair, CONFLICTS):
            return judgement
        (values, _), public = self._witness(part, self._gates.true_literals())
        others = {name: value for name, value in values.items() if value and name in self._moduli}
        first, second = ({**side, **others} for side in evidence.secrets)
        public = {name: 1 for name in public if name in self._publics} | dict(evidence.public)
        return replace(judgement, evidence=replace(evidence, secrets=(first, second), public=public))

    def _literal(self, side: int, leaf: Leaf) -> int:
        """Returns a leaf's literal on one side of the pair. The values are the same for all masks."""
        if isinstance(leaf, Mask):
            return self._gates.false
        if isinstance(leaf, PublicBit):
            return self._gates.variable("public", leaf.name)
        return self._gates.variable("secret", side, *leaf)

    @cached_property
    def _is_allowed_pair(self) -> list[int]:
        """Literals that hold where both sides take the traced path and give the same values."""
        plain = self._declassified.unshared()
        first, second = (self._gates.roots_of(plain, partial(self._literal, side)) for side in _SIDES)
        *first_value, first_on_path, _ = first
        *second_value, second_on_path, _ = second
        return [first_on_path, second_on_path, -self._gates.any_differ(first_value, second_value)]

    def _judge_table(self, part: _kernel.Problem, table: _kernel.Table) -> Judgement | None:
        """Looks for an allowed pair with two distributions. None means that SAT has no answer."""
        classes = table.classes()
        leaves = [PublicBit(name) if bit is None else SecretBit(name, bit) for name, bit in table.knobs]
        knobs = [[self._literal(side, leaf) for leaf in leaves] for side in _SIDES]
        columns = [(classes >> bit & 1).tolist() for bit in range(int(classes.max()).bit_length())]
        first, second = ([self._gates.look_up(column, index) for column in columns] for index in knobs)
        can_differ = self._gates.can_hold(
            [*self._is_allowed_pair, self._gates.any_differ(first, second)], CONFLICTS
        )
        if not can_differ:
            return None if can_differ is None else SECURE

        true = self._gates.true_literals()
        assignments = [_number(index, true) for index in knobs]
        observed, chances = strongest_xor(table, len(part.roots), classes[np.array(assignments)])
        secrets, public = self._witness(part, true)
        evidence = Evidence(
            tuple(part.origin(observed)), secrets, public, (float(chances[0]), float(chances[1]))
        )
        names = tuple(_moduli(part))
        differing = tuple(name for name in names if secrets[0][name] != secrets[1][name])
        return Judgement("leak", differing, evidence, suspects=names)

    def _complete(self, part: _kernel.Problem, judgement: Judgement, evidence: Evidence) -> Judgement | None:
        """Looks for values of the other secrets with which the evidence's pair is allowed."""
        fixed = []
        for side, values in enumerate(evidence.secrets):
            for name, modulus in _moduli(part).items():
                bits = self._secret_bits(side, name, modulus)
                fixed += [
                    literal if values.get(name, 0) >> bit & 1 else -literal
                    for bit, literal in enumerate(bits)
                ]
        for name in part.publics:
            literal = self._literal(0, PublicBit(name))
            fixed.append(literal if evidence.public.get(name) else -literal)
        if not self._gates.can_hold([*self._is_allowed_pair, *fixed], CONFLICTS):
            return None
        secrets, public = self._witness(part, self._gates.true_literals())
        return replace(judgement, evidence=replace(evidence, secrets=secrets, public=public))

    def _secret_bits(self, side: int, name: int, modulus: int) -> list[int]:
        return [self._literal(side, SecretBit(name, bit)) for bit in range((modulus - 1).bit_length())]

    def _witness(
        self, part: _kernel.Problem, true: set[int]
    ) -> tuple[tuple[Mapping[int, int], Mapping[int, int]], Mapping[int, int]]:
        """Returns the pair of secrets in an assignment, and the public bits. Others than the part's are
        listed only where they are not 0."""
        own = _moduli(part)
        first: dict[int, int] = {}
        second: dict[int, int] = {}
        for name, modulus in (self._moduli | own).items():
            numbers = [_number(self._secret_bits(side, name, modulus), true) for side in _SIDES]
            values = [number if number < modulus else 0 for number in numbers]  # as the kernel reads them
            if name in own or any(values):
                first[name], second[name] = values
        names = self._publics.union(part.publics)
        public = {name: 1 for name in names if self._literal(0, PublicBit(name)) in true}
        return (first, second), public


def _moduli(problem: _kernel.Problem) -> dict[int, int]:
    """Returns the modulus of each of a problem's secrets, by name."""
    return {name: modulus for name, modulus, *_ in problem.sharings if name != _kernel.NO_SECRET}


def _number(literals: Iterable[int], true: set[int]) -> int:
    return sum(1 << bit for bit, literal in enumerate(literals) if literal in true)

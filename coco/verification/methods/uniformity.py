"""Checks that a gadget's output shares, but one of each output, are uniform for every value of the secrets.

Bits are uniform exactly if they hide any word that is XORed onto them. So each gets a new secret bit as a
pad, and the ladder is asked whether anything shows. Each pad doubles a truth table. So where that stays open,
the bits are taken one by one: each must hide its pad from somebody who knows the bits before it.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from coco.report.terminal import ranges
from coco.solver.judgement import SECURE, Evidence, Judgement
from coco.verification.methods.checker import Checker

_ADVICE = "Refresh the outputs, or give the gadget correction terms."


class _Share(NamedTuple):
    """A share of an output, with the number of the secret bit that pads it."""

    net: int
    cycle: int
    plain_node: int
    pad: int
    padded_node: int
    negated: bool  # whether the share is the complement of its nodes


class Uniformity(Checker):
    """This checker leaves out each share index in turn, and judges the other shares of all outputs."""

    def what_is_left(self) -> str:
        return "the outputs were not all checked"

    def run(self) -> None:
        outputs = self.pad_outputs()
        for omitted in range(max(map(len, outputs))):
            self.tick()
            kept = []
            for shares in outputs:
                kept += [share for index, share in enumerate(shares) if index != omitted % len(shares)]
            judgement = self.ladder.judge_one(sorted(share.padded_node for share in kept))
            if judgement.status == "unproven":
                judgement = self.judge_one_by_one(kept)
            if judgement.status != "secure":
                self.report(judgement.evidence, kept)
                return

    def pad_outputs(self) -> list[list[_Share]]:
        """Plays the run, and returns the shares of each output."""
        engine, last, outputs = self.engine, self.subject.cycles - 1, self.subject.labels.outputs
        shares: list[dict[int, _Share]] = [{} for _ in outputs]
        while engine.cycle < last:
            self.tick()
            engine.play_batch(max(engine.cycle + 1, 0))
            self.note_checked()
            for output, by_index in zip(outputs, shares, strict=True):
                for index, (net, cycle) in enumerate(output.shares):
                    if engine.cycle == (last if cycle is None else cycle):
                        by_index[index] = _Share(net, engine.cycle, *engine.pad(net))
        return [[by_index[index] for index in sorted(by_index)] for by_index in shares]

    def judge_one_by_one(self, shares: Sequence[_Share]) -> Judgement:
        for position, share in enumerate(shares):
            self.tick()
            known = {earlier.plain_node for earlier in shares[:position]}
            judgement = self.ladder.judge_one(sorted({*known, share.padded_node}))
            if judgement.status != "secure":
                return judgement
        return SECURE

    def report(self, evidence: Evidence | None, shares: list[_Share]) -> None:
        if evidence:
            by_node = {share.padded_node: share for share in shares}
            by_node |= {share.plain_node: share for share in reversed(shares)}  # of equal ones, the first
            shares = [by_node[node] for node in evidence.observed]
        names = ranges(self.subject.netlist.names[share.net] for share in shares)
        if evidence:
            subject = f"the XOR of {names}" if len(shares) > 1 else names
            text = f"not uniform: {subject} is 1 with probability {self.bias(evidence, shares)}"
        else:
            text = f"perhaps not uniform: neither a proof nor a witness was found for {names}"
        looks = self.findings.look_at({(share.net, share.cycle) for share in shares})
        judgement = Judgement("leak" if evidence else "unproven")
        self.findings.add_violation(list(looks.values()), judgement, text, _ADVICE)

    def bias(self, evidence: Evidence, shares: list[_Share]) -> str:
        """Describes the one of the evidence's two cases that is further from a half, without its pads."""
        secrets = self.subject.labels.secrets
        cases = zip(evidence.probabilities, evidence.secrets, strict=True)
        chance, values = max(cases, key=lambda case: abs(case[0] - 0.5))
        inversions = [share for share in shares if share.negated != bool(values.get(share.pad, 0))]
        if len(inversions) % 2:
            chance = 1 - chance
        given = [f"{secrets[name].name} = {value}" for name, value in values.items() if name < len(secrets)]
        given += [f"{self.findings.public_name(name)} = {value}" for name, value in evidence.public.items()]
        condition = f" if {', '.join(given)}" if given else ""
        method = f"{evidence.samples:,} samples, p < 1e-12" if evidence.samples else "exact"
        return f"{chance:.4g}{condition} ({method})"

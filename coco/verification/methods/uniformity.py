"""Checks that a gadget's output shares, but one of each output, are uniform for every value of the secrets.

Bits are uniform exactly if they hide any word that is XORed onto them. So each gets a new secret bit as a
pad, and the ladder is asked whether anything shows.
"""

from __future__ import annotations

from typing import NamedTuple

from coco.report.terminal import ranges
from coco.solver.judgement import Evidence, Judgement
from coco.verification.methods.checker import Checker

_ADVICE = "Refresh the outputs, or give the gadget correction terms."


class _Padded(NamedTuple):
    """A share of an output, and the number of the secret bit that is XORed onto it."""

    net: int
    cycle: int
    pad: int
    negated: bool


class Uniformity(Checker):
    """This checker leaves out each share index in turn, and judges the other shares of all outputs."""

    def what_is_left(self) -> str:
        return "the outputs were not all checked"

    def run(self) -> None:
        padded, nodes_by_output = self.pad_outputs()
        for omitted in range(max(map(len, nodes_by_output))):
            self.tick()
            view = []
            for nodes in nodes_by_output:
                view += [node for index, node in enumerate(nodes) if index != omitted % len(nodes)]
            judgement = self.ladder.judge_one(sorted(view))
            if judgement.status != "secure":
                self.report(judgement.evidence, padded, view)
                return

    def pad_outputs(self) -> tuple[dict[int, _Padded], list[list[int]]]:
        """Plays the run. Returns what each padded node stands for, and the nodes of each output's shares."""
        engine, last, outputs = self.engine, self.subject.cycles - 1, self.subject.labels.outputs
        padded, nodes = {}, [[0] * len(output.shares) for output in outputs]
        while engine.cycle < last:
            self.tick()
            engine.play_batch(max(engine.cycle + 1, 0))
            self.note_checked()
            for output, shares in zip(outputs, nodes, strict=True):
                for index, (net, cycle) in enumerate(output.shares):
                    if engine.cycle == (last if cycle is None else cycle):
                        pad, shares[index], negated = engine.pad(net)
                        padded[shares[index]] = _Padded(net, engine.cycle, pad, negated)
        return padded, nodes

    def report(self, evidence: Evidence | None, padded: dict[int, _Padded], view: list[int]) -> None:
        bits = [padded[node] for node in (evidence.observed if evidence else view)]
        names = ranges(self.subject.netlist.names[bit.net] for bit in bits)
        if evidence:
            subject = f"the XOR of {names}" if len(bits) > 1 else names
            text = f"not uniform: {subject} is 1 with probability {self.bias(evidence, bits)}"
        else:
            text = f"perhaps not uniform: neither a proof nor a witness was found for {names}"
        looks = self.findings.look_at({(bit.net, bit.cycle) for bit in bits})
        judgement = Judgement("leak" if evidence else "unproven")
        self.findings.add_violation(list(looks.values()), judgement, text, _ADVICE)

    def bias(self, evidence: Evidence, bits: list[_Padded]) -> str:
        """Describes the one of the evidence's two cases that is further from a half, without its pads."""
        secrets = self.subject.labels.secrets
        cases = zip(evidence.probabilities, evidence.secrets, strict=True)
        chance, values = max(cases, key=lambda case: abs(case[0] - 0.5))
        inversions = [bit for bit in bits if bit.negated != bool(values.get(bit.pad, 0))]
        if len(inversions) % 2:
            chance = 1 - chance
        given = [f"{secrets[name].name} = {value}" for name, value in values.items() if name < len(secrets)]
        given += [f"{self.findings.public_name(name)} = {value}" for name, value in evidence.public.items()]
        condition = f" if {', '.join(given)}" if given else ""
        method = f"{evidence.samples:,} samples, p < 1e-12" if evidence.samples else "exact"
        return f"{chance:.4g}{condition} ({method})"

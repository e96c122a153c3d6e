"""Whether a gadget's output shares, but one of each output, are uniform for every value of the secrets.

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
    net: int
    cycle: int
    pad: int
    negated: bool


class Uniformity(Checker):
    def what_is_left(self) -> str:
        return "the outputs were not all checked"

    def run(self) -> None:
        padded, nodes = self.pad_outputs()
        for omitted in range(max(map(len, nodes))):
            self.tick()
            view = [node for shares in nodes for at, node in enumerate(shares) if at != omitted % len(shares)]
            judgement = self.ladder.judge_one(sorted(view))
            if judgement.status != "secure":
                return self.report(judgement.evidence, padded, view)

    def pad_outputs(self) -> tuple[dict[int, _Padded], list[list[int]]]:
        """What each padded node stands for, and those of each output's shares."""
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
        """Of the evidence's two cases, the one further from a half, without its pads."""
        secrets, publics = self.subject.labels.secrets, self.findings.public_name
        chance, values = max(
            zip(evidence.probabilities, evidence.secrets, strict=True), key=lambda it: abs(it[0] - 0.5)
        )
        if sum(bit.negated + values.get(bit.pad, 0) for bit in bits) % 2:
            chance = 1 - chance
        given = [f"{secrets[name].name} = {value}" for name, value in values.items() if name < len(secrets)]
        given += [f"{publics(name)} = {value}" for name, value in evidence.public.items()]
        method = f"{evidence.samples:,} samples, p < 1e-12" if evidence.samples else "exact"
        return f"{chance:.4g}{' if ' * bool(given)}{', '.join(given)} ({method})"

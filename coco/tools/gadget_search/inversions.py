"""Rewrites that move inversions around in a gadget. An inverted wire is as secure as the wire itself."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Collection, Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from coco.tools.gadget_search.code import GadgetCode, Step

MOST_REWRITES = 16
"""How many ways to do without `andn` are tried for one gadget."""


class Candidate(NamedTuple):
    """A candidate is code that computes its function, but for the constant terms and some inversions."""

    code: GadgetCode
    inverted_outputs: frozenset[str] = frozenset()


def without_andn(code: GadgetCode) -> Iterator[Candidate]:
    """Yields ways to rewrite each `a & ~b` with a `not`: as it stands, or as its inverse `b | ~a`.

    Only XORs may read the result of an `andn`, so that an inversion passes on to the outputs.
    """
    choices = [(False, True) if step.op == "andn" else (False,) for step in code.steps]
    for becomes_or in islice(product(*choices), MOST_REWRITES):
        yield _rewritten(code, becomes_or)


def _rewritten(old: GadgetCode, becomes_or: Sequence[bool]) -> Candidate:
    new = GadgetCode(old.function)
    # These two lists go by the old wires.
    new_wires = list(range(old.first_step_wire))
    is_inverted = [False] * old.first_step_wire
    complements: dict[int, int] = {}

    def complement(wire: int) -> int:
        if wire not in complements:
            complements[wire] = new.add("not", wire, wire)
        return complements[wire]

    for step, as_or in zip(old.steps, becomes_or, strict=True):
        a, b = new_wires[step.a], new_wires[step.b]
        if as_or:
            new_wires.append(new.add("or", b, complement(a)))
        elif step.op == "andn":
            new_wires.append(new.add("and", a, complement(b)))
        else:
            new_wires.append(new.add(step.op, a, b))
        is_inverted.append(as_or or is_inverted[step.a] != is_inverted[step.b])

    new.outputs = {name: (new_wires[a], new_wires[b]) for name, (a, b) in old.outputs.items()}
    inverted_outputs = [name for name, (a, b) in old.outputs.items() if is_inverted[a] != is_inverted[b]]
    return Candidate(new, frozenset(inverted_outputs))


def invert_output(code: GadgetCode, name: str, operations: Collection[str]) -> None:
    """Complements an output in place.

    That is free if a step that only this output reads, directly or through XORs, has an inverted twin among
    the operations. Otherwise it takes a `not`.
    """
    readers = Counter(wire for step in code.steps for wire in step.operands)
    readers.update(wire for shares in code.outputs.values() for wire in shares)
    wires = deque(code.outputs[name])
    while wires:
        wire = wires.popleft()
        if wire < code.first_step_wire or readers[wire] > 1:
            continue
        index = wire - code.first_step_wire
        step = code.steps[index]
        twin = _inverted_twin(step)
        if twin and twin.op in operations:
            code.steps[index] = twin
            return
        if step.op == "xor":
            wires.extend(step.operands)
    first, second = code.outputs[name]
    code.outputs[name] = code.add("not", first, first), second


def _inverted_twin(step: Step) -> Step | None:
    if step.op == "xor":
        return Step("xnor", step.a, step.b)
    if step.op == "andn":
        return Step("orn", step.b, step.a)
    return None

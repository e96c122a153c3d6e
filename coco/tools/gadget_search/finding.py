"""From equations to a checked gadget, and its text."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

from coco.isa.registers import ABI_NAMES
from coco.support.errors import CocoError, suggest
from coco.tools.gadget_search.circuit import INSTRUCTION_SETS, Circuit
from coco.tools.gadget_search.composition import compose
from coco.tools.gadget_search.function import Function, parse
from coco.tools.gadget_search.layers import search

_REGISTERS = ABI_NAMES[5:]


@dataclass(frozen=True)
class Gadget:
    instructions: int  # loads of masks among them
    masks: int  # fresh ones; the search's gadgets have none
    listing: str  # on named wires
    assembly: str | None  # a program for `coco verify` and `coco fix`, if the instruction set is rv32i


def find_gadget(equations: Sequence[str] | str, isa: str = "rv32i") -> Gadget:
    """A first-order gadget on two shares, secure value by value. An equation is like `y = a & ~b`."""
    if isa not in INSTRUCTION_SETS:
        raise CocoError(
            f"'{isa}' is not one of {', '.join(INSTRUCTION_SETS)}{suggest(isa, INSTRUCTION_SETS)}"
        )
    equations = [equations] if isinstance(equations, str) else equations
    circuit, mnemonics = best_circuit(parse(equations), isa), INSTRUCTION_SETS[isa]
    return Gadget(
        len(circuit.steps),
        sum(it.op == "random" for it in circuit.steps),
        "".join(f"{it}\n" for it in _listing(circuit, mnemonics)),
        "".join(f"{it}\n" for it in _assembly(circuit, equations)) if isa == "rv32i" else None,
    )


def best_circuit(function: Function, isa: str) -> Circuit:
    operations = INSTRUCTION_SETS[isa]
    candidates = [(it, set[str]()) for it in search(function, operations) or [compose(function)]]
    if "andn" not in operations:
        candidates += [new for it in search(function, {*operations, "andn"}) for new in it.with_nots()]
    for circuit, inverted in candidates:
        for name in inverted ^ {name for name, terms in function.outputs.items() if 0 in terms}:
            circuit.invert(name, operations)
    circuit = min((it for it, _ in candidates), key=lambda it: len(it.steps))
    for name in function.outputs:
        assert _cone(circuit, name).is_gadget(), f"the gadget for {name} fails its check"
    return circuit


def _cone(circuit: Circuit, name: str) -> Circuit:
    """Only what one output needs, since each mask doubles the enumeration."""
    needed = {*range(circuit.first_step), *circuit.outputs[name]}
    for wire, step in reversed(list(enumerate(circuit.steps, circuit.first_step))):
        needed.update(step[1:] if wire in needed else ())
    new = {wire: number for number, wire in enumerate(sorted(needed))}
    steps = [
        it._replace(a=new[it.a], b=new[it.b])
        for n, it in enumerate(circuit.steps, circuit.first_step)
        if n in new
    ]
    return replace(
        circuit, steps=steps, outputs={name: (new[circuit.outputs[name][0]], new[circuit.outputs[name][1]])}
    )


def _operands(op: str, a: int, b: int) -> tuple[int, ...]:
    return {"random": (), "not": (a,)}.get(op, (a, b))


def _listing(circuit: Circuit, mnemonics: Mapping[str, str]) -> Iterator[str]:
    names = [f"{name}.{share}" for name in circuit.function.inputs for share in (0, 1)]
    free = (it for n in count(1) if (it := f"t{n}") not in circuit.outputs)
    for step in circuit.steps:
        names.append(next(free))
        yield f"{mnemonics.get(step.op, step.op):<7} {', '.join(names[it] for it in (-1, *_operands(*step)))}"
    for name, (a, b) in circuit.outputs.items():
        yield f"{name} = {names[a]} ^ {names[b]}"


def _assembly(circuit: Circuit, equations: Sequence[str]) -> Iterator[str]:
    """A register is used again as late as possible, which leaves `coco fix` the least to clear."""
    last_use = {it: index for index, step in enumerate(circuit.steps) for it in _operands(*step)}
    last_use |= {it: len(circuit.steps) for pair in circuit.outputs.values() for it in pair}
    homes, free, code = list(_REGISTERS[: circuit.first_step]), list(_REGISTERS[circuit.first_step :]), []
    for index, step in enumerate(circuit.steps):
        homes.append(free.pop(0))
        sources = ", ".join(homes[it] for it in _operands(*step)) or "%lo(coco_rng)(zero)"
        code.append(f"        {'lw' if step.op == 'random' else step.op:<7} {homes[-1]}, {sources}")
        free += [homes[it] for it, last in last_use.items() if last == index]
    yield "// A first-order gadget from coco gadget, for 32 bits at once:"
    yield from (f"//   {' '.join(it.partition('#')[0].split())}" for it in equations)
    yield ""
    for index, name in enumerate(circuit.function.inputs):
        yield f"# coco: secret {name} = {homes[2 * index]} ^ {homes[2 * index + 1]}"
    yield from (
        f"# coco: output {name} = {homes[a]} ^ {homes[b]}" for name, (a, b) in circuit.outputs.items()
    )
    yield from ("", "        .globl  _start", "_start:", *code, "        ebreak")

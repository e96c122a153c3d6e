"""Register allocation. It moves whole values, and never combines two.

A value's *life* is a set of moments, as a number with one bit for each. Instruction n reads at moment 2n, and
writes at 2n + 1.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from coco.isa.registers import RA, REGISTERS
from coco.simulation.start import SP
from coco.support.errors import CocoError
from coco.tools.compiler.ir import Block
from coco.tools.compiler.selection import Code, Instruction

SCRATCH = REGISTERS["t5"], REGISTERS["t6"]
_NAMES = [*(f"t{n}" for n in range(5)), *(f"a{n}" for n in range(7, -1, -1)), *(f"s{n}" for n in range(12))]
_USABLE = [REGISTERS[it] for it in _NAMES]
_PRESERVED = frozenset((RA, *_USABLE[-12:]))
MOST_FRAME_BYTES = 2032


class Allocated(NamedTuple):
    name: str
    blocks: list[tuple[str, list[Instruction]]]  # each with its label
    clobbers: frozenset[int]


def allocate(code: Code, is_entry: bool) -> Allocated:
    """The entry keeps to the calling convention. A routine saves nothing: callers know what it changes."""
    homes, slots = _Allocator(code).assign()
    bodies = [
        [it for old in body for it in _placed(old, homes, slots, code)] for body in code.blocks.values()
    ]
    clobbers = frozenset(register for body in bodies for it in body for register in it.results)
    saved = sorted(clobbers & (_PRESERVED if is_entry else {RA}))
    first = max(slots.values(), default=-1) + 1
    frame = (4 * (first + len(saved)) + 15) // 16 * 16
    if frame > MOST_FRAME_BYTES:
        raise CocoError(f"'{code.name}' has over {MOST_FRAME_BYTES // 4} values at once; keep some in arrays")
    step = [Instruction("addi", f"sp, sp, {it}", (SP,)) for it in (-frame, frame) if frame]
    bodies[0][:0] = step[:1] + [_slot("sw", it, n) for n, it in enumerate(saved, first)]
    for body in bodies:
        if body and body[-1].op == "ret":
            body[-1:-1] = [_slot("lw", it, n) for n, it in enumerate(saved, first)] + step[1:]
    return Allocated(code.name, list(zip(code.labels.values(), bodies, strict=True)), clobbers | {RA})


def _slot(op: str, register: int, slot: int) -> Instruction:
    return Instruction(op, f"{{0}}, {4 * slot}(sp)", (register,) * (op == "lw"), (register,) * (op == "sw"))


def _placed(
    old: Instruction, homes: dict[int, int], slots: dict[int, int], code: Code
) -> Iterator[Instruction]:
    """With real registers. A value without one takes a scratch register, and a constant is set anew."""
    target = old.results[0] if old.results else 0
    if target in code.constants and target not in homes:
        return
    if old.op == "mv" and any(it.get(target, -1) == it.get(old.sources[0]) for it in (homes, slots)):
        return
    spare = iter((homes[target],) if old.op == "mv" and target in homes else SCRATCH)
    places = {}
    for source in dict.fromkeys(old.sources):
        places[source] = homes[source] if source in homes else next(spare)
        if source in slots:
            yield _slot("lw", places[source], slots[source])._replace(origin=old.origin)
        elif source not in homes:
            yield code.constants[source]._replace(results=(places[source],), origin=old.origin)
    sources = tuple(places[it] for it in old.sources)
    results = tuple(homes.get(it, sources[0] if old.op == "mv" else SCRATCH[0]) for it in old.results)
    if old.op != "mv" or results != sources:
        yield old._replace(results=results, sources=sources)
    if target in slots:
        yield _slot("sw", results[0], slots[target])._replace(origin=old.origin)


class _Allocator:
    def __init__(self, code: Code) -> None:
        self.code = code
        self.lives = defaultdict[int, int](int)
        self.weights = defaultdict[int, int](int)
        self.moves: list[tuple[int, int, int]] = []  # the weight, and the two registers
        start, live_out = 0, self._live_out()
        for block, body in code.blocks.items():
            ends = dict.fromkeys(live_out[block], 2 * (start + len(body)))
            weight = 8 ** min(code.depths[block], 6)
            for number, it in reversed(list(enumerate(body, start))):
                for result in it.results:
                    self._lives_between(result, 2 * number + 1, ends.pop(result, 2 * number + 2))
                for source in it.sources:
                    ends.setdefault(source, 2 * number + 1)
                for register in (*it.results[:1], *it.sources):
                    self.weights[register] += weight
                if it.op == "mv":
                    self.moves.append((weight, it.results[0], it.sources[0]))
            for register, end in ends.items():
                self._lives_between(register, 2 * start, end)
            start += len(body)

    def _lives_between(self, register: int, start: int, end: int) -> None:
        self.lives[register] |= (1 << end) - (1 << start)

    def _live_out(self) -> dict[Block, set[int]]:
        live_in = {block: set[int]() for block in self.code.blocks}
        live_out, changed = dict[Block, set[int]](), True
        while changed:
            changed = False
            for block, body in reversed(self.code.blocks.items()):
                live_out[block] = set[int]().union(*(live_in[it] for it in block.successors))
                live = set(live_out[block])
                for it in reversed(body):
                    live.difference_update(it.results)
                    live.update(it.sources)
                changed |= live != live_in[block]
                live_in[block] = live
        return live_out

    def _groups(self) -> list[list[int]]:
        """Values that a move joins share a place, if their lives allow it."""
        groups = {it: [it] for it in self.lives if it >= 32}
        for _, *pair in sorted(self.moves, key=lambda it: -it[0]):
            if min(pair) >= 32:
                one, other = (groups[it] for it in pair)
                if one is not other and not self.lives[one[0]] & self.lives[other[0]]:
                    self.lives[one[0]] |= self.lives[other[0]]
                    self.weights[one[0]] += self.weights[other[0]]
                    one += other
                    groups |= dict.fromkeys(other, one)
        return [group for register, group in groups.items() if register == group[0]]

    def assign(self) -> tuple[dict[int, int], dict[int, int]]:
        """Each value's register, or else its slot on the stack. The most used for their length go first."""
        homes, slots = {it: it for it in range(32)}, dict[int, int]()
        busy, stack = {it: self.lives[it] for it in _USABLE}, list[int]()
        hints = {max(pair): min(pair) for _, *pair in self.moves if min(pair) < 32}
        groups = self._groups()
        for group in sorted(groups, key=lambda it: -self.weights[it[0]] / self.lives[it[0]].bit_count()):
            life = self.lives[group[0]]
            wanted = [hints[it] for it in group if hints.get(it) in busy]
            home = next((it for it in (*wanted, *_USABLE) if not busy[it] & life), None)
            if home is not None:
                busy[home] |= life
                homes |= dict.fromkeys(group, home)
            elif group[0] not in self.code.constants:
                slot = next((n for n, it in enumerate(stack) if not it & life), len(stack))
                stack[slot:] = [life | sum(stack[slot : slot + 1]), *stack[slot + 1 :]]
                slots |= dict.fromkeys(group, slot)
        return homes, slots

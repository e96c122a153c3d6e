"""The values that flow through a block, and the orders and registers that keep what it computes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from coco.tools.repair.code.layout import Layout, Site
from coco.tools.repair.moves.base import Moves
from coco.tools.repair.moves.rv32 import RANDOM_WORD


@dataclass(eq=False)
class Datum:
    """A datum is what a register holds from one write until the next, in the user's code."""

    register: int
    writer: int | None  # None if it is there when the block starts
    readers: list[int] = field(default_factory=list)
    outlasts_block: bool = False
    may_rename: bool = False


@dataclass(frozen=True)
class Node:
    """A node is a line of the block. Nodes are numbered in the user's order."""

    index: int  # of its entry
    site: Site
    sources: dict[int, Datum]  # by the register in which the user has it
    results: dict[int, Datum]


class Dataflow:
    def __init__(self, layout: Layout, block: range, moves: Moves) -> None:
        program = layout.program
        self._flags = program.instruction_set.flags_register
        self._has_devices = bool(program.devices)
        self.working_registers = moves.working_registers
        self.nodes: list[Node] = []
        self.initial = {register: Datum(register, None) for register in moves.working_registers}
        current = dict(self.initial)
        for index in filter(layout.extents.__contains__, block):
            self._add(index, layout.site(index), current)
        live = self.nodes[-1].site.live_after
        for register, datum in current.items():
            datum.outlasts_block = register == self._flags or live.has(register)
        renaming = [moves.may_rename(node.site) for node in self.nodes]
        for number, node in enumerate(self.nodes):
            for datum in node.results.values():
                is_local = bool(datum.readers) and not datum.outlasts_block
                is_free = all(renaming[each] for each in (number, *datum.readers))
                datum.may_rename = is_local and is_free and datum.register in moves.working_registers

    def must_follow(self, later: Node, earlier: Node) -> bool:
        """Says whether two lines may touch the same memory, or a device, so that their order matters."""
        first, second = earlier.site.instruction.access, later.site.instruction.access
        if first is None or second is None:
            return False
        if self._has_devices:
            return True
        if not (first.is_store or second.is_store) or _draws(earlier) or _draws(later):
            return False
        base = earlier.sources.get(first.base)
        if base is None or base is not later.sources.get(second.base):
            return True
        is_apart = first.offset + first.width <= second.offset or second.offset + second.width <= first.offset
        return not (is_apart and first.index is None and second.index is None)

    def _add(self, index: int, site: Site, current: dict[int, Datum]) -> None:
        """A write of the flags may keep some of them, so it counts as a read too."""
        number = len(self.nodes)
        sources = {}
        for register in sorted(site.reads | site.writes & {self._flags}):
            if register not in current:
                current[register] = self.initial[register] = Datum(register, None)
            sources[register] = current[register]
            sources[register].readers.append(number)
        results = {register: Datum(register, number) for register in sorted(site.writes)}
        current |= results
        self.nodes.append(Node(index, site, sources, results))


class Allocation:
    """An allocation knows which lines are placed, and where each datum is.

    The first line that is left can always go next, with the user's registers, so no choice is a dead end.
    """

    def __init__(self, dataflow: Dataflow) -> None:
        self._dataflow = dataflow
        self.waiting = list(range(len(dataflow.nodes)))
        self._is_placed = [False] * len(dataflow.nodes)
        self.register_of = {datum: register for register, datum in dataflow.initial.items()}
        self.occupants = dict(dataflow.initial)
        self._coming_writes = defaultdict[int, list[int]](list)  # the waiting lines, by the user's register
        for number, node in enumerate(dataflow.nodes):
            for register in node.results:
                self._coming_writes[register].append(number)

    def candidates(self, lookahead: int) -> Iterator[int]:
        """Yields those of the next lines that have their operands, and need not follow a waiting access."""
        dataflow, passed_accesses = self._dataflow, list[Node]()
        for number in self.waiting[:lookahead]:
            node = dataflow.nodes[number]
            has_operands = all(datum in self.register_of for datum in node.sources.values())
            if has_operands and not any(dataflow.must_follow(node, other) for other in passed_accesses):
                yield number
            if node.site.instruction.access:
                passed_accesses.append(node)

    def may_take(self, datum: Datum, register: int) -> bool:
        """Says whether a register is free now, and no waiting line needs it while the datum is in use."""
        occupant = self.occupants.get(register)
        if occupant is not None:
            has_readers = any(not self._is_placed[each] and each != datum.writer for each in occupant.readers)
            if has_readers or occupant.outlasts_block:
                return False
        next_write = next((each for each in self._coming_writes[register] if each != datum.writer), None)
        if next_write is None:
            return True
        assert datum.writer is not None
        return not datum.outlasts_block and next_write >= max(datum.readers, default=datum.writer)

    def place(self, number: int, registers: dict[Datum, int]) -> None:
        """Places a line next, with these registers for its results."""
        self.waiting.remove(number)
        self._is_placed[number] = True
        for datum, register in registers.items():
            self._coming_writes[datum.register].remove(number)
            self.register_of[datum] = register
            self.occupants[register] = datum


def _draws(node: Node) -> bool:
    """Says whether a line loads from `coco_rng` by that name, which no store can change."""
    return node.site.line.op == "lw" and node.site.line.operands[-1] == RANDOM_WORD

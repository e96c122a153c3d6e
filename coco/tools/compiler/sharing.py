"""This pass replaces each secret value by two shares. After it, no value is secret by itself."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial

from coco.tools.compiler.builder import Builder
from coco.tools.compiler.gadgets import Shares, called, multiplied, refreshed
from coco.tools.compiler.ir import ACCESSES, Block, Row, Value
from coco.tools.compiler.remasking import is_gadget

MOST_WAITING = 8
"""Up to this many operations on share 0 go before their twins on share 1, so that shares seldom alternate."""

RoutineNamer = Callable[[tuple[Row, ...]], str]


def share(build: Builder, to_refresh: Collection[Value], share_distance: int, label_of: RoutineNamer) -> None:
    """Rewrite the builder's function.

    The gadgets in `to_refresh` get their second operand refreshed. In memory, share 1 lies `share_distance`
    bytes after share 0. `label_of` names the routine of a lookup.
    """
    function = build.function
    old_phis = [phi for block in function.blocks for phi in block.phis]
    sharer = _Sharer(build, to_refresh, share_distance, label_of)
    for block in function.blocks:
        sharer.share_block(block)
    for phi in old_phis:
        sharer.close_phi(phi)
    function.prune()


@dataclass
class _Sharer:
    """A public value has only share 0, which is the value itself."""

    build: Builder
    to_refresh: Collection[Value]
    share_distance: int
    label_of: RoutineNamer
    shares: dict[tuple[Value, int], Value] = field(default_factory=dict)  # by old value and share number
    waiting: list[Value] = field(default_factory=list)  # old values whose share 1 is still to be built

    def share_block(self, block: Block) -> None:
        old_phis, old_body = block.phis, block.body
        self.build.start(block)
        block.phis = []
        for phi in old_phis:
            self._open_phi(phi, 0)
        for phi in old_phis:
            if phi.secret:
                self._open_phi(phi, 1)

        for old in old_body:
            needs_both_shares = old.op == "lookup" or is_gadget(old)
            if needs_both_shares or old is old_body[-1] or len(self.waiting) >= MOST_WAITING:
                self._catch_up()
            self.build.origin = old.origin
            if needs_both_shares:
                self.shares[old, 0], self.shares[old, 1] = self._nonlinear(old)
            else:
                self.shares[old, 0] = self._linear(old, 0)
                if old.secret:
                    self.waiting.append(old)

    def _open_phi(self, old: Value, number: int) -> None:
        self.build.origin = old.origin
        self.shares[old, number] = self.build.phi(old.possible_ones)

    def close_phi(self, old: Value) -> None:
        """Give the shares of a phi their operands, which exist once all blocks are rebuilt."""
        for number in (0, 1):
            if (old, number) in self.shares:
                self.shares[old, number].args = tuple(self._share(operand, number) for operand in old.args)

    def _share(self, old: Value, number: int) -> Value:
        if number == 1 and not old.secret:
            return self.build.value(0)
        return self.shares.get((old, number), old)  # Constants and addresses stay as they are.

    def _both_shares(self, old: Value) -> Shares:
        return Shares(self._share(old, 0), self._share(old, 1))

    def _catch_up(self) -> None:
        """Build share 1 of the values that wait for it."""
        for old in self.waiting:
            self.build.origin = old.origin
            self.shares[old, 1] = self._linear(old, 1)
        self.waiting = []

    def _linear(self, old: Value, number: int) -> Value:
        """Build one share of an operation that treats each share by itself."""
        build = self.build
        if old.op in ACCESSES:
            pointer = build("add", self._share(old.args[0], 0), number * self.share_distance)
            if old.op == "load":
                return build.load(pointer, old.imm)
            return build.store(pointer, self._share(old.args[1], number), old.imm)
        if old.op == "xor":
            return build.xor(*(self._share(operand, number) for operand in old.args))
        # The public operand of an AND or of a shift acts on both shares.
        args = tuple(self._share(operand, number if operand.secret else 0) for operand in old.args)
        return build.copy(old, args)

    def _nonlinear(self, old: Value) -> Shares:
        """Build both shares of a lookup or of a gadget."""
        build = self.build
        if old.op == "lookup":
            index, *row_pointer = old.args
            args = (*self._both_shares(index), *(self._share(pointer, 0) for pointer in row_pointer))
            return called(build, self.label_of(old.imm), args, old.possible_ones)
        left, right = old.args
        right_shares = self._both_shares(right)
        if old in self.to_refresh:
            right_shares = refreshed(build, right_shares, right.possible_ones)
        return multiplied(
            build, self._both_shares(left), right_shares, partial(build, "and"), old.possible_ones
        )

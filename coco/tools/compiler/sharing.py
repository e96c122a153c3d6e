"""Replaces each secret value by two shares. After this pass, nothing is secret by itself."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import NamedTuple

from coco.tools.compiler.builder import Builder
from coco.tools.compiler.ir import Block, Value
from coco.tools.compiler.remasking import is_gadget
from coco.tools.compiler.tables import Row

RUN = 8
"""At most this many operations on share 0 go before their twins, so that the two shares seldom alternate."""


class Shares(NamedTuple):
    first: Value
    second: Value


def draw(do: Builder, live: int) -> Value:
    return do("and", do.emit("random"), live)


def refreshed(do: Builder, shares: Shares, live: int) -> Shares:
    mask = draw(do, live)
    return Shares(do.xor(shares.first, mask), do.xor(shares.second, mask))


def multiplied(
    do: Builder, a: Shares, b: Shares, times: Callable[[Value, Value], Value], live: int
) -> Shares:
    """The product of Ishai, Sahai and Wagner. Each cross term is masked before it meets another term."""
    crossed = times(a.first, b.second)
    mask = draw(do, live)
    first = do.xor(crossed, mask, times(a.first, b.first))
    return Shares(first, do.xor(times(a.second, b.first), mask, times(a.second, b.second)))


def called(do: Builder, label: str, args: tuple[Value, ...], live: int) -> Shares:
    call = do.emit("call", args, label)
    return Shares(*(do.emit("result", (call,), it, live) for it in (0, 1)))


def share(
    do: Builder, refresh: Collection[Value], distance: int, label_of: Callable[[tuple[Row, ...]], str]
) -> None:
    """In memory, share 1 lies `distance` bytes after share 0. `label_of` names the routine of a lookup."""
    sharer = _Sharer(do, refresh, distance, label_of)
    phis = {block: block.phis for block in do.function.blocks}
    for block in do.function.blocks:
        sharer.share_block(block)
    for old in (it for group in phis.values() for it in group):
        for new in sharer.new:
            if old in new:
                new[old].args = tuple(sharer.share_of(it, new is sharer.new[1]) for it in old.args)
    do.function.prune()


class _Sharer:
    def __init__(
        self,
        do: Builder,
        refresh: Collection[Value],
        distance: int,
        label_of: Callable[[tuple[Row, ...]], str],
    ) -> None:
        self.do, self.refresh, self.distance, self.label_of = do, refresh, distance, label_of
        self.new = dict[Value, Value](), dict[Value, Value]()  # by share; a public value has only share 0
        self.waiting: list[Value] = []  # for their share 1

    def share_of(self, old: Value, number: int) -> Value:
        return self.do.value(0) if number and not old.secret else self.new[number].get(old, old)

    def _both(self, old: Value) -> Shares:
        return Shares(self.share_of(old, 0), self.share_of(old, 1))

    def share_block(self, block: Block) -> None:
        do, phis, body = self.do, block.phis, block.body
        do.start(block).phis = []
        for number, new in enumerate(self.new):
            for old in phis:
                do.origin = old.origin
                if old.secret or not number:
                    new[old] = do.phi(old.live)
        for old in body:
            is_joint = old.op == "lookup" or is_gadget(old)
            if is_joint or old is body[-1] or len(self.waiting) >= RUN:
                self._catch_up()
            do.origin = old.origin
            if is_joint:
                self.new[0][old], self.new[1][old] = self._joint(old)
            else:
                self.new[0][old] = self._linear(old, 0)
                self.waiting += [old] * bool(old.secret)

    def _catch_up(self) -> None:
        for old in self.waiting:
            self.do.origin = old.origin
            self.new[1][old] = self._linear(old, 1)
        self.waiting = []

    def _linear(self, old: Value, number: int) -> Value:
        """A public value joins share 0 in an XOR or a store, and serves both shares otherwise."""
        do, args = self.do, [self.share_of(it, number * bool(it.secret)) for it in old.args]
        if old.op in ("load", "store"):
            pointer = do("add", args[0], number * self.distance)
            if old.op == "load":
                return do.load(pointer, old.imm)
            return do.store(pointer, self.share_of(old.args[1], number), old.imm)
        if old.op == "xor":
            return do.xor(*(self.share_of(it, number) for it in old.args))
        return do.copy(old, tuple(args))

    def _joint(self, old: Value) -> Shares:
        do, a = self.do, self._both(old.args[0])
        if old.op == "lookup":
            return called(
                do, self.label_of(old.imm), (*a, *(self.share_of(it, 0) for it in old.args[1:])), old.live
            )
        b = self._both(old.args[1])
        if old in self.refresh:
            b = refreshed(do, b, old.args[1].live)
        return multiplied(do, a, b, lambda x, y: do("and", x, y), old.live)

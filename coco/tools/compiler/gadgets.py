"""The pieces of masked code that work on both shares of a value at once."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from coco.tools.compiler.builder import Builder
from coco.tools.compiler.ir import Value


class Shares(NamedTuple):
    """Two values whose XOR is a secret."""

    first: Value
    second: Value


def fresh_mask(build: Builder, possible_ones: int) -> Value:
    return build("and", build.emit("random"), possible_ones)


def refreshed(build: Builder, shares: Shares, possible_ones: int) -> Shares:
    mask = fresh_mask(build, possible_ones)
    return Shares(build.xor(shares.first, mask), build.xor(shares.second, mask))


def multiplied(
    build: Builder, a: Shares, b: Shares, times: Callable[[Value, Value], Value], possible_ones: int
) -> Shares:
    """The product of Ishai, Sahai and Wagner. Each cross term is masked before it meets another term."""
    cross_term = times(a.first, b.second)
    mask = fresh_mask(build, possible_ones)
    first = build.xor(cross_term, mask, times(a.first, b.first))
    second = build.xor(times(a.second, b.first), mask, times(a.second, b.second))
    return Shares(first, second)


def called(build: Builder, label: str, args: tuple[Value, ...], possible_ones: int) -> Shares:
    """The two shares that a routine returns."""
    call = build.emit("call", args, label)
    first = build.emit("result", (call,), 0, possible_ones)
    second = build.emit("result", (call,), 1, possible_ones)
    return Shares(first, second)

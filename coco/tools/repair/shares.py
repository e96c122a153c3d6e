"""A guess at the shares that each instruction handles. It guides the search, and proves nothing."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from coco.program.model import Place
from coco.simulation.execution import Execution
from coco.simulation.memory_map import contents
from coco.simulation.start import start_registers

_WORD = 2**32
_OPERATIONS: dict[str, Callable[[int, int], int]] = {
    **{name: getattr(operator, name) for name in ("add", "sub", "xor", "mul")},
    **{
        "and": operator.and_,
        "or": operator.or_,
        "sll": lambda a, b: a << b % 32,
        "srl": lambda a, b: a >> b % 32,
    },
}


class Share(NamedTuple):
    secret: tuple[str, int]  # its name, and the word of it
    number: int
    of: int


class _Value(NamedTuple):
    number: int | None = None  # if it is known, as an address would be
    shares: frozenset[Share] = frozenset()
    is_masked: bool = False


def handled_shares(execution: Execution, masks_hide: bool = True) -> Iterator[tuple[int, frozenset[Share]]]:
    """Each retired instruction's address, with the shares in its operands and its result."""
    program, places = execution.program, dict(_labelled(execution))
    known = start_registers(program, execution.memory_map.stack_top, 0)
    for number in range(32):
        places.setdefault(f"x{number}", _Value(known.get(number, 0)))
    for pc in execution.retired.tolist():
        op, *operands = re.split(r"[ ,()]+", program.instruction_at(pc).text.rstrip(")"))
        values = [places[it] if it[0] == "x" else _Value(int(it, 0) % _WORD) for it in operands]
        target, result = operands[0] if operands else "x0", _Value()
        if re.fullmatch(r"[ls][bhw]u?", op):
            word = _word(values[1], values[2])
            stored = places.get(word) or _initial(execution, word)
            target, result = (word, values[0]) if op[0] == "s" else (target, stored)
            result = _Value(
                result.number if op[1] == "w" else None, result.shares | values[2].shares, result.is_masked
            )
            values.append(stored)
        elif op in ("lui", "auipc"):
            result = _Value((pc * (op == "auipc") + (int(operands[1], 0) << 12)) % _WORD)
        elif op[0] == "b":
            target = "x0"
        elif values[1:] and op[0] != "j":
            result = _computed(op.removesuffix("i"), values[1:], masks_hide)
        if target not in ("x0", ""):
            places[target] = result
        yield pc, result.shares.union(*(it.shares for it in values))


def _word(offset: _Value, base: _Value) -> str:
    return "" if base.number is None else str((base.number + (offset.number or 0)) % _WORD & ~3)


def _initial(execution: Execution, word: str) -> _Value:
    if not word or int(word) == execution.program.rng_address:
        return _Value(is_masked=bool(word))
    return _Value(
        int.from_bytes(contents(execution.program.sections, range(int(word), int(word) + 4)), "little")
    )


def _computed(op: str, values: list[_Value], masks_hide: bool) -> _Value:
    first, second = values[0].number, values[-1].number
    if first is not None and second is not None and op in _OPERATIONS:
        return _Value(_OPERATIONS[op](first, second) % _WORD)
    if masks_hide and op in ("xor", "add", "sub") and any(it.is_masked for it in values):
        return _Value(is_masked=True)
    return _Value(None, frozenset[Share]().union(*(it.shares for it in values)))


def _labelled(execution: Execution) -> Iterator[tuple[str, _Value]]:
    for label in execution.program.annotations:
        for number, place in enumerate(label.places if label.kind != "output" else ()):
            for index, name in enumerate(_names(place)):
                shares = [Share((label.name, index), number, len(label.places))] * (label.kind == "secret")
                yield name, _Value(None, frozenset(shares), label.kind == "random")


def _names(place: Place) -> list[str]:
    if place.register is not None:
        return [f"x{place.register}"]
    return [str(it) for it in range(place.start // 32 * 4, (place.start + place.bits + 7) // 8, 4)]

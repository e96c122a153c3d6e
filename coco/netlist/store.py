"""A netlist in one file of plain arrays, whose names are decoded only when they are asked for."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from coco.netlist.model import Netlist, Signal

_END = "\0"


def save_netlist(netlist: Netlist, path: Path) -> None:
    signals = list(netlist.signals.values())
    shapes = [(len(signal.nets), signal.offset, signal.ascending) for signal in signals]
    np.savez(
        path,
        kind=netlist.kind,
        fanin=netlist.fanin,
        initial=netlist.initial,
        source=netlist.source,
        gated=np.array(netlist.gated, np.uint32).reshape(-1, 2),
        has_x=netlist.has_x,
        terms=netlist.terms,
        module=netlist.module,
        names=_packed(netlist.names),
        locations=_packed(netlist.locations),
        inputs=_packed(netlist.inputs),
        outputs=_packed(netlist.outputs),
        signal_names=_packed(netlist.signals),
        signal_nets=np.fromiter(chain.from_iterable(signal.nets for signal in signals), np.uint32),
        signal_shapes=np.array(shapes, np.int64).reshape(-1, 3),
    )


def load_netlist(path: Path) -> Netlist:
    with np.load(path, allow_pickle=False) as arrays:
        return Netlist(
            kind=arrays["kind"],
            fanin=arrays["fanin"],
            initial=arrays["initial"],
            source=arrays["source"],
            gated=[(flop, pin) for flop, pin in arrays["gated"].tolist()],
            module=str(arrays["module"]),
            has_x=bool(arrays["has_x"]),
            terms=arrays["terms"],
            names=_Strings(arrays["names"]),
            locations=list(_Strings(arrays["locations"])),
            inputs=tuple(_Strings(arrays["inputs"])),
            outputs=tuple(_Strings(arrays["outputs"])),
            signals=_Signals(
                _Strings(arrays["signal_names"]), arrays["signal_nets"], arrays["signal_shapes"]
            ),
        )


def _packed(strings: Iterable[str]) -> NDArray[np.uint8]:
    return np.frombuffer("".join(string + _END for string in strings).encode(), np.uint8)


class _Strings(Sequence[str]):
    """The strings that `_packed` joined."""

    def __init__(self, packed: NDArray[np.uint8]) -> None:
        self._packed = packed

    @cached_property
    def _ends(self) -> NDArray[np.intp]:
        return np.flatnonzero(self._packed == ord(_END))

    def __len__(self) -> int:
        return len(self._ends)

    def __iter__(self) -> Iterator[str]:
        return iter(self._packed.tobytes().decode().split(_END)[:-1])

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        position = range(len(self))[index]  # which checks the bounds, and resolves a negative index
        if isinstance(position, range):
            return [self[each] for each in position]
        start = self._ends[position - 1] + 1 if position else 0
        return self._packed[start : self._ends[position]].tobytes().decode()


class _Signals(Mapping[str, Signal]):
    """Signals whose nets lie end to end in `nets`. A row of `shapes` is (width, offset, ascending)."""

    def __init__(self, names: Iterable[str], nets: NDArray[np.uint32], shapes: NDArray[Any]) -> None:
        self._rows = {name: row for row, name in enumerate(names)}
        self._nets = nets
        self._shapes = shapes
        self._ends = np.cumsum(shapes[:, 0])

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __getitem__(self, name: str) -> Signal:
        row = self._rows[name]
        width, offset, ascending = self._shapes[row].tolist()
        end = self._ends[row]
        return Signal(tuple(self._nets[end - width : end].tolist()), offset, bool(ascending))

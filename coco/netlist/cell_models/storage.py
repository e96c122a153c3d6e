"""Recognises the flop or the latch that the table of a sequential primitive describes.

It guesses the cell from the table's changes, and then checks the guess against every one of them.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from coco.netlist.cell_models.table import Levels, Table
from coco.netlist.liberty.syntax import UnusableCell

_NO_STORAGE = "has a table that is no flop or latch with one clock, and with resets of one pin each"


class Control(NamedTuple):
    """An input that acts while it has this level, or as it takes it."""

    column: int
    level: int

    def is_active(self, levels: Levels) -> bool:
        return levels[self.column] == self.level


class _Change(NamedTuple):
    """One input has just changed, which has led to these `levels`."""

    column: int
    levels: Levels
    state: int
    following: int | None

    @property
    def levels_before(self) -> Levels:
        return tuple(
            1 - level if column == self.column else level for column, level in enumerate(self.levels)
        )


@dataclass
class Storage:
    """A flop or a latch. One without a clock has only its resets."""

    resets: dict[Control, int]  # with the value that each gives; the first overrides the others
    clock: Control | None = None
    is_flop: bool = False
    data: dict[Levels, int] = field(default_factory=dict)  # by the inputs' levels, with the state last

    def forced(self, levels: Levels) -> int | None:
        """Returns the value that a reset or an open latch holds under these inputs, if one does."""
        for reset, value in self.resets.items():
            if reset.is_active(levels):
                return value
        if self.clock and not self.is_flop and self.clock.is_active(levels):
            return self.data.get((*levels, 0))
        return None

    def following(self, change: _Change) -> int | None:
        """Returns the state after a change."""
        forced = self.forced(change.levels)
        if forced is not None:
            return forced
        if self.is_flop and self.clock == (change.column, change.levels[change.column]):
            return self.data.get((*change.levels, change.state))
        return change.state


def storage_of(table: Table) -> Storage:
    """Returns the cell that behaves as the table does for all inputs of 0 and 1, or raises UnusableCell."""
    columns = table.signal_columns()
    changes = [
        _Change(column, levels, state, table.output(levels, state, column))
        for levels, column, state in product(table.all_levels(), columns, (0, 1))
    ]
    controls = [Control(column, level) for column in columns for level in (0, 1)]
    resets = _resets(changes, controls)
    gaps = []
    for storage in _guesses(resets, _without_resets(changes, resets), controls):
        possible = [each for each in changes if storage.forced(each.levels_before) in (None, each.state)]
        wrong = [
            each for each in possible if each.following is None or storage.following(each) != each.following
        ]
        if not wrong:
            return storage
        if all(change.following is None for change in wrong):
            gaps.append(wrong[0])
    if gaps:
        name, inputs = table.inputs[gaps[0].column], table.describe(gaps[0].levels)
        raise UnusableCell(f"has a table that gives an x when '{name}' changes and leaves {inputs}")
    raise UnusableCell(_NO_STORAGE)


def _without_resets(changes: Sequence[_Change], resets: dict[Control, int]) -> list[_Change]:
    return [change for change in changes if not any(reset.is_active(change.levels) for reset in resets)]


def _resets(changes: Sequence[_Change], controls: Sequence[Control]) -> dict[Control, int]:
    """Returns the inputs that give the state one value whenever they act, the strongest first."""
    resets: dict[Control, int] = {}
    while True:
        remaining = _without_resets(changes, resets)
        for control in controls:
            onsets = [
                each for each in remaining if each.column == control.column and control.is_active(each.levels)
            ]
            values = {change.following for change in onsets}
            if values in ({0}, {1}):
                resets[control] = 1 if values == {1} else 0
                break
        else:
            return resets


def _guesses(
    resets: dict[Control, int], changes: Sequence[_Change], controls: Sequence[Control]
) -> Iterator[Storage]:
    """Yields a cell without a clock, and a flop and a latch for each input that could be the clock."""
    if resets:
        yield Storage(resets)
    for clock in controls:
        onsets = [each for each in changes if each.column == clock.column and clock.is_active(each.levels)]
        data = {(*change.levels, change.state): change.following or 0 for change in onsets}
        if not data or any(reset.column == clock.column for reset in resets):
            continue
        yield Storage(resets, clock, is_flop=True, data=data)
        if all(value == data[*levels[:-1], 0] for levels, value in data.items()):
            yield Storage(resets, clock, is_flop=False, data=data)

"""Divides the cycles of a run among its functions, by the path of calls that leads to each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coco.isa.instruction import Flow
from coco.report.context import Call
from coco.report.model import Finding
from coco.report.reach import spans_by_net
from coco.simulation.library_calls import function_at
from coco.simulation.program_run import ProgramRun
from coco.verification.explain.moments import Moments

MOST_PATHS = 2_000
"""A call on a further path counts as part of its caller."""


class _Path(NamedTuple):
    caller: int | None
    address: int  # of the function


class _Frame(NamedTuple):
    path: int
    return_address: int | None
    is_tail_call: bool = False  # so that its caller returns with it


class CallTree:
    """A *stretch* is a run of instructions on one path. A run that calls nothing has no tree."""

    def __init__(self, execution: ProgramRun) -> None:
        self._execution = execution
        self._paths = {_Path(None, execution.program.entry): 0}
        self._addresses = [execution.program.entry]  # of each path's function
        self._counts = Counter([0])
        stretches = np.array([(0, 0), *self._stretches()])
        self._first_moments, self._owners = stretches.T

    @cached_property
    def _moments(self) -> Moments:
        return Moments(self._execution)

    @cached_property
    def _first_cycles(self) -> NDArray[np.int64]:
        return np.append(0, self._moments.cycles[self._first_moments[1:]].clip(0, self._execution.cycles))

    @cached_property
    def _entry_cycles(self) -> NDArray[np.int64]:
        """A stretch can leak from these on, before its first instruction retires."""
        entries = np.append(0, self._moments.entry_cycles(self._first_moments[1:]))
        return np.minimum.accumulate(entries[::-1])[::-1]

    @property
    def has_calls(self) -> bool:
        return len(self._paths) > 1

    def calls(self, decided: int) -> tuple[Call, ...]:
        """`decided` says in how many of the first cycles each leak would have given a finding."""
        program, bounds = self._execution.program, np.append(self._first_cycles, self._execution.cycles)
        cycles = np.bincount(self._owners, np.diff(bounds), len(self._paths))
        decided_cycles = np.bincount(self._owners, np.diff(bounds.clip(0, decided)), len(self._paths))
        is_checked = np.diff(bounds) > 0
        owners, positions = np.unique(self._owners[is_checked], return_index=True)
        firsts = dict(zip(owners.tolist(), self._first_cycles[is_checked][positions].tolist(), strict=True))
        cut_paths = self._cut_paths()
        name_at = cache(partial(function_at, program))
        calls = []
        for (caller, address), path in self._paths.items():
            code = program.instruction_at(address)
            figures = self._counts[path], int(cycles[path]), int(decided_cycles[path]), firsts.get(path)
            calls.append(Call(name_at(address), caller, *figures, code.file, code.line, path in cut_paths))
        return tuple(calls)

    def _cut_paths(self) -> set[int]:
        paths = set(self._owners[self._first_moments < self._execution.unchecked].tolist())
        return paths | {int(self._owners[-1])} if self._execution.stop else paths

    def touched_by(self, finding: Finding) -> tuple[int, ...]:
        """Returns the paths that are in the pipeline as a finding leaks, and those with its instructions."""
        spans = np.array([span for _, own_spans in spans_by_net(finding) for span in own_spans])
        oldest = np.searchsorted(self._first_cycles, spans[:, 0], "right") - 1
        youngest = np.searchsorted(self._entry_cycles, spans[:, 1], "right") - 1
        stretches = np.column_stack([oldest, youngest])
        paths: set[int] = set()
        for first, last in np.unique(stretches, axis=0).tolist():
            paths.update(self._owners[first : last + 1].tolist())
        for culprit in finding.instructions:
            moment = None if culprit.cycle is None else self._moments.of(culprit.pc, culprit.cycle)
            if moment is not None:
                paths.add(int(self._owners[np.searchsorted(self._first_moments, moment, "right") - 1]))
        return tuple(sorted(paths))

    def _stretches(self) -> Iterator[tuple[int, int]]:
        """Yields the first moment and the path of each stretch but the first."""
        stack = [_Frame(0, None)]
        for moment, return_address, target, is_entry in self._transfers():
            current = stack[-1]
            if return_address is not None:
                stack.append(_Frame(self._path_into(target, current.path), return_address))
            elif target == current.return_address:
                while stack[-1].is_tail_call:
                    stack.pop()
                stack.pop()
            elif is_entry and target != self._addresses[current.path]:
                stack.append(_Frame(self._path_into(target, current.path), current.return_address, True))
            if stack[-1].path != current.path:
                yield moment + 1, stack[-1].path

    def _path_into(self, address: int, caller: int) -> int:
        """Returns the path that a call leads to, and counts the call. A function that calls itself stays."""
        path = self._paths.get(_Path(caller, address))
        if address == self._addresses[caller]:
            path = caller
        elif path is None:
            if len(self._paths) == MOST_PATHS:
                return caller
            path = self._paths[_Path(caller, address)] = len(self._paths)
            self._addresses.append(address)
        self._counts[path] += 1
        return path

    def _transfers(self) -> Iterator[tuple[int, int | None, int, bool]]:
        """Yields each instruction that may enter or leave a function.

        It has its moment, a return address if it is a call, its target, and whether a function begins there.
        """
        program, retired = self._execution.program, self._execution.retired
        instructions = [program.instruction_at(pc) for pc in self._execution.distinct_pcs]
        returns = {each.pc: each.next_pc for each in instructions if each.flow is Flow.CALL}
        entries = {symbol.address for symbol in program.symbols.values() if symbol.size}
        leaving = [source.address for source in program.random_sources]
        for each in instructions:
            may_leave = each.flow is Flow.JUMP and (each.target is None or each.target in entries)
            if may_leave or each.flow is Flow.RETURN:
                leaving.append(each.pc)
        moments = np.flatnonzero(np.isin(retired[:-1], [*returns, *leaving]))
        pcs, targets = retired[moments].tolist(), retired[moments + 1].tolist()
        for moment, pc, target in zip(moments.tolist(), pcs, targets, strict=True):
            is_call = returns.get(pc, target) != target
            yield moment, returns[pc] if is_call else None, target, target in entries

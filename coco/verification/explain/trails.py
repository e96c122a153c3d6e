"""Traces each of the values that meet in a finding back to its label."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from coco.report.context import Trail, Write
from coco.simulation.program_run import ProgramRun
from coco.verification.explain.code import code_of
from coco.verification.explain.legend import ANY_SHARE, Legend
from coco.verification.explain.lineage import AT_ENTRY, FIRST_ADDRESS, Lineage
from coco.verification.explain.moments import Moments
from coco.verification.subject import Sight, Subject, Whereabouts

MOST_FINDINGS = 200
MOST_VALUES, MOST_SHARES = 8, 4
"""So many values of a finding are traced, and so many shares of each."""
MOST_INSTRUCTIONS = 10_000_000
"""A value that is made later in the run has no trail."""
ALL_STEPS, FEWEST_STEPS, MOST_STEPS = 2_000, 6, 300
"""The values of a report share the first number of steps, and each trail gets between the other two."""


class Meeting(NamedTuple):
    seen: Sequence[Sight]
    secrets: Collection[int]  # those that leak


class _Question(NamedTuple):
    end: int  # the first moment that is not yet carried out
    meeting: int
    name: str
    spot: int | None  # None for what the instruction of that moment reads


def trails_of(
    meetings: Sequence[Meeting], subject: Subject, legend: Legend, tick: Callable[[], None]
) -> list[tuple[Trail, ...]]:
    """Returns the trails of each meeting, the older value first. A circuit has none."""
    execution = subject.execution
    if execution is None or not meetings:
        return [()] * len(meetings)
    moments = Moments(execution)
    questions: list[_Question] = []
    for index, meeting in enumerate(meetings[:MOST_FINDINGS]):
        asked = (_question(index, whereabouts, moments) for whereabouts in _whereabouts(meeting, subject))
        questions += dict.fromkeys(each for each in asked if each and each.end < MOST_INSTRUCTIONS)
    questions.sort(key=lambda question: question.end)

    end = min(questions[-1].end + 1, len(execution.retired)) if questions else 0
    tracer = _Tracer(execution, Lineage(execution, legend, end, tick), legend, moments)
    steps = max(FEWEST_STEPS, min(MOST_STEPS, ALL_STEPS // max(1, len(questions))))
    trails: list[dict[Trail, None]] = [{} for _ in meetings]
    for question in questions:
        leaking = _tags_of(meetings[question.meeting].secrets, legend)
        trails[question.meeting] |= dict.fromkeys(tracer.trails(question, leaking, steps))
    return [tuple(own) for own in trails]


def _whereabouts(meeting: Meeting, subject: Subject) -> Iterator[Whereabouts]:
    """Yields those of one bit of each word."""
    words = {(subject.holder(sight.net) or sight.net, sight.cycle): sight for sight in meeting.seen}
    return islice(dict.fromkeys(filter(None, map(subject.whereabouts, words.values()))), MOST_VALUES)


def _question(meeting: int, whereabouts: Whereabouts, moments: Moments) -> _Question | None:
    name, cycle, pc, register, address = whereabouts
    moment = moments.last_until(cycle) if pc is None else moments.of(pc, cycle)
    spot = register if address is None else FIRST_ADDRESS + address
    if moment is None or (spot is None and moment < 0):
        return None
    return _Question(moment if spot is None else moment + 1, meeting, name, spot)


def _tags_of(secrets: Collection[int], legend: Legend) -> int:
    return sum({tag for secret in secrets for tag in legend.share_tags[secret]})


class _Tracer:
    """A trail goes through the operands that have the `wanted` tags, or else through those with any share."""

    def __init__(self, execution: ProgramRun, lineage: Lineage, legend: Legend, moments: Moments) -> None:
        self._execution, self._lineage, self._legend, self._moments = execution, lineage, legend, moments
        self._address_name = cache(execution.address_name)
        self._shortcuts: dict[int, dict[int, tuple[int, int]]] = {}  # by the wanted tags, and by value

    def trails(self, question: _Question, leaking: int, steps: int) -> Iterator[Trail]:
        """Yields a trail for each share of a leaking secret in the value, or else a single one."""
        lineage = self._lineage
        lineage.advance_to(question.end)
        start = lineage.passing(question.end) if question.spot is None else lineage.held_in(question.spot)
        shares = self._legend.shares_in(lineage.tags[start] & leaking)[:MOST_SHARES]
        for share in shares:
            yield Trail(self._writes(question, start, self._legend.tag(*share), steps), share)
        if start and not shares:
            yield Trail(self._writes(question, start, leaking, steps))

    def _writes(self, question: _Question, start: int, wanted: int, steps: int) -> tuple[Write, ...]:
        links = self._links(start, wanted, steps)
        indices = {value: index for index, value in enumerate(sorted(links, reverse=True))}
        writes = []
        for value in indices:
            reads, left_out = links[value]
            place = question.name if value == start and question.spot is None else self._place(value)
            writes.append(self._write(value, place, tuple(indices[read] for read in reads), left_out))
        return tuple(writes)

    def _links(self, start: int, wanted: int, steps: int) -> dict[int, tuple[Sequence[int], int]]:
        """Returns the values of a trail, each with its reads and with how many writes those pass over.

        Most of the steps go to the main way. Once they run out, a value leads straight to the end of its way.
        """
        links: dict[int, tuple[Sequence[int], int]] = {}
        waiting = deque([start])
        while waiting:
            value = waiting.popleft()
            if value in links:
                continue
            reads = self._reads(value, wanted)
            if len(links) < steps or not reads:
                links[value] = reads, 0
            else:
                first_write, distance = self._shortcut(value, wanted)
                links[value] = ([first_write], distance - 1) if distance else (reads[:1], 0)
            waiting.extend(links[value][0])
            if len(links) < steps * 2 // 3:
                waiting.extendleft(reads[:1])
        return links

    def _reads(self, value: int, wanted: int) -> list[int]:
        """Returns what a value was made of, the main way first. Of equals, the older one leads."""
        tags = self._lineage.tags
        return sorted(
            self._lineage.reads(value),
            key=lambda read: (not tags[read] & wanted, not tags[read] & ANY_SHARE, read),
        )

    def _shortcut(self, start: int, wanted: int) -> tuple[int, int]:
        """Returns the value on the main way that reads the label, and how many steps lead there."""
        known = self._shortcuts.setdefault(wanted, {})
        way = [start]
        while way[-1] not in known:
            main_read = self._reads(way[-1], wanted)[0]
            if main_read in self._lineage.origins:
                known[way[-1]] = way[-1], 0
            else:
                way.append(main_read)
        first_write, distance = known[way[-1]]
        for further, value in enumerate(reversed(way)):
            known[value] = first_write, distance + further
        return known[start]

    def _place(self, value: int) -> str:
        if origin := self._lineage.origins.get(value):
            return origin.place
        spot, instruction_set = self._lineage.spots[value], self._execution.program.instruction_set
        if spot >= FIRST_ADDRESS:
            return self._address_name(spot - FIRST_ADDRESS)
        return "flags" if spot == instruction_set.flags_register else instruction_set.register_name(spot)

    def _write(self, value: int, place: str, reads: tuple[int, ...], left_out: int) -> Write:
        lineage = self._lineage
        content, moment = self._legend.index(lineage.tags[value]), lineage.moments[value]
        cycle = None if moment == AT_ENTRY else self._moments.cycle_of(moment)
        if origin := lineage.origins.get(value):
            return Write(place, content, cycle, label=origin.label)
        code = None
        if moment != AT_ENTRY:
            instruction = self._execution.program.instruction_at(int(self._execution.retired[moment]))
            code = code_of(instruction)
        return Write(place, content, cycle, code, None, reads, left_out)

"""What a report keeps of the run around its findings, so that it can be browsed without the inputs."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

HolderKind = Literal["register", "memory", "state", "input"]


@dataclass(frozen=True)
class Label:
    kind: Literal["secret", "random", "public"]
    name: str
    places: tuple[str, ...]  # of a secret, one for each share
    modulus: int = 2
    file: str | None = None
    line: int | None = None


@dataclass(frozen=True)
class Content:
    """The labels that a value is made from. `Context.contents` starts with two for a concrete 0 and 1."""

    shares: tuple[tuple[int, int], ...] = ()  # an index into `Context.labels`, and the share's number
    other_shares: bool = False  # of the secrets that are too many to tell apart
    random: bool = False
    public: bool = False
    computed: bool = False  # by gates, and so not a mere copy or complement


@dataclass(frozen=True)
class Gate:
    """A cell in a drawing, which is a tree with the probed cell at index 0."""

    net: str
    kind: str  # such as "and", "mux", "flop" or "input"
    before: int  # an index into `Context.contents`, for the cycle before the probe's
    now: int
    inputs: tuple[int, ...] = ()  # later cells of the drawing; for a mux, its choices 0 and 1 and its select
    aside: bool = False  # it feeds a drawn gate, but is not followed
    rtl: str | None = None
    holder: str | None = None


@dataclass(frozen=True)
class Holder:
    """A register, a word of memory, or another signal that holds a labelled value at some time."""

    name: str
    kind: HolderKind
    changes: tuple[tuple[int, int], ...]  # a cycle in which it is written, and the index of its new content


@dataclass(frozen=True)
class Code:
    """An instruction that entered the pipeline."""

    pc: int
    text: str
    file: str | None = None
    line: int | None = None
    is_access: bool | None = None  # whether it loads or stores; None in a report that does not say


@dataclass(frozen=True)
class Write:
    """A value on a trail. An instruction has put it in its `place`, or else a label has."""

    place: str
    content: int  # an index into `Context.contents`
    cycle: int | None = None  # below 0 before a `start`; None for a label that is there from the entry
    code: Code | None = None
    label: int | None = None  # an index into `Context.labels`
    reads: tuple[int, ...] = ()  # later writes of the trail; the first is on the main way
    left_out: int = 0  # how many writes lie between this one and its only read


@dataclass(frozen=True)
class Trail:
    """Where one of the values that meet has come from. That value is the first of the `writes`."""

    writes: tuple[Write, ...]
    share: tuple[int, int] | None = None  # the one that its main way follows, as in `Content.shares`


@dataclass(frozen=True)
class Call:
    """A function on one path of calls. Its cycles leave out those of the functions that it calls."""

    name: str
    caller: int | None  # an earlier index into `Context.calls`
    count: int
    cycles: int  # from the start on
    decided: int  # in how many of those a leak would have given a finding
    first: int | None = None  # the first of those
    file: str | None = None
    line: int | None = None
    is_cut: bool = False  # whether some of it runs before the start, or after the stop


@dataclass(frozen=True)
class Mark:
    """An annotation that acts in the course of the run."""

    kind: Literal["start", "stop", "declassify", "random", "device"]
    name: str
    file: str
    line: int
    count: int | None = None  # how often the run comes to it; None if that is not counted
    cycles: tuple[int, ...] = ()  # the first of the checked cycles in which it does


@dataclass(frozen=True)
class Stage:
    name: str
    code: tuple[int, ...]  # for each cycle of the timeline, an index into `Timeline.code`, or -1


@dataclass(frozen=True)
class Timeline:
    first: int = 0
    cycles: int = 0
    code: tuple[Code, ...] = ()
    stages: tuple[Stage, ...] = ()
    holders: tuple[Holder, ...] = ()


@dataclass(frozen=True)
class Excerpt:
    first: int  # the number of its first line
    lines: tuple[str, ...]


@dataclass(frozen=True)
class Context:
    labels: tuple[Label, ...] = ()
    contents: tuple[Content, ...] = ()
    timeline: Timeline = Timeline()
    sources: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # the lines of each file
    rtl: Mapping[str, Excerpt] = field(default_factory=dict)  # by "file:line"
    further_timelines: tuple[Timeline, ...] = ()  # around the findings and writes that `timeline` misses
    calls: tuple[Call, ...] = ()
    marks: tuple[Mark, ...] = ()
    signals: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # of a circuit's secrets, by share

"""Reads a circuit's labels in CocoAlma's format, extended as docs/labels.md describes."""

from __future__ import annotations

import re
from bisect import bisect_left
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from coco.labels.model import FOREVER, Cycles, Labels, Output, Sharing, Timed
from coco.netlist.model import STATE, Kind, Netlist
from coco.netlist.targets import RANGE, NoSuchSignal, declared_otherwise, numbers_of, target_nets
from coco.support.errors import CocoError, suggest
from coco.support.files import read_text

MAX_BYTES = 2**26
MAX_LINE = 4096
MAX_BITS = 1_000_000
MAX_MODULUS = 2**32

_SHARE = re.compile(r"([+-]?)\s*([\w.\[\]]+)\s+mod\s+(0x[0-9a-f]{1,20}|[1-9][0-9]{0,20})", re.IGNORECASE)
_WHEN = re.compile(
    r"(?:^|(?<=\s))(?:at\s+([0-9]{1,9})|(fresh\s+)?from\s+([0-9]{1,9})(?:\s+to\s+([0-9]{1,9}))?)$",
    re.IGNORECASE,
)
_MASKS: dict[str, Literal["random", "volatile", "public"]] = {
    "static_random": "random",
    "volatile_random": "volatile",
    "random": "volatile",
    "public": "public",
}
_KINDS = ("secret", "share", "output", "unimportant", *_MASKS)


class _Claim(NamedTuple):
    first: int
    end: int
    line: int


def read_label_file(path: str | Path, netlist: Netlist, names_may_differ: bool = False) -> Labels:
    """Read lines of `NAME [HIGH:LOW] = KIND`. Ranges count from a signal's least significant bit.

    With `names_may_differ`, an `unimportant` line may name what only another tool's netlist of the RTL has.
    """
    reader = _Reader(netlist, names_may_differ)
    for reader.line, line in enumerate(read_text(Path(path), "labels", MAX_BYTES).split("\n"), 1):
        try:
            if statement := line.partition("#")[0].strip():
                reader.read(statement)
        except CocoError as error:
            raise CocoError(str(error), path, reader.line) from error
    if not reader.secrets:
        raise CocoError("no secret is labelled; mark its shares as in 'NAME = secret 0'", path)
    return reader.labels()


class _Reader:
    def __init__(self, netlist: Netlist, names_may_differ: bool) -> None:
        self.netlist, self.names_may_differ = netlist, names_may_differ
        self.line = self.bits = 0
        self.claims: dict[int, list[_Claim]] = {}  # by net, in order of time
        self.secrets: dict[tuple[int, str], Sharing] = {}  # by the number or else last, and the name
        self.plain: dict[str, list[int]] = {kind: [] for kind in _MASKS.values()}
        self.timed: list[Timed] = []
        self.notes: list[str] = []
        self.outputs: dict[int, list[tuple[int, int | None]]] = {}

    def labels(self) -> Labels:
        return Labels(
            secrets=tuple(self.secrets[key] for key in sorted(self.secrets, key=lambda key: key[0])),
            random=tuple(self.plain["random"]),
            volatile=tuple(self.plain["volatile"]),
            public={net: self.netlist.names[net] for net in self.plain["public"]},
            timed=tuple(self.timed),
            notes=tuple(self.notes),
            outputs=tuple(Output(f"output {n}", tuple(shares)) for n, shares in sorted(self.outputs.items())),
        )

    def read(self, statement: str) -> None:
        if len(statement) > MAX_LINE:
            raise CocoError(f"the line is longer than the limit of {MAX_LINE} characters")
        target, _, label = (part.strip() for part in statement.rpartition("="))
        words = re.fullmatch(r"([a-z_]+)\s*(.*)", label, re.IGNORECASE)
        if not target or not words:
            raise CocoError(f"expected 'NAME [HIGH:LOW] = KIND', found {statement[:60]!r}")
        kind, details = words[1].lower(), words[2]
        if kind not in _KINDS:
            raise CocoError(f"unknown kind of label '{words[1]}'{suggest(kind, _KINDS)}")
        when = _WHEN.search(details) if kind != "unimportant" else None
        details = details[: when.start()].strip() if when else details
        if details and kind in (*_MASKS, "unimportant"):
            raise CocoError(f"unexpected '{details}' after '{kind}'")
        if kind == "unimportant":
            return self._check_name(target)
        nets = target_nets(self.netlist, target, needs_range=True)
        if not self.notes and (declared := declared_otherwise(self.netlist, target)):
            self.notes.append(
                f"Ranges count from the least significant bit, so '{target}' labels {declared}."
            )
        if kind == "output":
            return self._add_outputs(target, nets, details, when)
        windows = self._windows(when, len(nets))
        for cycles in windows:
            suffix = f"@{cycles.start}" if cycles and when and when[2] else ""
            for net in nets:
                self._claim(net, target, cycles, _MASKS.get(kind) == "volatile")
            if kind == "secret":
                for number, net in zip(_numbers(target, nets, kind, details), nets, strict=True):
                    self._add_share(number, Sharing(f"secret {number}{suffix}", ()), (net,), False, cycles)
            elif kind == "share":
                self._add_arithmetic_share(target, nets, details, suffix, cycles)
            elif cycles is None:
                self.plain[_MASKS[kind]] += nets
            else:
                names = self.netlist.names
                self.timed += [Timed(_MASKS[kind], n, cycles, f"{names[n]}@{cycles.start}") for n in nets]

    def _check_name(self, target: str) -> None:
        try:
            target_nets(self.netlist, target, needs_range=False)
        except NoSuchSignal:
            if not self.names_may_differ:
                target_nets(self.netlist, target, needs_range=True)  # which fails too, and suggests a name

    def _windows(self, when: re.Match[str] | None, width: int) -> list[Cycles]:
        at, fresh, first, last = when.groups() if when else (None,) * 4
        cycles = range(int(at or first or 0), int(at or last or FOREVER - 1) + 1)
        if not cycles or (fresh and not last):
            raise CocoError(
                f"expected '{'fresh ' * bool(fresh)}from FIRST to LAST', with LAST no earlier than FIRST"
            )
        self.bits += width * (len(cycles) if fresh else 1)
        if self.bits > MAX_BITS:
            raise CocoError(f"more bits are labelled than the limit of {MAX_BITS:,}")
        return [range(cycle, cycle + 1) for cycle in cycles] if fresh else [cycles if when else None]

    def _claim(self, net: int, target: str, cycles: Cycles, is_volatile: bool) -> None:
        driver = self.netlist.kind[net]
        if driver == Kind.CLOCK:
            raise CocoError(f"'{target}' is the clock, which cannot be labelled")
        if driver != Kind.INPUT and driver not in STATE:
            what = "constant or unused" if driver == Kind.CONST else "neither an input nor a flop"
            raise CocoError(f"'{target}' cannot be labelled: it has a bit that is {what}")
        lasts = driver == Kind.INPUT or is_volatile
        if cycles and not lasts and len(cycles) > 1:
            raise CocoError(
                f"'{target}' is a flop, which takes a label in one cycle; say 'at {cycles.start}'"
            )
        cycles = cycles or range(FOREVER if lasts else 1)
        claims, claim = self.claims.setdefault(net, []), _Claim(cycles.start, cycles.stop, self.line)
        index = bisect_left(claims, claim)
        for other in claims[max(index - 1, 0) : index + 1]:
            if other.first < claim.end and claim.first < other.end:
                raise CocoError(f"'{self.netlist.names[net]}' is already labelled on line {other.line}")
        claims.insert(index, claim)

    def _add_share(
        self, number: int, empty: Sharing, nets: tuple[int, ...], minus: bool, cycles: Cycles
    ) -> None:
        known = self.secrets.get((number, empty.name), empty)
        if known.modulus != empty.modulus:
            raise CocoError(
                f"secret '{empty.name}' is shared modulo {known.modulus} above, not {empty.modulus}"
            )
        index = len(known.shares)
        self.secrets[number, empty.name] = replace(
            known,
            shares=(*known.shares, nets),
            subtracted=known.subtracted | {index} if minus else known.subtracted,
            cycles={**known.cycles, index: cycles} if cycles else known.cycles,
        )

    def _add_arithmetic_share(
        self, target: str, nets: tuple[int, ...], details: str, suffix: str, cycles: Cycles
    ) -> None:
        match = _SHARE.fullmatch(details)
        if not match:
            raise CocoError("expected 'share NAME mod Q' or 'share -NAME mod Q'")
        sign, name, modulus = match[1], match[2], int(match[3], 0)
        if not 2 <= modulus <= MAX_MODULUS:
            raise CocoError(f"the modulus must be from 2 to 2^32, not {modulus}")
        if len(nets) != (width := (modulus - 1).bit_length()):
            raise CocoError(f"'{target}' has width {len(nets)}, but a share modulo {modulus} has {width}")
        self._add_share(FOREVER, Sharing(name + suffix, (), modulus), nets, sign == "-", cycles)

    def _add_outputs(
        self, target: str, nets: tuple[int, ...], details: str, when: re.Match[str] | None
    ) -> None:
        if when and not when[1]:
            raise CocoError("an output is taken in one cycle; say 'at N'")
        for number, net in zip(_numbers(target, nets, "output", details), nets, strict=True):
            self.outputs.setdefault(number, []).append((net, int(when[1]) if when else None))


def _numbers(target: str, nets: tuple[int, ...], kind: str, details: str) -> range:
    match = re.fullmatch(RANGE, details)
    if not match:
        raise CocoError(f"expected '{kind} N' or '{kind} HIGH:LOW'")
    numbers = numbers_of(match[1], match[2])
    if len(numbers) != len(nets):
        raise CocoError(f"'{target}' has width {len(nets)}, but '{kind} {details}' has {len(numbers)}")
    return numbers

"""Reads a circuit's labels in CocoAlma's format, extended as docs/reference/labels.md describes."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from coco.labels.gadget_modules import parse_gadget_module
from coco.labels.model import FOREVER, Cycles, Labels, Output, Sharing, Timed
from coco.labels.patterns import is_pattern, matching_targets
from coco.labels.places import Places, is_wire
from coco.labels.source import LabelSource
from coco.netlist.model import STATE, Netlist
from coco.netlist.names import signal_list
from coco.netlist.targets import RANGE, NoSuchSignal, declared_otherwise, numbers_of, target_nets
from coco.support.errors import CocoError, suggest
from coco.support.files import read_text

MAX_BYTES = 2**26
MAX_LINE = 4096
MAX_BITS = 1_000_000
MAX_MODULUS = 2**32

_SHARE = re.compile(r"([+-]?)\s*([\w.\[\]]+)\s+mod\s+(0x[0-9a-f]{1,20}|[1-9][0-9]{0,20})", re.IGNORECASE)
_WHEN = re.compile(
    r"""(?: ^ | (?<=\s) )
        (?: at \s+ (?P<at>[0-9]{1,9})
          | (?P<fresh>fresh\s+)? from \s+ (?P<first>[0-9]{1,9}) (?: \s+to\s+ (?P<last>[0-9]{1,9}) )? ) $""",
    re.IGNORECASE | re.VERBOSE,
)
_MASKS: dict[str, Literal["random", "volatile", "public"]] = {
    "static_random": "random",
    "volatile_random": "volatile",
    "random": "volatile",
    "public": "public",
}
_KINDS = ("secret", "share", "output", "unimportant", "not", "gadget", *_MASKS)


class _Statement(NamedTuple):
    """One line, as in `a [1:0] = secret 3:2 from 5`."""

    target: str  # a [1:0]
    kind: str  # secret
    details: str  # 3:2
    when: re.Match[str] | None  # from 5

    @property
    def is_fresh(self) -> bool:
        """Whether the line gives a new label in each of its cycles."""
        return self.when is not None and self.when["fresh"] is not None


class _Claim(NamedTuple):
    """The cycles in which a line labels a net."""

    first: int
    end: int
    line: int


def read_label_file(path: str | Path, netlist: Netlist, names_may_differ: bool = False) -> Labels:
    """Returns the labels that a file gives a netlist."""
    text = read_text(Path(path), "labels", MAX_BYTES)
    return LabelFile(Path(path), text).labels(netlist, names_may_differ)


class LabelFile(LabelSource):
    """A label file has lines of `NAME [HIGH:LOW] = KIND`. Ranges count from the least significant bit."""

    def __init__(self, path: Path, text: str) -> None:
        super().__init__(path)
        lines = enumerate((line.partition("#")[0].strip() for line in text.split("\n")), 1)
        self._lines = {number: line for number, line in lines if line}

    def wires(self, netlist: Netlist) -> set[int]:
        nets: set[int] = set()
        for line in self._lines.values():
            with suppress(CocoError):  # `labels` reports it
                statement = _parse(line)
                if statement.kind not in ("unimportant", "output", "gadget"):
                    nets.update(*_matched_nets(netlist, statement.target).values())
        return {net for net in nets if is_wire(netlist, net)}

    def labels(self, netlist: Netlist, names_may_differ: bool) -> Labels:
        reader = _Reader(netlist, names_may_differ)
        complements = {}  # by line. They come last, since they refer to the other labels.
        gadget_modules = []
        for number, line in self._lines.items():
            with self._at_line(number):
                statement = _parse(line)
                if statement.kind == "not":
                    complements[number] = statement
                elif statement.kind == "gadget":
                    gadget_modules.append(
                        parse_gadget_module(statement.target, statement.details, self.path, number)
                    )
                else:
                    reader.add(statement, number)
        for number, statement in complements.items():
            with self._at_line(number):
                reader.add_complements(statement, number)
        if not reader.secrets:
            raise CocoError("no secret is labelled; mark its shares as in 'NAME = secret 0'", self.path)
        return replace(reader.labels(), gadget_modules=tuple(gadget_modules))

    @contextmanager
    def _at_line(self, number: int) -> Iterator[None]:
        try:
            yield
        except CocoError as error:
            raise CocoError(str(error), self.path, number) from error


def _matched_nets(netlist: Netlist, target: str) -> dict[str, tuple[int, ...]]:
    """Returns the nets of the target, or of each that it stands for if it is a pattern."""
    if not is_pattern(netlist, target):
        return {target: target_nets(netlist, target, needs_range=True)}
    matches = matching_targets(netlist, target)
    return {match: target_nets(netlist, match, needs_range=False) for match in matches}


def _joined(matched: dict[str, tuple[int, ...]]) -> tuple[int, ...]:
    return tuple(net for nets in matched.values() for net in nets)


def _parse(text: str) -> _Statement:
    if len(text) > MAX_LINE:
        raise CocoError(f"the line is longer than the limit of {MAX_LINE} characters")
    target, _, label = (part.strip() for part in text.rpartition("="))
    words = re.fullmatch(r"([a-z_]+)\s*(.*)", label, re.IGNORECASE)
    if not target or not words:
        raise CocoError(f"expected 'NAME [HIGH:LOW] = KIND', found {text[:60]!r}")
    kind = words[1].lower()
    if kind not in _KINDS:
        raise CocoError(f"unknown kind of label '{words[1]}'{suggest(kind, _KINDS)}")
    details = words[2]
    when = None if kind in ("unimportant", "gadget") else _WHEN.search(details)
    if when:
        details = details[: when.start()].strip()
    if details and kind in (*_MASKS, "unimportant"):
        raise CocoError(f"unexpected '{details}' after '{kind}'")
    return _Statement(target, kind, details, when)


def _stated_cycles(when: re.Match[str]) -> range:
    """Returns the cycles of `at N`, `from FIRST` or `from FIRST to LAST`."""
    if when["at"]:
        return range(int(when["at"]), int(when["at"]) + 1)
    end = int(when["last"]) + 1 if when["last"] else FOREVER
    cycles = range(int(when["first"]), end)
    if not cycles or (when["fresh"] and not when["last"]):
        form = "fresh from FIRST to LAST" if when["fresh"] else "from FIRST to LAST"
        raise CocoError(f"expected '{form}', with LAST no earlier than FIRST")
    return cycles


class _Reader:
    """Gathers the labels of a file, line by line."""

    def __init__(self, netlist: Netlist, names_may_differ: bool) -> None:
        self.netlist = netlist
        self.places = Places(netlist)
        self.names_may_differ = names_may_differ
        self.labelled_bits = 0
        self.claims: dict[int, list[_Claim]] = {}  # by net, in order of time
        # By number and name. An arithmetic secret has the number FOREVER, so that it comes last.
        self.secrets: dict[tuple[int, str], Sharing] = {}
        self.untimed: dict[str, list[int]] = {kind: [] for kind in _MASKS.values()}
        self.timed: list[Timed] = []
        self.complements: dict[int, int] = {}
        self.notes: list[str] = []
        self.assumptions: list[str] = []
        self.outputs: dict[int, list[tuple[int, int | None]]] = {}  # the shares of each, by its number

    def labels(self) -> Labels:
        in_order_of_number = sorted(self.secrets, key=lambda key: key[0])
        outputs = sorted(self.outputs.items())
        return Labels(
            secrets=tuple(self.secrets[key] for key in in_order_of_number),
            random=tuple(self.untimed["random"]),
            volatile=tuple(self.untimed["volatile"]),
            public={net: self.netlist.names[net] for net in self.untimed["public"]},
            timed=tuple(self.timed),
            notes=tuple(self.notes),
            assumptions=tuple(self.assumptions),
            complements=self.complements,
            outputs=tuple(Output(f"output {number}", tuple(shares)) for number, shares in outputs),
        )

    def add(self, statement: _Statement, line: int) -> None:
        if statement.kind == "unimportant":
            self._check_name(statement.target)
            return
        matched = self._matched(statement.target)
        if statement.kind in _MASKS:  # a net that several instances share stays one mask
            self._add_nets(statement, tuple(dict.fromkeys(_joined(matched))), line)
        elif _is_for_each(statement, matched):
            for target, nets in matched.items():
                self._add_nets(statement._replace(target=target), nets, line)
        else:
            self._add_nets(statement, _joined(matched), line)

    def add_complements(self, statement: _Statement, line: int) -> None:
        """Adds a line of the form `NAME = not OTHER`."""
        target, other = statement.target, statement.details
        if statement.when or not other:
            raise CocoError("expected 'NAME = not OTHER', which holds whenever OTHER has a label")
        nets, leaders = _joined(self._matched(target)), _joined(self._matched(other))
        if len(nets) != len(leaders):
            raise CocoError(f"'{target}' has width {len(nets)}, but '{other}' has {len(leaders)}")
        self._count_bits(len(nets))
        for net, leader in zip(nets, leaders, strict=True):
            if leader not in self.claims or leader in self.complements:
                raise CocoError(f"'{self.netlist.names[leader]}' has no label of its own to complement")
            self.places.require_rail(net, target)
            self.places.require_rail(leader, other)
            self._claim(net, statement, range(FOREVER), line)
            self.complements[net] = leader

    def _matched(self, target: str) -> dict[str, tuple[int, ...]]:
        """Returns what `_matched_nets` does, and tells the report what the target means."""
        matched = _matched_nets(self.netlist, target)
        for match in matched:
            self._note_other_indices(match)
        if target not in matched:
            self.assumptions.append(f"The pattern {target} stands for {signal_list(matched)}.")
        return matched

    def _add_nets(self, statement: _Statement, nets: tuple[int, ...], line: int) -> None:
        if statement.kind == "output":
            self._add_outputs(statement, nets)
            return
        for cycles in self._windows(statement, len(nets)):
            for net in nets:
                self._claim(net, statement, cycles, line)
            suffix = f"@{cycles.start}" if cycles and statement.is_fresh else ""
            if statement.kind == "secret":
                for number, net in zip(_numbers(statement, nets), nets, strict=True):
                    secret = Sharing(f"secret {number}{suffix}", shares=())
                    self._add_share(number, secret, (net,), cycles, is_subtracted=False)
            elif statement.kind == "share":
                self._add_arithmetic_share(statement, nets, suffix, cycles)
            else:
                self._add_masks(statement, nets, cycles)

    def _check_name(self, target: str) -> None:
        try:
            target_nets(self.netlist, target, needs_range=False)
        except NoSuchSignal:
            if not self.names_may_differ:
                _matched_nets(self.netlist, target)  # which takes a pattern, and else suggests a name

    def _note_other_indices(self, target: str) -> None:
        """Notes the first range in the file that means other bits than it would in the RTL."""
        if self.notes:
            return
        if declared := declared_otherwise(self.netlist, target):
            self.notes.append(
                f"Ranges count from the least significant bit, so '{target}' labels {declared}."
            )

    def _windows(self, statement: _Statement, width: int) -> list[Cycles]:
        """Returns the cycles of each label that a line puts on its nets. Only a fresh one has several."""
        cycles = _stated_cycles(statement.when) if statement.when else None
        if cycles and statement.is_fresh:
            self._count_bits(width * len(cycles))
            return [range(cycle, cycle + 1) for cycle in cycles]
        self._count_bits(width)
        return [cycles]

    def _count_bits(self, bits: int) -> None:
        self.labelled_bits += bits
        if self.labelled_bits > MAX_BITS:
            raise CocoError(f"more bits are labelled than the limit of {MAX_BITS:,}")

    def _claim(self, net: int, statement: _Statement, cycles: Cycles, line: int) -> None:
        """Reserves the net in these cycles, or raises an error if it cannot take the label."""
        target = statement.target
        self.places.require_labellable(net, target)
        is_flop = self.netlist.kind[net] in STATE
        lasts = not is_flop or statement.kind == "not" or _MASKS.get(statement.kind) == "volatile"
        if cycles and not lasts and len(cycles) > 1:
            raise CocoError(
                f"'{target}' is a flop, which takes a label in one cycle; say 'at {cycles.start}'"
            )
        cycles = cycles or range(FOREVER if lasts else 1)
        claim = _Claim(cycles.start, cycles.stop, line)
        claims = self.claims.setdefault(net, [])
        index = bisect_left(claims, claim)
        neighbours = claims[max(index - 1, 0) : index + 1]
        for other in neighbours:
            if other.first < claim.end and claim.first < other.end:
                raise CocoError(f"'{self.netlist.names[net]}' is already labelled on line {other.line}")
        claims.insert(index, claim)

    def _add_masks(self, statement: _Statement, nets: tuple[int, ...], cycles: Cycles) -> None:
        """Adds masks or public bits."""
        kind = _MASKS[statement.kind]
        if cycles is None:
            self.untimed[kind] += nets
            return
        for net in nets:
            self.timed.append(Timed(kind, net, cycles, f"{self.netlist.names[net]}@{cycles.start}"))

    def _add_share(
        self, number: int, secret: Sharing, nets: tuple[int, ...], cycles: Cycles, is_subtracted: bool
    ) -> None:
        """Adds a share to the secret of this number and name. `secret` itself has no shares."""
        known = self.secrets.get((number, secret.name), secret)
        if known.modulus != secret.modulus:
            raise CocoError(
                f"secret '{secret.name}' is shared modulo {known.modulus} above, not {secret.modulus}"
            )
        index = len(known.shares)
        self.secrets[number, secret.name] = replace(
            known,
            shares=(*known.shares, nets),
            subtracted=known.subtracted | {index} if is_subtracted else known.subtracted,
            cycles={**known.cycles, index: cycles} if cycles else known.cycles,
        )

    def _add_arithmetic_share(
        self, statement: _Statement, nets: tuple[int, ...], suffix: str, cycles: Cycles
    ) -> None:
        match = _SHARE.fullmatch(statement.details)
        if not match:
            raise CocoError("expected 'share NAME mod Q' or 'share -NAME mod Q'")
        sign, name, digits = match.groups()
        modulus = int(digits, 0)
        if not 2 <= modulus <= MAX_MODULUS:
            raise CocoError(f"the modulus must be from 2 to 2^32, not {modulus}")
        width = (modulus - 1).bit_length()
        if len(nets) != width:
            raise CocoError(
                f"'{statement.target}' has width {len(nets)}, but a share modulo {modulus} has {width}"
            )
        secret = Sharing(name + suffix, shares=(), modulus=modulus)
        self._add_share(FOREVER, secret, nets, cycles, is_subtracted=sign == "-")

    def _add_outputs(self, statement: _Statement, nets: tuple[int, ...]) -> None:
        when = statement.when
        if when and not when["at"]:
            raise CocoError("an output is taken in one cycle; say 'at N'")
        cycle = int(when["at"]) if when else None
        for number, net in zip(_numbers(statement, nets), nets, strict=True):
            self.outputs.setdefault(number, []).append((net, cycle))


def _is_for_each(statement: _Statement, matched: dict[str, tuple[int, ...]]) -> bool:
    """Tells whether each match is a whole share. If not, the matches take the line's numbers in turn."""
    match = re.fullmatch(RANGE, statement.details)
    return not match or len(numbers_of(*match.groups())) != len(_joined(matched))


def _numbers(statement: _Statement, nets: tuple[int, ...]) -> range:
    """Returns the number of the secret, or of the output, that each of the nets is a share of."""
    target, kind, details, _ = statement
    match = re.fullmatch(RANGE, details)
    if not match:
        raise CocoError(f"expected '{kind} N' or '{kind} HIGH:LOW'")
    numbers = numbers_of(*match.groups())
    if len(numbers) != len(nets):
        raise CocoError(f"'{target}' has width {len(nets)}, but '{kind} {details}' has {len(numbers)}")
    return numbers

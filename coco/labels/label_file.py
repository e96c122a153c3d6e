"""Reads a circuit's labels in CocoAlma's format, extended by public bits and arithmetic shares."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from coco.errors import CocoError, suggest
from coco.labels.model import Labels, Sharing
from coco.netlist.model import Kind, Netlist

MAX_MODULUS = 2**32

_RANGE = r"([0-9]{1,9})(?:\s*:\s*([0-9]{1,9}))?"
_SELECTION = re.compile(rf"(.*?\S)(\s*)\[\s*{_RANGE}\s*\]")
_SHARE = re.compile(r"([+-]?)\s*([\w.\[\]]+)\s+mod\s+(0x[0-9a-f]{1,20}|[1-9][0-9]{0,20})", re.IGNORECASE)
_WORDS = ("static_random", "volatile_random", "random", "public", "unimportant")


def read_label_file(path: str | Path, netlist: Netlist) -> Labels:
    """Read lines of `NAME [HIGH:LOW] = KIND`. Ranges count from a signal's least significant bit."""
    try:
        text = Path(path).read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise CocoError(f"cannot read the labels: {error.strerror}", path) from error
    reader = _Reader(path, netlist)
    for reader.line, line in enumerate(text.split("\n"), 1):
        if statement := line.partition("#")[0].strip():
            reader.read(statement)
    return reader.labels()


class _Reader:
    def __init__(self, path: str | Path, netlist: Netlist) -> None:
        self.path, self.netlist, self.line = path, netlist, 0
        self.claims: dict[int, tuple[int, str]] = {}  # net -> the line and the kind of its label
        self.boolean: dict[int, list[int]] = {}
        self.arithmetic: dict[str, Sharing] = {}

    def read(self, statement: str) -> None:
        target, _, label = (part.strip() for part in statement.rpartition("="))
        words = re.fullmatch(r"([a-z_]+)\s*(.*)", label, re.IGNORECASE)
        if not target or not words:
            raise self._refuse(f"expected 'NAME [HIGH:LOW] = KIND', found {statement[:60]!r}")
        kind, details = words[1].lower(), words[2]
        if kind not in (kinds := ("secret", "share", *_WORDS)):
            raise self._refuse(f"unknown kind of label '{words[1]}'{suggest(kind, kinds)}")
        if details and kind in _WORDS:
            raise self._refuse(f"unexpected '{details}' after '{kind}'")
        nets = self._nets(target.removeprefix("\\"), needs_range=kind != "unimportant")
        for net in nets:
            self._claim(net, target, kind)
        if kind == "secret":
            self._add_boolean_shares(target, nets, details)
        elif kind == "share":
            self._add_arithmetic_share(target, nets, details)

    def labels(self) -> Labels:
        boolean = [
            Sharing(f"secret {number}", tuple((net,) for net in nets))
            for number, nets in sorted(self.boolean.items())
        ]
        if not boolean and not self.arithmetic:
            raise CocoError("no secret is labelled; mark its shares as in 'NAME = secret 0'", self.path)

        def labelled(*kinds: str) -> tuple[int, ...]:
            return tuple(net for net, (_, kind) in self.claims.items() if kind in kinds)

        return Labels(
            secrets=(*boolean, *self.arithmetic.values()),
            random=labelled("static_random"),
            volatile=labelled("volatile_random", "random"),
            public={net: self.netlist.names[net] for net in labelled("public")},
        )

    def _refuse(self, cause: str) -> CocoError:
        return CocoError(cause, self.path, self.line)

    def _signal(self, name: str) -> tuple[int, ...] | None:
        """A signal's nets. A flop that the design leaves anonymous goes by the name in our reports."""
        if name in self.netlist.signals:
            return self.netlist.signals[name].nets
        if re.search(r"\$\d+$", name) and name in self.netlist.names:
            return (self.netlist.names.index(name),)
        return None

    def _nets(self, target: str, needs_range: bool) -> tuple[int, ...]:
        """Brackets select bits, unless they are attached to a name that the design has with them."""
        whole = self._signal(target)
        selection = _SELECTION.fullmatch(target)
        if whole is not None:
            if len(whole) != 1 and needs_range:
                example = f"{target} [{len(whole) - 1}:0]"
                raise self._refuse(f"'{target}' has {len(whole)} bits; say which, as in '{example}'")
            return whole
        name = selection[1] if selection else target
        nets = self._signal(name)
        if nets is None or not selection:
            name = name if selection and selection[2] else target
            raise self._refuse(f"the design has no signal '{name}'{suggest(name, self.netlist.signals)}")
        bits = self._range(selection[3], selection[4])
        if bits[-1] >= len(nets):
            raise self._refuse(
                f"bit {bits[-1]} is out of range: the bits of '{name}' count from 0, "
                f"the least significant, to {len(nets) - 1}"
            )
        return nets[bits.start : bits.stop]

    def _range(self, high: str, low: str | None) -> range:
        numbers = range(int(low or high), int(high) + 1)
        if not numbers:
            raise self._refuse(f"the range {high}:{low} runs upwards; write it as {low}:{high}")
        return numbers

    def _claim(self, net: int, target: str, kind: str) -> None:
        driver = self.netlist.kind[net]
        if driver not in (Kind.INPUT, Kind.RISING, Kind.FALLING):
            if kind == "unimportant":
                return
            if driver == Kind.CLOCK:
                raise self._refuse(f"'{target}' is the clock, which cannot be labelled")
            what = "constant or unused" if driver == Kind.CONST else "neither an input nor a flop"
            raise self._refuse(f"'{target}' cannot be labelled: it has a bit that is {what}")
        line, earlier = self.claims.get(net, (0, ""))
        if line and not kind == earlier == "unimportant":
            raise self._refuse(f"'{self.netlist.names[net]}' is already labelled on line {line}")
        self.claims[net] = self.line, kind

    def _add_boolean_shares(self, target: str, nets: tuple[int, ...], details: str) -> None:
        match = re.fullmatch(_RANGE, details)
        if not match:
            raise self._refuse("expected 'secret N' or 'secret HIGH:LOW'")
        numbers = self._range(match[1], match[2])
        if len(numbers) != len(nets):
            raise self._refuse(f"'{target}' has width {len(nets)}, but 'secret {details}' has {len(numbers)}")
        for number, net in zip(numbers, nets, strict=True):
            self.boolean.setdefault(number, []).append(net)

    def _add_arithmetic_share(self, target: str, nets: tuple[int, ...], details: str) -> None:
        match = _SHARE.fullmatch(details)
        if not match:
            raise self._refuse("expected 'share NAME mod Q' or 'share -NAME mod Q'")
        sign, name, modulus = match[1], match[2], int(match[3], 0)
        if not 2 <= modulus <= MAX_MODULUS:
            raise self._refuse(f"the modulus must be from 2 to 2^32, not {modulus}")
        if len(nets) != (width := (modulus - 1).bit_length()):
            raise self._refuse(f"'{target}' has width {len(nets)}, but a share modulo {modulus} has {width}")
        known = self.arithmetic.get(name, Sharing(name, (), modulus))
        if known.modulus != modulus:
            raise self._refuse(f"secret '{name}' is shared modulo {known.modulus} above, not {modulus}")
        subtracted = known.subtracted | {len(known.shares)} if sign == "-" else known.subtracted
        self.arithmetic[name] = replace(known, shares=(*known.shares, nets), subtracted=subtracted)

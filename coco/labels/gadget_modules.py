"""Reads the lines of a label file that name a module as a gadget, for a proof by composition."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

from coco.support.errors import CocoError

_PORTS = re.compile(r"in\s+(?P<inputs>\S.*?)\s+out\s+(?P<outputs>\S.*)")

SharedPorts = tuple[str, ...]
"""One port that holds all shares of a value, or a port for each share."""


class GadgetModule(NamedTuple):
    """A line of the form `MODULE = gadget`, or `MODULE = gadget in PORTS out PORTS`."""

    pattern: str
    inputs: tuple[SharedPorts, ...]  # without any, the widths and directions of the ports decide
    outputs: tuple[SharedPorts, ...]
    file: Path
    line: int

    def error(self, cause: str) -> CocoError:
        return CocoError(cause, self.file, self.line)


def parse_gadget_module(pattern: str, details: str, file: Path, line: int) -> GadgetModule:
    if not details:
        return GadgetModule(pattern, (), (), file, line)
    ports = _PORTS.fullmatch(re.sub(r"\s*,\s*", ",", details))
    if not ports:
        raise CocoError("expected 'MODULE = gadget' or 'MODULE = gadget in PORTS out PORTS'")
    return GadgetModule(pattern, _shared_ports(ports["inputs"]), _shared_ports(ports["outputs"]), file, line)


def _shared_ports(text: str) -> tuple[SharedPorts, ...]:
    return tuple(tuple(word.split(",")) for word in text.split())

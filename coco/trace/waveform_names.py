"""Undoes what simulators do to names."""

from __future__ import annotations

import base64
import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from coco.netlist.model import Netlist
from coco.trace.waveform_vcd import Variable

_MARK = "__Vhsh"
_HASHED = re.compile(rf"[^.]*{_MARK}(\w{{40}})")
_SHORTEST_HASHED = 32


def verilator_name(name: str) -> str:
    """Returns the C++ identifier that Verilator makes of a name."""
    # A zero byte stands for the "__0" of an escape, until the name's own double underscores are escaped.
    escaped = re.sub(r"^[0-9]|[^A-Za-z0-9_]", lambda character: f"\0{ord(character[0]):02x}", name)
    return escaped.replace("__", "___05F").replace("\0", "__0")


def unhashed(variables: Sequence[Variable], names: Iterable[str]) -> Sequence[Variable]:
    """Gives the variables their full names back, from among the design's `names`.

    Verilator replaces the end of a long name by a hash of the whole.
    """
    if not any(_MARK in variable.path for variable in variables):
        return variables
    originals = {}
    for name in names:
        for part in (name, *re.split(r"[.\[]", name)):
            if len(part) > _SHORTEST_HASHED:
                originals[_digest(verilator_name(part))] = part

    def original(hashed: re.Match[str]) -> str:
        return originals.get(hashed[1], hashed[0])

    return [replace(variable, path=_HASHED.sub(original, variable.path)) for variable in variables]


def in_lower_case(variables: Sequence[Variable], netlist: Netlist) -> tuple[Sequence[Variable], Netlist]:
    """Returns both with their names in lower case, unless two of the design's signals differ only in that."""
    signals = {name.lower(): signal for name, signal in netlist.signals.items()}
    if len(signals) < len(netlist.signals):
        return variables, netlist
    lowered = replace(
        netlist,
        signals=signals,
        names=[name.lower() for name in netlist.names],
        inputs=tuple(port.lower() for port in netlist.inputs),
        outputs=tuple(port.lower() for port in netlist.outputs),
    )
    return [replace(variable, path=variable.path.lower()) for variable in variables], lowered


def _digest(name: str) -> str:
    """Returns Verilator's hash of a name."""
    return base64.b64encode(hashlib.sha256(name.encode()).digest()[:30], b"AB").decode()

"""Lists a design's instances from the JSON that Yosys writes before it flattens."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from coco.netlist.hierarchy import Instance, Port
from coco.netlist.yosys.document import is_set


def instances_in(path: Path) -> list[Instance]:
    """Returns every instance, each before those within it."""
    modules = msgspec.json.decode(path.read_bytes())["modules"]
    top = next(name for name, module in modules.items() if is_set(module["attributes"].get("top", 0)))
    return list(_instances_from(modules, top, prefix=""))


def _instances_from(modules: Mapping[str, Any], name: str, prefix: str) -> Iterator[Instance]:
    module = modules[name]
    ports = {
        port_name: Port(port["direction"] == "output", module["netnames"][port_name]["attributes"])
        for port_name, port in module["ports"].items()
    }
    yield Instance(prefix, _declared_name(name), module["attributes"], ports)
    for cell_name, cell in module["cells"].items():
        if cell["type"] in modules:
            yield from _instances_from(modules, cell["type"], f"{prefix}{cell_name}.")


def _declared_name(name: str) -> str:
    """Returns a module's name in the RTL. Both readers give longer names to the copies that they make."""
    if name.startswith("$paramod"):
        return name.split("\\")[1]
    return name.partition("$")[0]

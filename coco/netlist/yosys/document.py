"""A file of Yosys's JSON: the parts of it that coco reads, and its top module."""

from __future__ import annotations

import gc
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from coco.netlist.cells import IGNORED, builder_of
from coco.netlist.draft import Bit
from coco.netlist.supplies import is_filler
from coco.support.errors import CocoError, suggest
from coco.support.files import read_bytes

MAX_BYTES = 2**30


# None of these records can be part of a cycle, so `gc=False` keeps the collector from scanning them.
class Attributes(msgspec.Struct, frozen=True, gc=False):
    src: str = ""
    init: str | int | None = None
    top: str | int = 0
    blackbox: str | int = 0
    whitebox: str | int = 0
    coco_pin: str | int = 0  # on the wires inside a library's cell
    coco_term: str | int = 0  # on the gates of such a cell that drive none of its pins


class Entry(msgspec.Struct, gc=False):
    """A port or a wire."""

    bits: list[Bit]
    direction: str | None = None
    hide_name: int | None = None
    offset: int = 0
    upto: int = 0
    attributes: Attributes = Attributes()


class Cell(msgspec.Struct, gc=False):
    type: str
    connections: dict[str, tuple[Bit, ...]] = {}
    attributes: Attributes = Attributes()


class Module(msgspec.Struct):
    ports: dict[str, Entry] = {}
    cells: dict[str, Cell] = {}
    netnames: dict[str, Entry] = {}
    memories: dict[str, Any] = {}
    attributes: Attributes = Attributes()

    @property
    def is_box(self) -> bool:
        return is_set(self.attributes.blackbox) or is_set(self.attributes.whitebox)

    def foreign_types(self) -> set[str]:
        """Returns the types of its cells that are no one-bit gates, flops or latches, and no fill cells."""
        cell_types = {cell.type for cell in self.cells.values()} - IGNORED
        others = {cell_type for cell_type in cell_types if not builder_of(cell_type)}
        if not others:
            return others
        return {
            cell.type
            for cell in self.cells.values()
            if cell.type in others and not is_filler(cell.type, cell.connections)
        }


class Document(msgspec.Struct):
    modules: dict[str, Module]

    def top_name(self, top: str | None) -> str:
        """Returns `top`, or else the module that is marked as the top, or else the only unused one."""
        designs = [name for name, module in self.modules.items() if not module.is_box]
        if top is not None:
            if top not in self.modules:
                raise CocoError(f"there is no module '{top}'{suggest(top, designs)}")
            if top not in designs:
                raise CocoError(f"module '{top}' is a black box")
            return top
        if not designs:
            raise CocoError("there is no module to verify")
        candidates = [name for name in designs if is_set(self.modules[name].attributes.top)] or designs
        if len(candidates) > 1:
            used = {cell.type for name in designs for cell in self.modules[name].cells.values()}
            candidates = [name for name in candidates if name not in used] or candidates
        if len(candidates) > 1:
            raise CocoError(f"choose the top module with --top: {', '.join(sorted(candidates)[:10])}")
        return candidates[0]


def is_set(attribute: str | int) -> bool:
    """Tells whether an attribute is true. Yosys writes one as a number or as a string of bits."""
    return bool(str(attribute).strip("0 "))


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pauses the garbage collector, which would double the time to make millions of small objects."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def load_document(path: Path) -> Document:
    content = read_bytes(path, "netlist", MAX_BYTES)
    try:
        with collector_paused():
            return msgspec.json.decode(content, type=Document)
    except msgspec.ValidationError as error:
        raise CocoError(f"not a Yosys JSON netlist: {error}", path) from error
    except UnicodeDecodeError as error:
        raise CocoError("the netlist is not UTF-8 text", path) from error
    except RecursionError as error:
        raise CocoError("malformed JSON: it nests too deeply", path) from error
    except msgspec.DecodeError as error:
        place = re.search(r"\(byte (\d+)\)", str(error))
        line = content.count(b"\n", 0, int(place[1]) if place else None) + 1
        cause = str(error).removeprefix("JSON is malformed: ")
        raise CocoError(f"malformed or truncated JSON: {cause}", path, line) from error


def modules_in_json(path: Path) -> list[str]:
    """Returns the names of the file's modules that have a body."""
    return [name for name, module in load_document(path).modules.items() if not module.is_box]

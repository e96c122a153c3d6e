"""A description together with those that it extends."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from coco.cpu.model import Sources
from coco.support.errors import CocoError, suggest
from coco.support.resources import CORES
from coco.support.toml_table import Table

FORMAT = 1
FILE_NAME = "core.toml"
IDENTIFIER = r"[A-Za-z_][A-Za-z0-9_]*"
MAX_BASES = 8

_KEYS = (
    "format",
    "extends",
    "name",
    "summary",
    "isa",
    "rtl",
    "cpu",
    "parameters",
    "pipeline",
    "state",
    "units",
)
_RTL_KEYS = ("top", "defines", "sources", "parameters", "replace", "netlist", "liberty")


class Layers(NamedTuple):
    root: Table  # every key, as the last description to give it has it
    sources: tuple[Sources, ...]
    liberty: tuple[Path, ...]
    bases: tuple[Path, ...]


def shipped_paths() -> dict[str, Path]:
    return {path.parent.name: path for path in sorted(CORES.glob(f"*/{FILE_NAME}"))}


def locate(name_or_path: str | Path, folder: Path = Path()) -> Path:
    shipped, path = shipped_paths(), folder / name_or_path
    if isinstance(name_or_path, str) and name_or_path in shipped:
        return shipped[name_or_path]
    if os.path.isdir(path):
        return path / FILE_NAME
    if os.path.exists(path) or path.suffix or len(PurePath(name_or_path).parts) > 1:
        return path
    hint = suggest(path.name, shipped) or f"; name one of {', '.join(shipped)}, or the path of a {FILE_NAME}"
    raise CocoError(f"unknown core '{name_or_path}'{hint}")


def read_layers(path: Path, depth: int = 0) -> Layers:
    root = Table.read(path)
    if root.get("format", int) != FORMAT:
        raise root.refuse("format", f"must be {FORMAT} for this version of coco")
    root.allow(*_KEYS).get("name", str)
    rtl = root.table("rtl", required="extends" not in root.values).allow(*_RTL_KEYS)
    sources, liberty, bases = tuple[Sources, ...](), tuple[Path, ...](), tuple[Path, ...]()
    if "extends" in root.values:
        if depth == MAX_BASES:
            raise root.refuse("extends", f"goes through more than {MAX_BASES} descriptions; is it a circle?")
        extended = locate(root.get("extends", str), path.parent)
        base = read_layers(extended, depth + 1)
        sources, liberty, bases = base.sources, base.liberty, (extended, *base.bases)
        root = root.with_values(_extended(base.root, root, is_netlist="netlist" in rtl.values))
    folder = path.parent.absolute()
    sources = tuple(_replaced(sources, rtl, folder))
    if "netlist" in rtl.values:
        sources = (Sources(None, str(folder), (rtl.get("netlist", str),), ()),)
    sources += tuple(_sources(table, folder) for table in rtl.tables("sources", required=not sources))
    return Layers(root, sources, tuple(folder / it for it in rtl.strings("liberty")) or liberty, bases)


def _extended(base: Table, own: Table, is_netlist: bool) -> dict[str, Any]:
    """Tables merge key by key. A netlist has its parameters and defines built in."""
    inherited, given = dict(base.values), dict(own.values)
    rtl = base.table("rtl").values
    if is_netlist:
        inherited |= {"parameters": {}, "rtl": {key: rtl[key] for key in rtl.keys() & {"top"}}}
    defaults = own.table("parameters", required=False).values
    given["parameters"] = {
        key: it if isinstance(it, dict) else {"default": it} for key, it in defaults.items()
    }
    merged = _merged(inherited, given)
    merged["units"] = own.get("units", list, []) + base.get("units", list, [])
    if not is_netlist:
        merged["rtl"]["defines"] = _extended_defines(base, own)
    return merged


def _extended_defines(base: Table, own: Table) -> list[str]:
    old, new = (table.table("rtl", required=False).strings("defines") for table in (base, own))
    overridden = {define.partition("=")[0] for define in new}
    return [*(define for define in old if define.partition("=")[0] not in overridden), *new]


def _merged(base: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """A bus with another protocol has other keys, so it starts afresh."""
    merged = {} if own.get("protocol", base.get("protocol")) != base.get("protocol") else dict(base)
    for key, value in own.items():
        is_table = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = _merged(merged[key], value) if is_table else value
    return merged


def _replaced(sources: tuple[Sources, ...], rtl: Table, folder: Path) -> Iterator[Sources]:
    table = rtl.table("replace", required=False)
    names = [PurePath(file).name for group in sources for file in group.files]
    for name in table.values:
        if names.count(name) != 1:
            cause = "several files" if name in names else "no file"
            raise table.refuse(
                name, f"names {cause} of the extended core{suggest(name, set(names) - {name})}"
            )
    paths = {name: str(folder / table.get(name, str)) for name in table.values}
    for group in sources:
        yield replace(group, files=tuple(paths.get(PurePath(file).name, file) for file in group.files))


def _sources(table: Table, folder: Path) -> Sources:
    table.allow("package", "folder", "files", "include_dirs")
    package = table.matching("package", IDENTIFIER, "an import name") if "package" in table.values else None
    inner = table.get("folder", str, ".")
    return Sources(
        package,
        inner if package else str(folder / inner),
        table.strings("files"),
        table.strings("include_dirs"),
    )

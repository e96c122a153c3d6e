"""A description together with those that it extends."""

from __future__ import annotations

import os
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
    "setup",
    "caches",
    "units",
)
_RTL_KEYS = ("top", "defines", "sources", "parameters", "replace", "netlist", "liberty")


class Layers(NamedTuple):
    root: Table  # every key, as the last description to give it has it
    sources: tuple[Sources, ...]
    liberty: tuple[Path, ...]
    bases: tuple[Path, ...]  # the descriptions that are extended, the nearest first


def shipped_paths() -> dict[str, Path]:
    """Returns the description of each shipped core, by its name."""
    return {path.parent.name: path for path in sorted(CORES.glob(f"*/{FILE_NAME}"))}


def shipped_model_paths() -> dict[str, Path]:
    """Returns the file of each shipped instruction-level model, by its name."""
    return {path.stem: path for path in sorted(CORES.glob("models/*.toml"))}


def locate(name_or_path: str | Path, folder: Path = Path()) -> Path:
    """Returns the path of a core's description or a model's file. A relative path starts from `folder`."""
    shipped = shipped_paths() | shipped_model_paths()
    path = folder / name_or_path
    if isinstance(name_or_path, str) and name_or_path in shipped:
        return shipped[name_or_path]
    if os.path.isdir(path):
        return path / FILE_NAME
    looks_like_path = bool(path.suffix) or len(PurePath(name_or_path).parts) > 1
    if looks_like_path or os.path.exists(path):
        return path
    hint = suggest(path.name, shipped) or f"; name one of {', '.join(shipped)}, or the path of a {FILE_NAME}"
    raise CocoError(f"unknown core '{name_or_path}'{hint}")


def read_layers(path: Path, depth: int = 0) -> Layers:
    """Reads a description on top of those that it extends. `depth` others extend this one."""
    root = Table.read(path)
    if root.get("format", int) != FORMAT:
        raise root.refuse("format", f"must be {FORMAT} for this version of coco")
    root.allow(*_KEYS)
    root.get("name", str)  # which no description inherits
    rtl = root.table("rtl", required="extends" not in root.values).allow(*_RTL_KEYS)
    is_netlist = "netlist" in rtl.values

    inherited = Layers(root, sources=(), liberty=(), bases=())
    if "extends" in root.values:
        if depth == MAX_BASES:
            raise root.refuse("extends", f"goes through more than {MAX_BASES} descriptions; is it a circle?")
        base_path = locate(root.get("extends", str), path.parent)
        base = read_layers(base_path, depth + 1)
        merged = root.with_values(_extended(base.root, root, is_netlist))
        inherited = Layers(merged, base.sources, base.liberty, (base_path, *base.bases))

    folder = path.parent.absolute()
    sources = _with_replacements(inherited.sources, rtl, folder)
    if is_netlist:  # it stands for all the inherited RTL
        sources = [Sources(None, str(folder), (rtl.get("netlist", str),), ())]
    sources += [_sources(table, folder) for table in rtl.tables("sources", required=not sources)]
    liberty = tuple(folder / file for file in rtl.strings("liberty"))
    return Layers(inherited.root, tuple(sources), liberty or inherited.liberty, inherited.bases)


def _extended(base: Table, own: Table, is_netlist: bool) -> dict[str, Any]:
    """Returns the keys of `own` on top of those of `base`. Its units come before the inherited ones."""
    inherited = dict(base.values)
    base_rtl = base.table("rtl").values
    if is_netlist:  # which has its parameters and defines built in
        inherited["parameters"] = {}
        inherited["rtl"] = {"top": base_rtl["top"]} if "top" in base_rtl else {}

    parameters = {}
    for name, value in own.table("parameters", required=False).values.items():
        parameters[name] = value if isinstance(value, dict) else {"default": value}  # the short form

    merged = _merged(inherited, own.values | {"parameters": parameters})
    merged["units"] = own.get("units", list, []) + base.get("units", list, [])
    if not is_netlist:
        merged["rtl"]["defines"] = _extended_defines(base, own)
    return merged


def _extended_defines(base: Table, own: Table) -> list[str]:
    """Returns the defines of both. Where both define a macro, only the extending description counts."""
    inherited = base.table("rtl", required=False).strings("defines")
    given = own.table("rtl", required=False).strings("defines")
    overridden = {define.partition("=")[0] for define in given}
    kept = [define for define in inherited if define.partition("=")[0] not in overridden]
    return [*kept, *given]


def _merged(base: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """Merges tables key by key, at every depth. A bus with another protocol starts afresh."""
    changes_protocol = "protocol" in own and own["protocol"] != base.get("protocol")
    merged = {} if changes_protocol else dict(base)
    for key, value in own.items():
        if isinstance(value, dict) and isinstance(merged.get(key), dict):
            merged[key] = _merged(merged[key], value)
        else:
            merged[key] = value
    return merged


def _with_replacements(inherited: tuple[Sources, ...], rtl: Table, folder: Path) -> list[Sources]:
    """Returns the inherited sources, with the files of `[rtl.replace]` in place of those that it names."""
    table = rtl.table("replace", required=False)
    names = [PurePath(file).name for group in inherited for file in group.files]
    for name in table.values:
        if names.count(name) != 1:
            cause = "several files" if name in names else "no file"
            hint = suggest(name, set(names) - {name})
            raise table.refuse(name, f"names {cause} of the extended core{hint}")
    sources = []
    for group in inherited:
        files = tuple(_replacement(file, table, folder) for file in group.files)
        sources.append(replace(group, files=files))
    return sources


def _replacement(file: str, table: Table, folder: Path) -> str:
    """Returns the file that stands for an inherited one: itself, a file beside it, or one in `folder`."""
    name = PurePath(file).name
    if name not in table.values:
        return file
    if isinstance(table.values[name], dict):
        return str(PurePath(file).parent / table.table(name).allow("beside").get("beside", str))
    return str(folder / table.get(name, str))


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

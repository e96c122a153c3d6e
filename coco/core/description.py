"""Reads core.toml, which docs/cores.md describes."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path

from coco.core.model import BLOCKS_PARAMETER, Core, Parameter, Sources, Unit
from coco.core.table import Table
from coco.errors import CocoError, suggest
from coco.resources import CORES

FORMAT = 1
FILE_NAME = "core.toml"

_IDENTIFIER = r"[A-Za-z_][A-Za-z0-9_]*"
_INTEGERS = range(-(2**31), 2**31)
_BOOLEANS = {"true": True, "on": True, "1": True, "false": False, "off": False, "0": False}
_CONTROL_OUTPUTS = ("instr_req_o", "instr_addr_o", "fault_o", "halt_o", "trap_o", "retire_o", "retire_pc_o")


def shipped_cores() -> list[Core]:
    """The cores that come with coco, by name."""
    return [load_core(path) for path in _shipped().values()]


def load_core(name_or_path: str | Path, params: Mapping[str, str | int] = {}) -> Core:
    """A shipped core by its name, or any core by the path of its description or of that file's folder."""
    path = _locate(name_or_path)
    root = Table.read(path)
    if root.get("format", int) != FORMAT:
        raise root.refuse("format", f"must be {FORMAT} for this version of coco")
    root.allow("format", "name", "summary", "isa", "rtl", "parameters", "pipeline", "state", "units")
    rtl = root.table("rtl").allow("top", "defines", "sources")
    pipeline = root.table("pipeline").allow("boot_offset", "stages", "drain")
    state = root.table("state").allow("register", "memory")

    name = root.get("name", str)
    stages = pipeline.strings("stages", required=True)
    parameters = _parameters(root.table("parameters", required=False))
    return Core(
        path=path,
        name=name,
        summary=root.get("summary", str),
        isa=root.matching("isa", r"rv32im?c?(_z[a-z0-9]+)*", "like 'rv32imc' or 'rv32im_zicsr'"),
        parameters=parameters,
        params=_chosen(name, parameters, params),
        top=rtl.matching("top", _IDENTIFIER, "a module's name"),
        defines=rtl.strings("defines"),
        sources=tuple(map(_sources, rtl.tables("sources"))),
        boot_offset=pipeline.number("boot_offset", range(0, 256, 4)),
        stages=stages,
        drain=pipeline.number("drain", range(1001)),
        control_outputs=_CONTROL_OUTPUTS,
        register_signal=state.matching("register", r".*\{n\}.*", "a signal's name with {n} in it"),
        memory_signal=state.matching("memory", r".*\{block\}.*", "a signal's name with {block} in it"),
        units=tuple(_unit(table, stages) for table in root.tables("units", required=False)),
    )


def _shipped() -> dict[str, Path]:
    return {path.parent.name: path for path in sorted(CORES.glob(f"*/{FILE_NAME}"))}


def _locate(name_or_path: str | Path) -> Path:
    shipped, path = _shipped(), Path(name_or_path)
    if isinstance(name_or_path, str) and name_or_path in shipped:
        return shipped[name_or_path]
    if path.is_dir():
        return path / FILE_NAME
    if path.exists() or path.suffix or len(path.parts) > 1:
        return path
    hint = suggest(path.name, shipped) or f"; name one of {', '.join(shipped)}, or the path of a {FILE_NAME}"
    raise CocoError(f"unknown core '{name_or_path}'{hint}")


def _sources(table: Table) -> Sources:
    table.allow("package", "folder", "files", "include_dirs")
    package = table.matching("package", _IDENTIFIER, "an import name") if "package" in table.values else None
    return Sources(
        package, table.get("folder", str, "."), table.strings("files"), table.strings("include_dirs")
    )


def _unit(table: Table, stages: tuple[str, ...]) -> Unit:
    table.allow("name", "stage", "advice", "value_advice", "files", "nets", "instructions")
    stage = table.get("stage", str, stages[0])
    if stage not in stages:
        raise table.refuse("stage", f"must be one of the pipeline's stages: {', '.join(stages)}")
    advice = " ".join(table.get("advice", str).split())
    value_advice = " ".join(table.get("value_advice", str, "").split())
    files, nets, instructions = map(table.strings, ("files", "nets", "instructions"))
    return Unit(table.get("name", str), stage, advice, files, nets, instructions, value_advice)


def _parameters(tables: Table) -> tuple[Parameter, ...]:
    parameters = []
    taken = {BLOCKS_PARAMETER}
    for name in tables.values:
        table = tables.table(name).allow("rtl", "default", "doc")
        rtl_name = table.matching("rtl", _IDENTIFIER, "a parameter of the top module")
        if rtl_name in taken:
            raise table.refuse("rtl", f"names {rtl_name}, which is already set")
        taken.add(rtl_name)
        is_switch = isinstance(table.values.get("default"), bool)
        default = table.get("default", bool) if is_switch else table.number("default", _INTEGERS)
        parameters.append(Parameter(name, rtl_name, default, table.get("doc", str)))
    return tuple(parameters)


def _chosen(
    core: str, parameters: tuple[Parameter, ...], given: Mapping[str, str | int]
) -> dict[str, bool | int]:
    values = {parameter.name: parameter.default for parameter in parameters}
    for name, value in given.items():
        if name not in values:
            hint = suggest(name, values) or f"; it has {', '.join(values) or 'none'}"
            raise CocoError(f"core {core} has no parameter '{name}'{hint}")
        is_switch = isinstance(values[name], bool)
        word = str(value).strip().lower()
        parsed = _BOOLEANS.get(word) if is_switch else _integer(word)
        if parsed is None:
            expected = "true or false (or 1 or 0)" if is_switch else "a 32-bit integer"
            raise CocoError(f"parameter '{name}' of core {core} must be {expected}, not '{value}'")
        values[name] = parsed
    return values


def _integer(word: str) -> int | None:
    if not re.fullmatch(r"-?(\d{1,10}|0x[0-9a-f]{1,8})", word):
        return None
    value = int(word, 16 if "x" in word else 10)
    return value if value in _INTEGERS else None

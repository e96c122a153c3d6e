"""Reads core.toml, which docs/reference/core_description.md describes."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path

from coco.cpu.layers import IDENTIFIER, locate, read_layers, shipped_paths
from coco.cpu.model import (
    BLOCKS_PARAMETER,
    DATA_MEMORY_UNIT,
    DEFAULT_RAM,
    RAMS,
    WARM,
    Caches,
    Core,
    Parameter,
    Unit,
)
from coco.cpu.model_file import is_model
from coco.cpu.wiring import read_wiring
from coco.support.errors import CocoError, suggest
from coco.support.toml_table import Table

_INTEGERS = range(-(2**31), 2**31)
_SIGNED_OR_UNSIGNED = range(-(2**31), 2**32)
_BOOLEANS = {"true": True, "on": True, "1": True, "false": False, "off": False, "0": False}
_CONTROL_OUTPUTS = ("instr_req_o", "instr_addr_o", "fault_o", "halt_o", "trap_o", "retire_o", "retire_pc_o")
_SHELL_MEMORY = "memory.u_data.g_block[{block}].u_block.g_word[{word}].word_q"
_SHELL_ODD_MEMORY = _SHELL_MEMORY.replace("u_data", "g_wide.u_upper")
_WARM_PARAMETER = Parameter(WARM, None, False, "Run the program once before it is checked, to fill the cache")
_SHELL_UNITS = (  # the name, the files and the advice of each
    (
        DATA_MEMORY_UNIT,
        ("data_memory.sv", "data_block.sv"),
        "Clear a word before it takes another share, and access something public between two shares.",
    ),
    ("memory interface", ("coco_*.sv",), "Load or store something public between two shares."),
)
_MACRO_FILES = ("ram_macro.sv", "*.macro.*")
_MACRO_ADVICE = (
    "A probe on the macro sees a whole word, its address, the word that a write replaces and, with "
    "transitions, the access before. Keep shares in separate words, clear a word before it takes another "
    "share, and access a public word between two shares."
)


def shipped_cores() -> list[Core]:
    """Returns the cores that come with coco, by name."""
    return [load_core(path) for path in shipped_paths().values()]


def check_ram(ram: str) -> None:
    if ram not in RAMS:
        raise CocoError(f"unknown kind of data memory '{ram}'; --ram takes {' or '.join(RAMS)}")


def load_core(name_or_path: str | Path, params: Mapping[str, str | int] = {}, ram: str = DEFAULT_RAM) -> Core:
    """Returns a shipped core by its name, or any core by the path of its description or of its folder."""
    check_ram(ram)
    path = locate(name_or_path)
    if is_model(path):
        raise CocoError(f"{name_or_path} is an instruction-level model, and this needs a core with a netlist")
    root, sources, liberty, bases = read_layers(path)
    rtl, pipeline, state = map(root.table, ("rtl", "pipeline", "state"))
    register = state.matching("register", r".*\{n\}.*", "a signal's name with {n} in it")
    wiring = read_wiring(root.table("cpu")) if "cpu" in root.values else None
    if wiring:
        pipeline.allow("boot_offset", "drain")
        pipeline.values.setdefault("boot_offset", 0)
        state.allow("register")
        stages = tuple(wiring.stages)
        register = f"cpu.{register}"
        memory = _SHELL_MEMORY
    elif "netlist" in rtl.values:
        raise rtl.refuse("netlist", "must be the CPU alone, with a [cpu] table to connect it")
    else:
        pipeline.allow("boot_offset", "stages", "drain")
        stages = pipeline.strings("stages", required=True)
        state.allow("register", "memory")
        memory = state.matching("memory", r".*\{block\}.*", "a signal's name with {block} in it")

    units = [_unit(table, stages) for table in root.tables("units", required=False)]
    if wiring:
        units += [Unit(name, stages[-1], advice, files) for name, files, advice in _SHELL_UNITS]
    has_wide_data = wiring is not None and wiring.data_width > 32
    if ram == "macro" and has_wide_data:
        raise CocoError("--ram macro has words of 32 bits, so it cannot serve a data bus of 64 bits", path)
    if ram == "macro":
        units.insert(0, _macro_unit(units, stages))

    name = root.get("name", str)
    fixed = _fixed(rtl.table("parameters", required=False))
    caches = _caches(root.table("caches", required=False))
    choices = root.table("parameters", required=False)
    if caches.instructions and WARM in choices.values:
        raise choices.refuse(WARM, "is coco's own parameter on a core with an instruction cache")
    parameters = _parameters(choices, {BLOCKS_PARAMETER, *fixed})
    if caches.instructions:
        parameters += (_WARM_PARAMETER,)
    return Core(
        path=path,
        name=name,
        summary=root.get("summary", str),
        isa=root.matching("isa", r"rv32im?c?(_z[a-z0-9]+)*", "like 'rv32imc' or 'rv32im_zicsr'"),
        parameters=parameters,
        params=_chosen(name, parameters, params),
        top=rtl.matching("top", IDENTIFIER, "a module's name"),
        defines=rtl.strings("defines"),
        sources=sources,
        boot_offset=pipeline.number("boot_offset", range(0, 256, 4)),
        stages=stages,
        drain=pipeline.number("drain", range(1001)),
        control_outputs=_CONTROL_OUTPUTS,
        register_signal=register,
        memory_signal=memory,
        units=tuple(units),
        fixed=fixed,
        liberty=liberty,
        wiring=wiring,
        bases=bases,
        ram=ram,
        odd_memory_signal=_SHELL_ODD_MEMORY if has_wide_data else None,
        setup=root.table("setup", required=False).allow("code").get("code", str, "").strip(),
        caches=caches,
    )


def _caches(table: Table) -> Caches:
    table.allow("instructions", "data", "clear_data")
    caches = Caches(
        instructions=table.get("instructions", bool, False),
        data=table.get("data", bool, False),
        clear_data=table.get("clear_data", str, "").strip(),
    )
    if caches.instructions and caches.data and not caches.clear_data:
        raise table.refuse("data", "needs `clear_data`, the code that empties that cache before a warm run")
    return caches


def _macro_unit(units: list[Unit], stages: tuple[str, ...]) -> Unit:
    """Returns the unit of an SRAM macro. It lies in the stage of the memory that it replaces."""
    stage = next((unit.stage for unit in units if unit.name == DATA_MEMORY_UNIT), stages[-1])
    return Unit(DATA_MEMORY_UNIT, stage, _MACRO_ADVICE, _MACRO_FILES, value_advice=_MACRO_ADVICE)


def _fixed(table: Table) -> dict[str, int]:
    """Returns the parameters of the top module that the description sets once and for all."""
    for name in table.values:
        if name == BLOCKS_PARAMETER or not re.fullmatch(IDENTIFIER, name):
            raise table.refuse(name, "is no parameter that a description can set")
    fixed = {}
    for name, value in table.values.items():
        fixed[name] = int(value) if isinstance(value, bool) else table.number(name, _SIGNED_OR_UNSIGNED)
    return fixed


def _unit(table: Table, stages: tuple[str, ...]) -> Unit:
    table.allow("name", "stage", "advice", "value_advice", "files", "nets", "instructions")
    stage = table.get("stage", str, stages[0])
    if stage not in stages:
        raise table.refuse("stage", f"must be one of the pipeline's stages: {', '.join(stages)}")
    advice = " ".join(table.get("advice", str).split())
    value_advice = " ".join(table.get("value_advice", str, "").split())
    files, nets, instructions = map(table.strings, ("files", "nets", "instructions"))
    return Unit(table.get("name", str), stage, advice, files, nets, instructions, value_advice)


def _parameters(tables: Table, taken: set[str]) -> tuple[Parameter, ...]:
    """Returns the choices that the core offers. `taken` has the RTL's parameters that are set otherwise."""
    parameters = []
    for name in tables.values:
        table = tables.table(name).allow("rtl", "default", "doc")
        rtl_name = table.matching("rtl", IDENTIFIER, "a parameter of the top module")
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
    """Returns the value of each parameter: the given one, or else its default."""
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

"""Turns the flags of a command that takes a program into the API's arguments, and lists the files named."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import coco as api

_RESULT_SUFFIXES = (".json", ".html", ".vcd", ".npz", ".png", ".svg", ".pdf")


def program_arguments(given: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the flags as the API takes them.

    Those that say how to build go into one `BuildOptions`. An unset flag is left to the API's default.
    """
    remaining = dict(given)
    build_flags = {field.name: remaining.pop(field.name) for field in fields(api.BuildOptions)}
    arguments = {name: value for name, value in remaining.items() if value is not None}
    arguments["options"] = api.BuildOptions(**build_flags)
    return arguments


def program_inputs(given: Mapping[str, Any], outputs: Mapping[str, Path | None]) -> list[str | None]:
    """Returns the files that the outputs must not overwrite.

    Finding the included files takes a build, so that is done only if an output could be one of them.
    """
    inputs = [*given["program"], given["labels"], given.get("waivers")]
    if os.path.exists(given["core"]):  # otherwise it is the name of a shipped core
        inputs.append(given["core"])
    if any(_could_be_source(path) for path in outputs.values() if path):
        architecture = api.load_processor(given["core"]).architecture
        options = program_arguments(given)["options"]
        program = api.load_program(given["program"], options, architecture=architecture)
        inputs.extend(program.read_files)
    return inputs


def _could_be_source(path: Path) -> bool:
    return path.suffix not in _RESULT_SUFFIXES and path.is_file()

"""The options that several commands share."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from itertools import combinations
from pathlib import Path
from typing import Any, TypeVar

import click

import coco as api
from coco.report.model import MODELS
from coco.verification.settings import DEFAULT_MODEL, DEFAULT_PROBING, PROBINGS, SOLVERS

_RESULT_SUFFIXES = (".json", ".html", ".vcd", ".npz", ".png", ".svg", ".pdf")

F = TypeVar("F", bound=Callable[..., Any])


def combined(*decorators: Callable[[F], F]) -> Callable[[F], F]:
    def apply(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def assignments(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    """Repeated NAME=VALUE options."""
    values: dict[str, str] = {}
    for text in given:
        name, equals, value = (part.strip() for part in text.partition("="))
        if not (name and equals and value):
            raise click.BadParameter(f"'{text}' is not of the form NAME=VALUE")
        if name in values:
            raise click.BadParameter(f"'{name}' is given twice")
        values[name] = value
    return values


def _flags(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[str]:
    try:
        return [flag for text in given for flag in shlex.split(text)]
    except ValueError as error:
        raise click.BadParameter(str(error)) from error


def writable(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
    """Refuse before the run what would lose its result afterwards."""
    if path and not path.exists() and not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise click.BadParameter(f"cannot write into the folder '{path.parent}'")
    return path


def refuse_overwriting(output: Path | None, *inputs: str | None, option: str = "--json") -> None:
    if output and output.exists() and any(it and os.path.exists(it) and output.samefile(it) for it in inputs):
        raise click.UsageError(f"{option} would overwrite the input '{output}'")


def refuse_losing_files(outputs: Mapping[str, Path], inputs: Sequence[str | None]) -> None:
    """`outputs` go by their options' names."""
    for kind, path in outputs.items():
        refuse_overwriting(path, *inputs, option=f"--{kind}")
    for one, other in combinations(outputs, 2):
        if outputs[one].resolve() == outputs[other].resolve() and not outputs[one].is_char_device():
            raise click.UsageError(f"--{one} and --{other} name the same file '{outputs[one]}'")


def program_inputs(given: dict[str, Any], *outputs: Path | None) -> list[str | None]:
    """Finding the included files takes a build, so that is done only if an output could be one."""
    inputs = [*given["program"], given["labels"], given["core"], given.get("waivers")]
    paths = [*outputs, *(path for key, path in given.items() if key.endswith("_file"))]
    if any(path and path.suffix not in _RESULT_SUFFIXES and path.is_file() for path in paths):
        from coco.program.loading.load import load_program

        inputs += load_program(given["program"], program_arguments(dict(given))["options"]).read_files
    return inputs


def program_arguments(given: dict[str, Any]) -> dict[str, Any]:
    """The command line's options as the API takes them."""
    options = api.BuildOptions(**{field.name: given.pop(field.name) for field in fields(api.BuildOptions)})
    return {name: value for name, value in given.items() if value is not None} | {"options": options}


def output_option(kind: str, text: str) -> Callable[[Any], Any]:
    path = click.Path(dir_okay=False, writable=True, path_type=Path)
    return click.option(f"--{kind}", f"{kind}_file", type=path, callback=writable, help=text)


def assembly_option(text: str, required: bool = False) -> Callable[[Any], Any]:
    kind = click.Path(dir_okay=False, path_type=Path)
    return click.option(
        "-o", "output", type=kind, callback=writable, required=required, metavar="FILE.S", help=text
    )


json_option = output_option("json", "Write the result to this file too.")

report_options: Callable[[Any], Any] = combined(
    output_option("html", "Write a page to browse the result in. It needs no network."),
    output_option("vcd", "Write the labels and leaks as a waveform."),
    click.option("--all-findings", is_flag=True, help="Print every cause, not only the first few."),
)

param_option = click.option(
    "--param",
    "params",
    metavar="NAME=VALUE",
    multiple=True,
    callback=assignments,
    help="Set a parameter of the core or the design.",
)

simulator_option = click.option(
    "--simulator",
    type=click.Choice(["verilator", "builtin"]),
    help="Default: verilator where it is installed.",
)

preprocessor_options: Callable[[Any], Any] = combined(
    click.option("-I", "include_dirs", metavar="DIR", multiple=True, help="Search this folder for includes."),
    click.option("-D", "defines", metavar="NAME[=VALUE]", multiple=True, help="Define a macro."),
)

cflags_option = click.option(
    "--cflags", metavar="FLAGS", multiple=True, callback=_flags, help="More flags for clang."
)

set_option = click.option(
    "--set",
    "values",
    metavar="NAME=HEX",
    multiple=True,
    callback=assignments,
    help="A secret's or a public value.",
)

build_options: Callable[[Any], Any] = combined(
    param_option,
    preprocessor_options,
    cflags_option,
    click.option("--labels", metavar="FILE", help="Annotations that are kept apart from the source."),
    click.option("--entry", metavar="FUNCTION", help="Call this function in place of starting at _start."),
    click.option(
        "--arg",
        "args",
        metavar="REG=VALUE",
        multiple=True,
        callback=assignments,
        help="Set a register, as in a0=&state.",
    ),
    simulator_option,
    click.option(
        "--stack", type=click.IntRange(min=1), metavar="BYTES", help="The least room for the stack."
    ),
    click.option(
        "--max-cycles",
        type=click.IntRange(min=1),
        metavar="N",
        help="Give up without an ebreak by then (a million).",
    ),
)

program_options: Callable[[Any], Any] = combined(
    click.argument("program", nargs=-1, required=True),
    click.option("--core", required=True, help="A name from `coco cores`, or the path of a core.toml."),
    build_options,
)

question_options: Callable[[Any], Any] = combined(
    click.option("--order", type=int, default=1, metavar="D", show_default=True, help="How many probes."),
    click.option(
        "--model",
        type=click.Choice(MODELS),
        default=DEFAULT_MODEL,
        show_default=True,
        help="What a probe sees.",
    ),
)

verification_options: Callable[[Any], Any] = combined(
    question_options,
    click.option(
        "--probing",
        type=click.Choice(PROBINGS),
        default=DEFAULT_PROBING,
        show_default=True,
        help="A classic probe watches its net in all cycles.",
    ),
    click.option(
        "--solver",
        type=click.Choice(SOLVERS),
        default="ladder",
        show_default=True,
        help="`sat` uses correlation sets alone, as a baseline.",
    ),
    click.option("--jobs", type=int, metavar="N", help="Threads. Default: one per core."),
    click.option("--timeout", type=float, metavar="SECONDS", help="Stop then, and report what was checked."),
    click.option(
        "--memory", type=int, metavar="MIB", help="Likewise. Default: four fifths of the machine's."
    ),
    click.option("--exhaustive", is_flag=True, help="Go on to the last cycle, however many leaks there are."),
    click.option("--waivers", metavar="FILE", help="Mark the findings that this file accepts."),
    json_option,
    report_options,
)

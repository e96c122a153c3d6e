"""The flags that several commands share. Each is a decorator, and so is each group of them."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from coco.report.model import MODELS
from coco.verification.settings import DEFAULT_MODEL, DEFAULT_PROBING, PROBINGS, SOLVERS

Decorator = Callable[[Any], Any]


def combined(*decorators: Decorator) -> Decorator:
    """Returns one decorator that adds all of these flags, in this order."""

    def apply(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def _parse_assignments(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    """Gathers the repeats of a NAME=VALUE flag in a dictionary."""
    values: dict[str, str] = {}
    for text in texts:
        name, equals, value = (part.strip() for part in text.partition("="))
        if not (name and equals and value):
            raise click.BadParameter(f"'{text}' is not of the form NAME=VALUE")
        if name in values:
            raise click.BadParameter(f"'{name}' is given twice")
        values[name] = value
    return values


def _split_like_shell(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> list[str]:
    try:
        return [word for text in texts for word in shlex.split(text)]
    except ValueError as error:
        raise click.BadParameter(str(error)) from error


def _require_writable_folder(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
    """Refuses a new file that cannot be made, so that a long run does not lose its result at the end."""
    if path is None or path.exists():
        return path
    if not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise click.BadParameter(f"cannot write into the folder '{path.parent}'")
    return path


def assignment_option(flag: str, name: str, metavar: str, help_text: str) -> Decorator:
    """Returns a flag that takes NAME=VALUE and may be repeated. The command gets a dictionary as `name`."""
    return click.option(
        flag, name, metavar=metavar, multiple=True, callback=_parse_assignments, help=help_text
    )


def output_option(kind: str, help_text: str) -> Decorator:
    """Returns the flag --KIND, which names a file to write. The command gets the path as `KIND_file`."""
    return click.option(
        f"--{kind}",
        f"{kind}_file",
        type=click.Path(dir_okay=False, writable=True, path_type=Path),
        callback=_require_writable_folder,
        help=help_text,
    )


def assembly_option(help_text: str, required: bool = False) -> Decorator:
    """Returns the flag -o, which names an assembly file to write. The command gets the path as `output`."""
    return click.option(
        "-o",
        "output",
        type=click.Path(dir_okay=False, path_type=Path),
        callback=_require_writable_folder,
        required=required,
        metavar="FILE.S",
        help=help_text,
    )


checkpoint_option = output_option(
    "checkpoint",
    "Save the proof in this file now and then, and if it is stopped. If the file exists, resume from it.",
)

json_option = output_option("json", "Also write the result to this file, as JSON.")

html_option = output_option("html", "Write a page in which to browse the result. It needs no network.")

report_options = combined(
    html_option,
    output_option("vcd", "Write the labels and the leaks as a waveform."),
    click.option("--all-findings", is_flag=True, help="Print every finding, not only the first few."),
)

jobs_option = click.option(
    "--jobs", type=int, metavar="N", help="Use this many threads. The default is one for each processor."
)

param_option = assignment_option(
    "--param", "params", "NAME=VALUE", "Set a parameter of the core or the design."
)

ram_option = click.option(
    "--ram",
    type=click.Choice(["gates", "macro"]),
    help="Build data memory from gates (the default), or take it as an SRAM macro of up to 16 MiB.",
)

set_option = assignment_option("--set", "values", "NAME=HEX", "Give a secret or a public input this value.")

simulator_option = click.option(
    "--simulator",
    type=click.Choice(["verilator", "builtin"]),
    help="Run the core with this simulator. The default is the one that ends sooner.",
)

preprocessor_options = combined(
    click.option(
        "-I", "include_dirs", metavar="DIR", multiple=True, help="Search this folder for included files."
    ),
    click.option("-D", "defines", metavar="NAME[=VALUE]", multiple=True, help="Define a macro."),
)

cflags_option = click.option(
    "--cflags", metavar="FLAGS", multiple=True, callback=_split_like_shell, help="Pass these flags to clang."
)

run_options = combined(
    simulator_option,
    click.option(
        "--stack",
        type=click.IntRange(min=1),
        metavar="BYTES",
        help="Leave at least this much room for the stack.",
    ),
    click.option(
        "--max-cycles",
        type=click.IntRange(min=1),
        metavar="N",
        help="Give up if the program has not ended after this many cycles. The default is a million.",
    ),
)

build_options = combined(
    param_option,
    ram_option,
    preprocessor_options,
    cflags_option,
    click.option(
        "--as-written", is_flag=True, help="Compile C so that no operation is regrouped, merged or removed."
    ),
    click.option(
        "--labels",
        metavar="FILE",
        help="Read annotations from this file, which is kept apart from the source.",
    ),
    click.option("--entry", metavar="FUNCTION", help="Call this function instead of starting at `_start`."),
    assignment_option(
        "--arg",
        "args",
        "REG=VALUE",
        "Set a register before the start, as in `a0=&state`. On ARM, `sp+0` is the fifth argument.",
    ),
    run_options,
)

program_options = combined(
    click.argument("program", nargs=-1, required=True),
    click.option(
        "--core",
        required=True,
        help="Use this core or instruction-level model: a name from `coco cores`, or the path of its file.",
    ),
    build_options,
)

question_options = combined(
    click.option(
        "--order",
        type=int,
        default=1,
        metavar="D",
        show_default=True,
        help="Allow the attacker this many probes.",
    ),
    click.option(
        "--model",
        type=click.Choice(MODELS),
        default=DEFAULT_MODEL,
        show_default=True,
        help="Choose what a probe sees.",
    ),
)

repair_options = combined(
    jobs_option,
    click.option(
        "--timeout",
        type=float,
        metavar="SECONDS",
        help="Stop after this time, and write the best repair that is proved, if there is one.",
    ),
    json_option,
    html_option,
)

verification_options = combined(
    question_options,
    click.option(
        "--probing",
        type=click.Choice(PROBINGS),
        default=DEFAULT_PROBING,
        show_default=True,
        help="A time-constrained probe watches its net in one cycle, and a classic probe in all cycles.",
    ),
    click.option(
        "--solver",
        type=click.Choice(SOLVERS),
        default="ladder",
        show_default=True,
        help="Choose how probes are decided. `sat` uses correlation sets alone, and serves as a baseline.",
    ),
    jobs_option,
    click.option(
        "--timeout", type=float, metavar="SECONDS", help="Stop after this time, and report what was checked."
    ),
    click.option(
        "--memory",
        type=int,
        metavar="MIB",
        help="Stop at this much memory, and report what was checked. "
        "The default is four fifths of the machine's memory.",
    ),
    click.option("--exhaustive", is_flag=True, help="Go on to the last cycle, however many leaks there are."),
    click.option("--waivers", metavar="FILE", help="Mark the findings that this waiver file accepts."),
    json_option,
    report_options,
)

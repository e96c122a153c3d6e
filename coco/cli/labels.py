"""The command that drafts a labels file, for a program or for a circuit."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click

import coco as api
from coco.cli.circuits import circuit_options
from coco.cli.options import build_options
from coco.cli.programs import program_arguments
from coco.cli.progress import progress_bar
from coco.support.monitor import Monitor
from coco.support.overwriting import refuse_losing_content
from coco.support.writing import write_text

_DESIGN_FLAGS = ("top", "liberty", "lenient")
_SHARED_FLAGS = ("include_dirs", "defines", "params")


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="PROGRAM... | DESIGN...")
@circuit_options
@build_options
@click.option(
    "--core", metavar="CORE", help="Build a program for this core's architecture, and not for RISC-V."
)
@click.option("--clock", metavar="PORT", hidden=True, expose_value=False)
@click.option(
    "-o",
    "output",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Write to this new file instead of printing.",
)
def labels(files: Sequence[str], output: Path | None, **given: Any) -> int:
    """Print a labels file to fill in, for a program or a design.

    For a PROGRAM, as `coco verify` takes it, the file has guesses at its shares, masks and sources of
    randomness. Of the options for the core and the run, only `--core` has an effect.

    For a DESIGN, which is Verilog, SystemVerilog, VHDL, a file list or Yosys JSON, it lists every input
    and flop.
    """
    from coco.program.loading.kinds import is_program_file

    if output:
        refuse_losing_content(output, "remove it first if its labels are no longer needed")
    with progress_bar() as monitor:
        if any(map(is_program_file, files)):
            text = _for_program(files, given, monitor)
        else:
            text = _for_design(files, given, monitor)
    if output:
        write_text(output, text)
    else:
        click.echo(text, nl=False)
    return 0


def _for_program(files: Sequence[str], given: Mapping[str, Any], monitor: Monitor) -> str:
    _refuse_flags([name for name in _DESIGN_FLAGS if given[name]], "a design")
    architecture = api.load_processor(given["core"] or "rv32").architecture
    options = program_arguments(given)["options"]
    return api.program_label_template(files, options=options, monitor=monitor, architecture=architecture)


def _for_design(files: Sequence[str], given: Mapping[str, Any], monitor: Monitor) -> str:
    arguments = {name: given[name] for name in (*_DESIGN_FLAGS, *_SHARED_FLAGS)}
    _refuse_flags([name for name, value in given.items() if value and name not in arguments], "a program")
    return api.label_template(files, **arguments, monitor=monitor)


def _refuse_flags(names: Sequence[str], subject: str) -> None:
    for parameter in labels.params:
        if parameter.name in names:
            raise click.UsageError(f"{parameter.opts[0]} is only for {subject}")

"""The command that masks C."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

import coco as api
from coco.cli.options import (
    assembly_option,
    cflags_option,
    param_option,
    preprocessor_options,
    ram_option,
    repair_options,
    run_options,
)
from coco.cli.outputs import require_assembly_name, take_files
from coco.cli.progress import progress_bar
from coco.cli.repairs import deliver, refuse
from coco.report.model import MODELS
from coco.report.terminal import field, printable
from coco.support.overwriting import refuse_overwriting
from coco.support.writing import write_bytes
from coco.tools.compiler import ISAS, METHODS, OPTIMISATIONS

_NEXT = "`coco verify --model value` proves it; `--core` or `coco fix` takes it to the default model"


@click.command()
@click.argument("source", nargs=-1, required=True)
@assembly_option("Write the masked program to this file.", required=True)
@click.option(
    "--isa",
    type=click.Choice(ISAS),
    help="Write assembly for this instruction set: RV32IM, or the Thumb-2 of ARMv7-M. "
    "The default is that of --core, or else rv32.",
)
@preprocessor_options
@cflags_option
@click.option("--entry", metavar="FUNCTION", help="Mask this function instead of `main`.")
@click.option(
    "--tables",
    type=click.Choice(METHODS),
    default="polynomial",
    show_default=True,
    help="Choose how to mask a constant table that a secret indexes.",
)
@click.option(
    "--without",
    type=click.Choice(OPTIMISATIONS),
    multiple=True,
    help="Leave out this optimisation of the tables' polynomials.",
)
@click.option(
    "--core",
    help="Also repair the program for this core or model, and prove it there. The options below need this.",
)
@click.option("--model", type=click.Choice(MODELS), help="Choose what a probe sees, as in `coco verify`.")
@param_option
@ram_option
@run_options
@repair_options
def mask(source: tuple[str, ...], output: Path, isa: str | None, core: str | None, **given: Any) -> int:
    """Compile C to assembly that is masked at first order.

    Comments in SOURCE mark global variables: `// coco: secret key`, `// coco: public text` and
    `// coco: output out`. With --core, the result is proved secure on that core. Without, it is masked value
    by value, and `coco fix` can fit it to a core later.
    """
    require_assembly_name(output)
    files = take_files(given, "json", "html")
    refuse_overwriting({**files, "-o": output}, source)
    masking = _take_masking(given)
    repairing = {name: value for name, value in given.items() if value not in (None, {})}
    if core is None:
        _refuse_repair_options(files, repairing)
        masked = api.mask(source, isa=isa or "rv32", **masking)
        _write(masked, masked.text, output, files)
        headline = f"{click.style('MASKED', fg='green', bold=True)}  {printable(str(output))}, at first order"
        # If the assembly itself goes to the terminal, the summary stays out of its stream.
        click.echo("\n".join([headline, *_facts(masked), f"  next     {_NEXT}"]), err=output.is_char_device())
        return 0

    if isa not in (None, api.load_processor(core).architecture):
        raise click.UsageError(f"{core} does not run {isa}; leave --isa out")
    try:
        with progress_bar() as monitor:
            result = api.mask_and_fix(source, core, **masking, **repairing, monitor=monitor)
    except api.Unrepairable as error:
        return refuse(error)
    _write(result.masked, result.repair.text, output, files)
    deliver(result.repair, output, files, list(_facts(result.masked)))
    return 0


def _take_masking(given: dict[str, Any]) -> dict[str, Any]:
    """Removes the compiler's flags from `given`, and returns them as the API takes them."""
    include_dirs, defines, cflags = (given.pop(name) for name in ("include_dirs", "defines", "cflags"))
    left_out = given.pop("without")
    return {
        "options": api.BuildOptions(include_dirs, defines, cflags, entry=given.pop("entry")),
        "tables": given.pop("tables"),
        "optimisations": [name for name in OPTIMISATIONS if name not in left_out],
    }


def _refuse_repair_options(files: dict[str, Path], repairing: dict[str, Any]) -> None:
    flags = [option.opts[0] for option in mask.params if option.name in repairing]
    for flag in (*flags, *files):
        raise click.UsageError(f"{flag} needs --core")


def _write(masked: api.Masked, text: str, output: Path, files: dict[str, Path]) -> None:
    refuse_overwriting({**files, "-o": output}, masked.read_files)
    write_bytes(output, text.encode(errors="surrogateescape"))


def _facts(masked: api.Masked) -> Iterator[str]:
    yield field("gadgets", f"{masked.gadgets:,} x AND, {masked.refreshes:,} x refresh")
    yield from (f"  table    {printable(table)}" for table in masked.tables)

"""The command that masks C."""

from __future__ import annotations

from pathlib import Path

import click

import coco as api
from coco.cli.options import assembly_option, cflags_option, preprocessor_options
from coco.cli.outputs import require_assembly_name
from coco.report.terminal import printable
from coco.support.overwriting import refuse_overwriting
from coco.support.writing import write_bytes
from coco.tools.compiler import ISAS, METHODS, OPTIMISATIONS


@click.command()
@click.argument("source", nargs=-1, required=True)
@assembly_option("Write the masked program to this file.", required=True)
@click.option(
    "--isa",
    type=click.Choice(ISAS),
    default="rv32",
    show_default=True,
    help="Write assembly for this instruction set: RV32IM, or the Thumb-2 of ARMv7-M.",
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
def mask(
    source: tuple[str, ...],
    output: Path,
    isa: str,
    include_dirs: tuple[str, ...],
    defines: tuple[str, ...],
    cflags: list[str],
    entry: str | None,
    tables: str,
    without: tuple[str, ...],
) -> int:
    """Compile C to assembly that is masked at first order.

    Comments in SOURCE mark global variables: `// coco: secret key`, `// coco: public text` and
    `// coco: output out`. The result is masked value by value; `coco fix` then fits it to a core.
    """
    require_assembly_name(output)
    options = api.BuildOptions(include_dirs, defines, cflags, entry=entry)
    chosen = [name for name in OPTIMISATIONS if name not in without]
    masked = api.mask(source, options=options, tables=tables, optimisations=chosen, isa=isa)
    refuse_overwriting({"-o": output}, masked.read_files)
    write_bytes(output, masked.text.encode(errors="surrogateescape"))
    lines = [
        f"{click.style('MASKED', fg='green', bold=True)}  {printable(str(output))}, at first order",
        f"  gadgets  {masked.gadgets:,} x AND, {masked.refreshes:,} x refresh",
        *(f"  table    {printable(table)}" for table in masked.tables),
        "  next     `coco verify --model value` proves it; `coco fix` takes it to the default model",
    ]
    # If the assembly itself goes to the terminal, the summary stays out of its stream.
    click.echo("\n".join(lines), err=output.is_char_device())
    return 0

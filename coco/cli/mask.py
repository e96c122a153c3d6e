"""The command that masks C."""

from __future__ import annotations

from pathlib import Path

import click

import coco as api
from coco.cli.options import assembly_option, cflags_option, preprocessor_options, refuse_overwriting
from coco.report.terminal import printable
from coco.support.writing import write_bytes
from coco.tools.compiler import METHODS, OPTIMISATIONS


@click.command()
@click.argument("source", nargs=-1, required=True)
@assembly_option("Where to write.", required=True)
@preprocessor_options
@cflags_option
@click.option("--entry", metavar="FUNCTION", help="Mask this function in place of main.")
@click.option(
    "--tables",
    type=click.Choice(METHODS),
    default="polynomial",
    show_default=True,
    help="How a secret indexes a constant table.",
)
@click.option(
    "--without",
    type=click.Choice(OPTIMISATIONS),
    multiple=True,
    help="Leave out an optimisation of the polynomials.",
)
def mask(
    source: tuple[str, ...],
    output: Path,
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
    if output.suffix not in (".S", ".s") and not output.is_char_device():
        raise click.UsageError("the result is one assembly file, whose name ends in .S or .s")
    options = api.BuildOptions(include_dirs, defines, cflags, entry=entry)
    chosen = [it for it in OPTIMISATIONS if it not in without]
    masked = api.mask(source, options=options, tables=tables, optimisations=chosen)
    refuse_overwriting(output, *masked.read_files, option="-o")
    write_bytes(output, masked.text.encode(errors="surrogateescape"))
    lines = [
        f"{click.style('MASKED', fg='green', bold=True)}  {printable(str(output))}, at first order",
        f"  gadgets  {masked.gadgets:,} x AND, {masked.refreshes:,} x refresh",
        *(f"  table    {printable(it)}" for it in masked.tables),
        "  next     `coco verify --model value` proves it; `coco fix` takes it to the default model",
    ]
    click.echo("\n".join(lines), err=output.is_char_device())
    return 0

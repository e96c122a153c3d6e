"""The command that searches for a gadget."""

from __future__ import annotations

from pathlib import Path

import click

import coco as api
from coco.cli.options import assembly_option
from coco.support.writing import write_text
from coco.tools.gadget_search import INSTRUCTION_SETS


@click.command()
@click.argument("equation", nargs=-1, required=True)
@click.option(
    "--isa",
    type=click.Choice(list(INSTRUCTION_SETS)),
    default="rv32i",
    show_default=True,
    help="Use the bitwise instructions of this instruction set.",
)
@assembly_option("Also write the gadget as a program. This needs --isa rv32i or thumb2.")
def gadget(equation: tuple[str, ...], isa: str, output: Path | None) -> int:
    """Find a short first-order gadget for a small Boolean function.

    An EQUATION looks like `carry = a & b | c & (a ^ b)`. There may be up to four of them, with up to four
    inputs in all.
    """
    if output and isa == "rv32i_zbb":
        raise click.UsageError("-o writes a program for coco's cores, so it needs --isa rv32i or thumb2")
    found = api.find_gadget(equation, isa)
    if output:
        if found.assembly is None:
            raise api.CocoError(f"this gadget has more values at once than {isa} has registers; leave out -o")
        write_text(output, found.assembly)
    click.echo(f"{found.listing}\n{found.instructions} instructions of {isa}, {found.masks} fresh masks")
    return 0

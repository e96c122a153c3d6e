"""The command that runs a program."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

import coco as api
from coco.cli.options import json_option, program_options, set_option
from coco.cli.programs import program_arguments, program_inputs
from coco.cli.progress import progress_bar
from coco.report.terminal import printable
from coco.support.overwriting import refuse_overwriting
from coco.support.writing import write_json


@click.command()
@program_options
@set_option
@click.option(
    "--seed",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Draw the shares, the masks and the unset values from this seed.",
)
@json_option
def run(json_file: Path | None, **given: Any) -> int:
    """Run a program on a core, and print its outputs.

    PROGRAM is assembly or C in one or more files, or a linked ELF.
    """
    outputs = {"--json": json_file}
    refuse_overwriting(outputs, program_inputs(given, outputs))
    with progress_bar() as monitor:
        result = api.run(**program_arguments(given), monitor=monitor)
    for name, value in result.outputs.items():
        click.echo(printable(f"{name} = {value}"))
    click.echo(f"{result.instructions:,} instructions in {result.cycles:,} cycles")
    if json_file:
        write_json(json_file, result.to_dict())
    return 0

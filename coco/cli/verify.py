"""The command that verifies a program."""

from __future__ import annotations

from typing import Any

import click

import coco as api
from coco.cli.options import checkpoint_option, program_options, verification_options
from coco.cli.outputs import Outputs
from coco.cli.programs import program_arguments, program_inputs
from coco.cli.progress import progress_bar
from coco.support.overwriting import refuse_overwriting


@click.command()
@program_options
@verification_options
@checkpoint_option
def verify(**given: Any) -> int:
    """Verify a masked program on a core.

    PROGRAM is assembly or C in one or more files, or a linked ELF.
    """
    outputs = Outputs.take(given)
    checkpoint = given.pop("checkpoint_file")
    refuse_overwriting(outputs.files | {"--checkpoint": checkpoint}, program_inputs(given, outputs.files))
    with progress_bar() as monitor:
        report = api.verify(**program_arguments(given), checkpoint=checkpoint, monitor=monitor)
    return outputs.deliver(report)

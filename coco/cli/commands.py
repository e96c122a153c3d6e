"""Gathers the commands under `coco`. Each command returns its exit code."""

from __future__ import annotations

import click

from coco.cli.check import check, waive
from coco.cli.circuits import verify_circuit
from coco.cli.cores import cores
from coco.cli.examples import examples
from coco.cli.fix import fix
from coco.cli.gadget import gadget
from coco.cli.hpc2 import hpc2
from coco.cli.labels import labels
from coco.cli.mask import mask
from coco.cli.report import show_report
from coco.cli.run import run
from coco.cli.tvla import tvla
from coco.cli.verify import verify
from coco.support.version import __version__

COMMANDS = (
    check,
    cores,
    examples,
    fix,
    gadget,
    hpc2,
    labels,
    mask,
    run,
    show_report,
    tvla,
    verify,
    verify_circuit,
    waive,
)


@click.group(
    commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(__version__, prog_name="coco")
def coco() -> None:
    """Prove masked software free of power side-channel leaks on a CPU's gate netlist.

    The exit code is 0 for `secure`, 1 for `leak`, 3 for `unproven`, and 2 if there is no verdict.
    """

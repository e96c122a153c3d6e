"""The command that generates masked hardware."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import Any

import click

import coco as api
from coco.cli.circuits import circuit_options
from coco.cli.options import param_option, preprocessor_options, refuse_overwriting
from coco.cli.progress import progress_bar
from coco.report.terminal import printable
from coco.support.writing import write_text


@click.command()
@click.argument("circuit", nargs=-1, required=True)
@click.option(
    "--shares", type=int, default=2, show_default=True, metavar="N", help="One more than the order."
)
@click.option(
    "-o",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    metavar="FOLDER",
    help="Where to write the design, labels.txt, stimulus.txt and trace.vcd.",
)
@circuit_options
@preprocessor_options
@param_option
def hpc2(folder: Path, **given: Any) -> int:
    """Turn a combinational circuit into a masked pipeline of HPC2 gadgets.

    CIRCUIT is Verilog, SystemVerilog, Yosys JSON or a gate list. It may also be aes_sbox, or a whole AES-128
    core on that S-box: aes8, aes32 or aes128.
    """
    with progress_bar() as monitor:
        made = api.generate_hpc2(**given, monitor=monitor)
    paths = [folder / name for name in made.files]
    for path in paths:
        refuse_overwriting(path, *given["circuit"], *given["liberty"], option="-o")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise api.CocoError(f"cannot make the folder: {error.strerror}", folder) from error
    for path in paths:
        write_text(path, made.files[path.name])
    design, labels, _, trace = (printable(shlex.quote(str(it))) for it in paths)
    name, shares = click.style("MASKED", fg="green", bold=True), given["shares"]
    lines = [
        f"{name}  {design}: {made.top}, with {shares} shares",
        f"  cost     {made.ands:,} x AND, {made.registers:,} added registers per share",
        f"  masks    {made.masks:,} random bits in each cycle",
        f"  latency  {made.latency:,} cycles",
        f"  next     coco verify-circuit {design} --clock clk --labels {labels} --trace {trace}"
        + f" --order {shares - 1} --compose" * (shares > 2),
    ]
    click.echo("\n".join(lines))
    return 0

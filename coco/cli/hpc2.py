"""The command that generates masked hardware."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import Any

import click

import coco as api
from coco.cli.circuits import circuit_options
from coco.cli.options import param_option, preprocessor_options
from coco.cli.progress import progress_bar
from coco.report.terminal import printable
from coco.support.overwriting import refuse_overwriting
from coco.support.writing import write_text


@click.command()
@click.argument("circuit", nargs=-1, required=True)
@click.option(
    "--shares",
    type=int,
    default=2,
    show_default=True,
    metavar="N",
    help="Split each value into this many shares, which is one more than the order.",
)
@click.option(
    "-o",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    metavar="FOLDER",
    help="Write the design, labels.txt, stimulus.txt and trace.vcd into this folder.",
)
@circuit_options
@preprocessor_options
@param_option
def hpc2(folder: Path, **given: Any) -> int:
    """Turn a combinational circuit into a masked pipeline of HPC2 gadgets.

    CIRCUIT is Verilog, SystemVerilog, VHDL, Yosys JSON or a gate list. It may also be aes_sbox, or
    a whole AES-128
    core on that S-box: aes8, aes32 or aes128.
    """
    with progress_bar() as monitor:
        hardware = api.generate_hpc2(**given, monitor=monitor)
    paths = [folder / name for name in hardware.files]
    for path in paths:
        refuse_overwriting({"-o": path}, [*given["circuit"], *given["liberty"]])
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise api.CocoError(f"cannot make the folder: {error.strerror}", folder) from error
    for path in paths:
        write_text(path, hardware.files[path.name])
    _print_summary(hardware, paths, given["shares"])
    return 0


def _print_summary(hardware: api.Hardware, paths: list[Path], shares: int) -> None:
    design, labels, _stimulus, trace = (printable(shlex.quote(str(path))) for path in paths)
    next_command = f"coco verify-circuit {design} --clock clk --labels {labels} --trace {trace}"
    if shares > 2:
        next_command += f" --order {shares - 1} --compose"
    mark = click.style("MASKED", fg="green", bold=True)
    click.echo(f"{mark}  {design}: {hardware.top}, with {shares} shares")
    click.echo(f"  cost     {hardware.ands:,} x AND, {hardware.registers:,} added registers per share")
    click.echo(f"  masks    {hardware.masks:,} random bits in each cycle")
    click.echo(f"  latency  {hardware.latency:,} cycles")
    click.echo(f"  next     {next_command}")

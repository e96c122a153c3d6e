"""Goes from an unmasked circuit to the files of a masked design: read, schedule, write."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from coco.netlist.design import RTL_SUFFIXES
from coco.netlist.file_list import SUFFIXES
from coco.netlist.yosys.reading import Paths, as_paths, gather_design, read_design
from coco.support.errors import CocoError, suggest
from coco.support.monitor import SILENT, Monitor
from coco.support.resources import CORES
from coco.tools.hpc2.gate_list import read_gate_list
from coco.tools.hpc2.graph import XorAndGraph, from_netlist
from coco.tools.hpc2.runs import encryption_run, pipeline_run
from coco.tools.hpc2.schedule import schedule
from coco.tools.hpc2.verilog import module_text

MOST_SHARES, MOST_GATES = 32, 20_000
SOURCES = CORES / "hpc2"


class _AesCore(NamedTuple):
    sboxes: int
    latency: int  # from the cycle of start_i to the first with done_o


AES_CORES = {"aes8": _AesCore(1, 293), "aes32": _AesCore(4, 102), "aes128": _AesCore(20, 70)}
SHIPPED = ("aes_sbox", *AES_CORES)


@dataclass(frozen=True)
class Hardware:
    """Hardware is what `generate_hpc2` returns: the files of a masked design, with its cost."""

    top: str
    files: Mapping[str, str]  # by name: the design, labels.txt, stimulus.txt and trace.vcd
    ands: int
    latency: int
    registers: int  # per share, beside those of the ANDs; in an AES core, those of its S-boxes
    masks: int  # random bits in each cycle


def generate_hpc2(
    circuit: Paths,
    shares: int = 2,
    *,
    top: str | None = None,
    include_dirs: Paths = (),
    defines: Sequence[str] = (),
    params: Mapping[str, str | int] = {},
    liberty: Paths = (),
    lenient: bool = False,
    monitor: Monitor = SILENT,
) -> Hardware:
    """Masks a combinational design or a gate list; or `aes_sbox`, or a core: `aes8`, `aes32` or `aes128`."""
    if not 2 <= shares <= MOST_SHARES:
        raise CocoError(f"the number of shares must be from 2 to {MOST_SHARES}, not {shares}")
    files = as_paths(circuit)
    if len(files) != 1 or _is_design(files[0]):
        design = gather_design(files, None, top, include_dirs, defines, params, liberty, lenient)
        netlist = read_design(design, monitor)
        return _pipeline(from_netlist(netlist, files[0]), shares, files[0])

    path, name = files[0], str(files[0])
    if top or include_dirs or defines or params or liberty:
        raise CocoError("a gate list has no top module, macros, parameters or library", path)
    if name in SHIPPED and not path.is_file():
        sbox = _pipeline(read_gate_list(SOURCES / "aes_sbox.txt"), shares, path)
        return _aes_core(name, sbox, shares) if name in AES_CORES else sbox
    if not path.exists() and (hint := suggest(name, SHIPPED)):
        raise CocoError(f"there is no such file{hint}", name)
    return _pipeline(read_gate_list(path), shares, path)


def _is_design(path: Path) -> bool:
    """Tells whether a file is RTL, a file list or a netlist, rather than a gate list."""
    return any(suffix.lower() in (*RTL_SUFFIXES, *SUFFIXES, ".json") for suffix in path.suffixes)


def _pipeline(graph: XorAndGraph, shares: int, origin: Path) -> Hardware:
    """Masks a circuit as a pipeline that takes new inputs in every cycle. Errors name the file `origin`."""
    _check_maskable(graph, origin)
    top = re.sub(r"\W|^(?=\d)", "_", f"{graph.name}_hpc2", flags=re.ASCII)
    plan = schedule(graph)
    ands = len(plan.and_nodes)
    masks = ands * shares * (shares - 1) // 2
    text = module_text(top, graph, plan, shares)
    if ands:
        text += "\n" + (SOURCES / "hpc2_and.v").read_text()
    run = pipeline_run(top, graph, shares, plan.latency, masks)
    files = {"design.v": text, **run.files()}
    return Hardware(top, files, ands, plan.latency, plan.register_count(graph), masks)


def _check_maskable(graph: XorAndGraph, origin: Path) -> None:
    for name in (*graph.inputs, *graph.outputs):
        if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
            raise CocoError(f"the port {name!r} needs a name of letters, digits and underscores", origin)
    if not graph.output_nodes:
        raise CocoError("no output depends on an input, so there is nothing to mask", origin)
    size = len(graph.needed_gates()) + len(graph.input_nodes)
    if size > MOST_GATES:
        raise CocoError(f"it has {size:,} gates and inputs; the limit is {MOST_GATES:,}", origin)


def _aes_core(name: str, sbox: Hardware, shares: int) -> Hardware:
    """Joins the RTL of a shipped AES core with a generated S-box."""
    sboxes, latency = AES_CORES[name]
    texts = [
        _rtl("aes_pkg"),
        _rtl(name).replace("parameter int Shares = 2", f"parameter int Shares = {shares}"),
        _rtl("aes_sequencer"),
        _rtl("aes_sboxes"),
        sbox.files["design.v"],
    ]
    masks = sboxes * sbox.masks
    run = encryption_run(name, shares, latency, masks)
    files = {"design.sv": "\n".join(texts), **run.files()}
    return Hardware(name, files, sboxes * sbox.ands, latency, sboxes * sbox.registers, masks)


def _rtl(name: str) -> str:
    return (SOURCES / f"{name}.sv").read_text()

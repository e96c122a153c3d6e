"""From an unmasked circuit to the files of a masked design."""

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
from coco.tools.hpc2.circuit import Circuit, bits, check_ports, from_netlist
from coco.tools.hpc2.gate_list import read_gate_list
from coco.tools.hpc2.runs import Run, encryption_run, pipeline_run
from coco.tools.hpc2.schedule import schedule
from coco.tools.hpc2.verilog import module_lines

MOST_SHARES, MOST_GATES = 32, 20_000
SOURCES = CORES / "hpc2"


class _AesCore(NamedTuple):
    sboxes: int
    latency: int  # from the cycle of start_i to the first with done_o


AES_CORES = {"aes8": _AesCore(1, 293), "aes32": _AesCore(4, 102), "aes128": _AesCore(20, 70)}
SHIPPED = ("aes_sbox", *AES_CORES)


@dataclass(frozen=True)
class Hardware:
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
    monitor: Monitor = SILENT,
) -> Hardware:
    """Mask a combinational design or a gate list; or `aes_sbox`, or a core: `aes8`, `aes32` or `aes128`."""
    if not 2 <= shares <= MOST_SHARES:
        raise CocoError(f"the number of shares must be from 2 to {MOST_SHARES}, not {shares}")
    files = as_paths(circuit)
    if len(files) != 1 or {*RTL_SUFFIXES, *SUFFIXES, ".json"} & {it.lower() for it in files[0].suffixes}:
        netlist = read_design(
            gather_design(files, None, top, include_dirs, defines, params, liberty), monitor
        )
        return _pipeline(from_netlist(netlist, files[0]), shares, files[0])
    if top or include_dirs or defines or params or liberty:
        raise CocoError("a gate list has no top module, macros, parameters or library", files[0])
    if (name := str(files[0])) in SHIPPED and not files[0].is_file():
        sbox = _pipeline(read_gate_list(SOURCES / "aes_sbox.txt"), shares, files[0])
        return _aes_core(name, sbox, shares) if name in AES_CORES else sbox
    if not files[0].exists() and (hint := suggest(name, SHIPPED)):
        raise CocoError(f"there is no such file{hint}", name)
    return _pipeline(read_gate_list(files[0]), shares, files[0])


def _pipeline(circuit: Circuit, shares: int, origin: Path) -> Hardware:
    check_ports(circuit, origin)
    if (count := len(gates := circuit.gates()) + len(list(bits(circuit.inputs)))) > MOST_GATES:
        raise CocoError(f"it has {count:,} gates and inputs; the limit is {MOST_GATES:,}", origin)
    top = re.sub(r"\W|^(?=\d)", "_", f"{circuit.name}_hpc2", flags=re.ASCII)
    plan, ands = schedule(circuit), sum(it.is_and for it in gates.values())
    text = "".join(f"{it}\n" for it in module_lines(top, circuit, plan, shares))
    text += f"\n{(SOURCES / 'hpc2_and.v').read_text()}" * bool(ands)
    masks = ands * shares * (shares - 1) // 2
    files = {"design.v": text, **_run_files(pipeline_run(top, circuit, shares, plan.latency, masks))}
    return Hardware(top, files, ands, plan.latency, sum(plan.delays(circuit).values()), masks)


def _aes_core(name: str, sbox: Hardware, shares: int) -> Hardware:
    count, latency = AES_CORES[name]
    texts = [(SOURCES / f"{it}.sv").read_text() for it in ("aes_pkg", name, "aes_sequencer", "aes_sboxes")]
    texts[1] = texts[1].replace("parameter int Shares = 2", f"parameter int Shares = {shares}")
    run = encryption_run(name, shares, latency, count * sbox.masks)
    files = {"design.sv": "\n".join([*texts, sbox.files["design.v"]]), **_run_files(run)}
    return Hardware(name, files, count * sbox.ands, latency, count * sbox.registers, count * sbox.masks)


def _run_files(run: Run) -> dict[str, str]:
    labels = "".join(f"{it}\n" for it in run.labels)
    return {"labels.txt": labels, "stimulus.txt": run.stimulus(), "trace.vcd": run.waveform()}

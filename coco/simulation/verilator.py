"""Verilator as a simulator: a core compiled into a shared library, and driven through ctypes."""

from __future__ import annotations

import ctypes
import os
import platform
import shutil
import tempfile
import weakref
from collections.abc import Sequence
from ctypes import c_bool, c_char_p, c_size_t, c_uint32, c_void_p
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from coco.cpu import BuiltCore
from coco.netlist.model import ZERO, Netlist
from coco.simulation.ports import Ports
from coco.simulation.verilog_model import wrap_design
from coco.support.cache import cached_folder, has_entry
from coco.support.errors import CocoError
from coco.support.monitor import Monitor
from coco.support.processes import first_error, run_child, run_logged
from coco.trace.object_cache import make_argument

_HERE = Path(__file__).parent
_RECIPE = ("harness.cpp", "ports.py", "verilator.py", "verilog_model.py")
_KIND = "verilator"
_LIBRARY = "model.so"
_VERILATE = [
    *("verilator", "--cc", "--exe", "--prefix", "Vbench", "--top-module", "coco_bench", "-Mdir", "."),
    *("--x-assign", "0", "--x-initial", "0", "--no-timing", "-Wno-fatal", "-Wno-lint", "-Wno-style"),
    "-Wno-MULTIDRIVEN",
    *("--output-split-cfuncs", "500", "-CFLAGS", "-fPIC -fvisibility=hidden", "-LDFLAGS", "-shared"),
    *("-o", _LIBRARY, "model.v", "harness.cpp"),
]
_RUNTIME_RULE = "runtime.mk"
_MAKE = [
    *("make", "-f", "Vbench.mk", "-f", _RUNTIME_RULE),
    *("CXX=c++", "LINK=c++", "AR=ar", "OPT_FAST=-O1", "OPT_GLOBAL=-O0"),
]
_STATEMENTS_AT_ONCE = 400_000
"""The processors share this many statements of C++, one file each. Each file pays for Verilator's headers."""
_LEAST_STATEMENTS = 20_000
_SIGNATURES = {
    "coco_open": (c_void_p, [c_uint32, c_uint32, c_void_p, c_uint32, c_uint32]),
    "coco_watch": (c_bool, [c_void_p, c_char_p, c_uint32, c_void_p]),
    "coco_load": (None, [c_void_p, c_void_p, c_void_p, c_size_t]),
    "coco_peek": (None, [c_void_p, c_void_p, c_void_p, c_size_t]),
    "coco_cycle": (c_bool, [c_void_p, c_char_p, c_char_p]),
    "coco_event_count": (c_size_t, [c_void_p]),
    "coco_offset_count": (c_size_t, [c_void_p]),
    "coco_take_steps": (None, [c_void_p, c_void_p, c_void_p]),
    "coco_close": (None, [c_void_p]),
}
_WAY_OUT = "--simulator builtin needs no Verilator"
_versions: dict[str, str] = {}  # by the program's path


@dataclass(frozen=True)
class Model:
    """A compiled core."""

    library: ctypes.CDLL
    registers: Sequence[tuple[bytes, int]]  # the name and width of each
    nets: NDArray[np.uint32]  # the flops of their bits, end to end; ZERO where the netlist has none


class VerilatorMachine:
    """One instance of a model, with the methods of `_kernel.Machine` that the bench uses."""

    def __init__(self, model: Model, netlist: Netlist, ports: Ports) -> None:
        self._model, self._library = model, model.library
        self._inputs = np.array(ports.input_nets, np.uint32)
        self._outputs = ctypes.create_string_buffer(len(ports.output_nets) // 8)
        sizes = len(ports.input_nets), len(ports.output_nets)
        self._handle = self._library.coco_open(
            len(netlist), netlist.steps_per_cycle, self._inputs.ctypes.data, *sizes
        )
        weakref.finalize(self, self._library.coco_close, self._handle)
        start, nets = 0, model.nets.ctypes.data
        for name, width in model.registers:
            if not self._library.coco_watch(self._handle, name, width, nets + start * model.nets.itemsize):
                raise _lacks(netlist, int(model.nets[start : start + width].max()))
            start += width

    def cycle(self, inputs: bytes) -> bytes:
        if not self._library.coco_cycle(self._handle, inputs, self._outputs):
            raise MemoryError("the trace does not fit in memory")
        return self._outputs.raw

    def load(self, flops: NDArray[np.uint32], values: NDArray[np.uint8]) -> None:
        flops, values = np.ascontiguousarray(flops, np.uint32), np.ascontiguousarray(values, np.uint8)
        self._library.coco_load(self._handle, flops.ctypes.data, values.ctypes.data, len(flops))

    def peek(self, nets: NDArray[np.uint32]) -> NDArray[np.uint8]:
        nets, values = np.ascontiguousarray(nets, np.uint32), np.empty(len(nets), np.uint8)
        self._library.coco_peek(self._handle, nets.ctypes.data, values.ctypes.data, len(nets))
        return values

    def take_steps(self) -> tuple[NDArray[np.uint32], NDArray[np.uint64]]:
        events = np.empty(self._library.coco_event_count(self._handle), np.uint32)
        offsets = np.empty(self._library.coco_offset_count(self._handle), np.uint64)
        self._library.coco_take_steps(self._handle, events.ctypes.data, offsets.ctypes.data)
        return events, offsets


def build_model(built: BuiltCore, ports: Ports, monitor: Monitor) -> Model:
    """The core's model, compiled now unless the cache has it."""
    registers = {name: nets for name, nets in built.verilog_registers().items() if max(nets) > ZERO}
    nets = np.maximum(list(chain.from_iterable(registers.values())), ZERO).astype(np.uint32)
    flops = built.netlist.flops
    if len(lost := flops[~np.isin(flops, nets, kind="table")]):
        raise _lacks(built.netlist, int(lost[0]))
    key = _key(built, monitor)
    folder = cached_folder(_KIND, key, lambda target: _compile(built, ports, target, monitor), monitor)
    try:
        library = ctypes.CDLL(str(folder / _LIBRARY))
    except OSError as error:
        raise CocoError(f"cannot load Verilator's model ({error}); {_WAY_OUT}") from error
    for name, (result, arguments) in _SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return Model(library, [(name.encode(), len(bits)) for name, bits in registers.items()], nets)


def is_compiled(built: BuiltCore, monitor: Monitor) -> bool:
    """Tells whether the cache has the core's model."""
    return has_entry(_KIND, _key(built, monitor))


def _key(built: BuiltCore, monitor: Monitor) -> list[str | bytes]:
    system = [platform.system(), platform.machine(), *platform.libc_ver()]
    return [built.key, _version(monitor), *system, *((_HERE / name).read_bytes() for name in _RECIPE)]


def _lacks(netlist: Netlist, flop: int) -> CocoError:
    return CocoError(f"Verilator's model lacks flop {netlist.names[flop]}; {_WAY_OUT}")


def _version(monitor: Monitor) -> str:
    # `verilator` is a Perl script that is slow to start, and its binary usually lies beside it.
    script = Path(shutil.which("verilator") or "verilator")
    program = shutil.which("verilator_bin", path=script.parent) or str(script)
    if program not in _versions:
        answer = run_child([program, "--version"], "Starting Verilator", monitor, has_children=True)
        if answer.returncode:
            raise CocoError(f"`verilator --version` failed: {answer.stderr.strip()}; {_WAY_OUT}")
        _versions[program] = answer.stdout
    return _versions[program]


def _compile(built: BuiltCore, ports: Ports, target: Path, monitor: Monitor) -> None:
    design = wrap_design(
        built.verilog.read_text("utf-8"), built.netlist.module, built.verilog_registers(), ports
    )
    # Verilator's makefiles refuse a folder with a space in its path, which the cache may have.
    with tempfile.TemporaryDirectory(prefix="coco-verilator-") as name:
        scratch = Path(name)
        (scratch / "model.v").write_text(design, encoding="utf-8")
        shutil.copyfile(_HERE / "harness.cpp", scratch / "harness.cpp")
        # Verilator's runtime is the same for every core, so its objects come from the cache.
        (scratch / _RUNTIME_RULE).write_text(f"$(VK_GLOBAL_OBJS): {make_argument(scratch)}\n")
        processors = os.cpu_count() or 1
        statements = max(_STATEMENTS_AT_ONCE // processors, _LEAST_STATEMENTS)
        for command in ([*_VERILATE, "--output-split", str(statements)], [*_MAKE, f"-j{processors}"]):
            log, stage = scratch / "log.txt", f"Compiling {built.core.name} with Verilator"
            if status := run_logged(command, log, stage, monitor, scratch, has_children=True):
                raise CocoError(
                    f"`{command[0]}` failed on the core's model: {first_error(log, status)}; {_WAY_OUT}"
                )
        shutil.copy(scratch / _LIBRARY, target)

"""The test bench: resets a core, loads its state, and serves its fetches cycle by cycle."""

from __future__ import annotations

import struct
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache
from math import ceil
from random import Random
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from coco.cpu import BuiltCore
from coco.isa.rv32_encodings import EBREAK, NOP
from coco.simulation.code import Code
from coco.simulation.endless import WINDOW, Endless, asleep, closed_loop, last_changes, repeats
from coco.simulation.memory_map import MemoryMap, extent_of
from coco.simulation.ports import POLLED, Ports
from coco.support.monitor import Monitor
from coco.trace.faults import explained_faults
from coco.trace.model import Trace

RESET_CYCLES = 4
_BLOCK_NUMBER_BITS = 24
_TICK_CYCLES = 128
_FIRST_LOOK = 2 * WINDOW
"""The cycle in which the bench first asks whether the run can still end."""
_poll = struct.Struct(f"<{len(POLLED)}I").unpack_from


class Machine(Protocol):
    """A machine is one instance of a simulator. It has the methods of `_kernel.Machine`."""

    def cycle(self, inputs: bytes) -> bytes: ...
    def load(self, flops: NDArray[np.uint32], values: NDArray[np.uint8]) -> None: ...
    def recording(self) -> tuple[NDArray[np.uint32], NDArray[np.uint64]]: ...


class Ending(Enum):
    """An ending says why the bench ended a run."""

    HALT = auto()
    STOP = auto()  # an instruction at one of the watched addresses retired
    TRAP = auto()
    FAULT = auto()
    LIMIT = auto()
    ENDLESS = auto()


def _ending_shown(fault: int, trap: int) -> Ending:
    """Returns the ending of a cycle that shows a fault, a trap or a halt. They rank in that order."""
    if fault:
        return Ending.FAULT
    return Ending.TRAP if trap else Ending.HALT


@dataclass(frozen=True)
class Cut:
    """A cut turns the instruction at `address` and all later ones into ebreaks, from the fetch in `cycle`."""

    cycle: int
    address: int


@dataclass(frozen=True)
class Run:
    """A run is what the bench saw: the trace, and the core's outputs in each cycle."""

    trace: Trace
    ending: Ending
    end_cycle: int  # in which the ending showed; the trace may go on while the pipeline drains
    ports: Ports
    log: NDArray[np.uint32]  # [cycle, word of the output vector]
    endless: Endless | None = None  # where it is stuck, if that is its ending

    def output(self, name: str) -> NDArray[np.uint32]:
        """Returns an output port as [cycle, word]."""
        bits = self.ports.outputs[name]
        return self.log[:, bits.start // 32 : ceil(bits.stop / 32)]

    def slots(self, valid: str, pcs: str) -> NDArray[np.int64]:
        """Returns a port of instruction addresses as [cycle, slot], with -1 where the slot is not valid."""
        addresses = self.output(pcs).astype(np.int64)
        is_valid = (self.output(valid) >> np.arange(addresses.shape[1])) & 1
        return np.where(is_valid, addresses, -1)

    def retired(self, code: Code, cycles: int | None = None) -> NDArray[np.int64]:
        """Returns the program's own instructions that completed: not the stub's, nor nops behind a halt."""
        pcs = self.slots("retire_o", "retire_pc_o")[:cycles].reshape(-1)
        own = np.zeros(len(pcs), bool)
        for extent in map(extent_of, code.sections):
            own |= (extent.start <= pcs) & (pcs < extent.stop)
        return pcs[own]


@dataclass(frozen=True)
class Bench:
    """A bench runs one program in one memory map. Every run starts afresh, with the same random words."""

    built: BuiltCore
    ports: Ports
    new_machine: Callable[[], Machine]
    code: Code
    memory_map: MemoryMap
    rng_address: int | None
    flops: NDArray[np.uint32]  # of the registers and data memory
    values: NDArray[np.uint8]  # what those start with
    seed: int
    max_cycles: int
    monitor: Monitor
    one_draw: bool = False  # whether the random port repeats one word

    @property
    def fetch_bytes(self) -> int:
        return len(self.ports.inputs["instr_rdata_i"]) // 8

    def run(self, stops: Collection[int] = (), cut: Cut | None = None) -> Run:
        """Run until the core halts or fails, or an instruction at one of `stops` retires."""
        fixed, log = self._fixed_inputs(), bytearray()
        with explained_faults(self.built.netlist):
            machine = self.new_machine()
            first_word = self._reset(machine, fixed)
            ending, end_cycle = self._drive(machine, fixed, first_word, stops, cut, log)
        run = self._run_so_far(machine, log, ending, end_cycle)
        return replace(run, endless=self._endless(run)) if ending is Ending.ENDLESS else run

    def _run_so_far(self, machine: Machine, log: bytearray, ending: Ending, end_cycle: int) -> Run:
        words = np.frombuffer(log, "<u4").reshape(-1, len(self.ports.output_nets) // 32)
        return Run(Trace(*machine.recording()), ending, end_cycle, self.ports, words)

    def _endless(self, run: Run) -> Endless | None:
        """Returns where the run is stuck, if its last cycles show that it cannot end."""
        retired = run.slots("retire_o", "retire_pc_o")
        if sleep := asleep(self.code, retired, run.slots("stage_valid_o", "stage_pc_o")):
            return sleep
        retired = retired[-WINDOW:]
        pcs: list[int] = retired[retired >= 0].tolist()
        if self._may_draw(run, pcs):
            return None
        changes = last_changes(run.trace, self.built.netlist.steps_per_cycle, self.flops)
        if not repeats(list(zip(retired.tolist(), changes, strict=True))):
            return None
        return closed_loop(self.code, pcs)

    def _may_draw(self, run: Run, pcs: Collection[int]) -> bool:
        """Whether one of the instructions of the last cycles may have loaded a fresh random word."""
        if self.rng_address is None:
            return False
        if not any(self.code.instruction_at(pc).access for pc in set(pcs)):
            return False
        words = run.output("data_addr_o")[-WINDOW:, 0] // 4
        return self.rng_address // 4 in words

    def _fixed_inputs(self) -> int:
        """Returns the input vector with the ports that keep their values throughout a run."""
        blocks = sum(
            block << (_BLOCK_NUMBER_BITS * index) for index, block in enumerate(self.memory_map.blocks)
        )
        return self.ports.pack(
            {
                "rst_ni": 1,
                "boot_addr_i": self.code.boot_address,
                "block_addr_i": blocks,
                "rng_addr_i": self.rng_address or 0,
                "rng_en_i": 0 if self.rng_address is None else 1,
            }
        )

    def _reset(self, machine: Machine, fixed: int) -> int:
        """Reset and load the core. Returns the instruction word that it is owed in the next cycle."""
        size = self.ports.input_bytes
        in_reset = fixed & ~self.ports.pack({"rst_ni": 1})
        for _ in range(RESET_CYCLES):
            machine.cycle(in_reset.to_bytes(size, "little"))
        request, address, *_ = _poll(machine.cycle(fixed.to_bytes(size, "little")))
        machine.load(self.flops, self.values)
        return self._fetch(address) if request else 0

    def _drive(
        self, machine: Machine, fixed: int, word: int, stops: Collection[int], cut: Cut | None, log: bytearray
    ) -> tuple[Ending, int]:
        """Steps the core to the end of the run, and returns the ending and its cycle. Outputs go to `log`.

        `word` answers the core's latest fetch. The loop is the bench's whole cost, so it uses local names.
        """
        step, input_bytes = machine.cycle, self.ports.input_bytes
        draw = Random(f"rng {self.seed}").getrandbits
        rng_port = self.ports.inputs["rng_i"]
        rng_bits, rng_shift = len(rng_port), rng_port.start
        if self.one_draw:
            fixed |= draw(rng_bits) << rng_shift
            rng_bits = 0
        nops = self._as_input(NOP * (self.fetch_bytes // 4))
        ebreaks = self._as_input(EBREAK * (self.fetch_bytes // 4))
        fetch = cache(self._fetch)

        ending: Ending | None = None
        end_cycle = last_cycle = self.max_cycles - 1
        next_look = _FIRST_LOOK
        cycle = 0
        while cycle <= last_cycle:
            if cycle % _TICK_CYCLES == 0:
                self.monitor.tick("Simulating", cycle)
                if cycle >= next_look and ending is None:
                    if self._endless(self._run_so_far(machine, log.copy(), Ending.LIMIT, cycle - 1)):
                        return Ending.ENDLESS, cycle - 1
                    next_look = cycle + max(WINDOW, cycle // 4)  # Each look copies the whole recording.

            inputs = fixed | word | (draw(rng_bits) << rng_shift)
            outputs = step(inputs.to_bytes(input_bytes, "little"))
            log += outputs
            request, address, fault, halt, trap, retire = _poll(outputs)

            if retire and stops and ending in (None, Ending.HALT) and self._retires(outputs, stops):
                return Ending.STOP, cycle
            if fault or trap or halt:
                shown = _ending_shown(fault, trap)
                # An earlier instruction may still fault while the pipeline drains behind an ebreak.
                if ending is None or (ending is Ending.HALT and shown is Ending.FAULT):
                    ending, end_cycle = shown, cycle
                    last_cycle = cycle + self.built.core.drain

            if request:
                if ending is not None:
                    word = nops
                elif cut is None or cycle < cut.cycle:
                    word = fetch(address)
                elif cycle == cut.cycle:
                    word = self._as_input(self.code.cut_word(cut.address, self.fetch_bytes))
                else:
                    word = ebreaks
            cycle += 1
        return ending or Ending.LIMIT, end_cycle

    def _retires(self, outputs: bytes, pcs: Collection[int]) -> bool:
        """Says whether one cycle's outputs show an instruction at one of `pcs` retiring."""
        valid, slots = _poll(outputs)[-1], len(self.ports.outputs["retire_o"])
        retiring = struct.unpack_from(f"<{slots}I", outputs, self.ports.outputs["retire_pc_o"].start // 8)
        return any(pc in pcs and valid >> slot & 1 for slot, pc in enumerate(retiring))

    def _fetch(self, address: int) -> int:
        """Returns the input vector with the aligned word of code that holds an address."""
        return self._as_input(self.code.read(address - address % self.fetch_bytes, self.fetch_bytes))

    def _as_input(self, word: bytes) -> int:
        return self.ports.pack({"instr_rdata_i": int.from_bytes(word, "little")})

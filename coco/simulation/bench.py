"""The test bench: resets a core, loads its state, and serves its fetches cycle by cycle."""

from __future__ import annotations

import struct
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache
from random import Random

import numpy as np
from numpy.typing import NDArray

from coco.cpu import BuiltCore
from coco.isa.rv32_encodings import EBREAK, NOP
from coco.program.model import Program, Start
from coco.simulation.code import Code
from coco.simulation.devices import FIELD_BITS, random_addresses, table_fields
from coco.simulation.draws import Drawer, OutsideMemory
from coco.simulation.endless import WINDOW, Endless, asleep, closed_loop, last_changes, repeats
from coco.simulation.holding import Hold
from coco.simulation.machine import Machine
from coco.simulation.memory_map import MemoryMap
from coco.simulation.ports import POLLED, Ports
from coco.simulation.recording import Recording
from coco.simulation.run import Cut, Ending, Run
from coco.support.errors import CocoError
from coco.support.monitor import Monitor
from coco.trace.faults import explained_faults

RESET_CYCLES = 4
_TICK_CYCLES = 128
_FIRST_LOOK = 2 * WINDOW
"""The cycle in which the bench first asks whether the run can still end."""
_RETURN_CYCLES = 10_000
"""How long a core may take from a rehearsal's ebreak to the prelude's mark."""
_NO_BLOCK = 2**FIELD_BITS - 1
_poll = struct.Struct(f"<{len(POLLED)}I").unpack_from


def _ending_shown(fault: int, trap: int) -> Ending:
    """Returns the ending of a cycle that shows a fault, a trap or a halt. They rank in that order."""
    if fault:
        return Ending.FAULT
    return Ending.TRAP if trap else Ending.HALT


@dataclass(frozen=True)
class Snapshot:
    """A snapshot is what a run needs to begin with a cycle of another run."""

    values: NDArray[np.uint8]  # of the netlist's flops
    word: int  # the input vector that answers the latest fetch


@dataclass(frozen=True)
class Bench:
    """A bench runs one program in one memory map. Every run starts afresh, with the same random words."""

    built: BuiltCore
    ports: Ports
    simulator: str
    new_machine: Callable[[], Machine]
    code: Code
    memory_map: MemoryMap
    program: Program
    flops: NDArray[np.uint32]  # of the registers and data memory
    values: NDArray[np.uint8]  # what those start with
    seed: int
    max_cycles: int
    monitor: Monitor
    one_draw: bool = False  # whether the random port repeats one word
    starts: Sequence[Start] = ()  # the run is held at the first of these that it reaches
    snapshot: Snapshot | None = None  # from which a run begins, if not from the reset
    has_memory: bool = True  # whether data memory answers

    @property
    def fetch_bytes(self) -> int:
        return len(self.ports.inputs["instr_rdata_i"]) // 8

    @property
    def steps_per_cycle(self) -> int:
        return self.built.netlist.steps_per_cycle

    def run(self, stops: Collection[int] = (), cut: Cut | None = None) -> Run:
        """Run until the core halts or fails, or an instruction at one of `stops` retires."""
        with explained_faults(self.built.netlist):
            return _Driver(self, stops, cut).run()

    def run_to_mark(self) -> tuple[Run, Snapshot | None]:
        """Runs until the prelude's mark retires, past any ebreak. Returns a snapshot if it does."""
        assert self.code.mark is not None
        with explained_faults(self.built.netlist):
            driver = _Driver(self, {self.code.mark}, cut=None, passes_halt=True)
            run = driver.run()
        return run, driver.snapshot() if run.ending is Ending.STOP else None


class _Driver:
    """A driver takes one machine through one run."""

    def __init__(
        self, bench: Bench, stops: Collection[int], cut: Cut | None, passes_halt: bool = False
    ) -> None:
        self._bench = bench
        self._ports = bench.ports
        self._code = bench.code
        self._stops = stops
        self._cut = cut
        self._passes_halt = passes_halt
        self._word_at_stop = 0
        self._machine = bench.new_machine()
        self._recording = Recording(self._machine)
        self._log = bytearray()  # the outputs of every cycle
        self._drawer = Drawer(self._machine, bench.built, bench.memory_map, Random(f"sources {bench.seed}"))
        self._marks = {lane.mark: lane.source for lane in bench.code.lanes}
        self._hold = Hold(bench.starts, bench.code, bench.built.core.drain, bench.fetch_bytes)
        self._is_held = bool(bench.starts)
        self._has_handler = False
        self._handled_traps: list[int] = []
        self._missed_buffer: OutsideMemory | None = None
        self._fetch = cache(self._read_word)
        self._nops = self._as_input(NOP * (bench.fetch_bytes // 4))
        self._ebreaks = self._as_input(EBREAK * (bench.fetch_bytes // 4))

    def run(self) -> Run:
        fixed = self._fixed_inputs()
        snapshot = self._bench.snapshot
        first_word = self._reset(fixed) if snapshot is None else self._resume(fixed, snapshot)
        run = self._run_so_far(*self._drive(fixed, first_word))
        is_stuck = run.ending in (Ending.ENDLESS, Ending.LIMIT) and self._hold.is_overdue(run.end_cycle)
        if is_stuck and (start := self._hold.reached):
            cause = f"{self._bench.built.core.name} does not fetch this instruction again"
            raise CocoError(f"{cause}, so the run cannot be held at this start", start.file, start.line)
        return replace(run, endless=self._endless(run)) if run.ending is Ending.ENDLESS else run

    def snapshot(self) -> Snapshot:
        """Returns the last cycle of a run that has ended at a stop."""
        return Snapshot(self._machine.peek(self._bench.built.netlist.flops), self._word_at_stop)

    def _fixed_inputs(self) -> int:
        """Returns the input vector with the ports that keep their values throughout a run."""
        bench = self._bench
        table = table_fields(bench.program.devices, bench.built.core.device_slots)
        blocks = bench.memory_map.port_fields
        if not bench.has_memory:
            blocks = [_NO_BLOCK] * len(blocks)
        fields = [*blocks, *table]
        rng_address = bench.program.rng_address
        return self._ports.pack(
            {
                "rst_ni": 1,
                "boot_addr_i": self._code.boot_address,
                "block_addr_i": sum(field << (FIELD_BITS * index) for index, field in enumerate(fields)),
                "rng_addr_i": rng_address or 0,
                "rng_en_i": 0 if rng_address is None else 1,
            }
        )

    def _reset(self, fixed: int) -> int:
        """Reset and load the core. Returns the instruction word that it is owed in the next cycle."""
        size = self._ports.input_bytes
        in_reset = fixed & ~self._ports.pack({"rst_ni": 1})
        for _ in range(RESET_CYCLES):
            self._machine.cycle(in_reset.to_bytes(size, "little"))
        request, address, *_ = _poll(self._machine.cycle(fixed.to_bytes(size, "little")))
        self._machine.load(self._bench.flops, self._bench.values)
        return self._answer(address, -1) if request else 0

    def _resume(self, fixed: int, snapshot: Snapshot) -> int:
        """Loads a snapshot, and the program's registers and memory over it. Returns the word that is owed."""
        bench = self._bench
        self._machine.cycle(fixed.to_bytes(self._ports.input_bytes, "little"))
        flops = bench.built.netlist.flops
        is_kept = ~np.isin(flops, bench.flops)
        values = np.concatenate([snapshot.values[is_kept], bench.values])
        self._machine.load(np.concatenate([flops[is_kept], bench.flops]), values)
        return snapshot.word

    def _drive(self, fixed: int, word: int) -> tuple[Ending, int]:
        """Steps the core to the end of the run, and returns the ending and its cycle.

        `word` answers the core's latest fetch. The loop is the bench's whole cost, so it uses local names.
        """
        bench, log, drawer = self._bench, self._log, self._drawer
        step, input_bytes = self._machine.cycle, self._ports.input_bytes
        draw = Random(f"rng {bench.seed}").getrandbits
        rng_port = self._ports.inputs["rng_i"]
        rng_bits, rng_shift = len(rng_port), rng_port.start
        if bench.one_draw:
            fixed |= draw(rng_bits) << rng_shift
            rng_bits = 0
        watches_retirements = bool(self._stops or self._marks or bench.starts)

        ending: Ending | None = None
        end_cycle = last_cycle = bench.max_cycles - 1
        next_look = _FIRST_LOOK
        cycle = 0
        while cycle <= last_cycle:
            if cycle % _TICK_CYCLES == 0:
                bench.monitor.tick("Simulating", cycle)
                self._recording.catch_up()
                if cycle >= next_look and ending is None:
                    if self._endless(self._run_so_far(Ending.LIMIT, cycle - 1)):
                        return Ending.ENDLESS, cycle - 1
                    next_look = cycle + max(WINDOW, cycle // 4)  # Each look reads the whole log.

            inputs = fixed | word | (draw(rng_bits) << rng_shift)
            outputs = step(inputs.to_bytes(input_bytes, "little"))
            log += outputs
            request, address, fault, halt, trap, retire = _poll(outputs)

            if drawer.flops is not None:
                drawer.finish()
            # What retires in cycle 0 belongs to the run that a snapshot was taken from.
            if retire and watches_retirements and cycle > 0 and ending in (None, Ending.HALT):
                sudden_ending = self._react_to_retirements(outputs, cycle)
                if sudden_ending is not None:
                    self._word_at_stop = word
                    return sudden_ending, cycle
            if halt and self._passes_halt:
                halt = 0
                last_cycle = min(last_cycle, cycle + _RETURN_CYCLES)
            if trap and ending is None and self._goes_to_handler(outputs, cycle):
                trap = 0
            if fault or trap or halt:
                shown = _ending_shown(fault, trap)
                # An earlier instruction may still fault while the pipeline drains behind an ebreak.
                if ending is None or (ending is Ending.HALT and shown is Ending.FAULT):
                    ending, end_cycle = shown, cycle
                    last_cycle = cycle + bench.built.core.drain

            if request:
                word = self._answer(address, cycle) if ending is None else self._nops
            cycle += 1
        return ending or Ending.LIMIT, end_cycle

    def _answer(self, address: int, cycle: int) -> int:
        """Returns the input vector that answers a fetch in this cycle."""
        cut = self._cut
        if cut is not None and cycle == cut.cycle:
            if self._is_held:  # The cut may be at the start itself, whose release this fetch is.
                self._answer_held(address, cycle)
            return self._as_input(self._code.cut_word(cut.address, self._bench.fetch_bytes))
        if cut is not None and cycle > cut.cycle:
            return self._ebreaks
        if self._is_held:
            return self._answer_held(address, cycle)
        return self._fetch(address)

    def _answer_held(self, address: int, cycle: int) -> int:
        word = self._hold.fetch(address, cycle)
        self._is_held = self._hold.release is None
        return self._as_input(word)

    def _react_to_retirements(self, outputs: bytes, cycle: int) -> Ending | None:
        """Serves the instructions that retire in a cycle. Returns the ending, if one of them ends the run."""
        valid, slots = _poll(outputs)[-1], len(self._ports.outputs["retire_o"])
        pcs = struct.unpack_from(f"<{slots}I", outputs, self._ports.outputs["retire_pc_o"].start // 8)
        for slot, pc in enumerate(pcs):
            if not valid >> slot & 1:
                continue
            if pc in self._stops:
                return Ending.STOP
            if self._is_held:
                self._hold.note_retired(pc, cycle)
            if pc in self._marks:
                try:
                    self._drawer.begin(self._marks[pc], cycle)
                except OutsideMemory as missed:
                    self._missed_buffer = missed
                    return Ending.FAULT
        return None

    def _goes_to_handler(self, outputs: bytes, cycle: int) -> bool:
        """Says whether the program has installed a handler for the trap that these outputs show."""
        (pc,) = struct.unpack_from("<I", outputs, self._ports.outputs["trap_pc_o"].start // 8)
        if pc in self._stops or not self._code.holds(pc):
            return False
        if not self._has_handler:
            retired = np.unique(self._run_so_far(Ending.TRAP, cycle).retired(self._code)).tolist()
            self._has_handler = any(self._code.instruction_at(each).installs_handler for each in retired)
        if self._has_handler:
            self._handled_traps.append(cycle)
        return self._has_handler

    def _run_so_far(self, ending: Ending, end_cycle: int) -> Run:
        """Returns the run up to here. It shares the log, which cannot grow for as long as it is kept."""
        words = np.frombuffer(self._log, "<u4").reshape(-1, len(self._ports.output_nets) // 32)
        return Run(
            trace=self._recording.trace(),
            ending=ending,
            end_cycle=end_cycle,
            ports=self._ports,
            log=words,
            draws=tuple(self._drawer.draws),
            missed_buffer=self._missed_buffer,
            release=self._hold.release,
            cut=self._cut,
            handled_traps=tuple(self._handled_traps),
        )

    def _endless(self, run: Run) -> Endless | None:
        """Returns where the run is stuck, if its last cycles show that it cannot end."""
        retired = run.slots("retire_o", "retire_pc_o")
        if sleep := asleep(self._code, retired, run.slots("stage_valid_o", "stage_pc_o")):
            return sleep
        retired = retired[-WINDOW:]
        pcs: list[int] = retired[retired >= 0].tolist()
        if self._may_draw(run, pcs):
            return None
        changes = last_changes(
            run.trace, self._bench.steps_per_cycle, self._bench.flops, self._bench.built.macro_bits
        )
        if not repeats(list(zip(retired.tolist(), changes, strict=True))):
            return None
        accessed = self._words_accessed(run, pcs)
        polled = [device for device in self._bench.program.devices if device.address in accessed]
        return closed_loop(self._code, pcs, polled)

    def _may_draw(self, run: Run, pcs: Collection[int]) -> bool:
        """Whether one of the instructions of the last cycles may have drawn a fresh random word."""
        if not self._marks.keys().isdisjoint(pcs):
            return True
        return not random_addresses(self._bench.program).isdisjoint(self._words_accessed(run, pcs))

    def _words_accessed(self, run: Run, pcs: Collection[int]) -> set[int]:
        """Returns the address of each word that the instructions of the last cycles may have accessed."""
        if not any(self._code.instruction_at(pc).access for pc in set(pcs)):
            return set()
        return set((run.output("data_addr_o")[-WINDOW:, 0] // 4 * 4).tolist())

    def _read_word(self, address: int) -> int:
        """Returns the input vector with the aligned word of code that holds an address."""
        size = self._bench.fetch_bytes
        return self._as_input(self._code.read(address - address % size, size))

    def _as_input(self, word: bytes) -> int:
        return self._ports.pack({"instr_rdata_i": int.from_bytes(word, "little")})

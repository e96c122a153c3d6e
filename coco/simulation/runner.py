"""Runs a program on a core. A run is repeated if it needs more memory, or is to end at a `stop`."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from coco.cpu import BuiltCore, Core, InstructionModel, Processor, build_core
from coco.cpu.devices import with_room_for
from coco.isa.registers import SP
from coco.program.model import Program, Stop
from coco.program.targets import target_of
from coco.simulation.agreement import compare_with_gates, left_to_proof
from coco.simulation.bench import Bench
from coco.simulation.cache_limits import refuse_what_caches_hide
from coco.simulation.cached_stops import refuse_squashed_stop, run_with_ebreak_at
from coco.simulation.code import Code
from coco.simulation.demand import map_for_fault, values_held
from coco.simulation.devices import check_device_count
from coco.simulation.execution import Execution
from coco.simulation.failures import code_flops, explain, fault_address, overwritten_instruction
from coco.simulation.fetches import fetched_instructions, shows_a_cache
from coco.simulation.interpretation import Interpretation
from coco.simulation.interpreter import Conditions, interpret
from coco.simulation.macro_map import MacroMap, plan_macro
from coco.simulation.memory_map import MemoryMap, plan_memory
from coco.simulation.ports import Ports
from coco.simulation.preparation import State, WarmUpError, set_up, warmed
from coco.simulation.program_run import ExecutionError, Visit, unreached_start
from coco.simulation.run import Ending, Run
from coco.simulation.simulators import check_simulator, machine_factory, run_on_the_sooner
from coco.simulation.start import start_registers, start_state
from coco.simulation.stops import reached_stop, run_to_stop
from coco.simulation.traps import handled_traps, without_lost_trap
from coco.simulation.undefined import undefined_use
from coco.simulation.values import draw_places, other_values
from coco.simulation.visits import find_visits
from coco.support.errors import CocoError
from coco.support.monitor import SILENT, Monitor

MAX_CYCLES = 1_000_000


def execute(
    program: Program,
    core: Processor,
    *,
    values: Mapping[str, str] = {},
    seed: int = 0,
    simulator: str | None = None,
    stack: int | None = None,
    max_cycles: int = MAX_CYCLES,
    until_stop: bool = False,
    for_proof: bool = False,
    one_draw: bool = False,
    built_cores: dict[int, BuiltCore] | None = None,
    monitor: Monitor = SILENT,
) -> Execution | Interpretation:
    """Run a program to its ebreak, or with `until_stop` to the first `stop` annotation that it reaches.

    With `until_stop`, the run is one to check: it is also held at a `start`, and notes what it declassifies.
    With `for_proof`, the caller must `confirm` the run, since it may not be compared with the gates yet.

    `values` gives secrets and public values by name, in hex. The seed draws the others, and all shares
    and masks. A trap, an access outside memory and the cycle limit raise `ExecutionError`. With `one_draw`,
    the random port repeats one word. `built_cores` keeps the core between calls, by its memory's size.
    """
    if max_cycles < 1:
        raise CocoError(f"--max-cycles must be at least 1, not {max_cycles}")
    if program.instruction_set.name != core.architecture:
        its_cores = target_of(program.instruction_set.name).cores
        raise CocoError(f"the program was built for another architecture; use {its_cores}", program.name)
    places = draw_places(program, values, seed)
    if isinstance(core, InstructionModel):
        return interpret(
            program, core, Conditions(places, seed, stack, max_cycles, until_stop, one_draw), monitor
        )
    check_simulator(simulator, core.has_macro)
    check_device_count(program)
    refuse_what_caches_hide(program, core, is_checked=until_stop)
    core = with_room_for(core, len(program.devices))
    code = Code(program, core)
    planned = plan_macro(program, stack) if core.has_macro else plan_memory(program, stack)
    registers = start_registers(program, planned.stack_top, code.return_address)
    stops = {stop.address: stop for stop in reversed(program.stops)} if until_stop else {}

    cores = {} if built_cores is None else built_cores
    memory_map = planned
    while True:
        built = _core_for(core, memory_map, cores, monitor)
        ports = Ports(built.netlist)
        flops, bits = start_state(program, built, memory_map, registers, places)
        bench = Bench(
            built=built,
            ports=ports,
            simulator=simulator or "builtin",
            new_machine=machine_factory(simulator or "builtin", built, ports, monitor),
            code=code,
            memory_map=memory_map,
            program=program,
            flops=flops,
            values=bits,
            seed=seed,
            one_draw=one_draw,
            max_cycles=max_cycles,
            monitor=monitor,
            starts=program.starts if until_stop else (),
        )
        bench = set_up(bench)
        if simulator is None and for_proof:
            bench, run = run_on_the_sooner(bench, stops)
        else:
            run = bench.run(stops)
        stop = reached_stop(bench, run, stops)
        if stop is not None and (core.caches.instructions or shows_a_cache(bench, run)):
            bench, run = run_with_ebreak_at(bench, run, stop)
        elif stop is not None:
            run = run_to_stop(bench, run, stop, stops)
        run = without_lost_trap(bench, run)
        if use := undefined_use(program, bench, run):
            raise ExecutionError(use.cause, _execution(program, bench, run, use.cycle + 1), use.pc)
        wider_map = _wider_map(program, bench, run)
        if wider_map is None or not wider_map.fits:
            break
        memory_map = wider_map

    if core.is_warm and run.ending is Ending.HALT:
        others = other_values(program, places, seed)
        other_states = [start_state(program, built, memory_map, registers, other) for other in others]
        bench, run = _warm_run(bench, run, other_states)
    if stop is not None and bench.code.overlaid and run.ending is Ending.HALT:
        refuse_squashed_stop(bench, run, stop)

    is_whole = run.ending is Ending.HALT and (run.release is not None or not bench.starts)
    leaves_comparison = for_proof and is_whole and not code_flops(bench)
    if not leaves_comparison:
        compare_with_gates(_execution(program, bench, run, len(run.log)), monitor)
    _check_lanes(bench, run)
    if overwritten := overwritten_instruction(bench, run):
        cycle, pc = overwritten
        cause = "the program overwrote this instruction, but fetches do not see stores"
        raise ExecutionError(cause, _execution(program, bench, run, cycle + 1), pc)
    if run.ending is not Ending.HALT:
        partial = _execution(program, bench, run, run.end_cycle + 1)
        raise explain(bench, run, partial, memory_full=wider_map is not None)
    if bench.starts and run.release is None:
        raise unreached_start(bench.starts[0])
    visits = tuple(find_visits(bench, run, program.declassifications)) if until_stop else ()
    execution = _execution(program, bench, run, len(run.log), stop, visits)
    return left_to_proof(execution, run, monitor) if leaves_comparison else execution


def _warm_run(bench: Bench, cold: Run, other_states: list[State]) -> tuple[Bench, Run]:
    """Returns the warm run. An error keeps the cold one, which may show a branch on a share as the cause."""
    try:
        return warmed(bench, cold, other_states)
    except WarmUpError as error:
        execution = _execution(bench.program, bench, cold, len(cold.log))
        compare_with_gates(execution, bench.monitor)
        raise ExecutionError(f"the run cannot be made warm: {error}", execution, None) from error


def _core_for(core: Core, memory_map: MemoryMap, cores: dict[int, BuiltCore], monitor: Monitor) -> BuiltCore:
    """Returns the core with this memory.

    A memory of gates needs a netlist for each size, so `cores` keeps each build by its number of blocks.
    A macro has no gates: one build, that with 0 blocks, serves for any regions.
    """
    blocks = 0 if core.has_macro else memory_map.size
    if blocks not in cores or cores[blocks].core.device_slots != core.device_slots:
        cores[blocks] = build_core(core, blocks, monitor)
    if isinstance(memory_map, MacroMap):
        return cores[blocks].with_regions(memory_map.regions)
    return cores[blocks]


def _check_lanes(bench: Bench, run: Run) -> None:
    """Refuses a run in which the bench wrote fresh words while one of the program's instructions ran."""
    if not run.draws:
        return
    in_flight = run.slots("stage_valid_o", "stage_pc_o")
    nops = {lane.source: lane.nops for lane in bench.code.lanes}
    for draw in run.draws:
        pcs = in_flight[draw.mark_cycle : draw.cycle + 1].reshape(-1).tolist()
        if any(pc >= 0 and pc not in nops[draw.source] for pc in pcs):
            cause = f"the pipeline of {bench.built.core.name} is deeper than its 'stages' and 'drain' say"
            raise CocoError(f"{cause}, so this source cannot be served", draw.source.file, draw.source.line)


def _wider_map(program: Program, bench: Bench, run: Run) -> MemoryMap | None:
    """Returns the map to run again with, if the run faulted at an address that the program may use."""
    if run.ending is not Ending.FAULT:
        return None
    stack_pointers = values_held(run.trace, bench.built.register_nets(SP))
    wider = map_for_fault(program, bench.memory_map, fault_address(run), stack_pointers)
    return wider if wider != bench.memory_map else None


def _execution(
    program: Program,
    bench: Bench,
    run: Run,
    cycles: int,
    stop: Stop | None = None,
    visits: tuple[Visit, ...] = (),
) -> Execution:
    """Returns the first `cycles` cycles of a run as an `Execution`."""
    stage_pcs = _own_stage_pcs(bench.code, run)[:cycles]
    entered = np.flatnonzero((stage_pcs == program.entry).any(axis=1))
    if run.ending is Ending.HALT and not len(entered):
        raise CocoError(f"stage_pc_o of {bench.built.core.name} never shows the program's first instruction")
    entry_cycle = int(entered[0]) if len(entered) else cycles
    retired = run.retired(bench.code, cycles)
    first_cycle, start, unchecked = entry_cycle, None, 0
    if run.release is not None and run.release.cycle < cycles:
        start, first_cycle = run.release
        unchecked = int(np.argmax(retired == start.address))
    return Execution(
        program=program,
        built=bench.built,
        memory_map=bench.memory_map,
        trace=run.trace.until(cycles * bench.steps_per_cycle),
        simulator=bench.simulator,
        entry_cycle=entry_cycle,
        first_cycle=first_cycle,
        retired=retired,
        retirement_cycles=run.retirements(bench.code)[1][: len(retired)],
        stage_pcs=stage_pcs,
        stop=stop,
        start=start,
        unchecked=unchecked,
        draws=run.draws,
        visits=visits,
        traps=handled_traps(run),
        fetched_instructions=fetched_instructions(bench, run),
        shows_a_cache=shows_a_cache(bench, run),
    )


def _own_stage_pcs(code: Code, run: Run) -> NDArray[np.int64]:
    """Returns the addresses in the pipeline. The boot stub counts as empty, and a lane as its function."""
    pcs = run.slots("stage_valid_o", "stage_pc_o")
    in_stub = (code.stub_extent.start <= pcs) & (pcs < code.stub_extent.stop)
    pcs[in_stub | np.isin(pcs, list(code.hops))] = -1
    for lane in code.lanes:
        pcs[(lane.extent.start <= pcs) & (pcs < lane.extent.stop)] = lane.source.address
    return pcs

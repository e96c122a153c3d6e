"""Explains why a run went wrong, in the program's terms."""

from __future__ import annotations

import numpy as np

from coco.program.annotations.devices import device_hint
from coco.simulation.bench import Bench
from coco.simulation.execution import Execution
from coco.simulation.memory_map import BLOCK_BYTES, addresses_of, blocks_of, extent_of, overlap
from coco.simulation.program_run import ExecutionError, ProgramRun
from coco.simulation.run import Ending, Run
from coco.trace.model import NET_SHIFT

_TRAP_CAUSES = {
    0: "misaligned jump target",
    1: "instruction access fault",
    2: "illegal instruction",
    4: "misaligned load",
    5: "load access fault",
    6: "misaligned store",
    7: "store access fault",
    8: "environment call",
    11: "environment call",
}


def trap_cause(run: Run, cycle: int) -> str:
    code = int(run.output("trap_cause_o")[cycle, 0])
    return _TRAP_CAUSES.get(code, f"exception {code}")


def fault_address(run: Run) -> int:
    if run.missed_buffer:
        return run.missed_buffer.address
    return int(run.output("data_addr_o")[run.end_cycle, 0])


def failing_pc(bench: Bench, run: Run) -> int | None:
    """Returns the instruction that trapped, faulted or never ends, if the run ended that way."""
    if run.endless:
        return run.endless.pc
    if run.ending is Ending.TRAP:
        return int(run.output("trap_pc_o")[run.end_cycle, 0])
    if run.missed_buffer:
        return run.missed_buffer.source.address
    if run.ending is Ending.FAULT:
        return _faulting_pc(bench, run)
    return None


def _faulting_pc(bench: Bench, run: Run) -> int | None:
    """Returns the load or store in the data memory's stage, or else the oldest in flight.

    With none in flight, the access has waited in a buffer, and is taken for the last one that retired.
    """
    core = bench.built.core
    memory = core.unit_of(bench.built.netlist, bench.built.memory_net)
    pcs: list[int] = run.slots("stage_valid_o", "stage_pc_o")[run.end_cycle].tolist()
    in_any_stage, in_memory_stage = [], []
    for stage, pc in zip(core.stages, pcs, strict=True):
        if pc >= 0 and bench.code.instruction_at(pc).access:
            in_any_stage.append(pc)
            if memory is not None and stage == memory.stage:
                in_memory_stage.append(pc)
    if suspects := in_memory_stage or in_any_stage:
        return suspects[-1]
    retired: list[int] = run.retired(bench.code, run.end_cycle + 1).tolist()
    return next((pc for pc in reversed(retired) if bench.code.instruction_at(pc).access), None)


def explain(bench: Bench, run: Run, execution: Execution, memory_full: bool = False) -> ExecutionError:
    """Returns the error for a run that trapped, faulted, cannot end or reached the cycle limit."""
    if run.endless:
        cause = f"{run.endless.cause}; a program ends with ebreak, and checking also at a `stop`"
        return ExecutionError(cause, execution, run.endless.pc)
    last = int(execution.retired[-1]) if execution.instructions else None
    if run.ending is Ending.LIMIT:
        cause = f"no ebreak within {bench.max_cycles:,} cycles; if the program needs more, raise --max-cycles"
        return ExecutionError(cause, execution, last)
    pc = failing_pc(bench, run)
    if run.ending is Ending.FAULT:
        cause = fault_cause(execution, fault_address(run), memory_full)
        return ExecutionError(cause, execution, last if pc is None else pc)
    assert pc is not None
    if not bench.code.holds(pc):
        cause = f"execution goes on at {pc:#010x}, outside the program's code; a program ends with ebreak"
        drained = run.retired(bench.code)
        return ExecutionError(cause, execution, int(drained[-1]) if len(drained) else None)
    cause = f"trap on {bench.built.core.name}: {trap_cause(run, run.end_cycle)}"
    return ExecutionError(cause, execution, pc)


def fault_cause(execution: ProgramRun, address: int, memory_full: bool) -> str:
    memory_map = execution.memory_map
    stack = memory_map.stack
    if memory_full:
        name = execution.address_name(address)
        limit = f"its limit of {memory_map.most_bytes} bytes"
        return f"access to {name} takes data memory past {limit}{memory_map.advice_when_full}"
    if address in memory_map.stack_room:
        return (
            f"stack overflow: the access is {stack.stop - address} bytes below the top of a stack of "
            f"{len(stack)}; enlarge it with --stack BYTES"
        )
    return f"access to {address:#010x}, outside the program's memory{device_hint(address)}"


def overwritten_instruction(bench: Bench, run: Run) -> tuple[int, int] | None:
    """Returns the cycle and address of the first instruction that retires after a store has changed it."""
    changed = _changed_code(bench, run)
    if not changed:
        return None
    pcs = run.slots("retire_o", "retire_pc_o")
    suspects = np.isin(pcs, [address - back for address in changed for back in range(4)])
    for cycle, slot in np.argwhere(suspects).tolist():
        pc = int(pcs[cycle, slot])
        own_bytes = range(pc, bench.code.instruction_at(pc).next_pc)
        if any(address in changed and changed[address] <= cycle for address in own_bytes):
            return cycle, pc
    return None


def _changed_code(bench: Bench, run: Run) -> dict[int, int]:
    """Returns the first cycle in which each byte of an executable section changed in data memory."""
    address_of = code_flops(bench)
    if not address_of:
        return {}
    steps, events = run.trace.changes_of(list(address_of))
    is_later = steps > 0  # The first step only loads the memory.
    cycles = steps[is_later] // bench.built.netlist.steps_per_cycle
    nets = events[is_later] >> NET_SHIFT
    first_change: dict[int, int] = {}
    for net, cycle in zip(nets.tolist(), cycles.tolist(), strict=True):
        first_change.setdefault(address_of[net], cycle)
    return first_change


def code_flops(bench: Bench) -> dict[int, int]:
    """Returns the address of each flop of data memory that holds part of an executable section."""
    address_of: dict[int, int] = {}
    for index, block in enumerate(bench.memory_map.blocks):
        for extent in map(extent_of, bench.code.sections):
            if block in blocks_of(extent):
                nets_by_byte = bench.built.block_bits(index).reshape(BLOCK_BYTES, 8).tolist()
                for address in overlap(extent, addresses_of(block)):
                    address_of.update(dict.fromkeys(nets_by_byte[address % BLOCK_BYTES], address))
    return address_of

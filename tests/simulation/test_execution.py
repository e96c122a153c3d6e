"""The bench: how a program starts, ends and fails, and where its memory is."""

import numpy as np
import pytest

from coco.cpu import load_core
from coco.simulation import runner
from coco.simulation.memory_map import MemoryMap, plan_memory
from coco.simulation.program_run import ExecutionError
from coco.support.errors import CocoError
from coco.support.monitor import Monitor, Stopped

from helpers.running import assemble, every_core, has_compressed, link_firmware


def execute(program, core=None, **options):
    return runner.execute(program, core or load_core("ibex"), simulator="builtin", **options)


def failure(program, core=None, **options):
    with pytest.raises(ExecutionError) as error:
        execute(program, core, **options)
    return error.value


@every_core
def test_start_state_and_counts(core, tmp_path):
    program = assemble(tmp_path, "nop; nop; nop; ebreak; .data; value: .word 0x11223344")
    execution = execute(program, core)
    value = program.symbols["value"].address
    changed = [
        number for number in range(32) if execution.register(number) != program.registers.get(number, 0)
    ]
    assert changed == [2]
    assert execution.register(2) == execution.memory_map.stack.stop > value
    assert execution.memory(value, 4) == bytes.fromhex("44332211")
    assert execution.retired.tolist() == [program.entry, program.entry + 4, program.entry + 8]
    assert execution.stage_pcs[execution.first_cycle, 0] == program.entry
    assert (execution.stage_pcs[: execution.first_cycle] == -1).all()
    steps = execution.built.netlist.steps_per_cycle
    assert execution.first_cycle + execution.cycles == execution.trace.cycles(steps)


@every_core
def test_a_call_returns_to_an_ebreak(core, tmp_path):
    source = "unimp; .fill 9000, 4, 0; double: add a0, a0, a0; ret; .fill 9000, 4, 0"
    execution = execute(assemble(tmp_path, source, entry="double", args={"a0": "21"}), core)
    assert (execution.register(10), execution.instructions) == (42, 2)


@every_core
def test_nothing_behind_the_ebreak_takes_effect(core, tmp_path):
    execution = execute(assemble(tmp_path, "li x5, 1; sw x5, -4(sp); ebreak; li x5, 2; lw x6, 0(x0)"), core)
    assert (execution.register(5), execution.instructions) == (1, 2)
    assert execution.memory(execution.register(2) - 4, 4) == b"\1\0\0\0"


@every_core
def test_every_load_of_the_rng_is_fresh_and_seeded(core, tmp_path):
    loads = "; ".join(f"lw x{number}, 0(x5)" for number in range(10, 18))
    program = assemble(tmp_path, f"la x5, coco_rng; {loads}; ebreak")
    first, again, other = (
        [execute(program, core, seed=seed).register(number) for number in range(10, 18)] for seed in (1, 1, 2)
    )
    assert first == again
    assert len({*first, *other}) == 16


def test_flops_are_named_for_people(tmp_path):
    program = assemble(tmp_path, "ebreak; .data; .zero 250; state: .zero 16\n# coco: random state[16], x7")
    execution = execute(program)
    state, x7 = (execution.nets(place) for annotation in program.annotations for place in annotation.places)
    stack = int(execution.built.memory_nets()[-1, -32])
    named = [execution.holder(net) for net in (state[7], state[12 * 8], x7[31], stack, 0)]
    assert named == ["state", "state+12", "x7", "stack top-4", None]


@every_core
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("unimp", "illegal instruction"),
        ("ecall", "environment call"),
        ("lw x6, 0(x5)", "access to 0x70000000, outside the program's memory"),
        ("sb x6, 4(x5)", "access to 0x70000004, outside the program's memory"),
        ("lw x6, 0(sp)", "outside the program's memory"),
        ("jr x5", "execution goes on at 0x70000000, outside the program's code"),
        ("jr x0", "execution goes on at 0x00000000, outside the program's code"),
        ("sw x0, -2000(sp)", "2000 bytes below the top of a stack of 1024; enlarge it with --stack BYTES"),
        ("1: j 1b", "no ebreak within 300 cycles; if the program needs more, raise --max-cycles"),
    ],
)
def test_failures_name_their_line(core, line, cause, tmp_path):
    program = assemble(tmp_path, f"li x5, 0x70000000\nlw x7, -4(sp)\n{line}\nlw x7, -8(sp)\nebreak")
    error = failure(program, core, max_cycles=300)
    assert "test.S:3: " in str(error)
    assert cause in str(error)
    partial = error.execution
    assert partial.trace.cycles(partial.built.netlist.steps_per_cycle) == len(partial.stage_pcs) <= 300
    assert partial.stage_pcs[partial.first_cycle, 0] == program.entry


@every_core
def test_a_program_without_ebreak_runs_off_its_end(core, tmp_path):
    message = str(failure(assemble(tmp_path, "nop\nli x5, 1"), core))
    assert "test.S:2: " in message
    assert message.endswith("outside the program's code; a program ends with ebreak")


def test_overwritten_code_is_refused_but_data_among_code_is_not(tmp_path):
    source = "la x5, {}; li x6, 7; sw x6, 0(x5); lw x7, 0(x5); nop; nop\npatched: nop\nebreak; cell: .word 0"
    assert execute(assemble(tmp_path, source.format("cell"))).register(7) == 7
    message = str(failure(assemble(tmp_path, source.format("patched"))))
    assert "test.S:2: " in message
    assert message.endswith("the program overwrote this instruction, but fetches do not see stores")


def test_the_monitor_can_end_a_run(tmp_path):
    class Impatient(Monitor):
        def tick(self, stage, done=0, total=None):
            if stage == "Simulating" and done > 500:
                raise Stopped("enough")

    with pytest.raises(Stopped, match="enough"):
        execute(assemble(tmp_path, "1: addi x5, x5, 1; j 1b"), monitor=Impatient())


@pytest.mark.parametrize(
    ("data", "stack", "blocks", "stack_bytes"),
    [
        (4, None, 4, 768),
        (768, None, 4, 256),
        (769, None, 8, 1024),
        (4, 2000, 16, 3840),
        (3840, None, 16, 256),
        (100_000, None, 4, 1024),  # left to be mapped on demand
    ],
)
def test_memory_size_follows_the_program(data, stack, blocks, stack_bytes, tmp_path):
    memory_map = plan_memory(assemble(tmp_path, f"ebreak; .data; .balign 256; .zero {data}"), stack)
    assert (memory_map.size, len(memory_map.stack)) == (blocks, stack_bytes)
    assert len(set(memory_map.blocks)) == blocks


def test_memory_limits(tmp_path):
    program = assemble(tmp_path, "ebreak; .data; .balign 256; pool: .zero 32768\n# coco: random pool[32768]")
    with pytest.raises(CocoError, match="need 129 blocks of 256 bytes, and data memory is limited to 128"):
        execute(program)
    with pytest.raises(CocoError, match="--stack takes 1 to 32768 bytes, not 40000"):
        execute(program, stack=40000)


def test_demand_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(MemoryMap, "most_bytes", 1024)
    source = "la x5, big\n1: lw x6, 0(x5)\naddi x5, x5, 256; j 1b; .data; big: .zero 100000"
    message = str(failure(assemble(tmp_path, source)))
    assert "test.S:2: " in message
    assert "access to big+768 takes data memory past its limit" in message


@every_core
def test_firmware_is_mapped_on_demand(core, tmp_path):
    source = """li sp, 0x20080000; addi sp, sp, -16
        la x5, table; lw x6, 4(x5); sw x6, 12(sp); lw x7, 12(sp); ebreak
        .section .rodata; .zero 0x4000; .balign 256; table: .word 0, 0xc0ffee; .zero 504; .size table, 512
        .bss; .zero 0x10000"""
    program = link_firmware(tmp_path, source)
    execution = execute(program, core)
    table = program.symbols["table"].address // 256
    assert execution.register(7) == 0xC0FFEE
    assert execution.memory_map.data == {table, table + 1, 0x2007FF}


def test_the_stack_grows_with_its_frames_unless_its_size_is_given(tmp_path):
    frame = "addi sp, sp, -{0}; li x5, 7; sw x5, 0(sp); lw x6, 0(sp); ebreak"
    program = assemble(tmp_path, frame.format(1200))
    core = load_core("ibex_secured")  # Keccak's tests build it with this much memory too.
    assert execute(program, core).register(6) == 7
    assert "stack overflow" in str(failure(program, stack=1024))
    too_deep = assemble(tmp_path, "addi sp, sp, -2048; addi sp, sp, -2048; " + frame.format(16))
    assert "enlarge it with --stack" in str(failure(too_deep))


def test_firmware_may_not_reach_above_its_own_stack(tmp_path):
    program = link_firmware(tmp_path, "li sp, 0x20080000\nlw x5, 0(sp)\nebreak")
    assert str(failure(program)).endswith("access to 0x20080000, outside the program's memory")


LOOP = """{option}
    li x8, 3
1:  addi x8, x8, -1; {padding}
    bnez x8, 1b
    # coco: stop
behind: {behind}
    li x9, 1; ebreak"""


@every_core
@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("padding", range(4))
def test_a_stop_behind_a_loop_leaves_the_loop_as_it_is(core, compressed, padding, tmp_path):
    if compressed and not has_compressed(core):
        pytest.skip("the core has no compressed instructions")
    option = ".option rvc" if compressed else ""
    program = assemble(tmp_path, LOOP.format(option=option, padding="nop; " * padding, behind="li x9, 999"))
    whole, cut = execute(program, core), execute(program, core, until_stop=True)
    assert (whole.stop, whole.register(9)) == (None, 1)
    assert (cut.stop.line, cut.register(9)) == (5, 0)
    assert cut.retired.tolist() == whole.retired.tolist()[:-2]

    # The first pass through the loop fetched the instruction behind it, and must have got the real one.
    behind = program.symbols["behind"].address
    slots = cut.stage_pcs[:, 0]
    passes = np.flatnonzero((slots == cut.retired[1]) & (np.roll(slots, 1) != slots))
    same = int(cut.trace.offsets[passes[1] * cut.built.netlist.steps_per_cycle])
    assert np.array_equal(cut.trace.events[:same], whole.trace.events[:same])
    assert behind in cut.stage_pcs


@every_core
@pytest.mark.parametrize("behind", ["j behind", "ecall", "sw x0, 0(x0)", "div x9, x8, x8", "j 1b"])
def test_what_follows_a_stop_does_not_matter(core, behind, tmp_path):
    program = assemble(tmp_path, LOOP.format(option="", padding="", behind=behind))
    execution = execute(program, core, until_stop=True, max_cycles=500)
    assert (execution.stop.line, execution.instructions, execution.register(9)) == (5, 7, 0)


@every_core
def test_the_first_stop_to_be_reached_ends_the_run(core, tmp_path):
    source = "j 2f\n1: # coco: stop\nli x5, 1\nebreak\n2: li x5, 2\n# coco: stop\nj 1b"
    execution = execute(assemble(tmp_path, source), core, until_stop=True)
    assert (execution.stop.line, execution.register(5)) == (6, 2)


@every_core
def test_a_stop_that_is_jumped_over_is_not_reported(core, tmp_path):
    source = "beqz x0, 1f\n# coco: stop\nli x5, 1\n1: li x6, 2\nebreak"
    execution = execute(assemble(tmp_path, source), core, until_stop=True)
    assert (execution.stop, execution.register(6)) == (None, 2)

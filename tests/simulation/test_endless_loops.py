"""A run that cannot end is refused early, and one that only takes long is not."""

import pytest

from coco.cpu import load_core
from coco.program.loading.load import load_program
from coco.simulation import runner
from coco.simulation.code import Code
from coco.simulation.endless import closed_loop
from coco.simulation.program_run import ExecutionError

from helpers.circuits import needs_verilator
from helpers.running import assemble, every_core, has_compressed

LIMIT = 2000
NEVER_ENDS = "this loop never ends"
ENDLESS = {  # The instruction to blame is on line 2.
    "jump": "nop\n1: j 1b",
    "branch": "li x5, 1\n1: bnez x5, 1b",
    "indirect jump": "la x5, 1f\n1: jr x5",
    "toggle": "1: xori x5, x5, 1; sw x5, -4(sp)\nj 1b",
    "poll": "1: lw x5, -4(sp)\nbeqz x5, 1b",
    "call": "1: jal 2f\nj 1b\n2: ret",
    "compressed jump": ".option rvc; nop\n1: c.j 1b",
    "compressed branch": ".option rvc; 1: c.li x8, 0\nc.beqz x8, 1b",
}


def execute(program, core, simulator="builtin", **options):
    return runner.execute(program, core, simulator=simulator, max_cycles=LIMIT, **options)


def refusal(program, core, **options):
    with pytest.raises(ExecutionError) as error:
        execute(program, core, **options)
    return str(error.value)


@every_core
def test_a_loop_whose_state_repeats_is_refused_at_its_jump(core, tmp_path):
    built_cores = {}
    for name, source in ENDLESS.items():
        if name.startswith("compressed") and not has_compressed(core):
            continue
        message = refusal(assemble(tmp_path, f"{source}\nebreak"), core, built_cores=built_cores)
        assert "test.S:2: " in message, name
        assert NEVER_ENDS in message, name


@needs_verilator
def test_verilator_refuses_it_too(tmp_path):
    program = assemble(tmp_path, ENDLESS["toggle"])
    assert NEVER_ENDS in refusal(program, load_core("ibex_secured"), simulator="verilator")


def test_an_empty_loop_in_c(tmp_path):
    (tmp_path / "p.c").write_text("volatile int y;\nint main(void) {\n  y = 1;\n  for (;;);\n}\n")
    message = refusal(load_program([tmp_path / "p.c"]), load_core("ibex"))
    assert "p.c:4: " in message
    assert NEVER_ENDS in message


def test_waiting_for_an_interrupt(tmp_path):
    message = refusal(assemble(tmp_path, "nop\n1: wfi\nj 1b"), load_core("ibex"))
    assert "test.S:2: " in message
    assert "waits for an interrupt" in message


def test_a_stop_before_the_wait_ends_the_run(tmp_path):
    program = assemble(tmp_path, "li x5, 1\n# coco: stop\n1: wfi\nj 1b")
    assert execute(program, load_core("ibex"), until_stop=True).stop.line == 2


@every_core
def test_a_counted_loop_runs_to_its_end(core, tmp_path):
    execution = execute(assemble(tmp_path, "li x5, 200; 1: addi x5, x5, -1; bnez x5, 1b; ebreak"), core)
    assert execution.instructions == 401


def test_a_loop_that_counts_in_a_csr_runs_to_its_end(tmp_path):
    """The counter lies outside the registers and the memory."""
    source = "li x6, 120; 1: csrr x5, mscratch; addi x5, x5, 1; csrw mscratch, x5; bne x5, x6, 1b; ebreak"
    assert execute(assemble(tmp_path, source), load_core("ibex")).register(5) == 120


def test_a_loop_that_draws_random_words_is_not_called_endless(tmp_path):
    program = assemble(tmp_path, "la x6, coco_rng; 1: lw x0, 0(x6); j 1b")
    assert "no ebreak within" in refusal(program, load_core("ibex"))


@pytest.mark.parametrize(
    ("body", "is_closed"),
    [("nop; j _start", True), ("csrr x5, mcycle; j _start", False), ("nop; nop", False)],
    ids=["jump", "cycle counter", "hardware loop"],
)
def test_only_a_loop_without_hidden_state_is_closed(body, is_closed, tmp_path):
    program = assemble(tmp_path, body)
    pcs = [program.entry, program.entry + 4] * 3
    assert (closed_loop(Code(program, load_core("ibex")), pcs) is not None) == is_closed

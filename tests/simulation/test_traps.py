"""A trap with a handler is ordinary control flow. One that no handler returns from ends the run in error."""

import pytest

import coco
from coco.cpu import load_core
from coco.simulation.program_run import ExecutionError
from coco.simulation.runner import execute

from helpers.running import assemble, write_source

FLAGS = ["-march=rv32im_zicsr"]
RESUME = "csrr a0, mepc; addi a0, a0, 4; csrw mepc, a0; mret"


def program(trapping, handler):
    return f"""la a0, handler; csrw mtvec, a0
        {trapping}
        li s2, 7
        ebreak
        .balign 256
    handler:
        {handler}"""


def run(folder, body, core="ibex"):
    return execute(assemble(folder, body, cflags=FLAGS), load_core(core), simulator="builtin")


@pytest.mark.parametrize("core", ["ibex", "ibex_secured"])
@pytest.mark.parametrize(
    ("trapping", "cause"), [("ecall", "environment call"), (".word -1", "illegal instruction")]
)
def test_the_run_goes_through_the_handler_and_back(tmp_path, core, trapping, cause):
    execution = run(tmp_path, program(trapping, f"addi s3, s3, 1; {RESUME}"), core)
    assert (execution.register(18), execution.register(19)) == (7, 1)
    assert [trap.cause for trap in execution.traps] == [cause]


@pytest.mark.parametrize("handler", ["ebreak", "1: j 1b"])
def test_a_handler_that_gives_up_does_not_hide_the_trap(tmp_path, handler):
    with pytest.raises(ExecutionError, match=r"0xffffffff.*illegal instruction"):
        run(tmp_path, program(".word -1", handler))


def test_a_trap_without_a_handler_is_an_error(tmp_path):
    with pytest.raises(ExecutionError, match="environment call"):
        run(tmp_path, "ecall; ebreak")


@pytest.mark.parametrize(("second_slot", "verdict"), [(-8, "secure"), (-4, "leak")])
def test_a_context_switch_is_checked(tmp_path, second_slot, verdict):
    saves = f"sw x5, -4(sp); nop; sw x0, -12(sp); nop; nop; sw x6, {second_slot}(sp); {RESUME}"
    path = write_source(tmp_path, program("ecall # coco: secret k = x5 ^ x6", saves))
    options = coco.BuildOptions(cflags=FLAGS)
    report = coco.verify(path, "ibex_secured", options=options, model="transition", simulator="builtin")
    assert report.verdict == verdict
    assert "went to the handler: environment call" in report.notes[0]


def test_a_stop_at_an_ecall_comes_before_its_handler(tmp_path):
    body = program("# coco: stop\n ecall # coco: secret k = x5 ^ x6", f"xor x7, x5, x6; {RESUME}")
    options = coco.BuildOptions(cflags=FLAGS)
    report = coco.verify(write_source(tmp_path, body), "ibex_secured", options=options, simulator="builtin")
    assert report.verdict == "secure"

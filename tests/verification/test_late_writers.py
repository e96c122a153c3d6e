"""A finding names as the writer of a register only an instruction that writes it."""

import pytest

import coco
from coco.simulation.runner import execute
from coco.verification.explain.blame import Blame
from coco.verification.subject import Sight

from helpers.running import assemble
from helpers.tiny_cores import HARMLESS, write_tiny_core

# A result reaches its register four cycles after its instruction has retired, as that of a slow load does.
LATE_RESULTS = """
reg [4*37-1:0] queue;
wire [31:0] result = a + {{20{insn[31]}}, insn[31:20]};
always @(posedge clk) queue <= {queue, retire ? insn[11:7] : 5'd0, result};
"""


@pytest.fixture
def late_core(tmp_path, shrink_memory):
    shrink_memory()
    path = write_tiny_core(tmp_path, HARMLESS + LATE_RESULTS)
    rtl = tmp_path / "rtl" / "cpu.v"
    before, _, _ = rtl.read_text().partition("if (retire && !is_sw)")
    rtl.write_text(before + "regs[queue[147:143]] <= queue[142:111];\nend\nendmodule\n")
    return coco.load_core(path)


def test_a_result_that_comes_after_its_instruction_has_retired(tmp_path, late_core):
    run = execute(
        assemble(tmp_path, "addi x7, x0, 1; addi x8, x0, 1; addi x9, x0, 1; nop; nop; ebreak"), late_core
    )
    blame = Blame(run, lambda _: None, run.holder)
    for register in (7, 8, 9):
        net = run.built.register_nets(register)[0]
        steps, _ = run.trace.changes_of([net])
        since = int(steps[-1]) - run.first_cycle
        role = blame.writer(Sight(0, False, net, since, False, since, captured=False))
        assert run.program.instruction_at(role.pc).writes == (register,)
        assert role.text == f"wrote x{register}"

"""Devices and random addresses on netlists: what their loads give, and what a proof makes of them."""

import pytest

import coco
from coco.cpu import load_core
from coco.simulation.accesses import accesses
from coco.simulation.runner import execute
from coco.support.errors import CocoError
from coco.verification.explain.unlabelled_masks import has_masks

from helpers.running import assemble, write_source
from helpers.tiny_cores import write_tiny_core

CORE = "ibex_secured"
DEVICES = """
# coco: device 0x50060800 = 0x8192a3b4
# coco: device 0x50060804 = 1
# coco: random from 0x50060808
# coco: random from 0x40000000
    li s0, 0x50060800
    li s1, 0x40000000
"""
SHARES = "# coco: secret a = x5 ^ x6\n"
POLL = "1: lw t3, 4(s0); andi t3, t3, 1; beqz t3, 1b\n"
MASK_THEN_JOIN = "xor t4, x5, t2; nop; nop; xor t5, t4, x6; ebreak"
ACCESSES = """
    sw s1, 0(s0); lw a0, 0(s0); sb s1, 1(s0); lb a1, 1(s0); lbu a2, 2(s0); lh a3, 2(s0); lhu a4, 0(s0)
    sw x0, 8(s0); lw s2, 8(s0); lw s3, 8(s0); lw s4, 0(s1); lw s5, %lo(coco_rng)(x0); lhu s6, 10(s0)
    sw a0, -4(sp); lw a5, -4(sp); lw a6, 4(s0)
    ebreak
"""

# One core of each memory's RTL. test_rtl_lint.py has the other pairs.
each_memory = pytest.mark.parametrize(("core", "ram"), [(CORE, "gates"), ("swerv_secured", "macro")])


@pytest.fixture(autouse=True)
def _small_builds(shrink_memory):
    shrink_memory()


def run(tmp_path, body, core=CORE, ram="gates", simulator="builtin"):
    program = assemble(tmp_path, DEVICES + body)
    return execute(program, load_core(core, ram=ram), simulator=simulator, max_cycles=1000)


@each_memory
def test_loads_give_the_value_or_fresh_words_and_stores_are_ignored(core, ram, tmp_path):
    execution = run(tmp_path, POLL + ACCESSES, core, ram)
    constants = [execution.register(number) for number in range(10, 17)]
    assert constants == [0x8192A3B4, 0xFFFFFFA3, 0x92, 0xFFFF8192, 0xA3B4, 0x8192A3B4, 1]
    *words, half = [execution.register(number) for number in range(18, 23)]
    assert len({0, *words}) == 5
    assert 0 < half < 1 << 16


@each_memory
@pytest.mark.parametrize(("offset", "verdict"), [(8, "secure"), (0, "leak")])
def test_only_a_random_address_masks(offset, verdict, core, ram, verify_source):
    body = f"{SHARES}{DEVICES}{POLL}lw t2, {offset}(s0)\n{MASK_THEN_JOIN}"
    assert verify_source(body, core, ram=ram, model="value").verdict == verdict


def test_the_report_lists_each_device(verify_source):
    report = verify_source(f"{SHARES}{DEVICES}{POLL}lw t2, 8(s0); xor x5, x5, t2; ebreak", CORE)
    assert report.verdict == "secure"
    assumed = [line for line in report.assumptions if line.startswith("The address")]
    assert [line.split()[2] for line in assumed] == ["0x50060800", "0x50060804", "0x50060808", "0x40000000"]
    assert "each load gives 0x1." in assumed[1]
    assert "uniform" in assumed[2]
    masks = [label.name for label in report.context.labels if label.kind == "random"]
    assert masks == ["0x50060808", "0x40000000"]


def test_a_store_to_a_device_keeps_no_share(verify_source):
    body = f"{SHARES}{DEVICES}sw x5, 0(s0); nop; lw t2, 0(s0); nop; xor t4, t2, x6; ebreak"
    assert verify_source(body, CORE, model="value").verdict == "secure"


def load_by_a_mask(address, bit):
    """Returns a program whose mask comes from the address, or from the one that differs in this bit."""
    choice = f"# coco: random a0[{bit}:{bit}]\nli a1, {address}; xor a1, a1, a0; lw t2, 0(a1)\n"
    return f"{SHARES}{DEVICES}{choice}{MASK_THEN_JOIN}"


@pytest.mark.parametrize("address", [0x50060800, 0x50060808])
def test_a_labelled_address_may_select_the_constant_whichever_word_the_run_took(address, verify_source):
    assert verify_source(load_by_a_mask(address, bit=3), CORE, model="value").verdict == "leak"


@pytest.mark.parametrize("address", [0x50060808, 0x5006080C])
def test_a_labelled_address_that_may_miss_the_devices_steers_the_control_flow(address, verify_source):
    report = verify_source(load_by_a_mask(address, bit=2), CORE, model="value")
    assert report.verdict != "secure"
    assert [finding.mechanism for finding in report.findings] == ["control"]


def test_a_start_keeps_the_share_that_a_device_points_to(verify_source):
    body = """
    # coco: secret a = left[4] ^ right[4]
    # coco: device 0x50060800 = 4
        li s0, 0x50060800; la s1, left; sw x0, 0(s0); lw t3, 0(s0); add t3, t3, s1
    # coco: start
        lw x5, 0(s1); lw x6, 0(t3); xor x7, x5, x6; ebreak
    .data
    left: .word 0
    right: .word 0
    """
    assert verify_source(body, "swerv_secured", ram="macro", model="value").verdict == "leak"


def test_the_replay_knows_a_constant_and_no_random_word(tmp_path):
    index = "andi t3, t3, 1; sub t3, sp, t3; sb x0, -4(t3)"
    execution = run(tmp_path, f"sw x0, 4(s0); lw t3, 4(s0); {index}; lbu t3, 9(s0); {index}; ebreak")
    _, after_constant, after_random = (access for access in accesses(execution) if access.is_store)
    top = execution.register(2)
    assert after_constant.addresses == range(top - 5, top - 4)
    assert after_random.addresses is None
    assert has_masks(execution)
    assert not has_masks(run(tmp_path, f"{POLL}sw x0, 8(s0); ebreak"))


@each_memory
def test_a_poll_that_never_succeeds_is_endless_but_a_loop_of_draws_is_not(core, ram, tmp_path):
    with pytest.raises(CocoError, match=r"never ends, .* and `device 0x50060804 = 0x1` never changes"):
        run(tmp_path, "1: lw t3, 4(s0); bnez t3, 1b; ebreak", core, ram)
    with pytest.raises(CocoError, match="no ebreak within"):
        run(tmp_path, "1: lw x0, 8(s0); j 1b", core, ram)


def test_an_access_beside_the_devices_gets_a_hint(tmp_path):
    with pytest.raises(CocoError, match=r"outside the program's memory; .* `device 0x5006080c = VALUE`"):
        run(tmp_path, "lb t3, 13(s0); ebreak")


def test_the_stack_avoids_a_device(tmp_path):
    top = run(tmp_path, "ebreak").register(2)
    execution = run(tmp_path, f"# coco: device {top - 4} = 7\nsw s0, -4(sp); lw a0, -4(sp); ebreak")
    assert execution.register(10) == 0x50060800


def test_tvla_draws_at_a_random_address(tmp_path):
    def max_t(offset):
        source = write_source(tmp_path, f"{SHARES}{DEVICES}lw t2, {offset}(s0)\n{MASK_THEN_JOIN}")
        return coco.assess(source, CORE, coco.TvlaOptions(traces=2000), simulator="builtin").max_t

    assert max_t(0) > 2 * max_t(8)


def test_a_suite_caches_a_job_until_a_device_changes(tmp_path):
    write_source(tmp_path, f"{SHARES}li s0, 0x50060800; lw t2, 8(s0)\n{MASK_THEN_JOIN}")
    job = (
        'program = "test.S"\nlabels = "labels.txt"\nmodel = "value"\nsimulator = "builtin"\nexpect = "secure"'
    )
    (tmp_path / "suite.toml").write_text(f'[[job]]\ncore = "swerv_secured"\nram = "macro"\n{job}\n')

    def checked(annotation):
        (tmp_path / "labels.txt").write_text(annotation)
        (result,) = coco.check(tmp_path / "suite.toml").results
        return result.outcome, result.cached

    assert checked("random from 0x50060808")[0] == "secure"
    assert checked("random from 0x50060808") == ("secure", True)
    assert checked("device 0x50060808 = 0")[0] == "leak"


def test_a_repair_keeps_the_poll_and_the_draw(tmp_path):
    refresh = "lw t2, 8(s0)\nxor x5, x5, t2\nxor x6, x6, t2\nebreak"
    poll = POLL.replace("; ", "\n")
    source = write_source(tmp_path, f"\n# coco: output y = x5 ^ x6\n{SHARES}{DEVICES}{poll}{refresh}")
    assert coco.verify(source, CORE, simulator="builtin").verdict == "leak"
    source.write_text(coco.fix(source, CORE, simulator="builtin").text)
    assert coco.verify(source, CORE, simulator="builtin").verdict == "secure"
    assert coco.run(source, CORE, values={"a": "1234"}, simulator="builtin").outputs == {"y": "00001234"}


def test_a_bare_cpu_gets_devices_from_its_shell(tmp_path):
    core = load_core(write_tiny_core(tmp_path))
    stores = "addi x5, x0, 3; sw x5, 0x400(x0); sw x5, 0x404(x0); ebreak"
    declared = "# coco: device 0x400 = 1\n# coco: random from 0x404\n"
    assert execute(assemble(tmp_path, declared + stores), core, simulator="builtin").instructions == 3


def test_more_devices_than_a_netlist_takes_are_refused(tmp_path):
    declared = "".join(f"# coco: device {0x60000000 + 4 * index} = 0\n" for index in range(61))
    with pytest.raises(CocoError, match="a netlist takes 64 devices and random addresses, not 65"):
        run(tmp_path, declared + "ebreak")


def test_a_memory_without_slots_is_refused(tmp_path):
    """The top module takes the fields of the table for blocks, and must not be run so."""
    rtl = """
    module top #(parameter int DataBlocks = 1) (
      input clk_i, input [24*DataBlocks-1:0] block_addr_i, output logic q
    );
      always_ff @(posedge clk_i) q <= ^block_addr_i;
    endmodule
    """
    description = """
    format = 1
    name = "mine"
    summary = "A top module with a memory of its own"
    isa = "rv32i"
    pipeline = { boot_offset = 0, stages = ["execute"], drain = 1 }
    state = { register = "x{n}", memory = "block{block}" }
    rtl = { top = "top", sources = [{ folder = ".", files = ["top.sv"] }] }
    """
    (tmp_path / "top.sv").write_text(rtl)
    (tmp_path / "core.toml").write_text(description)
    with pytest.raises(CocoError, match="mine has a data memory of its own, which cannot serve `device`"):
        run(tmp_path, "ebreak", tmp_path / "core.toml")

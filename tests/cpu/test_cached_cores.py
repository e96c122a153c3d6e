"""Set-up code, warm runs, and annotations behind an instruction cache. One build of VexRiscv serves all."""

import pytest

import coco
from coco.simulation.runner import execute
from coco.support.resources import CORES
from coco.tools.core_checks import rule_search
from coco.tools.core_checks.rule_wording import describe

from helpers.circuits import write
from helpers.running import assemble, write_source

VEXRISCV = CORES.parent / "examples" / "cores" / "vexriscv" / "core.toml"
WARM = {"warm": "true"}
SECRET = "# coco: secret a = x5[0:0] ^ x6[0:0]\n"
LOOP = "li x8, 3\n1: addi x9, x9, 1\nbne x8, x9, 1b\n"
# The two shares are used in the last word of one line of the cache, and in the first word of the next.
ACROSS_LINES = SECRET + ".balign 32\n" + "nop\n" * 7 + "or x10, x5, x0\nor x11, x6, x0\nnop\nnop\nebreak"
UNMASK = "# coco: stop\nxor x5, x5, x6\nebreak"


def extended(folder, text):
    return write(folder, "core.toml", f'format = 1\nname = "mine"\nextends = "{VEXRISCV}"\n{text}')


def verify(folder, body, core=VEXRISCV, model="value", **options):
    return coco.verify(write_source(folder, body), core, model=model, **options)


def says(lines, words):
    return any(words in line for line in lines)


def test_a_miss_keeps_shares_apart_that_meet_in_a_warm_run(tmp_path):
    cold = verify(tmp_path, ACROSS_LINES, model="transition")
    warm = verify(tmp_path, ACROSS_LINES, model="transition", params=WARM)
    assert (cold.verdict, warm.verdict) == ("secure", "leak")
    assert says(cold.notes, "The run was cold")
    assert not says(warm.notes, "cold")


def test_a_warm_run_begins_with_the_programs_own_data(tmp_path):
    body = "la x7, count; lw x8, 0(x7); addi x8, x8, 1; sw x8, 0(x7); add x9, x9, x8; ebreak\n"
    program = assemble(tmp_path, body + ".data\ncount: .word 41")
    cold, warm = (execute(program, coco.load_core(VEXRISCV, params)) for params in ({}, WARM))
    assert (warm.register(8), warm.register(9), warm.fetched_instructions) == (42, 42, 0)
    assert warm.retired.tolist() == cold.retired.tolist()


def test_a_program_beyond_the_cache_is_partly_cold(tmp_path):
    assert says(verify(tmp_path, SECRET + "nop\n" * 600 + "ebreak", params=WARM).notes, "partly cold")


def test_a_share_that_outlasts_the_rehearsal_is_refused(tmp_path):
    """It has no label, so the unmasking would go unnoticed. A CSR stands in for a data cache."""
    body = SECRET + "csrr x7, 0xbc0; csrw 0xbc0, x5; xor x7, x7, x6; ebreak"
    options = coco.BuildOptions(cflags=("-march=rv32im_zicsr",))
    assert verify(tmp_path, body, options=options).verdict == "secure"
    with pytest.raises(coco.CocoError, match="reads what its earlier run left in vexriscv"):
        verify(tmp_path, body, options=options, params=WARM)


def test_a_masked_share_that_outlasts_the_rehearsal_is_refused(tmp_path):
    """It stays the same if every labelled bit is flipped."""
    labels = "# coco: secret a = x5[7:0] ^ x6[7:0]\n# coco: random x8[7:0]\n"
    body = labels + "csrr x7, 0xbc0; xor x9, x5, x8; csrw 0xbc0, x9; xor x7, x7, x6; xor x7, x7, x8; ebreak"
    options = coco.BuildOptions(cflags=("-march=rv32im_zicsr",))
    with pytest.raises(coco.CocoError, match="reads what its earlier run left in vexriscv"):
        verify(tmp_path, body, options=options, params=WARM)


def test_a_branch_on_a_share_is_a_finding_in_a_warm_run(tmp_path):
    report = verify(tmp_path, SECRET + "beqz x5, 1f; nop; 1: ebreak", params=WARM)
    assert report.verdict != "secure"
    assert "control" in [finding.mechanism for finding in report.findings]


def test_set_up_code_runs_first_and_leaves_the_registers_alone(tmp_path):
    core = extended(tmp_path, '[setup]\ncode = "li t0, 77; li t2, 1; csrw 0xbc0, t0"')
    path = write(tmp_path, "read.S", SECRET + "_start: csrr x8, 0xbc0; ebreak")
    program = coco.load_program([path], coco.BuildOptions(cflags=("-march=rv32im_zicsr",)))
    run = execute(program, coco.load_core(core), values={"a": "1"})
    assert (run.register(8), run.register(7), run.register(5) ^ run.register(6)) == (77, 0, 1)
    report = verify(tmp_path, SECRET + "xor x5, x5, x6; ebreak", core)
    assert report.verdict == "leak"
    assert says(report.assumptions, "set-up code of mine")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[setup]\ncode = "csrw nothing, t0"', "core.toml: 'setup.code': operand must be"),
        ('[setup]\ncode = "call init"', "'setup.code': nothing defines 'init'"),
        ('[setup]\ncode = "ecall"', "the set-up code traps on mine: environment call"),
        ('[setup]\ncode = "li t0, 0x10000000; lw t0, 0(t0)"', "the set-up code accesses 0x10000000"),
        ('[setup]\ncode = "1: j 1b"', "the set-up code does not come to its end"),
        ('[setup]\ncode = ".data; .word 1; .text"', "it may hold only instructions"),
        ("[caches]\ndata = true", "'caches.data' needs `clear_data`"),
        ("[parameters]\nwarm = true", "'parameters.warm' is coco's own"),
    ],
    ids=range(8),
)
def test_bad_set_up(tmp_path, text, cause):
    with pytest.raises(coco.CocoError) as error:
        verify(tmp_path, SECRET + "nop; ebreak\n.data\n.word 1", extended(tmp_path, text))
    assert cause in str(error.value)


@pytest.mark.parametrize("params", [{}, WARM], ids=["cold", "warm"])
def test_a_stop_ends_the_run_before_the_unmasking(tmp_path, params):
    report = verify(tmp_path, SECRET + LOOP + "nop\n" * 5 + UNMASK, params=params)
    assert (report.verdict, report.subject["instructions"]) == ("secure", 12)


@pytest.mark.parametrize("caches", ["", "[caches]\ninstructions = false"], ids=["declared", "undeclared"])
def test_a_stop_that_the_core_squashes_earlier_is_refused(tmp_path, caches):
    with pytest.raises(coco.CocoError, match="put 5 nops before the stop"):
        verify(tmp_path, SECRET + LOOP + UNMASK, extended(tmp_path, caches))


def test_declassify_and_random_from_work_through_the_cache(tmp_path):
    source = "\n# coco: random from fresh\nfresh: ret"
    body = SECRET + "call fresh; xor x7, x5, a0; nop; nop; nop; nop; xor x8, x7, x6; ebreak" + source
    assert verify(tmp_path, body, params=WARM).verdict == "secure"
    body = SECRET + "nop\n# coco: declassify v = x5[0:0] ^ x6[0:0]\nxor x5, x5, x6; ebreak"
    assert verify(tmp_path, body).verdict == "secure"
    with pytest.raises(coco.CocoError, match="a warm run takes its code from the cache"):
        verify(tmp_path, body, params=WARM)


@pytest.mark.parametrize(
    ("caches", "body", "cause"),
    [
        ("", "nop\n# coco: start\nmv x7, x5; ebreak", "keeps coco from holding the run"),
        (
            'data = true\nclear_data = "nop"',
            "call fill; ebreak\n# coco: random from fill(a0, a1)\nfill: ret",
            "would not see the bytes",
        ),
    ],
    ids=["start", "buffer"],
)
def test_what_a_cache_hides_is_refused(tmp_path, caches, body, cause):
    with pytest.raises(coco.CocoError, match=cause):
        verify(tmp_path, SECRET + body, extended(tmp_path, f"[caches]\n{caches}"))


def test_the_self_tests_notice_a_cache_that_the_description_leaves_out(tmp_path):
    core = extended(tmp_path, "[caches]\ninstructions = false")
    assert not any(test.problem for test in coco.check_core(core))
    assert says(verify(tmp_path, SECRET + "nop; ebreak", core).notes, "its description does not name")


def test_rules_are_measured_warm_and_cold(tmp_path, monkeypatch):
    """The verifier is replaced here by one that finds a leak in every warm run, and in no cold one."""
    secure = verify(tmp_path, SECRET + "nop; ebreak")
    leak = verify(tmp_path, SECRET + "xor x5, x5, x6; ebreak")
    monkeypatch.setattr(rule_search, "verify", lambda *_, params, **__: leak if params["warm"] else secure)
    rules = coco.measure_rules(VEXRISCV)
    assert rules.alu[0].count is None
    assert "with a warm instruction cache and with a cold one" in describe(rules)

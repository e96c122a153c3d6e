"""With `--ram macro`, a program computes what it does on gates, and a probe sees a whole access."""

import json

import pytest
from unicorn.riscv_const import UC_RISCV_REG_X0

import coco
from coco.cli.entry import run_command
from coco.cpu import load_core
from coco.simulation.runner import execute
from coco.support.errors import CocoError
from coco.support.resources import PROGRAMS

from helpers.circuits import write
from helpers.emulation import emulated_outputs, run_on_unicorn
from helpers.long_cases import long
from helpers.random_programs import BUFFER_BYTES, random_program
from helpers.running import assemble, link_firmware, write_source
from helpers.tiny_cores import write_tiny_core

CORE = "ibex_secured"
MODELS = ["value", "transition", "glitch", "glitch+transition"]
ARRAY = "u_memory.u_macro.sram_array_q"
DATA = """
ebreak
.data
.balign 256
first: .word 0
second: .word 0
third: .word 0
public: .word 0x1234
spare: .word 0, 0
.space 200
table: .rept 256
.byte (7 * (. - table) * (. - table) * (. - table) + 3) % 251
.endr
.bss
large: .space 0x100000
last: .word 0
"""
SHARES = "# coco: secret a = first[4] ^ second[4]\nla s0, first\n"
PAUSE = "\nnop; nop; nop\n"
PUBLIC_ACCESS = f"{PAUSE}lw t3, 12(s0){PAUSE}"


@pytest.fixture
def verify(tmp_path):
    """Gives a function that verifies assembly text, which `DATA` follows, with a macro."""
    return lambda body, **settings: coco.verify(
        write_source(tmp_path, body + DATA), CORE, ram="macro", **settings
    )


def probed_nets(report):
    return {probe.net for finding in report.findings for probe in finding.probes}


@pytest.mark.parametrize("core", [CORE, long("swerv_secured")])
@pytest.mark.parametrize("seed", range(3))
def test_loads_and_stores_agree_with_unicorn(core, seed, tmp_path):
    program = assemble(tmp_path, random_program(seed, compressed=False))
    reference, executed = run_on_unicorn(program)
    execution = execute(program, load_core(core, ram="macro"))
    buffer = program.symbols["buffer"].address
    assert execution.retired.tolist() == executed
    for number in range(32):
        assert execution.register(number) == reference.reg_read(UC_RISCV_REG_X0 + number)
    assert execution.memory(buffer, BUFFER_BYTES) == reference.mem_read(buffer, BUFFER_BYTES)


def test_one_netlist_serves_a_small_program_and_one_with_a_mebibyte(tmp_path):
    body = f"{SHARES}# coco: output y = last[4] ^ second[4]\nlw t0, 0(s0); la t1, last; sw t0, 0(t1){DATA}"
    large = coco.run(write_source(tmp_path, body), CORE, ram="macro", values={"a": "c0ffee01"})
    small = coco.run(PROGRAMS / "dom_and.S", CORE, ram="macro")
    assert large.outputs == {"y": "c0ffee01"}
    assert large.execution.built.key == small.execution.built.key


def test_set_values_and_outputs_agree_with_unicorn(tmp_path):
    body = f"""{SHARES}# coco: output y = spare[4]
        lbu t0, 0(s0); lbu t1, 4(s0); la t2, table; add t0, t0, t2; add t1, t1, t2
        lbu t3, 0(t0); sb s0, 0(t0); lbu t4, 0(t1); sb t3, 16(s0); sb t4, 17(s0){DATA}"""
    path = write_source(tmp_path, body.replace("0x100000", "4"))
    for secret in ("00000000", "5a000000"):  # With the first, both shares index one entry.
        values = {"a": secret}
        assert coco.run(path, CORE, ram="macro", values=values).outputs == emulated_outputs(
            path, values=values
        )


@pytest.mark.parametrize("name", ["dom_and.S", "isw_and_leaky.S", "table_lookup.S"])
def test_the_value_model_agrees_with_gates(name):
    on_gates = coco.verify(PROGRAMS / name, CORE, model="value", simulator="builtin")
    on_macro = coco.verify(PROGRAMS / name, CORE, model="value", ram="macro")
    assert (on_macro.verdict, on_macro.cycles) == (on_gates.verdict, on_gates.cycles)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("store", ["sw t1, 0(s0)", "sb t1, 0(s0)"])
def test_overwriting_a_share_leaks_unless_the_word_is_cleared(verify, model, store):
    load = f"{SHARES}lw t1, 4(s0){PUBLIC_ACCESS}"
    report = verify(load + store, model=model)
    assert report.verdict == "leak"
    assert probed_nets(report) == {ARRAY}
    assert verify(f"{load}sw zero, 0(s0){PUBLIC_ACCESS}{store}", model=model).verdict == "secure"


def test_a_finding_names_the_store_whose_word_is_replaced(verify):
    body = f"{SHARES}lw t0, 0(s0){PUBLIC_ACCESS}lw t1, 4(s0){PUBLIC_ACCESS}"
    (finding,) = verify(f"{body}sw t0, 16(s0){PUBLIC_ACCESS}sw t1, 16(s0)").findings
    assert [(culprit.text, culprit.role) for culprit in finding.instructions] == [
        ("sw x5, 16(x8)", "wrote spare"),
        ("sw x6, 16(x8)", "wrote spare"),
    ]


@pytest.mark.parametrize("model", MODELS)
def test_transitions_show_the_access_before_however_long_ago(verify, model):
    report = verify(f"{SHARES}lw t0, 0(s0){PAUSE * 5}lw t1, 4(s0)", model=model)
    assert report.verdict == ("leak" if "transition" in model else "secure")
    assert verify(f"{SHARES}lw t0, 0(s0){PUBLIC_ACCESS}lw t1, 4(s0)", model=model).verdict == "secure"


def test_the_load_of_a_byte_shows_its_whole_word(verify):
    body = "# coco: secret a = first[1] ^ first+1[1]\nla s0, first; lbu t0, 0(s0)"
    assert probed_nets(verify(body, model="value")) == {ARRAY}


def test_two_probes_see_two_accesses_and_a_classic_probe_sees_all(verify):
    loads = f"la s0, first; lw t0, 0(s0){PUBLIC_ACCESS}lw t1, 4(s0){PAUSE}"
    shares = "# coco: secret a = first[4] ^ second[4] ^ third[4]\n"
    assert verify(f"{shares}{loads}lw t2, 8(s0)", model="transition").verdict == "secure"
    assert verify(f"{shares}{loads}lw t2, 8(s0)", model="transition", order=2).verdict == "leak"
    assert verify(f"{shares}{loads}lw t3, 12(s0)", model="transition", order=2).verdict == "secure"
    assert ARRAY in probed_nets(verify(SHARES + loads, model="value", probing="classic"))


@pytest.mark.parametrize("access", ["lbu t3, 0(t0)", "sb zero, 0(t0)"])
def test_an_address_may_hold_a_share_but_not_the_secret(verify, access):
    lookup = f"la s0, first; lbu t0, 0(s0); la t2, table; add t0, t0, t2; {access}"
    assert verify(f"# coco: secret a = first[1] ^ second[1]\n{lookup}").verdict == "secure"
    assert verify(f"# coco: secret a = first[1]\n{lookup}", model="value").verdict == "leak"


def test_an_address_leaks_with_the_data_that_it_meets(verify):
    body = f"{SHARES}lbu t0, 0(s0); slli t0, t0, 2; la t2, large; add t0, t0, t2{PUBLIC_ACCESS}"
    body += f"lbu t1, 4(s0){PUBLIC_ACCESS}"
    assert probed_nets(verify(f"{body}sw t1, 0(t0)", model="value")) == {ARRAY}


@pytest.mark.parametrize(("offset", "verdict"), [(12, "leak"), (16, "secure")])
def test_a_write_at_a_labelled_address_reaches_exactly_its_words(verify, offset, verdict):
    body = f"""{SHARES}# coco: random third[4]
        lw t0, 8(s0); andi t0, t0, 12; la t2, large; add t0, t0, t2; lw t1, 0(s0); sw t1, 0(t0)
        {PUBLIC_ACCESS}lw t1, 4(s0); lw t4, {offset}(t2); xor t4, t4, t1"""
    assert verify(body, model="value").verdict == verdict


def test_an_address_that_can_leave_the_memory_is_a_finding(verify):
    body = f"""{SHARES}lw t0, 0(s0); slli t0, t0, 31; srli t0, t0, 1; add t0, t0, s0; lw t1, 12(t0)"""
    assert [finding.mechanism for finding in verify(body, model="value").findings] == ["control"]


def test_an_address_of_too_many_labelled_bits_is_refused(verify):
    body = f"{SHARES}lw t0, 0(s0); srli t0, t0, 15; slli t0, t0, 2; li t1, 0x10080000; or t0, t0, t1"
    with pytest.raises(CocoError, match="more than 16 labelled bits"):
        verify(f"{body}; lw t1, 0(t0)", model="value")


SPLIT = f"""# coco: secret key = third[4]
# coco: random from fill(a0, a1)
la s0, first; mv a0, s0; li a1, 4; call fill
lw t0, 0(s0); lw t1, 8(s0); xor t0, t0, t1; sw t0, 4(s0); sw t1, 20(s0)
# coco: start
lw t0, 0(s0){PUBLIC_ACCESS}lw t1, 4(s0){PUBLIC_ACCESS}"""


@pytest.mark.parametrize(
    ("rest", "verdict"),
    [
        ("sw t0, 8(s0)", "secure"),  # The plain key is not read, so it has lost its label.
        ("lw t2, 8(s0)", "leak"),
        ("sw t0, 4(s0)", "leak"),
        ("andi t2, t0, 4; add t2, t2, s0; lw t2, 16(t2)", "leak"),  # This may read the key's copy.
        ("sb zero, 20(s0); andi t2, t0, 4; add t2, t2, s0; lbu t2, 16(t2)", "leak"),  # It shows the rest.
    ],
)
def test_a_start_keeps_the_labels_that_are_read(verify, rest, verdict):
    assert verify(SPLIT + rest).verdict == verdict


@pytest.mark.parametrize(("annotation", "verdict"), [("declassify", "secure"), ("output y =", "leak")])
def test_shares_in_the_macro_can_be_declassified(verify, annotation, verdict):
    body = f"{SHARES}lw t0, 0(s0); not t0, t0; sw t0, 16(s0){PUBLIC_ACCESS}"
    body += f"# coco: {annotation} spare[4] ^ second[4]\nlw t1, 4(s0); sw t1, 16(s0)"
    assert verify(body).verdict == verdict


def test_the_timeline_follows_the_words_of_the_macro(verify):
    report = verify(f"{SHARES}lw t0, 0(s0); la t1, last; sw t0, 0(t1)")
    words = [holder.name for holder in report.context.timeline.holders if holder.kind == "memory"]
    assert words == ["first", "second", "last"]


@pytest.mark.parametrize(("target", "leaks"), [("0(t0)", True), ("16(t0)", False)])
def test_power_shows_an_overwritten_share_at_a_masked_address(tmp_path, target, leaks):
    body = f"""{SHARES}# coco: random third[4]
        lw t0, 8(s0); andi t0, t0, 12; la t2, large; add t0, t0, t2; lw t1, 0(s0); sw t1, 0(t0)
        {PUBLIC_ACCESS}lw t2, 4(s0){PUBLIC_ACCESS}sw t2, {target}{DATA}"""
    result = coco.assess(write_source(tmp_path, body), CORE, coco.TvlaOptions(traces=2048), ram="macro")
    assert (result.max_t > 10) == leaks


def test_firmware_finds_its_sections_and_a_stack_of_its_own(tmp_path):
    body = """li sp, 0x20020000; addi sp, sp, -16; la t0, constant; lw t0, 0(t0); sw t0, 0(sp); lw a0, 0(sp)
        addi sp, sp, 16; ebreak\n.section .rodata\nconstant: .word 77"""
    assert execute(link_firmware(tmp_path, body), load_core(CORE, ram="macro")).register(10) == 77


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("li t0, 0x40000000; lw t0, 0(t0)", "access to 0x40000000, outside the program's memory"),
        ("li t0, 0x50000; sub sp, sp, t0; sw t0, 0(sp)", "stack overflow"),
        ("1: sw sp, -4(sp); j 1b", "this loop never ends"),
        ("ebreak\n.bss\n.space 0xff0000\n.text", "limited to 16 MiB"),
    ],
)
def test_a_run_that_goes_wrong_is_explained(tmp_path, body, cause):
    with pytest.raises(CocoError, match=cause):
        coco.run(write_source(tmp_path, f"{body}\nebreak"), CORE, ram="macro")


def test_a_program_too_large_for_gates_is_told_of_the_macro(tmp_path):
    with pytest.raises(CocoError, match="--ram macro"):
        coco.verify(write_source(tmp_path, f"# coco: secret a = large[40000]\nnop{DATA}"), CORE)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"ram": "macro", "simulator": "verilator"}, "Verilator cannot"), ({"ram": "sram"}, "gates or macro")],
)
def test_bad_settings_are_refused(settings, cause):
    with pytest.raises(CocoError, match=cause):
        coco.run(PROGRAMS / "dom_and.S", CORE, **settings)


def test_a_bare_cpu_takes_the_macro(tmp_path):
    core = write_tiny_core(tmp_path)
    report = coco.verify(tmp_path / "refresh.S", core, model="value", ram="macro")
    assert report.verdict == "secure"
    assert report.provenance.options["ram"] == "macro"
    assert any("SRAM macro" in assumption for assumption in report.assumptions)


def test_a_core_passes_its_self_tests_with_the_macro():
    assert run_command(["cores", "--check", CORE, "--ram", "macro"]) == 0


def test_a_core_with_a_memory_of_its_own_is_refused(tmp_path):
    write(tmp_path, "own.sv", "module data_memory; endmodule")
    text = f'format = 1\nname = "mine"\nextends = "{CORE}"\n[rtl.replace]\n"data_memory.sv" = "own.sv"\n'
    with pytest.raises(CocoError, match=r"NAME\.macro\.sv"):
        coco.run(PROGRAMS / "dom_and.S", write(tmp_path, "core.toml", text), ram="macro")


def test_a_suite_tells_the_two_memories_apart(tmp_path):
    write_source(tmp_path, f"{SHARES}lw t0, 0(s0){PAUSE}lw t1, 4(s0){DATA}")
    job = f'[[job]]\nprogram = "test.S"\ncore = "{CORE}"\nsimulator = "builtin"\n'
    suite = write(tmp_path, "suite.toml", f'{job}expect = "secure"\n{job}ram = "macro"\nexpect = "leak"\n')
    assert run_command(["check", str(suite), "--jobs", "1"]) == 0


def test_a_repair_parts_two_accesses(tmp_path):
    source = write_source(tmp_path, f"{SHARES}lw t0, 0(s0){PAUSE}lw t1, 4(s0){DATA.replace('0x100000', '4')}")
    repaired, report = tmp_path / "repaired.S", tmp_path / "report.json"
    flags = ["--core", CORE, "--ram", "macro"]
    assert run_command(["fix", str(source), *flags, "-o", str(repaired)]) == 0
    assert run_command(["verify", str(repaired), *flags, "--json", str(report)]) == 0
    assert json.loads(report.read_text())["subject"]["ram"] == "macro"

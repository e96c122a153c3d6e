"""The comparison finds a change of the results, and lets addresses move."""

from dataclasses import replace

import pytest

import coco
from coco.cpu import load_processor
from coco.program.loading.load import load_program
from coco.support.monitor import SILENT
from coco.tools.repair.code.building import Workshop
from coco.tools.repair.code.quick_runs import quick_run
from coco.tools.repair.comparison.equivalence import difference
from coco.tools.repair.listing.expansion import expand
from coco.tools.repair.listing.line import Line, Role

from helpers.circuits import write

PLAIN = coco.BuildOptions()
ALL_REGISTERS = frozenset(range(1, 32))
DATA = "\n.data\nfirst: .word 0\nsecond: .word 0\n"


def workshop_for(folder, core="ibex_secured", max_cycles=1000):
    return Workshop(load_processor(core), PLAIN, folder, True, None, max_cycles, SILENT)


def compared(folder, code, old="", new="", final=ALL_REGISTERS):
    """Compares a program with a repair that has `new` for `old`, a nop before each `not`, and moved data."""
    path = write(folder, "a.s", f"# coco: secret a = x5 ^ x6\n_start: not x5, x5\n{code}\n")
    plain, _ = expand([str(path)], PLAIN, folder)
    repaired = []
    for line in plain:
        if line.op == "not":
            repaired.append(Line(line.key, "nop"))
        elif line.op == "second:":
            repaired.append(Line(line.key, ".p2align 4", role=Role.DIRECTIVE))
        repaired.append(replace(line, spelling=line.spelling.replace(old, new)))
    workshop = workshop_for(folder)
    built = workshop.build(repaired).program
    return difference(load_program([path]), plain, repaired, built, final, workshop, runs=2)


@pytest.mark.parametrize(
    ("code", "changed"),
    [
        ("li x8, 0x84; ebreak", "x8"),
        ("# coco: output y = x8\nli x8, 0x84; ebreak", "output y"),
        (f"li x8, 0x84; sw x8, second, x9; li x8, 0; li x9, 0; ebreak{DATA}", "second+0"),
        (
            "li x8, 0x84; sw x8, 1f, x9; li x8, 0; li x9, 0; ebreak; .data; 1: .word 0",
            "the word at 0x10000000",
        ),
        ("li x8, 0x84; sw x8, word, x9; li x8, 0; li x9, 0; ebreak; word: .word 0", "word+0"),
    ],
    ids=["register", "output", "moved", "unnamed", "among the code"],
)
def test_a_wrong_number_is_found_though_it_equals_a_moved_address(tmp_path, code, changed):
    assert compared(tmp_path, f"here:\n{code}", "0x84", "0x88") == changed


def test_addresses_of_code_and_data_may_move(tmp_path):
    code = "la x8, 1f; la x10, second; call leaf; 1: auipc x9, %pcrel_hi(first); tail end\n"
    assert compared(tmp_path, f"{code}leaf: ret; end: ebreak{DATA}.word leaf, 1b, second") is None


def test_both_programs_get_the_same_words_from_a_source(tmp_path):
    code = "# coco: random from fresh\n# coco: start\ncall fresh; mv x8, a0; call fresh; xor x5, x5, a0\n"
    code += "# coco: declassify x5\nebreak"
    assert compared(tmp_path, code) is None
    assert compared(tmp_path, code, "mv x8, a0", "mv x8, x0") is not None


@pytest.mark.parametrize(("offset", "changed"), [(-4, None), (0, "stack+8")])
def test_only_the_stack_below_its_pointer_may_differ(tmp_path, offset, changed):
    code = f"la sp, stack+8; sw x5, {offset}(sp); ebreak; .data; stack: .zero 16"
    assert compared(tmp_path, code, "sw x5", "sw x6") == changed


def test_a_program_that_never_ends_is_compared_at_its_stop(tmp_path):
    code = "# coco: output y = x8\nmv x8, x5\n# coco: stop\ncall missing"
    path = write(tmp_path, "a.s", f"# coco: secret a = x5 ^ x6\n_start:\n{code}\n")
    plain, _ = expand([str(path)], PLAIN, tmp_path)
    wrong = [replace(line, spelling=line.spelling.replace("x5", "x6")) for line in plain]
    workshop, original = workshop_for(tmp_path, "rv32"), load_program([path])
    for lines, changed in ((plain, None), (wrong, "output y")):
        assert (
            difference(original, plain, lines, workshop.build(lines).program, ALL_REGISTERS, workshop)
            == changed
        )


def test_a_quick_run_needs_the_core_only_for_what_the_model_refuses(tmp_path):
    workshop = workshop_for(tmp_path, "ise_core")
    for code, simulator in (("not x12, x10", "interpreter"), ("mask.b.not x12, x10", "builtin")):
        program = load_program([write(tmp_path, "a.s", f"_start: {code}\nebreak\n")])
        assert quick_run(workshop, program).simulator == simulator


def test_a_model_has_room_for_a_core_that_retires_two_instructions_a_cycle(tmp_path):
    program = load_program([write(tmp_path, "a.s", "_start: .rept 20; nop; .endr; ebreak\n")])
    assert quick_run(workshop_for(tmp_path, max_cycles=10), program).instructions == 20


def test_the_stack_may_move_behind_data_that_only_the_listing_links(tmp_path):
    path = write(tmp_path, "a.c", "int unused = 1;\nint main(void) { return 0; }\n")
    plain, _ = expand([str(path)], PLAIN, tmp_path)
    workshop = workshop_for(tmp_path)
    built = workshop.build(plain).program
    assert difference(load_program([path]), plain, plain, built, ALL_REGISTERS, workshop) is None

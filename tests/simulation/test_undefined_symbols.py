"""Something undefined is an error only where a run uses it."""

from pathlib import Path

import pytest

import coco
from coco.program.loading.load import load_program
from coco.support.errors import CocoError

LABELS = "unsigned left, right; volatile int no, yes = 1; // coco: secret k = left ^ right\n"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def verify(source, name="p.c"):
    Path(name).write_text(source)
    return coco.verify(name, "ibex_secured", model="value", simulator="builtin")


def refusal(source, name="p.c"):
    with pytest.raises(CocoError) as error:
        verify(source, name)
    return str(error.value)


def test_what_the_run_does_not_use_may_be_undefined():
    source = LABELS + "void report(void); extern int count; int main() { if (no) report(), count++; }"
    assert verify(source).verdict == "secure"
    program = load_program(["p.c"])
    assert program.undefined == {program.symbols[name].address: name for name in ("count", "report")}


@pytest.mark.parametrize(
    ("declaration", "use", "cause"),
    [
        ("int work(void);", "no = work()", "call of the undefined function 'work'; add a file"),
        ("int work(void);", "return work()", "call of the undefined function 'work'"),
        ("int work(void), (*volatile hook)(void) = work;", "hook()", "the undefined function 'work'"),
        ("int get_rng(void);", "no = get_rng()", "the annotation `random from get_rng`"),
        ("extern int table[];", "no = table[5000]", "access to the undefined symbol 'table'"),
        ("extern int rihgt;", "rihgt = 1", "access to the undefined symbol 'rihgt'; did you mean 'right'?"),
    ],
)
def test_a_use_is_an_error_with_its_name_and_line(declaration, use, cause):
    message = refusal(f"{LABELS}{declaration} int main() {{\n{use};\nreturn 0; }}")
    assert message.startswith("p.c:3: ")
    assert cause in message


def test_a_loop_between_two_symbols_of_a_linker_script_is_not_skipped():
    loop = "for (unsigned *word = table_start; word < table_end; word++) left ^= right ^ *word;"
    message = refusal(f"{LABELS}extern unsigned table_start[], table_end[]; int main() {{\n{loop}\n}}")
    assert message.startswith("p.c:3: ")
    assert "computes with the address of the undefined symbol 'table_" in message


def test_an_undefined_address_may_be_passed_on_and_told_from_others():
    source = LABELS + "extern int log; int *volatile sink; int main() { sink = &log; no = sink == &log; }"
    assert verify(source).verdict == "secure"


def test_a_mistyped_call_in_assembly():
    message = refusal("# coco: secret k = s2 ^ s3\n_start: call refersh\nebreak\nrefresh: ret", "p.s")
    assert message.startswith("p.s:2: ")
    assert message.endswith("call of the undefined function 'refersh'; did you mean 'refresh'?")


def test_an_undefined_stack_is_not_taken_for_a_frame():
    source = "# coco: secret k = s2 ^ s3\n_start: la sp, top\naddi sp, sp, -16\nlw a0, 4(sp)\nebreak"
    assert "access to the undefined symbol 'top'" in refusal(source, "p.s")


def test_a_stop_at_an_undefined_function_ends_the_check():
    source = LABELS + "void send(void); int main() { send(); return 0; } // coco: stop send"
    assert verify(source).verdict == "secure"

"""What coco supplies to a program, or leaves out of it, must not hide a leak."""

import json

import pytest

import coco

SHARES = "extern unsigned a[2], y;\n"
HEAD = """#include <stdlib.h>
#include <string.h>
unsigned a[2], y;
// coco: secret a = a[4] ^ a+4[4]
"""


def verify(folder, sources, model="value", given=None):
    """Writes the sources and their compile commands, and verifies the `given` files, or else the sources."""
    for name, text in sources.items():
        (folder / name).write_text(text)
    commands = [
        {"directory": str(folder), "file": name, "arguments": ["cc", "-O2", name]} for name in sources
    ]
    (folder / "compile_commands.json").write_text(json.dumps(commands))
    files = [folder / name for name in given or sources]
    return coco.verify(files, "ibex_secured", model=model, simulator="builtin")


@pytest.mark.parametrize(
    "calling",
    [
        "__attribute__((weak)) void work(void) { y = a[0]; } int main(void) { work(); }",
        "__attribute__((weak)) void work(void); int main(void) { y = a[0]; if (work) work(); }",
    ],
    ids=["default", "reference"],
)
def test_a_weak_symbol_does_not_keep_a_projects_source_out(tmp_path, calling):
    sources = {"main.c": HEAD + calling, "port.c": SHARES + "void work(void) { y = a[0] ^ a[1]; }"}
    with pytest.raises(coco.CocoError, match=r"port\.c: 'work' is weak elsewhere"):
        verify(tmp_path, sources, given=["compile_commands.json"])
    assert verify(tmp_path, sources, given=["compile_commands.json", "port.c"]).verdict == "leak"


def test_a_start_in_a_dropped_function_hides_nothing(tmp_path):
    source = HEAD + "void unused(void) {\n// coco: start\ny = 0; } int main(void) { y = a[0] ^ a[1]; }"
    assert verify(tmp_path, {"p.c": source}).verdict == "leak"


def test_a_freed_block_keeps_its_share(tmp_path):
    body = "volatile unsigned *p = malloc(8); p[1] = a[0]; free((void *)p); p = malloc(8); p[1] = a[1];"
    assert verify(tmp_path, {"p.c": f"{HEAD}int main(void) {{ {body} }}"}, "transition").verdict == "leak"


def test_the_library_is_checked_like_other_code(tmp_path):
    source = HEAD + "volatile int size = 4; int main(void) { y = memcmp(a, a + 1, size); }"
    assert verify(tmp_path, {"p.c": source}).verdict == "leak"


def test_the_report_names_the_supplied_functions_and_the_programs_own_replace_them(tmp_path):
    sources = {"p.c": HEAD + "volatile int size = 4; int main(void) { memcpy(&y, a, size); }"}
    report = verify(tmp_path, sources)
    assert report.verdict == "secure"
    assert report.assumptions[-1].startswith("It holds for coco's own memcpy.")

    sources["own.c"] = (
        SHARES + "void *memcpy(void *to, const void *from, unsigned size) { y = a[0] ^ a[1]; return to; }"
    )
    report = verify(tmp_path, sources)
    assert report.verdict == "leak"
    assert "memcpy" not in " ".join(report.assumptions)

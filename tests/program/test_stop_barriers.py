"""What C computes before a stop runs before it. Unicorn says which instructions run until then."""

from pathlib import Path

import pytest

import coco
from coco.program.loading.load import load_program
from coco.program.model import BuildOptions

from helpers.watching import watched_until

HEAD = """#include <stdint.h>
uint32_t a[2] = {0x1234abcd, 0x0badf00d}, y, z, table[256];
volatile int one = 1;
// coco: secret a = a[4] ^ a+4[4]
#define PLAIN (a[0] ^ a[1])
"""
PLAIN = 0x1234ABCD ^ 0x0BADF00D
STOP = "\n// coco: stop\n"
LATE = "if (one) y = ~p;"
PAUSE = f"static void pause(void) {{ {STOP} }}"
END = "\n// coco: stop end\n"


def main(body):
    return f"int main(void) {{ {body} return 0; }}"


def around(middle):
    return main(f"uint32_t p = PLAIN; {middle} {LATE}")


UNMASKED_BEFORE = {
    "merged with later code": main(f"uint32_t p = PLAIN; {STOP} y = ~p;"),
    "used in a branch": around(STOP),
    "in a helper": "static __attribute__((noinline, const)) int both(int s, int t) { return s ^ t; }"
    + main(f"uint32_t p = both(a[0], a[1]); {STOP} {LATE}"),
    "in an array": main(
        f"uint32_t t[2]; for (int i = 0; i < 2; i++) t[i] = PLAIN + i; {STOP} if (one) y = *t;"
    ),
    "in an array in memory": main(f"uint32_t t[99]; t[one] = PLAIN; {STOP} y = t[one];"),
    "in a struct": main(
        f"struct {{ char c; union {{ float f; uint32_t u; }} v; uint64_t w; }} s; s.v.u = PLAIN; {STOP}"
        "if (one) y = ~s.v.u;"
    ),
    "in 64 bits": main(f"uint64_t p = PLAIN | (uint64_t)z << 32; {STOP} if (one) y = ~p, z = p >> 32;"),
    "in a pointer": main(f"char *p = (char *)PLAIN; {STOP} if (one) y = ~(uintptr_t)p;"),
    "behind a pointer": main(f"uint32_t t = PLAIN, *p = &t; {STOP} if (one) y = ~*p;"),
    "in an array of variable length": main(f"uint32_t t[one]; t[0] = PLAIN; {STOP} if (one) y = ~t[0];"),
    "stop in a callee": PAUSE + around("pause();"),
    "stop two calls down": PAUSE
    + "__attribute__((noinline)) void down(void) { pause(); }"
    + around("down();"),
    "stop behind a pointer": PAUSE + "void (*volatile hook)(void) = pause;" + around("hook();"),
    "stop in a const function": f"__attribute__((const, noinline)) int get(void) {{ {STOP} return 1; }}"
    + around("z = get();"),
    "argument": f"static void use(uint32_t p) {{ {STOP} {LATE} }}" + main("use(PLAIN);"),
    "result": f"static int get(void) {{ int p = PLAIN; {STOP} return p; }}" + main(f"int p = get(); {LATE}"),
    "written through a pointer": f"static void get(uint32_t *restrict p) {{ *p = PLAIN; {STOP} }}"
    + main(f"uint32_t p; get(&p); {LATE}"),
    "restrict": f"static void get(uint32_t *restrict p, int s, int t) {{ *p = s ^ t; {STOP} }}"
    + main("get(&z, a[0], a[1]); uint32_t p = z; z = 0;" + LATE),
    "operand": f"static int get(void) {{ {STOP} return 1; }}" + main(f"int p = PLAIN + get(); {LATE}"),
    "next turn of a loop": main(
        f"uint32_t p = 0; for (int i = 0; i < 3 * one; i++) {{ if (i == 2) y = ~p; p = PLAIN; {STOP} }}"
    ),
    "twin branches": main(
        f"uint32_t p; switch (one) {{ case 1: p = PLAIN; {STOP} break; default: p = ~z; {STOP} }} {LATE}"
    ),
    "symbol": END + "__attribute__((noinline)) void end(void) { z = 1; }" + around("end();"),
    "symbol of an inlined function": END + "static inline void end(void) { z = 1; }" + around("end();"),
    "symbol of an empty function": END + "void end(void) {}" + around("end();"),
    "symbol of a const function": END
    + "static __attribute__((const, always_inline)) int end(int p) { return p; }"
    + main(f"int p = end(PLAIN); {LATE}"),
    "symbol in an asm statement": END + around('asm volatile("end: nop");'),
}
OTHER_FILES = {
    "stop in C": ("other.c", f"void end(void) {{ {STOP} }}"),
    "symbol in C": ("other.c", END + "void end(void) {}"),
    "stop in assembly": ("other.S", f".globl end\nend: nop {STOP} ret"),
    "symbol in assembly": ("other.S", f"{END}.globl end\nend: ret"),
    "assembly that calls back": ("other.S", ".globl end\nend: j back"),
}


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(text, *others, **options):
    Path("p.c").write_text(HEAD + text)
    return load_program(["p.c", *others], BuildOptions(**options))


def until_stop(program):
    """The instructions that run before the first stop, and all values that registers hold meanwhile."""
    return watched_until(program, {stop.address for stop in program.stops})


@pytest.mark.parametrize("case", UNMASKED_BEFORE)
def test_a_computation_stays_before_the_stop(case):
    assert PLAIN in until_stop(load(UNMASKED_BEFORE[case]))[1]


@pytest.mark.parametrize("flag", ["-O0", "-O1", "-O3", "-Oz", "-g0"])
def test_the_barrier_holds_under_other_flags(flag):
    assert PLAIN in until_stop(load(UNMASKED_BEFORE["stop in a callee"], cflags=[flag]))[1]


@pytest.mark.parametrize("case", OTHER_FILES)
def test_a_stop_in_another_file_is_a_barrier(case):
    name, text = OTHER_FILES[case]
    Path(name).write_text(text)
    back = f"void back(void) {{ {STOP} }}" if "back" in text else ""
    assert PLAIN in until_stop(load(f"void end(void); {back}" + around("end();"), name))[1]


def test_a_stop_in_a_labels_file_is_a_barrier():
    Path("labels").write_text("stop end")
    assert PLAIN in until_stop(load("static void end(void) {}" + around("end();"), labels="labels"))[1]


@pytest.mark.parametrize(
    "body",
    [
        f"uint32_t s = a[0] & 0xff0, t = a[1] & 0xff0; {STOP} y = s ^ t;",
        f"uint32_t s[2]; for (int i = 0; i < 2; i++) s[i] = a[i] & 0xff0; {STOP} y = s[0] ^ s[1];",
        f"uint32_t p = PLAIN, s = a[0] & 0xff0, t = a[1] & 0xff0; {STOP} p = s; y = p ^ t;",
    ],
    ids=["variables", "array", "dead value"],
)
def test_a_barrier_adds_no_work_on_shares(body):
    instructions, values = until_stop(load(main(body)))
    assert [instructions.count(name) for name in ("lw", "and", "xor", "sw")] == [2, 2, 0, 0]
    assert {0xBC0, 0} <= values


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        (f"uint32_t p = PLAIN; {STOP} y = ~p;", "leak"),
        (f"uint32_t s = a[0], t = a[1]; {STOP} y = s ^ t;", "secure"),
    ],
)
def test_the_verdict_follows_the_source(body, verdict):
    assert (
        coco.verify(load(main(body)), "ibex_secured", simulator="builtin", model="value").verdict == verdict
    )

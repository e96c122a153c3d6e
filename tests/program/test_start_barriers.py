"""The compiler moves no work across a `start` or a `declassify`. Unicorn says what runs before them."""

import pytest

from coco.program.loading.load import load_program

from helpers.watching import watched_until

HEAD = """#include <stdint.h>
uint32_t a[2] = {0x1234abcd, 0x0badf00d}, y, z;
volatile int one = 1;
// coco: secret a = a[4] ^ a+4[4]
"""
PLAIN = 0x1234ABCD ^ 0x0BADF00D
SHARES = "uint32_t s = a[0], t = a[1];"
GATES = {
    "start": ("// coco: start", "// coco: start begin"),
    "declassify": ("// coco: declassify z", "// coco: declassify z at begin"),
}

# Each has the definitions in front of main, and its body. HERE is a gate, and AT_BEGIN one at a function.
UNMASKED_BEHIND = {
    "in a loop": ("", f"{SHARES} for (int i = 0; i < 3 * one; i++) {{ HERE y += s ^ t; }}"),
    "in both branches": ("", f"{SHARES} if (one) {{ HERE y = s ^ t; }} else {{ z = s ^ t; }}"),
    "in an array": ("", "uint32_t s[2] = {a[0], a[1]}; do { HERE y += s[0] ^ s[1]; } while (!one);"),
    "behind a callee": (
        "static void begin(void) { HERE }",
        f"{SHARES} do {{ begin(); y += s ^ t; }} while (!one);",
    ),
    "behind a symbol": (
        "AT_BEGIN void begin(void) {}",
        f"{SHARES} do {{ begin(); y += s ^ t; }} while (!one);",
    ),
    "from the arguments": (
        "AT_BEGIN static uint32_t begin(uint32_t s, uint32_t t) { return s ^ t; }",
        f"{SHARES} y = begin(s, t);",
    ),
}


def gated(folder, gate, definitions, body):
    here, at_begin = GATES[gate]
    text = f"{HEAD}{definitions}\nint main(void) {{ {body} return 0; }}"
    (folder / "p.c").write_text(text.replace("HERE", f"\n{here}\n").replace("AT_BEGIN", f"\n{at_begin}\n"))
    program = load_program([folder / "p.c"])
    return program, {point.address for point in (*program.starts, *program.declassifications)}


@pytest.mark.parametrize("case", UNMASKED_BEHIND)
def test_later_work_stays_behind_a_start(tmp_path, case):
    program, gates = gated(tmp_path, "start", *UNMASKED_BEHIND[case])
    assert PLAIN not in watched_until(program, gates).values
    assert PLAIN in watched_until(program).values


@pytest.mark.parametrize("case", ["in a loop", "behind a symbol"])
def test_later_work_stays_behind_a_declassify(tmp_path, case):
    program, gates = gated(tmp_path, "declassify", *UNMASKED_BEHIND[case])
    assert PLAIN not in watched_until(program, gates).values


@pytest.mark.parametrize("gate", GATES)
def test_earlier_work_stays_in_front(tmp_path, gate):
    program, gates = gated(tmp_path, gate, "", "uint32_t p = a[0] ^ a[1]; HERE if (one) y = ~p;")
    assert PLAIN in watched_until(program, gates).values


def test_work_from_before_a_start_is_not_reused_behind_it(tmp_path):
    program, gates = gated(tmp_path, "start", "", f"{SHARES} z = s ^ t; HERE y = s ^ t;")
    assert watched_until(program, gates).mnemonics.count("xor") == 1
    assert watched_until(program).mnemonics.count("xor") == 2

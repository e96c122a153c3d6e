"""Programs whose reports have something to tell: a late leak, a library's calls, and many secrets."""

import coco

THREE_LEAKS = """# coco: secret a = x5 ^ x6
# coco: secret b = x7 ^ x8
# coco: secret c = x9 ^ x10
_start: mv x20, x5
        mv x21, x6      # first
        nop
        mv x22, x7
        mv x23, x8      # second
        nop
        xor x24, x9, x10
        ebreak
"""
"""It has three causes: a by a transition, b by a transition, and c by value in the logic unit."""

LATE_LEAK = """# coco: secret key = first[4] ^ second[4]
# coco: random x7
_start: la x10, first
        la x11, spare
        lw x5, 0(x10)       # the first share
        li x8, {turns}
1:      xor x5, x5, x7      # the loop
        addi x8, x8, -1; nop; nop
        bnez x8, 1b
        sw x5, 0(x11)
        li x5, 0
        lw x0, 4(x10)
        lw x6, 8(x10)       # the second share
        lw x0, 4(x10)
        nop
        lw x9, 0(x11)
        nop
        xor x12, x9, x6     # they meet
        ebreak
.data
first:  .word 0, 0
second: .word 0, 0
spare:  .word 0
"""
"""With an even number of turns, the loop takes the mask off again."""

LIBRARY = """// coco: secret key = plain
// coco: random from draw
// coco: start work
// coco: declassify done = flag[4] ^ flag+4[4] at reveal
#define APART __attribute__((noinline))
volatile unsigned plain, low, high, flag[2], sink;
APART unsigned draw(void) { return sink; }
APART void split(void) { unsigned mask = draw(); low = mask; high = plain ^ mask; }
APART void blend(volatile unsigned *share, unsigned mask) { *share ^= mask; }
APART void refresh(void) { unsigned mask = draw(); blend(&low, mask); blend(&high, mask); }
APART void careless(void) { sink = low ^ high; }
APART void reveal(void) { sink = flag[0] ^ flag[1]; }
APART void work(void) {
    refresh();
    flag[0] = flag[1] = draw();
    reveal();
#ifdef CARELESS
    careless();
#endif
    sink = 0;
}
int main(void) { split(); work(); return 0; }
"""

EIGHT_SECRETS = (
    "".join(f"# coco: secret s{n} = x{5 + n} ^ x{13 + n}\n" for n in range(8))
    + "_start: li x30, 8\n"
    + "".join(f"mv x21, x{5 + n}; mv x22, x{13 + n}; call meet\n" for n in range(8))
    + "ebreak\nmeet: xor x23, x21, x22\nret\n"
)


def verified(folder, text, core="ibex_secured", name="story.S", **options):
    path = folder / name
    path.write_text(text)
    simulator = {} if core in ("rv32", "thumb2") else {"simulator": "builtin"}
    return coco.verify(path, core, **simulator, **options)


def late_leak(folder, turns, core="rv32", **options):
    return verified(folder, LATE_LEAK.format(turns=turns), core, model="value", **options)


def library(folder, *defines, core="rv32"):
    options = coco.BuildOptions(defines=defines)
    return verified(folder, LIBRARY, core, "library.c", model="value", options=options)


INLINED_HEADER = """static inline unsigned join(unsigned left, unsigned right) {
    return left ^ right;
}

static inline unsigned opened(const volatile unsigned *shares) {
    unsigned first = shares[0], second = shares[1];
    return join(first, second);
}
"""
INLINED_CALLER = """#include "joining.h"

// coco: secret key = shares[4] ^ shares+4[4]
volatile unsigned shares[2], plain[2], harmless, revealed;

int main(void) {
    harmless = opened(plain);
    revealed = opened(shares);
    return 0;
}
"""


def write_inlined_leak(folder):
    """Writes C in which the second of two calls leaks, two inlined functions deep. Returns its path."""
    (folder / "joining.h").write_text(INLINED_HEADER)
    (folder / "caller.c").write_text(INLINED_CALLER)
    return folder / "caller.c"

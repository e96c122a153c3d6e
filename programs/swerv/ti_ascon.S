// The first round of Ascon's permutation as a threshold implementation: three shares in memory, and no masks.
// A share is five little-endian words of 64 bits.
//
// Each component loads two shares, and takes them through the whole round to one share of the result. Nothing
// in it depends on the third, so it needs no care. Between components, the core forgets all that it has held.
// -D PLAIN leaves that out. The result's sharing is not uniform: refresh it before another round.

#include "ti_chi.inc"

#define ROUND_CONSTANT 0xf0
#define SHARE_BYTES    40
#define RESULT         (3 * SHARE_BYTES)
#define SCRATCH        (6 * SHARE_BYTES)

// The low and high halves of the two shares p and q, and of the result y.
#define P_LOW  x1, x2, x3, x4, x5
#define Q_LOW  x6, x7, x8, x9, x10
#define P_HIGH x11, x12, x13, x14, x15
#define Q_HIGH x16, x17, x18, x19, x20
#define Y_LOW  x21, x22, x23, x24, x25
#define Y_HIGH P_LOW

// The linear layer comes after the last use of q.
#define SUM_LOW   x6
#define SUM_HIGH  x7
#define PART_LOW  x8
#define PART_HIGH x9
#define BASE      x30

# coco: secret state = shares[40] ^ shares+40[40] ^ shares+80[40]
# coco: output permuted = result[40] ^ result+40[40] ^ result+80[40]

.macro  load_half share, half, w0, w1, w2, w3, w4
        .set    offset, SHARE_BYTES * \share + 4 * \half
        .irp    word, \w0, \w1, \w2, \w3, \w4
        lw      \word, offset(BASE)
        .set    offset, offset + 8
        .endr
.endm

// Constants go into share 0 alone.
.macro  add_constant share, constant, w0, w1, w2, w3, w4
        .if     \share == 0
        xori    \w2, \w2, \constant
        .endif
.endm

.macro  before_chi w0, w1, w2, w3, w4
        xor     \w0, \w0, \w4
        xor     \w4, \w4, \w3
        xor     \w2, \w2, \w1
.endm

.macro  after_chi share, w0, w1, w2, w3, w4
        xor     \w1, \w1, \w0
        xor     \w0, \w0, \w4
        xor     \w3, \w3, \w2
        add_constant \share, -1, \w0, \w1, \w2, \w3, \w4
.endm

// SUM = from ^ (word rotated right by amount)
.macro  add_rotated from_low, from_high, low, high, amount
        .if     \amount > 32
        add_rotated \from_low, \from_high, \high, \low, (\amount-32)
        .else
        srli    PART_LOW, \low, \amount
        srli    PART_HIGH, \high, \amount
        xor     SUM_LOW, \from_low, PART_LOW
        xor     SUM_HIGH, \from_high, PART_HIGH
        slli    PART_LOW, \high, 32 - \amount
        slli    PART_HIGH, \low, 32 - \amount
        xor     SUM_LOW, SUM_LOW, PART_LOW
        xor     SUM_HIGH, SUM_HIGH, PART_HIGH
        .endif
.endm

.macro  diffuse_word share, index, low, high, first, second
        add_rotated \low, \high, \low, \high, \first
        add_rotated SUM_LOW, SUM_HIGH, \low, \high, \second
        .set    offset, RESULT + SHARE_BYTES * \share + 8 * \index
        sw      SUM_LOW, offset(BASE)
        sw      SUM_HIGH, offset + 4(BASE)
.endm

.macro  diffuse_and_store share, l0, l1, l2, l3, l4, h0, h1, h2, h3, h4
        diffuse_word \share, 0, \l0, \h0, 19, 28
        diffuse_word \share, 1, \l1, \h1, 61, 39
        diffuse_word \share, 2, \l2, \h2, 1, 6
        diffuse_word \share, 3, \l3, \h3, 10, 17
        diffuse_word \share, 4, \l4, \h4, 7, 41
.endm

.macro  component p, q
        load_half \p, 0, P_LOW
        load_half \q, 0, Q_LOW
        load_half \p, 1, P_HIGH
        load_half \q, 1, Q_HIGH

        add_constant \p, ROUND_CONSTANT, P_LOW
        add_constant \q, ROUND_CONSTANT, Q_LOW
        before_chi P_LOW
        before_chi Q_LOW
        own_terms Y_LOW, P_LOW
        cross_terms Y_LOW, P_LOW, Q_LOW
        after_chi \p, Y_LOW

        before_chi P_HIGH
        before_chi Q_HIGH
        own_terms Y_HIGH, P_HIGH
        cross_terms Y_HIGH, P_HIGH, Q_HIGH
        after_chi \p, Y_HIGH

        diffuse_and_store \p, Y_LOW, Y_HIGH
.endm

// Clearing the registers also empties the pipeline. The stores of zero issue beside it, and overwrite the store
// pipeline and all eight entries of the bus buffer, wherever its pointer stands. So no fence is needed.
.macro  forget
#ifndef PLAIN
        .set    stores, 0
        .irp    register, TERM, Y_LOW, P_LOW, Q_LOW, P_HIGH, Q_HIGH
        li      \register, 0
        .if     stores < 8
        sw      x0, SCRATCH(BASE)
        .set    stores, stores + 1
        .endif
        .endr
#endif
.endm

        .text
        .globl  _start
_start: la      BASE, shares
        component 0, 1
        forget
        component 1, 2
        forget
        component 2, 0
        ebreak

        .bss
        .balign 256
shares: .zero   3 * SHARE_BYTES
result: .zero   3 * SHARE_BYTES
        .zero   8                       // SCRATCH

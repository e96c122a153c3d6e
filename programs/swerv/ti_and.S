// y = a & b on 32 bits, with three shares and no mask: the threshold implementation of Nikova, Rechberger
// and Rijmen (2006). The shares of y are not uniform; refresh them before another AND.
//
// Each share of y does without one share of a and b, so padding is needed only between them. The product of
// the shares that two neighbours both use is one of the instructions that part them.

#include "padding.inc"

# coco: secret a = x5 ^ x6 ^ x7
# coco: secret b = x8 ^ x9 ^ x10
# coco: output y = x11 ^ x12 ^ x13

// y ^= (ai & bj) ^ (aj & bi)
.macro cross_terms y, ai, bj, aj, bi, first, second
        and     \first, \ai, \bj
        and     \second, \aj, \bi
        xor     \y, \y, \first
        xor     \y, \y, \second
.endm

        .text
        .globl  _start
_start:
        and     x11, x6, x9                             # a1 & b1
        cross_terms x11,  x6, x10,  x7, x9,  x14, x15   # y0, without a0 and b0
        and     x12, x7, x10                            # a2 & b2
        separate APART-1
        cross_terms x12,  x7, x8,  x5, x10,  x16, x17   # y1, without a1 and b1
        and     x13, x5, x8                             # a0 & b0
        separate APART-1
        cross_terms x13,  x5, x9,  x6, x8,  x18, x19    # y2, without a2 and b2
        ebreak

// y = a & b on 32 bits, with two shares: the domain-oriented AND of Gross, Mangard and Korak (2016).
//
// Any two of the four products hold both shares of a or of b, so each leaves the pipeline before the next.

#include "padding.inc"

# coco: secret a = x5 ^ x6
# coco: secret b = x7 ^ x8
# coco: random x9
# coco: output y = x10 ^ x11

        .text
        .globl  _start
_start:
        and     x12, x5, x8             # a0 & b1
        xor     x12, x12, x9
        separate BEHIND_MASKING
        and     x13, x6, x7             # a1 & b0
        xor     x13, x13, x9
        separate BEHIND_MASKING+1       # or the XOR reads one masked product while the other is in writeback
        and     x10, x5, x7             # a0 & b0
        xor     x10, x10, x12
        separate BEHIND_MASKING+1
        and     x11, x6, x8             # a1 & b1
        xor     x11, x11, x13
        ebreak

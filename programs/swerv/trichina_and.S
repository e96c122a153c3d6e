// y = a & b on 32 bits, with two shares: the masked AND gate of Trichina (2003).
//
// The mask is one share of y. The other starts as the mask, and takes in the four products one by one.

#include "padding.inc"

# coco: secret a = x5 ^ x6
# coco: secret b = x7 ^ x8
# coco: random x9
# coco: output y = x9 ^ x13

        .text
        .globl  _start
_start:
        and     x10, x5, x7             # a0 & b0
        xor     x10, x10, x9
        separate BEHIND_MASKING
        and     x11, x5, x8             # a0 & b1
        xor     x11, x11, x10
        separate BEHIND_MASKING
        and     x12, x6, x7             # a1 & b0
        xor     x12, x12, x11
        separate BEHIND_MASKING
        and     x13, x6, x8             # a1 & b1
        xor     x13, x13, x12
        ebreak
